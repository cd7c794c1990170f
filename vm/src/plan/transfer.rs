//! The step of an operation that has an address: index × stride + offset bytes.
//!
//! | word | bits | |
//! |---|---|---|
//! | 0 | 16..32 | the row of the index |
//! | 1 | 0..8, 16..32 | the space, and the stride |
//! | | 8..12, 12..16 | how many words it moves, and the first of them from the address up |
//! | 2 | | the offset |
//! | 3, 4 | | four rows |
//!
//! A `LOAD` or a `STORE` moves up to four words that lie side by side, to or from as many rows. The
//! other operations have the row of their result and then those of their data.
//! An engine takes only a `LOAD` or a `STORE` whose rows follow one another.
//!
//! Image operations are general steps. Their inputs are the binding and two coordinates, and then
//! the sampler, or x, y, z, w and those four as bytes. Results go to the output and the rows after it.

use super::{Code, Row, Step};
use mugo_isa::{Op, Space};

/// Where a step finds its memory. Lower numbers are bindings.
pub(crate) mod space {
    pub const TABLE: u8 = 0xf0;
    pub const SCRATCH: u8 = 0xf1;
    pub const LDS: u8 = 0xf2;
    pub const GDS: u8 = 0xf3;
    /// The last two rows are the first of the registers' rows, and how many there are.
    pub const REGISTERS: u8 = 0xf4;
}

/// Where the step of an image operation has its inputs, after the binding.
pub(crate) mod image_input {
    pub const ADDRESS: usize = 1;
    pub const DATA: usize = 3;
    pub const PACKED: usize = 7;
}

pub(crate) fn space_code(space: Space) -> u8 {
    match space {
        Space::Binding(index) => index,
        Space::Table => space::TABLE,
        Space::Scratch => space::SCRATCH,
        Space::Lds => space::LDS,
        Space::Registers { .. } => space::REGISTERS,
        _ => space::GDS,
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Transfer {
    pub index: Row,
    pub space: u8,
    pub count: u8,
    pub first: u8,
    pub stride: u16,
    pub offset: u32,
    pub rows: [Row; 4],
}

impl Transfer {
    pub const WORDS: usize = 5;

    #[inline(always)]
    pub fn words(&self, code: Code, op: Op) -> [u32; Self::WORDS] {
        let pair = |low: Row, high: Row| u32::from(low.0) | u32::from(high.0) << 16;
        [
            Step::head(code, op.into(), self.index.0.into()),
            u32::from(self.space)
                | u32::from(self.count | self.first << 4) << 8
                | u32::from(self.stride) << 16,
            self.offset,
            pair(self.rows[0], self.rows[1]),
            pair(self.rows[2], self.rows[3]),
        ]
    }

    #[inline(always)]
    pub fn of(step: Step<'_>) -> Option<Self> {
        let &[_, shape, offset, low, high] = step.words().first_chunk()?;
        let row = |bits: u32| Row(bits as u16);
        Some(Self {
            index: row(step.operand()),
            space: shape as u8,
            count: (shape >> 8) as u8 & 15,
            first: (shape >> 12) as u8 & 15,
            stride: (shape >> 16) as u16,
            offset,
            rows: [row(low), row(low >> 16), row(high), row(high >> 16)],
        })
    }
}
