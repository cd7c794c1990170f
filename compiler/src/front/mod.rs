//! From a source to SPIR-V, with names, and with lines that point into the user's own files.

mod binary;
#[cfg(feature = "glslang")]
mod glslang;
mod text;
mod wgsl;

pub use text::decode;

use crate::link::{Fragment, offers};
use crate::{Error, Options};
use mugo_isa::build::Program;
use rustc_hash::FxHashMap;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

/// The most bytes in a source, after preprocessing.
pub const SOURCE_BYTES: usize = 512 << 10;

/// The deepest nesting of brackets, and of includes.
pub const NESTING: usize = 100;

/// What a shader is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// WebGPU's language.
    Wgsl,
    /// GLSL, with Shadertoy's `mainImage` files.
    Glsl,
    /// HLSL.
    Hlsl,
    /// SPIR-V from another compiler, taken by Vulkan's rules.
    Spirv,
}

impl Language {
    /// The language that a file's extension stands for.
    pub fn of(path: &Path) -> Option<Self> {
        Some(match extension(path).as_str() {
            "wgsl" => Self::Wgsl,
            "glsl" | "frag" | "fs" | "fsh" | "comp" | "vert" | "tesc" | "tese" => Self::Glsl,
            "hlsl" | "compute" => Self::Hlsl,
            "spv" => Self::Spirv,
            _ => return None,
        })
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Wgsl => "WGSL",
            Self::Glsl => "GLSL",
            Self::Hlsl => "HLSL",
            Self::Spirv => "SPIR-V",
        })
    }
}

/// A SPIR-V module, and the language whose rules it follows where they differ from Vulkan's.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spirv {
    /// The module.
    pub words: Vec<u32>,
    /// What it was made from.
    pub language: Language,
    /// The uniforms that are declared with a value, which SPIR-V for Vulkan has no place for:
    /// their names, and the bits of all their components.
    #[doc(hidden)]
    pub defaults: Vec<(String, Vec<u32>)>,
    /// Each path at which an `#include` looked, and the bytes of the file there if it found one.
    pub includes: Vec<(PathBuf, Option<Vec<u8>>)>,
    /// Whether it is GLSL that gives no input a location, so that those in the module mean nothing.
    #[doc(hidden)]
    pub links_by_name: bool,
    /// If it has been linked: the first id that comes from each source, and that one's language.
    pub(crate) languages: Vec<(u32, Language)>,
}

impl Spirv {
    /// A module with these parts.
    pub fn new(words: Vec<u32>, language: Language) -> Self {
        Self {
            words,
            language,
            defaults: Vec::new(),
            includes: Vec::new(),
            links_by_name: false,
            languages: Vec::new(),
        }
    }

    /// Gives the uniforms of the program that was read from it their defaults.
    pub(crate) fn set_defaults(&self, program: &mut Program) {
        let values = self.defaults.iter().map(|(name, words)| {
            // The linker gives a library's loose uniforms a block with a name.
            (name.split_once('.').unwrap_or(("", name)), words.iter())
        });
        let mut values: FxHashMap<_, _> = values.collect();
        // An array or a struct is several uniforms, in order.
        for part in &mut program.uniforms {
            let block = &*program.bindings[usize::from(part.binding)].name;
            let name = part.name.split(['.', '[']).next().unwrap_or_default();
            if let Some(words) = values.get_mut(&(block, name)) {
                (part.default.iter_mut().zip(words)).for_each(|(default, word)| *default = *word);
            }
        }
    }
}

/// Turns the bytes of a source into SPIR-V. Errors name `path`, and `#include` looks beside it.
///
/// naga and glslang run in this process, and a source made to that end can crash them or keep them
/// busy for ever. Translate one that you do not trust in a child process, by [`translate_metered`].
pub fn translate(
    path: &Path,
    bytes: &[u8],
    language: Language,
    options: &Options,
) -> Result<Spirv, Error> {
    translate_metered(path, bytes, language, options, &|_| {})
}

/// As [`translate`], for a caller that caps the time in proportion to the text.
///
/// `meter` is told the bytes of text that are about to be parsed, once preprocessing has found that
/// number, and it is within [`SOURCE_BYTES`].
pub fn translate_metered(
    path: &Path,
    bytes: &[u8],
    language: Language,
    options: &Options,
    meter: &(dyn Fn(usize) + Sync),
) -> Result<Spirv, Error> {
    run(path, bytes, language, options, None, meter)
}

/// With `libraries`, even none, it makes the module of a [`Fragment`].
pub(crate) fn run(
    path: &Path,
    bytes: &[u8],
    language: Language,
    options: &Options,
    libraries: Option<&[&Fragment]>,
    meter: &(dyn Fn(usize) + Sync),
) -> Result<Spirv, Error> {
    let job = Job {
        path,
        bytes,
        options,
        libraries,
        meter,
    };
    let run = || match language {
        Language::Spirv => binary::words(bytes).map(|words| Spirv::new(words, language)),
        Language::Wgsl => wgsl::translate(&job),
        #[cfg(feature = "glslang")]
        Language::Glsl | Language::Hlsl => glslang::translate(&job, language),
        #[cfg(not(feature = "glslang"))]
        Language::Glsl | Language::Hlsl => {
            let error = Error::new(format!("this build of mugo cannot compile {language}"));
            Err(error.with_help("build it with the cargo feature `glslang`, or give it SPIR-V"))
        }
    };
    crate::on_large_stack(|| {
        catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| {
            let error = format!("the {language} front end crashed on this source");
            Err(Error::new(error))
        })
    })
    .map_err(|error| job.explain(error, language))
}

/// One source to translate.
struct Job<'a> {
    path: &'a Path,
    bytes: &'a [u8],
    options: &'a Options,
    /// Those whose functions it may call, if it is to be a fragment.
    libraries: Option<&'a [&'a Fragment]>,
    meter: &'a (dyn Fn(usize) + Sync),
}

impl Job<'_> {
    /// Adds what the libraries have to say of an error.
    fn explain(&self, error: Error, language: Language) -> Error {
        let text = decode(self.bytes);
        let here = error.location.as_ref().filter(|at| at.file == self.path);
        let mut lines: Vec<_> =
            (text.lines().take(here.map_or(0, |at| at.line as usize))).collect();
        let (line, before) = (lines.pop().unwrap_or_default(), lines.join(" "));
        let start = before.rsplit([';', '{', '}']).next().unwrap_or_default();
        let statement = format!("{start} {line}");
        let libraries = self.libraries.unwrap_or_default();
        offers::explain(error, &statement, &text, language, libraries)
    }

    /// Whether it can do without an entry point.
    fn may_be_library(&self) -> bool {
        self.libraries.is_some() && self.options.entry.is_none() && self.options.role.is_none()
    }

    /// Lets so many bytes of text go on to the parser, if they are within the limit.
    fn admit(&self, bytes: usize) -> Result<(), Error> {
        if bytes > SOURCE_BYTES {
            return Err(too_long(bytes, "after", SOURCE_BYTES));
        }
        (self.meter)(bytes);
        Ok(())
    }
}

/// The error for a source that has too many bytes `when`, which is before or after preprocessing.
fn too_long(bytes: usize, when: &str, limit: usize) -> Error {
    let error = Error::new(format!(
        "the source is too long: it has {bytes} bytes {when} preprocessing, \
         and the limit is {limit} bytes ({} KiB)",
        limit >> 10
    ));
    error.with_help("move large tables into a buffer or a texture")
}

/// The error for code that fills a parser's stack, with brackets that are within their limit.
fn too_deep() -> Error {
    Error::new("the code nests too deep for the parser")
        .with_help("shorten the chain of `else if`, of signs, or of types within types")
}

/// In lower case; empty if there is none.
fn extension(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}

/// The error for a function that is only declared, in a source that is not to be linked.
fn no_body(name: &str) -> Error {
    Error::new(format!("`{name}` is declared, but has no body"))
        .with_help("define it, with the same parameters, or name its library with `--link`")
}

/// The error for an entry point that is not among those `known`, or is not named though it must be.
fn no_such_entry(wanted: Option<&str>, known: &[&str]) -> Error {
    let error = Error::new(match wanted {
        Some(name) => format!("there is no entry point called `{name}`"),
        None => "the source has several entry points".into(),
    });
    match known {
        [] => error,
        _ => error.with_help(format!("choose with `--entry` from {}", known.join(", "))),
    }
}
