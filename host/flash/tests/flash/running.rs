//! Boards that run mugo, played by the link's own server on a pseudo-terminal.

use std::fmt;
use std::io::{Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{fs, thread};

use mugo_flash::Options;
use mugo_link::message::{Hello, Reason, Reply, Request};
use mugo_link::{Refuse, Server};
use serialport::{SerialPort, TTYPort};

use crate::elf::ARM;
use crate::{Pc, RP2040, RP2350, assert_has};

struct Unsupported;

impl fmt::Display for Unsupported {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("this board has no boot loader")
    }
}

impl Refuse for Unsupported {
    fn reason(&self) -> Reason {
        Reason::UNSUPPORTED
    }
}

/// Gives `user` the port of a board. `boot_loader` returns whether the board has entered one.
fn with_board<T>(
    board: &str,
    boot_loader: impl Fn() -> bool + Sync,
    user: impl FnOnce(&str) -> T,
) -> T {
    let mut hello = Hello::default();
    (hello.version, hello.board) = (mugo_link::VERSION, board);
    let serve = |request: Request| match request {
        Request::Hello => Ok(Reply::Hello(hello)),
        Request::Restart {
            to_boot_loader: true,
        } if boot_loader() => Ok(Reply::Ok),
        _ => Err(Unsupported),
    };
    let (mut line, far_end) = TTYPort::pair().unwrap();
    line.set_timeout(Duration::from_millis(20)).unwrap();
    let done = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            let (mut server, mut byte) = (Server::default(), [0]);
            while !done.load(Ordering::Relaxed) {
                if line.read_exact(&mut byte).is_ok() {
                    server.receive(byte[0]);
                    server.answer(|request, answer| answer.send(serve(request)));
                    line.write_all(server.unsent()).unwrap();
                    server.sent(server.unsent().len());
                }
            }
        });
        let outcome = user(&far_end.name().unwrap());
        done.store(true, Ordering::Relaxed);
        outcome
    })
}

fn flash_running(
    pc: &Pc,
    [runs, wanted]: [&str; 2],
    boot_loader: impl Fn() -> bool + Sync,
) -> Result<String, String> {
    let flash = |port: &str| pc.flash(wanted, &format!("--on {port}"));
    with_board(runs, boot_loader, flash)
}

#[test]
fn a_running_pico_2_is_sent_to_its_boot_loader_and_may_change_its_core() {
    let pc = Pc::with_image(ARM, 0x1000_0000);
    let boot_loader = || {
        pc.mount(RP2350);
        true
    };
    flash_running(&pc, ["pico2-riscv", "pico2"], boot_loader).unwrap();
    assert_eq!(pc.read("drive/mugo.uf2").unwrap().len(), 512);
}

#[test]
fn a_running_black_pill_is_sent_to_its_boot_loader_for_dfu_util() {
    let pc = Pc::with_image(ARM, 0x0800_0000);
    pc.install("dfu-util", "[ ! -f dfu ] || echo 'Found DFU: [0483:df11]'");
    let boot_loader = || fs::write(pc.path("dfu"), "").is_ok();
    flash_running(&pc, ["blackpill"; 2], boot_loader).unwrap();
    assert_has(&pc.calls(), "--download");
}

#[test]
fn another_board_than_the_one_named_is_left_running() {
    let pc = Pc::with_image(ARM, 0x1000_0000);
    let boot_loader = || {
        pc.mount(RP2040);
        true
    };
    let said = flash_running(&pc, ["pico", "pico2"], boot_loader).unwrap_err();
    assert_has(&said, "is the board pico, not the board pico2");
    assert_eq!(pc.read("drive/INFO_UF2.TXT"), None);
}

#[test]
fn a_boards_refusal_is_passed_on() {
    let pc = Pc::with_image(ARM, 0x1000_0000);
    let said = flash_running(&pc, ["pico"; 2], || false).unwrap_err();
    assert_has(&said, "this board has no boot loader");
}

#[test]
fn a_running_board_is_guessed_by_the_name_that_it_gives() {
    let guess = |port: &str| {
        let mut options = Options::default();
        options.port = Some(port.into());
        mugo_flash::guess(&options)
    };
    let board = with_board("pico2-riscv", || false, guess);
    assert_eq!(board.unwrap().name, "pico2-riscv");
}

#[test]
fn a_name_that_a_board_gives_cannot_command_the_terminal() {
    let guess = |port: &str| {
        let mut options = Options::default();
        options.port = Some(port.into());
        mugo_flash::guess(&options)
    };
    let error = with_board("\x1b[2J", || false, guess).unwrap_err();
    assert_has(&error.to_string(), r"there is no real board `\u{1b}[2J`");
}
