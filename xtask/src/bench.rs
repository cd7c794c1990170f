//! `cargo xtask bench`: builds what the chosen parts need, and has `mugo-bench` measure them.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::figures::{self, flash_bytes};
use crate::firmware::{self, CORTEX_M0, CORTEX_M4F, RV32, cargo_in};
use crate::setup::{self, judge, plugin, targets};
use crate::shell::{Run, announce, cargo, copy, root, target_dir};

/// The parts that end up in the report.
const REPORTED: [&str; 7] = ["cycles", "native", "wasmi", "load", "flash", "growth", "pc"];
/// Those that print tables and hold limits of their own.
const SEPARATE: [&str; 9] = [
    "matrix", "q16", "kernel", "compiler", "driver", "variants", "graphs", "geometry", "limits",
];
/// Those that have a figure or a target in the record.
const RECORDED: [&str; 6] = ["cycles", "native", "load", "flash", "growth", "pc"];
/// Those that go by the PC's clock, and so need an optimised build.
const TIMED: [&str; 4] = ["pc", "matrix", "compiler", "driver"];

const WASM: &str = "wasm32-unknown-unknown";
/// The features of `mugo-wasm-twins`.
const WASM_TWINS: &str = "plasma noise raymarch mandelbrot particles blur cells pillars sunset";

/// Each core's target, by the cycle model's name for it.
const CORES: [(&str, &str); 3] = [("m4", CORTEX_M4F), ("rv32", RV32), ("m0", CORTEX_M0)];

/// What `mugo-bench` is to find, and its report.
fn folder() -> PathBuf {
    target_dir().join("bench")
}

fn record() -> PathBuf {
    root().join("host-tests/bench/record.json")
}

/// Builds the firmware for the three cores, and returns the variables that lead to it.
pub fn environment() -> Result<Vec<(&'static str, OsString)>> {
    let mut variables = Vec::from(firmware::environment()?);
    // No emulated Cortex-M0 has the RAM for the workloads, and a Cortex-M4 runs all its code.
    announce("building mps2-an386 for the Cortex-M0");
    let (image, folder) = (
        firmware::build_for("mps2-an386", CORTEX_M0)?,
        folder().join("m0"),
    );
    copy(&image, &folder.join("mps2-an386.elf"))?;
    copy(&setup::run()?.plugin, &folder.join(plugin::FILE_NAME))?;
    variables.push(("MUGO_FIRMWARE_M0", folder.into()));
    Ok(variables)
}

/// Measures the named parts, or all. With `--record` first, that becomes the record.
pub fn run(arguments: &[&str]) -> Result<()> {
    let all = [&REPORTED[..], &SEPARATE].concat();
    let (verdict, parts) = match arguments {
        ["--chart"] => return chart(),
        ["--record"] => ("record", &RECORDED[..]),
        ["--record", parts @ ..] => ("record", parts),
        [] => ("judge", &all[..]),
        parts => ("judge", parts),
    };
    if let Some(part) = parts.iter().find(|part| !all.contains(part)) {
        bail!(
            "the benchmark has no part `{part}`, only {}",
            all.join(", ")
        );
    }

    let mut environment = environment()?;
    if parts.contains(&"pc") {
        let judge = judge::install()?;
        let program = judge.folders[0].join("mugo-llvmpipe");
        environment.push(("MUGO_LLVMPIPE", program.into()));
        environment.extend(judge.variables);
    }
    let bench = || {
        let mut command = match parts.iter().any(|part| TIMED.contains(part)) {
            true => cargo("run --quiet --release -p mugo-bench --"),
            false => cargo("run --quiet -p mugo-bench --"),
        };
        command.envs(environment.clone());
        command
    };

    // A part that is over a limit does not keep the others from being measured.
    let mut failed = Vec::new();
    let (reported, separate): (Vec<_>, Vec<_>) =
        parts.iter().partition(|part| REPORTED.contains(part));
    if !reported.is_empty() {
        let report = folder().join("report.json");
        measure(bench(), &reported, &report)?;
        if bench().arg(verdict).args([report, record()]).run().is_err() {
            failed.push("the comparison with the record");
        }
    }
    for part in separate {
        if bench().arg(part).args(files_for(part)?).run().is_err() {
            failed.push(part);
        }
    }
    if !failed.is_empty() {
        bail!("these parts failed, as said above: {}", failed.join(", "));
    }
    Ok(())
}

/// Fails if cycles or flash have grown since the record. `cargo test` must have built the workspace:
/// `cargo run` would choose other features, and build much of it again.
pub fn check_record() -> Result<()> {
    let environment = environment()?;
    let bench = || {
        let mut command = Command::new(target_dir().join("debug/mugo-bench"));
        command.envs(environment.clone());
        command
    };
    let report = folder().join("check.json");
    measure(bench(), &["cycles", "flash"], &report)?;
    bench().arg("judge").args([report, record()]).run()
}

/// Draws the last report.
fn chart() -> Result<()> {
    cargo("run --quiet -p mugo-bench -- chart")
        .arg(folder().join("report.json"))
        .arg(root().join("docs/images/speed.svg"))
        .run()
}

/// Builds what a separate part takes as arguments: its twins, or the command itself.
fn files_for(part: &str) -> Result<Vec<PathBuf>> {
    let (name, targets) = match part {
        "limits" => {
            cargo("build --quiet --release -p mugo").run()?;
            let mugo = target_dir().join("release/mugo");
            return Ok(vec![mugo.with_extension(std::env::consts::EXE_EXTENSION)]);
        }
        "matrix" => ("matrix", [CORTEX_M4F, RV32]),
        "q16" => ("fixed_twins", [RV32, CORTEX_M0]),
        _ => return Ok(Vec::new()),
    };
    let probe = |target| firmware::probe(name, target, "twins", "");
    targets.into_iter().map(probe).collect()
}

/// Fills the folder for these parts, under the names that `host-tests/bench/images.rs` looks for.
fn measure(mut bench: Command, parts: &[&str], report: &Path) -> Result<()> {
    announce(format_args!(
        "building the images for: {}",
        parts.join(", ")
    ));
    let (folder, has) = (folder(), |part| parts.contains(&part));
    let mut facts = format!("compiler {}\n", targets::describe_compiler()?);

    for (core, target) in CORES {
        let keep = |image: PathBuf, name| copy(&image, &folder.join(core).join(name));
        if has("native") {
            keep(firmware::probe("twins", target, "twins", "")?, "twins")?;
        }
        if has("load") || has("growth") && target == CORTEX_M4F {
            keep(firmware::probe("load", target, "release", "all")?, "load")?;
        }
        // It needs atomics.
        if has("wasmi") && target != CORTEX_M0 {
            let build = format!("build --quiet --profile twins --target {target}");
            cargo_in("wasmi", &build).run()?;
            let image = firmware::built(target, "twins", "mugo-wasmi");
            facts += &format!("wasmi-{core} {}\n", flash_bytes(&image)?);
            keep(image, "wasmi")?;
        }
    }
    if has("wasmi") {
        build_wasm_twins(&folder)?;
    }
    if has("flash") {
        for (name, features) in [("bare", ""), ("full", "all")] {
            facts += &format!("vm-{name} {}\n", figures::vm_bytes("release", features)?);
        }
    }
    let path = folder.join("facts.txt");
    fs::write(&path, facts).with_context(|| format!("cannot write {}", path.display()))?;

    announce("measuring");
    bench
        .arg("measure")
        .args([&folder, report])
        .args(parts)
        .run()
}

fn build_wasm_twins(folder: &Path) -> Result<()> {
    targets::install_another(WASM)?;
    let build = format!("rustc --quiet --crate-type cdylib --profile twins --target {WASM}");
    for twin in WASM_TWINS.split(' ') {
        cargo_in("wasmi/twins", &build)
            .args(["--features", twin, "--", "-Cstrip=symbols"])
            // `f32.sqrt` and `f32.floor` have no stable names in `core`.
            .env("RUSTC_BOOTSTRAP", "1")
            // So that all of it fits one page of memory.
            .arg("-Clink-arg=-zstack-size=8192")
            .run()?;
        let module = firmware::built(WASM, "twins", "mugo_wasm_twins.wasm");
        copy(&module, &folder.join(twin).with_extension("wasm"))?;
    }
    Ok(())
}
