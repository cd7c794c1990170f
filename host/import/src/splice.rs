//! Keeps an imported function up to date inside a shader. Two comments mark where it stands.

use crate::{Error, Language};
use itertools::Itertools;
use mugo_compiler::decode;

const BEGIN: &str = "// mugo import: begin ";
const END: &str = "// mugo import: end ";

pub(crate) fn markers(name: &str) -> [String; 2] {
    [BEGIN, END].map(|marker| format!("{marker}{name}"))
}

/// Who wrote a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// All of it is one imported function, so nothing is lost if it is replaced.
    Imported,
    /// It has an imported function, and more.
    Mixed,
    /// It has no imported function.
    Other,
}

/// Says who wrote a file.
pub fn origin(file: &[u8]) -> Origin {
    let text = decode(file);
    let lines = text.trim().lines().map(str::trim).collect_vec();
    let functions = lines.iter().filter(|line| line.starts_with(BEGIN)).count();
    match (functions, &lines[..]) {
        (0, _) => Origin::Other,
        (1, [first, .., last]) if first.starts_with(BEGIN) && last.starts_with(END) => {
            Origin::Imported
        }
        _ => Origin::Mixed,
    }
}

/// The shader with `source`, the imported function of this name, in place of its last version.
///
/// The first version goes to the end of WGSL. The other languages need it before its use, so there
/// it goes to the top, or below what must come first.
///
/// All other bytes stay as they are, and the function gets the file's encoding and line ends.
pub fn splice(file: &[u8], language: Language, name: &str, source: &str) -> Result<Vec<u8>, Error> {
    let saved = Saved::new(file);
    let lines = saved
        .lines
        .iter()
        .map(|line| decode(&[saved.mark, line].concat()));
    let lines = lines.collect_vec();
    let [begin, end] = markers(name);
    let find = |marker| lines.iter().positions(move |line| line.trim() == marker);
    let (old, source) = match (
        &find(&begin).collect_vec()[..],
        &find(&end).collect_vec()[..],
    ) {
        (&[first], &[last]) if first < last => (first..last + 1, source.into()),
        ([], []) if language == Language::Wgsl => (lines.len()..lines.len(), format!("\n{source}")),
        ([], []) => {
            let below = preamble(&lines);
            (below..below, format!("{source}\n"))
        }
        _ => return Err(Error::Markers(begin.clone(), end.clone())),
    };
    let source = match lines[..old.start].last() {
        Some(last) if !last.ends_with('\n') => format!("\n{source}"),
        _ => source,
    };
    let is_used =
        |end: &&str| (saved.lines.iter()).any(|line| line.ends_with(&(saved.encode)(end)));
    let end = ["\r\n", "\n", "\r"].into_iter().find(is_used);
    let source = source.replace('\n', end.unwrap_or("\n"));
    let (before, after) = (&saved.lines[..old.start], &saved.lines[old.end..]);
    Ok([&[saved.mark], before, &[&(saved.encode)(&source)], after]
        .concat()
        .concat())
}

/// A text file's bytes, line by line.
struct Saved<'a> {
    /// Of the byte order, if it has one.
    mark: &'a [u8],
    lines: Vec<&'a [u8]>,
    encode: fn(&str) -> Vec<u8>,
}

impl<'a> Saved<'a> {
    fn new(file: &'a [u8]) -> Self {
        let encodings: [fn(&str) -> Vec<u8>; 3] = [
            |text| text.into(),
            |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ];
        let marked = encodings.into_iter().find_map(|encode| {
            let mark = encode("\u{feff}");
            file.starts_with(&mark).then_some((encode, mark.len()))
        });
        let (encode, length) = marked.unwrap_or((encodings[0], 0));
        let (mark, mut rest) = file.split_at(length);
        // In a file that has no LF at all, CR ends the lines.
        let has = |end: &[u8]| rest.chunks(end.len()).any(|unit| unit == end);
        let end = encode(if has(&encode("\n")) { "\n" } else { "\r" });
        let mut lines = Vec::new();
        while !rest.is_empty() {
            let units = rest.chunks(end.len()).position(|unit| unit == end);
            let line;
            (line, rest) = rest.split_at(units.map_or(rest.len(), |units| (units + 1) * end.len()));
            lines.push(line);
        }
        Self {
            mark,
            lines,
            encode,
        }
    }
}

/// How many lines the `#version` and the extensions and precisions after it take.
fn preamble(lines: &[String]) -> usize {
    let starts = |line: &str, words: &[&str]| words.iter().any(|w| line.trim().starts_with(w));
    let version = lines.iter().position(|line| starts(line, &["#version"]));
    let mut count = version.map_or(0, |line| line + 1);
    for (number, line) in (1..).zip(lines).skip(count) {
        if starts(line, &["#extension", "precision "]) {
            count = number;
        } else if !line.trim().is_empty() && !starts(line, &["//"]) {
            break;
        }
    }
    count
}
