//! Installs what the other tasks need, once, outside the sources.

mod c;
mod cache;
mod debian;
pub mod judge;
pub mod node;
pub mod plugin;
pub mod python;
pub mod targets;

use std::ffi::OsString;
use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Result, ensure};

use crate::shell::on_path;
pub use cache::Cache;

const EMULATORS: [&str; 2] = ["qemu-system-arm", "qemu-system-riscv32"];

/// Where the tools ended up that are not on [`path`].
pub struct Tools {
    /// The cycle plugin, compiled.
    pub plugin: PathBuf,
}

/// Makes sure of the cross targets, QEMU and the cycle plugin. Silent when all are there.
pub fn run() -> Result<Tools> {
    targets_and_qemu()?;
    let plugin = plugin::build(&Cache::lock()?)?;
    Ok(Tools { plugin })
}

/// Makes sure of those two, which takes no C compiler. Returns a self-contained folder with the
/// emulators in its `bin/`, unless they are on `PATH`.
pub fn targets_and_qemu() -> Result<Option<PathBuf>> {
    let cache = Cache::lock()?;
    targets::install(&cache)?;
    qemu(&cache)
}

/// A value for `PATH` that finds the emulators.
pub fn path() -> Result<OsString> {
    let ours = targets_and_qemu()?.map(|folder| folder.join("bin"));
    let path = env::var_os("PATH").unwrap_or_default();
    Ok(env::join_paths(
        ours.into_iter().chain(env::split_paths(&path)),
    )?)
}

fn qemu(cache: &Cache) -> Result<Option<PathBuf>> {
    if EMULATORS.into_iter().all(on_path) {
        return Ok(None);
    }
    let folder = cache.entry("qemu", |folder, scratch| {
        ensure_debian("QEMU is not on PATH", "qemu")?;
        // A newer `qemu-utils` from backports conflicts with the emulators. The trailing `-` lets
        // the simulated installation drop it.
        let packages = ["qemu-system-arm", "qemu-system-misc", "qemu-utils-"];
        debian::unpack(&packages, &EMULATORS, folder, scratch).map(drop)
    })?;
    Ok(Some(folder))
}

/// The C linter: the one on `PATH`, or else Debian's.
fn cppcheck() -> Result<PathBuf> {
    if on_path("cppcheck") {
        return Ok("cppcheck".into());
    }
    let folder = Cache::lock()?.entry("cppcheck", |folder, scratch| {
        ensure_debian("cppcheck is not on PATH", "cppcheck")?;
        let libraries = debian::unpack(&["cppcheck"], &["cppcheck"], folder, scratch)?;
        // Away from its usual place, it looks for its description of libc beside itself.
        Ok(fs::rename(
            libraries.join("cppcheck/cfg"),
            folder.join("libexec/cfg"),
        )?)
    })?;
    Ok(folder.join("bin/cppcheck"))
}

/// Only Debian's packages can be unpacked. Elsewhere this says what is missing, and how to get it.
fn ensure_debian(missing: &str, tool: &str) -> Result<()> {
    ensure!(
        debian::is_available(),
        "{missing}. Install it with: {}",
        install_command(tool)
    );
    Ok(())
}

/// The command that installs a tool on a system other than Debian.
fn install_command(tool: &str) -> String {
    let (manager, qemu) = match env::consts::OS {
        "macos" => ("brew install", "qemu"),
        "windows" => ("scoop install", "qemu"),
        "freebsd" => ("sudo pkg install", "qemu"),
        _ if on_path("pacman") => ("sudo pacman -S", "qemu-system-arm qemu-system-riscv"),
        _ if on_path("apk") => ("sudo apk add", "qemu-system-arm qemu-system-riscv32"),
        _ if on_path("zypper") => ("sudo zypper install", "qemu-arm qemu-extra"),
        _ => ("sudo dnf install", "qemu-system-arm qemu-system-riscv"),
    };
    format!("{manager} {}", if tool == "qemu" { qemu } else { tool })
}
