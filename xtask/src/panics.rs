//! Shows, by linking the probe `no_panic`, that `mugo-vm` has no path to a panic on Cortex-M.

use std::process::Output;

use anyhow::{Context, Result, ensure};

use crate::firmware::{CORTEX_M0, CORTEX_M4F, CORTEX_M33, cargo_in};
use crate::shell::announce;

/// What the probe's panic handler calls, and nothing defines.
const SYMBOL: &str = "mugo_vm_can_panic";

/// Checks the VM as the firmware builds it, with an FPU and without.
pub fn check() -> Result<()> {
    announce("showing that mugo-vm cannot panic");
    for target in [CORTEX_M4F, CORTEX_M0] {
        ensure_none(target, "release", "all")?;
    }
    let canary = link(CORTEX_M4F, "release", "all,canary")?;
    ensure!(
        finds_panic(&canary),
        "the check has missed a panic that was put there for it:\n{}",
        String::from_utf8_lossy(&canary.stderr)
    );
    Ok(())
}

/// Checks it at each level of optimisation too, with all of its features and with none.
pub fn check_all() -> Result<()> {
    check()?;
    for target in [CORTEX_M0, CORTEX_M4F, CORTEX_M33] {
        for profile in ["smallest", "release", "fastest"] {
            ensure_none(target, profile, "")?;
            ensure_none(target, profile, "all")?;
        }
    }
    Ok(())
}

fn ensure_none(target: &str, profile: &str, features: &str) -> Result<()> {
    let output = link(target, profile, features)?;
    let build = format!("{target}, the profile `{profile}` and the features `{features}`");
    ensure!(
        !finds_panic(&output),
        "mugo-vm can panic with {build}. To see where, link the probe `no_panic` with \
         `-Clink-arg=--defsym={SYMBOL}=0`, and look for calls of `core::panicking`"
    );
    ensure!(
        output.status.success(),
        "the probe `no_panic` does not build with {build}:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(())
}

fn link(target: &str, profile: &str, features: &str) -> Result<Output> {
    let build = format!("build --locked --bin no_panic --target {target} --profile {profile}");
    let mut command = cargo_in("probes", &build);
    let output = command.args(["--features", features]).output();
    output.context("cannot start cargo")
}

fn finds_panic(output: &Output) -> bool {
    let said = String::from_utf8_lossy(&output.stderr);
    !output.status.success() && said.contains(&format!("undefined symbol: {SYMBOL}"))
}
