//! What all boards share. A board supplies a [`Uart`] and a `memory.x`, calls [`run`] from its
//! entry point and [`crash`] from its panic handler.
//!
//! No interrupt handler ever runs. An interrupt only wakes the core, which keeps cycle counts exact.

#![no_std]

#[cfg_attr(target_arch = "arm", path = "arch/cortex_m.rs")]
#[cfg_attr(target_arch = "riscv32", path = "arch/riscv.rs")]
pub mod arch;
mod layout;
mod logger;
mod register;

use core::convert::Infallible;
use core::panic::PanicInfo;

use mugo_kernel::Kernel;
use mugo_link::message::{Notice, Stack};
use mugo_link::{FrameBuffer, MAX_DATA};

pub use register::Register;

/// The serial port that links a board to the PC.
pub trait Uart {
    /// Switches it on, with an interrupt request for each byte that arrives.
    fn enable(&mut self);
    /// Whether a byte waits to be read.
    fn has_byte(&mut self) -> bool;
    /// Takes the byte that waits.
    fn read(&mut self) -> u8;
    /// Sends a byte, waiting for room if need be.
    fn write(&mut self, byte: u8);
    /// Stops the core until a byte waits. It may return sooner.
    fn sleep(&mut self);
}

/// Runs the kernel.
///
/// # Safety
///
/// Call it once only: it takes all the RAM that statics and the stack leave.
pub unsafe fn run(name: &'static str, mut uart: impl Uart) -> ! {
    arch::mask_interrupts();
    layout::paint_stack();
    uart.enable();
    // SAFETY: the caller promises that this is the only call.
    let memory = unsafe { layout::job_memory() };
    Kernel::new(Board { name, uart }, memory).run()
}

/// Tells the PC of a panic, and restarts.
pub fn crash(mut uart: impl Uart, info: &PanicInfo) -> ! {
    let text = mugo_link::clip(info);
    for &byte in FrameBuffer::default().notice(&Notice::Crashed(&text)) {
        uart.write(byte);
    }
    arch::restart()
}

struct Board<U> {
    name: &'static str,
    uart: U,
}

impl<U: Uart> mugo_kernel::Board for Board<U> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn build_id(&self) -> &'static [u8] {
        layout::build_id()
    }

    fn sleep(&mut self) {
        self.uart.sleep();
    }

    fn measure<T>(&mut self, work: impl FnOnce() -> T) -> T {
        mugo_markers::measure(work)
    }

    fn stack(&self) -> Stack {
        layout::stack()
    }

    fn take_log(&mut self, records: &mut [u8; MAX_DATA]) -> (usize, u16) {
        logger::take(records)
    }
}

impl<U> embedded_io::ErrorType for Board<U> {
    type Error = Infallible;
}

impl<U: Uart> embedded_io::ReadReady for Board<U> {
    fn read_ready(&mut self) -> Result<bool, Infallible> {
        Ok(self.uart.has_byte())
    }
}

impl<U: Uart> embedded_io::Read for Board<U> {
    fn read(&mut self, bytes: &mut [u8]) -> Result<usize, Infallible> {
        let Some(first) = bytes.first_mut() else {
            return Ok(0);
        };
        while !self.uart.has_byte() {
            self.uart.sleep();
        }
        *first = self.uart.read();
        Ok(1)
    }
}

impl<U: Uart> embedded_io::Write for Board<U> {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        // Not every machine can fault below its stack. No answer leaves one that has run out.
        assert!(layout::stack_is_intact(), "the stack has overflowed");
        bytes.iter().for_each(|&byte| self.uart.write(byte));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}
