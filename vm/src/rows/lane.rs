//! What each operation computes in one lane.
//!
//! Operations that the loader takes apart are not here, and give 0.

use super::{Operand, Sources, Word, chunks};
use crate::arch::{self, Unrolled};
#[cfg(feature = "f16")]
use crate::num::halves;
#[cfg(feature = "q16")]
use crate::num::q16;
use crate::num::{self, INFINITY, NAN, ONE, SIGN, is_nan};
use mugo_isa::Op;

#[inline(always)]
pub(crate) fn float(bits: u32) -> f32 {
    f32::from_bits(bits)
}

/// The bits of a result of arithmetic. The test is on the bits, because the compiler may take one
/// NaN for another when it sees a test on the float.
#[inline(always)]
pub(crate) fn bits(value: f32) -> u32 {
    if !arch::MAKES_DEFAULT_NAN && is_nan(value.to_bits()) {
        NAN
    } else {
        value.to_bits()
    }
}

#[inline(always)]
fn all_if(holds: bool) -> u32 {
    0_u32.wrapping_sub(holds.into())
}

#[inline(always)]
fn pick(first: bool, a: u32, b: u32) -> u32 {
    if first { a } else { b }
}

#[inline(never)]
fn reciprocal(a: u32, for_infinity: u32) -> u32 {
    let result = bits(1.0 / float(a));
    pick(
        result & !SIGN == INFINITY,
        result & SIGN | for_infinity,
        result,
    )
}

const LARGEST: u32 = f32::MAX.to_bits();

#[inline(always)]
fn low_24(a: u32) -> u32 {
    a & 0x00ff_ffff
}

#[inline(always)]
fn signed_24(a: u32) -> u32 {
    ((a << 8) as i32 >> 8) as u32
}

/// Moves a bit field to the top of its word, and gives the shift that brings it down again.
#[inline(always)]
fn field(a: u32, offset: u32, width: u32) -> (u32, u32) {
    let (offset, width) = (offset % 32, width % 32);
    let above = 32_u32.saturating_sub(offset + width);
    if width == 0 {
        (0, 0)
    } else {
        (a << above, above + offset)
    }
}

#[inline(always)]
fn align(high: u32, low: u32, shift: u32) -> u32 {
    (high << 1) << (31 - shift % 32) | low >> (shift % 32)
}

/// Truncating is the same as rounding down here, and limiting after it the same as before.
#[inline(always)]
fn to_unorm(a: u32, most: u32) -> u32 {
    arch::to_int_within(float(a) * most as f32 + 0.5, most) as u32
}

fn to_snorm(a: u32, most: u32) -> u32 {
    let limited = match a {
        _ if is_nan(a) => 0,
        _ => a & SIGN | (a & !SIGN).min(ONE),
    };
    float(arch::floor(bits(float(limited) * most as f32 + 0.5))) as i32 as u32 & (2 * most + 1)
}

#[inline(always)]
pub(crate) fn from_unorm(a: u32, most: u32) -> u32 {
    ((a & most) as i32 as f32 / most as f32).to_bits()
}

fn from_snorm(a: i32, most: i32) -> u32 {
    (a.max(-most) as f32 / most as f32).to_bits()
}

#[inline(always)]
fn map(to: &[Word], from: &[Operand<'_>; 3], op: impl Fn(u32, u32, u32) -> u32) {
    if arch::HAS_VECTORS {
        chunks::map(to, from, op);
    } else {
        Sources::new(from).map(to, None, op);
    }
}

/// It has C's convention so that assembly can call it.
pub(crate) type Function = extern "C" fn(u32, u32, u32) -> u32;

extern "C" fn zero(_: u32, _: u32, _: u32) -> u32 {
    0
}

/// An operation's place in the table of functions, which leaves out the codes of those that read
/// other lanes or memory.
const fn place(code: usize) -> usize {
    match code {
        _ if code < Op::Ddx as usize => code,
        _ if code < Op::AddF16 as usize => Op::Nop as usize,
        _ => code - Op::AddF16 as usize + Op::Ddx as usize,
    }
}

/// The operation as a function of its sources.
#[inline]
pub(crate) fn function(op: Op) -> Function {
    function_by_code(op as u32)
}

/// The same for assembly, by the lowest byte. A code that is no operation's gives one that gives 0.
pub(crate) extern "C" fn function_by_code(code: u32) -> Function {
    let function = FUNCTIONS.get(place((code as u8).into()));
    function.copied().unwrap_or(zero)
}

const LANE_OPS: usize = if cfg!(any(feature = "f16", feature = "q16", feature = "matrix")) {
    place(Op::DotU8 as usize) + 1
} else {
    Op::Ddx as usize
};

/// c plus the products of the bytes of a and b, each widened by `widen`.
#[cfg(feature = "matrix")]
#[inline(always)]
fn dot_of_bytes(a: u32, b: u32, c: u32, widen: impl Fn(u8) -> i32) -> u32 {
    let product = |shift: u32| widen((a >> shift) as u8) * widen((b >> shift) as u8);
    c.wrapping_add_signed(product(0) + product(8) + product(16) + product(24))
}

/// Makes a function of one lane from each line, and a loop over a whole row from those whose class
/// this target unrolls. After a class comes the feature, if any, that its lines need.
macro_rules! operations {
    ($([$class:ident $built:tt] $($($op:ident)|+ ($($operand:tt),*) => $result:expr;)+)+) => {
        /// Each operation's function, at its [`place`].
        pub(crate) static FUNCTIONS: [Function; LANE_OPS] = {
            let mut table: [Function; LANE_OPS] = [zero; _];
            $($(#[cfg(all $built)] {
                extern "C" fn function(a: u32, b: u32, c: u32) -> u32 {
                    let [$($operand,)* ..] = [a, b, c];
                    $result
                }
                $(table[place(Op::$op as usize)] = function;)+
            })+)+
            table
        };

        /// An operation in place, for an engine that knows the operation when it is compiled.
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        #[inline(always)]
        pub(crate) fn evaluate(op: Op, a: u32, b: u32, c: u32) -> u32 {
            match op {
                $($(#[cfg(all $built)] $(Op::$op)|+ => {
                    let [$($operand,)* ..] = [a, b, c];
                    $result
                })+)+
                _ => 0,
            }
        }

        /// Whether this target has a loop for the operation.
        #[inline(always)]
        pub(super) fn has_row_loop(op: Op) -> bool {
            match op {
                $(#[cfg(all $built)] $($(Op::$op)|+)|+ => const { arch::unrolls(Unrolled::$class) },)+
                _ => false,
            }
        }

        /// Runs such an operation on every lane of a row.
        // On a board, inlining would copy all the loops for each kind of output.
        #[cfg_attr(not(target_os = "none"), inline(always))]
        #[cfg_attr(target_os = "none", inline(never))]
        pub(super) fn whole_row(op: Op, to: &[Word], from: &[Operand<'_>; 3]) {
            match op {
                $($(#[cfg(all $built)] $(Op::$op)|+ if const { arch::unrolls(Unrolled::$class) } => {
                    map(to, from, #[inline(always)] |a, b, c| {
                        let [$($operand,)* ..] = [a, b, c];
                        $result
                    });
                })+)+
                _ => {}
            }
        }
    };
}

operations! {
    [WithoutKernel ()]
    Mov(a) => a;
    SelectEqInt(a, b, c) => pick(a == 0, b, c);
    AddInt(a, b) => a.wrapping_add(b);
    SubInt(a, b) => a.wrapping_sub(b);
    MulLoInt | MulLoUint(a, b) => a.wrapping_mul(b);
    And(a, b) => a & b;
    Or(a, b) => a | b;
    Xor(a, b) => a ^ b;
    Shl(a, b) => a.wrapping_shl(b);
    Shr(a, b) => a.wrapping_shr(b);
    Sar(a, b) => (a as i32).wrapping_shr(b) as u32;
    MinInt(a, b) => (a as i32).min(b as i32) as u32;
    MaxInt(a, b) => (a as i32).max(b as i32) as u32;
    EqInt(a, b) => all_if(a == b);
    NeInt(a, b) => all_if(a != b);
    GtInt(a, b) => all_if(a as i32 > b as i32);
    GeInt(a, b) => all_if(a as i32 >= b as i32);

    [OnPc ()]
    Add(a, b) => bits(float(a) + float(b));
    Sub(a, b) => bits(float(a) - float(b));
    Mul(a, b) => bits(float(a) * float(b));
    MulLegacy(a, b) => pick(a << 1 == 0 || b << 1 == 0, 0, bits(float(a) * float(b)));
    Fma(a, b, c) => arch::fma(a, b, c);
    Div(a, b) => bits(float(a) / float(b));
    Max(a, b) => pick(float(a) >= float(b), a, b);
    Min(a, b) => pick(float(a) < float(b), a, b);
    MaxNumber(a, b) => pick(float(a) >= float(b) || is_nan(b) && !is_nan(a), a, b);
    MinNumber(a, b) => pick(float(a) < float(b) || is_nan(b) && !is_nan(a), a, b);
    Floor(a) => arch::floor(a);
    Ceil(a) => num::ceil(a);
    Trunc(a) => num::trunc(a);
    RoundEven(a) => num::round_even(a);
    Fract(a) => bits(float(a) - float(arch::floor(a)));
    Sqrt(a) => arch::sqrt(a);
    Exp2(a) => num::exp2(a);
    Log2(a) => num::log2(a);
    SinTurns(a) => num::sin_turns(a);
    CosTurns(a) => num::cos_turns(a);
    Sin(a) => num::sin(a);
    Cos(a) => num::cos(a);
    SetEq(a, b) => all_if(float(a) == float(b)) & ONE;
    SetNe(a, b) => all_if(float(a) != float(b)) & ONE;
    SetGt(a, b) => all_if(float(a) > float(b)) & ONE;
    SetGe(a, b) => all_if(float(a) >= float(b)) & ONE;
    Eq(a, b) => all_if(float(a) == float(b));
    Ne(a, b) => all_if(float(a) != float(b));
    Gt(a, b) => all_if(float(a) > float(b));
    Ge(a, b) => all_if(float(a) >= float(b));
    GtUint(a, b) => all_if(a > b);
    GeUint(a, b) => all_if(a >= b);
    SelectEq(a, b, c) => pick(float(a) == 0.0, b, c);
    SelectGt(a, b, c) => pick(float(a) > 0.0, b, c);
    SelectGe(a, b, c) => pick(float(a) >= 0.0, b, c);
    SelectGtInt(a, b, c) => pick(a as i32 > 0, b, c);
    SelectGeInt(a, b, c) => pick(a as i32 >= 0, b, c);
    MinUint(a, b) => a.min(b);
    MaxUint(a, b) => a.max(b);
    ExtractUint(a, b, c) => { let (top, shift) = field(a, b, c); top.wrapping_shr(shift) };
    ExtractInt(a, b, c) => { let (top, shift) = field(a, b, c); (top as i32).wrapping_shr(shift) as u32 };
    Insert(a, b, c) => a & b | !a & c;
    FloatToInt(a) => float(a) as i32 as u32;
    FloatToUint(a) => float(a) as u32;
    IntToFloat(a) => (a as i32 as f32).to_bits();
    UintToFloat(a) => (a as f32).to_bits();
    FloatToHalf(a) => arch::f32_to_f16(a);
    HalfToFloat(a) => arch::f16_to_f32(a);
    PackUnorm8(a, b) => b << 8 | num::quick_unorm8(a).unwrap_or_else(|| to_unorm(a, 0xff));
    UnpackUnorm8(a, b) => from_unorm(a >> (b % 4 * 8), 0xff);

    [Nowhere ()]
    RcpClamped(a) => reciprocal(a, LARGEST);
    RcpFlushed(a) => reciprocal(a, 0);
    RsqClamped(a) => reciprocal(arch::sqrt(a), LARGEST);
    RsqFlushed(a) => reciprocal(arch::sqrt(a), 0);
    Log2Clamped(a) => pick(a << 1 == 0, SIGN | LARGEST, apply(Op::Log2, a, 0));
    MulHiInt(a, b) => ((i64::from(a as i32) * i64::from(b as i32)) >> 32) as u32;
    MulHiUint(a, b) => ((u64::from(a) * u64::from(b)) >> 32) as u32;
    MulUint24(a, b) => low_24(a).wrapping_mul(low_24(b));
    MulInt24(a, b) => signed_24(a).wrapping_mul(signed_24(b));
    MulAddUint24(a, b, c) => low_24(a).wrapping_mul(low_24(b)).wrapping_add(c);
    MulAddInt24(a, b, c) => signed_24(a).wrapping_mul(signed_24(b)).wrapping_add(c);
    DivInt(a, b) => (a as i32).checked_div(b as i32).unwrap_or(a as i32) as u32;
    DivUint(a, b) => a.checked_div(b).unwrap_or(a);
    RemInt(a, b) => (a as i32).checked_rem(b as i32).unwrap_or(0) as u32;
    RemUint(a, b) => a.checked_rem(b).unwrap_or(0);
    // 2^32 / a is (2^32 - a) / a + 1, which needs no 64-bit division.
    RcpUint(a) => a.wrapping_neg().checked_div(a).map_or(u32::MAX, |less| less.saturating_add(1));
    Carry(a, b) => a.overflowing_add(b).1.into();
    Borrow(a, b) => (a < b).into();
    Mask(a, b) => (1_u32.wrapping_shl(a) - 1).wrapping_shl(b);
    BitAlign(a, b, c) => align(a, b, c);
    ByteAlign(a, b, c) => align(a, b, c % 4 * 8);
    CountOnes(a) => a.count_ones();
    Reverse(a) => a.reverse_bits();
    FirstHighUint(a) => a.leading_zeros() | all_if(a == 0);
    FirstHighInt(a) => { let a = a ^ all_if(a >= SIGN); a.leading_zeros() | all_if(a == 0) };
    FirstLow(a) => a.trailing_zeros() | all_if(a == 0);
    PackUnorm16(a, b) => b << 16 | to_unorm(a, 0xffff);
    PackSnorm8(a, b) => b << 8 | to_snorm(a, 0x7f);
    PackSnorm16(a, b) => b << 16 | to_snorm(a, 0x7fff);
    UnpackUnorm16(a, b) => from_unorm(a >> (b % 2 * 16), 0xffff);
    UnpackSnorm8(a, b) => from_snorm(((a >> (b % 4 * 8)) as i8).into(), 0x7f);
    UnpackSnorm16(a, b) => from_snorm(((a >> (b % 2 * 16)) as i16).into(), 0x7fff);

    [OnPc (feature = "f16")]
    AddF16(a, b) => halves::each(a, b, |x, y| x + y);
    SubF16(a, b) => halves::each(a, b, |x, y| x - y);
    MulF16(a, b) => halves::each(a, b, |x, y| x * y);
    FmaF16(a, b, c) => halves::fma(a, b, c);
    DivF16(a, b) => halves::each(a, b, |x, y| x / y);
    SqrtF16(a) => halves::through(a, Op::Sqrt);
    MinF16(a, b) => halves::extreme(a, b, true);
    MaxF16(a, b) => halves::extreme(a, b, false);
    FloorF16(a) => halves::through(a, Op::Floor);
    TruncF16(a) => halves::through(a, Op::Trunc);
    RoundEvenF16(a) => halves::through(a, Op::RoundEven);
    EqF16(a, b) => halves::at_least(a, b) & halves::at_least(b, a);
    GtF16(a, b) => halves::at_least(a, b) & !halves::at_least(b, a);
    GeF16(a, b) => halves::at_least(a, b);
    DotF16(a, b) => halves::dot(a, b);
    DotF16ToFloat(a, b) => { let [low, high] = halves::products(a, b); bits(low + high) };
    PackF16(a, b) => arch::narrow(a, b);
    HighToFloat(a) => arch::f16_to_f32(a >> 16);
    PermuteF16(a, b, c) => a >> (c % 2 * 16) & 0xffff | (b >> ((c & 2) * 8)) << 16;

    [WithoutKernel (feature = "q16")]
    AddQ16(a, b) => q16::add(a, b);
    SubQ16(a, b) => q16::sub(a, b);
    MulQ16(a, b) => q16::mul(a, b);
    MulAddQ16(a, b, c) => q16::mul_add(a, b, c);
    MulAddWrapQ16(a, b, c) => q16::mul_add_wrapping(a, b, c);
    PackUnorm8Q16(a, b) => b << 8 | q16::to_unorm8(a);

    [OnPc (feature = "q16")]
    SinQ16(a) => q16::sin(a);
    CosQ16(a) => q16::cos(a);
    Exp2Q16(a) => q16::exp2(a);
    MulAddWholeQ16(a, b, c) => q16::mul_add_whole(a, b, c);
    NarrowQ16(a, b) => q16::narrow(a, b);
    FloatToQ16(a) => q16::from_float(a);
    Q16ToFloat(a) => q16::to_float(a);

    [Nowhere (feature = "q16")]
    DivQ16(a, b) => q16::div(a, b);
    SqrtQ16(a) => q16::sqrt(a);
    Log2Q16(a) => q16::log2(a);
    LengthQ16(a, b, c) => q16::length(a, b, c);
    NormalizeQ16(a, b, c) => q16::normalize(a, b, c);

    [OnPc (feature = "matrix")]
    DotI8(a, b, c) => dot_of_bytes(a, b, c, |byte| (byte as i8).into());
    DotU8(a, b, c) => dot_of_bytes(a, b, c, i32::from);
}

/// An operation of one or two sources, through the one copy of its code.
#[inline(never)]
pub(crate) fn apply(op: Op, a: u32, b: u32) -> u32 {
    function(op)(a, b, 0)
}
