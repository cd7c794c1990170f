//! A disassembly is AMD's layout, and assembles to the same bytes.

use crate::{AMD, BY_HAND, bytes, program};
use mugo_isa::build::Instruction;
use mugo_isa::text::{DisassembleError, disassemble};
use mugo_isa::{Control, FormatError};

#[track_caller]
fn assert_round_trip(file: &[u8]) -> String {
    let text = disassemble(file).unwrap();
    assert!(bytes(&text) == file, "{text}");
    text
}

#[test]
fn a_listing_in_amds_layout_is_printed_as_it_was_written() {
    let listing = "\
00 ALU_PUSH_BEFORE: ADDR(32) CNT(4) KCACHE0(CB2:16-31)
      0  x: MUL_e*2     T0.x,  R0.x,  (0x40400000, 3.0f).x
         t: RCP_e       ____,  KC0[1].y
      1  y: PREDGT      ____, -T0.x,  PS0      UPDATE_EXEC_MASK UPDATE_PRED
01 JUMP ADDR(6)
02 LOOP_DX10 i0 FAIL_JUMP_ADDR(6)
    03 ALU_BREAK: ADDR(36) CNT(1)
          2  x: PREDNE_INT  ____,  R0.x,  1      UPDATE_EXEC_MASK
    04 TEX: ADDR(37) CNT(2)
          3  SAMPLE R2.xyz_, R0.xy00, t1, s0
          4  VFETCH R3.xy__, R1.w, fc153  OFFSET(16)
05 ENDLOOP i0 PASS_JUMP_ADDR(3)
06 ELSE POP_CNT(1) ADDR(8)
07 ALU_POP_AFTER: ADDR(41) CNT(1)
      5  w: MOV         R2.w,  0.5      CLAMP
08 MEM_RAT_CACHELESS_STORE_RAW: RAT(11)[R4].xy__, R3
09 EXP_DONE: PIX0, R2.xyz1
END_OF_PROGRAM
";
    assert_eq!(assert_round_trip(&bytes(listing)), listing);
}

#[test]
fn every_form_and_directive_survives() {
    assert_round_trip(&bytes(AMD));
    assert_round_trip(&bytes("SCALAR:\nNOP*4 S2\nNOP ____"));
    let text = assert_round_trip(&bytes(BY_HAND));
    assert!(text.contains(r#".program "first \"one\" \xff""#), "{text}");
}

#[test]
fn only_what_cannot_be_inferred_gets_a_directive() {
    let source = ".lanes 16\n.stage pixel\n.buffer fc0\n.buffer fc1\n.buffer fc2\n\
        LOAD R0, fc1[0]\nLOAD R0, fc0[0]\nLOAD R0, fc2[0]";
    let text = assert_round_trip(&bytes(source));
    let directives: Vec<_> = text.lines().filter(|line| line.starts_with('.')).collect();
    assert_eq!(directives, [".stage pixel", ".buffer fc0"]);
}

#[test]
fn a_test_stays_with_the_instruction_that_uses_it() {
    let uses = [
        "KEEP",
        "BREAK_UNLESS",
        "CONTINUE_UNLESS",
        "IF\nELSE\nENDIF",
        "BREAK",
        "MEM:\nLOAD R0, lds[0]",
        "",
    ];
    for flag in ["", "UPDATE_EXEC_MASK"] {
        for (first, second) in uses
            .iter()
            .flat_map(|first| uses.map(|second| (first, second)))
        {
            let test = format!("ALU_TEST:\nPREDE ____, R0.x, 0.0 {flag}");
            assert_round_trip(&bytes(&format!(
                "loop\n{test}\n{first}\n{second}\nIF\n{test}\nENDIF\nendloop"
            )));
        }
    }
}

#[test]
fn modifiers_on_inline_literals_survive() {
    for literal in [
        "0x0",
        "0x1",
        "0xffffffff",
        "0x3f800000",
        "0x3f000000",
        "0x80000000",
    ] {
        for form in ["(#)", "-(#)", "|(#)|", "-|(#)|"] {
            let operand = form.replace('#', literal);
            assert_round_trip(&bytes(&format!(
                "MOV R0.x, {operand}\nSTORE fc0[{operand}], {operand}"
            )));
        }
    }
}

#[test]
fn a_file_with_no_listing_is_refused() {
    assert_eq!(
        disassemble(b"text"),
        Err(DisassembleError::Format(FormatError::NotAProgram))
    );
    let mut program = program("END");
    program.code.insert(1, Instruction::Control(Control::EndIf));
    assert_eq!(
        disassemble(&program.to_file().unwrap()),
        Err(DisassembleError::Nesting { instruction: 1 })
    );
}
