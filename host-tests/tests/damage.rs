//! No bytes, and no damage to a program, a plan or an arena, make the VM panic, hang or write
//! outside its memory. The runner keeps guard words round all that it gives the VM.

use crc::{CRC_32_ISO_HDLC, Crc};
use fastrand::Rng;
use mugo_host_tests::generate::{self, Cases, values};
use mugo_host_tests::vm::{self, Arena, Schedule, Stop};
use mugo_host_tests::{Case, Launch, Memory, seeded};
use mugo_isa::build::Program;
use mugo_vm::Plan;
use proptest::collection::vec;
use proptest::prelude::*;
use std::cell::Cell;
use std::ops::ControlFlow;

const PREAMBLE_BYTES: usize = 16;

/// A file of these sections, with the length and the checksum that get it past the first checks.
fn seal(sections: &[u8]) -> Vec<u8> {
    let length = (PREAMBLE_BYTES + sections.len()) as u32;
    let crc = Crc::<u32>::new(&CRC_32_ISO_HDLC).checksum(sections);
    [
        b"MUGO",
        &1u32.to_le_bytes(),
        &length.to_le_bytes(),
        &crc.to_le_bytes(),
        sections,
    ]
    .concat()
}

/// If the file verifies, runs it on the inputs of `original` that still suit it, and compares with
/// the model. Says whether it did verify.
fn runs_as_the_model_says(file: &[u8], original: &Case) -> Result<bool, String> {
    let Some(verified) = mugo_vm::Program::parse(file)
        .ok()
        .and_then(|p| p.verify().ok())
    else {
        return Ok(false);
    };
    let program = Program::read(verified.program()).map_err(|e| format!("it verifies, but {e}"))?;
    let same_stage = program.header.stage == original.program.header.stage;
    let launch = match original.launch {
        _ if same_stage => original.launch.clone(),
        Launch::Groups(_) => Launch::Grid(3, 2),
        _ => Launch::Groups([2, 1, 1]),
    };
    let memory = |(slot, binding): (usize, &mugo_isa::build::Binding)| match original
        .program
        .bindings
        .get(slot)
    {
        Some(old) if same_stage && old.kind == binding.kind => original.memories[slot].clone(),
        _ => Memory::default(),
    };
    let mutant = Case {
        memories: program.bindings.iter().enumerate().map(memory).collect(),
        presets: original.presets.clone(),
        fuel: 100,
        ..Case::new(program.clone(), launch)
    };
    let check = |case: &Case| vm::agrees_with_model(case, &[Schedule::PORTABLE, Schedule::PLAIN]);
    if check(&mutant).is_ok() {
        return Ok(true);
    }
    let smallest = generate::shrink(mutant, |case| check(case).is_err());
    Err(format!(
        "{}\nfor the mutant {smallest:?}",
        check(&smallest).unwrap_err()
    ))
}

fn rng() -> impl Strategy<Value = Rng> {
    any::<u64>().prop_map(Rng::with_seed).no_shrink()
}

/// Makes sure that a test gets past the checks in front of what it is meant to reach.
#[track_caller]
fn assert_some(count: &Cell<u32>, tries: u32, what: &str) {
    assert!(
        count.get() >= tries / 20,
        "only {} of {tries} {what}",
        count.get()
    );
}

#[test]
fn arbitrary_bytes_are_refused() {
    seeded::check(2000, vec(any::<u8>(), 0..200), |bytes| {
        for file in [seal(&bytes), [b"MUGO", &bytes[..]].concat(), bytes] {
            if mugo_vm::Program::parse(&file).is_ok_and(|program| program.verify().is_ok()) {
                return Err(format!("{file:x?} verifies"));
            }
        }
        Ok(())
    });
}

#[test]
fn a_file_that_is_cut_short_or_has_a_bit_flipped_is_refused() {
    let file = Cases::Small.with_seed(1).file();
    assert_eq!(seal(&file[PREAMBLE_BYTES..]), file);
    for at in 0..file.len() {
        let mut flipped = file.clone();
        flipped[at] ^= 1 << (at % 8);
        assert!(
            mugo_vm::Program::parse(&flipped).is_err(),
            "byte {at} is unchecked"
        );
        assert!(
            mugo_vm::Program::parse(&file[..at]).is_err(),
            "{at} bytes are enough"
        );
    }
}

fn mutate_bytes(bytes: &mut Vec<u8>, rng: &mut Rng) {
    // The header decides the most, and is small.
    let end = if rng.u8(..6) == 0 { 32 } else { bytes.len() };
    let at = rng.usize(..end.min(bytes.len()));
    match rng.u8(..12) {
        0..5 => bytes[at] ^= 1 << rng.u8(..8),
        5..7 => bytes[at] = rng.u8(..),
        7 => bytes[at] = [0, 0x7f, 0x80, 0xff][rng.usize(..4)],
        8 | 9 => bytes[at] = bytes[rng.usize(..bytes.len())],
        10 => bytes.insert(at, rng.u8(..)),
        _ => bytes.truncate(at + 1),
    }
}

fn mutated_bytes(cases: u32) {
    const MUTANTS: u32 = 20;
    let verified = Cell::new(0);
    seeded::check(cases, rng(), |mut rng| {
        let case = Cases::Small.with_seed(rng.u64(..));
        let file = case.file();
        for _ in 0..MUTANTS {
            let mut sections = file[PREAMBLE_BYTES..].to_vec();
            for _ in 0..rng.u8(1..=3) {
                mutate_bytes(&mut sections, &mut rng);
            }
            let ran = runs_as_the_model_says(&seal(&sections), &case)?;
            verified.update(|count| count + u32::from(ran));
        }
        Ok(())
    });
    assert_some(
        &verified,
        seeded::case_count(cases) * MUTANTS,
        "mutants verify",
    );
}

#[test]
fn a_program_with_bytes_changed_is_refused_or_runs_as_the_model_says() {
    mutated_bytes(400);
}

#[test]
#[ignore = "takes minutes; for release checks"]
fn many_more_programs_with_bytes_changed_are_refused_or_run_as_the_model_says() {
    mutated_bytes(20_000);
}

#[test]
fn a_program_with_instructions_moved_is_refused_or_runs_as_the_model_says() {
    let verified = Cell::new(0);
    seeded::check(1500, rng(), |mut rng| {
        let case = Cases::Small.with_seed(rng.u64(..));
        let mut program = case.program.clone();
        let code = &mut program.code;
        for _ in 0..rng.u8(1..=3) {
            let [from, to] = [(); 2].map(|()| rng.usize(..code.len()));
            match rng.u8(..3) {
                0 => code.swap(from, to),
                1 => code.insert(to, code[from].clone()),
                _ => _ = code.remove(from),
            }
        }
        let ran = runs_as_the_model_says(&program.to_file().unwrap(), &case)?;
        verified.update(|count| count + u32::from(ran));
        Ok(())
    });
    assert_some(&verified, seeded::case_count(1500), "mutants verify");
}

fn damage(words: &mut [u32], rng: &mut Rng) {
    // Sizes and counters are at the start.
    let end = if rng.u8(..3) == 0 { 48 } else { words.len() };
    if let Some(word) = words.get_mut(rng.usize(..end.max(1))) {
        *word = match rng.u8(..5) {
            0 | 1 => *word ^ 1 << rng.u8(..32),
            2 => word.wrapping_add_signed(rng.i32(-4..=4)),
            3 => values::integer(rng),
            _ => values::oddity(rng),
        };
    }
}

/// Damage can make a job endless. What must hold is that each slice ends.
fn in_slices() -> impl Strategy<Value = Schedule> {
    (Schedule::any(), 1..3000u32)
        .prop_map(|(schedule, cycles)| Schedule {
            cycles: Some(cycles),
            ..schedule
        })
        .no_shrink()
}

fn give_up_after(
    mut slices: u32,
    mut each: impl FnMut(&mut [u32]),
) -> impl FnMut(&mut [u32]) -> ControlFlow<()> {
    move |arena| {
        each(arena);
        slices -= 1;
        if slices == 0 {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}

#[test]
fn a_damaged_plan_is_refused_or_stays_inside_its_memory() {
    const COPIES: u32 = 20;
    let started = Cell::new(0);
    seeded::check(
        300,
        (Cases::Small.no_shrink(), in_slices(), rng()),
        |(case, schedule, mut rng)| {
            let sound = vm::load(&case.file(), 0);
            for _ in 0..COPIES {
                let mut words = sound.clone();
                for _ in 0..rng.u8(1..=3) {
                    damage(&mut words, &mut rng);
                }
                if let Ok(plan) = Plan::open(&words) {
                    let end = vm::run_plan(&case, &plan, schedule, give_up_after(300, |_| {}));
                    started
                        .update(|count| count + u32::from(!matches!(end, Err(Stop::Refused(_)))));
                }
            }
            Ok(())
        },
    );
    assert_some(
        &started,
        seeded::case_count(300) * COPIES,
        "damaged plans start",
    );
}

#[test]
fn a_plan_that_is_cut_short_is_refused() {
    let words = vm::load(&Cases::Small.with_seed(2).file(), 0);
    assert!((0..words.len()).all(|length| Plan::open(&words[..length]).is_err()));
}

#[test]
fn a_job_whose_arena_is_damaged_between_slices_stays_inside_its_memory() {
    let harmed = Cell::new(0);
    seeded::check(
        2000,
        (Cases::Small.no_shrink(), in_slices(), rng()),
        |(case, schedule, mut rng)| {
            let words = vm::load(&case.file(), 0);
            let plan = Plan::open(&words).unwrap();
            let schedule = Schedule {
                arena: Arena::Stated,
                ..schedule
            };
            let (hits, wipe) = (rng.usize(1..20), rng.u8(..8) == 0);
            let vandal = give_up_after(300, |arena| match wipe {
                true => arena.fill_with(|| values::oddity(&mut rng)),
                false => (0..hits).for_each(|_| damage(arena, &mut rng)),
            });
            let end = vm::run_plan(&case, &plan, schedule, vandal);
            harmed.update(|count| {
                count + u32::from(end.ok() != vm::run(&case, Schedule::PLAIN).ok())
            });
            Ok(())
        },
    );
    assert_some(&harmed, seeded::case_count(2000), "jobs were harmed");
}
