//! Small programs whose results were worked out by hand from `docs/isa.md`. Each runs on the model
//! and on the VM.

use mugo_host_tests::vm::{self, Schedule};
use mugo_host_tests::{Case, Launch, Memory, Output, model, write};
use mugo_isa::Format;

const ONE_GROUP: Launch = Launch::Groups([1; 3]);

#[track_caller]
fn run(listing: &str, launch: Launch, memories: &[Memory]) -> Output {
    let mut case = Case::new(write::assemble(listing), launch);
    case.memories[..memories.len()].clone_from_slice(memories);
    let agreement = vm::agrees_with_model(&case, &[Schedule::PORTABLE, Schedule::PLAIN]);
    agreement.unwrap_or_else(|why| panic!("{why}"));
    model::run(&case).expect("it ends")
}

/// The first thread's channels that are live on exit, from the lowest up.
#[track_caller]
fn floats(listing: &str) -> Vec<f32> {
    let probes = run(listing, ONE_GROUP, &[]).probes;
    probes
        .iter()
        .map(|&(_, bits)| f32::from_bits(bits))
        .collect()
}

/// The buffer `out`, which starts as zeros.
#[track_caller]
fn out<const N: usize>(listing: &str, launch: Launch) -> [u32; N] {
    let listing = format!(".buffer out\n{listing}");
    let output = run(&listing, launch, &[Memory::write(vec![0; N])]);
    output.memories[0][..].try_into().unwrap()
}

/// The first component of each pixel. The listing's first binding is its target.
#[track_caller]
fn picture(listing: &str, launch: Launch, images: &[Memory]) -> Vec<f32> {
    let [width, height, _] = launch.extent();
    let memories = [&[Memory::target(width, height, Format::R32)], images].concat();
    let output = run(listing, launch, &memories);
    output.memories[0]
        .iter()
        .copied()
        .map(f32::from_bits)
        .collect()
}

#[test]
fn all_slots_read_before_any_writes() {
    let listing = "
        .live_out R2.xy
        0 x: MOV R2.x, 1.0
          y: MOV R2.y, 2.0
        1 x: MOV R2.x, R2.y
          y: MOV R2.y, R2.x";
    assert_eq!(floats(listing), [2.0, 1.0]);
}

#[test]
fn a_predicate_stops_the_write_but_not_pv() {
    let listing = "
        .live_out R2.xy
        0 x: MOV*2 R2.x, 3.0 (p)
        1 y: MOV   R2.y, PV.x";
    assert_eq!(floats(listing), [0.0, 6.0]);
}

#[test]
fn a_local_write_ends_with_its_clause() {
    let listing = "
        .live_out R2.xy
        MOV R2.x, 1.0
        MOV R2.x, 5.0 LOCAL
        MOV R2.y, R2.x";
    assert_eq!(floats(listing), [1.0, 5.0]);
}

#[test]
fn mova_gives_a0_its_result_after_the_scale() {
    let listing = "
        .live_out R2.x
        MOVA_INT*2 A0.x, 1.0
        MOV R2.x, A0.x";
    assert_eq!(floats(listing), [2.0]);
}

#[test]
fn an_indexed_load_reads_before_it_writes_any_channel() {
    let listing = "
        .live_out R2.xy
        MOV  R2.x, 7.0
        LOAD R2.1x__, registers(R2, 1)[R3.x]";
    assert_eq!(floats(listing), [1.0, 7.0]);
}

#[test]
fn a_store_writes_x_in_all_lanes_and_then_y() {
    let listing = "
        .group 3
        STORE out[local_id.x], 5, 9";
    assert_eq!(out(listing, ONE_GROUP), [5, 9, 9, 9, 0]);
}

#[test]
fn addresses_do_not_wrap_and_are_checked_word_by_word() {
    let listing = "
        .group 1
        STORE out[-1], 1, 2
        STORE out[2], 3, 4
        STORE out[0x40000001], 5";
    assert_eq!(out(listing, ONE_GROUP), [2, 0, 3]);
}

#[test]
fn lanes_that_keep_turns_off_come_back_at_the_else() {
    let listing = "
        .group 3
        if uint local_id.x < 2
            ALU_TEST:
            PREDE_INT ____, local_id.x, 0 UPDATE_EXEC_MASK
            KEEP
            STORE out[local_id.x], 1
        else
            STORE out[local_id.x], 2
        endif";
    assert_eq!(out(listing, ONE_GROUP), [1, 2, 2]);
}

/// Each thread draws two tickets, with `between` between them, and stores the second.
fn tickets(header: &str, between: &str) -> String {
    format!(
        ".lanes 4
        .gds 4
        {header}
        ATOMIC_ADD R2.x, gds[0], 1
        {between}
        ATOMIC_ADD R2.x, gds[0], 1
        STORE out[global_id.x], R2.x"
    )
}

#[test]
fn waves_take_turns_only_at_barriers() {
    assert_eq!(
        out(&tickets(".group 6", ""), ONE_GROUP),
        [4, 5, 6, 7, 10, 11]
    );
    assert_eq!(
        out(&tickets(".group 6", "barrier"), ONE_GROUP),
        [6, 7, 8, 9, 10, 11]
    );
}

#[test]
fn small_groups_share_a_wave_unless_the_code_could_see_its_lanes() {
    let three = || Launch::Groups([3, 1, 1]);
    assert_eq!(out(&tickets(".group 2", ""), three()), [4, 5, 6, 7, 10, 11]);
    assert_eq!(
        out(&tickets(".group 2", "MOV R3.x, lane_id"), three()),
        [2, 3, 6, 7, 10, 11]
    );
}

#[test]
fn a_pixel_wave_is_a_block_of_quads() {
    let listing = "
        I_TO_F R2.x, lane_id
        EXPORT PIX0, R2.x";
    let lanes = [[0, 1, 4, 5, 0], [2, 3, 6, 7, 2], [8, 9, 12, 13, 8]];
    let expected: Vec<f32> = lanes
        .concat()
        .into_iter()
        .map(|lane: u8| lane.into())
        .collect();
    assert_eq!(picture(listing, Launch::Grid(5, 3), &[]), expected);
}

const SLOPE_OF_X_SQUARED: &str = "
    MUL_e R2.x, R0.x, R0.x
    DDX   R2.y, R2.x
    EXPORT PIX0, R2.y";

#[test]
fn discarded_pixels_and_those_off_the_edge_help_with_derivatives() {
    // 1.5² - 0.5², and 3.5² - 2.5². The first pixel is left as it was.
    let listing = format!("KILLE ____, R0.x, 0.5\nALU:\n{SLOPE_OF_X_SQUARED}");
    assert_eq!(picture(&listing, Launch::Grid(3, 1), &[]), [0.0, 2.0, 6.0]);
}

#[test]
fn points_start_in_r0_and_have_no_derivatives() {
    let points = || Launch::Points(vec![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
    let listing = "
        MULADD_e R2.x, R0.x, R0.y, R0.z
        EXPORT PIX0, R2.x";
    assert_eq!(picture(listing, points(), &[]), [5.0, 26.0]);
    assert_eq!(picture(SLOPE_OF_X_SQUARED, points(), &[]), [0.0, 0.0]);
}

#[test]
fn samplers_wrap_and_blend_as_stated() {
    let ramp = Memory {
        words: [8f32, 16.0].map(f32::to_bits).to_vec(),
        ..Memory::target(2, 1, Format::R32)
    };
    for (sampler, expected) in [
        ("nearest clamp", [8.0, 8.0, 8.0, 16.0, 16.0]),
        ("nearest repeat", [8.0, 16.0, 8.0, 16.0, 8.0]),
        ("nearest mirror", [16.0, 8.0, 8.0, 16.0, 16.0]),
        ("linear clamp", [8.0, 8.0, 10.0, 16.0, 16.0]),
        ("linear repeat", [10.0, 14.0, 10.0, 14.0, 10.0]),
    ] {
        // At -1.25, -0.25, 0.75, 1.75 and 2.75 texels.
        let listing = format!(
            ".target PIX0
            .sampler s0 {sampler} texels
            ADD R2.x, R0.x, -1.75
            SAMPLE R3.x, t0[R2.x, 0.5], s0
            EXPORT PIX0, R3.x"
        );
        let found = picture(&listing, Launch::Grid(5, 1), std::slice::from_ref(&ramp));
        assert_eq!(found, expected, "{sampler}");
    }
}

#[test]
fn a_pixel_that_a_function_discards_keeps_the_registers_that_it_had() {
    let listing = "
        .live_in R0.x
        .live_out R2.x
        .table 7
        call discard_first
        LOAD R2.x, table[0]
        func discard_first
            KILLE ____, R0.x, 0.5
        endfunc";
    assert_eq!(run(listing, Launch::Grid(6, 6), &[]).probes[0].1, 0);
}
