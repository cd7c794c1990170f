//! The portable firmware of a mugo board. It takes programs and their inputs from the link, runs
//! them on the lane array, and hands back the results.
//!
//! - [`Kernel`] is the loop: it runs the job in slices, and looks at the link after each. So the
//!   link keeps answering whatever a program does.
//! - `task` takes one job from a program file to its results.
//! - `memory` lays out that job's plan, bindings and arena in the words that the board supplies.
//! - [`Board`] is all that the kernel knows of a chip, which is why it also runs on a PC.

#![no_std]
#![forbid(unsafe_code)]

/// Logs through `defmt`, if that feature is on.
macro_rules! log {
    ($level:ident, $format:literal $(, $argument:expr)*) => {{
        #[cfg(feature = "defmt")]
        defmt::$level!($format $(, $argument)*);
        #[cfg(not(feature = "defmt"))]
        let _ = ($(&$argument,)*);
    }};
}

mod board;
mod error;
mod memory;
mod task;

use mugo_link::message::{Hello, Notice, Reply, Request};
use mugo_link::{FrameBuffer, MAX_DATA, Server};

pub use board::Board;
use error::Error;
use task::Task;

/// The most bytes taken from the link between two turns, so that noise cannot starve a job.
const BYTES_PER_TURN: usize = 2 * MAX_DATA;

/// The firmware's main loop and all its state.
pub struct Kernel<'m, B> {
    board: B,
    server: Server,
    task: Task<'m>,
}

impl<'m, B: Board> Kernel<'m, B> {
    /// Boots on a board. Programs, plans, bindings and arenas all live in `memory`.
    pub fn new(board: B, memory: &'m mut [u32]) -> Self {
        log!(
            info,
            "{=str} has {=usize} bytes for jobs",
            board.name(),
            size_of_val(memory)
        );
        let mut kernel = Self {
            board,
            server: Server::default(),
            task: Task::new(memory),
        };
        kernel.notify(&Notice::Booted);
        kernel
    }

    /// Serves the link for ever.
    pub fn run(&mut self) -> ! {
        loop {
            if !self.poll() {
                self.board.sleep();
            }
        }
    }

    /// Answers what has arrived and gives the job a turn. Returns whether it wants another.
    pub fn poll(&mut self) -> bool {
        for _ in 0..BYTES_PER_TURN {
            let Some(byte) = self.read_byte() else { break };
            let (board, task) = (&mut self.board, &mut self.task);
            if self
                .server
                .receive(byte, |request| handle(request, board, task))
            {
                self.send_log();
                send(&mut self.board, self.server.answer());
            }
        }
        if self.task.is_running() {
            self.task.run(&mut self.board);
            if !self.task.is_running() {
                self.notify(&Notice::Stopped);
            }
        }
        self.task.is_running()
    }

    fn read_byte(&mut self) -> Option<u8> {
        let mut byte = [0];
        (self.board.read_ready().ok()? && self.board.read(&mut byte).ok()? == 1).then_some(byte[0])
    }

    /// Logs go out ahead of an answer, when a PC is sure to be listening.
    // This and `notify` stay out of line, so that their buffers are not on the stack during a load.
    #[inline(never)]
    fn send_log(&mut self) {
        let mut records = [0; MAX_DATA];
        let (len, dropped) = self.board.take_log(&mut records);
        if len > 0 || dropped > 0 {
            self.notify(&Notice::Log {
                records: &records[..len],
                dropped,
            });
        }
    }

    #[inline(never)]
    fn notify(&mut self, notice: &Notice) {
        send(&mut self.board, FrameBuffer::default().notice(notice));
    }
}

fn send(board: &mut impl Board, frame: &[u8]) {
    // The PC makes up for a frame that is lost here, as for one lost on the wire.
    let _ = board.write_all(frame).and_then(|()| board.flush());
}

fn handle<'a>(
    request: Request,
    board: &mut impl Board,
    task: &'a mut Task,
) -> Result<Reply<'a>, Error> {
    match request {
        Request::Hello => {
            return Ok(Reply::Hello(Hello {
                version: mugo_link::VERSION,
                board: board.name(),
                build_id: board.build_id(),
                features: mugo_vm::FEATURES.bits(),
                memory_bytes: task.memory().total_bytes(),
                free_bytes: task.memory().free_bytes(),
            }));
        }
        Request::Read {
            area,
            offset,
            bytes,
        } => return task.read(area, offset, bytes).map(Reply::Data),
        Request::Load => return task.load().map(Reply::Loaded),
        Request::Status => return task.progress().map(Reply::Progress),
        Request::Stack => return Ok(Reply::Stack(board.stack())),
        Request::Begin { program_bytes } => task.begin(program_bytes),
        Request::Write { area, offset, data } => task.write(area, offset, data),
        Request::Bind {
            slot,
            words,
            access,
            image,
        } => task.bind(slot, words, access, image),
        Request::Registers { presets, probes } => task.reserve_registers(presets, probes),
        Request::Start {
            launch,
            fuel,
            slice,
        } => task.start(launch, fuel, slice, board),
        Request::Resume => task.resume(),
        _ => Err(Error::Unsupported),
    }
    .map(|()| Reply::Ok)
}
