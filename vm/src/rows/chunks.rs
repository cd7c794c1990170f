//! Loops over a whole row for a PC, a chunk of lanes at a time.
//!
//! A chunk is read before it is written, so the compiler need not fear that rows overlap, and makes
//! each chunk one vector operation.

use super::{Operand, Word};
use core::array::from_fn;

/// The lanes of one pass.
pub(super) const CHUNK: usize = 8;

#[inline(always)]
fn chunks(row: &[Word]) -> &[[Word; CHUNK]] {
    row.as_chunks().0
}

#[inline(always)]
fn load(chunk: &[Word; CHUNK]) -> [u32; CHUNK] {
    from_fn(|lane| chunk[lane].get())
}

#[inline(always)]
pub(super) fn map(to: &[Word], from: &[Operand<'_>; 3], op: impl Fn(u32, u32, u32) -> u32) {
    let spread = |n: usize| -> [Word; CHUNK] { from_fn(|_| Word::new(from[n].value)) };
    let same = [spread(0), spread(1), spread(2)];
    for (index, to) in chunks(to).iter().enumerate() {
        let source = |n: usize| load(chunks(from[n].row).get(index).unwrap_or(&same[n]));
        let (a, b, c) = (source(0), source(1), source(2));
        let mut results = [0; CHUNK];
        for lane in 0..CHUNK {
            results[lane] = op(a[lane], b[lane], c[lane]);
        }
        for lane in 0..CHUNK {
            to[lane].set(results[lane]);
        }
    }
}

/// Copies the lanes that `mask` has.
#[inline(always)]
pub(super) fn blend(to: &[Word], from: &[Word], mut mask: u64) {
    for (to, from) in chunks(to).iter().zip(chunks(from)) {
        let (old, new) = (load(to), load(from));
        for lane in 0..CHUNK {
            let take = 0_u32.wrapping_sub((mask as u32 & 1 << lane != 0).into());
            to[lane].set(new[lane] & take | old[lane] & !take);
        }
        mask >>= CHUNK;
    }
}

/// The lanes whose word is not 0.
#[inline(always)]
pub(super) fn nonzero(row: &[Word]) -> u64 {
    let mut mask = 0;
    for chunk in chunks(row).iter().rev() {
        let (words, mut bits) = (load(chunk), 0_u32);
        for (lane, word) in words.into_iter().enumerate() {
            bits |= if word != 0 { 1 << lane } else { 0 };
        }
        mask = mask << CHUNK | u64::from(bits);
    }
    mask
}
