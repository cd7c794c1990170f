//! The forms for people who write by hand.

use crate::{Run, assert_lanes};
use mugo_isa::Format;

#[test]
fn each_relation_holds_where_it_should() {
    // R3.x is -1, 0, 1 and 2, and R3.y is -1.0, 0.0, 1.0 and NaN.
    let values = ".table floats = -1.0, 0.0, 1.0, 0x7fc00000\nSUB_INT R3.x, R0.x, 1\nLOAD R3.y, floats[R0.x]";
    for (condition, holds) in [
        ("R3.y == 0.0", "0 1 0 0"),
        ("R3.y != 0.0", "1 0 1 1"),
        ("R3.y < 0.0", "1 0 0 0"),
        ("R3.y <= 0.0", "1 1 0 0"),
        ("R3.y > 0.0", "0 0 1 0"),
        ("|R3.y| >= 1.0", "1 0 1 0"),
        ("int R3.x < 1", "1 1 0 0"),
        ("int R3.x >= 1", "0 0 1 1"),
        ("uint R3.x > 1", "1 0 0 1"),
        ("uint R3.x <= 1", "0 1 1 0"),
        ("R3.x", "1 0 1 1"),
    ] {
        assert_lanes(
            &format!("{values}\nif {condition}\nMOV R2.x, 1\nendif"),
            holds,
        );
        for exit in ["break", "continue"] {
            assert_lanes(
                &format!(
                    "{values}\nMOV R2.x, 1\nloop 1\n{exit} if {condition}\nMOV R2.x, 0\nendloop"
                ),
                holds,
            );
        }
        let function = format!("func f\nMOV R2.x, 1\nreturn if {condition}\nMOV R2.x, 0\nendfunc");
        assert_lanes(&format!("{values}\n{function}\ncall f"), holds);
    }
}

#[test]
fn a_loops_count_survives_a_call_that_loops_and_splits() {
    let code = "func inner
        LDS_READ_RET QA, 0
        ADD_INT R2.x, R2.x, QA.pop
        loop 3
            ADD_INT R2.x, R2.x, 1
        endloop
    endfunc
    loop R0.x
        call inner
    endloop";
    assert_lanes(code, "0 3 6 9");
}

#[test]
fn spare_registers_keep_clear_of_those_that_are_named() {
    assert_lanes(
        "MOV X0.x, 5\nLDS_READ_RET QA, 0\nADD_INT R2.x, X0.x, QA.pop",
        "5 5 5 5",
    );
}

#[test]
fn names_stand_for_numbers_uniforms_and_tables() {
    let declarations =
        ".const STEP = 4\n.uniform first: i32 = 9\n.uniform list: i32x6 = 10, 20, 30, 40, 50, 60
        .table low = 1, 2\n.table high = 3, STEP, -STEP\n.reg out = R2.x";
    for (code, expected) in [
        ("ADD_INT out, list[5], -STEP", "56 56 56 56"),
        ("ADD_INT out, list.y, first", "29 29 29 29"),
        (
            "MOVA_INT A0.x, local_id.x\nMOV out, list[A0.x+1]",
            "20 30 40 50",
        ),
        ("LOAD out, list[lane_id] OFFSET(8)", "30 40 50 60"),
        ("LOAD out, high[global_id.x]", "3 4 -4 0"),
        ("LOAD R2.zx, low[0]", "2 2 2 2"),
    ] {
        assert_lanes(&format!("{declarations}\n{code}"), expected);
    }
}

#[test]
fn scalars_come_from_the_prologue_and_from_the_wave() {
    let code = "prologue
        loop
            break if int S0 >= 5
            ADD_INT S0, S0, 2
        endloop
    endprologue
    WAVE_ADD_INT S1, R0.x
    MULLO_INT S1, S1, S0
    ADD_INT R2.x, S1, R0.x";
    assert_lanes(code, "36 37 38 39");
}

#[test]
fn images_are_read_and_written_by_name() {
    let source = ".group 2\n.image from\n.image to\n.sampler exact nearest mirror texels
        IMAGE_LOAD R2.x, from[global_id.xy]
        SAMPLE R2.y, from[2.5, 0.5], exact
        IMAGE_SIZE R2.zw, from
        IMAGE_STORE to[global_id.x, 0], R2.xyz, 7";
    let run = Run::new(source).image("from", 2, Format::R32, "5 6").image(
        "to",
        2,
        Format::Rgba32,
        "0 0 0 0 0 0 0 0",
    );
    run.go().holds("to", "5 6 2 7  6 6 2 7");
}
