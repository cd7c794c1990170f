//! mugo on QEMU's micro:bit: an nRF51, with a Cortex-M0 and 16 KiB of RAM.

#![no_std]
#![no_main]

use mugo_board::arch::Interrupt;
use mugo_board::{Uart, registers};

// SAFETY: UART0 of the nRF51, which has no DMA.
registers!(unsafe at 0x4000_2000: u32 {
    START_RX = 0x000,
    START_TX = 0x008,
    RX_READY = 0x108,
    TX_READY = 0x11c,
    INTERRUPT_ENABLE = 0x304,
    ENABLE = 0x500,
    RX_DATA = 0x518,
    TX_DATA = 0x51c,
});
const ENABLED: u32 = 4;
const ON_RX_READY: u32 = 1 << 2;
const INTERRUPT: Interrupt = Interrupt(2);

struct Uart0;

impl Uart for Uart0 {
    fn enable(&mut self) {
        ENABLE.set(ENABLED);
        INTERRUPT_ENABLE.set(ON_RX_READY);
        START_RX.set(1);
        START_TX.set(1);
    }

    fn has_byte(&mut self) -> bool {
        RX_READY.get() != 0
    }

    fn read(&mut self) -> u8 {
        // Reading raises the event again if more bytes wait, so it is cleared first.
        RX_READY.set(0);
        RX_DATA.get() as u8
    }

    fn write(&mut self, byte: u8) {
        TX_READY.set(0);
        TX_DATA.set(byte.into());
        while TX_READY.get() == 0 {}
    }

    fn sleep(&mut self) {
        INTERRUPT.wait(|| self.has_byte());
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    // SAFETY: `main` runs once.
    unsafe { mugo_board::run(env!("CARGO_PKG_NAME"), Uart0) }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    mugo_board::crash(Uart0, info)
}
