//! The optimiser.

use crate::Options;
use crate::ir::Shader;
use mugo_isa::build::Program;

/// The names of the passes.
pub fn passes() -> impl Iterator<Item = &'static str> {
    ["read"].into_iter()
}

pub(crate) fn run(shader: &mut Shader, _: &mut Program, options: &Options, printed: &mut String) {
    if options.prints("read") {
        *printed = shader.to_string();
    }
}
