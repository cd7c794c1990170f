//! What an instruction does.

use super::Variable;
use mugo_isa::{Axis, Id, Op, Sampler, Space};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Opcode {
    Constant(u32),
    /// A word of a constant buffer.
    Uniform {
        binding: u8,
        word: u16,
    },
    Id(Id),
    /// The pixel's centre as a float, from the top left.
    Centre(Axis),
    /// What a variable holds before it is set. It never reaches an output.
    Undefined,

    /// A result of a construct, or a parameter of a loop. It stands in no region.
    Phi,

    /// An operation of the machine that is a function of one lane's sources, a derivative or a
    /// wave operation. Of the comparisons only those that give masks are used, and none of the
    /// selects, `MULADD`s, `MIX` or sums across slots: the back end finds those.
    Alu(Op),
    /// Flips the sign bit.
    Neg,
    /// Clears the sign bit.
    Abs,
    /// The second argument where the first holds, else the third.
    Select,
    Builtin(Builtin),

    /// A memory operation. Its arguments are its address, then its data. A `LOAD` or a `STORE`
    /// moves one word. One with several results is read through [`Opcode::Part`].
    Memory(Memory),
    /// This component of a texel or of an image's size.
    Part(u8),
    /// Reads a word. An argument, if there is one, is added to the word's number.
    Get(Place),
    /// Writes the first argument to a word. A second, if there is one, is added to its number.
    Set(Place),
    /// Sets all words to zero.
    Clear(Variable),
    /// Discards the pixel where the argument holds.
    Discard,
    Barrier,
}

impl Opcode {
    /// Whether it is there from the start, in every region.
    pub fn is_leaf(self) -> bool {
        use Opcode::*;
        matches!(
            self,
            Constant(_) | Uniform { .. } | Id(_) | Centre(_) | Undefined
        )
    }
}

/// A function that stays whole until the algebra has seen it. Each has one expansion, in which
/// every step rounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Builtin {
    /// Of a's components and then b's: the products, added from the first up.
    Dot,
    /// Of v's components, two or more: `sqrt(dot(v, v))`.
    Length,
    /// Of one component c and then all of v's: `c * (1 / sqrt(dot(v, v)))`.
    Normalize,
    /// Of a, b and t: `a + (b - a) * t`.
    Mix,
    /// Of x, low and high: `min(max(x, low), high)`, where a NaN loses.
    Clamp,
    /// Of edge and x: 1.0 if `x >= edge`, else 0.
    Step,
    /// Of low, high and x: `(t * t) * (3 - 2 * t)` for `t = clamp((x - low) / (high - low), 0, 1)`.
    SmoothStep,
    /// Of x and y: `exp2(log2(x) * y)`.
    Pow,
}

/// A word of a variable. The reader keeps an index inside the variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub variable: Variable,
    pub word: u32,
}

/// The fixed parts of a memory operation, as [`mugo_isa::Access`] has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Memory {
    pub op: Op,
    pub space: Space,
    pub stride: u16,
    pub offset: u32,
    pub sampler: Sampler,
    /// The program cannot write this memory, so the result depends on the address alone.
    pub read_only: bool,
}

impl Memory {
    /// An operation at offset 0 of memory that may change.
    pub fn new(op: Op, space: Space) -> Self {
        Self {
            op,
            space,
            stride: 0,
            offset: 0,
            sampler: Sampler::default(),
            read_only: false,
        }
    }
}
