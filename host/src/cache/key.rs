//! A hash of all that decides what a source compiles to.

use crate::compile::Input;
use crate::live::saves::stamp;
use crate::{BuildOptions, Language, shader};
use blake3::Hasher;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Key(pub(super) blake3::Hash);

impl Key {
    pub(super) fn new(
        compiler: &str,
        path: &Path,
        source: &[u8],
        language: Language,
        options: &BuildOptions,
    ) -> Self {
        // All but those that cannot change a program, so that a new option counts at once.
        let flags = BuildOptions {
            cache: None,
            worker: None,
            ..options.clone()
        };
        let mut hasher = Hasher::new();
        let settings = format!("{compiler} {path:?} {language} {flags:?}");
        add(&mut hasher, Some(settings.as_bytes()));
        add(&mut hasher, Some(source));
        Self(hasher.finalize())
    }

    /// The key of the same source together with the other files that it needs.
    pub(super) fn with(self, inputs: &[Input]) -> Self {
        let mut hasher = Hasher::new_keyed(self.0.as_bytes());
        for (path, bytes) in inputs {
            add(&mut hasher, Some(path.as_os_str().as_encoded_bytes()));
            add(&mut hasher, bytes.as_deref());
        }
        Self(hasher.finalize())
    }
}

/// Adds a part after its length, so that no two lists of parts hash alike.
fn add(hasher: &mut Hasher, part: Option<&[u8]>) {
    let length = part.map_or(u64::MAX, |part| part.len() as u64);
    hasher.update(&length.to_le_bytes());
    hasher.update(part.unwrap_or_default());
}

/// What the compiler would find at a path. Nothing if it would fail.
pub(super) fn as_it_is_now(path: OsString) -> Option<Input> {
    let path = PathBuf::from(path);
    let read = || shader::read(&path);
    let bytes = path.is_file().then(read).transpose().ok()?;
    Some((path, bytes))
}

/// What tells this build of the compiler from every other, if anything does.
///
/// A version number would not: it stays as it is through an edit, or an update of naga. Each of
/// those does make a new executable.
pub(super) fn compiler() -> Option<&'static str> {
    static IDENTITY: LazyLock<Option<String>> = LazyLock::new(|| {
        let executable = std::env::current_exe().ok()?;
        // This leads to the file that is running, even if another has since taken its name.
        let stamp = stamp("/proc/self/exe".as_ref()).or_else(|| stamp(&executable))?;
        let version = env!("CARGO_PKG_VERSION");
        Some(format!("{version} {executable:?} {stamp:?}"))
    });
    IDENTITY.as_deref()
}
