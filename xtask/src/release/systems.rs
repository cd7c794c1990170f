//! Checks the types and lints of the PC's code for Windows and macOS. Nothing is linked or run.

use anyhow::Result;

use crate::setup::targets;
use crate::shell::{Run, announce, cargo, target_dir};

const TARGETS: [&str; 2] = ["x86_64-pc-windows-msvc", "aarch64-apple-darwin"];

/// The `links` names of the crates that compile C or C++, for which there is no compiler here.
const NATIVE: [&str; 2] = ["glslang", "mimalloc"];

pub fn check() -> Result<()> {
    announce(format_args!("linting for {}", TARGETS.join(" and ")));
    let mut clippy =
        cargo("clippy --locked --keep-going -p mugo -p mugo-host -p mugo-build -p xtask");
    // Likewise, this keeps blake3 to Rust.
    clippy.args(["--features", "blake3/pure", "--target-dir"]);
    clippy.arg(target_dir().join("systems"));
    for target in TARGETS {
        let skip = |name| format!("--config=target.{target}.{name}.rustc-link-lib=[]");
        clippy.args(["--target", target]).args(NATIVE.map(skip));
    }
    targets::provide_std(&TARGETS, &mut clippy)?;
    clippy.args(["--", "-D", "warnings"]).run()
}
