//! A paste that lacks its start or its end runs as far as it goes.

use crate::{AMD, assert_same, bytes, error};
use mugo_isa::text::{Options, assemble};

#[test]
fn a_listing_may_be_cut_anywhere_unless_it_loses_a_subroutine() {
    let second_bundle = AMD.find("  1  ").unwrap();
    for end in second_bundle..AMD.find("END_OF_PROGRAM").unwrap() {
        let source = format!("{}[...]", &AMD[..end]);
        if let Err(error) = assemble(&source, &Options::default()) {
            assert!(error.message.ends_with("17 to call"), "{error}\n{source}");
        }
    }
}

#[test]
fn a_line_that_is_cut_in_two_is_left_out_with_a_warning() {
    for torn in [
        "1 x: ADD R2.x, R0.[...]",
        "1 x: MULA…",
        "1 x: ADD R2.x,\r\n[...]\r\n",
    ] {
        let source = format!("0 x: MOV R0.x, 1\n  {torn}");
        let assembled = assemble(&source, &Options::default()).unwrap();
        assert_eq!(assembled.bytes(), bytes("MOV R0.x, 1"), "{torn}");
        let places: Vec<_> = (assembled.warnings().iter())
            .map(|warning| (warning.line, warning.column))
            .collect();
        assert_eq!(places, [(2, 3)], "{torn}");
    }
}

#[test]
fn a_cut_excuses_no_other_mistake() {
    for (source, line) in [
        ("MOV R0.x, 1\nMULAD R0.x, 1, 1, 1\n[...]", 2),
        ("0 x: MOV R0.y, 1\n1 x: MULA[...]", 1),
        ("; nothing before\nMULA[...]", 2),
    ] {
        assert_eq!(error(source).line, line, "{source}");
    }
}

#[test]
fn a_reduction_that_is_cut_in_two_is_dropped() {
    let code = "0 x: MOV R0.x, 2.5\n1 x: DOT4 R1.x, R0.x, R0.x\n y: DOT4 ____, R0.y, R0.y";
    assert_same(&[
        "MOV R0.x, 2.5",
        &format!("{code}\n[...]"),
        &format!("00 ALU: CNT(6)\n{code}"),
    ]);
    // Three operations and a literal: all that the header announces is there.
    assert_eq!(error(&format!("00 ALU: CNT(4)\n{code}")).line, 3);
    assert_eq!(error(&format!("00 ALU: CNT(6)\n{code}\nEND")).line, 3);
}

#[test]
fn a_short_clause_gets_its_missing_copies_only_if_it_looks_like_vliw4() {
    let start = "00 ALU: CNT(3)\n0 x: RCP_e R1.x, R0.x";
    assert_same(&[
        ".vliw 4\nRCP_e R1.x, R0.x",
        &format!("{start}\ny: RCP_e ____, R0.x"),
    ]);
    assert_same(&[".vliw 4\nRCP_e ____, R0.x", &start.replace("R1.x", "____")]);
    assert!(error(start).message.contains("needs slot t"));
}

#[test]
fn what_was_opened_before_a_fragment_starts_is_opened_again() {
    assert_same(&[
        "if\nif\nMOV R0.x, 1\nendif\nelse\nMOV R0.x, -1\nendif",
        "07 ALU_POP_AFTER:\nx: MOV R0.x, 1\n08 ELSE POP_CNT(1) ADDR(10)\n\
         09 ALU_POP_AFTER:\nx: MOV R0.x, -1\nEND_OF_PROGRAM",
    ]);
    assert_same(&[
        "loop 1\nif\nMOV R0.x, 1\nbreak\nendif\nendloop",
        "31 x: MOV R0.x, 1\n07 LOOP_BREAK ADDR(9)\n08 POP (1)\n09 ENDLOOP i0 PASS_JUMP_ADDR(2)",
    ]);
    assert_same(&[
        "loop 1\nif\ncontinue\nendif\nbreak\nendloop",
        "07 JUMP POP_CNT(1) ADDR(12)\n08 CONTINUE ADDR(14)\n[...]",
    ]);
    assert!(error("00 POP (1)").message.contains("no open `if`"));
}
