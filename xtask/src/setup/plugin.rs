//! The QEMU plugin that counts cycles.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::cache::Cache;
use crate::shell::{Run, read_file, root};

/// The name under which `mugo` looks for the plugin, beside the images.
pub const FILE_NAME: &str = "cycles.so";

fn source() -> PathBuf {
    root().join("xtask/plugin/cycles.c")
}

fn compiler() -> Command {
    let mut command = Command::new(std::env::var_os("CC").unwrap_or_else(|| "cc".into()));
    command.args(["-std=c11", "-O2"]).arg(source());
    command
}

/// Compiles the plugin, unless this very source has been compiled before.
pub(super) fn build(cache: &Cache) -> Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    read_file(&source())?.hash(&mut hasher);
    let folder = cache.entry(&format!("cycles-{:016x}", hasher.finish()), |folder, _| {
        let mut command = compiler();
        if cfg!(target_os = "macos") {
            // QEMU supplies the plugin API when it loads the library.
            command.args(["-undefined", "dynamic_lookup"]);
        }
        command
            .args(["-shared", "-fPIC", "-o"])
            .arg(folder.join(FILE_NAME))
            .run()
    })?;
    Ok(folder.join(FILE_NAME))
}

/// Fails on any warning from the compiler or from cppcheck.
pub fn lint() -> Result<()> {
    let warnings = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"];
    compiler().args(warnings).args(["-S", "-o", "-"]).read()?;
    Command::new(super::cppcheck()?)
        .args(["--quiet", "--std=c11", "--error-exitcode=1"])
        .arg("--enable=warning,style,performance,portability")
        .arg(source())
        .run()
}
