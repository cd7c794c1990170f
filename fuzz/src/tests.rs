//! The targets without libFuzzer. These are unit tests, so that `cargo test` links no binaries.

use crate::*;

const TARGETS: [Target; 7] = [
    assembler::TARGET,
    file::TARGET,
    link::TARGET,
    maps::TARGET,
    rows::TARGET,
    run::TARGET,
    store::TARGET,
];

#[test]
fn most_seeds_reach_what_their_target_is_about() {
    for target in TARGETS {
        let seeds = (target.seeds)();
        let reached = seeds.iter().filter(|seed| (target.check)(seed)).count();
        let (name, count) = (target.name, seeds.len());
        println!("{name}: {reached} of {count}");
        assert!(4 * reached > 3 * count, "{name}: {reached} of {count}");
    }
}

#[test]
fn what_was_once_found_stays_fixed() {
    let mut replayed = 0;
    for target in TARGETS {
        for path in target.finds() {
            target.replay(&path);
            replayed += 1;
        }
    }
    assert_eq!(replayed, files(&repository().join("fuzz/finds")).len());
}
