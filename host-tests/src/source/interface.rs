//! What every random shader reads and writes. No type here has padding, in either language.

use super::tree::{Class, FLOAT, INT, Scalar, Type, UINT, Variable};

/// The picture of a fragment shader. A compute shader runs as many threads.
pub const WIDTH: usize = 6;
pub const THREADS: usize = WIDTH * 4;

// The first variables of a shader.
pub const THREAD: usize = 0;
pub const UNIFORMS: usize = 1;
/// A buffer that is only read, with a record for each thread.
pub const INPUTS: usize = 2;
/// The thread's own part of a buffer that is read and written.
pub const CELL: usize = 3;
/// The thread's own part of the group's memory. Only for a compute shader.
pub const SHARED: usize = 4;
/// What a fragment shader returns.
pub const COLOUR: usize = 5;

/// Four floats, four signed integers and four unsigned ones.
pub fn record() -> Type {
    let members = [Scalar::Float, Scalar::Int, Scalar::Uint].map(|scalar| Type::Vector(scalar, 4));
    Type::record("Record", members.into())
}

pub fn cell() -> Type {
    let vectors = Type::Vector(Scalar::Float, 4).array(2);
    let members = vec![FLOAT.array(24), INT.array(16), UINT.array(16), vectors];
    Type::record("Cell", members)
}

pub fn variables() -> Vec<Variable> {
    let variable = |(name, ty): (&str, Type)| Variable {
        name: name.into(),
        ty,
        class: Class::Interface,
    };
    let all = [
        ("thread", UINT),
        ("u", record()),
        ("inputs", record().array(THREADS)),
        ("cells[thread]", cell()),
        ("lds[thread]", record()),
        ("colour", Type::Vector(Scalar::Float, 4)),
    ];
    all.map(variable).into()
}

/// The words that are bound.
#[derive(Clone, Debug)]
pub struct Inputs {
    pub uniforms: Vec<u32>,
    pub records: Vec<u32>,
}

/// The words that a shader leaves, thread by thread.
#[derive(Clone, Debug, Default)]
pub struct Outputs {
    pub cells: Vec<u32>,
    /// Zeros where a pixel was discarded, and nothing for a compute shader.
    pub colours: Vec<u32>,
    pub total: u32,
}
