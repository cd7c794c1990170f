//! Flashing, from the choice of a method to the board's restart.

use std::time::Duration;

use crate::board::Loader;
use crate::drive::{Drive, Kind};
use crate::image::Image;
use crate::survey::{self, only, wait_for};
use crate::{Board, Error, Method, Options, tool};

/// How long a boot loader may take to appear. Windows installs a driver the first time.
const PATIENCE: Duration = Duration::from_secs(30);

/// Writes an ELF image to a board, and starts it. `tell` gets a sentence before each step.
pub fn flash(
    board: &'static Board,
    elf: &[u8],
    options: &Options,
    tell: &mut dyn FnMut(&str),
) -> Result<(), Error> {
    let image = Image::parse(elf, board)?;
    let method = choose(board, options)?;
    if board.loses_store(method) {
        tell("this drive erases the whole chip: the programs and the set-up on the board are lost");
    }
    if method == Method::Drive {
        let drive = find_drive(board, options, tell)?;
        tell(&format!(
            "writing {} to {}",
            board.name,
            drive.path.display()
        ));
        return drive.write(&format!("mugo.{}", board.extension()), &board.file(elf)?);
    }
    if method == Method::DfuUtil {
        find_dfu(board, options, tell)?;
    }
    tell(&format!("writing {} with {method}", board.name));
    match method {
        Method::Espflash => tool::espflash(&image, options.port.as_deref()),
        Method::DfuUtil => tool::dfu_util(&image),
        _ => tool::probe_rs(&image),
    }
}

fn choose(board: &'static Board, options: &Options) -> Result<Method, Error> {
    let asked = options.method;
    let candidates: Vec<_> = match asked {
        Some(method) if board.methods.contains(&method) => vec![method],
        Some(method) => return Err(Error::WrongMethod { board, method }),
        None => (board.methods.iter().copied())
            .filter(|&method| !board.loses_store(method))
            .collect(),
    };
    let is_at_hand = |&&method: &&Method| method == Method::Drive || tool::is_installed(method);
    let method = candidates.iter().find(is_at_hand).copied();
    method.ok_or_else(|| tool::missing(candidates[0], board))
}

fn find_drive(
    board: &Board,
    options: &Options,
    tell: &mut dyn FnMut(&str),
) -> Result<Drive, Error> {
    let (suitable, others): (Vec<_>, Vec<_>) =
        (survey::drives(options).into_iter()).partition(|drive| drive.suits(board));
    if let Some(drive) = only(suitable, |drive| drive.path.display().to_string())? {
        return Ok(drive);
    }
    match others.first().map(|drive| (&drive.path, &drive.kind)) {
        Some((_, Kind::MicrobitV2)) if board.loader == Loader::DapLink => {
            return Err(Error::MicrobitV2);
        }
        Some((path, kind)) if options.drive.is_some() => {
            return Err(Error::WrongBoard {
                place: path.display().to_string(),
                found: match kind {
                    Kind::Uf2(id) => format!("the drive of an {}", id.escape_debug()),
                    _ => "the drive of a micro:bit".into(),
                },
                board: board.name,
            });
        }
        _ => {}
    }

    let look = || match &options.drive {
        Some(path) => Vec::from_iter(Drive::at(path)),
        None => Drive::all(),
    };
    // Those that are there already belong to other boards than the one that is asked.
    let before = look();
    let is_new = |drive: &Drive| drive.suits(board) && !before.contains(drive);
    let appeared = if board.loader != Loader::DapLink && ask_to_load(board, options, tell)? {
        wait_for(PATIENCE, || look().into_iter().find(is_new))
    } else {
        None
    };
    appeared.ok_or_else(|| Error::NoBootLoader {
        what: match &options.drive {
            Some(path) => format!("drive of a {} at {}", board.product, path.display()),
            None => format!("drive of a {}", board.product),
        },
        advice: if board.loader == Loader::DapLink {
            "Plug it in. If its drive is not mounted by itself, mount it and name it in --drive."
        } else {
            "Hold BOOTSEL while you plug it in. \
             If its drive is not mounted by itself, mount it and name it in --drive."
        },
    })
}

fn find_dfu(board: &Board, options: &Options, tell: &mut dyn FnMut(&str)) -> Result<(), Error> {
    let look = || tool::sees_dfu_device().then_some(());
    let found = match look() {
        None if ask_to_load(board, options, tell)? => wait_for(PATIENCE, look),
        found => found,
    };
    found.ok_or_else(|| Error::NoBootLoader {
        what: format!("boot loader of a {}", board.product),
        advice: "Hold BOOT0, press and release NRST, and then release BOOT0.",
    })
}

/// Sends a board that runs mugo into its boot loader. Returns whether there was one.
fn ask_to_load(
    board: &Board,
    options: &Options,
    tell: &mut dyn FnMut(&str),
) -> Result<bool, Error> {
    let (suitable, others): (Vec<_>, Vec<_>) = (survey::running(options)?.into_iter())
        .partition(|running| Board::named(&running.board).is_ok_and(|it| it.chip == board.chip));
    if let (Some(port), Some(other)) = (&options.port, others.first()) {
        return Err(Error::WrongBoard {
            place: port.clone(),
            found: format!("the board {}", other.board.escape_debug()),
            board: board.name,
        });
    }
    let Some(running) = only(suitable, |running| running.port.clone())? else {
        return Ok(false);
    };
    let port = &running.port;
    tell(&format!("asking {port} to enter its boot loader"));
    running.enter_boot_loader().map(|()| true)
}
