//! mugo on QEMU's MPS2 with the AN386 image: a Cortex-M4F with 4 MiB of RAM.

#![no_std]
#![no_main]

use mugo_board::arch::{self, Interrupt};
use mugo_board::{Uart, registers};

// SAFETY: the first CMSDK UART, which has no DMA.
registers!(unsafe at 0x4000_4000: u32 {
    DATA = 0x00,
    STATE = 0x04,
    CONTROL = 0x08,
    INTERRUPT_CLEAR = 0x0c,
    BAUD_DIVISOR = 0x10,
});
const TX: u32 = 1 << 0;
const RX: u32 = 1 << 1;
const RX_INTERRUPT_ENABLE: u32 = 1 << 3;
const INTERRUPT: Interrupt = Interrupt(0);

struct Uart0;

impl Uart for Uart0 {
    fn enable(&mut self) {
        BAUD_DIVISOR.set(25_000_000 / 115_200);
        CONTROL.set(TX | RX | RX_INTERRUPT_ENABLE);
        // QEMU takes up to a second to notice that the receiver is on, unless it is read.
        DATA.get();
    }

    fn has_byte(&mut self) -> bool {
        STATE.get() & RX != 0
    }

    fn read(&mut self) -> u8 {
        DATA.get() as u8
    }

    fn write(&mut self, byte: u8) {
        while STATE.get() & TX != 0 {}
        DATA.set(byte.into());
    }

    fn sleep(&mut self) {
        INTERRUPT_CLEAR.set(RX);
        INTERRUPT.wait(|| self.has_byte());
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    // This machine ignores writes below its RAM.
    arch::guard_stack();
    // SAFETY: `main` runs once.
    unsafe { mugo_board::run(env!("CARGO_PKG_NAME"), Uart0) }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    mugo_board::crash(Uart0, info)
}
