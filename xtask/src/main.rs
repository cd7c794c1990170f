//! Every chore of the workspace, run as `cargo xtask TASK`.
//!
//! Nothing here links against mugo itself, so a task starts at once and still works while the rest
//! of the workspace does not compile.

mod bench;
mod dist;
mod figures;
mod firmware;
mod fuzz;
mod panics;
mod release;
mod setup;
mod shell;
mod test;

use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail};

const USAGE: &str = "\
usage: cargo xtask TASK

  demo             render a shader on the PC and on two emulated boards, and compare
  test             check formatting and lints, build the firmware, run every test
  dist             put mugo and all that it needs into target/dist/, and pack that
  bench [PART]     measure speed against native Rust, wasmi and llvmpipe: all of cycles, native,
                   wasmi, load, flash, growth, pc, matrix, q16, kernel and compiler, or some
  bench --record [PART]
                   record the figures that `test` and `bench` hold this compiler version to
  bench --chart    draw the last figures as docs/images/speed.svg
  costs [--check]  measure the compiler's table of costs, or see that it still holds
  size             measure flash and RAM
  release-check [PART]
                   run the slow checks: all of demo, archive, path, git, packages, systems, costs,
                   bench, limits, panics, fuzz and long, or some; exhaustive only when it is named
  fuzz [TARGET] [--seconds N]
                   run each fuzz target, or one, for 20 seconds or N
  gallery          draw the pictures in docs/images/
  setup            install the cross targets, QEMU, the cycle plugin, rp2040js and llvmpipe
  firmware [BOARD] build the images of all boards, or of some, into target/firmware/
  firmware --into DIR
                   build them all into a folder, for a mugo that was installed by cargo
  with -- COMMAND  run a command where it finds QEMU, rp2040js, llvmpipe and fresh images";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let outcome = match arguments[..] {
        ["test"] => test::run(),
        ["setup"] => test::install(),
        ["demo"] => dist::demo(),
        ["gallery"] => dist::gallery(),
        ["dist"] => dist::build().map(drop),
        ["bench", ref rest @ ..] => bench::run(rest),
        ["costs"] => figures::write_costs(),
        ["costs", "--check"] => figures::check_costs(),
        ["size"] => figures::size(),
        ["fuzz", ref rest @ ..] => fuzz_with(rest),
        ["release-check", ref parts @ ..] => release::run(parts),
        ["firmware"] => firmware::build_all().map(drop),
        ["firmware", "--into", folder] => firmware::build_into(folder.as_ref()),
        ["firmware", ref boards @ ..] => firmware::build_named(boards).map(drop),
        ["emulate", emulator, ref machine @ .., image] => {
            firmware::emulate(emulator, machine, image)
        }
        ["with", "--", program, ref rest @ ..] => with(program, rest),
        ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn fuzz_with(arguments: &[&str]) -> Result<()> {
    let (target, seconds) = match *arguments {
        [] => (None, None),
        ["--seconds", seconds] => (None, Some(seconds)),
        [target] => (Some(target), None),
        [target, "--seconds", seconds] | ["--seconds", seconds, target] => {
            (Some(target), Some(seconds))
        }
        _ => bail!("usage: cargo xtask fuzz [TARGET] [--seconds N]"),
    };
    let seconds = seconds.map_or(Ok(release::FUZZ_SECONDS), str::parse);
    fuzz::run(target, seconds.context("--seconds takes a whole number")?)
}

/// Runs a command in the tests' environment, and ends with its exit status.
fn with(program: &str, arguments: &[&str]) -> Result<()> {
    let environment = test::environment()?;
    let status = Command::new(program)
        .args(arguments)
        .envs(environment)
        .status()
        .with_context(|| format!("cannot start `{program}`"))?;
    std::process::exit(status.code().unwrap_or(1))
}
