//! A board's `defmt` log, decoded with the table in the image that has the board's build id.

use std::{fmt, fs};

use defmt_decoder::Table;
use mugo_link::message::{Reply, Request};
use object::{Object, ObjectSection};

use super::connection::WRONG_REPLY;
use super::{Connection, Error};

/// A board that logs as fast as it is read must not keep the PC for ever.
const MOST_REQUESTS: usize = 64;

/// Three words and `GNU\0` come before a build id.
const NOTE_HEAD_BYTES: usize = 16;

/// How much a line of a board's log matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Level {
    Trace,
    Debug,
    Info,
    Warn,
    Error,
}

impl Level {
    /// In lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Trace => "trace",
            Self::Debug => "debug",
            Self::Info => "info",
            Self::Warn => "warn",
            Self::Error => "error",
        }
    }
}

/// A line of a board's log.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LogLine {
    /// How much it matters.
    pub level: Level,
    /// What it says.
    pub text: String,
}

impl fmt::Display for LogLine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.level.name(), self.text)
    }
}

/// Who hears the log, and the table that it is decoded with.
pub(super) struct Log {
    listener: Box<dyn FnMut(&LogLine) + Send>,
    table: Table,
}

impl Connection {
    /// Has each line of the board's log passed to `listener`: after each work, and at
    /// [`read_log`](Self::read_log).
    ///
    /// If no firmware image can decode it, `listener` hears just that, and the board keeps its log.
    pub fn on_log(&mut self, mut listener: impl FnMut(&LogLine) + Send + 'static) {
        let build_id = &self.identity().build_id;
        let mut images = self.folder.images();
        let table = images.find_map(|image| table_of(&fs::read(image).ok()?, build_id));
        if table.is_none() {
            let id: String = build_id.iter().map(|byte| format!("{byte:02x}")).collect();
            listener(&warning(format!(
                "the board's log is not shown: no firmware image has its build id, {id}"
            )));
        }
        let listener = Box::new(listener);
        self.log = table.map(|table| Log { listener, table });
    }

    /// Takes what the board has logged since it was last asked, if anyone listens.
    pub fn read_log(&mut self) -> Result<(), Error> {
        let Some(log) = &mut self.log else {
            return Ok(());
        };
        for _ in 0..MOST_REQUESTS {
            let Ok(Reply::Log { records, dropped }) = self.client.call(&Request::Log)? else {
                return Err(WRONG_REPLY);
            };
            log.deliver(records, dropped);
            if records.is_empty() {
                break;
            }
        }
        Ok(())
    }
}

impl Log {
    fn deliver(&mut self, mut records: &[u8], dropped: u16) {
        while !records.is_empty() {
            let Ok((frame, len)) = self.table.decode(records) else {
                let text = "a record of the board's log cannot be decoded";
                (self.listener)(&warning(text.into()));
                break;
            };
            let level = match frame.level().map(|level| level.as_str()) {
                Some("trace") => Level::Trace,
                Some("debug") => Level::Debug,
                Some("warn") => Level::Warn,
                Some("error") => Level::Error,
                _ => Level::Info,
            };
            let text = frame.display_message().to_string();
            (self.listener)(&LogLine { level, text });
            records = &records[len..];
        }
        if dropped > 0 {
            (self.listener)(&warning(format!("the board dropped {dropped} log records")));
        }
    }
}

fn warning(text: String) -> LogLine {
    LogLine {
        level: Level::Warn,
        text,
    }
}

/// The log table of an image, if it has this build id. Another build's would decode to nonsense.
fn table_of(image: &[u8], build_id: &[u8]) -> Option<Table> {
    // By its name, since in an ESP32's image the section does not have the type of a note.
    let file = object::File::parse(image).ok()?;
    let note = file.section_by_name(".note.gnu.build-id")?.data().ok()?;
    let id = note.get(NOTE_HEAD_BYTES..)?;
    (id == build_id).then(|| Table::parse(image).ok()?)?
}
