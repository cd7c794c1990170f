//! AMD's fetches, stores, exports, LDS and indexing.

use crate::{Run, assert_lanes};
use mugo_isa::Format;

#[test]
fn a_fetchs_stride_follows_its_buffer_and_its_format() {
    let data = "10 11 12 13 14 15 16 0x1ff 18";
    for (declaration, fetch, buffer, expected) in [
        ("", "VFETCH R2, R0.x, fc1 MEGA(16)", "fc1", "14 15 16 0x1ff"),
        (
            "",
            "VFETCH R2.wx1_, R0.x, fc153 OFFSET(8)\n FETCH_TYPE(NO_INDEX_OFFSET)",
            "fc153",
            "16 13 1.0 7",
        ),
        (
            "",
            "VFETCH R2, R0.x, fc1\n FORMAT(32_32_FLOAT)",
            "fc1",
            "12 13 0 1.0",
        ),
        (
            "",
            "VFETCH R2.___x, R0.x, fc153 FORMAT(32_32_32_32)",
            "fc153",
            "0 0 0 11",
        ),
        (
            ".buffer fc1 stride 12",
            "VFETCH R2.xy__, R0.x, fc1 FORMAT(32_32)",
            "fc1",
            "13 14 0 7",
        ),
        (
            "",
            "VFETCH R2.x___, R0.x, fc1 FORMAT(8) OFFSET(27) FORMAT_COMP(SIGNED)",
            "fc1",
            "-1 0 0 7",
        ),
    ] {
        let source = format!(
            ".live_out R2\n{declaration}\nMOV R2.w, 7\n01 VTX: ADDR(64) CNT(1)\n 1 {fetch}"
        );
        Run::new(&source)
            .set("R0.x", "1")
            .bind(buffer, data)
            .go()
            .has("R2.x R2.y R2.z R2.w", expected);
    }
}

#[test]
fn textures_are_sampled_loaded_and_measured() {
    let source = ".sampler s1 nearest repeat
    00 TEX: ADDR(48) CNT(5) VALID_PIX
        0 SAMPLE R2.x___, R0.xy0x, t1, s0
        1 SAMPLE_LZ R2._x__, R0.zy0x, t1, s1
        2 SAMPLE_L R2.__x_, R0.zy0x, t1, s0 UNNORM(XYZW)
        3 LD R2.___x, R0.ww0x, t1, s0
        4 GET_TEXTURE_RESINFO R3.yx__, R0.0000, t1, s0";
    let run = Run::new(source)
        .set("R0.x", "0.5")
        .set("R0.y", "0.125")
        .set("R0.z", "1.25")
        .set("R0.w", "1");
    let run = run.image("t1", 2, Format::R32, "4.0 8.0  1.0 2.0  0 0  0 0");
    run.go()
        .has("R2.x R2.y R2.z R2.w R3.x R3.y", "6.0 4.0 7.0 2.0 4 2");
}

#[test]
fn gradients_and_discards_work_on_pixels() {
    let source = "00 ALU:
        0 x: MUL_e R1.x, R0.x, R0.y
    01 TEX:
        1 GET_GRADIENTS_H R2.x_0_, R1.xxxx, t0, s0
        2 GET_GRADIENTS_V R2._x_1, R1.xxxx, t0, s0
    02 ALU:
        3 x: KILLGT ____, R1.x, 1.0f
    03 EXP_DONE: PIX0, R2";
    Run::new(source).draw(2, 2, Format::Rgba32).holds(
        "export0",
        "0.5 0.5 0 1.0  0.5 1.5 0 1.0  1.5 0.5 0 1.0  0 0 0 0",
    );
}

#[test]
fn a_burst_exports_the_next_registers_to_the_next_targets() {
    let source = ".group 1\nMOV R2.y, 5\nMOV R3.y, 6\nEXP_DONE: PARAM1, R2.y01y BRSTCNT(1)";
    let run = Run::new(source)
        .image("export1", 1, Format::Rgba32, "0 0 0 0")
        .image("export2", 1, Format::Rgba32, "0 0 0 0");
    run.go()
        .holds("export1", "5 0 1.0 5")
        .holds("export2", "6 0 1.0 6");
}

#[test]
fn rat_stores_keep_to_their_masks() {
    let source = ".group 1
    00 MEM_RAT_CACHELESS_STORE_DWORD__NI: RAT(11)[R4]._y_w, R3, ARRAY_SIZE(4) MARK VPM
    01 MEM_RAT_STORE_TYPED: RAT(2)[R4], R3 VPM
    02 WAIT_ACK: Outstanding_acks <= 0";
    let run = Run::new(source)
        .set("R4.x", "1")
        .set("R3.x", "5")
        .set("R3.y", "6")
        .set("R3.w", "8");
    let run = run
        .bind("fc11", "9 9 9 9 9 9")
        .image("t2", 2, Format::R32, "9 9");
    run.go().holds("fc11", "9 9 6 9 8 9").holds("t2", "9 5");
}

#[test]
fn rat_atomics_take_lanes_in_turn() {
    let source = ".lanes 4
    ALU:
        x: ADD_INT R2.x, R0.x, 1
        w: MOV R2.w, 20
        t: MOV R4.x, 1
    MEM_RAT_ATOMIC_ADD: RAT(1)[R3].x___, R2
    MEM_RAT_ATOMIC_CMPXCHG_INT_RTN: RAT(1)[R4], R2";
    Run::new(source)
        .bind("fc1", "100 20")
        .go()
        .holds("fc1", "110 1")
        .has("R2.x", "20");
}

#[test]
fn scratch_is_each_lanes_own() {
    let code = "ALU:
        x: ADD_INT R3.x, R0.x, 30
        y: ADD_INT R3.y, R0.x, 40
    MEM_SCRATCH_WRITE_IND_ACK: VEC_PTR[1+R0.x].xy__, R3, ARRAY_SIZE(3) ELEM_SIZE(3)
    TEX:
        RD_SCRATCH R2.y___, VEC_PTR[3], ARRAY_SIZE(3) ELEM_SIZE(3) UNCACHED BURST_CNT(0)";
    assert_lanes(code, "0 0 42 0");
}

#[test]
fn lds_crosses_waves_at_a_barrier_inside_a_clause() {
    let source = ".lanes 4\n.group 8
    00 ALU:
        0 x: LSHL T0.x, R0.x, 2
          t: MULLO_INT ____, R0.x, R0.x
        1 x: LDS_WRITE ____, PV0.x, PS0
          y: SUB_INT ____, 28, PV0.x
        2 x: GROUP_BARRIER
          y: MOV T1.y, PV1.y
        3 x: LDS_READ2_RET QAB, PV2.y, T0.x
        4 x: SUB_INT R2.x, QA[3].pop, QB[3].pop
    01 MEM_RAT_CACHELESS_STORE_RAW: RAT(0)[R0].x___, R2
    END_OF_PROGRAM
    SQ_LDS_ALLOC:SIZE = 0x00000008";
    Run::new(source)
        .bind("fc0", "0 0 0 0 0 0 0 0")
        .go()
        .holds("fc0", "49 35 21 7 -7 -21 -35 -49");
}

#[test]
fn queues_give_values_in_order() {
    let fill =
        ".group 1\nLDS_WRITE_REL ____, 0, 5, 6 OFFSET(2)\nLDS_READ_RET QA, 0\nLDS_READ_RET QA, 8";
    for (takes, expected) in [
        ("MOV R2.x, QA.pop\nMOV R2.y, QA.pop", "5 6"),
        ("MOV R2.x, QA\nMOV R2.y, QA.pop", "5 5"),
        ("x: MOV R2.x, QA.pop\ny: MOV R2.y, QA.pop", "5 6"),
        ("x: ADD_INT R2.x, QA.pop, QA.pop\nMOV R2.y, QA.pop", "10 6"),
    ] {
        Run::new(&format!("{fill}\n{takes}"))
            .go()
            .has("R2.x R2.y", expected);
    }
}

#[test]
fn lds_and_gds_have_atomics_bytes_and_predicates() {
    assert_lanes(
        "x: LDS_ADD_RET QA, 0.0f, R0.x\nx: MOV R2.x, QA.pop",
        "0 0 1 3",
    );
    assert_lanes("GDS_MAX_INT ____, 4, R0.x\nGDS_READ_RET R2.x, 4", "3 3 3 3");
    assert_lanes(
        "LDS_CMP_XCHG_RET QA, 0, R0.x, 2\nMOV R2.x, QA.pop",
        "0 2 2 2",
    );
    assert_lanes(
        ".lds 4\nSUB_INT T0.x, R0.x, 2\nLDS_BYTE_WRITE ____, R0.x, T0.x\nLDS_BYTE_READ_RET R2.x, R0.x",
        "-2 -1 0 1",
    );
    let odd = "AND_INT T0.x, R0.x, 1\nPREDNE_INT ____, T0.x, 0 UPDATE_PRED";
    assert_lanes(
        &format!(".lds 4\n{odd}\nLDS_ADD ____, 0, R0.x (!p)\nLDS_READ_RET R2.x, 0"),
        "2 2 2 2",
    );
}

#[test]
fn each_lane_indexes_registers_for_itself() {
    let fill = "MOV R4.y, 10\nMOV R5.y, 11\nMOV R6.y, 12\nMOVA_INT A0.x, R0.x";
    assert_lanes(&format!("{fill}\nMOV R2.x, R4[A0.x].y"), "10 11 12 0");
    assert_lanes(
        &format!("{fill}\nMOV R4[A0.x].y, 7\nADD_INT R2.x, R5.y, R6.y"),
        "23 19 18 23",
    );
    assert_lanes(
        &format!(".indexed R4..R5\n{fill}\nMOV R2.x, R4[A0.x].y"),
        "10 11 0 0",
    );
    // The write goes where A0.x pointed before the bundle, and after the bundle's reads.
    let bundle = "x: MOVA_INT ____, 0\ny: MOV R4[A0.x].y, 7\nz: MOV R3.z, R4[A0.x].y";
    assert_lanes(
        &format!("{fill}\n{bundle}\nADD_INT R2.x, PV.z, R5.y"),
        "21 18 23 11",
    );
}

#[test]
fn constants_are_indexed_through_their_window() {
    let source = ".lanes 4
    ALU: KCACHE0(CB2:1-16)
        x: MOVA_INT ____, R0.x
        x: ADD_INT R2.x, KC0[A0.x+1].y, KC0[0].x
    MEM_RAT_STORE_RAW: RAT(0)[R0].x___, R2";
    let run = Run::new(source)
        .bind("CB2", "0 0 0 0  100 0 0 0  0 1 0 0  0 2 0 0  0 3 0 0")
        .bind("fc0", "0 0 0 0");
    run.go().holds("fc0", "101 102 103 100");
}
