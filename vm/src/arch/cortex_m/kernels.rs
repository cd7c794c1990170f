//! What the engine for Cortex-M has kernels for. `routine: Kind, Second` is the label
//! `.Lroutine_Second` in the assembly.

use crate::plan::{Flow, kernels::kernels};
use core::arch::global_asm;
use mugo_isa::Op;

macro_rules! engine {
    ($($actions:tt { $($routine:ident: $kind:ident $($swapped:ident)?, $($second:ident)+;)+ })+) => {
        kernels! { $($actions { $($routine: $kind $($swapped)?, $($second)+;)+ })+ }
        global_asm!(
            include_str!("dispatch.s"),
            $($($(concat!("name_code ", stringify!($routine), "_", stringify!($second)),)+)+)+
            include_str!("floats.s"),
            include_str!("sine.s"),
            include_str!("integers.s"),
            include_str!("calls.s"),
            include_str!("exp_log.s"),
            include_str!("compare.s"),
            include_str!("extremes.s"),
            include_str!("memory.s"),
            include_str!("wave.s"),
            "begin_table",
            $($($(concat!(".word .L", stringify!($routine), "_", stringify!($second), " + 1"),)+)+)+
            "end_table",
            options(raw),
        );
    };
}

engine! {
    // In a family the commonest come first, as the loader looks through them in order.
    [Op::Mov] {
        store: Store, Row;
        load: Chain swapped, Row Literal Uniform;
        store_masked: Store swapped, Row;
        fail: Fail, Accumulator;
        blend: Blend, Row Uniform Literal Accumulator;
        blend_others: Blend swapped, Row Uniform Literal;
        scalar_move: Scalar swapped, Uniform Literal;
        load_byte: Byte swapped, Literal;
    }
    [Op::Nop] {
        scalar_call: General, Uniform;
        call_any: Three, Accumulator;
    }

    [Op::Add] {
        add: Chain, Row Literal Uniform;
        add_product: Product, Literal Row Accumulator Uniform;
    }
    [Op::Sub] {
        sub: Chain, Row Literal Uniform;
        sub_from: Chain swapped, Row Literal Uniform;
        sub_product: Product, Literal Row Accumulator Uniform;
        sub_from_product: Product swapped, Literal Row Accumulator Uniform;
    }
    [Op::Mul] { mul: Chain, Literal Row Accumulator Uniform; }
    [Op::Div] {
        div: Chain, Row Literal Uniform;
        div_into: Chain swapped, Row Literal Uniform;
    }
    [Op::Max, Op::Min, Op::MaxNumber, Op::MinNumber] {
        extreme: Chain, Literal Row Uniform;
        extreme_from: Chain swapped, Literal Row Uniform;
    }
    [Op::Sqrt] { sqrt: Chain, Accumulator; }
    [Op::Floor] { floor: Chain, Accumulator; }
    [Op::Ceil, Op::Trunc, Op::RoundEven] { round: Chain, Accumulator; }
    [Op::Fract] { fract: Chain, Accumulator; }
    [Op::Sin] { sin: Chain, Accumulator; }
    [Op::Cos] { cos: Chain, Accumulator; }
    [Op::SinTurns] { sin_turns: Chain, Accumulator; }
    [Op::CosTurns] { cos_turns: Chain, Accumulator; }
    [Op::Exp2] { exp2: Chain, Accumulator; }
    [Op::Log2] { log2: Chain, Accumulator; }
    [Op::FloatToInt] { float_to_int: Chain, Accumulator; }
    [Op::FloatToUint] { float_to_uint: Chain, Accumulator; }
    [Op::IntToFloat] { int_to_float: Chain, Accumulator; }
    [Op::UintToFloat] { uint_to_float: Chain, Accumulator; }
    [Op::PackUnorm8] { pack: Chain, Row Literal; }

    [Op::AddInt] {
        add_int: Chain, Row Literal Uniform;
        add_int_product: Product, Literal Uniform;
        add_byte: Byte, Literal;
        scalar_add: Scalar, Literal;
    }
    [Op::SubInt] { sub_int: Chain, Row Uniform; }
    [Op::MulLoInt, Op::MulLoUint] { mul_int: Chain, Literal Row Uniform; }
    [Op::And] { and: Chain, Literal Row Uniform; }
    [Op::Or] { or: Chain, Row Literal Uniform; }
    [Op::Xor] {
        xor: Chain, Literal Row Uniform;
        xor_shifted: Shifted, Literal;
    }
    [Op::Shl] { shl: Chain, Literal Uniform; }
    [Op::Shr] { shr: Chain, Literal Uniform Row; }
    [Op::Sar] { sar: Chain, Literal Uniform; }
    [Op::MinInt] { min_int: Chain, Literal Uniform Row; }
    [Op::MaxInt] { max_int: Chain, Literal Uniform Row; }
    [Op::MinUint, Op::MaxUint] { extreme_uint: Chain, Literal Uniform Row; }
    [Flow::Id] { count: Chain, Literal; }

    [Op::Gt] {
        greater: Compare, Literal Row Uniform;
        less: Compare swapped, Literal Row Uniform;
    }
    [Op::Eq, Op::Ne, Op::Ge] {
        compare: Compare, Row Literal Uniform;
        at_most: Compare swapped, Row Literal Uniform;
    }
    [Op::EqInt, Op::NeInt] { equal: Compare, Row Literal Uniform; }
    [Op::GtInt] {
        above: Compare, Row Literal Uniform;
        below: Compare swapped, Row Literal Uniform;
        scalar_less: ScalarTest swapped, Literal;
    }
    [Op::GtUint] {
        above: Compare, Row Literal Uniform;
        below: Compare swapped, Row Literal Uniform;
        scalar_below: ScalarTest swapped, Literal;
    }
    [Op::GeInt, Op::GeUint] {
        above: Compare, Row Literal Uniform;
        below: Compare swapped, Row Literal Uniform;
    }

    [Op::Load] { gather: Memory, Row; }
    [Op::Store] { scatter: Memory, Row; }

    [Flow::If] { if: Flow, Literal; }
    [Flow::Else] { else: Flow, Literal; }
    [Flow::EndIf] { end_if: Flow, Literal; }
    [Flow::Keep] { keep: Flow, Literal; }
    [Flow::Loop] { loop: Flow, Literal; }
    [Flow::Break] { break: Flow, Literal; }
    [Flow::BreakUnless] { break_unless: Flow, Literal; }
    [Flow::Repeat] { repeat: Flow, Literal; }
    [Flow::EndLoop] { end_loop: Flow, Literal; }
    [Flow::End] { end: Flow, Literal; }
    [Flow::Tick] { tick: Flow, Literal; }
}

// The codes that the assembly counts on.
const _: () = {
    use Op::*;
    const fn start_at(code: u8, ops: &[Op]) -> bool {
        match ops {
            [first, rest @ ..] => *first as u8 == code && start_at(code + 1, rest),
            [] => true,
        }
    }
    assert!(crate::plan::space::SCRATCH == 0xf1);
    assert!(start_at(0x0c, &[Max, Min, MaxNumber, MinNumber]));
    assert!(Ddx as u8 == 0x87 && AddF16 as u8 == 0xb9);
    assert!(start_at(0x11, &[Ceil, Trunc, RoundEven]));
    assert!(start_at(0x2e, &[Eq, Ne, Gt, Ge, EqInt, NeInt]));
    assert!(start_at(0x34, &[GtInt, GeInt, GtUint, GeUint]));
    assert!(start_at(0x63, &[MinInt, MaxInt, MinUint, MaxUint]));
};
