//! Rounding to whole numbers. A zero result keeps the argument's sign.

use super::{FRACTION, NAN, ONE, SIGN, exponent, is_nan, significand};

const HALF: u32 = 0x3f00_0000;

/// The bits of `x` that are worth less than one, if |x| is at least one.
#[inline(always)]
fn fraction_mask(x: u32) -> u32 {
    FRACTION.unbounded_shr(exponent(x).wrapping_sub(127))
}

/// Adds `bias` to the bits of `x` and clears its fraction; a carry runs on into the exponent, as it
/// should. Below one there is no bit to carry into, so `reaches_one` decides.
#[inline(always)]
fn round(x: u32, bias: u32, reaches_one: bool) -> u32 {
    let small = (x & SIGN) | if reaches_one { ONE } else { 0 };
    let large = x.wrapping_add(bias) & !fraction_mask(x);
    let y = if x & !SIGN < ONE { small } else { large };
    if is_nan(x) { NAN } else { y }
}

#[cfg_attr(not(target_os = "none"), inline(always))]
#[cfg_attr(target_os = "none", inline(never))]
fn round_directed(x: u32, away_from_zero: bool) -> u32 {
    let bias = if away_from_zero { fraction_mask(x) } else { 0 };
    round(x, bias, away_from_zero)
}

/// Rounds towards zero.
#[inline(always)]
pub fn trunc(x: u32) -> u32 {
    round_directed(x, false)
}

/// Rounds down.
#[inline(always)]
pub fn floor(x: u32) -> u32 {
    round_directed(x, x > SIGN)
}

/// Rounds up.
#[inline(always)]
pub fn ceil(x: u32) -> u32 {
    round_directed(x, x as i32 > 0)
}

/// Rounds to the nearest whole number, and a tie to the even one.
#[inline(always)]
pub fn round_even(x: u32) -> u32 {
    let mask = fraction_mask(x);
    let odd = significand(x) & (mask + 1) != 0;
    round(x, (mask + u32::from(odd)) >> 1, x & !SIGN > HALF)
}
