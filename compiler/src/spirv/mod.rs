//! Reads one entry point of a SPIR-V module into scalar code.

use crate::ir::Shader;
use crate::{Error, Options, Spirv};
use mugo_isa::build::Program;

/// The program, complete but for its code, registers, scratch size and features; and its code.
pub(crate) fn read(_: &Spirv, _: &Options) -> Result<(Program, Shader), Error> {
    Err(Error::new("no reader"))
}
