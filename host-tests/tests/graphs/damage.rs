//! The stored form: a sample of it, and what damage to it can do.

use fastrand::Rng;
use mugo_host::Shader;
use mugo_host::graph::Outline;
use mugo_isa::build;
use mugo_pipeline::internal::format;
use mugo_pipeline::{Frame, Graph, Plan};
use mugo_vm::{Binding, Slice, Status};

/// Built from `data/graph1/`, in version 1 of the format.
const SAMPLE: &[u8] = include_bytes!("../data/graph1/graph.mugo");

fn plan_of(file: &[u8]) -> Option<Vec<u32>> {
    let graph = Graph::parse(file).ok()?;
    let mut plan = vec![0; graph.load(&mut []).ok()?];
    graph.load(&mut plan).ok().map(|_| plan)
}

/// Runs for a bounded number of slices, with `meddle` given the arena between them.
fn draw(plan: &[u32], arena: &mut [u32], mut meddle: impl FnMut(&mut [u32])) -> Option<Vec<u32>> {
    let (plan, frame) = (Plan::open(plan).ok()?, Frame::new(4, 20).in_bands_of(0));
    let mut job = plan.start(frame, arena).ok()?;
    let (mut band, mut picture) = ([0; 32], Vec::new());
    job.set_fuel(100);
    for _ in 0..400 {
        let bindings = [Binding::read(&[3]), Binding::write(&mut band)];
        let status = job.run(&plan, arena, &bindings, Slice::cycles(2000)).ok()?;
        if !status.is_pending() {
            picture.extend(
                std::mem::take(&mut band)
                    .iter()
                    .take(4 * job.tile().height as usize),
            );
        }
        if status == Status::Done {
            return Some(picture);
        }
        meddle(arena);
    }
    None
}

#[test]
fn a_graph_in_version_1_keeps_its_meaning() {
    let (plan, mut arena) = (plan_of(SAMPLE).unwrap(), [0; 4096]);
    // A tree of 15 records adds `gain` for each to what the last frame has left.
    for total in [45, 90, 135] {
        let expected: Vec<_> = (0..80).map(|at| total | (at / 4) << 8).collect();
        assert_eq!(draw(&plan, &mut arena, |_| {}), Some(expected));
    }
}

#[test]
fn its_images_and_buffers_keep_their_names() {
    let shader = Shader::from_bytes(SAMPLE.to_vec()).unwrap();
    let resources = Outline::of(&shader).unwrap().resources(4, 20);
    assert!(resources.iter().map(|it| &it.0).eq(["total", "visits"]));
}

#[test]
fn a_plan_is_the_same_when_it_is_made_in_parts() {
    let (graph, whole) = (Graph::parse(SAMPLE).unwrap(), plan_of(SAMPLE).unwrap());
    for len in [1, 7, 64] {
        let mut part = vec![u32::MAX; len];
        for (first, expected) in (0..).step_by(len).zip(whole.chunks(len)) {
            let words = graph.load_part(first, &mut part, &mut [0; _], &mut || {});
            assert_eq!(
                (words, &part[..expected.len()]),
                (Ok(whole.len()), expected)
            );
        }
    }
}

#[test]
fn a_newer_version_is_refused_by_its_number() {
    let error = Shader::from_bytes(edited(|section| section[0] = 2)).unwrap_err();
    assert!(error.to_string().contains("format version 2"), "{error}");
}

/// The sample with another section, and a checksum to match.
fn edited(edit: impl FnOnce(&mut [u8])) -> Vec<u8> {
    let mut stub = build::Program::read(&mugo_isa::Program::parse(SAMPLE).unwrap()).unwrap();
    edit(stub.skipped_sections.get_mut(&format::TAG).unwrap());
    stub.to_file().unwrap()
}

fn hostile(rng: &mut Rng) -> u8 {
    [0, 1, 2, 3, 4, 0x7f, 0xff, rng.u8(..)][rng.usize(..8)]
}

#[test]
fn damaged_tables_are_refused_or_run_without_a_panic() {
    let graph = Graph::parse(SAMPLE).unwrap();
    let programs: usize = graph
        .programs()
        .map(|it| 4 + it.len().next_multiple_of(4))
        .sum();
    let (mut rng, mut outcomes) = (Rng::with_seed(1), [0; 3]);
    for _ in 0..3000 {
        let file = edited(|section| {
            for _ in 0..rng.u32(1..4) {
                section[rng.usize(4..section.len() - programs)] = hostile(&mut rng);
            }
        });
        let Some(plan) = plan_of(&file) else {
            outcomes[0] += 1;
            continue;
        };
        outcomes[1 + usize::from(draw(&plan, &mut [0; 4096], |_| {}).is_some())] += 1;
        if let Ok(shader) = Shader::from_bytes(file) {
            let outline = Outline::of(&shader).unwrap();
            assert!(outline.drawing().len() < 4096 && outline.memory_bytes(4, 20).is_ok());
        }
    }
    assert!(outcomes.iter().all(|&count| count > 10), "{outcomes:?}");
}

#[test]
fn a_damaged_plan_or_arena_gives_a_fault_or_a_wrong_picture_and_no_panic() {
    let (sound, mut rng, mut stopped) = (plan_of(SAMPLE).unwrap(), Rng::with_seed(2), 0);
    for round in 0..6000 {
        let mut plan = sound.clone();
        let mut damage = |words: &mut [u32], within: usize| {
            let (at, shift) = (rng.usize(..within), 8 * rng.u32(..4));
            words[at] = match rng.u8(..4) {
                0 => u32::MAX,
                _ => words[at] & !(0xff << shift) | u32::from(hostile(&mut rng)) << shift,
            };
        };
        let drawn = if round % 2 == 0 {
            (0..2).for_each(|_| damage(&mut plan, 220));
            draw(&plan, &mut [0; 4096], |_| {})
        } else {
            draw(&plan, &mut [0; 4096], |arena| damage(arena, 400))
        };
        stopped += u32::from(drawn.is_none());
    }
    assert!((100..5900).contains(&stopped), "{stopped}");
}
