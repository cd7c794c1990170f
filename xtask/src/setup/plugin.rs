//! The QEMU plugin that counts cycles.

use std::path::PathBuf;

use anyhow::Result;

use super::{c::Source, cache::Cache};

/// The name under which `mugo` looks for the plugin, beside the images.
pub const FILE_NAME: &str = "cycles.so";

pub const SOURCE: Source = Source("xtask/plugin/cycles.c");

pub(super) fn build(cache: &Cache) -> Result<PathBuf> {
    let mut flags = vec!["-shared", "-fPIC"];
    if cfg!(target_os = "macos") {
        // QEMU supplies the plugin API when it loads the library.
        flags.extend(["-undefined", "dynamic_lookup"]);
    }
    Ok(SOURCE.build(cache, FILE_NAME, &flags)?.join(FILE_NAME))
}
