//! Builds the images of `firmware/boards/`.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;

use crate::setup::{self, Tools, plugin};
use crate::shell::{copy, path_with, target_dir};

pub const CORTEX_M0: &str = "thumbv6m-none-eabi";
pub const CORTEX_M4F: &str = "thumbv7em-none-eabihf";
pub const RV32: &str = "riscv32imac-unknown-none-elf";
pub const TARGETS: [&str; 3] = [CORTEX_M0, CORTEX_M4F, RV32];

/// Fills the folder that `MUGO_FIRMWARE` should name, and returns it.
pub fn build(tools: &Tools) -> Result<PathBuf> {
    let folder = target_dir().join("firmware");
    copy(&tools.plugin, &folder.join(plugin::FILE_NAME))?;
    Ok(folder)
}

/// Sets up, builds the images, and returns the variables by which `mugo` finds them and QEMU.
pub fn environment() -> Result<[(&'static str, OsString); 2]> {
    let tools = setup::run()?;
    let emulators = tools.qemu.as_ref().map(|folder| folder.join("bin"));
    Ok([
        ("MUGO_FIRMWARE", build(&tools)?.into()),
        ("PATH", path_with(emulators.as_deref())?),
    ])
}
