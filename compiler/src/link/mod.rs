//! Links separately compiled sources, in any of the languages, into one module.
//!
//! A [`Fragment`] is what a front end has made of one source. It defines functions, and may call
//! others that it does not define. [`link`] takes one that has an entry point, and adds what that
//! needs of the others. No source is parsed again.
//!
//! ```
//! use mugo_compiler::link::{Fragment, Joins, link};
//! use mugo_compiler::{Language, Options, compile};
//!
//! let options = Options::default();
//! let fragment = |name: &str, source: &str| {
//!     let libraries = [Fragment::standard()];
//!     Fragment::compile(name.as_ref(), source.as_bytes(), Language::Wgsl, &options, &libraries)
//! };
//! let material = fragment(
//!     "material.wgsl",
//!     "fn pattern(p: vec2f) -> f32;
//!      @fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
//!          return vec4f(palette_fire(pattern(p.xy)), 1);
//!      }",
//! )?;
//! let clouds = fragment("clouds.wgsl", "fn pattern(p: vec2f) -> f32 { return fbm(p / 8, 3); }")?;
//!
//! let module = link(&material, &[&clouds, Fragment::standard()], Joins::Optimised)?;
//! let program = compile(&module, &options)?;
//! # Ok::<(), mugo_compiler::Error>(())
//! ```

// A front end marks the functions of its module (`symbols`), and a fragment is an `index` of that.
// To link is to find what the entry point reaches (`resolve`), and to copy it under new ids
// (`merge`), with an `adapter` as the body of each function that was only declared.
mod adapter;
mod file;
mod fragment;
mod index;
mod merge;
pub(crate) mod offers;
mod resolve;
mod signature;
mod spelling;
pub(crate) mod standard;
pub(crate) mod symbols;
mod words;

use crate::{Error, Spirv};
pub use fragment::Fragment;
pub use signature::Function;

/// The name of the function that each value passes through at a join that is [`Joins::Kept`].
pub(crate) const JOIN: &str = ".join";

/// What becomes of a call from one fragment to another. The bits are the same either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Joins {
    /// The optimiser works across it, as if all were one source.
    #[default]
    Optimised,
    /// Neither side learns anything of the values that the other gives it. So a constant argument
    /// folds nothing and unrolls no loop.
    Kept,
}

/// The module of `program`, with all that its entry point needs from `libraries`.
pub fn link(program: &Fragment, libraries: &[&Fragment], joins: Joins) -> Result<Spirv, Error> {
    merge::merge(&resolve::resolve(program, libraries)?, joins)
}
