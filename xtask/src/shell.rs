//! Running programs and handling files, with errors that name the command or the path.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

/// Tells the user what is about to happen.
pub fn announce(step: impl std::fmt::Display) {
    eprintln!("==> {step}");
}

/// The top folder of the sources.
pub fn root() -> PathBuf {
    // `cargo run` sets this anew, which stays right when the folder has been moved since the build.
    let xtask = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let mut root = xtask
        .filter(|folder| folder.ends_with("xtask"))
        .unwrap_or_else(|| env!("CARGO_MANIFEST_DIR").into());
    root.pop();
    root
}

/// Where build products go.
pub fn target_dir() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// `cargo` in the top folder, with arguments that are separated by spaces.
pub fn cargo(arguments: &str) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.args(arguments.split(' ')).current_dir(root());
    command
}

/// Ways to run a command that must succeed.
pub trait Run {
    /// Runs it in full view of the user.
    fn run(&mut self) -> Result<()>;
    /// Runs it quietly and returns its standard output. A failure shows its standard error.
    fn read(&mut self) -> Result<String>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let status = self.status().with_context(|| cannot_start(self))?;
        ensure!(status.success(), "`{}` failed: {status}", spell(self));
        Ok(())
    }

    fn read(&mut self) -> Result<String> {
        let output = self.stdin(Stdio::null()).output();
        let output = output.with_context(|| cannot_start(self))?;
        ensure!(
            output.status.success(),
            "`{}` failed: {}\n{}",
            spell(self),
            output.status,
            String::from_utf8_lossy(&output.stderr).trim_end()
        );
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start `{}`", command.get_program().display())
}

fn spell(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let words: Vec<_> = words.map(|word| word.to_string_lossy()).collect();
    words.join(" ")
}

/// Whether a program of this name is on `PATH`.
pub fn on_path(program: &str) -> bool {
    let file = format!("{program}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .any(|folder| folder.join(&file).is_file())
}

/// Makes a folder, emptying it if it exists.
pub fn fresh_dir(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)
            .with_context(|| format!("cannot remove {}", folder.display()))?;
    }
    make_dir(folder)
}

/// Makes a folder and its parents, unless they exist.
pub fn make_dir(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}

/// The paths in a folder, sorted.
pub fn list_dir(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)
        .and_then(|entries| {
            entries
                .map(|entry| Ok(entry?.path()))
                .collect::<Result<Vec<_>, _>>()
        })
        .with_context(|| format!("cannot list {}", folder.display()))?;
    paths.sort();
    Ok(paths)
}

/// The bytes of a file.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Unpacks a gzipped tar file into a folder. Its files get the present time, so Cargo takes them as new.
pub fn unpack(archive: &Path, folder: &Path) -> Result<()> {
    make_dir(folder)?;
    let mut tar = Command::new("tar");
    tar.arg("-xmzf").arg(archive).current_dir(folder).run()
}

/// Copies a file or a whole folder. Another process sees none of a new copy or all of it.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    fn copy_tree(from: &Path, to: &Path) -> Result<()> {
        if !from.is_dir() {
            fs::copy(from, to)?;
            return Ok(());
        }
        make_dir(to)?;
        for path in list_dir(from)? {
            copy_tree(&path, &to.join(path.strip_prefix(from)?))?;
        }
        Ok(())
    }
    let partial = to.with_added_extension(format!("partial{}", std::process::id()));
    to.parent().map_or(Ok(()), make_dir)?;
    copy_tree(from, &partial)
        .and_then(|()| Ok(fs::rename(&partial, to)?))
        .with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
}
