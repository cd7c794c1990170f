//! Whatever the verifier accepts can be loaded and run: each slice ends, nothing outside the VM's
//! memory is written, and the result is the model's however the job is sliced, tiled or regrouped.
//!
//! The input is a byte for each choice of the caller's, and a program file, whose length and
//! checksum are put right here.

use crate::Target;
use crate::file::resealed;
use crate::input::Input;
use fastrand::Rng;
use mugo_host_tests::generate::{Cases, values};
use mugo_host_tests::model::{self, Observer, Wave};
use mugo_host_tests::vm::{self, Arena, Schedule, Stop};
use mugo_host_tests::{Case, Launch, Memory, OutOfFuel, Outcome, compare};
use mugo_isa::build::{Binding, Program};
use mugo_isa::{BindingKind, Format, Stage};
use mugo_vm::{Fault, Plan};
use std::ops::ControlFlow;

/// The target.
pub const TARGET: Target = Target {
    name: "run",
    check,
    seeds,
};

/// The bytes before the file.
const CHOICES: usize = 8;
const FUEL: u32 = 40;

// A valid program may take any time. One that needs more than this is not compared.
const MAX_ARENA_WORDS: usize = 1 << 16;
const MAX_SLICES: u32 = 2000;
const MAX_GROUP: u32 = 128;
const MAX_INSTRUCTIONS: u32 = 3000;

fn check(input: &[u8]) -> bool {
    let Some((mut case, file, mut schedule)) = read(input) else {
        return false;
    };
    let words = vm::load(&file, schedule.dirt);
    let plan = Plan::open(&words).expect("a plan that was loaded opens");
    if plan.max_arena_words().max(plan.arena_words()) > MAX_ARENA_WORDS {
        return false;
    }
    let expected = modelled(&case).filter(|_| !has_variants(&file));
    match (&expected, schedule.arena) {
        // Waves of another size count their fuel differently.
        (Some(Ok(_)), Arena::Percent(_)) => case.fuel = u32::MAX,
        _ => schedule.arena = Arena::Stated,
    }
    let mut slices = 0..MAX_SLICES;
    let between_slices = |_: &mut [u32]| match slices.next() {
        Some(_) => ControlFlow::Continue(()),
        None => ControlFlow::Break(()),
    };
    let found = match vm::run_plan(&case, &plan, schedule, between_slices) {
        Ok(output) => Ok(output),
        Err(Stop::Fault(Fault::OutOfFuel { .. })) => Err(OutOfFuel),
        Err(Stop::Abandoned) => return false,
        Err(stop) => panic!("the VM stopped with {stop:?}\nfor {case:?}"),
    };
    let check = |expected| {
        compare(&expected, &found)
            .unwrap_or_else(|why| panic!("{why} with {schedule:?}\nfor {case:?}"))
    };
    expected.map(check).is_some()
}

/// The first program of an input with all that is bound to it, if the model soon finishes it.
pub fn case(input: &[u8]) -> Option<Case> {
    let (case, ..) = read(input)?;
    matches!(modelled(&case), Some(Ok(_))).then_some(case)
}

fn read(input: &[u8]) -> Option<(Case, Vec<u8>, Schedule)> {
    let (choices, file) = input.split_at_checked(CHOICES)?;
    let (choices, file) = (&mut Input(choices), resealed(file));
    let verified = mugo_vm::Program::parse(&file).ok()?.verify().ok()?;
    let program = Program::read(verified.program()).expect("a program that verifies decodes");

    let rng = &mut Rng::with_seed(choices.u8().into());
    let [across, down] = choices.pick(&[[1, 1], [2, 1], [3, 2], [9, 3], [17, 5]]);
    let point = |_| [(); 3].map(|()| f32::from_bits(values::of_type(rng, b'f')));
    let launch = match (program.header.stage, choices.u8() % 8) {
        (Stage::Pixel, 7) => Launch::Points((0..across).map(point).collect()),
        (Stage::Pixel, _) => Launch::Grid(across, down),
        _ => Launch::Groups([across.min(3), down.min(2), 1]),
    };
    let memories = (program.bindings.iter()).map(|binding| memory(binding, &launch, rng));
    let case = Case {
        memories: memories.collect(),
        fuel: FUEL,
        ..Case::new(program, launch)
    };
    let schedule = Schedule {
        portable: choices.u8() % 2 == 1,
        cycles: Some(choices.pick(&[20_000, 2000, 150, 1])),
        tile: choices.pick(&[None, Some(64)]),
        arena: choices.pick(&[Arena::Stated, Arena::Percent(0), Arena::Percent(100)]),
        dirt: choices.u8().into(),
    };
    Some((case, file, schedule))
}

/// Something of the binding's kind and of any size, or now and then nothing.
fn memory(binding: &Binding, launch: &Launch, rng: &mut Rng) -> Memory {
    let format = Format::ALL[rng.usize(..Format::ALL.len())];
    let [width, height, _] = launch.extent();
    let mut memory = match binding.kind {
        _ if rng.u8(..16) == 0 => return Memory::default(),
        BindingKind::Export(_) => return Memory::target(width, height, format),
        BindingKind::Image { .. } => Memory::target(rng.u32(1..6), rng.u32(1..4), format),
        _ => Memory::write(vec![0; [1, 7, 64, 300][rng.usize(..4)]]),
    };
    memory.words = values::mixture(rng, memory.words.len());
    memory.writable = matches!(
        binding.kind,
        BindingKind::Buffer { writable: true } | BindingKind::Image { writable: true, .. }
    );
    memory
}

/// The model knows none, and nothing makes one compute what its general program does.
fn has_variants(file: &[u8]) -> bool {
    mugo_isa::Program::parse(file).is_ok_and(|program| program.variants().next().is_some())
}

fn modelled(case: &Case) -> Option<Outcome> {
    struct Count(u32);

    impl Observer for Count {
        fn instruction(&mut self, _: &Wave, _: usize) {
            self.0 += 1;
        }

        fn has_seen_enough(&self) -> bool {
            self.0 > MAX_INSTRUCTIONS
        }
    }

    let group: u32 = case.program.header.group.map(u32::from).iter().product();
    let mut count = Count(0);
    let outcome = (group <= MAX_GROUP).then(|| model::observe(case, &mut count));
    outcome.filter(|_| !count.has_seen_enough())
}

fn seeds() -> Vec<Vec<u8>> {
    let generated = (0..100).map(|seed| Cases::Small.with_seed(seed).file());
    let files = generated.chain(crate::file::assembled_examples());
    let mut rng = Rng::with_seed(0);
    let seed = |file| [(0..CHOICES).map(|_| rng.u8(..)).collect(), file].concat();
    files.map(seed).collect()
}
