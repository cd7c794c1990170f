//! What the profiler and the debugger share: a program with the way back to its source, as a case
//! for the reference model.

mod case;
mod listed;

pub(crate) use case::case;

use crate::{
    BuildOptions, Diagnostic, Error, Language, Launch, Shader, Work, compile, files, printable,
};
use mugo_compiler::Location;
use mugo_compiler::internal::{Lines, Watched};
use mugo_isa::build::Program;
use mugo_isa::{Access, Op, Space, limits};
use mugo_model::Position;
use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

/// A line of a source or of a listing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Line {
    /// The source, or a file that it includes.
    pub file: PathBuf,
    /// From 1.
    pub number: u32,
    /// What it says, made safe for a terminal. It is empty if the file is not to be had.
    pub text: String,
}

/// The file's name without its folder, and the number.
impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.file.file_name().unwrap_or_default().to_string_lossy();
        f.pad(&format!("{}:{}", printable(&name), self.number))
    }
}

/// A file that has been read once, as a pipe must be, and can be built in several ways.
pub(crate) struct Source {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    /// None for a listing. A built program stands here as its listing.
    pub language: Option<Language>,
    /// As any other command would build it.
    pub shader: Shader,
}

impl Source {
    pub fn open(path: &Path, options: &BuildOptions) -> Result<Self, Error> {
        let bytes = files::read(path, "a source or program file", limits::FILE_BYTES as u64)?;
        let (mut path, mut bytes) = (path.to_owned(), bytes);
        if files::extension(&path).as_deref() == Some("toml") {
            return Err(Error::NotOneProgram { path });
        } else if bytes.starts_with(b"MUGO") {
            let built = Shader::from_bytes(bytes)?;
            if crate::graph::Outline::of(&built).is_some() {
                return Err(Error::NotOneProgram { path });
            }
            bytes = built.listing()?.into_bytes();
            path.set_extension("mugo.vliw");
        }
        let language = crate::shader::language_of(&path, &bytes);
        let shader = match language {
            Some(language) => Shader::compile(&path, &bytes, language, options)?,
            None => Shader::assemble(&path, &encoding_rs::UTF_8.decode(&bytes).0, options)?,
        };
        Ok(Self {
            path,
            bytes,
            language,
            shader,
        })
    }

    /// Its general code, built with these options.
    pub fn map(&self, options: &BuildOptions) -> Result<Mapped, Error> {
        let Self { path, bytes, .. } = self;
        let mut texts = BTreeMap::from([(path.clone(), lines_of(bytes))]);
        let mut inputs = Vec::new();
        let (file, places) = match self.language {
            Some(language) => {
                let (mut options, _) = crate::profile::apply(path, bytes, options)?;
                options.specialize.clear();
                let compiled =
                    compile::compile_noting(path, bytes, language, &options, &mut inputs)?;
                for file in compiled.lines.files() {
                    texts.entry(file.into()).or_insert_with(|| read_lines(file));
                }
                (compiled.bytes, Places::Compiled(compiled.lines))
            }
            None => {
                let (file, places) = listed::assemble(path, bytes, options)?;
                (file, Places::Listed(places))
            }
        };
        // The model takes only what verifies.
        let program = Program::read(&Shader::from_bytes(file)?.program())?;
        Ok(Mapped {
            program,
            inputs,
            places,
            texts,
        })
    }
}

pub(crate) fn lines_of(bytes: &[u8]) -> Vec<String> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let text = text.replace("\r\n", "\n");
    text.split(['\n', '\r']).map(printable).collect()
}

/// A SPIR-V file may name anything as its source, so only a plain file is read.
fn read_lines(file: &Path) -> Vec<String> {
    if let Some(text) = mugo_compiler::internal::standard_source(file) {
        return lines_of(text.as_bytes());
    }
    let read = || files::read(file, "a source", limits::FILE_BYTES as u64).ok();
    lines_of(&file.is_file().then(read).flatten().unwrap_or_default())
}

/// A program, and where each of its operations was written.
pub(crate) struct Mapped {
    pub program: Program,
    /// The other files that it was built from.
    pub inputs: Vec<compile::Input>,
    places: Places,
    texts: BTreeMap<PathBuf, Vec<String>>,
}

enum Places {
    Compiled(Lines),
    /// By instruction and operation.
    Listed(Vec<Vec<Option<Location>>>),
}

impl Mapped {
    pub fn locate(&self, at: Position) -> Option<&Location> {
        match &self.places {
            Places::Compiled(lines) => lines.of(at.instruction, at.operation),
            Places::Listed(all) => all.get(at.instruction)?.get(at.operation)?.as_ref(),
        }
    }

    /// How many threads a work has along each axis.
    pub fn threads(&self, work: &Work) -> [u32; 3] {
        let group = self.program.header.group;
        match (work.launch, &work.points) {
            (Launch::Dispatch(groups), _) => [0, 1, 2].map(|n| groups[n] * u32::from(group[n])),
            (_, Some(points)) => [points.len() as u32, 1, 1],
            (Launch::Draw { width, height }, None) => [width, height, 1],
        }
    }

    pub fn line(&self, at: &Location) -> Line {
        let text = (self.texts.get(&at.file)).and_then(|lines| lines.get(at.line as usize - 1));
        Line {
            file: at.file.clone(),
            number: at.line,
            text: text.map_or("", |text| text.trim()).into(),
        }
    }

    /// A message on its line.
    pub fn diagnose(&self, at: &Location, message: &str) -> Diagnostic {
        let mut error = mugo_compiler::Error::new(message);
        error.location = Some(at.clone());
        let mut lines = self.texts.get(&at.file).cloned().unwrap_or_default();
        lines.resize(
            lines.len().max(at.line.min(1 << 20) as usize),
            String::new(),
        );
        compile::warning(&error, &at.file, Some(lines.join("\n").as_bytes()))
    }

    /// The words of the source's values that an access shows, if it is no real one.
    pub fn watched(&self, access: &Access, data: [Option<u32>; 4]) -> Vec<(Watched<'_>, u32)> {
        let (Places::Compiled(lines), Op::Store, Space::Scratch) =
            (&self.places, access.op, access.space)
        else {
            return Vec::new();
        };
        let word =
            |(n, bits): (u32, Option<u32>)| Some((lines.watched(access.offset + 4 * n)?, bits?));
        (0..4).zip(data).filter_map(word).collect()
    }

    /// What a message calls a memory.
    pub fn name_of(&self, space: Space) -> String {
        match space {
            Space::Binding(index) => match &self.program.bindings[usize::from(index)] {
                binding if binding.name.is_empty() => format!("binding {}", binding.number),
                binding => format!("`{}`", printable(&binding.name)),
            },
            Space::Table => "the table of constants".into(),
            Space::Scratch => "scratch memory".into(),
            Space::Lds => "the group's shared memory".into(),
            Space::Gds => "GDS".into(),
            _ => "the indexed registers".into(),
        }
    }
}
