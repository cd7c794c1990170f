//! The three ways of `cargo install`.
//!
//! All build in the workspace's own target folder, from its lock file and with its profile, so that
//! no other people's crate is compiled twice.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::dist::{GLSL_SHADER, SHADER, VERSION, ensure_same, mugo_in, save};
use crate::shell::{Run, announce, cargo, copy, root, target_dir, unpack};

/// The crates that go to a registry: the command, and those that it is built from.
const COMMAND: [&str; 11] = [
    "mugo",
    "mugo-compiler",
    "mugo-flash",
    "mugo-host",
    "mugo-import",
    "mugo-isa",
    "mugo-lights",
    "mugo-link",
    "mugo-model",
    "mugo-pipeline",
    "mugo-vm",
];
/// And those that only firmware uses.
const OTHERS: [&str; 3] = ["mugo-build", "mugo-kernel", "mugo-store"];

const IN_EACH_PACKAGE: [&str; 3] = ["README.md", "LICENSE-APACHE", "LICENSE-MIT"];

/// It also follows the command's advice on how to get the images.
pub fn from_path(elsewhere: &Path) -> Result<()> {
    install(elsewhere).args(["--path", "cli"]).run()?;
    let installed = Installed::renders(elsewhere)?;

    let advice = installed.advice()?;
    announce(&advice);
    let quoted = advice.split('"').enumerate();
    let words = quoted.flat_map(|(index, part)| match index % 2 {
        0 => part.split_whitespace().collect(),
        _ => vec![part],
    });
    let words: Vec<_> = words.collect();
    let mut command = Command::new(words[0]);
    command.args(&words[1..]).current_dir(elsewhere).run()?;

    let draw = |target| save(installed.render(SHADER), target, elsewhere);
    ensure_same(&draw("host")?, &draw("qemu:microbit")?)?;
    installed.flash().run()
}

/// This installs the last commit, whatever has changed since.
pub fn from_git(elsewhere: &Path) -> Result<()> {
    let mut git = Command::new("git");
    let commit = git.args(["rev-parse", "HEAD"]).current_dir(root()).read()?;
    let folder = root().display().to_string().replace('\\', "/");
    let url = format!("file:///{}", folder.trim_start_matches('/'));
    install(elsewhere)
        .args(["mugo", "--git", &url, "--rev", commit.trim()])
        .args(unoptimised())
        .run()?;

    let advice = Installed::renders(elsewhere)?.advice()?;
    let manifest = advice.split('"').nth(1).unwrap_or_default();
    ensure!(Path::new(manifest).is_file(), "`{advice}` cannot work");
    Ok(())
}

pub fn from_packages(elsewhere: &Path) -> Result<()> {
    let names = || COMMAND.into_iter().chain(OTHERS);
    // What follows builds each of them, as `cargo package` would to verify it.
    cargo("package --locked --allow-dirty --no-verify")
        .args(names().flat_map(|name| ["-p", name]))
        .run()?;

    // A workspace of the unpacked crates stands in for the registry.
    let crates = elsewhere.join("crates");
    let mut manifest = String::from(
        "workspace = { resolver = '3', members = ['mugo*'] }\n\
         profile.release.package.glslang-sys.opt-level = 2\n",
    );
    for name in names() {
        let folder = format!("{name}-{VERSION}");
        let package = target_dir().join(format!("package/{folder}.crate"));
        unpack(&package, &crates)?;
        for file in IN_EACH_PACKAGE {
            let path = crates.join(&folder).join(file);
            ensure!(path.is_file(), "the package {name} has no {file}");
        }
        manifest += &format!("patch.crates-io.{name}.path = '{folder}'\n");
    }
    fs::write(crates.join("Cargo.toml"), manifest)?;
    copy(&root().join("Cargo.lock"), &crates.join("Cargo.lock"))?;
    cargo("update --workspace").current_dir(&crates).read()?;

    install(elsewhere)
        .arg("--path")
        .arg(crates.join(format!("mugo-{VERSION}")))
        .args(unoptimised())
        .run()?;
    let advice = Installed::renders(elsewhere)?.advice()?;
    // No sources are at hand, so it is for a clone.
    ensure!(advice.starts_with("cargo xtask"), "`{advice}` cannot work");

    cargo("check --locked --target-dir")
        .arg(target_dir())
        .args(OTHERS.into_iter().flat_map(|name| ["-p", name]))
        .current_dir(&crates)
        .run()
}

fn install(elsewhere: &Path) -> Command {
    let mut command = cargo("install --locked --target-dir");
    command.arg(target_dir()).arg("--root").arg(elsewhere);
    command
}

/// Options for a copy of our crates. That is quick to build, and Cargo keeps it apart from the
/// workspace's own build, which it would otherwise replace.
fn unoptimised() -> [String; COMMAND.len()] {
    COMMAND.map(|name| format!("--config=profile.release.package.{name}.opt-level=0"))
}

/// The command that has been installed in a folder, and is run there.
struct Installed(PathBuf);

impl Installed {
    /// Sees that it draws a shader through each front end.
    fn renders(folder: &Path) -> Result<Self> {
        let installed = Self(folder.into());
        for shader in [SHADER, GLSL_SHADER] {
            copy(&root().join(shader), &folder.join(shader))?;
            let picture = save(installed.render(shader), "host", folder)?;
            let is_png = fs::read(&picture)?.starts_with(b"\x89PNG");
            ensure!(is_png, "{shader} gave no picture");
            fs::remove_file(picture)?;
        }
        Ok(installed)
    }

    fn mugo(&self, arguments: &str) -> Command {
        let mut command = Command::new(mugo_in(&self.0.join("bin")));
        command.args(arguments.split(' ')).current_dir(&self.0);
        command.env_remove("MUGO_FIRMWARE");
        command.env("MUGO_CACHE_DIR", self.0.join("cache"));
        command
    }

    fn render(&self, shader: &str) -> Command {
        self.mugo(&format!("render {shader} --time 4 --size 32x16"))
    }

    fn flash(&self) -> Command {
        self.mugo("flash --board pico -o pico.uf2")
    }

    /// The command line that it offers when it needs an image, be it for QEMU or to flash.
    fn advice(&self) -> Result<String> {
        let advice = |command: &mut Command| {
            let said = command.read().err().context("it has found images")?;
            let said = said.to_string();
            let mut lines = said.lines().map(str::trim);
            let line = lines.find(|line| line.starts_with("cargo "));
            anyhow::Ok(
                line.with_context(|| format!("no command in: {said}"))?
                    .to_owned(),
            )
        };
        let for_qemu = advice(self.render(SHADER).args(["--on", "qemu:microbit"]))?;
        let for_flash = advice(&mut self.flash())?;
        ensure!(for_qemu == for_flash, "`{for_qemu}` or `{for_flash}`?");
        Ok(for_qemu)
    }
}
