//! A board under QEMU. Its UART is QEMU's standard input and output, or on Windows a socket.

mod debugger;
mod socket;
mod state;

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::files::Folder;
use super::wire::Transport;
use super::{Board, Error, Options};
use socket::Socket;
use state::State;

/// How long to wait for what QEMU has already written.
const PATIENCE: Duration = Duration::from_secs(30);

/// How many lines of QEMU's complaints an error shows.
const LINES_SHOWN: usize = 4;

/// On Windows, QEMU drops each carriage return that it reads from standard input.
const UART_IS_SOCKET: bool = cfg!(windows);

/// A running QEMU, which ends when this is dropped or when this process does.
pub(super) struct Emulator {
    process: Process,
    _guard: Option<Process>,
    to_board: Box<dyn Write + Send>,
    frames: Receiver<Vec<u8>>,
    messages: Receiver<Vec<u8>>,
    /// What QEMU has said on standard error, but for the plugin's counts.
    said: Vec<String>,
    /// How many of the plugin's regions have been read.
    regions: u32,
    /// It comes after the process, so that its lock is held until QEMU has gone.
    state: Option<State>,
}

impl Emulator {
    pub fn start(board: &Board, folder: &Folder, options: &Options) -> Result<Self, Error> {
        let program = folder.emulator(board);
        let mut command = Command::new(&program);
        let image = folder.image(board)?;
        command.args(board.machine);
        if board.name == "riscv32-virt" {
            // Given a file for its flash, this machine passes over `-kernel`.
            command.args(["-device", &format!("loader,file={}", escaped(&image))]);
        } else {
            command.arg("-kernel").arg(&image);
        }
        command.args(["-nodefaults", "-display", "none"]);
        // A UART takes one byte for each round of QEMU's main loop. A multiplexer in between reads
        // ahead, which more than doubles the rate. No byte can equal its escape character.
        let cannot_start = |cause| Error::NoEmulator {
            program: program.clone(),
            cause,
        };
        let socket = if UART_IS_SOCKET {
            Some(Socket::new(&mut command, "id=link,mux=on").map_err(cannot_start)?)
        } else {
            command.args(["-chardev", "stdio,id=link,signal=off,mux=on"]);
            None
        };
        command.args(["-echr", "256", "-serial", "chardev:link"]);
        if options.cycles {
            let model = options.cycle_model.as_deref().unwrap_or(board.cycle_model);
            command
                .arg("-plugin")
                .arg(plugin_option(&folder.plugin()?, model));
        }
        command.args(&options.emulator_arguments);
        let state = (options.state.as_deref())
            .map(|state| State::open(state, board, &image, &mut command))
            .transpose()?;

        let mut emulator = Self::spawn(command).map_err(cannot_start)?;
        if let Some(socket) = socket {
            emulator.connect(socket).map_err(|_| emulator.stopped())?;
        }
        emulator.state = state;
        if let Some(state) = &mut emulator.state
            && let Err(error) = state.restore(|| emulator.process.is_alive())
        {
            let is_alive = emulator.process.is_alive();
            return Err(if is_alive { error } else { emulator.stopped() });
        }
        Ok(emulator)
    }

    fn spawn(mut command: Command) -> io::Result<Self> {
        let guard = guard(&mut command)?;
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut process = Process(command.spawn()?);
        let child = &mut process.0;
        let (Some(to_board), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        Ok(Self {
            process,
            _guard: guard,
            to_board: Box::new(to_board),
            frames: split_in_background(stdout, 0)?,
            messages: split_in_background(stderr, b'\n')?,
            said: Vec::new(),
            regions: 0,
            state: None,
        })
    }

    /// Reaches the UART through this socket from now on.
    fn connect(&mut self, socket: Socket) -> io::Result<()> {
        let stream = socket.accept(|| self.process.is_alive())?;
        self.to_board = Box::new(stream.try_clone()?);
        self.frames = split_in_background(stream, 0)?;
        Ok(())
    }

    /// Reads a line of standard error. Returns its cycles if it is the plugin's.
    fn read_message(&mut self) -> Result<Option<u64>, RecvTimeoutError> {
        let line = self.messages.recv_timeout(PATIENCE)?;
        let line = String::from_utf8_lossy(&line);
        let line = line.trim_end();
        let cycles = region_cycles(line);
        // Some machines have a network port, and warn that it is not plugged in.
        if cycles.is_none()
            && self.said.len() < LINES_SHOWN
            && !line.is_empty()
            && !line.ends_with("has no peer")
        {
            self.said.push(line.to_owned());
        }
        Ok(cycles)
    }

    fn stopped(&mut self) -> Error {
        while self.read_message().is_ok() {}
        if self.said.iter().any(|line| line.contains("Lockup")) {
            return Error::Crashed(
                "its core locked up, as it does when the stack overflows".into(),
            );
        }
        Error::EmulatorStopped {
            said: self.said.join("\n"),
        }
    }
}

impl Transport for Emulator {
    fn send(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.to_board.write_all(bytes).map_err(|_| self.stopped())
    }

    fn receive(&mut self, timeout: Duration) -> Result<Vec<u8>, Error> {
        match self.frames.recv_timeout(timeout) {
            Ok(bytes) => Ok(bytes),
            Err(RecvTimeoutError::Timeout) => Ok(Vec::new()),
            Err(RecvTimeoutError::Disconnected) => Err(self.stopped()),
        }
    }

    fn save(&mut self) -> Result<(), Error> {
        self.state.as_mut().map_or(Ok(()), State::save)
    }

    fn cycles_up_to(&mut self, regions: u32) -> Result<u64, Error> {
        let mut total = 0;
        while self.regions != regions {
            let line = self.read_message();
            if let Some(cycles) =
                line.map_err(|_| Error::Protocol("the cycle plugin has missed a marker"))?
            {
                self.regions = self.regions.wrapping_add(1);
                total += cycles;
            }
        }
        Ok(total)
    }
}

impl Drop for Emulator {
    fn drop(&mut self) {
        // What the user has asked to keep was saved then. This is for what the board stores by
        // itself, such as the text of a crash.
        let _ = self.save();
    }
}

/// A child that is ended when dropped.
struct Process(Child);

impl Process {
    fn is_alive(&mut self) -> bool {
        matches!(self.0.try_wait(), Ok(None))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only if the child has gone already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Sees to it that `command` does not outlive this process, even if this process is killed.
///
/// A shell leads a new process group, which `command` joins. It waits on a pipe that only this
/// process holds open, and then ends that group.
#[cfg(unix)]
fn guard(command: &mut Command) -> io::Result<Option<Process>> {
    use std::os::unix::process::CommandExt;
    let shell = Command::new("/bin/sh")
        .args(["-c", "read -r _; kill -s KILL -- -$$"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()?;
    command.process_group(shell.id().cast_signed());
    Ok(Some(Process(shell)))
}

#[cfg(not(unix))]
fn guard(_: &mut Command) -> io::Result<Option<Process>> {
    Ok(None)
}

/// Yields the pieces of a stream that end in `delimiter`. A pipe cannot be read with a timeout.
fn split_in_background(
    stream: impl Read + Send + 'static,
    delimiter: u8,
) -> io::Result<Receiver<Vec<u8>>> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        let mut stream = BufReader::new(stream);
        loop {
            let mut piece = Vec::new();
            if !matches!(stream.read_until(delimiter, &mut piece), Ok(1..))
                || sender.send(piece).is_err()
            {
                break;
            }
        }
    })?;
    Ok(receiver)
}

/// A path as the value in one of QEMU's lists of options.
fn escaped(path: &Path) -> String {
    path.to_string_lossy().replace(',', ",,")
}

fn plugin_option(plugin: &Path, model: &str) -> String {
    format!("file={},model={model}", escaped(plugin))
}

/// The cycles in a line such as `region 3: insns=10 cycles=14`.
fn region_cycles(line: &str) -> Option<u64> {
    line.strip_prefix("region ")?
        .rsplit_once(" cycles=")?
        .1
        .parse()
        .ok()
}
