//! Building and linting the two tools that are written in C.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::cache::Cache;
use crate::shell::{Run, read_file, root};

/// A C file, by its path from the top folder.
pub struct Source(pub &'static str);

impl Source {
    fn path(&self) -> PathBuf {
        root().join(self.0)
    }

    fn compiler(&self) -> Command {
        let mut command = Command::new(std::env::var_os("CC").unwrap_or_else(|| "cc".into()));
        command.args(["-std=c11", "-O2"]).arg(self.path());
        command
    }

    /// Compiles it to a file of this name, unless this very source has been compiled before.
    /// Returns the folder of that file.
    pub(super) fn build(&self, cache: &Cache, name: &str, flags: &[&str]) -> Result<PathBuf> {
        let mut hasher = DefaultHasher::new();
        read_file(&self.path())?.hash(&mut hasher);
        let (stem, _) = name.split_once('.').unwrap_or((name, ""));
        cache.entry(&format!("{stem}-{:016x}", hasher.finish()), |folder, _| {
            let mut command = self.compiler();
            command.args(flags).arg("-o").arg(folder.join(name)).run()
        })
    }

    /// Fails on any warning from the compiler or from cppcheck.
    pub fn lint(&self) -> Result<()> {
        let warnings = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"];
        let mut compiler = self.compiler();
        compiler.args(warnings).args(["-S", "-o", "-"]).read()?;
        Command::new(super::cppcheck()?)
            .args(["--quiet", "--std=c11", "--error-exitcode=1"])
            .arg("--enable=warning,style,performance,portability")
            .arg(self.path())
            .run()
    }
}
