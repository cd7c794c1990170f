//! How a command ends early, and what it then says.

use crate::output::{complain, show, show_usage};
use mugo_host::{Error, board};
use std::process::ExitCode;

pub enum Failure {
    /// Arguments that cannot be parsed.
    CommandLine(clap::Error),
    /// Arguments that do not go together.
    Usage(String),
    Error(Error),
    /// What is wrong with a file that `mugo_host` does not interpret.
    Input(String),
    /// Whoever read standard output has gone, and so wants nothing more.
    OutputClosed,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl From<board::Error> for Failure {
    fn from(error: board::Error) -> Self {
        Self::Error(error.into())
    }
}

impl Failure {
    /// Explains the failure, and gives its exit status.
    pub fn report(self) -> ExitCode {
        let status = match self {
            Self::OutputClosed => ExitCode::SUCCESS,
            Self::CommandLine(_) | Self::Usage(_) => ExitCode::from(2),
            Self::Error(_) | Self::Input(_) => ExitCode::FAILURE,
        };
        self.explain();
        status
    }

    /// Explains the failure on standard error.
    pub fn explain(self) {
        match self {
            Self::OutputClosed => {}
            Self::CommandLine(mistake) => _ = show_usage(&mistake),
            Self::Usage(message) | Self::Input(message) => complain(&message),
            Self::Error(Error::Source(diagnostic)) => show(&diagnostic),
            Self::Error(error) if error.is_out_of_fuel() => {
                complain(&format!(
                    "{error}; if the loop is not endless, raise --fuel"
                ));
            }
            Self::Error(Error::Board(error))
                if error.reason() == Some(board::Reason::STORE_FULL) =>
            {
                complain(&format!(
                    "{error}; see what it holds with `mugo ls -l`, and make room with `mugo rm`"
                ));
            }
            Self::Error(error) => complain(&error.to_string()),
        }
    }
}
