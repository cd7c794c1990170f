//! The portable rows: operations on one value for each lane of a wave.
//!
//! Cheap operations run over the whole row. Dear ones visit only the lanes that are active.
//!
//! The arena is a slice of cells, because a step's output may be one of its inputs. Nothing here
//! can panic: a row that is not in the frame is empty.

mod across;
mod chunks;
pub(crate) mod lane;
mod quads;

pub(crate) use across::across_lanes;

use crate::arch;
use crate::num::{NAN, ONE};
use crate::plan::{Input, Row, Uniform};
use core::{cell::Cell, hint::black_box};
use mugo_isa::Op;
use quads::Sources;

/// A word of the arena.
pub(crate) type Word = Cell<u32>;

/// The numbers of the lanes in a mask, from the lowest up.
pub(crate) fn lanes(mask: u64) -> Lanes {
    Lanes { mask, next: 0 }
}

pub(crate) struct Lanes {
    mask: u64,
    next: usize,
}

impl Iterator for Lanes {
    type Item = usize;

    // Small cores cannot count trailing zeros quickly, and most masks are nearly full.
    #[cfg_attr(feature = "tuned", inline(always))]
    #[cfg_attr(not(feature = "tuned"), inline(never))]
    fn next(&mut self) -> Option<usize> {
        while self.mask != 0 {
            let is_set = self.mask & 1 == 1;
            (self.mask, self.next) = (self.mask >> 1, self.next + 1);
            if is_set {
                return Some(self.next - 1);
            }
        }
        None
    }
}

/// Whether a mask has this lane, which may be any number.
#[cfg_attr(target_os = "none", inline(never))]
pub(crate) fn has_lane(mask: u64, lane: usize) -> bool {
    lane < 64 && mask >> lane & 1 == 1
}

/// Writes one word, if it is there.
#[cfg_attr(feature = "tuned", inline)]
#[cfg_attr(not(feature = "tuned"), inline(never))]
pub(crate) fn put(words: &[Word], index: usize, value: u32) {
    if let Some(word) = words.get(index) {
        word.set(value);
    }
}

#[cfg_attr(target_os = "none", inline(never))]
pub(crate) fn fill(words: &[Word], value: u32) {
    let (quads, rest) = words.as_chunks();
    for [a, b, c, d] in quads {
        a.set(value);
        b.set(value);
        c.set(value);
        d.set(value);
    }
    rest.iter().for_each(|word| word.set(value));
}

pub(crate) fn copy(to: &[Word], from: &[Word]) {
    to.iter()
        .zip(from)
        .for_each(|(to, from)| to.set(from.get()));
}

/// A value for each lane: a row, or, where that is empty, one value for all.
#[derive(Clone, Copy)]
pub(crate) struct Operand<'a> {
    row: &'a [Word],
    value: u32,
}

impl<'a> Operand<'a> {
    #[inline]
    pub fn same(value: u32) -> Self {
        Self { row: &[], value }
    }

    #[inline]
    pub fn row(row: &'a [Word]) -> Self {
        Self { row, value: 0 }
    }

    #[cfg_attr(feature = "tuned", inline)]
    #[cfg_attr(not(feature = "tuned"), inline(never))]
    pub fn get(&self, lane: usize) -> u32 {
        self.row.get(lane).map_or(self.value, Cell::get)
    }

    /// Empty if it is one value.
    #[allow(dead_code)] // Not every target and choice of features needs it.
    #[inline]
    pub fn as_row(&self) -> &'a [Word] {
        self.row
    }

    #[inline]
    pub fn is_same(&self) -> bool {
        self.row.is_empty()
    }
}

/// The values of one wave.
#[derive(Clone, Copy, Default)]
pub(crate) struct Values<'a> {
    pub uniforms: &'a [Word],
    pub rows: &'a [Word],
    pub lanes: usize,
}

impl<'a> Values<'a> {
    #[inline]
    pub fn all_lanes(&self) -> u64 {
        u64::MAX.wrapping_shr(64 - self.lanes as u32)
    }

    #[cfg_attr(target_os = "none", inline(never))]
    pub fn row(&self, row: Row) -> &'a [Word] {
        self.cut_row(row)
    }

    /// The same with no call, if there is flash for that: for the path that every step takes.
    #[inline(always)]
    pub fn row_inline(&self, row: Row) -> &'a [Word] {
        if arch::INLINES_DECODING {
            self.cut_row(row)
        } else {
            self.row(row)
        }
    }

    #[inline(always)]
    fn cut_row(&self, row: Row) -> &'a [Word] {
        let start = usize::from(row.0) * self.lanes;
        self.rows.get(start..start + self.lanes).unwrap_or_default()
    }

    #[inline(always)]
    pub fn operand(&self, input: Input) -> Operand<'a> {
        match input {
            Input::Row(row) => Operand::row(self.row_inline(row)),
            Input::Uniform(Uniform(index)) => {
                Operand::same(self.uniforms.get(usize::from(index)).map_or(0, Cell::get))
            }
            Input::Literal(value) => Operand::same(value),
        }
    }

    /// Computes the `active` lanes of `to`. Unless they are `spared`, the others may change too.
    #[inline(always)]
    pub fn compute(&self, op: Op, to: &[Word], from: &[Operand<'_>; 3], active: u64, spared: bool) {
        if !lane::has_row_loop(op) || arch::HAS_VECTORS && self.lanes < chunks::CHUNK {
            if !arch::soft_row(op, to, from, active) {
                lane_by_lane(op, to, from, active);
            }
            return;
        }
        let via = if spared {
            self.row(Row::ACCUMULATOR)
        } else {
            to
        };
        if !arch::row_of_halves(op, via, from) {
            lane::whole_row(op, via, from);
        }
        if spared && arch::HAS_VECTORS {
            chunks::blend(to, via, active);
        } else if spared {
            quads::blend(to, via, active);
        }
    }

    /// Those of the `active` lanes whose word is not 0.
    #[inline(always)]
    pub fn nonzero(&self, row: &[Word], active: u64) -> u64 {
        if arch::HAS_VECTORS && self.lanes >= chunks::CHUNK {
            chunks::nonzero(row) & active
        } else {
            row.iter()
                .rfold(0, |mask, word| mask << 1 | u64::from(word.get() != 0))
                & active
        }
    }
}

#[inline(never)]
fn lane_by_lane(op: Op, to: &[Word], from: &[Operand<'_>; 3], active: u64) {
    let function = lane::function(op);
    if arch::INLINES_DECODING {
        return Sources::in_memory(from).map(to, Some(active), |a, b, c| function(a, b, c));
    }
    let [a, b, c] = from;
    for lane in lanes(active) {
        put(to, lane, function(a.get(lane), b.get(lane), c.get(lane)));
    }
}

#[cfg_attr(target_os = "none", inline(never))]
pub(crate) fn copy_lanes(to: &[Word], from: &[Word], mask: u64) {
    let from = Operand::row(from);
    lanes(mask).for_each(|lane| put(to, lane, from.get(lane)));
}

/// Whether this core computes floats as the machine defines them.
///
/// A board should ask at boot. Some compiler flags and some vendors' float routines flush
/// subnormals to zero, and pictures would then differ from the PC's without any other sign.
pub fn arithmetic_is_exact() -> bool {
    const CASES: [(Op, u32, u32, u32); 6] = [
        (Op::Add, 1, 1, 2), // The smallest subnormal, doubled.
        (Op::Mul, 0x0080_0000, 0x3f00_0000, 0x0040_0000), // The smallest normal, halved.
        (Op::Div, 0x0080_0000, 0x4080_0000, 0x0020_0000),
        (Op::Add, ONE, 0x3380_0000, ONE), // A tie goes to the even neighbour, below
        (Op::Add, ONE + 1, 0x3380_0000, ONE + 2), // or above.
        (Op::Add, 0xffc1_2345, ONE, NAN),
    ];
    arch::with_exact_floats(|| {
        CASES
            .iter()
            .all(|&(op, a, b, result)| lane::apply(op, black_box(a), b) == result)
    })
}
