//! From a source to SPIR-V.

use crate::{Error, Options};
use std::path::Path;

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

/// A SPIR-V module, and the language whose rules it follows where they differ from Vulkan's.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spirv {
    /// The module.
    pub words: Vec<u32>,
    /// What it was made from.
    pub language: Language,
}

impl Spirv {
    /// A module with these parts.
    pub fn new(words: Vec<u32>, language: Language) -> Self {
        Self { words, language }
    }
}

/// Turns the bytes of a source into SPIR-V.
pub fn translate(path: &Path, _: &[u8], _: Language, _: &Options) -> Result<Spirv, Error> {
    Err(Error::new(format!("no front end for {}", path.display())))
}
