//! A file that was written in format version 1 keeps its meaning. `data/version1.vliw` is its source.

use mugo_host_tests::vm::{self, Schedule};
use mugo_host_tests::write::register;
use mugo_host_tests::{Case, Launch, Memory, model};
use mugo_isa::build::{self, Program, Uniform};
use mugo_isa::{Component, File, Format, UniformType};

const FILE: &[u8] = include_bytes!("data/version1.mugo");

fn programs() -> [Program; 2] {
    let programs = File::parse(FILE).unwrap().programs();
    let programs: Vec<_> = programs.map(|p| Program::read(&p).unwrap()).collect();
    programs.try_into().unwrap()
}

#[test]
fn every_section_reads_as_it_was_written() {
    let [weigh, shade] = programs();
    assert_eq!([&weigh.name, &shade.name], ["weigh", "shade"]);
    let header = weigh.header;
    assert_eq!(
        (header.group, header.lanes, header.lds_bytes),
        ([4, 1, 1], 8, 16)
    );
    assert_eq!(weigh.bindings[1].name, "out");
    assert_eq!(
        weigh.uniforms,
        [Uniform::new("gain", 0, 0, UniformType::U32, vec![3])]
    );
    let x = |number| register(number).channel(Component::X);
    assert_eq!(weigh.live_in, [x(0), x(2)].into_iter().collect());
    assert_eq!(weigh.live_out, [x(3)].into_iter().collect());
    assert_eq!(weigh.table, [1, 20, 300, 4000]);
    assert_eq!(
        weigh.skipped_sections,
        [(0x8000, b"a note".to_vec())].into()
    );
}

#[test]
fn writing_its_programs_gives_the_same_bytes() {
    assert_eq!(build::write_file(&programs()).unwrap(), FILE);
}

#[test]
fn its_compute_program_gives_the_known_sums() {
    let [weigh, _] = programs();
    let mut case = Case::new(weigh, Launch::Groups([1; 3]));
    case.memories = vec![Memory::read(vec![3]), Memory::write(vec![0; 4])];
    case.presets = vec![(register(2).channel(Component::X), 5)];
    // The weights times 4, plus 5, are 9, 85, 1205 and 16005. Each gets its mirror image twice.
    for output in [model::run(&case), vm::run(&case, Schedule::PLAIN)].map(Result::unwrap) {
        assert_eq!(output.memories[1], [32_019, 2495, 1375, 0]);
        assert_eq!(output.probes[0].1, 32_019);
    }
}

#[test]
fn its_pixel_program_gives_the_known_colours() {
    let [_, shade] = programs();
    let mut case = Case::new(shade, Launch::Grid(3, 1));
    let ramp = Memory {
        words: [0.2f32, 1.0].map(f32::to_bits).to_vec(),
        ..Memory::target(2, 1, Format::R32)
    };
    case.memories = vec![Memory::target(3, 1, Format::Rgba8), ramp];
    // Green is 1/8, 3/8 and 5/8.
    for output in [model::run(&case), vm::run(&case, Schedule::PLAIN)].map(Result::unwrap) {
        assert_eq!(output.memories[0], [0xff00_2033, 0xff00_60ff, 0xff00_9f33]);
    }
}

#[test]
fn the_other_names_of_a_binding_read_as_they_were_written() {
    let program = mugo_isa::Program::parse(include_bytes!("data/names.mugo")).unwrap();
    assert!(program.other_names().eq([(0, "Sums"), (0, "total")]));
}
