//! The model, the portable rows and the tuned rows agree, however a job is run.

use mugo_host_tests::generate::Cases;
use mugo_host_tests::model::survey;
use mugo_host_tests::vm::{self, Schedule};
use mugo_host_tests::{Case, OutOfFuel, compare, forms, host, model, seeded, sweeps};
use mugo_vm::{Plan, Program};
use proptest::prelude::*;

fn agree_under_any_schedule(cases: u32, size: Cases) {
    seeded::check(
        cases,
        (size, [Schedule::any(), Schedule::any()]),
        |(case, schedules)| vm::agrees_with_model(&case, &schedules),
    );
}

#[test]
fn random_programs_give_the_models_bits_on_portable_and_tuned_rows() {
    seeded::check(400, Cases::Large, |case| {
        vm::agrees_with_model(&case, &[Schedule::PORTABLE, Schedule::PLAIN])
    });
}

#[test]
fn slices_tiles_and_arena_sizes_change_nothing() {
    agree_under_any_schedule(1500, Cases::Small);
    agree_under_any_schedule(150, Cases::Large);
}

#[test]
#[ignore = "takes minutes; for release checks"]
fn slices_tiles_and_arena_sizes_change_nothing_in_many_more_programs() {
    agree_under_any_schedule(20_000, Cases::Large);
}

#[test]
fn every_form_of_every_operation_gives_the_models_bits_on_edge_values() {
    for batch in forms::batches(forms::SIDE) {
        let check =
            |case: &Case| vm::agrees_with_model(case, &[Schedule::PORTABLE, Schedule::PLAIN]);
        batch
            .check(false, check)
            .unwrap_or_else(|why| panic!("{why}"));
    }
}

#[test]
fn swept_operations_give_the_models_bits_all_over_their_ranges() {
    for (line, case) in sweeps::cases() {
        let schedules = [Schedule::PORTABLE, Schedule::PLAIN];
        assert_eq!(vm::agrees_with_model(&case, &schedules), Ok(()), "{line}");
    }
}

#[test]
fn fused_pairs_and_transfers_give_the_models_bits() {
    for case in mugo_host_tests::idioms::cases() {
        vm::agrees_with_model(&case, &[Schedule::PORTABLE, Schedule::PLAIN])
            .unwrap_or_else(|why| panic!("{why}\nfor {case:?}"));
    }
}

#[test]
fn fuel_runs_out_at_the_same_count_as_in_the_model() {
    let schedule = Schedule::any().prop_map(|schedule| Schedule {
        arena: vm::Arena::Stated,
        ..schedule
    });
    seeded::check(
        1000,
        (Cases::Small, (1..8u32).no_shrink(), schedule),
        |(case, fuel, schedule)| vm::agrees_with_model(&Case { fuel, ..case }, &[schedule]),
    );
}

#[test]
fn the_host_gives_the_models_bits_on_all_cores() {
    let fuel = prop_oneof![Just(10_000), 1..8u32].no_shrink();
    seeded::check(200, (Cases::Large, fuel), |(case, fuel)| {
        let case = Case { fuel, ..case };
        let Some(work) = host::work(&case) else {
            return Ok(());
        };
        let found = match mugo_host::pc::run(&work) {
            Ok(outcome) => Ok(host::output(&case, outcome)),
            Err(error) if error.is_out_of_fuel() => Err(OutOfFuel),
            Err(error) => return Err(error.to_string()),
        };
        compare(&model::run(&case), &found)
    });
}

#[test]
fn the_vm_regroups_just_the_programs_that_the_manual_lets_it() {
    seeded::check(500, Cases::Small, |case| {
        let words = vm::load(&case.file(), 0);
        match Plan::open(&words).expect("a plan").can_regroup() {
            can if can == survey::may_regroup(&case.program) => Ok(()),
            can => Err(format!("can_regroup() is {can}")),
        }
    });
}

#[test]
fn a_plan_does_not_depend_on_what_its_buffer_held() {
    seeded::check(200, Cases::Large, |case| {
        let [one, other] = [1, 2].map(|dirt| vm::load(&case.file(), dirt));
        (one == other)
            .then_some(())
            .ok_or("the plans differ".into())
    });
}

#[test]
fn a_plan_that_is_loaded_in_parts_is_the_same_plan() {
    seeded::check(150, (Cases::Large, 1..12usize), |(case, parts)| {
        let file = case.file();
        let whole = vm::load(&file, 0);
        let program = Program::parse(&file).unwrap().verify().unwrap();
        let mut joined = vec![0xdead_beef; whole.len()];
        let len = whole.len().div_ceil(parts);
        for (first, part) in (0..).step_by(len).zip(joined.chunks_mut(len)) {
            let words = Plan::load_part(&program, first, part, &mut [u32::MAX; _], &mut || {});
            assert_eq!(words, whole.len());
        }
        (joined == whole)
            .then_some(())
            .ok_or("the plans differ".into())
    });
}
