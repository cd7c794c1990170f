//! The model's operations at the corners of their meanings, against values worked out by hand.
//! The other tests hold the VM to the model.

use mugo_host_tests::model::ops::{NAN, apply};
use mugo_isa::Op::{self, *};

const MINUS_ZERO: u32 = 0x8000_0000;
const INFINITY: u32 = 0x7f80_0000;
const OTHER_NAN: u32 = 0xffc1_2345;
const ONES: u32 = u32::MAX;

fn f(x: f32) -> u32 {
    x.to_bits()
}

fn i(n: i32) -> u32 {
    n.cast_unsigned()
}

#[track_caller]
fn gives(examples: &[(Op, &[u32], u32)]) {
    for &(op, sources, result) in examples {
        let found = apply(op, [0, 1, 2].map(|n| sources.get(n).copied().unwrap_or(0)));
        assert_eq!(
            found, result,
            "{op} of {sources:#x?} is {found:#x}, not {result:#x}"
        );
    }
}

#[test]
fn arithmetic_makes_one_nan_and_moves_keep_any() {
    gives(&[
        (Add, &[OTHER_NAN, f(1.0)], NAN),
        (Sqrt, &[f(-1.0)], NAN),
        (Floor, &[OTHER_NAN], NAN),
        (Fract, &[INFINITY], NAN),
        (HalfToFloat, &[0xfe01], NAN),
        (Mov, &[OTHER_NAN], OTHER_NAN),
        (SelectGe, &[NAN, 1, OTHER_NAN], OTHER_NAN),
        (Max, &[f(1.0), OTHER_NAN], OTHER_NAN),
        (MaxNumber, &[f(1.0), OTHER_NAN], f(1.0)),
        (MinNumber, &[NAN, OTHER_NAN], OTHER_NAN),
    ]);
}

#[test]
fn zeros_infinities_and_subnormals_follow_the_table() {
    gives(&[
        (Mul, &[MINUS_ZERO, INFINITY], NAN),
        (MulLegacy, &[MINUS_ZERO, INFINITY], 0),
        (Mul, &[0x0080_0000, f(0.5)], 0x0040_0000),
        (Max, &[MINUS_ZERO, 0], MINUS_ZERO),
        (Min, &[MINUS_ZERO, 0], 0),
        (Ceil, &[f(-0.5)], MINUS_ZERO),
        (RcpClamped, &[MINUS_ZERO], 0xff7f_ffff),
        (RsqFlushed, &[MINUS_ZERO], MINUS_ZERO),
        (Log2Clamped, &[0], 0xff7f_ffff),
        (Eq, &[MINUS_ZERO, 0], ONES),
        (SetNe, &[NAN, NAN], f(1.0)),
    ]);
}

#[test]
fn muladd_rounds_twice_and_fma_once() {
    // (1 + 2^-12)^2 is 1 + 2^-11 + 2^-24, whose last term is half an ulp.
    let sources = [0x3f80_0800, 0x3f80_0800, 0xbf80_1000];
    gives(&[(MulAdd, &sources, 0), (Fma, &sources, 0x3380_0000)]);
}

#[test]
fn integer_operations_have_no_undefined_case() {
    gives(&[
        (DivInt, &[i(-7), 2], i(-3)),
        (RemInt, &[i(-7), 2], i(-1)),
        (DivInt, &[i(i32::MIN), i(-1)], i(i32::MIN)),
        (DivUint, &[9, 0], 9),
        (RemUint, &[9, 0], 0),
        (RcpUint, &[3], 0x5555_5555),
        (MulHiInt, &[i(-2), 3], ONES),
        (MulInt24, &[0x01ff_ffff, 5], i(-5)),
        (Shl, &[1, 33], 2),
        (ExtractInt, &[0x0000_0f00, 8, 4], ONES),
        (ExtractInt, &[ONES, 8, 32], 0),
        (ExtractUint, &[0xf000_0000, 28, 8], 15),
        (Mask, &[4, 30], 0xc000_0000),
        (ByteAlign, &[0x1122_3344, 0x5566_7788, 5], 0x4455_6677),
        (FirstHighInt, &[0xffff_0000], 16),
        (FirstLow, &[0], ONES),
    ]);
}

#[test]
fn conversions_saturate_and_round_as_stated() {
    gives(&[
        (FloatToInt, &[f(-3e9)], i(i32::MIN)),
        (FloatToUint, &[f(-1.5)], 0),
        (FloatToInt, &[OTHER_NAN], 0),
        (UintToFloat, &[0x0100_0001], f(16_777_216.0)),
        (RoundEven, &[f(-2.5)], f(-2.0)),
        (FloatToHalf, &[f(65520.0)], 0x7c00),
        (FloatToHalf, &[OTHER_NAN], 0x7e00),
        (PackUnorm8, &[f(0.5), 0xaa], 0xaa80),
        (PackUnorm16, &[OTHER_NAN, 1], 0x1_0000),
        (PackSnorm8, &[f(-2.0), 0], 0x81),
        (UnpackSnorm8, &[0x8000, 5], f(-1.0)),
        (UnpackUnorm8, &[0x0033_0000, 2], f(0.2)),
    ]);
}
