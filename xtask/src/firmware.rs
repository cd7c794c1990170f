//! Builds the images of `firmware/boards/`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::setup::{self, plugin};
use crate::shell::{Run, announce, cargo, copy, root, target_dir};

pub const CORTEX_M0: &str = "thumbv6m-none-eabi";
pub const CORTEX_M4F: &str = "thumbv7em-none-eabihf";
pub const RV32: &str = "riscv32imac-unknown-none-elf";
pub const TARGETS: [&str; 3] = [CORTEX_M0, CORTEX_M4F, RV32];

/// Each board's crate, and its target.
pub const BOARDS: [(&str, &str); 4] = [
    ("mps2-an386", CORTEX_M4F),
    ("netduinoplus2", CORTEX_M4F),
    ("microbit", CORTEX_M0),
    ("riscv32-virt", RV32),
];

fn build_dir() -> PathBuf {
    target_dir().join("boards")
}

/// `cargo` in a folder of `firmware/boards/`, so that it follows that folder's configuration.
pub fn cargo_in(folder: &str, arguments: &str) -> Command {
    let mut command = cargo(arguments);
    command
        .current_dir(root().join("firmware/boards").join(folder))
        .env("CARGO_TARGET_DIR", build_dir())
        // Flags meant for the PC would replace the boards' own, and change every figure.
        .env_remove("RUSTFLAGS")
        .env_remove("CARGO_ENCODED_RUSTFLAGS");
    command
}

/// Builds one of the images in `firmware/boards/probes/`, and returns its path.
pub fn probe(name: &str, target: &str, profile: &str, features: &str) -> Result<PathBuf> {
    cargo_in(
        "probes",
        &format!("build --quiet --bin {name} --target {target} --profile {profile}"),
    )
    .args(["--features", features])
    .run()?;
    Ok(build_dir().join(target).join(profile).join(name))
}

/// Sets up, and fills a folder with all that `mugo` needs to emulate the boards. Returns it.
pub fn build() -> Result<PathBuf> {
    let tools = setup::run()?;
    let folder = target_dir().join("firmware");
    announce(format_args!(
        "building the firmware in {}",
        folder.display()
    ));
    for (board, target) in BOARDS {
        cargo_in(board, "build --quiet --release").run()?;
        let image = build_dir().join(target).join("release").join(board);
        copy(&image, &folder.join(board).with_extension("elf"))?;
    }
    copy(&tools.plugin, &folder.join(plugin::FILE_NAME))?;
    if let Some(qemu) = tools.qemu
        && !folder.join("qemu").exists()
    {
        copy(&qemu, &folder.join("qemu"))?;
    }
    Ok(folder)
}

/// Builds the images, and returns the variables by which a program finds them and QEMU.
pub fn environment() -> Result<[(&'static str, OsString); 2]> {
    Ok([
        ("MUGO_FIRMWARE", build()?.into()),
        ("PATH", setup::run()?.path()?),
    ])
}

/// Boots an image with its UART on a pseudo-terminal. This is the boards' `cargo run`.
pub fn emulate(emulator: &str, machine: &[&str], image: &str) -> Result<()> {
    let path = setup::run()?.path()?;
    announce("give the terminal named below to `mugo --on`; Ctrl-C ends QEMU");
    Command::new(emulator)
        .args(machine)
        .args(["-kernel", image, "-nodefaults", "-display", "none"])
        // The multiplexer speeds up the UART, as in `host/src/board/qemu.rs`.
        .args([
            "-chardev",
            "pty,id=link,mux=on",
            "-echr",
            "256",
            "-serial",
            "chardev:link",
        ])
        .env("PATH", path)
        .run()
}
