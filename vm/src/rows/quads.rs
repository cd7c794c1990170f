//! Loops over a row for cores with no vectors, four lanes to a pass.
//!
//! Bounds, and whether an operand is a row, are tested once for the four. No wave is narrower.

use super::{Operand, Word};

type Quad = [Word; 4];

const _: () = assert!(mugo_isa::limits::MIN_LANES >= 4);

/// Firmware is built for size, so a `for` would stay a loop.
#[inline(always)]
fn four(each: impl Fn(usize)) {
    each(0);
    each(1);
    each(2);
    each(3);
}

#[inline(always)]
fn quads(row: &[Word]) -> &[Quad] {
    row.as_chunks().0
}

/// The operands of a step, each as a quad for every pass.
pub(super) struct Sources<'a> {
    rows: [&'a [Quad]; 3],
    same: [Quad; 3],
}

impl<'a> Sources<'a> {
    /// For a loop with calls. If this were inlined there, the compiler would choose between a row
    /// and a spread value again for each lane.
    #[inline(never)]
    pub fn in_memory(from: &[Operand<'a>; 3]) -> Self {
        Self::new(from)
    }

    #[inline(always)]
    pub fn new([a, b, c]: &[Operand<'a>; 3]) -> Self {
        let spread = |from: &Operand<'_>| {
            let word = || Word::new(from.value);
            [word(), word(), word(), word()]
        };
        Self {
            rows: [quads(a.row), quads(b.row), quads(c.row)],
            same: [spread(a), spread(b), spread(c)],
        }
    }

    /// Computes the lanes that `mask` has, or all of them.
    #[inline(always)]
    pub fn map(&self, to: &[Word], mut mask: Option<u64>, op: impl Fn(u32, u32, u32) -> u32) {
        for (index, to) in quads(to).iter().enumerate() {
            let source = |n: usize| self.rows[n].get(index).unwrap_or(&self.same[n]);
            let (a, b, c) = (source(0), source(1), source(2));
            four(
                #[inline(always)]
                |lane| {
                    if mask.is_none_or(|mask| mask & 1 << lane != 0) {
                        to[lane].set(op(a[lane].get(), b[lane].get(), c[lane].get()));
                    }
                },
            );
            mask = mask.map(|mask| mask >> 4);
        }
    }
}

/// Copies the lanes that `mask` has.
#[inline(always)]
pub(super) fn blend(to: &[Word], from: &[Word], mut mask: u64) {
    for (to, from) in quads(to).iter().zip(quads(from)) {
        four(
            #[inline(always)]
            |lane| {
                if mask & 1 << lane != 0 {
                    to[lane].set(from[lane].get());
                }
            },
        );
        mask >>= 4;
    }
}
