//! What can go wrong with a board.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use mugo_link::message::Reason;

use super::files::how_to_build;
use crate::error::list;

/// Why a board could not be reached, or did not do its work.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(
    missing_docs,
    reason = "each variant's message says what its fields are"
)]
pub enum Error {
    #[error("there is no {what} at {}\n{}", path.display(), how_to_build(path))]
    NotBuilt { what: &'static str, path: PathBuf },

    #[error(
        "{} cannot be read as an ELF image; build it again with `cargo xtask dist`",
        .0.display()
    )]
    NotAnImage(PathBuf),

    #[error(
        "cannot start {}: {cause}\n\
         Install QEMU and put it on PATH, or run `cargo xtask dist`, which puts one beside the \
         firmware images.",
        program.display()
    )]
    NoEmulator { program: PathBuf, cause: io::Error },

    #[error("QEMU has stopped{}{said}", if said.is_empty() { "" } else { ":\n" })]
    EmulatorStopped { said: String },

    #[error("cannot keep the board's flash in {}: {cause}", path.display())]
    State { path: PathBuf, cause: io::Error },

    #[error(
        "another command is running the {board} whose flash is in {}; \
         end that command, or name another folder",
        folder.display()
    )]
    StateInUse {
        board: &'static str,
        folder: PathBuf,
    },

    #[error("cannot use the serial port {path}: {cause}")]
    Serial { path: String, cause: io::Error },

    #[error(
        "found no board{}\n\
         Plug in one that has had `mugo flash`, name its port with --on, \
         or emulate one with --on qemu:mps2-an386.",
        lines(found)
    )]
    NoBoard { found: Vec<String> },

    #[error("found several boards{}\nChoose one with --on.", lines(found))]
    SeveralBoards { found: Vec<String> },

    #[error("the board has gone, so the last changes are not stored on it")]
    GoneUnstored,

    #[error("cycles are counted under QEMU only")]
    CyclesNeedEmulator,

    #[error("the board did not answer within {0:?}; is mugo's firmware running on it?")]
    Silent(Duration),

    #[error("the board restarted in the middle of its work")]
    Restarted,

    #[error("the board's firmware crashed: {0}")]
    Crashed(String),

    #[error("the board broke the link protocol: {0}")]
    Protocol(&'static str),

    #[error("the board has no {what} called `{name}`; it has {}", list(known))]
    NoSuch {
        what: &'static str,
        name: String,
        known: Vec<String>,
    },

    #[error("the board plays nothing; start a program with `mugo push` or `mugo play`")]
    NothingPlays,

    #[error("there is no working version yet, so no uniform to set; save one first")]
    NoVersion,

    #[error("`{name}` has failed: {why}")]
    TaskFailed { name: String, why: String },

    #[error("the board keeps no picture of its lights, as when it draws a display tile by tile")]
    NoPicture,

    #[error("`{0}` runs from RAM, so its values last only until the board restarts; push it")]
    NotStored(String),

    #[error("`{0}` has just ended")]
    TaskEnded(String),

    #[error("the task does not have `{0}` in RAM of its own: it is unbound, read-only or shared")]
    NotInRam(String),

    #[error(
        "the uniform `{0}` is too long to be set while it runs, as the limit with its name is {max} \
         bytes; push the program with --uniform",
        max = mugo_link::MAX_DATA
    )]
    UniformTooLong(String),

    #[error("that is missing from the board's store, or damaged; send it again")]
    Damaged,

    #[error("the board holds a program in a form that this version of mugo does not know")]
    UnknownRecipe,

    /// The board refused the work or stopped it.
    #[error("{text}")]
    Refused { reason: Reason, text: String },
}

impl Error {
    /// Whether the work would need more memory than the board has.
    pub fn is_out_of_memory(&self) -> bool {
        self.reason() == Some(Reason::OUT_OF_MEMORY)
    }

    /// Whether the connection is of no more use until the board has been greeted or found again.
    pub(crate) fn ends_session(&self) -> bool {
        use Error::{Crashed, EmulatorStopped, Restarted, Serial, Silent};
        matches!(
            self,
            Crashed(_) | EmulatorStopped { .. } | Restarted | Serial { .. } | Silent(_)
        )
    }

    /// Why the board refused, if that is what it did.
    pub fn reason(&self) -> Option<Reason> {
        match self {
            Self::Refused { reason, .. } => Some(*reason),
            _ => None,
        }
    }
}

impl From<mugo_link::Error<Self>> for Error {
    fn from(error: mugo_link::Error<Self>) -> Self {
        match error {
            mugo_link::Error::Port(error) => error,
            mugo_link::Error::Silent(time) => Self::Silent(time),
            mugo_link::Error::Restarted => Self::Restarted,
            _ => Self::Protocol("an answer makes no sense"),
        }
    }
}

/// What each port had to say.
fn lines(found: &[String]) -> String {
    match found {
        [] => " on USB".into(),
        _ => format!(":\n  {}", found.join("\n  ")),
    }
}
