//! What the tests need to have Mesa's llvmpipe draw a shader.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use super::{c::Source, cache::Cache, debian, ensure_debian};
use crate::shell::{Run, on_path};

pub const SOURCE: Source = Source("xtask/judge/llvmpipe.c");

const PROGRAM: &str = "mugo-llvmpipe";

/// Mesa does not read HLSL, so these turn it into GLSL.
const TRANSLATORS: [&str; 2] = ["glslangValidator", "spirv-cross"];

/// The judge's programs, once they are known to work.
pub struct Judge {
    /// The folders to put on `PATH`.
    pub folders: Vec<PathBuf>,
    /// The variables that lead to Mesa, unless the system has it.
    pub variables: Vec<(&'static str, OsString)>,
}

/// Builds the program that draws, and fetches whatever of Mesa and the translators is missing.
pub fn install() -> Result<Judge> {
    let cache = Cache::lock()?;
    let folder = SOURCE.build(&cache, PROGRAM, &["-ldl"])?;
    let mut probe = Command::new(folder.join(PROGRAM));
    let mut variables = Vec::new();
    if probe.read().is_err() {
        variables = mesa(&cache)?;
        let answer = probe.envs(variables.clone()).read();
        answer.context("Mesa's llvmpipe does not start")?;
    }
    let mut folders = vec![folder];
    if !TRANSLATORS.into_iter().all(on_path) {
        let unpacked = cache.entry("hlsl-to-glsl", |folder, scratch| {
            ensure_debian(
                "glslangValidator or spirv-cross is not on PATH",
                "glslang spirv-cross",
            )?;
            let packages = ["glslang-tools", "spirv-cross"];
            debian::unpack(&packages, &TRANSLATORS, folder, scratch).map(drop)
        })?;
        folders.push(unpacked.join("bin"));
    }
    Ok(Judge { folders, variables })
}

/// Mesa finds its drivers at run time, so `ldd` cannot pick out what it needs: all of the
/// packages' libraries are kept.
fn mesa(cache: &Cache) -> Result<Vec<(&'static str, OsString)>> {
    let folder = cache.entry("mesa", |folder, scratch| {
        ensure_debian("Mesa's EGL or its llvmpipe driver is missing", "mesa")?;
        let packages = ["libegl1", "libegl-mesa0", "libgl1-mesa-dri"];
        let libraries = debian::unpack(&packages, &[], folder, scratch)?;
        let vendors = libraries.join("../../share/glvnd/egl_vendor.d");
        fs::rename(vendors, folder.join("vendors"))?;
        Ok(fs::rename(libraries, folder.join("lib"))?)
    })?;
    let libraries = env::var_os("LD_LIBRARY_PATH");
    let libraries = libraries.iter().flat_map(env::split_paths);
    let libraries = env::join_paths(libraries.chain([folder.join("lib")]))?;
    Ok(vec![
        ("LD_LIBRARY_PATH", libraries),
        ("LIBGL_DRIVERS_PATH", folder.join("lib/dri").into()),
        ("__EGL_VENDOR_LIBRARY_DIRS", folder.join("vendors").into()),
    ])
}
