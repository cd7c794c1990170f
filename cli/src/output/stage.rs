//! Keeps a picture at the top of the terminal, while text scrolls under it.

use super::{draw, is_animated, screen};
use mugo_host::Picture;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const SAVE_CURSOR: &str = "\x1b7";
const RESTORE_CURSOR: &str = "\x1b8";
const HOME: &str = "\x1b[H";
const CLEAR_LINE: &str = "\x1b[K";
const SCROLL_ALL: &str = "\x1b[r";

/// Whether only a part of the terminal scrolls.
static IS_SPLIT: AtomicBool = AtomicBool::new(false);

pub struct Stage {
    /// The lines that it takes, and those of the terminal.
    layout: (usize, u32),
}

impl Stage {
    /// There is none unless standard output is a terminal that can move its cursor.
    pub fn open() -> Option<Self> {
        is_animated().then(|| Self { layout: (0, 0) })
    }

    pub fn show(&mut self, picture: &Picture) {
        let (columns, lines) = screen::terminal().unwrap_or((80, 24));
        let picture = picture.to_text(columns, lines / 2, screen::ink());

        // A blank line parts it from the text.
        let layout = (picture.lines().count() + 1, lines);
        let old = std::mem::replace(&mut self.layout, layout);
        let mut text = String::new();
        if layout != old {
            IS_SPLIT.store(true, Relaxed);
            text += &make_room(layout.0.saturating_sub(old.0));
            let (top, bottom) = (layout.0 + 1, lines);
            text += &format!("{SAVE_CURSOR}\x1b[{top};{bottom}r{RESTORE_CURSOR}");
        }
        let picture = picture.replace('\n', &format!("{CLEAR_LINE}\n"));
        text += &format!("{SAVE_CURSOR}{HOME}{picture}{CLEAR_LINE}{RESTORE_CURSOR}");
        _ = draw(&text);
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        release();
    }
}

/// Lets the whole terminal scroll again.
pub(super) fn release() {
    if IS_SPLIT.swap(false, Relaxed) {
        _ = draw(&format!("{SAVE_CURSOR}{SCROLL_ALL}{RESTORE_CURSOR}"));
    }
}

/// Frees lines at the top by moving the text down, so that no message is drawn over.
fn make_room(lines: usize) -> String {
    if lines == 0 {
        return String::new();
    }
    let feed = "\n".repeat(lines);
    format!("{feed}{SAVE_CURSOR}{SCROLL_ALL}{HOME}\x1b[{lines}L{RESTORE_CURSOR}")
}
