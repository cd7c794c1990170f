//! What an instruction does.

use super::Variable;
use crate::lines::Mark;
use mugo_isa::{Axis, Id, Kind, Op, Sampler, Shape, Space};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Opcode {
    Constant(u32),
    /// A word of a constant buffer.
    Uniform {
        binding: u8,
        word: u16,
    },
    Id(Id),
    /// The pixel's centre as a float, from the top left. Its z is 0, except in a 3-D map.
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
    /// Its argument, on the way from one fragment to another. No rule sees through it.
    Join,

    /// A memory operation. Its arguments are its address, then its data. A `LOAD` or a `STORE`
    /// moves one word. One with several results is read through [`Opcode::Part`], and so is an
    /// `MMA`, whose arguments are the index, the pitch, the words of B and then those of C.
    Memory(Memory),
    /// This component of a texel or of an image's size, or this word of an `MMA`'s D.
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
    Note(Note),
}

/// What the reader tells the pass `matrices` about a cooperative matrix.
///
/// But for `Stage`, the [`Memory`] has the whole matrix's shape, and the first arguments are an
/// `MMA`'s index and pitch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Note {
    /// The other arguments are the lane's elements of an A, which have just been loaded from there.
    Loaded(Memory),
    /// Likewise, but they are about to be stored there for a product. Its `MMA`s have this note for
    /// their index, and the lane's first row for their pitch.
    Staged(Memory),
    /// One of those stores. Its last argument is that note.
    Stage(Memory),
    /// The shader is about to store a matrix there.
    Storing(Memory),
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

    /// Whether its result depends on its arguments alone, so that it may run anywhere after them.
    pub fn is_pure(self) -> bool {
        match self {
            Self::Alu(op) => op.kind() == Kind::Lane,
            Self::Memory(memory) => memory.read_only,
            Self::Neg | Self::Abs | Self::Select | Self::Builtin(_) | Self::Part(_) => true,
            Self::Join => true,
            _ => false,
        }
    }

    /// Whether it must run even if nothing reads its result.
    pub fn has_effect(self) -> bool {
        match self {
            Self::Memory(memory) => memory.op.data() > 0,
            Self::Set(_) | Self::Clear(_) | Self::Discard | Self::Barrier => true,
            _ => false,
        }
    }

    /// Whether a scalar clause can compute it.
    pub fn is_arithmetic(self) -> bool {
        self.is_pure() && !matches!(self, Self::Memory(_) | Self::Part(_))
    }

    /// Whether it is a leaf that is the same in every thread of a dispatch.
    pub fn is_invariant(self) -> bool {
        use Opcode::*;
        matches!(
            self,
            Constant(_) | Uniform { .. } | Id(mugo_isa::Id::Extent(_)) | Undefined
        )
    }

    /// The store by which a [`Watch`](crate::internal::Watch) shows a word. Its index is 0.
    pub fn watch(mark: Mark) -> Self {
        Self::Memory(Memory {
            offset: mark.byte(),
            ..Memory::new(Op::Store, Space::Scratch)
        })
    }

    /// What it shows, if it is such a store.
    pub fn mark(self) -> Option<Mark> {
        match self {
            Self::Memory(memory) if memory.space == Space::Scratch => Mark::at(memory.offset),
            _ => None,
        }
    }

    /// The variable that it reaches.
    pub fn variable(self) -> Option<Variable> {
        match self {
            Self::Get(place) | Self::Set(place) => Some(place.variable),
            Self::Clear(variable) => Some(variable),
            _ => None,
        }
    }
}

impl From<Op> for Opcode {
    fn from(op: Op) -> Self {
        Self::Alu(op)
    }
}

impl From<Builtin> for Opcode {
    fn from(builtin: Builtin) -> Self {
        Self::Builtin(builtin)
    }
}

/// The comparison that holds exactly where this one fails, and whether it takes the operands in the
/// other order. Because of NaN, no order of floats has one.
pub(crate) fn opposite(compare: Op) -> Option<(Op, bool)> {
    Some(match compare {
        Op::Eq => (Op::Ne, false),
        Op::Ne => (Op::Eq, false),
        Op::EqInt => (Op::NeInt, false),
        Op::NeInt => (Op::EqInt, false),
        Op::GtInt => (Op::GeInt, true),
        Op::GeInt => (Op::GtInt, true),
        Op::GtUint => (Op::GeUint, true),
        Op::GeUint => (Op::GtUint, true),
        _ => return None,
    })
}

/// Whether it is one of the comparisons that give a mask.
pub(crate) fn is_comparison(op: Op) -> bool {
    matches!(op, Op::Gt | Op::Ge) || opposite(op).is_some()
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

/// A word of a variable. An index keeps it inside the variable, or else is [`NOWHERE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub variable: Variable,
    pub word: u32,
}

/// An index that is outside every memory: a read gives 0, and a write is dropped.
pub(crate) const NOWHERE: u32 = 1 << 31;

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
    /// That of an `MMA`.
    pub shape: Option<Shape>,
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
            shape: None,
        }
    }
}

/// The most channels that an `MMA` can need at once: for its index and pitch, B, C and D.
pub(crate) fn matrix_channels(shape: Shape) -> usize {
    2 + shape.b_words() + 2 * shape.sum_words()
}
