//! `cargo xtask test`: everything that CI checks, cheapest first.

use std::process::Command;

use anyhow::Result;

use crate::firmware::{self, BOARDS, CORTEX_M4F, RV32, TARGETS, cargo_in};
use crate::setup::{self, plugin};
use crate::shell::{Run, announce, cargo};

pub fn run() -> Result<()> {
    setup::run()?;

    announce("checking formatting");
    cargo("fmt --all --check").run()?;
    cargo_in("", "fmt --all --check").run()?;

    announce("linting the cycle plugin");
    plugin::lint()?;

    announce("linting the PC's code and tests");
    deny_warnings(cargo(
        "clippy --locked --workspace --all-targets --all-features",
    ))?;

    announce("linting mugo-vm with no features and with all, for the PC and each target");
    deny_warnings(cargo("clippy --locked -p mugo-vm --no-default-features"))?;
    for target in TARGETS {
        // With `defmt` added to the defaults it has all but `std`, which no board can have.
        for features in ["--no-default-features", "--features defmt"] {
            deny_warnings(cargo(&format!(
                "clippy --locked -p mugo-vm --target {target} {features}"
            )))?;
        }
    }

    announce("linting the firmware");
    // The crates that boards share are members of their workspace, so clippy covers them too.
    for (board, _) in BOARDS {
        deny_warnings(cargo_in(board, "clippy --locked --release"))?;
    }
    deny_warnings(cargo_in(
        "probes",
        &format!("clippy --locked --release --target {CORTEX_M4F}"),
    ))?;
    deny_warnings(cargo_in(
        "probes",
        &format!("clippy --locked --release --target {RV32} --bin twins"),
    ))?;

    let environment = firmware::environment()?;
    announce("running the tests");
    cargo("test --locked --workspace --no-fail-fast")
        .envs(environment)
        .run()
}

fn deny_warnings(mut clippy: Command) -> Result<()> {
    clippy.args(["--", "-D", "warnings"]).run()
}
