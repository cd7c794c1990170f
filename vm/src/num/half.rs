//! Conversions to and from IEEE 754 half precision.

use super::convert::from_fixed;
use super::{INFINITY, NAN, SIGN, exponent, is_nan, shift_to_even, significand};

const F16_SIGN: u32 = 0x8000;
const F16_INFINITY: u32 = 0x7c00;
const F16_NAN: u32 = 0x7e00;
/// The smallest normal f16.
const F16_UNIT: u32 = 0x0400;
/// The difference between the two formats' exponent biases.
const REBIAS: u32 = 127 - 15;

/// The nearest f16, ties to even, in the low 16 bits. Any NaN gives `0x7e00`.
#[inline(always)]
pub fn f32_to_f16(x: u32) -> u32 {
    let (value, shift) = if exponent(x) > REBIAS {
        ((x & !SIGN).wrapping_sub(REBIAS << 23), 13)
    } else {
        (significand(x), (REBIAS + 14 - exponent(x)).min(31))
    };
    let y = (x & SIGN) >> 16 | shift_to_even(value, shift).min(F16_INFINITY);
    if is_nan(x) { F16_NAN } else { y }
}

/// The f16 in the low 16 bits of `x`, as an f32. The high bits are ignored.
#[inline(always)]
pub fn f16_to_f32(x: u32) -> u32 {
    let sign = (x & F16_SIGN) << 16;
    match x & (F16_SIGN - 1) {
        subnormal @ ..F16_UNIT => sign | from_fixed(subnormal as i32, 24),
        normal @ ..F16_INFINITY => sign | ((normal << 13) + (REBIAS << 23)),
        F16_INFINITY => sign | INFINITY,
        _ => NAN,
    }
}
