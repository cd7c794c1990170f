//! A mistake in a source, shown on its line.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use std::{fmt, ops::Range, path::Path};

/// A mistake, or a likely one, at a known place in a source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    file: String,
    /// 0 for the file as a whole.
    line: usize,
    message: String,
    help: Option<String>,
    is_warning: bool,
    /// The line, as it may be shown.
    text: String,
    /// The bytes of `text` that are wrong.
    span: Range<usize>,
}

impl Diagnostic {
    /// Points at `span`, in bytes of `source`, as far as it lies on one line.
    pub(crate) fn new(file: &Path, source: &str, span: Range<usize>, message: &str) -> Self {
        const ENDS: [char; 2] = ['\n', '\r'];
        let (before, after) = source.split_at(source.floor_char_boundary(span.start));
        let line_ends = before.matches(ENDS).count() - before.matches("\r\n").count();
        let left = printable(before.rsplit(ENDS).next().unwrap_or_default());
        let after = after.split(ENDS).next().unwrap_or_default();
        let (wrong, right) = after.split_at(after.floor_char_boundary(span.len()));
        let wrong = printable(wrong);
        Self {
            file: printable(&file.to_string_lossy()),
            line: line_ends + 1,
            message: printable(message),
            help: None,
            is_warning: false,
            span: left.len()..left.len() + wrong.len(),
            text: left + &wrong + &printable(right),
        }
    }

    /// About a file as a whole.
    pub(crate) fn of_file(file: &Path, message: &str) -> Self {
        let line = 0;
        Self {
            line,
            ..Self::new(file, "", 0..0, message)
        }
    }

    pub(crate) fn with_help(self, help: Option<&str>) -> Self {
        let help = help.map(printable);
        Self { help, ..self }
    }

    pub(crate) fn warning(self) -> Self {
        Self {
            is_warning: true,
            ..self
        }
    }

    /// The number of the line, from 1, or 0 if it is about the whole file.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The number of the character in its line, from 1.
    pub fn column(&self) -> usize {
        self.text[..self.span.start].chars().count() + 1
    }

    /// The message, the place, the line with the mistake marked, and what to do.
    pub fn render(&self, colour: bool) -> String {
        let snippet = Snippet::source(&self.text)
            .path(&self.file)
            .line_start(self.line)
            .annotation(AnnotationKind::Primary.span(self.span.clone()));
        let level = if self.is_warning {
            Level::WARNING
        } else {
            Level::ERROR
        };
        let title = Group::with_title(level.primary_title(&self.message));
        let report = match self.line {
            0 => title.element(Origin::path(&self.file)),
            _ => title.element(snippet),
        };
        let report = report.elements(self.help.iter().map(|help| Level::HELP.message(help)));
        let renderer = if colour {
            Renderer::styled()
        } else {
            Renderer::plain()
        };
        renderer.render(&[report])
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (file, line, column) = (&self.file, self.line, self.column());
        match line {
            0 => write!(f, "{file}: {}", self.message)?,
            _ => write!(f, "{file}:{line}:{column}: {}", self.message)?,
        }
        self.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

impl std::error::Error for Diagnostic {}

/// Text from a file or a board, with U+FFFD for each character that a terminal would obey: the
/// controls but for tab and line feed, and those that reorder or break a line.
pub fn printable(text: &str) -> String {
    let is_command = |character: char| match character {
        '\t' | '\n' => false,
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' => true,
        '\u{2066}'..='\u{2069}' => true,
        _ => character.is_control(),
    };
    text.replace(is_command, "\u{fffd}")
}
