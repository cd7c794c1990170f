//! The flags at the end of an instruction, which may go on over the next lines.

use super::Parser;
use crate::text::error::Result;
use crate::text::scan::{Scanner, Word};
use alloc::format;

/// Lists of flags' names. One that ends in `(` may have an argument.
pub type Known = [&'static [&'static str]];

/// Flags about overlap, caches and pixel quads, which change nothing here.
pub const HINTS: &[&str] = &[
    "NO_BARRIER",
    "VALID_PIX",
    "VALID_PIXEL_MODE",
    "VPM",
    "WHOLE_QUAD",
    "WHOLE_QUAD_MODE",
    "WQM",
    "MARK",
    "USES_WATERFALL",
    "UNCACHED",
    "CACHED",
    "ALT_CONST",
];

pub struct Flag<'a> {
    /// As the list has it, without the `(`.
    pub name: &'static str,
    pub word: Word<'a>,
    argument: Option<Scanner<'a>>,
}

impl<'a> Flag<'a> {
    /// Reads all of the argument with `parse`.
    pub fn argument<T>(&self, parse: impl FnOnce(&mut Scanner<'a>) -> Result<T>) -> Result<T> {
        let missing = || {
            self.word
                .span
                .fault(format!("{} needs a value in brackets", self.name))
        };
        let mut scan = self.argument.ok_or_else(missing)?;
        let value = parse(&mut scan)?;
        scan.close_brackets()?;
        Ok(value)
    }

    pub fn count(&self, what: &str, limit: u32) -> Result<u32> {
        self.argument(|scan| scan.count(what, limit))
    }

    /// The argument as it stands.
    pub fn text(&self) -> &'a str {
        self.argument.map_or("", |scan| scan.rest().trim())
    }
}

impl<'a> Parser<'a> {
    /// The next flag of this instruction.
    pub(super) fn flag(&mut self, known: &Known) -> Result<Option<Flag<'a>>> {
        let entries = || known.iter().copied().flatten().copied();
        let name = |entry: &'static str| entry.trim_end_matches('(');
        let find = |word: Word<'_>| entries().find(|entry| word.is(name(entry)));

        let mut scan = self.scan;
        scan.eat(",");
        if scan.at_line_end() {
            self.scan = scan;
            scan.next_line();
            if scan.peek_word().and_then(find).is_none() {
                return Ok(None);
            }
        }
        let Some(word) = scan.word() else {
            return Ok(None);
        };
        let Some(entry) = find(word) else {
            let fault = word.unknown("flag").help("a comment starts with `;`");
            return Err(fault.suggest(word.text, entries().map(name)));
        };
        let argument = if entry.ends_with('(') {
            scan.brackets()?
        } else {
            None
        };
        self.scan = scan;
        Ok(Some(Flag {
            name: name(entry),
            word,
            argument,
        }))
    }

    pub(super) fn skip_flags(&mut self, known: &Known) -> Result<()> {
        while self.flag(known)?.is_some() {}
        Ok(())
    }
}
