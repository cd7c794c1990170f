//! `cargo xtask fuzz`: runs the targets in `fuzz/` under libFuzzer.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::setup::Cache;
use crate::shell::{Run, announce, cargo, list_dir, root, target_dir};

const CARGO_FUZZ: &str = "0.13.2";

/// Without a sanitizer it needs no nightly compiler. Dead code's counters would slow every run.
const BUILD: &str = "--sanitizer none --strip-dead-code --codegen-units 4";

/// An input that takes a minute counts as a hang.
const LIBFUZZER: &str = "-max_len=8192 -timeout=60 -verbosity=0 -print_final_stats=1";

/// Runs one target, or each, for so many seconds. A target writes its own seeds as it starts.
pub fn run(target: Option<&str>, seconds: u32) -> Result<()> {
    // To libFuzzer, 0 means for ever.
    ensure!(seconds > 0, "a target must run for at least 1 second");
    let folder = root().join("fuzz");
    let sources = list_dir(&folder.join("src/bin"))?;
    let mut names: Vec<&str> = (sources.iter())
        .filter_map(|path| path.file_stem()?.to_str())
        .collect();
    if let Some(target) = target {
        let known = names.join(", ");
        names.retain(|&name| name == target);
        ensure!(
            !names.is_empty(),
            "there is no fuzz target `{target}`; there are {known}"
        );
    }

    let cargo_fuzz = install()?;
    for name in names {
        announce(format_args!("fuzzing `{name}` for {seconds} s"));
        let dictionary = folder.join(format!("dictionaries/{name}.dict"));
        let dictionary = (dictionary.exists()).then(|| format!("-dict={}", dictionary.display()));
        Command::new(&cargo_fuzz)
            .args(["fuzz", "run", name])
            .args(BUILD.split(' '))
            .args(["--", &format!("-max_total_time={seconds}")])
            .args(LIBFUZZER.split(' '))
            .args(dictionary)
            .env("CARGO_TARGET_DIR", target_dir())
            // The folder has settings of its own for cargo.
            .current_dir(&folder)
            .run()
            .with_context(|| format!("any input that fails is in fuzz/artifacts/{name}"))?;
    }
    Ok(())
}

/// The program `cargo-fuzz`, in the user's cache.
fn install() -> Result<PathBuf> {
    let entry = Cache::lock()?.entry(&format!("cargo-fuzz-{CARGO_FUZZ}"), |entry, scratch| {
        let mut install = cargo(&format!("install cargo-fuzz@{CARGO_FUZZ} --locked --debug"));
        install.arg("--root").arg(entry);
        install.arg("--target-dir").arg(scratch).run()
    })?;
    Ok(entry.join("bin/cargo-fuzz"))
}
