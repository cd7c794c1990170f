//! Reads a file once, as a pipe must be read, and builds it in several ways.

use super::text::Text;
use super::{Mapped, Places, listed};
use crate::kind::Kind;
use crate::shader::{in_file, read};
use crate::{BuildOptions, CompileOptions, Diagnostic, Error, Language, Shader};
use crate::{compile, graph, profile};
use mugo_compiler::decode;
use mugo_isa::build::Program;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(crate) struct Source {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    /// None for a listing. A built program stands here as its listing.
    pub language: Option<Language>,
    /// With the advice and the variants of their profile, unless that is stale.
    pub options: BuildOptions,
    stale: Vec<Diagnostic>,
}

impl Source {
    pub fn open(path: &Path, options: &BuildOptions) -> Result<Self, Error> {
        let (mut bytes, mut path) = (read(path)?, path.to_owned());
        let kind = Kind::of(&path, &bytes);
        let (mut options, mut stale) = (options.clone(), Vec::new());
        match kind {
            Kind::Source(_) => (options, stale) = profile::apply(&path, &bytes, &options)?,
            Kind::Listing(_) => {}
            Kind::Built if !graph::is_one(&bytes) => {
                let built = Shader::from_bytes(bytes).map_err(in_file(&path))?;
                bytes = built.listing()?.into_bytes();
                path.set_extension("mugo.vliw");
            }
            Kind::Built | Kind::Graph => return Err(Error::NotOneProgram { path }),
            Kind::Unknown => return Err(Error::NotASource { path }),
        }
        Ok(Self {
            path,
            bytes,
            language: kind.language(),
            options,
            stale,
        })
    }

    /// The program as any other command builds it, and its general code with its lines.
    pub fn build(&self) -> Result<(Shader, Mapped), Error> {
        let (shader, mapped) = self.build_with(&self.options)?;
        let warnings = [&self.stale, shader.warnings()].concat();
        Ok((shader.with_warnings(warnings), mapped))
    }

    /// The general code that the compiler makes with other options.
    pub fn build_otherwise(
        &self,
        adjust: impl FnOnce(&mut CompileOptions),
    ) -> Result<Mapped, Error> {
        let mut options = self.options.clone();
        options.specialize.clear();
        options.compiler.print_after.clear();
        adjust(&mut options.compiler);
        Ok(self.build_with(&options)?.1)
    }

    /// The cache is of no use here, since it keeps no lines.
    fn build_with(&self, options: &BuildOptions) -> Result<(Shader, Mapped), Error> {
        let Self { path, bytes, .. } = self;
        let (text, mut texts, mut inputs) = (Text::new(decode(bytes)), BTreeMap::new(), Vec::new());
        let (shader, places) = match self.language {
            Some(language) => {
                let mut compiled = compile::compile(path, bytes, language, options, &mut inputs)?;
                let lines = std::mem::take(&mut compiled.lines);
                for file in lines.files().filter(|file| file != path) {
                    let read = || Text::new(compile::text_of(file).unwrap_or_default());
                    texts.entry(file.to_owned()).or_insert_with(read);
                }
                let shader = Shader::verified(compiled.into(), path, Some(bytes))?;
                (shader, Places::Compiled(lines))
            }
            None => {
                let (shader, assembled) = Shader::assemble_with_spans(path, text.whole(), options)?;
                (
                    shader,
                    Places::Listed(listed::places(path, &text, &assembled)?),
                )
            }
        };
        texts.insert(path.clone(), text);
        let mapped = Mapped {
            program: Program::read(&shader.program())?,
            inputs,
            places,
            texts,
        };
        Ok((shader, mapped))
    }
}
