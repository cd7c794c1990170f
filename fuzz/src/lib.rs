//! Targets for `cargo fuzz`. Each is a module with a [`Target`], and a binary of one line.
//!
//! Built in the ordinary way, a binary has no libFuzzer, and checks the files that it is given.

pub mod assembler;
pub mod file;
mod input;
pub mod link;
pub mod maps;
pub mod rows;
pub mod run;
pub mod store;
#[cfg(test)]
mod tests;

use std::fs;
use std::path::{Path, PathBuf};

/// A property that must hold for any bytes.
pub struct Target {
    /// That of its binary, and of its folders.
    pub name: &'static str,
    /// Panics if the property fails. Returns whether the input got past the parser, to what the
    /// property is about.
    pub check: fn(&[u8]) -> bool,
    /// The inputs to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

impl Target {
    /// Where `cargo fuzz` keeps its inputs.
    pub fn corpus(&self) -> PathBuf {
        repository().join("fuzz/corpus").join(self.name)
    }

    /// Adds the seeds to the corpus.
    pub fn sow(&self) {
        fs::create_dir_all(self.corpus()).expect("the corpus can be made");
        for (number, seed) in (self.seeds)().iter().enumerate() {
            let path = self.corpus().join(format!("seed-{number}"));
            fs::write(path, seed).expect("the corpus can be written");
        }
    }

    /// The inputs that once failed.
    pub fn finds(&self) -> Vec<PathBuf> {
        files(&repository().join("fuzz/finds").join(self.name))
    }

    /// The finds, and at most so many inputs from all over the corpus, or from the seeds if the
    /// target has never run.
    pub fn sample(&self, most: usize) -> Vec<Vec<u8>> {
        let contents = |paths: Vec<PathBuf>| paths.into_iter().map(|path| read(&path));
        let inputs = match self.corpus().exists() {
            true => contents(files(&self.corpus())).collect(),
            false => (self.seeds)(),
        };
        let step = inputs.len().div_ceil(most).max(1);
        let sample = inputs.into_iter().step_by(step);
        contents(self.finds()).chain(sample).collect()
    }

    /// Checks the input in a file.
    pub fn replay(&self, path: &Path) {
        println!("{}", path.display());
        (self.check)(&read(path));
    }
}

/// The `main` of a target's binary.
#[macro_export]
macro_rules! main {
    ($module:ident) => {
        use $crate::$module::TARGET;

        #[cfg(fuzzing)]
        libfuzzer_sys::fuzz_target!(init: TARGET.sow(), |input: &[u8]| {
            (TARGET.check)(input);
        });

        #[cfg(not(fuzzing))]
        fn main() {
            for path in std::env::args_os().skip(1) {
                TARGET.replay(path.as_ref());
            }
        }
    };
}

fn repository() -> &'static Path {
    let fuzz = Path::new(env!("CARGO_MANIFEST_DIR"));
    fuzz.parent().expect("fuzz/ is in the repository")
}

fn read(path: &Path) -> Vec<u8> {
    fs::read(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// The files in a folder and below it, in order.
fn files(folder: &Path) -> Vec<PathBuf> {
    if !folder.exists() {
        return Vec::new();
    }
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name();
    let entries = entries.into_iter().map(|entry| entry.expect("a folder"));
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(|entry| entry.into_path()).collect()
}

/// The repository's examples and test data of one kind.
fn examples(extension: &str) -> Vec<Vec<u8>> {
    let folders = ["shaders", "setups", "isa-spec/tests", "host-tests/tests"];
    let paths = folders.map(|folder| files(&repository().join(folder)));
    let wanted = |path: &&PathBuf| path.extension().is_some_and(|it| it == extension);
    let paths = paths.iter().flatten().filter(wanted);
    paths.map(|path| read(path)).collect()
}
