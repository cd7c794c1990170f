//! Shows frames on standard output.

use super::{draw, has_colour, is_animated, is_terminal};
use crate::failure::Failure;
use mugo_host::{Ink, Picture, printable};
use std::time::{Duration, Instant};
use std::{env, io, thread};
use terminal_size::{Height, Width, terminal_size_of};

/// In a terminal each frame replaces the last, on time. In a pipe frames follow one another.
pub struct Screen {
    ink: Ink,
    animated: bool,
    paced: bool,
    period: Duration,
    /// When the last frame was due, and how many lines it took.
    last: Option<(Instant, usize)>,
}

impl Screen {
    pub fn new(fps: u16) -> Self {
        Self {
            ink: ink(),
            animated: is_animated(),
            paced: is_animated(),
            period: Duration::from_secs(1) / u32::from(fps),
            last: None,
        }
    }

    /// Has frames keep their rate in a pipe too, as they must if each is a look at a board.
    pub fn in_real_time(mut self) -> Self {
        self.paced = true;
        self
    }

    /// Shows a picture, with a caption of whole lines under it.
    pub fn show(&mut self, picture: &Picture, caption: &str) -> Result<(), Failure> {
        let ((columns, lines), caption) = (room(), &printable(caption));
        // One line is for the cursor, which would else push the top off the screen.
        let lines = lines.saturating_sub(1 + caption.lines().count() as u32);
        let text = picture.to_text(columns, lines, self.ink) + caption;
        let (mut due, mut rewind) = (Instant::now(), String::new());
        if let Some((last, lines)) = self.last.filter(|_| self.paced) {
            due = due.max(last + self.period);
            thread::sleep(due.saturating_duration_since(Instant::now()));
            if self.animated {
                rewind = format!("\x1b[{lines}A");
            }
        }
        self.last = Some((due, text.lines().count()));
        if rewind.is_empty() {
            return draw(&text);
        }
        // A shorter line must not leave the end of a longer one showing.
        let (picture, caption) = text.split_at(text.len() - caption.len());
        draw(&format!("{rewind}{picture}\x1b[J{caption}"))
    }
}

/// A picture's colours are the result, so a pipe gets them too.
pub(super) fn ink() -> Ink {
    let is_refused = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    if has_colour() || !(is_terminal() || is_refused) {
        Ink::Colour
    } else {
        Ink::Shades
    }
}

/// Columns and lines, if standard output is a terminal that tells them.
pub(super) fn terminal() -> Option<(u32, u32)> {
    let (Width(columns), Height(lines)) = terminal_size_of(io::stdout())?;
    Some((columns.into(), lines.into()))
}

/// Columns and lines. A pipe has no end downwards.
fn room() -> (u32, u32) {
    terminal().unwrap_or_else(|| {
        let columns = env::var("COLUMNS").ok().and_then(|text| text.parse().ok());
        (columns.filter(|&n| n > 0).unwrap_or(80), u32::MAX)
    })
}
