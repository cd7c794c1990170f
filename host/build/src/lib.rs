//! Compiles shaders in a build script, for firmware that runs them with `mugo-vm`.
//!
//! ```no_run
//! // In `main` of build.rs:
//! mugo_build::compile("src/rings.wgsl");
//! ```
//!
//! That writes `rings.rs` to `OUT_DIR`, which the firmware includes as a module:
//!
//! ```text
//! mod rings {
//!     include!(concat!(env!("OUT_DIR"), "/rings.rs"));
//! }
//! ```
//!
//! | In the module | |
//! |---|---|
//! | `PROGRAM` | the bytes of the program file |
//! | `Uniforms` | a field for each uniform; its `Default` has the shader's own values |
//! | `Uniforms::to_words` | those, laid out as the shader reads them |
//! | `slots(&words)` | a `mugo_vm::Binding` for each binding: these words for the uniforms, and the others empty |
//! | `slot::NAME` | where each binding is among the slots; the colour of a pixel is `slot::PIX0` |
//!
//! Cargo runs the script again when the shader changes, or a file that it includes. A mistake in
//! the shader fails the build, with its file, line and column.
//!
//! WGSL, SPIR-V and built `.mugo` files are always taken. GLSL and HLSL need the feature `glslang`,
//! which takes a C++17 compiler and some minutes to build.

mod module;

use std::path::{Path, PathBuf};
use std::{env, fs};

pub use mugo_compiler::Precision;
use mugo_compiler::link::{Fragment, Joins, link};
use mugo_compiler::{Core, Error, Language, Options};

/// Compiles a shader with the default options. The path starts at the package's folder.
pub fn compile(path: impl AsRef<Path>) {
    Shader::new(path).compile();
}

/// A shader, and how to compile it.
///
/// ```no_run
/// use mugo_build::{Precision, Shader};
///
/// Shader::new("src/fire.wgsl").define("OCTAVES", "3").precision(Precision::Q16).compile();
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing happens until `compile` is called"]
pub struct Shader {
    path: PathBuf,
    name: String,
    options: Options,
    links_standard: bool,
}

impl Shader {
    /// The shader in this file, whose extension tells its language.
    pub fn new(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        let stem = path.file_stem().unwrap_or_default();
        Self {
            path: path.into(),
            name: stem.to_string_lossy().into(),
            options: Options::default(),
            links_standard: false,
        }
    }

    /// Writes `NAME.rs`. Otherwise the name is the stem of the shader's file.
    pub fn name(mut self, name: &str) -> Self {
        self.name = name.into();
        self
    }

    /// Picks the entry point, where the source has several.
    pub fn entry(mut self, name: &str) -> Self {
        self.options.entry = Some(name.into());
        self
    }

    /// Defines a macro of GLSL or HLSL, or sets an override of WGSL.
    pub fn define(mut self, name: &str, value: &str) -> Self {
        self.options.defines.push((name.into(), value.into()));
        self
    }

    /// Adds a folder in which `#include` looks.
    pub fn include_dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.options.include_dirs.push(folder.as_ref().into());
        self
    }

    /// Lets the shader call the standard library of noise, palettes and distance fields.
    pub fn standard_library(mut self) -> Self {
        self.links_standard = true;
        self
    }

    /// Chooses what becomes of 32-bit floats.
    pub fn precision(mut self, precision: Precision) -> Self {
        self.options.precision = precision;
        self
    }

    /// Allows rewrites that change rounding.
    pub fn fast_math(mut self) -> Self {
        self.options.fast_math = true;
        self
    }

    /// Writes the module, and tells Cargo of the files that it read and of any mistake.
    ///
    /// After a mistake it returns all the same, and Cargo fails the build when the script has ended.
    ///
    /// # Panics
    ///
    /// If the caller is no build script.
    pub fn compile(mut self) {
        let folder = env::var_os("OUT_DIR").expect("mugo-build is for build scripts");
        self.options.core = core_of(&env::var("TARGET").unwrap_or_default());
        for line in self.write_to(folder.as_ref()) {
            println!("cargo::{line}");
        }
    }

    /// Returns what Cargo is to be told.
    fn write_to(&self, folder: &Path) -> Vec<String> {
        let mut notes = Notes::default();
        let outcome = self.program(&mut notes).and_then(|program| {
            let name = format!("{}.mugo", self.name);
            let module = module::generate(&verified(&program)?, &name);
            write(&folder.join(name), &program)?;
            write(&folder.join(format!("{}.rs", self.name)), module.as_bytes())
        });

        let files = [&self.path].into_iter().chain(&notes.included);
        let files = files.map(|file| format!("rerun-if-changed={}", file.display()));
        let mut lines: Vec<_> = files.collect();
        let warnings = notes.warnings.into_iter().map(|it| ("warning", it));
        for (level, error) in warnings.chain(outcome.err().map(|it| ("error", it))) {
            let text = match error.location {
                Some(_) => error.to_string(),
                None => format!("{}: {error}", self.path.display()),
            };
            // Cargo reads one instruction from each line.
            lines.extend(text.lines().map(|line| format!("{level}={line}")));
        }
        lines
    }

    /// The bytes of its program file.
    fn program(&self, notes: &mut Notes) -> Result<Vec<u8>, Error> {
        let Self { path, options, .. } = self;
        let bytes = fs::read(path).map_err(|why| Error::new(format!("cannot read it: {why}")))?;
        let Some(language) = Language::of(path) else {
            let extension = path.extension().unwrap_or_default();
            let unknown = "this is not named as WGSL, GLSL, HLSL, SPIR-V or a program is; \
                           `mugo build` makes a .mugo file of a listing";
            return match extension.eq_ignore_ascii_case("mugo") {
                true => Ok(bytes),
                false => Err(Error::new(unknown)),
            };
        };

        let standard = self.links_standard.then(|| [Fragment::standard()]);
        let mut spirv = match &standard {
            Some(it) => Fragment::translate_metered(path, &bytes, language, options, it, &|_| {})?,
            None => mugo_compiler::translate(path, &bytes, language, options)?,
        };
        // Cargo would take a path that leads nowhere for a change, at every build.
        let found = spirv.includes.drain(..).filter(|it| it.1.is_some());
        notes.included.extend(found.map(|(path, _)| path));
        if let Some(libraries) = &standard {
            spirv = link(&Fragment::new(path, spirv)?, libraries, Joins::Optimised)?;
        }
        let compiled = mugo_compiler::compile(&spirv, options)?;
        notes.warnings = compiled.warnings;
        Ok(compiled.bytes)
    }
}

/// What a build found on its way.
#[derive(Default)]
struct Notes {
    included: Vec<PathBuf>,
    warnings: Vec<Error>,
}

fn verified(bytes: &[u8]) -> Result<mugo_isa::Program<'_>, Error> {
    let program = mugo_vm::Program::parse(bytes).map_err(Error::new)?;
    program.verify().map_err(Error::new)?;
    mugo_isa::Program::parse(bytes).map_err(Error::new)
}

fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let failed = |why| Error::new(format!("cannot write {}: {why}", path.display()));
    fs::write(path, bytes).map_err(failed)
}

/// Whose costs suit a Rust target. They change a program's speed, and never its results.
fn core_of(target: &str) -> Core {
    let architecture = target.split('-').next().unwrap_or_default();
    let has_fpu = match architecture.strip_prefix("riscv32") {
        Some(extensions) => extensions.contains(['f', 'g']),
        None => !target.ends_with("eabi"),
    };
    if has_fpu { Core::Fpu } else { Core::SoftFloat }
}

#[cfg(test)]
mod tests;
