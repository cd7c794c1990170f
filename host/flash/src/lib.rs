//! Puts mugo's firmware on a board, and leaves the board's store alone.
//!
//! A [`Board`] takes its firmware by one or more [`Method`]s: a file on the drive that its boot
//! loader shows, or somebody else's tool. [`guess`] names the board that is plugged in, [`flash`]
//! writes an ELF image to it, and [`Board::file`] makes a file to carry elsewhere.
//!
//! Every method erases only the sectors that the image covers, but for the micro:bit's drive,
//! which is therefore never chosen unasked.
//!
//! ```no_run
//! use mugo_flash::{Options, flash, guess};
//!
//! let options = Options::default();
//! let board = guess(&options)?;
//! let elf = std::fs::read(format!("{}.elf", board.name))?;
//! flash(board, &elf, &options, &mut |step| eprintln!("{step}"))?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! This is a crate of its own so that `cargo run` in a board's folder need not build the compiler.

mod board;
mod drive;
mod error;
mod formats;
mod image;
mod port;
mod steps;
mod survey;
mod tool;

use std::path::PathBuf;

pub use board::{BOARDS, Board, Method};
pub use error::Error;
pub use port::ports;
pub use steps::flash;
pub use survey::guess;

/// How to reach a board. Once a drive or a port is named, no other is looked for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The default is the board's first that is installed and keeps the store.
    pub method: Option<Method>,
    /// Where the boot loader's drive is mounted.
    pub drive: Option<PathBuf>,
    /// The board's serial port.
    pub port: Option<String>,
}
