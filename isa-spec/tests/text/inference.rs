//! What a listing gets where it has no directive.

use crate::{AMD, program};
use mugo_isa::build::Instruction;
use mugo_isa::text::{Options, assemble};
use mugo_isa::{BindingKind, Features, Format, Register, Space, Stage, Width};

#[test]
fn the_width_follows_from_where_operations_stand() {
    for (source, width) in [
        ("x: ADD R0.x, R0.x, 1.0", Width::Vliw5),
        ("t: I_TO_F R0.x, R0.x", Width::Vliw5),
        ("x: I_TO_F R0.x, R0.x", Width::Vliw4),
        (
            "x: SIN R0.x, R0.x\ny: SIN ____, R0.x\nz: SIN ____, R0.x",
            Width::Vliw4,
        ),
    ] {
        assert_eq!(program(source).header.width, width, "{source}");
    }
}

#[test]
fn colours_discards_and_derivatives_make_a_pixel_program() {
    for source in [
        "EXP_DONE: PIX0, R0",
        "KILLE ____, R0.x, 0.0",
        "GET_GRADIENTS_V R1, R0, t0, s0",
    ] {
        let header = program(source).header;
        assert_eq!(
            (header.stage, header.group),
            (Stage::Pixel, [1; 3]),
            "{source}"
        );
    }
    let header = program("EXP_DONE: POS0, R0").header;
    assert_eq!(
        (header.stage, header.lanes, header.group),
        (Stage::Compute, 16, [16, 1, 1])
    );
}

#[test]
fn options_take_the_place_of_directives() {
    let mut options = Options::default();
    (options.width, options.lanes) = (Some(Width::Vliw4), Some(64));
    let file = assemble(".vliw 5\n.lanes 8\nMOV R0.x, 1", &options).unwrap();
    let header = *mugo_isa::Program::parse(file.bytes()).unwrap().header();
    assert_eq!(
        (header.width, header.lanes, header.group),
        (Width::Vliw4, 64, [64, 1, 1])
    );
    options.lanes = Some(5);
    assert!(
        assemble("MOV R0.x, 1", &options)
            .unwrap_err()
            .message
            .contains("5 lanes")
    );
}

#[test]
fn named_channels_are_live_and_temporaries_are_not() {
    let program = program("MOV T0.x, R2.y\nMOV R127.y, T0.x\nMOV X0.x, R0.w");
    let live: Vec<_> = program
        .live_in
        .iter()
        .map(|channel| channel.to_string())
        .collect();
    assert_eq!(live, ["R0.w", "R2.y", "R127.y"]);
    assert_eq!(program.live_out, program.live_in);
}

#[test]
fn bindings_are_made_in_the_order_of_their_first_use() {
    let program = program(
        "VFETCH R0, R0.x, fc3\nMOV R0.x, CB1[2].x\nSAMPLE R0, R0, t1, s0\nMEM_RAT_STORE_RAW: RAT(0)[R0], R0",
    );
    let bindings: Vec<_> = program
        .bindings
        .iter()
        .map(|binding| (binding.kind, binding.number))
        .collect();
    let expected = [
        (BindingKind::Buffer { writable: false }, 3),
        (BindingKind::Constants { bytes: 48 }, 1),
        (
            BindingKind::Image {
                writable: false,
                format: Format::Rgba8,
            },
            1,
        ),
        (BindingKind::Buffer { writable: true }, 0),
    ];
    assert_eq!(bindings, expected);
    assert_eq!(program.header.features, Features::SAMPLER);
}

#[test]
fn uniforms_pack_without_straddling_vectors() {
    let program = program(
        ".uniform a: f32\n.uniform b: f32x2\n.uniform c: i32x2\n.uniform d: u32x5\n.uniform e: f32\nEND",
    );
    let words: Vec<_> = program
        .uniforms
        .iter()
        .map(|uniform| uniform.word)
        .collect();
    assert_eq!(words, [0, 1, 4, 8, 13]);
}

#[test]
fn memory_is_as_large_as_is_stated_or_addressed() {
    assert_eq!(
        (
            program(AMD).header.lds_bytes,
            program(AMD).header.scratch_bytes
        ),
        (256, 80)
    );
    assert_eq!(
        program("LDS_WRITE ____, 40, 1\nLDS_BYTE_WRITE ____, 45, 1")
            .header
            .lds_bytes,
        48
    );
    assert_eq!(
        program("LDS_WRITE ____, R0.x, 1").header.lds_bytes,
        32 * 1024
    );
    assert_eq!(
        program(".lds 8\nLDS_WRITE ____, R0.x, 1").header.lds_bytes,
        8
    );
    assert_eq!(program("STORE scratch[2], R0.xy").header.scratch_bytes, 16);
    assert_eq!(program("STORE gds[R0.x], R0.x").header.gds_bytes, 4096);
}

#[test]
fn the_indexed_range_leaves_out_temporaries_and_junk() {
    let count = |more: &str| {
        let code = program(&format!("MOV R1.x, R4[A0.x].x\n{more}")).code;
        match &code[1] {
            Instruction::Memory(accesses) => accesses[0].space,
            other => panic!("{other:?}"),
        }
    };
    let from_r0 = |count| Space::Registers { first: 0, count };
    assert_eq!(
        count("MOV R9.x, 1\nMOV T0.x, 1\nMOV R123.x, T0.x\nMOV R126.x, R127.x"),
        from_r0(10)
    );
    assert_eq!(count("MOV R0.x, R123.x"), from_r0(124));
    assert_eq!(count("SQ_PGM_RESOURCES:NUM_GPRS = 12"), from_r0(12));
    assert_eq!(
        count(".indexed R3..R5"),
        Space::Registers { first: 3, count: 3 }
    );
}

#[test]
fn splits_use_the_same_few_spare_channels_again() {
    let source =
        "x: MOV T0.x, R4[A0.x].x\nx: LDS_READ_RET QA, PV.x\nx: ADD R4[A0.x].x, QA.pop, T0.x\n"
            .repeat(200);
    let mut spares = std::collections::BTreeSet::new();
    for instruction in program(&source).code {
        if let Instruction::Alu(bundles) = instruction {
            let sources = bundles.iter().flatten().flat_map(|op| op.operands);
            spares.extend(sources.filter_map(|operand| match operand.source {
                mugo_isa::Source::Register(channel) if channel.register() >= Register::X0 => {
                    Some(channel)
                }
                _ => None,
            }));
        }
    }
    assert!((1..=3).contains(&spares.len()), "{spares:?}");
}
