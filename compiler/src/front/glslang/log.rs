//! Turns glslang's log into an error that says what to do.

use super::sources::Sources;
use super::tokens::{RENAMED, Token, index_of_line, text};
use crate::{Error, Language};

/// One error of a log, which has the form `ERROR: FILE:LINE: 'TOKEN' : MESSAGE`.
pub(super) struct Entry<'a> {
    pub file: &'a str,
    pub line: Option<u32>,
    pub token: &'a str,
    message: &'a str,
}

impl<'a> Entry<'a> {
    /// Later errors mostly follow from the first.
    pub fn first(log: &'a str) -> Self {
        let first = log.lines().find_map(|line| line.strip_prefix("ERROR: "));
        let first = first.unwrap_or(log).trim();
        let placed = first.split_once(": ").and_then(|(place, rest)| {
            let (file, line) = place.rsplit_once(':')?;
            Some((file, Some(line.parse().ok()?), rest))
        });
        let (file, line, rest) = placed.unwrap_or(("", None, first));
        let quoted = rest.strip_prefix('\'').and_then(|r| r.split_once("' :"));
        let (token, message) = quoted.unwrap_or(("", rest));
        Self {
            file,
            line,
            token,
            message: message.trim(),
        }
    }

    pub fn error(&self) -> Error {
        let words: Vec<_> = self.message.split_whitespace().collect();
        let message = words.join(" ");
        let message = match self.token {
            "" => message,
            token => format!("`{token}`: {message}"),
        };
        Error::new(message.replace(RENAMED, ""))
    }
}

/// The first error in the log of compiling `tokens`.
pub(super) fn explain(log: &str, tokens: &[Token], sources: &Sources, _: Language) -> Error {
    let entry = Entry::first(log);
    let index = entry.line.and_then(|line| index_of_line(tokens, line));
    let _ = text(tokens, 0);
    (entry.error()).at(index.and_then(|index| sources.locate(tokens[index].place)))
}
