//! The matrix loops of a target that has none in assembly.

use super::{BLOCK, BYTES_AS_FLOATS, HAS_VECTORS, PART, Part};
use crate::rows::Word;
use crate::rows::lane::{bits, float};
use crate::run::{machine::Machine, matrix::Team};
use core::array::from_fn;
use mugo_isa::Element;

/// A target with kernels does some of a team's product, and returns whether that was the last.
#[allow(dead_code)] // Such a target has its own.
#[inline(always)]
pub(crate) fn multiply_tuned(_: &mut Machine<'_>, _: &Team<'_>) -> Option<bool> {
    None
}

/// Adds `a[row][k]` × `b[k][lane]` to `sums[row][lane]`, for so many k in turn. Only the lanes of
/// `members` need be right. Two rows that are equal may have the same sums.
#[inline(never)]
pub(crate) fn add_products(
    sums: [&[Word; PART]; 2],
    a: &[[u32; BLOCK]; 2],
    b: &[Part; BLOCK],
    columns: usize,
    members: u8,
    element: Element,
) {
    let floats = |sum, a, b| (float(sum) + float(a) * float(b)).to_bits();
    let canonical = |sum| bits(float(sum));
    let b = &b[..columns.min(BLOCK)];
    if HAS_VECTORS {
        let [mut upper, mut lower]: [Part; 2] = sums.map(|sums| from_fn(|lane| sums[lane].get()));
        for (k, b) in b.iter().enumerate() {
            upper = from_fn(|lane| floats(upper[lane], a[0][k], b[lane]));
            lower = from_fn(|lane| floats(lower[lane], a[1][k], b[lane]));
        }
        (0..PART).for_each(|lane| sums[0][lane].set(canonical(upper[lane])));
        (0..PART).for_each(|lane| sums[1][lane].set(canonical(lower[lane])));
    } else if element == Element::I32 && !BYTES_AS_FLOATS {
        let integers = |sum: u32, a: u32, b| sum.wrapping_add(a.wrapping_mul(b));
        lane_by_lane(sums, a, b, members, integers, |sum| sum);
    } else {
        lane_by_lane(sums, a, b, members, floats, canonical);
    }
}

#[inline(never)]
fn lane_by_lane(
    sums: [&[Word; PART]; 2],
    a: &[[u32; BLOCK]; 2],
    b: &[Part],
    members: u8,
    add: impl Fn(u32, u32, u32) -> u32,
    finish: impl Fn(u32) -> u32,
) {
    for lane in 0..PART {
        if members >> lane & 1 == 0 {
            continue;
        }
        let (mut upper, mut lower) = (sums[0][lane].get(), sums[1][lane].get());
        for ((&above, &below), b) in a[0].iter().zip(&a[1]).zip(b) {
            (upper, lower) = (add(upper, above, b[lane]), add(lower, below, b[lane]));
        }
        sums[0][lane].set(finish(upper));
        sums[1][lane].set(finish(lower));
    }
}
