//! Compiles WGSL, GLSL, HLSL and SPIR-V shaders to mugo programs.
//!
//! 1. A **front end** turns the source into [`Spirv`]: naga for WGSL, glslang for GLSL and HLSL.
//! 2. The **reader** turns one entry point of that into scalar code, with every call inlined.
//! 3. The **optimiser** brings it into SSA form and runs the [`passes`].
//! 4. The **back end** selects operations, packs them into bundles and gives them registers.
//!
//! [`translate`] is the first of those, and [`compile`] the rest. Between the two, [`link`] can
//! join several sources.
//!
//! ```
//! use mugo_compiler::{Language, Options, compile, translate};
//!
//! let source = "@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
//!     return vec4f(fract(at.xy / 8), 0, 1);
//! }";
//! let options = Options::default();
//! let module = translate("tiles.wgsl".as_ref(), source.as_bytes(), Language::Wgsl, &options)?;
//! let file = compile(&module, &options)?.bytes;
//! mugo_vm::Program::parse(&file)?.verify()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Every level of optimisation, width, lane count and register limit gives the same bits. Only
//! [`Options::fast_math`] and [`Options::precision`] may change them.

mod advice;
mod back;
mod cost;
mod error;
mod fixed;
mod front;
mod half;
mod interface;
#[doc(hidden)]
pub mod internal;
mod ir;
mod lines;
pub mod link;
mod opt;
mod options;
mod shadertoy;
mod spirv;
mod variants;

pub use error::{Error, Location};
pub use front::{Language, NESTING, SOURCE_BYTES, Spirv, decode, translate, translate_metered};
pub use opt::passes;
pub use options::{Core, Level, Options, Precision};

use advice::Advice;
use lines::Lines;

/// A map whose entries lie in the order of their making. In a large shader that keeps those in use
/// close together, and in the cache.
type OrderedMap<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;

/// What the compiler made of a shader.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// The program file.
    pub bytes: Vec<u8>,
    /// The code after each pass that [`Options::print_after`] names. Its form may change.
    pub printed: String,
    /// What the source may do, but probably does not mean to.
    pub warnings: Vec<Error>,
    /// Where in the source each operation comes from.
    #[doc(hidden)]
    pub lines: Lines,
}

/// Compiles one entry point of a module.
pub fn compile(spirv: &Spirv, options: &Options) -> Result<Compiled, Error> {
    options.check()?;
    on_large_stack(|| {
        let (mut program, mut shader) = spirv::read(spirv, options)?;
        spirv.set_defaults(&mut program);
        let mut printed = String::new();
        opt::run(&mut shader, &mut program, options, &mut printed);
        let lines = back::generate(&shader, &mut program, options, &mut printed)?;
        let bytes = program.to_file().map_err(Error::new)?;
        let warnings = match options.precision {
            Precision::Q16 => spirv::misfits(spirv)?,
            _ => Vec::new(),
        };
        Ok(Compiled {
            bytes,
            printed,
            warnings,
            lines,
        })
    })
}

/// The reader and the passes recurse into calls and control flow, whose depth the source decides.
fn on_large_stack<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    const STACK_BYTES: usize = 320 << 20;
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let thread = thread.spawn_scoped(scope, work).map_err(Error::new)?;
        thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
