//! Hands a source to the compiler, and shows its errors on their lines.

use crate::worker::Refusal;
use crate::{BuildOptions, CompileOptions, Diagnostic, Error, link, shader, variants};
use mugo_compiler::internal::standard_source;
use mugo_compiler::{Compiled, Language, Location, Spirv, decode};
use serde::{Deserialize, Serialize};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

/// More of the compiler's would only bury the first.
const MOST_WARNINGS: usize = 50;

/// A path at which a build looked for another file, and the bytes there if it found one.
pub(crate) type Input = (PathBuf, Option<Vec<u8>>);

/// As much of what was [`Compiled`] as a shader needs, and so as the cache keeps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Built {
    pub bytes: Vec<u8>,
    pub printed: String,
    pub warnings: Vec<Refusal>,
}

impl From<Compiled> for Built {
    fn from(compiled: Compiled) -> Self {
        let warnings = compiled.warnings.into_iter().take(MOST_WARNINGS);
        Self {
            bytes: compiled.bytes,
            printed: compiled.printed,
            warnings: warnings.map(Refusal::from).collect(),
        }
    }
}

/// Compiles a source, whatever the cache holds, and adds to `inputs` all else that it depends on.
pub(crate) fn compile(
    path: &Path,
    bytes: &[u8],
    language: Language,
    build: &BuildOptions,
    inputs: &mut Vec<Input>,
) -> Result<Compiled, Error> {
    let spirv = link::translate(path, bytes, language, build, inputs)?;
    generate(&spirv, build).map_err(|error| explain(error, path, Some(bytes)))
}

/// The compiler's options, for the machine that the build is for.
pub(crate) fn machine(build: &BuildOptions) -> CompileOptions {
    let mut options = build.compiler.clone();
    options.width = build.width.unwrap_or(options.width);
    options.lanes = build.lanes.unwrap_or(options.lanes);
    options
}

/// All that comes after the front ends and the linker.
pub(crate) fn generate(
    spirv: &Spirv,
    build: &BuildOptions,
) -> Result<Compiled, mugo_compiler::Error> {
    let compile = AssertUnwindSafe(|| variants::compile(spirv, &machine(build), build));
    let bug = "the compiler failed, which is a bug in mugo; another -O level may get round it";
    catch_unwind(compile).unwrap_or_else(|_| Err(mugo_compiler::Error::new(bug)))
}

/// An error on its line, or else under the name of the source, whose bytes may be at hand.
pub(crate) fn explain(error: mugo_compiler::Error, path: &Path, bytes: Option<&[u8]>) -> Error {
    match diagnose(&error, path, bytes) {
        Some(diagnostic) => diagnostic.into(),
        None => Error::Program {
            path: path.into(),
            cause: Error::Compile(error.into()).into(),
        },
    }
}

/// A warning on its line. One that has none is about the whole source.
pub(crate) fn warning(
    warning: &mugo_compiler::Error,
    path: &Path,
    bytes: Option<&[u8]>,
) -> Diagnostic {
    let whole = || Diagnostic::of_file(path, &warning.to_string());
    diagnose(warning, path, bytes)
        .unwrap_or_else(whole)
        .warning()
}

/// `None` if the error has no place, or if its line is not to be had.
fn diagnose(error: &mugo_compiler::Error, path: &Path, bytes: Option<&[u8]>) -> Option<Diagnostic> {
    let at = error.location.as_ref()?;
    let text = match bytes.filter(|_| at.file == path) {
        Some(bytes) => decode(bytes),
        None => text_of(&at.file)?,
    };
    Some(point_at(&text, at, &error.message)?.with_help(error.help.as_deref()))
}

/// The text of a file that a location names.
pub(crate) fn text_of(file: &Path) -> Option<String> {
    match standard_source(file) {
        Some(text) => Some(text.into()),
        None => Some(decode(&read_plain(file)?)),
    }
}

/// The bytes of a file that another names. That may name anything, so only a plain file is read.
pub(crate) fn read_plain(file: &Path) -> Option<Vec<u8>> {
    file.is_file().then(|| shader::read(file).ok())?
}

/// A message at the word that starts at a location, if the text has that line.
pub(crate) fn point_at(text: &str, at: &Location, message: &str) -> Option<Diagnostic> {
    let mut lines = text.split('\n');
    let before = lines.by_ref().take(at.line.checked_sub(1)? as usize);
    let line_start: usize = before.map(|line| line.len() + 1).sum();
    let line = lines.next()?;

    let column = at.column.unwrap_or(1).saturating_sub(1) as usize;
    let rest = line.char_indices().nth(column);
    let rest = rest.map_or("", |(start, _)| line[start..].trim_start());
    let is_outside_word = |c: char| !c.is_alphanumeric() && c != '_';
    let word = rest.find(is_outside_word).unwrap_or(rest.len());
    let start = line_start + line.len() - rest.len();
    let span = start..start + word.max(rest.ceil_char_boundary(1));
    Some(Diagnostic::new(&at.file, text, span, message))
}
