//! Runs the `mugo` command on inputs beyond each limit, and on ten times the usual ones.
//!
//! Time and memory are as the system counts them, with the front ends' process and with no cache.

mod jobs;
mod refusals;
mod shaders;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

const REFUSAL_SECONDS: f64 = 3.0;
const REFUSAL_MIB: f64 = 1024.0;
/// The most that time or memory may grow by, for ten times the size. A square would grow by 100.
const GROWTH_LIMIT: f64 = 13.0;
/// The best counts. On a virtual machine, fresh pages can take longer than all the rest of a run.
const RUNS: usize = 7;

/// A command, and the files that it is given.
struct Job {
    arguments: String,
    files: Vec<(String, Vec<u8>)>,
}

impl Job {
    fn new(arguments: impl Into<String>) -> Self {
        let (arguments, files) = (arguments.into(), Vec::new());
        Self { arguments, files }
    }

    fn build(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self::new(format!("build {name}")).with(name, bytes)
    }

    fn with(mut self, name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        self.files.push((name.into(), bytes.into()));
        self
    }

    /// The least seconds and MiB of some runs, each of which must end with this status and say this.
    fn cost(&self, mugo: &Path, runs: usize, status: i32, says: &str) -> Result<[f64; 2]> {
        let folder = tempfile::tempdir()?;
        for (name, bytes) in &self.files {
            fs::write(folder.path().join(name), bytes)?;
        }
        let mut least = [f64::INFINITY; 2];
        for _ in 0..runs {
            let output = Command::new(std::env::current_exe()?)
                .args(["run-once".as_ref(), mugo])
                .args(self.arguments.split(' '))
                .current_dir(&folder)
                .env("MUGO_CACHE_SIZE", "0")
                .output()?;
            let said = String::from_utf8_lossy(&output.stderr);
            let (found, cost): (Option<i32>, [f64; 2]) =
                serde_json::from_slice(&output.stdout).with_context(|| said.to_string())?;
            ensure!(
                found == Some(status) && said.contains(says),
                "`mugo {}` should end with status {status} and say {says:?}, and said: {said}",
                self.arguments
            );
            least = [0, 1].map(|index| least[index].min(cost[index]));
        }
        Ok(least)
    }
}

/// Prints the figures, and returns what is over its limit.
pub fn measure(mugo: &Path) -> Result<Vec<String>> {
    let (mugo, mut excesses) = (&std::path::absolute(mugo)?, Vec::new());
    println!("\n{:<52}{:>8}{:>8}", "Refused", "s", "MiB");
    refusals::each(&mut |name, job, says| {
        match job.cost(mugo, 1, 1, says) {
            Err(error) => excesses.push(format!("{name}: {error:#}")),
            Ok([seconds, mib]) => {
                println!("{name:<52}{seconds:>8.2}{mib:>8.0}");
                if seconds > REFUSAL_SECONDS || mib > REFUSAL_MIB {
                    excesses.push(format!("{name} took {seconds:.1} s and {mib:.0} MiB"));
                }
            }
        }
        Ok(())
    })?;

    println!(
        "\n{:<36}{:>16}{:>8}{:>16}{:>8}",
        "Ten times the", "ms", "times", "MiB", "times"
    );
    jobs::each(&mut |what, usual, job| {
        let name = format!("{usual} {what}");
        let cost = |size| job(size)?.cost(mugo, RUNS, 0, "").context(name.clone());
        let (small, large) = (cost(usual)?, cost(10 * usual)?);
        print!("{name:<36}");
        for (index, of, scale) in [(0, "time", 1e3), (1, "memory", 1.0)] {
            let (small, large) = (small[index] * scale, large[index] * scale);
            let times = large / small;
            print!("{:>16}{times:>8.1}", format!("{small:.0} to {large:.0}"));
            if times > GROWTH_LIMIT {
                excesses.push(format!("the {of} of {name} grew {times:.1} times"));
            }
        }
        println!();
        Ok(())
    })?;
    Ok(excesses)
}

/// Runs a command, and prints its status and its cost. The system keeps one peak of memory for all
/// of a process's children, so this takes a process of its own.
pub fn run_once(program: &Path, arguments: &[PathBuf]) -> Result<()> {
    let mut command = Command::new(program);
    let status = command.args(arguments).stdout(Stdio::null()).status()?;
    let report = (status.code(), cost_of_children()?);
    println!("{}", serde_json::to_string(&report)?);
    Ok(())
}

#[cfg(unix)]
fn cost_of_children() -> Result<[f64; 2]> {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    let seconds = (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6;
    let units_a_mib = if cfg!(target_vendor = "apple") {
        1 << 20
    } else {
        1 << 10
    };
    Ok([seconds, usage.max_rss() as f64 / f64::from(units_a_mib)])
}

#[cfg(not(unix))]
fn cost_of_children() -> Result<[f64; 2]> {
    anyhow::bail!("this part needs Linux or macOS, which say what a process has used")
}
