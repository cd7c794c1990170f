//! Builds the images of `firmware/boards/`.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::setup::{self, plugin};
use crate::shell::{Run, announce, cargo, copy, list_dir, root, target_dir};

pub const CORTEX_M0: &str = "thumbv6m-none-eabi";
pub const CORTEX_M4F: &str = "thumbv7em-none-eabihf";
pub const CORTEX_M33: &str = "thumbv8m.main-none-eabihf";
pub const RV32: &str = "riscv32imac-unknown-none-elf";
pub const RV32_NO_ATOMICS: &str = "riscv32imc-unknown-none-elf";
pub const TARGETS: [&str; 5] = [CORTEX_M0, CORTEX_M4F, CORTEX_M33, RV32, RV32_NO_ATOMICS];

/// A board's name, which is that of its folder and its crate too, and its target.
pub type Board = (&'static str, &'static str);

/// The boards that QEMU emulates.
pub const BOARDS: [Board; 4] = [
    ("mps2-an386", CORTEX_M4F),
    ("netduinoplus2", CORTEX_M4F),
    ("microbit", CORTEX_M0),
    ("riscv32-virt", RV32),
];

/// The other boards. Their images are built only for what needs them.
pub const REAL_BOARDS: &[Board] = &[
    ("pico", CORTEX_M0),
    ("pico2", CORTEX_M33),
    ("pico2-riscv", RV32),
    ("esp32c3", RV32_NO_ATOMICS),
    ("blackpill", CORTEX_M4F),
];

/// The folders of `firmware/boards/` that are the roots of workspaces.
pub const WORKSPACES: [&str; 3] = ["", "esp32c3", EXAMPLE];

/// The firmware of `docs/embedding.md`, by its path from there.
pub const EXAMPLE: &str = "../example";

/// Every board.
pub fn all_boards() -> impl Iterator<Item = Board> {
    BOARDS.into_iter().chain(REAL_BOARDS.iter().copied())
}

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
    // `cargo fmt` takes no such option.
    if !arguments.starts_with("fmt") {
        command.arg(short_paths());
    }
    command
}

/// An option that adds to a board's own flags. Panics name their files, and whole paths would make
/// an image 2 KB larger, by how much depending on where it was built.
fn short_paths() -> String {
    let home = env::var_os("CARGO_HOME").map(PathBuf::from);
    let home = home.or_else(|| Some(env::home_dir()?.join(".cargo")));
    let registries = home.and_then(|home| list_dir(&home.join("registry/src")).ok());
    // Of those that match, the last counts.
    let folders = [root(), root().join("firmware")].into_iter();
    let folders = folders.chain(registries.unwrap_or_default());
    let flags: Vec<_> = folders
        .map(|folder| format!("--remap-path-prefix={}=", folder.display()))
        .collect();
    format!(r#"--config=target.'cfg(target_os = "none")'.rustflags={flags:?}"#)
}

/// Builds one of the images in `firmware/boards/probes/`, and returns its path.
pub fn probe(name: &str, target: &str, profile: &str, features: &str) -> Result<PathBuf> {
    cargo_in(
        "probes",
        &format!("build --quiet --bin {name} --target {target} --profile {profile}"),
    )
    .args(["--features", features])
    .run()?;
    Ok(built(target, profile, name))
}

/// Where Cargo puts what it has built in `firmware/boards/`.
pub fn built(target: &str, profile: &str, name: &str) -> PathBuf {
    build_dir().join(target).join(profile).join(name)
}

/// Builds a board's firmware for a target other than its own, and returns its path.
pub fn build_for(board: &str, target: &str) -> Result<PathBuf> {
    cargo_in(board, &format!("build --quiet --release --target {target}")).run()?;
    Ok(built(target, "release", board))
}

/// Builds the [`EXAMPLE`], and returns its path.
pub fn build_example() -> Result<PathBuf> {
    announce("building the example");
    cargo_in(EXAMPLE, "build --quiet --locked --release").run()?;
    Ok(built(CORTEX_M4F, "release", "mugo-example"))
}

/// Sets up, and fills a folder with all that `mugo` needs to emulate the boards. Returns it.
pub fn build() -> Result<PathBuf> {
    build_boards(BOARDS)
}

/// Like [`build`], with the images of the real boards too.
pub fn build_all() -> Result<PathBuf> {
    build_boards(all_boards())
}

/// Like [`build_all`], into a folder that may hold other files.
pub fn build_into(folder: &Path) -> Result<()> {
    fill(folder, all_boards())?;
    announce(format_args!("{} is ready", folder.display()));
    Ok(())
}

/// Like [`build`], with only the images of these boards.
pub fn build_named(names: &[&str]) -> Result<PathBuf> {
    let find = |name| {
        let mut boards = all_boards();
        boards.find(|board| board.0 == name).with_context(|| {
            let known: Vec<_> = all_boards().map(|board| board.0).collect();
            format!("there is no board `{name}`, only {}", known.join(", "))
        })
    };
    build_boards(
        names
            .iter()
            .copied()
            .map(find)
            .collect::<Result<Vec<_>>>()?,
    )
}

fn build_boards(boards: impl IntoIterator<Item = Board>) -> Result<PathBuf> {
    let folder = target_dir().join("firmware");
    fill(&folder, boards)?;
    Ok(folder)
}

fn fill(folder: &Path, boards: impl IntoIterator<Item = Board>) -> Result<()> {
    let qemu = setup::targets_and_qemu()?;
    for (board, target) in boards {
        let image = folder.join(board).with_extension("elf");
        announce(format_args!("building {}", image.display()));
        cargo_in(board, "build --quiet --release").run()?;
        copy(&built(target, "release", board), &image)?;
    }
    // On Windows a plugin must be linked against QEMU itself. Only `--cycles` needs it.
    if cfg!(unix) {
        copy(&setup::run()?.plugin, &folder.join(plugin::FILE_NAME))?;
    }
    if let Some(qemu) = qemu
        && !folder.join("qemu").exists()
    {
        copy(&qemu, &folder.join("qemu"))?;
    }
    Ok(())
}

/// Builds the images, and returns the variables by which a program finds them and QEMU.
pub fn environment() -> Result<[(&'static str, OsString); 2]> {
    Ok([("MUGO_FIRMWARE", build()?.into()), ("PATH", setup::path()?)])
}

/// Boots an image with its UART on a pseudo-terminal. This is the boards' `cargo run`.
pub fn emulate(emulator: &str, machine: &[&str], image: &str) -> Result<()> {
    let path = setup::path()?;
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
