//! `cargo xtask test`: everything that CI checks, cheapest first.

use std::env;
use std::ffi::OsString;
use std::process::Command;

use anyhow::Result;

use crate::firmware::{self, CORTEX_M0, CORTEX_M4F, RV32, cargo_in};
use crate::setup::{self, judge, node::Harness, plugin, python};
use crate::shell::{Run, announce, cargo};
use crate::{bench, panics};

pub fn run() -> Result<()> {
    install()?;

    announce("checking formatting");
    cargo("fmt --all --check").run()?;
    for workspace in firmware::WORKSPACES {
        cargo_in(workspace, "fmt --all --check").run()?;
    }

    announce("linting the C code");
    plugin::SOURCE.lint()?;
    judge::SOURCE.lint()?;

    announce("linting the JavaScript, and checking its types");
    Harness::install()?.lint()?;

    announce("linting the Python, and checking its types");
    python::Linters::install()?.lint()?;

    announce("linting the PC's code and tests");
    deny_warnings(cargo(
        "clippy --locked --workspace --all-targets --all-features",
    ))?;

    announce("linting mugo-vm with no features and with all, for the PC and each kind of core");
    deny_warnings(cargo("clippy --locked -p mugo-vm --no-default-features"))?;
    for target in [CORTEX_M0, CORTEX_M4F, RV32] {
        // With `defmt` added to the defaults it has all but `std`, which no board can have.
        for features in ["--no-default-features", "--features defmt"] {
            deny_warnings(cargo(&format!(
                "clippy --locked -p mugo-vm --target {target} {features}"
            )))?;
        }
    }

    // Linting an image covers the members of its workspace, and these are in another.
    announce("linting the portable firmware, for the core that can do the least");
    let portable = "-p mugo-kernel -p mugo-lights -p mugo-link -p mugo-store";
    for features in ["--no-default-features", "--features defmt"] {
        deny_warnings(cargo(&format!(
            "clippy --locked {portable} --target {CORTEX_M0} {features}"
        )))?;
    }

    announce("linting every image");
    // In the profile of the build below, so that macros and build scripts are compiled once.
    for (board, _) in firmware::all_boards() {
        deny_warnings(cargo_in(board, "clippy --locked --release"))?;
    }
    deny_warnings(cargo_in(
        "probes",
        &format!("clippy --locked --release --target {CORTEX_M4F}"),
    ))?;
    deny_warnings(cargo_in(
        "probes",
        &format!("clippy --locked --release --target {RV32} --bin twins --bin load"),
    ))?;
    // This checks the types of wasmi, and builds none of it.
    for folder in ["wasmi", "wasmi/twins"] {
        deny_warnings(cargo_in(
            folder,
            &format!("clippy --locked --release --target {CORTEX_M4F} --all-features"),
        ))?;
    }

    deny_warnings(cargo_in(firmware::EXAMPLE, "clippy --locked --release"))?;

    announce("checking the crates' documentation");
    cargo("doc --locked --workspace --all-features --no-deps")
        .env("RUSTDOCFLAGS", "-D warnings")
        .run()?;

    panics::check()?;
    firmware::build_all()?;
    let environment = environment()?;
    announce("running the tests");
    cargo("test --locked --workspace --no-fail-fast")
        .envs(environment)
        .run()?;

    announce("comparing cycles and flash with the record");
    bench::check_record()
}

/// Installs all that the tests need.
pub fn install() -> Result<()> {
    setup::run()?;
    Harness::install()?;
    judge::install().map(drop)
}

/// The variables by which the tests find the firmware, the example, QEMU, rp2040js and llvmpipe.
pub fn environment() -> Result<Vec<(&'static str, OsString)>> {
    let judge = judge::install()?;
    let mut variables = Vec::from(firmware::environment()?);
    for (_, path) in variables.iter_mut().filter(|(name, _)| *name == "PATH") {
        *path = env::join_paths(env::split_paths(path).chain(judge.folders.clone()))?;
    }
    variables.extend(judge.variables);
    firmware::build_named(&["pico"])?;
    variables.push(("MUGO_EXAMPLE", firmware::build_example()?.into()));
    variables.push(("MUGO_RP2040", Harness::install()?.script().into()));
    Ok(variables)
}

fn deny_warnings(mut clippy: Command) -> Result<()> {
    clippy.args(["--", "-D", "warnings"]).run()
}
