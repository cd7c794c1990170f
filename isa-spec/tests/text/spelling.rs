//! Texts that differ only in how they are written give the same bytes.

use crate::{AMD, assert_same, bytes, program};
use mugo_isa::build::Instruction;
use mugo_isa::text::{parse_channel, parse_constant};
use mugo_isa::{AluOp, Component, Dest, Op, Operand, Register, Scale, Slot, Source};

#[test]
fn a_line_becomes_the_operation_that_it_spells() {
    let channel = |number, component| Register::new(number).unwrap().channel(component);
    let source = Operand {
        source: Source::Register(channel(5, Component::W)),
        abs: true,
        neg: true,
    };
    let literal = Source::Literal(0x4040_0000).into();
    let mut op = AluOp::new(
        Slot::T,
        Op::Mul,
        Dest::Local(channel(126, Component::Y)),
        &[source, literal],
    );
    (op.scale, op.clamp) = (Scale::Half, true);
    let code = program("t: MUL_e/2 T1.y, -|R5.w|, (0x40400000, 9.9f).z CLAMP").code;
    assert_eq!(code[1], Instruction::Alu(vec![vec![op]]));
}

#[test]
fn spacing_case_and_line_ends_mean_nothing() {
    let tight = AMD
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    let tight = tight
        .collect::<Vec<_>>()
        .join("\n")
        .replace(", ", ",")
        .replace(": ", ":")
        .replace(" x:", "x:");
    for text in [
        tight,
        AMD.to_lowercase(),
        AMD.to_uppercase(),
        AMD.replace('\n', "\r\n"),
        AMD.replace('\n', "\r"),
        AMD.replace('\n', " ; note\n\n"),
        AMD.replace(' ', "\t"),
        AMD.replace(' ', "\u{a0}"),
        AMD.replace(',', " , ")
            .replace(':', " : ")
            .replace('(', " ( "),
        AMD.replace(" -", " \u{2212}"),
        format!("\u{feff}{AMD}"),
        format!("--------  Disassembly ----\nTarget chip = c\n[...]\n{AMD}\nThanks for any help!"),
    ] {
        assert_eq!(bytes(&text), bytes(AMD), "{text}");
    }
}

#[test]
fn numbers_headers_and_end_lines_may_be_left_out() {
    assert_same(&[
        "00 ALU: ADDR(32) CNT(3)\n0 x: MOV R0.x, R1.x\n  z: MOV R0.z, R1.x\n1 z: ADD R2.z, PV0.x, PV0.z\nEND_OF_PROGRAM",
        "ALU:\nx: MOV R0.x, R1.x\nz: MOV R0.z, R1.x\nz: ADD R2.z, PV.x, PV.z\nEND",
        "17 x: MOV R0.x, R1.x\nz: MOV R0.z, R1.x\n18 z: ADD R2.z, PV17.x, PV17.z\n[...]",
        "x: MOV R0.x, R1.x\nz: MOV R0.z, R1.x\nADD R2.z, PV.x, PV.z [...]\nEND_OF_PROGRAM",
    ]);
}

#[test]
fn each_form_of_a_literal_gives_its_bits() {
    let forms = |forms: &[&str]| {
        let texts: Vec<_> = forms
            .iter()
            .map(|form| format!("MOV R0.x, {form}"))
            .collect();
        assert_same(&texts.iter().map(String::as_str).collect::<Vec<_>>());
    };
    forms(&[
        "0x40200000",
        "2.5",
        "2.5f",
        "25e-1",
        "(0x40200000, 2.5f).y",
        "(0x40200000, 2)",
        "(0x40200000)",
    ]);
    forms(&[
        "0xffffffff",
        "-1",
        "4294967295",
        "(0xFFFFFFFF, -1.#QNANf).x",
        "(0xffffffff, -nan(ind)f).x",
    ]);
    forms(&["0x80000000", "-2147483648"]);
    forms(&["-(0x3f800000, 1.0f).x", "-1.0f"]);
    forms(&["0xc0200000", "-2.5"]);
}

#[test]
fn each_form_of_a_constant_reads_the_same_word() {
    assert_same(&[
        "MOV R0.x, CB0[19].y",
        "MOV R0.x, C19.y",
        "MOV R0.x, KC0[19].y",
        "ALU: KCACHE3(CB0:16-47)\nMOV R0.x, KC3[3].y",
        "ALU: ADDR(1)\n  KCACHE1(CB0:16-31)\nMOV R0.x, KC1[3].y",
    ]);
    assert_same(&[
        "MOV R0.x, CB0[A0.x+16].y",
        "MOV R0.x, C16[AR.x].y",
        "MOV R0.x, KC0[16+A0.x].y",
    ]);
}

#[test]
fn dialects_name_the_same_operations() {
    assert_same(&[
        "MULADD*2 R0.x, R1.x, R2.x, R3.x",
        "MULADD_M2 R0.x, R1.x, R2.x, R3.x",
    ]);
    assert_same(&[
        "MULADD_e/2 R0.x, R1.x, R2.x, R3.x",
        "MULADD_IEEE_D2 R0.x, R1.x, R2.x, R3.x",
    ]);
    assert_same(&[
        "x: MOV R0.x, R1.x (!p)",
        "(!p) x: MOV R0.x, R1.x",
        "x: (!p) MOV R0.x, R1.x",
        "x: MOV (!p) R0.x, R1.x",
        "x: MOV R0.x, R1.x, PRED_SEL_ZERO",
    ]);
    assert_same(&["MOV T1.x, R1.x", "MOV R126.x, R1.x LOCAL"]);
    assert_same(&[
        "LDS_READ_RET QA, 4\nMOV R0.x, QA.pop",
        "LDS_READ_RET ____, 4\nMOV R0.x, QA",
        "LDS_READ_RET 4\nMOV R0.x, QA[0].pop",
    ]);
}

#[test]
fn blocks_and_jumps_are_the_same_control_flow() {
    assert_same(&[
        "if R0.x > 0.5\nMOV R1.x, 1\nelse\nMOV R1.x, -1\nendif",
        "0 ALU_PUSH_BEFORE:\nx: PREDGT ____, R0.x, 0.5 UPDATE_EXEC_MASK\n1 JUMP ADDR(3)\n2 ALU:\nx: MOV R1.x, 1\n\
         3 ELSE POP_CNT(1) ADDR(5)\n4 ALU_POP_AFTER:\nx: MOV R1.x, -1\nEND_OF_PROGRAM",
        "ALU_PUSH_BEFORE:\nx: PREDGT ____, R0.x, 0.5 UPDATE_EXEC_MASK\nALU_ELSE_AFTER:\nx: MOV R1.x, 1\n\
         ALU:\nx: MOV R1.x, -1\nPOP POP_CNT(1) ADDR(9)",
        "PREDGT ____, R0.x, 0.5 UPDATE_EXEC_MASK\nIF\nJUMP ADDR(@other)\nMOV R1.x, 1\n@other: ELSE\nMOV R1.x, -1\nPOP (1)",
    ]);
}

#[test]
fn caymans_flags_break_and_continue_as_evergreens_headers_do() {
    for leave in ["BREAK", "CONTINUE"] {
        let test = "x: PREDGT ____, R0.x, 0.5 UPDATE_EXEC_MASK";
        assert_same(&[
            &format!("LOOP_DX10\nALU_{leave}:\n{test} UPDATE_PRED\nENDLOOP"),
            &format!("LOOP_DX10\nALU:\n{test} {leave} UPDATE_PRED\nENDLOOP"),
        ]);
        // On a line of its own, the word is an instruction.
        assert_same(&[
            &format!("LOOP_DX10\n{test}\nKEEP\n{leave}\nENDLOOP"),
            &format!("LOOP_DX10\n{test}\n{leave}\nENDLOOP"),
        ]);
    }
}

#[test]
fn a_line_with_no_slot_is_placed_for_the_width() {
    assert_same(&["RCP_e R1.w, R0.x", "t: RCP_e R1.w, R0.x"]);
    assert_same(&[
        ".vliw 4\nRCP_e R1.y, R0.x",
        "x: RCP_e ____, R0.x\ny: RCP_e R1.y, R0.x\nz: RCP_e ____, R0.x",
        "x: RCP_e ____, R0.x\ny: RCP_e R1.y, R0.x\n[...]",
    ]);
}

#[test]
fn a_channel_or_a_constant_can_be_read_alone() {
    assert_eq!(
        parse_channel("r3.Y").map(|channel| channel.index()),
        Some(13)
    );
    assert_eq!(
        parse_channel("T0.x").map(|channel| channel.index()),
        Some(508)
    );
    assert_eq!(parse_constant("CB2[1].z"), Some((2, 6)));
    for text in ["", "R3", "R128.x", "R3.xy", "R3.x ;", "CB0[16384].x"] {
        assert_eq!(
            (parse_channel(text), parse_constant(text)),
            (None, None),
            "{text}"
        );
    }
}
