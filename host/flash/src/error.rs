//! What can go wrong while flashing.

use std::fmt::Display;
use std::io;
use std::path::PathBuf;
use std::process::ExitStatus;

use crate::{BOARDS, Board, Method};

/// Why a board could not be flashed. Each message says what to do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says what it holds")]
pub enum Error {
    #[error("there is no real board `{}`; there are {}", .0.escape_debug(), board_names())]
    UnknownBoard(String),

    #[error("there is no method `{}`; the ways to flash are {}", .0.escape_debug(), list(Method::ALL))]
    UnknownMethod(String),

    #[error("{} is flashed with {}, not with {method}", board.name, list(board.methods))]
    WrongMethod {
        board: &'static Board,
        method: Method,
    },

    #[error(
        "found no board; plug one in, or name it with --board: {}",
        board_names()
    )]
    NoBoard,

    #[error("found several boards: {0}; pick one with --drive or --on")]
    SeveralBoards(String),

    #[error("{place} is {found}, not the board {board}")]
    WrongBoard {
        place: String,
        found: String,
        board: &'static str,
    },

    #[error("the micro:bit V2 has another chip than the V1, and there is no firmware for it")]
    MicrobitV2,

    #[error("this is no image for {board}: {problem}")]
    Image {
        board: &'static str,
        problem: String,
    },

    #[error("found no {what}. {advice}")]
    NoBootLoader { what: String, advice: &'static str },

    #[error("{tool} is not installed. {advice}")]
    NoTool { tool: Method, advice: String },

    #[error("{tool} failed ({status}){advice}")]
    ToolFailed {
        tool: Method,
        status: ExitStatus,
        advice: String,
    },

    #[error("cannot start {tool}: {cause}")]
    Start { tool: Method, cause: io::Error },

    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },

    #[error(
        "cannot ask the board on {port}: {problem}\n\
         A board whose own buttons have started its boot loader needs no port."
    )]
    Port { port: String, problem: String },
}

impl Error {
    pub(crate) fn file(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::File {
            path: path.into(),
            cause,
        }
    }
}

fn board_names() -> String {
    list(BOARDS.iter().map(|board| board.name))
}

pub(crate) fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    items.join(", ")
}
