//! The `mugo` command: arguments and output. The work is done by [`mugo_host`].

mod args;
mod build;
mod failure;
mod info;
mod job;
mod parse;
mod render;
mod run;
mod screen;

use args::{Cli, Command};
use clap::Parser;
use failure::{Failure, print};
use mugo_host::Worker;
use mugo_host::board::BOARDS;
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
    let done = match Cli::parse().command {
        Command::Build(args) => build::build(&args),
        Command::Disasm(args) => build::disassemble(&args),
        Command::Render(args) => render::render(&args),
        Command::Run(args) => run::run(&args),
        Command::Info(args) => info::info(&args),
        Command::Boards => boards(),
    };
    done.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn boards() -> Result<(), Failure> {
    BOARDS.iter().try_for_each(|board| {
        let ram = match board.ram_bytes >> 10 {
            kib if kib % 1024 == 0 => format!("{} MiB", kib >> 10),
            kib => format!("{kib} KiB"),
        };
        print(&format!(
            "{:16}{:12}{ram:>7} of RAM\n",
            board.name, board.core
        ))
    })
}
