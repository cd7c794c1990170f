//! `mugo boards`.

use crate::failure::Failure;
use crate::json;
use crate::output::print;
use mugo_host::{board, flash};
use serde::Serialize;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  mugo boards\n  mugo boards --json")]
pub struct Args {
    #[command(flatten)]
    json: json::Flag,
}

#[derive(Serialize)]
struct Report {
    boards: Vec<Board>,
}

#[derive(Serialize)]
struct Board {
    name: &'static str,
    core: &'static str,
    ram_bytes: u32,
    fpu: bool,
    emulated: bool,
    real: bool,
    tested: &'static str,
}

pub fn boards(args: &Args) -> Result<(), Failure> {
    let emulated = board::BOARDS.iter().map(|it| Board {
        name: it.name,
        core: it.core,
        ram_bytes: it.ram_bytes,
        fpu: it.has_fpu,
        emulated: true,
        real: flash::Board::named(it.name).is_ok(),
        tested: "run in QEMU",
    });
    let only_real = (flash::BOARDS.iter()).filter(|it| board::Board::named(it.name).is_none());
    let only_real = only_real.map(|it| Board {
        name: it.name,
        core: it.core,
        ram_bytes: it.ram_bytes,
        fpu: it.has_fpu,
        emulated: false,
        real: true,
        tested: it.tested,
    });
    let boards = emulated.chain(only_real).collect();
    print(&(args.json).choose(&Report { boards }, |it| {
        it.boards.iter().map(line).collect()
    }))
}

fn line(board: &Board) -> String {
    let Board {
        name, core, tested, ..
    } = board;
    let ram = match board.ram_bytes >> 10 {
        kib if kib % 1024 == 0 => format!("{} MiB", kib >> 10),
        kib => format!("{kib} KiB"),
    };
    let uses = match (board.emulated, board.real) {
        (true, true) => format!("--on qemu:{name}, mugo flash"),
        (true, false) => format!("--on qemu:{name}"),
        (false, _) => "mugo flash".into(),
    };
    format!("{name:15}{core:11}{ram:>7} of RAM  {tested:23}{uses}\n")
}
