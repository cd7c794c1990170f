//! Why the kernel refuses a request.

use core::fmt;

use mugo_isa::FormatError;
use mugo_link::Refuse;
use mugo_link::message::Reason;
use mugo_vm::{Fault, LoadError, VerifyError};

/// Why the kernel refuses a request. The PC shows the text as it is.
#[derive(Clone, Debug)]
pub enum Error {
    Unsupported,
    BadRequest(&'static str),
    TooMany {
        what: &'static str,
        asked: usize,
        limit: usize,
    },
    OutOfMemory {
        what: &'static str,
        needed_bytes: u64,
        free_bytes: u32,
    },
    InexactArithmetic,
    Format(FormatError),
    Verify(VerifyError),
    Load(LoadError),
    Fault(Fault),
}

impl Error {
    pub const NOT_NOW: Self = Self::BadRequest("the job is not at the stage for it");
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unsupported => f.write_str("the board's firmware cannot do this; update it"),
            Self::BadRequest(why) => write!(f, "bad request: {why}"),
            Self::TooMany { what, asked, limit } => {
                write!(f, "{asked} {what} are too many: a board takes {limit}")
            }
            Self::OutOfMemory { what, needed_bytes, free_bytes } => {
                write!(f, "{what} needs {needed_bytes} bytes, and the board has {free_bytes} free")
            }
            Self::InexactArithmetic => f.write_str(
                "the board's float arithmetic is not IEEE 754's, so its results would differ from the PC's",
            ),
            Self::Format(error) => error.fmt(f),
            Self::Verify(error) => error.fmt(f),
            Self::Load(error) => error.fmt(f),
            Self::Fault(fault) => fault.fmt(f),
        }
    }
}

impl Refuse for Error {
    fn reason(&self) -> Reason {
        match self {
            Self::Unsupported => Reason::UNSUPPORTED,
            Self::BadRequest(_) | Self::TooMany { .. } => Reason::BAD_REQUEST,
            Self::OutOfMemory { .. }
            | Self::Load(LoadError::PlanTooSmall { .. } | LoadError::ArenaTooSmall { .. }) => {
                Reason::OUT_OF_MEMORY
            }
            Self::InexactArithmetic => Reason::INEXACT_ARITHMETIC,
            Self::Format(_) | Self::Verify(_) | Self::Load(_) => Reason::BAD_PROGRAM,
            Self::Fault(_) => Reason::FAULT,
        }
    }
}
