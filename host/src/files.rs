//! Reading files of a bounded size, and replacing files so that a failure loses nothing.
//!
//! The path `-` stands for standard input or standard output.

use crate::{Error, printable};
use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The new files that have yet to take their places. It is locked while one comes or goes.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Reads a whole file, unless it has more than `limit` bytes, which is the limit for `what`.
pub fn read(path: &Path, what: &'static str, limit: u64) -> Result<Vec<u8>, Error> {
    let failed = |cause| Error::Read {
        path: path.into(),
        cause,
    };
    let too_long = |bytes| Error::FileTooLong {
        path: path.into(),
        what,
        bytes,
        limit,
    };
    let reader: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else if path.is_dir() {
        return Err(failed(is_a_folder()));
    } else {
        let file = File::open(path).map_err(failed)?;
        let length = file.metadata().map_err(failed)?.len();
        if length > limit {
            return Err(too_long(Some(length)));
        }
        Box::new(file)
    };
    // A pipe does not know its length beforehand.
    let mut bytes = Vec::new();
    let length = reader.take(limit + 1).read_to_end(&mut bytes);
    if length.map_err(failed)? as u64 > limit {
        return Err(too_long(None));
    }
    Ok(bytes)
}

/// The path's extension, in lower case.
pub fn extension(path: &Path) -> Option<String> {
    Some(path.extension()?.to_string_lossy().to_lowercase())
}

/// Whether writing to this path writes to standard output.
pub fn is_stdout(path: &Path) -> bool {
    ["-", "/dev/stdout"].map(Path::new).contains(&path)
}

/// Finds out, before a long run, whether [`replace`] could write here. Changes nothing.
pub fn check_writable(path: &Path) -> Result<(), Error> {
    Staged::new(path, &[]).map(drop).map_err(write_error(path))
}

/// Writes files. None of them changes until the new bytes of all are on the disk.
///
/// A link stays a link, and a device or a pipe is written in place. Standard output takes only
/// plain text if it is a terminal.
pub fn replace(files: &[(&Path, Vec<u8>)]) -> Result<(), Error> {
    let mut staged = Vec::new();
    for (path, bytes) in files {
        staged.push((*path, Staged::new(path, bytes).map_err(write_error(path))?));
    }
    // Writing to a stream may well fail, and renaming hardly can.
    for (path, file) in &staged {
        file.stream().map_err(write_error(path))?;
    }
    let _all_or_none = drafts();
    (staged.iter()).try_for_each(|(path, file)| file.rename().map_err(write_error(path)))
}

/// Removes what [`replace`] has begun on any thread, and blocks it for ever. It is for a process
/// that has been told to end: each old file then stays, or all have been replaced.
pub fn abandon() {
    let drafts = drafts();
    for path in drafts.iter() {
        _ = fs::remove_file(path);
    }
    std::mem::forget(drafts);
}

fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn is_a_folder() -> io::Error {
    io::Error::new(ErrorKind::IsADirectory, "it is a folder; name a file")
}

fn write_error(path: &Path) -> impl FnOnce(io::Error) -> Error {
    |cause| Error::Write {
        path: path.into(),
        cause,
    }
}

/// Bytes that are one step from their place.
enum Staged<'a> {
    Stdout(&'a [u8]),
    Stream(&'a Path, &'a [u8]),
    Beside { new: Draft, place: PathBuf },
}

impl<'a> Staged<'a> {
    fn new(path: &'a Path, bytes: &'a [u8]) -> io::Result<Self> {
        if is_stdout(path) {
            let is_plain = || str::from_utf8(bytes).is_ok_and(|text| printable(text) == text);
            if io::stdout().is_terminal() && !is_plain() {
                return Err(io::Error::other(
                    "standard output is a terminal, and this is not text; redirect it, or name a file",
                ));
            }
            return Ok(Self::Stdout(bytes));
        }
        let old = match fs::metadata(path) {
            Ok(old) if old.is_dir() => return Err(is_a_folder()),
            Ok(old) if !old.is_file() => return Ok(Self::Stream(path, bytes)),
            Ok(old) => Some(old),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let mut place = path.to_path_buf();
        // This ends, as a loop of links has failed above.
        while let Ok(link) = fs::read_link(&place) {
            // These name a descriptor that someone holds open, and would not see a new file.
            if place.starts_with("/proc") || place.starts_with("/dev/fd") {
                return Ok(Self::Stream(path, bytes));
            }
            place = place.with_file_name(link);
        }
        if old.is_some() {
            // Renaming would get round a file's write protection.
            OpenOptions::new().write(true).open(&place)?;
        }
        let (new, mut file) = Draft::create(place.parent().unwrap_or(Path::new("")))?;
        if let Some(old) = old {
            file.set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        file.sync_all()?;
        Ok(Self::Beside { new, place })
    }

    fn stream(&self) -> io::Result<()> {
        let written = match self {
            Self::Stdout(bytes) => {
                let mut stdout = io::stdout().lock();
                stdout.write_all(bytes).and_then(|()| stdout.flush())
            }
            Self::Stream(path, bytes) => {
                OpenOptions::new().append(true).open(path)?.write_all(bytes)
            }
            Self::Beside { .. } => Ok(()),
        };
        match written {
            // The reader has had all it wants.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            other => other,
        }
    }

    fn rename(&self) -> io::Result<()> {
        match self {
            Self::Beside { new, place } => fs::rename(&new.0, place),
            _ => Ok(()),
        }
    }
}

/// A new file under a name of its own, which is removed when this is dropped or abandoned.
struct Draft(PathBuf);

impl Draft {
    fn create(folder: &Path) -> io::Result<(Self, File)> {
        let mut drafts = drafts();
        // `create_new` gives the permissions of any new file, where `tempfile` gives private ones.
        let made = tempfile::Builder::new()
            .prefix(".mugo-")
            .make_in(folder, |path| File::create_new(path));
        let made = made.map_err(|error| match error.kind() {
            ErrorKind::NotFound => {
                let why = format!("there is no folder {}", folder.display());
                io::Error::new(error.kind(), why)
            }
            _ => error,
        });
        let (file, path) = made?.keep()?;
        drafts.push(path.clone());
        Ok((Self(path), file))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let mut drafts = drafts();
        drafts.retain(|path| *path != self.0);
        // It fails if the file has taken its place.
        _ = fs::remove_file(&self.0);
    }
}
