//! Takes programs out of Debian packages without installing them. This needs no root, removes
//! nothing, and works where an installation would conflict with what is there.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::shell::{Run, announce, copy, list_dir, make_dir, on_path};

/// Whether this system has Debian's package tools.
pub fn is_available() -> bool {
    on_path("apt-get") && on_path("dpkg")
}

/// Fills `folder` with `programs` and the libraries that the system lacks for them, and puts a
/// launcher for each in `bin/`. The folder can be moved or copied afterwards.
///
/// Returns the unpacked library folder within `scratch`, for any data files.
pub fn unpack(
    packages: &[&str],
    programs: &[&str],
    folder: &Path,
    scratch: &Path,
) -> Result<PathBuf> {
    let downloads = scratch.join("downloads");
    make_dir(&downloads)?;
    // The system's package lists may be empty or stale, and only root can refresh them.
    if download(packages, &downloads, &[]).is_err() {
        announce("fetching fresh package lists");
        let lists = scratch.join("lists");
        make_dir(&lists.join("partial"))?;
        let options = [
            format!("-oDir::State::Lists={}", lists.display()),
            format!("-oDir::Cache={}", scratch.display()),
        ];
        Command::new("apt-get")
            .args(&options)
            .arg("update")
            .read()?;
        download(packages, &downloads, &options)?;
    }

    let tree = scratch.join("tree");
    for package in list_dir(&downloads)? {
        Command::new("dpkg")
            .arg("-x")
            .arg(package)
            .arg(&tree)
            .read()?;
    }
    let multiarch = format!("lib/{}-linux-gnu", env::consts::ARCH);
    let libraries = [tree.join("usr").join(&multiarch), tree.join(&multiarch)];
    for program in programs {
        let binary = tree.join("usr/bin").join(program);
        let mut ldd = Command::new("ldd");
        let needed = ldd
            .arg(&binary)
            .env("LD_LIBRARY_PATH", env::join_paths(&libraries)?)
            .read()?;
        for (name, path) in resolved_libraries(&needed).filter(|(_, path)| path.starts_with(&tree))
        {
            copy(path, &folder.join("lib").join(name))?;
        }
        copy(&binary, &folder.join("libexec").join(program))?;
        write_launcher(folder, program)?;
    }
    let [libraries, _] = libraries;
    Ok(libraries)
}

/// Downloads `packages` and whatever an installation would add for them.
fn download(packages: &[&str], into: &Path, options: &[String]) -> Result<()> {
    let apt = |verb| {
        let mut command = Command::new("apt-get");
        command
            .args(options)
            .arg(verb)
            .env("LC_ALL", "C")
            .current_dir(into);
        command
    };
    let flags = ["--simulate", "--reinstall", "--no-install-recommends"];
    let simulation = apt("install").args(flags).args(packages).read()?;
    let names: Vec<_> = simulation
        .lines()
        .filter_map(|line| line.strip_prefix("Inst ")?.split(' ').next())
        .collect();
    announce(format_args!("downloading {}", names.join(", ")));
    apt("download").args(names).read().map(drop)
}

/// The names and paths in the output of `ldd`.
fn resolved_libraries(ldd: &str) -> impl Iterator<Item = (&str, &Path)> {
    ldd.lines().filter_map(|line| {
        let (name, rest) = line.trim().split_once(" => ")?;
        Some((name, Path::new(rest.rsplit_once(" (")?.0)))
    })
}

/// Writes a script that needs nothing from the environment, and becomes the program itself.
fn write_launcher(folder: &Path, program: &str) -> Result<()> {
    let path = folder.join("bin").join(program);
    let script = format!(
        "#!/bin/sh\n\
         top=\"${{0%/*}}/..\"\n\
         LD_LIBRARY_PATH=\"$top/lib\" exec \"$top/libexec/{program}\" \"$@\"\n"
    );
    make_dir(&folder.join("bin"))?;
    fs::write(&path, script).with_context(|| format!("cannot write {}", path.display()))?;
    let executable = fs::metadata(folder.join("libexec").join(program))?.permissions();
    Ok(fs::set_permissions(&path, executable)?)
}
