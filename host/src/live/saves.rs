//! Notices that files have been saved.
//!
//! It looks at a handful of paths, rather than ask the system for events. That sees alike an editor
//! that writes in place, one that renames over the file, a link that is pointed elsewhere, and a
//! network or a virtual machine's folder, which sends no events.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use crate::{BuildOptions, files, graph, link};

/// How long the files must stay as they are for a save to count as complete.
const SETTLING: Duration = Duration::from_millis(30);

/// The same while one has vanished, as it does between an editor's two renames.
const VANISHED_SETTLING: Duration = Duration::from_millis(500);

/// The files that a program was last built from.
#[derive(Default)]
pub struct Saves {
    /// Each as it was last seen, if it was there.
    files: BTreeMap<PathBuf, Option<Stamp>>,
    /// When the last change was seen, and when it will count as a save.
    change: Option<(Instant, Instant)>,
}

/// The time of the last write, the length, and what else tells one file from another.
type Stamp = (Option<SystemTime>, u64, [i64; 3]);

impl Saves {
    /// Watches a file, which need not exist yet. Call it before reading the file, so that no save
    /// falls between the two.
    pub fn watch(&mut self, path: &Path) {
        self.files.entry(path.into()).or_insert_with(|| stamp(path));
    }

    /// Watches all that a build of this source with these options reads.
    pub fn watch_build(&mut self, path: &Path, options: &BuildOptions) {
        self.watch(path);
        let libraries = options.libraries.iter().filter(|it| !link::is_standard(it));
        let nodes = graph::sources(path);
        for source in libraries.chain(&nodes).map(|it| &**it).chain([path]) {
            self.watch_source(source, &options.compiler.include_dirs);
        }
        options.profile.iter().for_each(|path| self.watch(path));
    }

    /// Watches a source, and each place where one of its `#include`s could find a file. That
    /// takes no compiler, so it works for a source with a mistake too.
    pub fn watch_source(&mut self, path: &Path, include_dirs: &[PathBuf]) {
        let mut unread = vec![path.to_owned()];
        // Under their true names, so that a ring of includes ends.
        let mut read = Vec::new();
        while let Some(path) = unread.pop() {
            self.watch(&path);
            let Some(file) =
                (path.canonicalize().ok()).filter(|it| it.is_file() && !read.contains(it))
            else {
                continue;
            };
            let limit = mugo_isa::limits::FILE_BYTES as u64;
            let bytes = files::read(&file, "a source", limit).unwrap_or_default();
            read.push(file);
            for name in mugo_compiler::decode(&bytes).lines().filter_map(included) {
                let folders = path.parent().into_iter();
                let folders = folders.chain(include_dirs.iter().map(PathBuf::as_path));
                unread.extend(folders.map(|folder| folder.join(name.replace('\\', "/"))));
            }
        }
    }

    /// When a save was made, if one has been completed since the last call. Call it every few
    /// milliseconds.
    pub fn poll(&mut self) -> Option<Instant> {
        let now = Instant::now();
        let mut settling = None;
        for (path, seen) in &mut self.files {
            let stamp = stamp(path);
            if stamp != *seen {
                let time = stamp.map_or(VANISHED_SETTLING, |_| SETTLING);
                settling = settling.max(Some(time));
                *seen = stamp;
            }
        }
        self.change = settling.map(|time| (now, now + time)).or(self.change);
        let (seen_at, _) = self.change.take_if(|(_, settled_at)| *settled_at <= now)?;
        Some(seen_at)
    }
}

/// The name in a line such as `#include "noise.glsl"`.
fn included(line: &str) -> Option<&str> {
    let directive = line.split_once('#')?.1.trim_start();
    let rest = directive.strip_prefix("include")?.trim_start();
    rest.strip_prefix(['"', '<'])?.split(['"', '>']).next()
}

pub(crate) fn stamp(path: &Path) -> Option<Stamp> {
    let file = fs::metadata(path).ok()?;
    Some((file.modified().ok(), file.len(), identity(&file)))
}

/// A copy can keep the time and the length of the file that it replaces.
#[cfg(unix)]
fn identity(file: &Metadata) -> [i64; 3] {
    use std::os::unix::fs::MetadataExt;
    [file.ino().cast_signed(), file.ctime(), file.ctime_nsec()]
}

#[cfg(not(unix))]
fn identity(_: &Metadata) -> [i64; 3] {
    [0; 3]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn includes_are_watched_wherever_they_could_appear_even_in_a_ring() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        fs::create_dir(at("lib")).unwrap();
        fs::write(at("a.glsl"), "  # include <b.h>\n// no include \"x.h\"").unwrap();
        fs::write(at("lib/b.h"), "#include \"../a.glsl\" // again").unwrap();

        let mut saves = Saves::default();
        saves.watch_source(&at("a.glsl"), &[at("lib")]);
        let watched: Vec<_> = saves.files.into_keys().collect();
        assert_eq!(
            watched,
            ["a.glsl", "b.h", "lib/../a.glsl", "lib/b.h"].map(at)
        );
    }
}
