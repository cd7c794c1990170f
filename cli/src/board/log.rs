//! `mugo log`.

use super::args::Log;
use crate::failure::Failure;
use crate::interrupt::Interrupt;
use crate::json;
use crate::output::{note, print, warn};
use mugo_host::board::{Connection, Error, LogLine};
use serde::Serialize;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

/// Between two readings of the log, and two looks for a board that has gone.
const PERIOD: Duration = Duration::from_millis(100);

pub fn log(args: &Log) -> Result<(), Failure> {
    let mut reader = Reader::new(args.link.open()?, args.json)?;
    if !args.follow {
        return reader.read();
    }
    let interrupt = Interrupt::catch();
    reader.read()?;
    let mut reader = Some(reader);
    while !interrupt.has_come() {
        thread::sleep(PERIOD);
        let Some(open) = &mut reader else {
            if let Ok(board) = args.link.connect() {
                note("the board is back");
                reader = Some(Reader::new(board, args.json)?);
            }
            continue;
        };
        match open.read() {
            Err(Failure::Error(mugo_host::Error::Board(error))) => {
                warn(&format!("{error}; waiting for it"));
                let is_there = matches!(error, Error::Restarted | Error::Crashed(_));
                reader.take_if(|reader| !is_there || reader.board.greet().is_err());
            }
            other => other?,
        }
    }
    Ok(())
}

/// What one reading has found.
#[derive(Serialize)]
struct Report {
    /// It came before anything in the log.
    crash: Option<String>,
    lines: Vec<Line>,
}

#[derive(Serialize)]
struct Line {
    level: &'static str,
    text: String,
}

struct Reader {
    board: Connection,
    json: json::Flag,
    is_first: bool,
    crash: Option<String>,
    lines: Receiver<Line>,
}

impl Reader {
    fn new(mut board: Connection, json: json::Flag) -> Result<Self, Failure> {
        let crash = board.last_crash()?;
        let (sender, lines) = mpsc::channel();
        board.on_log(move |line| _ = sender.send(Line::from(line)));
        Ok(Self {
            board,
            json,
            is_first: true,
            crash,
            lines,
        })
    }

    fn read(&mut self) -> Result<(), Failure> {
        let outcome = self.board.read_log();
        let report = Report {
            crash: self.crash.take(),
            lines: self.lines.try_iter().collect(),
        };
        if std::mem::take(&mut self.is_first) || !report.lines.is_empty() {
            print(&self.json.choose(&report, Report::text))?;
        }
        Ok(outcome?)
    }
}

impl Report {
    fn text(&self) -> String {
        let crash = self.crash.iter().map(|it| format!("last crash: {it}\n"));
        let lines = (self.lines.iter()).map(|it| format!("{}: {}\n", it.level, it.text));
        crash.chain(lines).collect()
    }
}

impl From<&LogLine> for Line {
    fn from(line: &LogLine) -> Self {
        Self {
            level: line.level.name(),
            text: line.text.clone(),
        }
    }
}
