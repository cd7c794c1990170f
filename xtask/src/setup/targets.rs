//! The cross targets: from rustup, or else with `core` built from source.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::cache::Cache;
use crate::firmware::TARGETS;
use crate::shell::{Run, announce, cargo, copy, list_dir, on_path};

/// Installs every cross target that the toolchain lacks.
pub(super) fn install(cache: &Cache) -> Result<()> {
    install_these(cache, &TARGETS)
}

/// Installs a target that only one task needs.
pub fn install_another(target: &str) -> Result<()> {
    install_these(&Cache::lock()?, &[target])
}

/// Sees to it that a command of Cargo's has `std` for other PCs: from rustup, or else from source.
pub fn provide_std(targets: &[&str], cargo: &mut Command) -> Result<()> {
    let rustlib = rustlib()?;
    let is_there = |target| rustlib.join(target).is_dir() || rustup(&["target", "add", target]);
    if !targets.iter().copied().all(is_there) {
        install_sources(&Cache::lock()?, &rustlib, &version()?)?;
        cargo.arg("-Zbuild-std").env("RUSTC_BOOTSTRAP", "1");
    }
    Ok(())
}

/// What decides an image's code: the version of Rust, and whose `core` it is, since rustup's has other
/// routines for soft float.
pub fn describe_compiler() -> Result<String> {
    let listed = fs::read_to_string(rustlib()?.join("components")).unwrap_or_default();
    let origin = match TARGETS.iter().all(|target| listed.contains(target)) {
        true => "rustup",
        false => "source",
    };
    Ok(format!("Rust {}, core from {origin}", version()?))
}

fn rustlib() -> Result<PathBuf> {
    let sysroot = rustc().args(["--print", "sysroot"]).read()?;
    Ok(Path::new(sysroot.trim()).join("lib/rustlib"))
}

fn version() -> Result<String> {
    let said = rustc().arg("--version").read()?;
    let version = said.split(' ').nth(1);
    Ok(version.context("rustc reports no version")?.into())
}

fn install_these(cache: &Cache, targets: &[&str]) -> Result<()> {
    let rustlib = rustlib()?;
    for target in targets {
        let libraries = rustlib.join(target).join("lib");
        if libraries.is_dir() || rustup(&["target", "add", target]) {
            continue;
        }
        let built = build_core(cache, &rustlib, target)?;
        announce(format_args!("installing {}", libraries.display()));
        copy(&built, &libraries)?;
    }
    Ok(())
}

fn rustc() -> Command {
    Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()))
}

/// Whether rustup may be used, and did as it was asked.
fn rustup(arguments: &[&str]) -> bool {
    let from_source = env::var_os("MUGO_CORE_FROM_SOURCE").is_some_and(|value| value == "1");
    if from_source || !on_path("rustup") {
        return false;
    }
    announce(format_args!("rustup {}", arguments.join(" ")));
    Command::new("rustup").args(arguments).run().is_ok()
}

/// Returns a folder with `core`, `alloc` and `compiler_builtins` for a target.
fn build_core(cache: &Cache, rustlib: &Path, target: &str) -> Result<PathBuf> {
    let version = version()?;
    install_sources(cache, rustlib, &version)?;
    cache.entry(&format!("core-{version}-{target}"), |folder, scratch| {
        let manifest = "[package]\nname = 'empty'\nedition = '2024'\n\
                        [lib]\npath = 'lib.rs'\n[workspace]\n";
        fs::write(scratch.join("Cargo.toml"), manifest)?;
        fs::write(scratch.join("lib.rs"), "#![no_std]\n")?;
        cargo("build --release -Zbuild-std=core,alloc -Zbuild-std-features=compiler-builtins-mem")
            .args(["--target-dir", "target", "--target", target])
            .current_dir(scratch)
            .env("RUSTC_BOOTSTRAP", "1")
            .env_remove("CARGO_ENCODED_RUSTFLAGS")
            // Bitcode lets fat LTO see into these crates, as it does into rustup's.
            .env(
                "RUSTFLAGS",
                "-Zforce-unstable-if-unmarked -Cembed-bitcode=yes",
            )
            .run()?;
        for path in list_dir(&scratch.join("target").join(target).join("release/deps"))? {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if name.starts_with("lib") && !name.starts_with("libempty") {
                copy(&path, &folder.join(&*name))?;
            }
        }
        Ok(())
    })
}

/// Puts the standard library's sources where `-Zbuild-std` looks for them.
fn install_sources(cache: &Cache, rustlib: &Path, version: &str) -> Result<()> {
    let sources = rustlib.join("src/rust");
    if sources.is_dir() || rustup(&["component", "add", "rust-src"]) {
        return Ok(());
    }
    let download = cache.entry(&format!("rust-src-{version}"), |folder, scratch| {
        ensure!(
            on_path("micromamba"),
            "building `core` needs the sources of Rust {version}: \
             run `rustup component add rust-src`, or put micromamba on PATH"
        );
        let prefix = scratch.join("prefix");
        Command::new("micromamba")
            .args([
                "create",
                "--yes",
                "--no-deps",
                "--channel",
                "conda-forge",
                "--prefix",
            ])
            .arg(&prefix)
            .arg(format!("rust-src={version}"))
            .read()?;
        copy(&prefix.join("lib/rustlib/src/rust"), &folder.join("rust"))
    })?;
    announce(format_args!("installing {}", sources.display()));
    copy(&download.join("rust"), &sources)
}
