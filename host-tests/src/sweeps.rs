//! The operations on half floats and Q16.16, and `EXP_e` and `LOG_e`, over far more values than the
//! edges.
//!
//! The boards and the PC's vector rows have code of their own for these, which a test of the
//! portable functions does not reach.

use crate::{Case, Launch, Memory, write};
use mugo_isa::{Features, Op};

/// Hashes the results of 16 lanes. `halves` counts through all pairs of neighbouring half floats,
/// and `a`, `b` and `c` are made from random words.
const LISTING: &str = "
    .group 16
    .buffer sums
    .live_in none
    .live_out none
    .reg bits = R0.x
    .reg sum = R0.y
    .reg halves = R0.z
    .reg a = R1.x
    .reg b = R1.y
    .reg c = R1.z
    MOV bits, global_id.x
    MULLO_UINT halves, bits, 0x20002
    ADD_INT halves, halves, 0x10000
    MOV sum, 0
    MOV S0, 0
    loop
        BODY
        MULLO_UINT sum, sum, 31
        ADD_INT sum, sum, a
        BIT_ALIGN_INT sum, sum, sum, 7
        ADD_INT S0, S0, 1
        PREDGT_UINT ____, PASSES, S0 UPDATE_EXEC_MASK
        BREAK_UNLESS
    endloop
    STORE sums[global_id.x], sum";

const SOURCES: [&str; 3] = ["a", "b", "c"];

/// An engine may have routines of its own for a square, a small factor, and a source that is used twice.
const SPECIAL_FORMS: [&str; 6] = [
    "MUL_Q16 a, a, a",
    "MUL_Q16 a, a, 0xffff8001",
    "MUL_Q16 a, a, 0x8000",
    "ADD_Q16 a, a, a",
    "MULADD_Q16 a, a, a, c",
    "MULADD_Q16 a, b, a, a",
];

/// Floats from -160 to 160, from 1/2 to 2, just around 1, and of any bits. The edge values nearly all
/// avoid the Cortex-M engine's own `EXP_e` and `LOG_e`.
const ARGUMENTS: [&str; 4] = [
    "I_TO_F a, a\nMUL_e a, a, 7.45e-8",
    "ASHR a, a, 8\nADD_INT a, a, 0x3f800000",
    "ASHR a, a, 26\nADD_INT a, a, 0x3f800000",
    "",
];

/// Lines of code, each with a case that runs it. An operation on one source of halves gets all
/// 65,536.
pub fn cases() -> impl Iterator<Item = (String, Case)> {
    let is_swept = |op: &Op| [Features::F16, Features::Q16].contains(&op.features());
    let others = [Op::FloatToHalf, Op::HalfToFloat, Op::DotI8, Op::DotU8];
    let ops = Op::ALL.iter().copied().filter(is_swept).chain(others);
    let special = SPECIAL_FORMS.map(|line| on_random_sources(line.into(), true));
    let over_ranges = |op| ARGUMENTS.map(|it| on_random_sources(format!("{it}\n{op} a, a"), false));
    let elementary = ["EXP_e", "LOG_e"].into_iter().flat_map(over_ranges);
    ops.map(of_operation).chain(special).chain(elementary)
}

fn of_operation(op: Op) -> (String, Case) {
    let line = match op {
        Op::HalfToFloat | Op::HighToFloat => format!(
            "{op} a, halves\nXOR_INT b, halves, 0x10001\n{op} b, b\nMULLO_UINT b, b, 3\nADD_INT a, a, b"
        ),
        _ if op.features() == Features::F16 && op.sources() == 1 => format!("{op} a, halves"),
        _ => {
            let line = format!("{op} a, {}", SOURCES[..op.sources()].join(", "));
            return on_random_sources(line, op.features() == Features::Q16 && op != Op::FloatToQ16);
        }
    };
    let case = repeating(&format!("{line}\nADD_INT halves, halves, 0x200020"), 2048);
    (line, case)
}

/// Numbers in fixed point are of every size.
fn on_random_sources(line: String, are_fixed_point: bool) -> (String, Case) {
    let random = |name: &str| {
        // The highest bits are the most random, so they choose the size.
        let shaping = match are_fixed_point {
            true => format!("LSHR {name}, bits, 27\nASHR {name}, T0.x, {name}"),
            false => format!("MOV {name}, T0.x"),
        };
        format!(
            "MULLO_UINT bits, bits, 0x2c9277b5\nADD_INT bits, bits, 0xac564b05\n\
             BIT_ALIGN_INT T0.x, bits, bits, 25\n{shaping}\n"
        )
    };
    let case = repeating(&(SOURCES.map(random).concat() + &line), 200);
    (line, case)
}

fn repeating(body: &str, passes: u32) -> Case {
    let listing = LISTING
        .replace("BODY", body)
        .replace("PASSES", &passes.to_string());
    let mut case = Case::new(write::assemble(&listing), Launch::Groups([1, 1, 1]));
    case.memories = vec![Memory::write(vec![0; 16])];
    case
}
