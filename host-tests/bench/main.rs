//! Measures the lane array against native Rust: in the shipped firmware on the cycle model, and on
//! the PC by the clock. `cargo xtask bench` builds the twins' images and passes them as arguments.

mod cores;
mod costs;
#[allow(
    dead_code,
    unsafe_code,
    clippy::all,
    reason = "the baseline is kept as it was measured"
)]
mod native;
mod workload;

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use mugo_host::pc;

use cores::{CORES, Core};
use native::COUNT;
use workload::{WORKLOADS, Workload};

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let images: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    match &images[..] {
        [mode, table] if mode == "write-costs" => return costs::write(table),
        [mode, table] if mode == "check-costs" => return costs::check(table),
        _ => {}
    }
    ensure!(
        images.len() == CORES.len(),
        "run this with `cargo xtask bench`"
    );

    println!("Cycles for one of {COUNT} invocations, by the cycle model; memory in bytes");
    println!(
        "{:<12}{:<12}{:>8}{:>8}{:>8}{:>8}{:>8}{:>8}",
        "core", "workload", "mugo", "native", "ratio", "limit", "plan", "arena"
    );
    let mut excesses = Vec::new();
    for (core, image) in CORES.iter().zip(&images) {
        excesses.extend(measure_board(core, image)?);
    }

    println!(
        "\nNanoseconds for one invocation on one core of this PC; mugo's include verifying and loading"
    );
    println!(
        "{:<24}{:>8}{:>8}{:>8}",
        "workload", "mugo", "native", "ratio"
    );
    WORKLOADS.iter().try_for_each(measure_pc)?;

    if !excesses.is_empty() {
        bail!("over the limit: {}", excesses.join("; "));
    }
    Ok(())
}

/// Prints a line for each workload. Returns what is over its limit.
fn measure_board(core: &Core, twins_image: &Path) -> Result<Vec<String>> {
    let (board, mut connection) = (core.board()?, core.boot()?);

    let mut excesses = Vec::new();
    for (workload, native) in WORKLOADS.iter().zip(twin_cycles(core, twins_image)?) {
        let (name, work) = (workload.name, workload.work()?);
        let outcome = connection.run(&work)?;
        workload.check(&outcome)?;
        ensure!(
            outcome.slots == pc::run(&work)?.slots,
            "{name}: {} and the PC disagree",
            core.board
        );

        let cycles = outcome.cycles.context("no cycles were counted")?;
        let ratio = cycles as f64 / native as f64;
        let memory = connection.footprint().context("nothing was loaded")?;
        let limit = if core.is_limited {
            workload.ratio_limit.to_string()
        } else {
            String::new()
        };
        let [mugo, native] = [cycles, native].map(|total| total as f64 / COUNT as f64);
        println!(
            "{:<12}{name:<12}{mugo:>8.0}{native:>8.0}{ratio:>8.2}{limit:>8}{:>8}{:>8}",
            board.core, memory.plan_bytes, memory.arena_bytes
        );

        if core.is_limited && ratio > workload.ratio_limit {
            excesses.push(format!(
                "{name} takes {ratio:.2} times its twin's cycles, and may take {limit}"
            ));
        }
        let bytes = memory.plan_bytes + memory.arena_bytes;
        if let Some(limit) = workload
            .memory_limit
            .filter(|&limit| core.is_limited && bytes > limit)
        {
            excesses.push(format!(
                "{name} takes {bytes} bytes of plan and arena, and may take {limit}"
            ));
        }
    }
    Ok(excesses)
}

/// Runs the twins' image, checks their checksums, and returns the cycles of each.
fn twin_cycles(core: &Core, image: &Path) -> Result<Vec<u64>> {
    let output = Command::new(core.emulator[0])
        .args(&core.emulator[1..])
        .args(["-nodefaults", "-display", "none", "-semihosting", "-kernel"])
        .arg(image)
        .args(["-plugin", &format!("./cycles.so,model={}", core.model)])
        .current_dir(std::env::var_os("MUGO_FIRMWARE").context("MUGO_FIRMWARE is not set")?)
        .stdin(Stdio::null())
        .output()
        .context("cannot start QEMU")?;
    let said = String::from_utf8([output.stdout, output.stderr].concat())?;
    let is_right = |workload: &Workload| {
        said.contains(&format!("{} {:08x}\n", workload.name, workload.checksum))
    };
    let cycles: Vec<u64> = said
        .lines()
        .filter_map(|line| line.split_once(" cycles=")?.1.parse().ok())
        .collect();
    ensure!(
        output.status.success()
            && WORKLOADS.iter().all(is_right)
            && cycles.len() == WORKLOADS.len(),
        "the twins went wrong on {}:\n{said}",
        core.board
    );
    Ok(cycles)
}

fn measure_pc(workload: &Workload) -> Result<()> {
    let work = workload.work()?;
    workload.check(&pc::run(&work)?)?;
    let mut pixels = [0; COUNT];
    let mugo = nanoseconds_each(|| drop(black_box(pc::run(&work))));
    let native = nanoseconds_each(|| (workload.twin)(black_box(&mut pixels)));
    println!(
        "{:<24}{mugo:>8.1}{native:>8.1}{:>8.2}",
        workload.name,
        mugo / native
    );
    Ok(())
}

/// The best of many runs, which is the one that other processes disturbed least.
fn nanoseconds_each(mut run: impl FnMut()) -> f64 {
    let time = |_| {
        let start = Instant::now();
        run();
        start.elapsed()
    };
    let best = (0..2000).map(time).min().unwrap_or(Duration::ZERO);
    best.as_secs_f64() * 1e9 / COUNT as f64
}
