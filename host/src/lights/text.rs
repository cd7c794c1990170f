//! A text file, and errors that point into it.

use crate::{Diagnostic, Error, files};
use mugo_compiler::decode;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// The longest set-up file.
pub const SETUP_BYTES: u64 = 1 << 20;
/// The longest map file: 256 bytes for each LED of the longest chain.
pub const MAP_BYTES: u64 = 4 << 20;

pub struct Text {
    pub path: PathBuf,
    /// Lines end in `\n`.
    pub text: String,
}

impl Text {
    pub fn new(path: &Path, text: &str) -> Self {
        let (path, text) = (path.into(), decode(text.as_bytes()));
        Self { path, text }
    }

    pub fn read(path: &Path, what: &'static str, limit: u64) -> Result<Self, Error> {
        Self::decode(path, &files::read(path, what, limit)?)
    }

    pub fn decode(path: &Path, bytes: &[u8]) -> Result<Self, Error> {
        let text = decode(bytes);
        if text.contains('\0') {
            let help = "save it as UTF-8; a spreadsheet must be saved as CSV";
            return Err(Self::new(path, "").error(0..0, "the file is not text", help));
        }
        let path = path.into();
        Ok(Self { path, text })
    }

    /// The file of this name, from this one's folder.
    pub fn beside(&self, name: &str) -> PathBuf {
        let folder = self.path.parent().unwrap_or("".as_ref());
        match folder.join(name.replace('\\', "/")) {
            // Here `-` is a file like any other, and not standard input.
            path if path == Path::new("-") => "./-".into(),
            path => path,
        }
    }

    pub fn error(&self, span: Range<usize>, message: &str, help: &str) -> Error {
        let help = Some(help).filter(|help| !help.is_empty());
        let diagnostic = Diagnostic::new(&self.path, &self.text, span, message);
        diagnostic.with_help(help).into()
    }
}
