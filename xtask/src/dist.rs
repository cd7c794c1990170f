//! The tasks that build the command and use it: `dist`, `demo` and `gallery`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, ensure};

use crate::firmware;
use crate::shell::{Run, announce, cargo, copy, fresh_dir, list_dir, read_file, root, target_dir};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub const SHADER: &str = "shaders/metaballs.wgsl";
/// It goes through glslang, where [`SHADER`] goes through naga.
pub const GLSL_SHADER: &str = "shaders/fire.glsl";
const NEURAL_TEXTURE: &str = "networks/dunes/texture.glsl";

const SHIPPED: [&str; 7] = [
    "LICENSE-APACHE",
    "LICENSE-MIT",
    "README.md",
    "docs",
    "networks",
    "setups",
    "shaders",
];

/// The boards that take a file dropped on their drive, and keep their store.
const UF2_BOARDS: [&str; 3] = ["pico", "pico2", "pico2-riscv"];

/// Goes with the emulators, where they were unpacked from Debian's packages.
const QEMU_NOTICE: &str = "\
This folder is no part of mugo. It holds QEMU, which is under the GNU GPL, version 2, and the
libraries that it needs, each under its own licence. All are unchanged from Debian's packages, whose
licences and sources are at https://sources.debian.org/. If you pass this folder on, those licences
bind you. Without it, mugo uses the QEMU on PATH.
";

/// The command's path in a folder.
pub fn mugo_in(folder: &Path) -> PathBuf {
    folder
        .join("mugo")
        .with_extension(env::consts::EXE_EXTENSION)
}

/// Fills `target/dist/`, and returns the path of an archive of it.
pub fn build() -> Result<PathBuf> {
    let folder = assemble(&firmware::build_all()?)?;
    for board in UF2_BOARDS {
        Command::new(mugo_in(&folder))
            .args(["flash", "--board", board, "-o"])
            .arg(folder.join(board).with_extension("uf2"))
            .env_remove("MUGO_FIRMWARE")
            .run()?;
    }
    if folder.join("qemu").exists() {
        fs::write(folder.join("qemu/NOTICE"), QEMU_NOTICE)?;
    }
    let archive = pack(&folder)?;
    announce(format_args!("{} is ready", mugo_in(&folder).display()));
    announce(format_args!("{} holds that folder", archive.display()));
    Ok(archive)
}

/// That of the one folder in the archive, and of the archive itself but for its extension.
pub fn archive_name() -> String {
    format!("mugo-{VERSION}-{}-{}", env::consts::ARCH, env::consts::OS)
}

fn pack(folder: &Path) -> Result<PathBuf> {
    let (place, name) = (target_dir().join("archive"), archive_name());
    fresh_dir(&place)?;
    copy(folder, &place.join(&name))?;
    let file = format!("{name}.tar.gz");
    // Windows has `tar` too.
    let mut tar = Command::new("tar");
    tar.args(["-czf", &file, &name]).current_dir(&place).run()?;
    fs::remove_dir_all(place.join(name))?;
    Ok(place.join(file))
}

/// Puts the command, these images and the examples into `target/dist/`, and returns it.
fn assemble(firmware: &Path) -> Result<PathBuf> {
    announce("building mugo");
    cargo("build --release -p mugo").run()?;

    let folder = target_dir().join("dist");
    fresh_dir(&folder)?;
    let mut files = list_dir(firmware)?;
    files.push(mugo_in(&target_dir().join("release")));
    files.extend(SHIPPED.map(|name| root().join(name)));
    for file in files {
        copy(&file, &folder.join(file.file_name().unwrap_or_default()))?;
    }
    Ok(folder)
}

/// `mugo render` of an example, all from a dist folder.
fn render(dist: &Path, shader: &str, size: &str) -> Command {
    let mut command = Command::new(mugo_in(dist));
    command
        .arg("render")
        .arg(dist.join(shader))
        .args(["--time", "4", "--size", size]);
    command.env_remove("MUGO_FIRMWARE");
    command
}

/// Has `command` render on a target into `folder`. Returns the PNG's path.
pub fn save(mut command: Command, target: &str, folder: &Path) -> Result<PathBuf> {
    let path = folder
        .join(target.trim_start_matches("qemu:"))
        .with_extension("png");
    command.args(["--on", target, "-o"]).arg(&path).run()?;
    Ok(path)
}

/// Fails unless two files have the same bytes.
pub fn ensure_same(expected: &Path, found: &Path) -> Result<()> {
    ensure!(
        read_file(expected)? == read_file(found)?,
        "{} differs from {}",
        found.display(),
        expected.display()
    );
    Ok(())
}

/// Shows a shader, and that three processors compute the same picture from it.
pub fn demo() -> Result<()> {
    const SIZE: &str = "256x160";
    let dist = assemble(&firmware::build()?)?;
    let folder = target_dir().join("demo");
    fresh_dir(&folder)?;

    announce(format_args!("{SHADER} on the PC"));
    render(&dist, SHADER, "64x40").run()?;
    let expected = save(render(&dist, SHADER, SIZE), "host", &folder)?;
    for (core, target) in [
        ("Cortex-M4F", "qemu:mps2-an386"),
        ("RV32", "qemu:riscv32-virt"),
    ] {
        announce(format_args!(
            "{SHADER} in firmware on an emulated {core} ({target})"
        ));
        ensure_same(
            &expected,
            &save(render(&dist, SHADER, SIZE), target, &folder)?,
        )?;
    }
    println!("The PC, the Cortex-M4F and RV32 gave the same bytes for all {SIZE} pixels.");
    println!("Saved {}", expected.display());
    Ok(())
}

/// Draws each example that is not a listing, and the neural texture, into `docs/images/`.
pub fn gallery() -> Result<()> {
    cargo("build -p mugo").run()?;
    let draw = |shader: &Path, when: [&str; 2], name: &OsStr| {
        let picture = root().join("docs/images").join(name).with_extension("png");
        announce(format_args!("drawing {}", picture.display()));
        Command::new(mugo_in(&target_dir().join("debug")))
            .args(["render", when[0], when[1], "--size", "256x144", "-o"])
            .args([&picture, shader])
            .run()
    };
    for shader in list_dir(&root().join("shaders"))? {
        let name = shader.file_name().unwrap_or_default();
        if shader.is_dir() {
            // A graph, whose feedback takes frames to build up.
            draw(
                &shader.join(name).with_extension("toml"),
                ["--skip", "160"],
                name,
            )?;
        } else if shader.extension().is_some_and(|kind| kind != "vliw") {
            draw(&shader, ["--time", "4"], name)?;
        }
    }
    draw(
        &root().join(NEURAL_TEXTURE),
        ["--time", "0"],
        "dunes_net".as_ref(),
    )
}
