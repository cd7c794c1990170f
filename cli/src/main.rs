//! The `mugo` command: arguments and output. The work is done by [`mugo_host`].
//!
//! [`args`] is the command line, and each command has a module. A command returns a [`Failure`] or
//! prints through [`output`]: as text, or as [`json`].

#![deny(clippy::print_stdout, clippy::print_stderr, clippy::dbg_macro)]
#![deny(clippy::disallowed_methods)]

mod args;
mod board;
mod boards;
mod build;
mod cache;
mod completions;
mod failure;
mod flash;
mod functions;
mod import;
mod info;
mod inputs;
mod interrupt;
mod job;
mod json;
mod output;
mod parse;
mod profile;
mod render;
mod run;
mod trace;

use args::{Cli, Command};
use failure::Failure;
use mugo_host::Worker;
use std::process::ExitCode;

/// The compiler makes many small nodes. With glibc's allocator a large shader's end up scattered,
/// and take a quarter longer.
#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    if std::env::args_os()
        .nth(1)
        .is_some_and(|first| first == build::WORKER)
    {
        return Worker::serve().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    interrupt::listen();
    let done = match Cli::read() {
        Ok(cli) => obey(cli.command),
        Err(mistake) if mistake.use_stderr() => Err(Failure::CommandLine(mistake)),
        Err(help) => output::show_usage(&help),
    };
    done.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn obey(command: Command) -> Result<(), Failure> {
    match command {
        Command::Build(args) => build::build(&args),
        Command::Disasm(args) => build::disassemble(&args),
        Command::Render(args) => render::render(&args),
        Command::Run(args) => run::run(&args),
        Command::Info(args) => info::info(&args),
        Command::Profile(args) => profile::profile(&args),
        Command::Trace(args) => trace::trace(&args),
        Command::Functions(args) => functions::functions(&args),
        Command::Cache(args) => cache::cache(&args),
        Command::Import(args) => import::import(&args),
        Command::Flash(args) => flash::flash(&args),
        Command::Board(command) => board::run(&command),
        Command::Boards(args) => boards::boards(&args),
        Command::Completions(args) => completions::completions(&args),
    }
}
