//! Property tests that try the same cases every time.

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};

fn from_environment(name: &str) -> Option<u64> {
    let value = std::env::var(name).ok()?;
    Some(
        value
            .parse()
            .unwrap_or_else(|_| panic!("{name} must be a whole number, not {value:?}")),
    )
}

/// How many cases to try: `MUGO_CASES`, or else the test's own number.
pub fn case_count(default: u32) -> u32 {
    from_environment("MUGO_CASES").map_or(default, |count| count as u32)
}

/// `MUGO_SEED`, or else 0.
pub fn seed() -> u64 {
    from_environment("MUGO_SEED").unwrap_or(0)
}

/// Tries a property on [`case_count`] values, and panics with the smallest that it fails for.
#[track_caller]
pub fn check<S: Strategy>(
    cases: u32,
    strategy: S,
    property: impl Fn(S::Value) -> Result<(), String>,
) {
    let mut runner = TestRunner::new(Config {
        cases: case_count(cases),
        rng_seed: RngSeed::Fixed(seed()),
        failure_persistence: None,
        max_shrink_iters: 20_000,
        max_shrink_time: 120_000,
        ..Config::default()
    });
    match runner.run(&strategy, |value| {
        property(value).map_err(TestCaseError::fail)
    }) {
        Ok(()) => {}
        Err(TestError::Fail(why, smallest)) => panic!("{why}\nfor {smallest:?}"),
        Err(error) => panic!("{error}"),
    }
}
