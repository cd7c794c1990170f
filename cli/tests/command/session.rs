//! A command that runs while a test watches what it writes.

use crate::Folder;
use nix::pty::{OpenptyResult, openpty};
use nix::sys::signal::{Signal, kill};
use nix::sys::termios::{SetArg, cfmakeraw, tcgetattr, tcsetattr};
use nix::unistd::Pid;
use std::fs::File;
use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(60);

/// Its two outputs are read as one. It is killed when this is dropped.
pub struct Session {
    child: Child,
    output: Receiver<Vec<u8>>,
    /// What it has written since the last thing that was waited for.
    unread: Vec<u8>,
}

impl Folder {
    pub fn start(&self, arguments: &str) -> Session {
        in_pipe(self.command(arguments))
    }

    pub fn start_on_terminal(&self, arguments: &str) -> Session {
        on_terminal(self.command(arguments))
    }
}

pub fn in_pipe(command: Command) -> Session {
    let (reader, writer) = io::pipe().unwrap();
    start(command, || writer.try_clone().unwrap().into(), reader)
}

pub fn on_terminal(command: Command) -> Session {
    let OpenptyResult { master, slave } = openpty(None, None).unwrap();
    // Unlike these, their clones are not handed on to the commands of other tests.
    let (screen, terminal) = (master.try_clone().unwrap(), slave.try_clone().unwrap());
    drop((master, slave));
    let mut settings = tcgetattr(&terminal).unwrap();
    cfmakeraw(&mut settings);
    tcsetattr(&terminal, SetArg::TCSANOW, &settings).unwrap();
    let open = || terminal.try_clone().unwrap().into();
    start(command, open, File::from(screen))
}

fn start(
    mut command: Command,
    open: impl Fn() -> Stdio,
    mut reader: impl Read + Send + 'static,
) -> Session {
    command.env("TERM", "xterm").stdin(Stdio::piped());
    let child = command.stdout(open()).stderr(open()).spawn().unwrap();
    let (sender, output) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = [0; 4096];
        while let Ok(count @ 1..) = reader.read(&mut bytes) {
            _ = sender.send(bytes[..count].to_vec());
        }
    });
    Session {
        child,
        output,
        unread: Vec::new(),
    }
}

impl Session {
    /// Waits for it to write this, and returns what it wrote before.
    #[track_caller]
    pub fn until(&mut self, text: &str) -> String {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let mut places = self.unread.windows(text.len());
            if let Some(at) = places.position(|place| place == text.as_bytes()) {
                let read: Vec<_> = self.unread.drain(..at + text.len()).collect();
                return String::from_utf8_lossy(&read[..at]).into();
            }
            let left = deadline.checked_duration_since(Instant::now());
            match left.and_then(|left| self.output.recv_timeout(left).ok()) {
                Some(bytes) => self.unread.extend(bytes),
                None => panic!("no {text:?} in:\n{}", String::from_utf8_lossy(&self.unread)),
            }
        }
    }

    pub fn type_line(&mut self, line: &str) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    #[cfg(target_os = "linux")]
    pub fn end_input(&mut self) {
        self.child.stdin = None;
    }

    /// Waits for it to end, and returns what it wrote that has not been read.
    pub fn rest(&mut self) -> String {
        self.status();
        while let Ok(bytes) = self.output.recv_timeout(PATIENCE) {
            self.unread.extend(bytes);
        }
        String::from_utf8_lossy(&std::mem::take(&mut self.unread)).into()
    }

    /// Presses Ctrl-C, and returns the exit status.
    pub fn interrupt(&mut self) -> Option<i32> {
        self.signal(Signal::SIGINT).code()
    }

    pub fn send(&self, signal: Signal) {
        kill(Pid::from_raw(self.child.id().cast_signed()), signal).unwrap();
    }

    /// Sends a signal, and waits for it to end.
    pub fn signal(&mut self, signal: Signal) -> ExitStatus {
        self.send(signal);
        self.status()
    }

    pub fn wait(&mut self) -> Option<i32> {
        self.status().code()
    }

    fn status(&mut self) -> ExitStatus {
        let start = Instant::now();
        loop {
            if let Some(status) = self.child.try_wait().unwrap() {
                return status;
            }
            assert!(start.elapsed() < PATIENCE, "the command has not ended");
            thread::sleep(Duration::from_millis(10));
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
