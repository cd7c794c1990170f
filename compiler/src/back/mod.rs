//! The back end.

use crate::ir::Shader;
use crate::{Error, Options};
use mugo_isa::build::Program;

pub(crate) fn generate(
    _: &Shader,
    _: &mut Program,
    _: &Options,
    _: &mut String,
) -> Result<(), Error> {
    Err(Error::new("no back end"))
}
