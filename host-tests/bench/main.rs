//! Measures the lane array, the kernel and the compiler. `cargo xtask bench` and `cargo xtask costs`
//! build what a mode needs, and pass it here.

mod chart;
mod compiling;
mod cores;
mod costs;
mod driver;
mod fixed_point;
mod geometry;
mod graphs;
mod growth;
mod images;
mod kernel;
mod large;
mod limits;
mod llvmpipe;
mod loading;
mod matrix;
mod matrix_twins;
#[allow(
    dead_code,
    unsafe_code,
    clippy::all,
    reason = "the baseline is kept as it was measured"
)]
mod native;
mod on_pc;
mod record;
mod report;
mod running;
mod tables;
mod targets;
mod toys;
mod trace;
mod variants;
mod workload;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};

use cores::{CORES, CORTEX_M0};
use images::Images;
use report::{Flash, Report, read_json, write_json};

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
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let excesses = match &arguments[..] {
        [mode, table] if mode == "write-costs" => return costs::write(table),
        [mode, table] if mode == "check-costs" => return costs::check(table),
        [mode, shape, units] if mode == "compile-once" => {
            let units = units.to_string_lossy().parse()?;
            return compiling::compile_once(&shape.to_string_lossy(), units);
        }
        [mode, program, arguments @ ..] if mode == "run-once" => {
            return limits::run_once(program, arguments);
        }
        [mode, folder, report, parts @ ..] if mode == "measure" => {
            return measure(&Images::open(folder)?, report, parts);
        }
        [mode, report, path] if mode == "judge" => return record::judge(&read_json(report)?, path),
        [mode, report, path] if mode == "record" => {
            return record::update(&read_json(report)?, path);
        }
        [mode, report, path] if mode == "chart" => {
            return images::write(path, &chart::draw(&read_json(report)?)?);
        }
        [mode] if mode == "compiler" => compiling::measure()?,
        [mode] if mode == "driver" => driver::measure()?,
        [mode] if mode == "geometry" => geometry::measure()?,
        [mode] if mode == "graphs" => graphs::measure()?,
        [mode] if mode == "variants" => variants::measure()?,
        [mode] if mode == "kernel" => kernel::measure()?,
        [mode, mugo] if mode == "limits" => limits::measure(mugo)?,
        [mode, images @ ..] if mode == "matrix" => matrix::measure(images)?,
        [mode, images @ ..] if mode == "q16" && images.len() == 2 => fixed_point::measure(images)?,
        _ => bail!("run this with `cargo xtask bench`"),
    };
    ensure!(
        excesses.is_empty(),
        "over the limit: {}",
        excesses.join("; ")
    );
    Ok(())
}

/// Prints a report of some parts, and writes it as JSON.
fn measure(images: &Images, path: &Path, parts: &[PathBuf]) -> Result<()> {
    let has = |name: &str| parts.iter().any(|part| part == name);
    let mut report = Report {
        compiler: images.fact("compiler")?.into(),
        ..Report::default()
    };
    let beside = running::Beside {
        native: has("native"),
        wasmi: has("wasmi"),
        load: has("load"),
    };
    if has("cycles") || beside.native || beside.wasmi || beside.load {
        let cores = [&CORES[0], &CORES[1], &CORTEX_M0];
        // Counts do not depend on what else the PC does.
        report.cores = std::thread::scope(|scope| {
            let threads = cores.map(|core| scope.spawn(|| running::measure(core, images, beside)));
            let ends = threads.into_iter().map(|thread| thread.join());
            (ends.map(|end| end.unwrap_or_else(|panic| std::panic::resume_unwind(panic))))
                .collect::<Result<_>>()
        })?;
    }
    if has("flash") {
        report.flash = Some(Flash {
            bare_bytes: images.bytes("vm-bare")?,
            full_bytes: images.bytes("vm-full")?,
        });
    }
    if has("growth") {
        report.growth = growth::measure(images)?;
    }
    report.pc = has("pc").then(on_pc::measure).transpose()?;
    report.targets = targets::of(&report);
    write_json(path, &report)?;
    tables::print(&report);
    println!("The same figures are in {}.", path.display());
    Ok(())
}
