//! A board's `defmt` log, decoded with the table in the image that has the board's build id.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::{fmt, fs};

use defmt_decoder::Table;
use object::Object;

/// How many of the latest log frames are kept while nobody listens.
const BACKLOG: usize = 64;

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
        write!(
            f,
            "{}: {}",
            format!("{:?}", self.level).to_lowercase(),
            self.text
        )
    }
}

type Listener = Box<dyn FnMut(&LogLine) + Send>;

#[derive(Default)]
pub(super) struct Log {
    /// Frames not yet delivered: their records, and the count of those that the board dropped.
    backlog: VecDeque<(Vec<u8>, u16)>,
    listener: Option<(Listener, Option<Table>)>,
}

impl Log {
    pub fn push(&mut self, records: &[u8], dropped: u16) {
        if self.backlog.len() == BACKLOG {
            self.backlog.pop_front();
        }
        self.backlog.push_back((records.to_vec(), dropped));
        self.deliver();
    }

    pub fn listen(
        &mut self,
        mut listener: Listener,
        build_id: &[u8],
        mut images: impl Iterator<Item = PathBuf>,
    ) {
        let table = images.find_map(|image| table_of(&fs::read(image).ok()?, build_id));
        if table.is_none() {
            let id: String = build_id.iter().map(|byte| format!("{byte:02x}")).collect();
            listener(&warning(format!(
                "the board's log is not shown: no firmware image has its build id, {id}"
            )));
        }
        self.listener = Some((listener, table));
        self.deliver();
    }

    fn deliver(&mut self) {
        let Some((listener, Some(table))) = &mut self.listener else {
            return;
        };
        for (records, dropped) in self.backlog.drain(..) {
            let mut rest = &records[..];
            while !rest.is_empty() {
                let Ok((frame, len)) = table.decode(rest) else {
                    listener(&warning(
                        "a record of the board's log cannot be decoded".into(),
                    ));
                    break;
                };
                let level = match frame.level().map(|level| level.as_str()) {
                    Some("trace") => Level::Trace,
                    Some("debug") => Level::Debug,
                    Some("warn") => Level::Warn,
                    Some("error") => Level::Error,
                    _ => Level::Info,
                };
                listener(&LogLine {
                    level,
                    text: frame.display_message().to_string(),
                });
                rest = &rest[len..];
            }
            if dropped > 0 {
                listener(&warning(format!("the board dropped {dropped} log records")));
            }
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
    let id = object::File::parse(image).ok()?.build_id().ok()??;
    (id == build_id).then(|| Table::parse(image).ok()?)?
}
