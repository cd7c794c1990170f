//! Which routines run each operation.

use crate::plan::{Code, Flow};
use core::arch::global_asm;
use mugo_isa::{Features, Kind, Op};

/// Each line is a *family*: its operations, their rough cycles for a lane, its handler in
/// `dispatch.s`, and its routines for two rows, for a value as b, and for a value as a.
macro_rules! families {
    ($([$($op:ident)+] $cycles:literal $handler:ident $routines:literal;)+) => {
        const FAMILIES: &[(&[Op], u32)] = &[$((&[$(Op::$op),+], $cycles)),+];
        global_asm!(
            include_str!("../soft/armv6m/loops.s"),
            include_str!("dispatch.s"),
            include_str!("flow.s"),
            include_str!("integers.s"),
            include_str!("q16.s"),
            include_str!("table.s"),
            $(concat!(".word .L", stringify!($handler), "\n", $routines),)+
            include_str!("../soft/armv6m/loops_end.s"),
            ".popsection",
            map = sym MAP,
            find_function = sym crate::rows::lane::function_by_code,
            mov = const Op::Mov as u8,
            flow_code = const Code::FLOW.0,
            first_flow = const Flow::If as u8,
            q16 = const cfg!(feature = "q16") as u8,
        );
    };
}

families! {
    [Add] 44 active_lanes "floats Add";
    [Sub] 44 active_lanes "floats Sub";
    [Mul] 40 active_lanes "floats Mul";
    [Div] 68 active_lanes "floats Div";
    [Max] 20 active_lanes "floats Max";
    [Min] 20 active_lanes "floats Min";
    [MaxNumber] 20 active_lanes "floats MaxNumber";
    [MinNumber] 20 active_lanes "floats MinNumber";
    [PackUnorm8] 32 active_lanes "floats PackUnorm8";
    [Gt] 24 test "floats Gt";
    [Ge] 24 test "floats Ge";
    [Eq] 24 test "floats Eq";
    [Ne] 24 test_not "floats Eq";
    [SetGt] 32 set "floats Gt";
    [SetGe] 32 set "floats Ge";
    [SetEq] 32 set "floats Eq";
    [SetNe] 32 set_not "floats Eq";
    [Sqrt] 52 active_lanes "of_one mugo_vm_soft_Sqrt_r";
    [Floor] 20 active_lanes "of_one mugo_vm_soft_Floor_r";
    [Fract] 36 active_lanes "of_one mugo_vm_soft_Fract_r";
    [FloatToInt] 20 active_lanes "of_one mugo_vm_soft_FloatToInt_r";
    [FloatToUint] 16 active_lanes "of_one mugo_vm_soft_FloatToUint_r";
    [IntToFloat] 36 active_lanes "of_one mugo_vm_soft_IntToFloat_r";
    [UintToFloat] 36 active_lanes "of_one mugo_vm_soft_UintToFloat_r";
    [Sin] 192 active_lanes "of_one mugo_vm_soft_Sin_r";
    [Cos] 192 active_lanes "of_one mugo_vm_soft_Cos_r";
    [Exp2] 140 active_lanes "of_one mugo_vm_soft_Exp2_r";
    [Log2] 240 active_lanes "of_one mugo_vm_soft_Log2_r";

    [Mov] 4 move "of_one .LMov_r";
    [AddInt] 8 whole_row "in_any_form AddInt";
    [SubInt] 8 whole_row "with_a_row SubInt";
    [MulLoInt MulLoUint] 8 whole_row "in_any_form MulLoInt";
    [And] 8 whole_row "in_any_form And";
    [Or] 8 whole_row "in_any_form Or";
    [Xor] 8 whole_row "in_any_form Xor";
    [Shl] 8 whole_row "with_a_row Shl";
    [Shr] 8 whole_row "with_a_row Shr";
    [Sar] 8 whole_row "with_a_row Sar";
    [MinInt] 8 whole_row "in_any_form MinInt";
    [MaxInt] 8 whole_row "in_any_form MaxInt";
    [MinUint] 8 whole_row "in_any_form MinUint";
    [MaxUint] 8 whole_row "in_any_form MaxUint";
    [EqInt] 12 whole_test "with_a_row EqInt";
    [NeInt] 12 whole_test_not "with_a_row EqInt";
    [GeInt] 12 whole_test "with_a_row GeInt";
    [GtInt] 12 whole_test_not "with_a_row LeInt";
    [GeUint] 12 whole_test "with_a_row GeUint";
    [GtUint] 12 whole_test_not "with_a_row LeUint";
    [SelectEqInt] 16 of_three "with_three_rows SelectEqInt";
    [ExtractUint] 24 of_three "with_three_rows ExtractUint";

    [AddQ16] 8 whole_row "q16 in_any_form, AddQ16";
    [SubQ16] 8 whole_row "q16 with_a_row, SubQ16";
    [MulQ16] 36 active_lanes "q16 in_any_form, MulQ16";
    [MulAddQ16] 44 of_three "q16 with_three_rows, MulAddQ16";
    [MulAddWholeQ16] 36 of_three "q16 with_three_rows, MulAddWholeQ16";
    [MulAddWrapQ16] 28 of_three "q16 with_three_rows, MulAddWrapQ16";
}

/// The families of `table.s` that call an operation's function, for one, two and three sources.
const CALLS: usize = 3;

/// For each action, its family counted from 1, above a quarter of its cycles for a lane. It is 0
/// for those that the engine leaves alone.
static MAP: [u16; 256] = {
    const fn entry(family: usize, cycles: u32) -> u16 {
        let quarter = if cycles < 1020 { cycles / 4 } else { 255 };
        (family as u16) << 8 | quarter as u16
    }
    let (mut map, mut ops) = ([0; 256], Op::ALL);
    while let [op, rest @ ..] = ops {
        if matches!(op.kind(), Kind::Lane) && op.sources() <= CALLS {
            let is_fixed_point = op.features().bits() == Features::Q16.bits();
            let unit = if is_fixed_point { 10 } else { 20 };
            map[*op as usize] = entry(op.sources(), 20 + unit * op.cost() as u32);
        }
        ops = rest;
    }
    let mut family = 0;
    while family < FAMILIES.len() {
        let (mut ops, cycles) = FAMILIES[family];
        family += 1;
        while let [op, rest @ ..] = ops {
            if op.features().without(crate::FEATURES).bits() == 0 {
                map[*op as usize] = entry(CALLS + family, cycles);
            }
            ops = rest;
        }
    }
    map
};
