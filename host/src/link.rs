//! Libraries of functions, which are compiled once and linked into many programs.
//!
//! For one program, name its libraries in [`BuildOptions::libraries`]. To make many from the same
//! parts, [`open`] or [`compile`] each part once, and [`link`] them in each way that is wanted.
//!
//! ```
//! use mugo_host::{BuildOptions, Language, link};
//!
//! let mut options = BuildOptions::default();
//! options.libraries.push(link::STANDARD.into());
//! let part = |name: &str, code: &str| link::compile(name.as_ref(), code.as_bytes(), Language::Wgsl, &options);
//! let material = part(
//!     "material.wgsl",
//!     "fn colour(t: f32) -> vec3f;
//!      @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
//!          return vec4f(colour(value_noise(8 * uv)), 1);
//!      }",
//! )?;
//! let hot = part("hot.wgsl", "fn colour(t: f32) -> vec3f { return palette_fire(t); }")?;
//! let grey = part("grey.wgsl", "fn colour(t: f32) -> vec3f { return vec3f(t); }")?;
//!
//! let hot = link::link(&material, &[&hot], &options)?;
//! let grey = link::link(&material, &[&grey], &options)?;
//! assert_ne!(hot, grey);
//! # Ok::<(), mugo_host::Error>(())
//! ```

use crate::compile::{Input, explain, generate, machine};
use crate::kind::Kind;
use crate::shader::read;
use crate::worker::batch;
use crate::{BuildOptions, CompileOptions, Error, Language, Shader, files};
use mugo_compiler::Spirv;
pub use mugo_compiler::link::{Fragment, Function, Joins};
use std::borrow::Cow;
use std::num::NonZero;
use std::path::Path;

/// The path that stands for [`Fragment::standard`]. A file of that name is `./std`.
pub const STANDARD: &str = "std";

type Libraries = Vec<Cow<'static, Fragment>>;

/// Reads a fragment's file, or [compiles](compile) a source.
pub fn open(path: &Path, options: &BuildOptions) -> Result<Fragment, Error> {
    if is_standard(path) {
        return Ok(Fragment::standard().clone());
    }
    let bytes = read(path)?;
    compile(path, &bytes, language(path, &bytes)?, options)
}

/// [Opens](open) many files, as [`Shader::open_each`] does.
pub fn open_each(
    paths: &[impl AsRef<Path> + Sync],
    options: &BuildOptions,
    threads: Option<NonZero<usize>>,
    report: impl FnMut(usize, Result<Fragment, Error>),
) {
    batch::each(paths, threads, |it| open(it.as_ref(), options), report);
}

/// Compiles a source to a fragment. It may call the functions of [`BuildOptions::libraries`]
/// without declaring them.
pub fn compile(
    path: &Path,
    source: &[u8],
    language: Language,
    options: &BuildOptions,
) -> Result<Fragment, Error> {
    let inputs = &mut Vec::new();
    let libraries = libraries(options, inputs)?;
    let compiler = &options.compiler;
    fragment(
        path, source, language, compiler, options, &libraries, inputs,
    )
}

/// Makes a program of a fragment that has an entry point, these libraries, and those of the options.
pub fn link(
    program: &Fragment,
    libraries: &[&Fragment],
    options: &BuildOptions,
) -> Result<Shader, Error> {
    let named = self::libraries(options, &mut Vec::new())?;
    let libraries = [libraries, &borrowed(&named)].concat();
    // Its source is not at hand, so the lines of errors are looked for on the disk.
    let (path, source) = (program.name(), None);
    let spirv = mugo_compiler::link::link(program, &libraries, options.joins);
    let compiled = spirv.and_then(|spirv| generate(&spirv, options));
    let compiled = compiled.map_err(|error| explain(error, path, source))?;
    Shader::verified(compiled.into(), path, source)
}

/// The module of a source or of a fragment's file, with the libraries of the options linked in.
/// Adds to `inputs` all else that it depends on.
pub(crate) fn translate(
    path: &Path,
    bytes: &[u8],
    language: Language,
    build: &BuildOptions,
    inputs: &mut Vec<Input>,
) -> Result<Spirv, Error> {
    let options = machine(build);
    let spirv = if build.libraries.is_empty() && !is_fragment(path, bytes) {
        front_end(path, bytes, language, &options, build, None, inputs)
    } else {
        let libraries = libraries(build, inputs)?;
        let program = fragment(path, bytes, language, &options, build, &libraries, inputs)?;
        mugo_compiler::link::link(&program, &borrowed(&libraries), build.joins)
    };
    spirv.map_err(|error| explain(error, path, Some(bytes)))
}

pub(crate) fn is_standard(path: &Path) -> bool {
    path.as_os_str() == STANDARD
}

pub(crate) fn is_fragment(path: &Path, bytes: &[u8]) -> bool {
    Fragment::is_file(bytes) || files::extension(path).is_some_and(|it| it == Fragment::EXTENSION)
}

fn language(path: &Path, bytes: &[u8]) -> Result<Language, Error> {
    let error = "this is neither a library nor a source in WGSL, GLSL, HLSL or SPIR-V";
    Kind::of(path, bytes)
        .language()
        .ok_or_else(|| explain(mugo_compiler::Error::new(error), path, None))
}

/// Those that are sources come last, so that each can call all that are not, and those before it.
fn libraries(build: &BuildOptions, inputs: &mut Vec<Input>) -> Result<Libraries, Error> {
    let (mut libraries, mut files) = (Libraries::new(), Vec::new());
    for path in &build.libraries {
        match is_standard(path) {
            true => libraries.push(Cow::Borrowed(Fragment::standard())),
            false => files.push((path, read(path)?)),
        }
    }
    files.sort_by_key(|(path, bytes)| !is_fragment(path, bytes));
    // The entry point, the role and the definitions are the program's.
    let mut options = CompileOptions::default();
    options.include_dirs = build.compiler.include_dirs.clone();
    (options.precision, options.watch) = (build.compiler.precision, build.compiler.watch);
    for (path, bytes) in files {
        let language = language(path, &bytes)?;
        let library = fragment(path, &bytes, language, &options, build, &libraries, inputs)?;
        libraries.push(Cow::Owned(library));
        inputs.push((path.clone(), Some(bytes)));
    }
    Ok(libraries)
}

fn fragment(
    path: &Path,
    bytes: &[u8],
    language: Language,
    options: &CompileOptions,
    build: &BuildOptions,
    libraries: &Libraries,
    inputs: &mut Vec<Input>,
) -> Result<Fragment, Error> {
    let fragment = if is_fragment(path, bytes) {
        Fragment::from_bytes(path, bytes)
    } else {
        let libraries = Some(&borrowed(libraries)[..]);
        front_end(path, bytes, language, options, build, libraries, inputs)
            .and_then(|spirv| Fragment::new(path, spirv))
    };
    fragment.map_err(|error| explain(error, path, Some(bytes)))
}

/// With `libraries`, even none, the module is one for a fragment.
fn front_end(
    path: &Path,
    bytes: &[u8],
    language: Language,
    options: &CompileOptions,
    build: &BuildOptions,
    libraries: Option<&[&Fragment]>,
    inputs: &mut Vec<Input>,
) -> Result<Spirv, mugo_compiler::Error> {
    let mut spirv = match &build.worker {
        Some(worker) => worker.translate(path, bytes, language, options, libraries)?,
        None => crate::worker::translate(path, bytes, language, options, libraries, &|_| {})?,
    };
    inputs.append(&mut spirv.includes);
    Ok(spirv)
}

fn borrowed(libraries: &Libraries) -> Vec<&Fragment> {
    libraries.iter().map(|library| &**library).collect()
}
