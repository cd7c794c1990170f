//! Closed pipes, full disks and signals. What is left running is read from `/proc`.

use crate::session::Session;
use crate::{Folder, RED, TINTED, assert_has};
use nix::sys::signal::Signal::{self, SIGHUP, SIGINT, SIGKILL, SIGTERM};
use std::fs::{self, File};
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{io, thread};

const ON: &str = "--on qemu:microbit --state board";

const ALL_WHITE: &str = "@fragment fn main() -> @location(0) vec4f { return vec4f(1); }";

/// A board takes hours over it.
const SLOW: &str = "loop 100000\nloop 100000\nSIN R1.x, R1.x\nendloop\nendloop\nEXPORT PIX0, R1";

const UNLIMITED: &str = "--fuel 4000000000";

#[track_caller]
fn wait_until(what: &str, is_so: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed().as_secs() < 60, "never: {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

impl Folder {
    /// The command lines of the processes that work in it.
    fn processes(&self) -> String {
        let here = self.path("").canonicalize().unwrap();
        let all = fs::read_dir("/proc").unwrap().flatten().map(|it| it.path());
        let ours = all.filter(|it| fs::read_link(it.join("cwd")).is_ok_and(|cwd| cwd == here));
        ours.flat_map(|it| fs::read_to_string(it.join("cmdline")))
            .collect()
    }

    fn make_pipe(&self, name: &str) {
        let made = Command::new("mkfifo").arg(self.path(name)).status();
        assert!(made.unwrap().success());
    }

    /// Sends the signal, which must end the command and all that it has started.
    #[track_caller]
    fn ends_by(&self, signal: Signal, session: &mut Session) {
        assert_eq!(session.signal(signal).signal(), Some(signal as i32));
        wait_until("all have ended", || self.processes().is_empty());
    }

    /// A command that another starts, such as a shell.
    fn under(&self, starter: &[&str], arguments: &str) -> Command {
        let mut command = Command::new(starter[0]);
        command.args(&starter[1..]).arg(env!("CARGO_BIN_EXE_mugo"));
        command
            .args(arguments.split(' '))
            .current_dir(self.path(""));
        command
    }
}

#[test]
fn every_result_ends_quietly_in_a_closed_pipe_and_is_an_error_on_a_full_disk() {
    let folder = Folder::with(TINTED);
    folder.ok("build a.vliw");
    folder.says(&format!("push a.vliw {ON}"));
    let on_board = ["ls", "ps", "set", "setup", "watch", "log -f", "pull a -o -"];
    let on_board = on_board.map(|command| format!("{command} {ON}"));
    let on_pc = [
        "--help",
        "--version",
        "completions bash",
        "boards",
        "cache",
        "build a.vliw --emit listing",
        "disasm a.mugo",
        "render a.vliw --size 8x8 --frames 4000000000",
        "run a.vliw --get R1.x",
        "info a.vliw --json",
        "profile a.vliw --size 4x4",
        "trace a.vliw --pixel 0,0",
        "trace a.vliw --pixel 0,0 --json",
        "functions std",
        "flash --board pico -o -",
    ];
    for arguments in on_board.iter().map(String::as_str).chain(on_pc) {
        let mut command = folder.command(arguments);
        command.stdout(io::pipe().unwrap().1);
        crate::succeeded(command.output().unwrap());
        let output = command.stdout(File::create("/dev/full").unwrap()).output();
        let output = output.unwrap();
        assert_eq!(output.status.code(), Some(1), "{arguments}");
        assert_has(&String::from_utf8_lossy(&output.stderr), "No space left");
    }
    assert_eq!(folder.processes().replace('\0', " "), "");
}

#[test]
fn the_status_stands_when_nobody_reads_standard_error() {
    let folder = Folder::with(TINTED);
    folder.write("b.vliw", "FLOR");
    let push = format!("push a.vliw {ON}");
    for (status, arguments) in [(0, &*push), (1, "build a.vliw b.vliw"), (2, "render")] {
        let mut command = folder.command(arguments);
        command.stderr(io::pipe().unwrap().1);
        assert_eq!(command.status().unwrap().code(), Some(status));
        command.stderr(File::create("/dev/full").unwrap());
        assert_eq!(command.status().unwrap().code(), Some(status));
    }
}

#[test]
fn a_file_that_cannot_grow_is_an_error_and_the_old_one_stays() {
    let folder = Folder::with(TINTED);
    folder.write("b.vliw", "EXPORT PIX0, R0.0101");
    folder.write("a.mugo", "old");
    folder.write("old.png", "old");
    folder.says(&format!("push a.vliw {ON}"));
    let names = folder.names();
    for arguments in [
        "build a.vliw b.vliw",
        "render a.vliw --size 8x8 -o old.png",
        "run a.vliw --out PIX0=old.png",
        &format!("push b.vliw {ON}"),
        "push a.vliw --on qemu:mps2-an386 --state board",
    ] {
        let limited = ["sh", "-c", "ulimit -f 0; exec \"$@\"", "sh"];
        let output = folder.under(&limited, arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{arguments}");
        assert_has(&String::from_utf8_lossy(&output.stderr), "too large");
    }
    assert_eq!(folder.names(), names);
    assert_eq!(["a.mugo", "old.png"].map(|it| folder.read(it)), [b"old"; 2]);
    // The flash of one board, and the locks of both.
    assert_eq!(fs::read_dir(folder.path("board")).unwrap().count(), 3);
    assert_eq!(folder.ok(&format!("ls {ON}")), "a\n");
}

#[test]
fn a_signal_amid_the_writing_leaves_the_old_files_and_no_draft() {
    let folder = Folder::with(TINTED);
    folder.write("old", "old");
    // With no reader it holds the command up, once the other file is ready.
    folder.make_pipe("pipe");
    let names = folder.names();
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        let mut session = folder.start_on_terminal("run a.vliw --out PIX0=old --out PIX0=pipe");
        let has_bytes = |name: &String| folder.path(name).metadata().is_ok_and(|it| it.len() > 0);
        let is_draft = |name: &String| !names.contains(name) && has_bytes(name);
        wait_until("a draft", || folder.names().iter().any(is_draft));
        folder.ends_by(signal, &mut session);
        assert_eq!(folder.names(), names);
        assert_eq!(folder.read("old"), b"old");
    }
}

#[test]
fn no_emulator_or_front_end_outlives_a_command() {
    let folder = Folder::with(TINTED);
    folder.write("slow.vliw", SLOW);
    folder.write("a.wgsl", ALL_WHITE);
    folder.write("old.gif", "old");
    folder.make_pipe("pipe.wgsl");
    folder.says(&format!("push a.vliw {ON}"));
    let names = folder.names();
    let commands = [
        format!("render slow.vliw --size 8x8 -o old.gif --on qemu:microbit {UNLIMITED}"),
        format!("run slow.vliw --on qemu:riscv32-virt {UNLIMITED}"),
        format!("push slow.vliw --name a --time-limit 0 {UNLIMITED} {ON}"),
        "build a.wgsl pipe.wgsl --no-cache --emit listing".into(),
    ];
    for arguments in commands {
        for signal in [SIGINT, SIGTERM, SIGHUP, SIGKILL] {
            let mut session = folder.start(&arguments);
            let has_child = |all: String| all.contains("qemu-system") || all.contains("-worker");
            wait_until("a child", || has_child(folder.processes()));
            folder.ends_by(signal, &mut session);
        }
    }
    assert_eq!(folder.names(), names);
    assert_eq!(folder.read("old.gif"), b"old");
    assert_eq!(folder.first_led(ON), RED);
}

#[test]
fn an_animation_leaves_the_terminal_in_its_own_colours() {
    let folder = Folder::with(TINTED);
    for signal in [SIGINT, SIGTERM] {
        let mut session = folder.start_on_terminal("render a.vliw --size 8x8 --frames 1000000");
        session.until("▀");
        folder.ends_by(signal, &mut session);
        assert!(session.rest().ends_with("\x1b[0m"));
    }
}

#[test]
fn live_and_log_end_in_good_order_at_any_request_and_leave_nothing_if_killed() {
    let folder = Folder::with("");
    folder.write("a.wgsl", ALL_WHITE);
    for signal in [SIGTERM, SIGHUP, SIGKILL] {
        let status = (signal != SIGKILL).then_some(0);
        let live = format!("live a.wgsl --no-cache --name {signal} {ON}");
        let mut live = folder.start_on_terminal(&live);
        live.until("is playing");
        live.until("▀");
        assert_eq!(live.signal(signal).code(), status);
        if status.is_some() {
            // The whole terminal scrolls again.
            assert!(live.rest().ends_with("\x1b7\x1b[r\x1b8"));
        }
        wait_until("all have ended", || folder.processes().is_empty());

        let mut log = folder.start(&format!("log -f {ON}"));
        log.until("info: ");
        assert_eq!(log.signal(signal).code(), status);
        wait_until("all have ended", || folder.processes().is_empty());
    }
    assert_has(&folder.ok(&format!("ls {ON}")), "SIGHUP\n");
}

#[test]
fn under_nohup_a_hang_up_changes_nothing() {
    let folder = Folder::with("");
    let command = folder.under(&["nohup"], "run - --get R0.x");
    let mut session = crate::session::in_pipe(command);
    wait_until("mugo", || {
        folder.processes().starts_with(env!("CARGO_BIN_EXE_mugo"))
    });
    thread::sleep(Duration::from_millis(100));
    session.send(SIGHUP);
    session.type_line("MOV R0.x, 1.0");
    session.end_input();
    session.until("R0.x = 0x3f800000");
}
