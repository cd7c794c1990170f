//! `mugo flash`.

use crate::failure::Failure;
use crate::output::note;
use mugo_host::flash::{self, Board, Method, Options};
use mugo_host::{Error, board, files};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(after_help = "\
The programs and the set-up that are stored on the board are kept. Only a micro:bit's drive erases
them, so it is used only with `--with drive`.

Examples:
  mugo flash --board pico
  mugo flash --board pico2-riscv -o mugo.uf2
  mugo flash --board blackpill --with dfu-util")]
pub struct Flash {
    /// One of the real boards that `mugo boards` lists [default: the one that is plugged in]
    #[arg(long, value_name = "NAME", value_parser = Board::named)]
    board: Option<&'static Board>,
    /// Write the file for its boot loader, and flash nothing; `-` is standard output
    #[arg(short, long, value_name = "FILE", requires = "board", conflicts_with_all = ["with", "drive", "on"])]
    output: Option<PathBuf>,
    /// drive, probe-rs, dfu-util or espflash [default: the board's first that is installed]
    #[arg(long, value_name = "METHOD")]
    with: Option<Method>,
    /// Where the boot loader's drive is mounted [default: it is looked for]
    #[arg(long, value_name = "DIR")]
    drive: Option<PathBuf>,
    /// The board's serial port [default: it is looked for]
    #[arg(long, value_name = "PORT")]
    on: Option<String>,
    /// The folder of firmware images [default: $MUGO_FIRMWARE, or else the folder of mugo]
    #[arg(long, value_name = "DIR")]
    firmware: Option<PathBuf>,
}

pub fn flash(args: &Flash) -> Result<(), Failure> {
    if args.on.as_ref().is_some_and(|on| on.starts_with("qemu:")) {
        let why = "an emulated board needs no flashing; give --on to `mugo push` or `mugo live`";
        return Err(Failure::Usage(why.into()));
    }
    let mut options = Options::default();
    options.method = args.with;
    options.drive.clone_from(&args.drive);
    options.port.clone_from(&args.on);
    let board = args.board.map_or_else(|| flash::guess(&options), Ok);
    let board = board.map_err(Error::from)?;
    if let Some(output) = &args.output {
        check_extension(output, board)?;
    }
    let elf = board::read_image(board.name, args.firmware.as_deref())?;
    if let Some(output) = &args.output {
        let file = board.file(&elf).map_err(Error::from)?;
        return Ok(files::replace(&[(output, file)])?);
    }
    flash::flash(board, &elf, &options, &mut note).map_err(Error::from)?;
    note("done; now try `mugo live SHADER`");
    Ok(())
}

/// A boot loader may go by the name, and would take a UF2 in a `.bin` for code.
fn check_extension(output: &Path, board: &Board) -> Result<(), Failure> {
    let wanted = board.extension();
    match files::extension(output) {
        Some(found) if found != wanted => Err(Failure::Usage(format!(
            "{} takes a .{wanted} file, not a .{found}",
            board.name
        ))),
        _ => Ok(()),
    }
}
