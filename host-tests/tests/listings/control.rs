//! AMD's control flow.

use crate::{Run, assert_lanes};

#[test]
fn an_if_and_its_else_part_the_lanes() {
    let test = "00 ALU_PUSH_BEFORE: ADDR(32) CNT(1)
        0 x: PREDGT_INT ____, R0.x, 1 UPDATE_EXEC_MASK UPDATE_PRED";
    let (ten, twenty) = ("1 x: ADD_INT R2.x, R0.x, 10", "2 x: ADD_INT R2.x, R0.x, 20");
    assert_lanes(
        &format!("{test}\n01 JUMP POP_CNT(1) ADDR(3)\n02 ALU_POP_AFTER:\n{ten}"),
        "0 0 12 13",
    );
    for rest in [
        format!(
            "01 JUMP ADDR(3)\n02 ALU:\n{ten}\n03 ELSE POP_CNT(1) ADDR(5)\n04 ALU_POP_AFTER:\n{twenty}"
        ),
        format!("01 ALU_ELSE_AFTER:\n{ten}\n02 ALU:\n{twenty}\n03 POP (1) ADDR(4)"),
    ] {
        assert_lanes(&format!("{test}\n{rest}"), "20 21 12 13");
    }
}

#[test]
fn two_pops_close_two_ifs() {
    let open = "00 ALU_PUSH_BEFORE:
        0 x: PREDGT_INT ____, R0.x, 0.0f UPDATE_EXEC_MASK
    01 JUMP POP_CNT(1) ADDR(6)
    02 ALU_PUSH_BEFORE:
        1 x: MOV R2.x, 1
          y: PREDNE_INT ____, R0.x, 2 UPDATE_EXEC_MASK
    03 JUMP POP_CNT(2) ADDR(6)";
    let after = "06 ALU:\n3 x: ADD_INT R2.x, R2.x, 100";
    for close in [
        "04 ALU_POP2_AFTER:\n2 x: MOV R2.x, 7\n05 NOP",
        "04 ALU:\n2 x: MOV R2.x, 7\n05 POP POP_CNT(2) ADDR(6)",
    ] {
        assert_lanes(&format!("{open}\n{close}\n{after}"), "100 107 101 107");
    }
}

#[test]
fn a_test_in_a_plain_clause_holds_from_its_end_to_the_pop() {
    let code = "PUSH
    ALU:
        x: PREDGE_INT ____, R0.x, 2 UPDATE_EXEC_MASK
        x: MOV R2.x, 1
    ALU_POP_AFTER:
        x: ADD_INT R2.x, R2.x, 10
        y: PREDE_INT ____, R0.x, 2 UPDATE_EXEC_MASK
    ALU_PUSH_BEFORE:
        x: NOP ____
    ALU_POP_AFTER:
        x: ADD_INT R2.x, R2.x, 100";
    assert_lanes(code, "101 101 111 111");
}

#[test]
fn each_idiom_of_break_leaves_the_loop() {
    let body = "ALU:\nx: ADD_INT R2.x, R2.x, 5\ny: ADD_INT R2.y, R2.y, 1";
    let in_if = "ALU_PUSH_BEFORE:\nx: PREDGE_INT ____, R2.y, R0.x UPDATE_EXEC_MASK";
    for (start, exit, end) in [
        (
            "LOOP_DX10 i0 FAIL_JUMP_ADDR(4)",
            "ALU_BREAK:\nx: PREDGT_INT ____, R0.x, R2.y UPDATE_EXEC_MASK",
            "ENDLOOP i0 PASS_JUMP_ADDR(1)",
        ),
        (
            "LOOP_DX10",
            "ALU_BREAK:\nx: PREDGT_INT ____, R0.x, R2.y",
            "ENDLOOP",
        ),
        (
            "LOOP_START_DX10",
            &format!("{in_if}\nJUMP POP_CNT(1) ADDR(5)\nLOOP_BREAK ADDR(6)\nPOP (1) ADDR(5)"),
            "LOOP_END",
        ),
        (
            "LOOP_DX10 i0",
            &format!("{in_if}\nBREAK ADDR(5)\nPOP (1)"),
            "ENDLOOP i0",
        ),
    ] {
        assert_lanes(&format!("{start}\n{exit}\n{body}\n{end}"), "0 5 10 15");
    }
}

#[test]
fn each_idiom_of_continue_skips_one_pass() {
    for skip in [
        "ALU_CONTINUE:\nx: PREDNE_INT ____, R2.y, R0.x UPDATE_EXEC_MASK",
        "ALU_PUSH_BEFORE:\nx: PREDE_INT ____, R2.y, R0.x UPDATE_EXEC_MASK\nCONTINUE ADDR(6)\nPOP (1)",
    ] {
        let code = format!(
            "LOOP_DX10 i0
            ALU_BREAK:
                x: PREDGT_INT ____, 3, R2.y UPDATE_EXEC_MASK
                y: ADD_INT R2.y, R2.y, 1
            {skip}
            ALU:
                x: ADD_INT R2.x, R2.x, R2.y
            ENDLOOP i0"
        );
        assert_lanes(&code, "6 5 4 3");
    }
}

#[test]
fn counted_loops_take_their_counts_from_uniforms() {
    let source = "00 LOOP_NO_AL i0 FAIL_JUMP_ADDR(5)
        01 LOOP_NO_AL i1 FAIL_JUMP_ADDR(4)
            02 ALU:
                0 x: ADD_INT R2.x, R2.x, 1
        03 ENDLOOP i1 PASS_JUMP_ADDR(2)
    04 ENDLOOP i0 PASS_JUMP_ADDR(1)";
    Run::new(source).bind("CB16", "3 5").go().has("R2.x", "15");
    Run::new(source).go().has("R2.x", "0");
    Run::new(&format!(
        ".uniform i0: i32 = 2\n.uniform i1: i32 = 4\n{source}"
    ))
    .go()
    .has("R2.x", "8");
}

#[test]
fn subroutines_may_stand_before_their_callers() {
    let source = "00 CALL_FS NO_BARRIER
    01 CALL CALL_CNT(1) ADDR(6)
    02 CALL ADDR(4)
    03 END
    04 ALU:
        0 x: ADD_INT R2.x, R2.x, 3
    05 RETURN
    06 CALL ADDR(4)
    07 ALU:
        1 x: LSHL R2.x, R2.x, 2
    08 RETURN
    END_OF_PROGRAM";
    Run::new(source).go().has("R2.x", "15");
}

#[test]
fn a_fragment_runs_as_far_as_it_goes() {
    let source = "12 LOOP_DX10 i0 FAIL_JUMP_ADDR(40)
    13 ALU_PUSH_BEFORE: ADDR(90) CNT(2)
        31 x: ADD_INT R2.x, R2.x, 1
           y: PREDE_INT ____, R0.x, 0.0f UPDATE_EXEC_MASK UPDATE_PRED
    14 JUMP POP_CNT(1) ADDR(22)
    15 ALU: ADDR(92) CNT(30)
        32 y: ADD_INT R2.y, R2.x, 1";
    for end in ["", "\n[...]"] {
        Run::new(&format!("{source}{end}"))
            .go()
            .has("R2.x R2.y", "1 2");
    }
}

#[test]
fn the_wii_u_dialect_runs() {
    let source = "00 ALU: ADDR(32) CNT(9)
        0 x: MUL_IEEE R127.x, R0.x, (0x40000000, 2)
          y: PRED_SETGT ____, R0.x, 1.0f UPDATE_PRED
          t: FLT_TO_INT ____, R0.x
        1 x: MOVA_INT ____, PS4
          t: RECIP_IEEE R2.x, R127.x
        2 y: MULADD_M2 R2.y, C1[AR.x].y, C0.x, PS1
          z: MOV R2.z, 1.0f PRED_SEL_ONE
          w: MOV R2.w, 1.0f PRED_SEL_ZERO
    END_OF_PROGRAM";
    let constants = "3.0 0 0 0  0 0 0 0  0 0 0 0  0 5.0 0 0";
    Run::new(source)
        .set("R0.x", "2.0")
        .bind("CB0", constants)
        .go()
        .has("R2.x R2.y R2.z R2.w", "0.25 30.5 1.0 0");
}

#[test]
fn caymans_copies_all_give_the_result() {
    let source = "0 x: SQRT_e ____, R0.x
          y: SQRT_e R2.y, R0.x
          z: SQRT_e ____, R0.x
          w: F_TO_U ____, R0.x
        1 x: MULLO_INT R2.x, PV0.w, PV0.w
          y: MULLO_INT ____, PV0.w, PV0.w
          z: MULLO_INT ____, PV0.w, PV0.w
          w: MULLO_INT ____, PV0.w, PV0.w
        2 z: I_TO_F R2.z, PV1.z";
    Run::new(source)
        .set("R0.x", "9.0")
        .go()
        .has("R2.x R2.y R2.z", "81 3.0 81.0");
}
