//! The commands that look after a board.

mod args;
mod control;
mod keyboard;
mod live;
mod log;
mod ps;
mod push;
mod setup;
mod store;
mod watch;

use crate::failure::Failure;
use crate::output::{note, progress};
pub use args::Command;
use args::Link;
use mugo_host::Target;
use mugo_host::board::{self, Connection};

pub fn run(command: &Command) -> Result<(), Failure> {
    match command {
        Command::Push(args) => push::push(&args.program),
        Command::Live(args) => live::live(&args.program),
        Command::Set(args) => control::set(args),
        Command::Play(args) => control::play(args),
        Command::Stop(args) => control::stop(args),
        Command::Restart(args) => Ok(args.link.open()?.restart()?),
        Command::Ps(args) => ps::ps(args),
        Command::Ls(args) => store::ls(args),
        Command::Rm(args) => store::rm(args),
        Command::Pull(args) => store::pull(args),
        Command::Setup(args) => setup::setup(args),
        Command::Watch(args) => watch::watch(args),
        Command::Log(args) => log::log(args),
    }
}

impl Link {
    fn open(&self) -> Result<Connection, Failure> {
        if self.state.is_some() && !self.is_emulated() {
            let message = "--state is for an emulated board; add --on qemu:mps2-an386";
            return Err(Failure::Usage(message.into()));
        }
        Ok(self.connect()?)
    }

    fn connect(&self) -> Result<Connection, board::Error> {
        let mut options = board::Options::default();
        options.firmware = self.firmware.clone();
        options.state = self.state.clone();
        let mut connection = match &self.on {
            Some(Target::Qemu(board)) => Connection::emulate(board, &options),
            Some(Target::Serial(port)) => Connection::open_serial(port, &options),
            _ => Connection::find(&options),
        }?;
        connection.on_progress(progress::meter());
        connection.on_delay(|delay| note(&format!("{delay}; Ctrl-C stops waiting")));
        Ok(connection)
    }

    fn is_emulated(&self) -> bool {
        matches!(self.on, Some(Target::Qemu(_)))
    }

    /// Says that something has been stored, and whether that will last.
    fn stored(&self) -> &'static str {
        if self.is_emulated() && self.state.is_none() {
            "stored until the emulator ends (--state DIR keeps its flash)"
        } else {
            "stored"
        }
    }
}
