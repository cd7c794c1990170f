//! Every emulated board gives the model's bits. These need QEMU and the firmware:
//! `cargo xtask with -- cargo test -p mugo-host-tests`.

use mugo_host::board::{self, BOARDS, Connection, Error, Options, Reason};
use mugo_host_tests::generate::Cases;
use mugo_host_tests::{Case, Launch, OutOfFuel, Outcome, compare};
use mugo_host_tests::{forms, host, idioms, known, model, seeded, sweeps, write};
use proptest::strategy::Strategy;

/// Room for an interrupt, and for a path that the tests did not take.
const SPARE_STACK_BYTES: u32 = 256;

/// A running board.
struct Board {
    kind: &'static board::Board,
    connection: Connection,
}

impl Board {
    fn start(kind: &'static board::Board) -> Self {
        let connection = Connection::emulate(kind, &Options::default());
        let connection = connection.unwrap_or_else(|error| panic!("{}: {error}", kind.name));
        Self { kind, connection }
    }

    fn all() -> Vec<Self> {
        BOARDS.iter().map(Self::start).collect()
    }

    fn run(&mut self, case: &Case) -> Result<Outcome, Error> {
        // A rule of the case alone, so that a failure repeats.
        self.run_in_slices(case, [None, Some(1), Some(700)][case.file().len() % 3])
    }

    fn run_in_slices(&mut self, case: &Case, cycles: Option<u32>) -> Result<Outcome, Error> {
        let mut work = host::work(case).expect("no points");
        work.slice = cycles;
        match self.connection.run(&work) {
            Ok(outcome) => Ok(Ok(host::output(case, outcome))),
            Err(Error::Refused {
                reason: Reason::FAULT,
                text,
            }) if text.contains("fuel") => Ok(Err(OutOfFuel)),
            Err(error @ Error::Refused { .. }) => Err(error),
            Err(error) => {
                // Or else every smaller case would fail too, and the failure would shrink to nothing.
                *self = Self::start(self.kind);
                Err(error)
            }
        }
    }

    fn assert_stack_has_room(&mut self) {
        let stack = self.connection.stack().unwrap();
        assert!(
            stack.peak_bytes + SPARE_STACK_BYTES <= stack.size_bytes,
            "{}: {stack:?}",
            self.kind.name
        );
    }
}

/// Runs a case on all boards at once, compares, and names those that had no room for it.
fn agree_with_model(boards: &mut [Board], case: &Case) -> Result<Vec<&'static str>, String> {
    let (expected, results) = std::thread::scope(|scope| {
        let runs: Vec<_> = boards
            .iter_mut()
            .map(|board| scope.spawn(|| (board.kind.name, board.run(case))))
            .collect();
        let expected = model::run(case);
        (
            expected,
            runs.into_iter()
                .map(|run| run.join().unwrap())
                .collect::<Vec<_>>(),
        )
    });
    let mut too_small = Vec::new();
    for (name, result) in results {
        match result {
            Ok(found) => compare(&expected, &found).map_err(|why| format!("on {name}: {why}"))?,
            Err(error) if error.is_out_of_memory() && error.to_string().contains("bytes") => {
                too_small.push(name)
            }
            Err(error) => return Err(format!("on {name}: {error}")),
        }
    }
    Ok(too_small)
}

/// Gives how many of the cases each board had no room for.
fn random_programs(cases: u32, size: Cases) -> Vec<(&'static str, u32)> {
    let state = std::cell::RefCell::new((Board::all(), Vec::new()));
    let for_boards = size.prop_filter("boards draw no points", |case| host::work(case).is_some());
    seeded::check(cases, for_boards, |case| {
        let (boards, refusals) = &mut *state.borrow_mut();
        refusals.extend(agree_with_model(boards, &case)?);
        Ok(())
    });
    let (mut boards, refusals) = state.into_inner();
    boards.iter_mut().for_each(Board::assert_stack_has_room);
    let count = |name| refusals.iter().filter(|&&refused| refused == name).count() as u32;
    boards
        .iter()
        .map(|board| (board.kind.name, count(board.kind.name)))
        .collect()
}

#[test]
fn most_small_random_programs_fit_and_give_the_models_bits() {
    let cases = seeded::case_count(120);
    for (name, refused) in random_programs(cases, Cases::Small) {
        println!("{name} had no room for {refused} of {cases}");
        assert!(
            refused <= cases / 3,
            "{name} had no room for {refused} of {cases}"
        );
    }
}

#[test]
fn large_random_programs_give_the_models_bits_or_are_refused_for_their_size() {
    let refusals = random_programs(12, Cases::Large);
    assert!(
        refusals.iter().any(|&(_, refused)| refused > 0),
        "{refusals:?}"
    );
    assert!(
        refusals.iter().any(|&(_, refused)| refused == 0),
        "{refusals:?}"
    );
}

#[test]
#[ignore = "takes minutes; for release checks"]
fn many_more_random_programs_give_the_models_bits() {
    random_programs(2000, Cases::Small);
}

#[test]
fn every_form_of_every_operation_gives_the_models_bits_on_edge_values() {
    every_form(8);
}

#[test]
#[ignore = "takes minutes; for release checks"]
fn every_form_of_every_operation_gives_the_models_bits_on_all_pairs_of_edge_values() {
    every_form(forms::SIDE);
}

fn every_form(rows: u32) {
    let mut boards = Board::all();
    for batch in forms::batches(rows) {
        check_batch(&mut boards, &batch);
    }
    boards.iter_mut().for_each(Board::assert_stack_has_room);
}

/// A board that has no room for the batch gets it by halves.
fn check_batch(boards: &mut [Board], batch: &forms::Batch) {
    let mut too_small = Vec::new();
    let check = |case: &Case| agree_with_model(boards, case).map(|names| too_small = names);
    batch
        .check(true, check)
        .unwrap_or_else(|why| panic!("{why}"));
    for board in boards
        .iter_mut()
        .filter(|it| too_small.contains(&it.kind.name))
    {
        for half in batch.halves().expect("one form fits every board") {
            check_batch(std::slice::from_mut(board), &half);
        }
    }
}

#[test]
fn fused_pairs_and_transfers_give_the_models_bits() {
    let mut boards = Board::all();
    for case in idioms::cases() {
        let too_small = agree_with_model(&mut boards, &case);
        assert_eq!(too_small, Ok(Vec::new()), "for {case:?}");
    }
}

#[test]
fn swept_operations_give_the_models_bits_all_over_their_ranges() {
    let mut boards = Board::all();
    for (line, case) in sweeps::cases() {
        assert_eq!(agree_with_model(&mut boards, &case), Ok(vec![]), "{line}");
    }
}

/// The fuzzer runs on the PC, where it cannot reach the boards' assembly.
#[test]
#[ignore = "takes minutes; for release checks"]
fn programs_from_the_fuzzers_corpus_give_the_models_bits() {
    use mugo_fuzz::{rows, run};
    let most = seeded::case_count(400) as usize;
    let (of_rows, of_run) = (rows::TARGET.sample(most), run::TARGET.sample(most));
    let of_rows = of_rows.iter().filter_map(|input| rows::case(input));
    let cases = of_rows.chain(of_run.iter().filter_map(|input| run::case(input)));
    let (mut boards, mut programs, mut runs) = (Board::all(), 0, 0);
    for case in cases.filter(|case| host::work(case).is_some()) {
        // Waves of another size count their fuel differently, and the model has finished.
        let case = Case {
            fuel: 10_000,
            ..case
        };
        let too_small = agree_with_model(&mut boards, &case)
            .unwrap_or_else(|why| panic!("{why}\nfor {case:?}"));
        (programs, runs) = (programs + 1, runs + boards.len() - too_small.len());
    }
    println!("{programs} programs made {runs} runs on boards");
    assert!(2 * runs > programs * boards.len());
}

#[test]
fn each_known_listing_gives_its_bits() {
    let listings = known::listings();
    for mut board in Board::all() {
        for known in &listings {
            known.assert_gave(board.kind.name, board.run(&known.case).unwrap());
        }
    }
}

#[test]
fn fuel_runs_out_at_the_same_count_as_in_the_model() {
    let mut boards = Board::all();
    let cases = (0..).map(|seed| Case {
        fuel: 1 + seed as u32 % 4,
        ..Cases::Small.with_seed(seed)
    });
    // A board may run a program that can be regrouped in narrower waves, which count less.
    let exact =
        |case: &Case| host::work(case).is_some() && !model::survey::may_regroup(&case.program);
    let mut stopped = 0;
    for case in cases.filter(exact).take(30) {
        agree_with_model(&mut boards, &case).unwrap_or_else(|why| panic!("{why}\nfor {case:?}"));
        stopped += u32::from(model::run(&case).is_err());
    }
    assert!(stopped >= 3, "only {stopped} ran out of fuel");
}

/// An engine hands the last jump back to the portable code, which must get its turn.
#[test]
fn fuel_runs_out_in_slices_of_one_cycle() {
    let program = write::assemble(".group 16\nloop\nADD_INT R0.x, R0.x, 1\nendloop");
    let mut case = Case::new(program, Launch::Groups([1, 1, 1]));
    case.fuel = 5;
    for mut board in Board::all() {
        let outcome = board.run_in_slices(&case, Some(1)).unwrap();
        assert_eq!(outcome, Err(OutOfFuel), "{}", board.kind.name);
    }
}
