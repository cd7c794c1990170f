//! Measures the compiler's speed, and how its time and memory grow with a shader's size.
//!
//! Times are the process's CPU time. Other work on the machine still moves them, through the caches.

use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use cpu_time::ProcessTime;
use mimalloc::MiMalloc;
use mugo_compiler::{Language, Options, Spirv};
use mugo_isa::build::{Instruction, Program};
use peakmem_alloc::{PeakMemAlloc, PeakMemAllocTrait};

use crate::large::{self, SHAPES};
use crate::workload::{self, WORKLOADS};

/// The allocator of the `mugo` command, with a count.
#[global_allocator]
static HEAP: PeakMemAlloc<MiMalloc> = PeakMemAlloc::new(MiMalloc);

const LEAST_SHADERS_A_SECOND: f64 = 300.0;
const LARGE_OPERATIONS: usize = 10_000;
const LARGE_LIMIT: Duration = Duration::from_secs(1);
/// The most that time or memory may grow by, for ten times the size.
const GROWTH_LIMIT: f64 = 13.0;

/// Prints the figures, and returns what is over its limit.
pub fn measure() -> Result<Vec<String>> {
    println!("\nMilliseconds to compile at -O2, from source to bytes, on one core of this PC");
    println!("{:<34}{:>8}{:>12}", "shader", "mugo", "naga alone");
    Ok([small_shaders()?, large_shader()?, growth()?].concat())
}

fn best_of<T>(runs: u32, mut run: impl FnMut() -> Result<T>) -> Result<Duration> {
    let mut best = Duration::MAX;
    for _ in 0..runs {
        let start = ProcessTime::now();
        run()?;
        best = best.min(start.elapsed());
    }
    Ok(best)
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

/// Prints and returns the time of the whole route, and that of the front end alone.
fn time_source(name: &str, source: &str, runs: u32) -> Result<[Duration; 2]> {
    let (options, path) = (Options::default(), "bench.wgsl".as_ref());
    let whole = best_of(runs, || workload::compile(source, &options))?;
    let front = best_of(runs, || {
        let spirv = mugo_compiler::translate(path, source.as_bytes(), Language::Wgsl, &options);
        Ok(spirv?)
    })?;
    let [mugo, naga] = [whole, front].map(milliseconds);
    println!("{name:<34}{mugo:>8.2}{naga:>12.2}");
    Ok([whole, front])
}

fn small_shaders() -> Result<Vec<String>> {
    let mut totals = [Duration::ZERO; 2];
    for workload in &WORKLOADS {
        let [whole, front] = time_source(workload.name, workload.source, 100)?;
        totals = [totals[0] + whole, totals[1] + front];
    }
    let [rate, baseline] = totals.map(|total| WORKLOADS.len() as f64 / total.as_secs_f64());
    let title = format!("  shaders a second (at least {LEAST_SHADERS_A_SECOND})");
    println!("{title:<34}{rate:>8.0}{baseline:>12.0}");
    let excess = (rate < LEAST_SHADERS_A_SECOND).then(|| {
        format!("{rate:.0} shaders are compiled a second, and {LEAST_SHADERS_A_SECOND} must be")
    });
    Ok(excess.into_iter().collect())
}

fn large_shader() -> Result<Vec<String>> {
    let source = large::source();
    let count = operations(&workload::compile(&source, &Options::default())?)?;
    ensure!(
        count >= LARGE_OPERATIONS,
        "the large shader has only {count} operations"
    );
    let name = format!("{count} operations (limit {})", LARGE_LIMIT.as_millis());
    let [time, _] = time_source(&name, &source, 5)?;
    let excess = (time > LARGE_LIMIT)
        .then(|| format!("{count} operations take {time:.2?}, and may take {LARGE_LIMIT:?}"));
    Ok(excess.into_iter().collect())
}

fn growth() -> Result<Vec<String>> {
    println!("\nGrowth from SPIR-V on, for ten times the size (limit {GROWTH_LIMIT} times)");
    println!(
        "{:<16}{:>18}{:>18}{:>7}{:>18}{:>7}",
        "shape", "operations", "milliseconds", "times", "KiB of heap", "times"
    );
    let mut excesses = Vec::new();
    for (name, _) in SHAPES {
        let [small, large] = Cost::at_two_sizes(name)?;
        let time = large.time.div_duration_f64(small.time);
        let memory = large.heap_bytes as f64 / small.heap_bytes as f64;
        println!(
            "{name:<16}{:>9}{:>9}{:>9.1}{:>9.1}{time:>7.1}{:>9}{:>9}{memory:>7.1}",
            small.operations,
            large.operations,
            milliseconds(small.time),
            milliseconds(large.time),
            small.heap_bytes / 1024,
            large.heap_bytes / 1024,
        );
        for (what, growth) in [("time", time), ("memory", memory)] {
            if growth > GROWTH_LIMIT {
                excesses.push(format!(
                    "the {what} for {name} grows {growth:.1} times, and may grow {GROWTH_LIMIT}"
                ));
            }
        }
    }
    Ok(excesses)
}

/// What it takes to compile a module.
struct Cost {
    operations: usize,
    time: Duration,
    /// The most that was allocated at once.
    heap_bytes: usize,
}

impl Cost {
    /// Each run has a process of its own, as `mugo build` has. In one process, the allocator would
    /// keep the small module's memory between runs, and only the large one would pay for pages.
    fn at_two_sizes(shape: &str) -> Result<[Self; 2]> {
        let mut runs = [Vec::new(), Vec::new()];
        for _ in 0..21 {
            for (runs, scale) in runs.iter_mut().zip([1, 10]) {
                runs.push(Self::in_child(shape, scale * large::UNITS)?);
            }
        }
        // The median, as a short run is more likely than a long one to fit a quiet moment.
        Ok(runs.map(|mut runs| {
            runs.sort_by_key(|run| run.time);
            runs.swap_remove(runs.len() / 2)
        }))
    }

    fn in_child(shape: &str, units: usize) -> Result<Self> {
        let output = Command::new(std::env::current_exe()?)
            .args(["compile-once", shape, &units.to_string()])
            .stderr(Stdio::inherit())
            .output()?;
        let said = String::from_utf8(output.stdout)?;
        let numbers: Vec<usize> = said.split_whitespace().flat_map(str::parse).collect();
        let [operations, microseconds, heap_bytes] = numbers[..] else {
            bail!("{shape} of {units} units was not compiled");
        };
        Ok(Self {
            operations,
            time: Duration::from_micros(microseconds as u64),
            heap_bytes,
        })
    }
}

/// The child's part: compiles one of the [`SHAPES`], and prints its [`Cost`].
pub fn compile_once(shape: &str, units: usize) -> Result<()> {
    let found = SHAPES.iter().find(|(name, _)| *name == shape);
    let (_, build) = found.context("there is no such shape")?;
    let spirv = Spirv::new(build(units)?, Language::Spirv);
    HEAP.reset_peak_memory();
    let start = ProcessTime::now();
    let file = mugo_compiler::compile(&spirv, &Options::default())?.bytes;
    let (time, heap_bytes) = (start.elapsed(), HEAP.get_peak_memory());
    println!("{} {} {heap_bytes}", operations(&file)?, time.as_micros());
    Ok(())
}

/// The ALU, scalar and memory operations in a program file.
fn operations(file: &[u8]) -> Result<usize> {
    let program = Program::read(&mugo_isa::Program::parse(file)?)?;
    let count = |instruction: &Instruction| match instruction {
        Instruction::Alu(bundles) => bundles.iter().map(Vec::len).sum(),
        Instruction::Scalar(ops) => ops.len(),
        Instruction::Memory(accesses) => accesses.len(),
        _ => 0,
    };
    Ok(program.code.iter().map(count).sum())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_optimiser_leaves_each_shape_as_large_as_it_was_made() -> Result<()> {
        for (name, build) in SHAPES {
            let count = |units| {
                let spirv = Spirv::new(build(units)?, Language::Spirv);
                operations(&mugo_compiler::compile(&spirv, &Options::default())?.bytes)
            };
            let (few, many) = (count(4)?, count(40)?);
            assert!(many >= few + 36 * 4, "{name}: {few}, then {many}");
        }
        Ok(())
    }
}
