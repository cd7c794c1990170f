//! What is wrong with a listing, and where.

use alloc::{format, string::String, vec::Vec};
use core::{fmt, ops::Range};

/// A mistake in a listing, or a warning about it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// The bytes of the source that are at fault.
    pub span: Range<usize>,
    /// The line on which they start, from 1.
    pub line: usize,
    /// The character of that line at which they start, from 1.
    pub column: usize,
    /// The cause.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.line, self.column, self.message)?;
        match &self.help {
            Some(help) => write!(f, "; {help}"),
            None => Ok(()),
        }
    }
}

impl core::error::Error for Error {}

/// Bytes of the source, whose limit keeps them within 32 bits.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self {
            start: start as u32,
            end: end as u32,
        }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn fault(self, message: impl Into<String>) -> Fault {
        Fault {
            span: self,
            message: message.into(),
            help: None,
        }
    }

    /// Refuses a count that is over the limit.
    pub fn within(self, what: &str, count: u64, limit: u64) -> Result<()> {
        if count <= limit {
            return Ok(());
        }
        Err(self.fault(format!("too many {what}: {count}; the limit is {limit}")))
    }
}

/// An [`Error`] whose line and column are yet to be counted.
#[derive(Debug)]
pub(super) struct Fault {
    span: Span,
    message: String,
    help: Option<String>,
}

pub(super) type Result<T> = core::result::Result<T, Fault>;

impl Fault {
    pub fn help(self, help: impl Into<String>) -> Self {
        let help = Some(help.into());
        Self { help, ..self }
    }

    /// Offers the one of `names` that `word` most resembles, or else keeps the help it has.
    pub fn suggest<'a>(self, word: &str, names: impl IntoIterator<Item = &'a str>) -> Self {
        let word = &word.as_bytes()[..word.len().min(64)];
        let nearest = names
            .into_iter()
            .map(|name| (distance(word, name.as_bytes()), name))
            .min_by_key(|&(distance, _)| distance);
        match nearest {
            Some((distance, name)) if distance <= word.len() / 2 || self.help.is_none() => {
                self.help(format!("did you mean `{name}`?"))
            }
            _ => self,
        }
    }

    pub fn locate(self, source: &str) -> Error {
        let span = self.span.range();
        let before = source.get(..span.start).unwrap_or_default();
        let ends = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
        let line = before.rsplit(['\n', '\r']).next().unwrap_or_default();
        Error {
            span,
            line: ends + 1,
            column: line.trim_start_matches('\u{feff}').chars().count() + 1,
            message: self.message,
            help: self.help,
        }
    }
}

/// How many letters must be added, dropped, changed or swapped, in any case, to make `a` into `b`.
fn distance(a: &[u8], b: &[u8]) -> usize {
    let same = |i: usize, j: usize| a[i].eq_ignore_ascii_case(&b[j]);
    let mut last: Vec<usize> = (0..=b.len()).collect();
    let (mut older, mut row) = (last.clone(), last.clone());
    for i in 0..a.len() {
        row[0] = i + 1;
        for j in 0..b.len() {
            let changed = last[j] + usize::from(!same(i, j));
            row[j + 1] = changed.min(last[j + 1] + 1).min(row[j] + 1);
            if i > 0 && j > 0 && same(i, j - 1) && same(i - 1, j) {
                row[j + 1] = row[j + 1].min(older[j - 1] + 1);
            }
        }
        (older, last, row) = (last, row, older);
    }
    last[b.len()]
}

/// A piece of the source in backquotes, cut short if it is long.
pub(super) fn quote(text: &str) -> String {
    let shown = |c: char| if c.is_control() { '\u{fffd}' } else { c };
    let start: String = text.chars().take(40).map(shown).collect();
    let more = if text.chars().nth(40).is_some() {
        "..."
    } else {
        ""
    };
    format!("`{start}{more}`")
}
