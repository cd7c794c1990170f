//! A source as text: decoded, and without its comments.

use super::NESTING;
use crate::{Error, Location};
use std::path::{Path, PathBuf};

/// The text of a file, however it was saved. Every [`Location`] counts lines and columns in this.
///
/// The bytes are UTF-8, or UTF-16 with its mark. What is neither becomes U+FFFD, so other encodings
/// pass where only comments need them. Each line end becomes `\n`, and each of the no-break, fixed
/// and invisible spaces that come with text from a web page becomes a plain one.
pub fn decode(bytes: &[u8]) -> String {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let is_space = |c| {
        matches!(
            c,
            '\u{a0}' | '\u{2000}'..='\u{200b}' | '\u{202f}' | '\u{feff}'
        )
    };
    match text.is_ascii() {
        true => text,
        false => text.replace(is_space, " "),
    }
}

/// How a language writes comments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Comments {
    /// Block comments nest.
    Wgsl,
    /// A backslash continues a line, and no block comment ends a directive.
    #[cfg_attr(not(feature = "glslang"), allow(dead_code))]
    C,
}

/// One file.
pub(super) struct Text {
    pub path: PathBuf,
    /// Lines end in `\n`, and each character of a comment is a space. So every line and column is
    /// that of the file.
    pub code: String,
}

impl Text {
    pub fn new(path: &Path, bytes: &[u8], comments: Comments) -> Result<Self, Error> {
        let text = decode(bytes);
        if text.contains('\0') {
            let error = Error::new("the file is not text");
            return Err(error.with_help("save it as UTF-8"));
        }
        let (code, unclosed) = blank_comments(&text, comments);
        let path = path.into();
        let text = Self { path, code };
        match unclosed {
            None => Ok(text),
            Some(offset) => Err(Error::new("this comment never ends")
                .with_help("close it with `*/`")
                .at(Some(text.locate(offset)))),
        }
    }

    /// Where a byte of the code is.
    pub fn locate(&self, offset: usize) -> Location {
        self.locator()(offset)
    }

    /// The same, for many bytes.
    pub fn locator(&self) -> impl Fn(usize) -> Location {
        let place = self.places();
        move |offset| {
            let (line, column) = place(offset);
            Location::new(&self.path, line, Some(column))
        }
    }

    /// Finds the line and the column of any byte, having gone through the code once.
    pub fn places(&self) -> impl Fn(usize) -> (u32, u32) {
        let ends = self.code.match_indices('\n').map(|(end, _)| end + 1);
        let starts = Vec::from_iter([0].into_iter().chain(ends));
        let is_ascii = self.code.is_ascii();
        move |offset| {
            let line = starts.partition_point(|&start| start <= offset);
            let before = &self.code[starts[line - 1]..self.code.floor_char_boundary(offset)];
            let characters = match is_ascii {
                true => before.len(),
                false => before.chars().count(),
            };
            (line as u32, characters as u32 + 1)
        }
    }
}

/// The code, and the offset in it of a block comment that is never closed.
fn blank_comments(text: &str, comments: Comments) -> (String, Option<usize>) {
    let is_c = comments == Comments::C;
    let mut code = String::with_capacity(text.len());
    let (mut rest, mut in_directive) = (text, false);
    while let Some(first) = rest.chars().next() {
        let comment = if rest.starts_with("//") {
            let mut ends = rest.match_indices('\n').map(|(end, _)| end);
            let end = ends.find(|&end| !(is_c && rest[..end].ends_with('\\')));
            end.unwrap_or(rest.len())
        } else if rest.starts_with("/*") {
            let Some(length) = block_length(rest.as_bytes(), !is_c) else {
                let start = code.len();
                return (code, Some(start));
            };
            length
        } else {
            let length = match first {
                '"' => (rest[1..].find(['"', '\n'])).map_or(1, |end| {
                    end + 1 + usize::from(rest[1 + end..].starts_with('"'))
                }),
                _ => first.len_utf8(),
            };
            in_directive |= is_c && first == '#';
            in_directive &= first != '\n' || code.ends_with('\\');
            code.push_str(&rest[..length]);
            rest = &rest[length..];
            continue;
        };
        code.extend(rest[..comment].chars().map(|c| match c {
            '\n' if in_directive => "\\\n",
            '\n' => "\n",
            _ => " ",
        }));
        rest = &rest[comment..];
    }
    (code, None)
}

/// The bytes of the block comment that `text` starts with.
fn block_length(text: &[u8], nests: bool) -> Option<usize> {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        match text.get(at..at + 2)? {
            b"*/" => (depth, at) = (depth - 1, at + 2),
            b"/*" if nests => (depth, at) = (depth + 1, at + 2),
            _ => at += 1,
        }
    }
    Some(at)
}

/// Refuses brackets that nest beyond the limit, given the first byte of each token or every byte.
pub(super) fn check_nesting(
    bytes: impl Iterator<Item = u8>,
    locate: impl FnOnce(usize) -> Option<Location>,
) -> Result<(), Error> {
    let (mut depth, mut deepest, mut first_beyond) = (0_usize, 0, None);
    for (index, byte) in bytes.enumerate() {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
        first_beyond = first_beyond.or((depth > NESTING).then_some(index));
    }
    let Some(index) = first_beyond else {
        return Ok(());
    };
    let error = format!("brackets nest {deepest} deep, and the limit is {NESTING}");
    Err(Error::new(error)
        .with_help("move the inner part into a variable or a function")
        .at(locate(index)))
}
