//! `cargo xtask release-check`: the checks that are too slow for every commit.

mod archive;
mod installs;
mod systems;

use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

use crate::shell::{Run, announce, cargo, fresh_dir, root};
use crate::{bench, dist, figures, firmware, fuzz, panics, test};

/// A name, and a check that is given an empty folder outside the sources.
type Part = (&'static str, fn(&Path) -> Result<()>);

/// Those that run when none is named.
const USUAL: &[Part] = &[
    ("demo", |_| dist::demo()),
    ("archive", archive::check),
    ("path", installs::from_path),
    ("git", installs::from_git),
    ("packages", installs::from_packages),
    ("systems", |_| systems::check()),
    ("panics", |_| panics::check_all()),
    ("costs", |_| figures::check_costs()),
    // The parts that do not go by the clock.
    ("bench", |_| {
        bench::run(&["native", "wasmi", "load", "flash", "growth"])
    }),
    ("limits", |_| bench::run(&["limits"])),
    // A long test replays what this has found on the boards.
    ("fuzz", |_| fuzz::run(None, FUZZ_SECONDS)),
    ("long", |_| long_tests(false)),
];
const WHEN_NAMED: &[Part] = &[("exhaustive", |_| long_tests(true))];

/// For each target.
pub const FUZZ_SECONDS: u32 = 20;

/// The test programs whose long tests try every float, or every Q16.16 number, or nearly.
const EXHAUSTIVE: [&str; 3] = ["narrow_numbers", "numerics", "soft_floats"];

/// Runs the parts of these names, or the usual ones. One that fails does not stop the others.
pub fn run(names: &[&str]) -> Result<()> {
    let mut summary = Vec::new();
    let mut failed = Vec::new();
    for (name, check) in chosen(names)? {
        announce(format_args!("release-check: {name}"));
        let start = Instant::now();
        let outcome = in_scratch_folder(check);
        let seconds = start.elapsed().as_secs();
        let verdict = if outcome.is_ok() { "ok" } else { "FAILED" };
        let (minutes, seconds) = (seconds / 60, seconds % 60);
        let mut line = format!("{name:<12}{minutes:>3}:{seconds:02}  {verdict}");
        if let Err(error) = outcome {
            line += &format!(": {error:#}");
            failed.push(name);
        }
        announce(&line);
        summary.push(line);
    }
    println!("\n{}", summary.join("\n"));
    ensure!(
        failed.is_empty(),
        "these parts failed: {}",
        failed.join(" ")
    );
    Ok(())
}

fn chosen(names: &[&str]) -> Result<Vec<Part>> {
    let all = || USUAL.iter().chain(WHEN_NAMED).copied();
    let find = |name: &&str| {
        all().find(|part| part.0 == *name).with_context(|| {
            let known: Vec<_> = all().map(|part| part.0).collect();
            format!("there is no part `{name}`, only {}", known.join(", "))
        })
    };
    match names {
        [] => Ok(USUAL.to_vec()),
        _ => names.iter().map(find).collect(),
    }
}

fn in_scratch_folder(check: fn(&Path) -> Result<()>) -> Result<()> {
    // A space and a comma are what break a launcher script and QEMU's options.
    let folder = env::temp_dir().join(format!("mugo check,{}", std::process::id()));
    fresh_dir(&folder)?;
    let outcome = check(&folder);
    fs::remove_dir_all(&folder)?;
    outcome
}

/// Runs the tests that are marked `ignore`. Only the programs that have some are built.
fn long_tests(exhaustive: bool) -> Result<()> {
    let mut grep = Command::new("git");
    grep.args(["grep", "--files-with-matches", r"^ *#\[ignore", "*.rs"]);
    let files = grep.current_dir(root()).read()?;
    let programs = files.lines().map(test_program);
    let mut programs = programs.collect::<Result<Vec<_>>>()?;
    programs.dedup();
    programs.retain(|name| EXHAUSTIVE.contains(name) == exhaustive);

    // Some look into the images of the real boards.
    firmware::build_all()?;
    cargo("test --locked --release --workspace --no-fail-fast")
        .args(programs.iter().flat_map(|name| ["--test", name]))
        .args(["--", "--ignored"])
        .envs(test::environment()?)
        .run()
}

/// The name of the test program that a file is part of.
fn test_program(file: &str) -> Result<&str> {
    let Some((_, within)) = file.split_once("/tests/") else {
        bail!("{file} has a long test, which belongs in its crate's folder `tests`");
    };
    Ok(within.split(['/', '.']).next().unwrap_or(within))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_belongs_to_the_program_that_is_named_for_it_or_its_top_folder() {
        let program = |file| test_program(file).ok();
        assert_eq!(program("host-tests/tests/text.rs"), Some("text"));
        assert_eq!(program("vm/tests/language/half/a.rs"), Some("language"));
        assert_eq!(program("vm/src/tests.rs"), None);
    }

    #[test]
    fn the_exhaustive_tests_run_only_when_named() {
        let has_them = |names| chosen(names).unwrap().iter().any(|it| it.0 == "exhaustive");
        assert!(!has_them(&[]) && has_them(&["git", "exhaustive"]));
        assert!(chosen(&["git", "gti"]).is_err());
    }
}
