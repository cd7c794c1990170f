//! The only way to standard output and standard error.
//!
//! Any text may hold a name from a file or a board, so all of it is made [`printable`] here. The
//! escape codes that do go out are those of this module, of a [`Diagnostic`] and of clap. Clippy
//! refuses the two streams to every other module.

#![allow(clippy::disallowed_methods, reason = "this is the way out")]

pub mod progress;
mod screen;
mod stage;
mod table;

pub use screen::Screen;
pub use stage::Stage;
pub use table::{count, table};

use crate::failure::Failure;
use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};
use mugo_host::{Diagnostic, Error, printable};
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, mem, thread};

/// Whether a picture has been begun on a terminal, which an interrupt may leave in its colours.
static HAS_DRAWN: AtomicBool = AtomicBool::new(false);

/// Writes a result to standard output, at once.
pub fn print(text: &str) -> Result<(), Failure> {
    write_out(&printable(text))
}

/// Writes a line to standard error.
pub fn note(text: &str) {
    write_err(&printable(text));
}

pub fn warn(message: &str) {
    label("warning", AnsiColor::Yellow.on_default().bold(), message);
}

pub fn complain(message: &str) {
    label("error", AnsiColor::Red.on_default().bold(), message);
}

/// Shows a mistake on its line.
pub fn show(diagnostic: &Diagnostic) {
    write_err(&diagnostic.render(true));
}

/// Shows the help, the version, or what is wrong with the command line.
pub fn show_usage(answer: &clap::Error) -> Result<(), Failure> {
    let is_plain = |word: &str| printable(word) == word;
    // Once clap has quoted an argument, its codes cannot be told from the argument's.
    let is_safe = env::args_os().all(|word| is_plain(&word.to_string_lossy()));
    let text = match is_safe && (answer.use_stderr() || has_colour()) {
        true => answer.render().ansi().to_string(),
        false => printable(&answer.render().to_string()),
    };
    if answer.use_stderr() {
        write_err(text.trim_end());
        return Ok(());
    }
    write_out(&text)
}

/// A name that cannot pass for several lines of a list.
pub fn one_line(name: &str) -> String {
    name.replace('\n', "\u{fffd}")
}

/// Whether results go to a terminal.
pub fn is_terminal() -> bool {
    io::stdout().is_terminal()
}

/// Whether notes do.
pub fn notes_are_seen() -> bool {
    io::stderr().is_terminal()
}

/// Whether results go to a terminal that can move its cursor.
pub fn is_animated() -> bool {
    is_terminal() && env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// Leaves the terminal as it was found, and lets nothing more be drawn. The process must then end.
pub fn restore() {
    /// A terminal that takes no more must not keep the process alive.
    const PATIENCE: Duration = Duration::from_secs(1);
    if !HAS_DRAWN.load(Relaxed) {
        return;
    }
    let (done, wait) = mpsc::channel();
    _ = thread::Builder::new().spawn(move || {
        mem::forget(io::stdout().lock());
        stage::release();
        if has_colour() {
            _ = write_out("\x1b[0m");
        }
        done.send(())
    });
    _ = wait.recv_timeout(PATIENCE);
}

/// It goes by the terminal, `NO_COLOR`, `CLICOLOR_FORCE` and `TERM`.
fn has_colour() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

fn label(word: &str, style: Style, message: &str) {
    write_err(&format!("{style}{word}:{style:#} {}", printable(message)));
}

/// Writes a picture, with the codes that colour and place it.
fn draw(codes: &str) -> Result<(), Failure> {
    HAS_DRAWN.store(is_animated(), Relaxed);
    write_out(codes)
}

fn write_out(text: &str) -> Result<(), Failure> {
    // This has a Windows console obey escape codes.
    let mut stdout = AutoStream::always(io::stdout().lock());
    let written = stdout.write_all(text.as_bytes());
    match written.and_then(|()| stdout.flush()) {
        Ok(()) => Ok(()),
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Err(Failure::OutputClosed),
        Err(cause) => Err(Failure::Error(Error::Write {
            path: "standard output".into(),
            cause,
        })),
    }
}

/// Colours are taken out where they are not wanted. If it is closed, nobody is left to tell.
fn write_err(line: &str) {
    _ = writeln!(anstream::stderr(), "{line}");
}
