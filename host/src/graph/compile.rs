//! Builds the shaders that a graph names.

use super::part::{Part, Source};
use super::resources::at;
use super::source_text::{mentions, without_comments};
use super::wrapper::{Common, unwrapped, wrapped};
use crate::kind::Kind;
use crate::lights::table::{Table, Value};
use crate::lights::text::Text;
use crate::setup::{find_uniforms, full_name};
use crate::shader::read;
use crate::{BuildOptions, CompileOptions, Diagnostic, Error, Language, Shader};
use mugo_compiler::decode;
use std::path::PathBuf;

pub(super) struct Compiler<'a> {
    file: &'a Text,
    options: &'a BuildOptions,
    common: Option<Common<'a>>,
    warnings: Vec<Diagnostic>,
    /// The uniforms to specialise for that no shader has had so far.
    unmatched: Vec<&'a str>,
}

/// `"file#entry"`, as its two parts.
pub(super) fn split_entry(text: &str) -> (&str, Option<&str>) {
    match text.rsplit_once('#') {
        Some((file, entry)) if !entry.contains(['.', '/', '\\']) => (file, Some(entry)),
        _ => (text, None),
    }
}

impl<'a> Compiler<'a> {
    pub fn new(file: &'a Text, root: &Table<'a>, options: &'a BuildOptions) -> Result<Self, Error> {
        let common = root.read("common", |it| {
            let bytes = read(&it.path()?).map_err(at(&it))?;
            let (name, code) = (it.string()?, without_comments(&decode(&bytes)));
            Ok(Common { name, code })
        })?;
        let mut compiler = Self {
            file,
            options,
            common,
            warnings: Vec::new(),
            unmatched: options.specialize.iter().map(|(name, _)| &**name).collect(),
        };
        if options.compiler.entry.is_some() {
            compiler.ignore("--entry", "write `shader = \"FILE#ENTRY\"`");
        }
        if options.profile.is_some() {
            let help = "build a node's shader with it, and name that `.mugo` file";
            compiler.ignore("--profile", help);
        }
        Ok(compiler)
    }

    fn ignore(&mut self, flag: &str, help: &str) {
        let message = format!("{flag} has no effect on a graph");
        let warning = Diagnostic::of_file(&self.file.path, &message);
        self.warn(warning.with_help(Some(help)).warning());
    }

    /// Adds a warning once, though several nodes may have one file.
    pub fn warn(&mut self, warning: Diagnostic) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// The warnings of all the shaders.
    pub fn finish(self) -> Result<Vec<Diagnostic>, Error> {
        let Some(name) = self.unmatched.first() else {
            return Ok(self.warnings);
        };
        let message = format!("no node has a uniform `{name}` to specialise for");
        Err(Diagnostic::of_file(&self.file.path, &message).into())
    }

    /// The path of the shader that a value names and its code with no comments, if it is GLSL.
    pub fn glsl(&self, value: &Value) -> Option<(PathBuf, String)> {
        let name = file_of(value).ok()?.as_str()?;
        let path = self.file.beside(split_entry(name).0);
        let bytes = read(&path).ok()?;
        let is_glsl = matches!(Kind::of(&path, &bytes), Kind::Source(Language::Glsl));
        is_glsl.then(|| (path, without_comments(&decode(&bytes))))
    }

    /// Builds `"file"`, `"file#entry"` or `{ file, entry, defines }`.
    pub fn part(
        &mut self,
        value: &Value,
        adjust: impl FnOnce(&mut BuildOptions),
    ) -> Result<Part, Error> {
        let named = file_of(value)?;
        let (name, entry) = split_entry(named.string()?);
        let path = self.file.beside(name);
        let bytes = read(&path).map_err(at(&named))?;
        let kind = Kind::of(&path, &bytes);

        let mut options = self.options.clone();
        (options.profile, options.compiler.entry) = (None, entry.map(String::from));
        options.specialize.clear();
        // These languages refuse a name that they do not have, and it may be another node's.
        if matches!(kind, Kind::Source(Language::Wgsl | Language::Spirv)) {
            let (text, defines) = (decode(&bytes), &mut options.compiler.defines);
            defines.retain(|(name, _)| mentions(&text, name));
        }
        if value.is_table() {
            read_options(&value.table()?, &mut options.compiler)?;
        }
        adjust(&mut options);

        let part = match kind {
            Kind::Source(language) => {
                let source = Source {
                    path,
                    bytes,
                    language,
                    options,
                };
                self.compile(name, source)?
            }
            _ if matches!(kind, Kind::Graph) || super::is_one(&bytes) => {
                let help = "copy its nodes into this file";
                return Err(named.error("a graph cannot be a node", help));
            }
            _ => Part::new(Shader::open(&path, &options)?, None),
        };
        for warning in part.shader.warnings() {
            self.warn(warning.clone());
        }
        Ok(part)
    }

    /// `name` is what the graph calls the source.
    fn compile(&mut self, name: &str, mut source: Source) -> Result<Part, Error> {
        let shown = source.path.clone();
        if source.language == Language::Glsl
            && let Some(text) = wrapped(self.common.as_ref(), name, &decode(&source.bytes))
        {
            // It keeps the extension, which may name the stage.
            let name = format!("(main of) {}", name.replace(['/', '\\'], " "));
            (source.path, source.bytes) = (self.file.beside(&name), text.into_bytes());
        }
        let compile = |it: &Source| {
            let built = Shader::compile(&it.path, &it.bytes, it.language, &it.options);
            unwrapped(built, &it.path, &shown)
        };
        let mut shader = compile(&source)?;
        source.options.specialize = self.specialisations(&shader);
        if !source.options.specialize.is_empty() {
            shader = compile(&source)?;
        }
        Ok(Part::new(shader, Some(source)))
    }

    /// Those of the variants that are asked for whose uniforms a shader has.
    fn specialisations(&mut self, shader: &Shader) -> Vec<(String, String)> {
        let program = shader.program();
        let names = Vec::from_iter(program.uniforms().map(|it| full_name(&program, &it)));
        let mut found = self.options.specialize.clone();
        found.retain(|(name, _)| find_uniforms(&names, name).is_ok());
        (self.unmatched).retain(|name| found.iter().all(|(other, _)| other != name));
        found
    }
}

/// The value itself, or its `file` if it is a table.
fn file_of<'a>(value: &Value<'a>) -> Result<Value<'a>, Error> {
    match value.is_table() {
        true => value.table()?.need("file", "\"fire.glsl\""),
        false => Ok(value.clone()),
    }
}

/// Reads `{ file, entry, defines }`.
fn read_options(table: &Table, options: &mut CompileOptions) -> Result<(), Error> {
    table.only(&[&["file", "entry", "defines"]])?;
    if let Some(entry) = table.get("entry") {
        options.entry = Some(entry.string()?.into());
    }
    for define in table.section("defines")?.values() {
        options.defines.push((define.key().into(), spell(&define)?));
    }
    Ok(())
}

/// A value as `-D` would have it.
fn spell(value: &Value) -> Result<String, Error> {
    let text = value.as_str().map(String::from);
    let text = text
        .or(value.as_bool().map(|it| it.to_string()))
        .or(value.number_text());
    text.ok_or_else(|| value.is_not("a number, true, false or text"))
}
