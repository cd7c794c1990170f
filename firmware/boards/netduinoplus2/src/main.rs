//! mugo on QEMU's Netduino Plus 2: an STM32F405, with a Cortex-M4F and 128 KiB of RAM.

#![no_std]
#![no_main]

use mugo_board::arch::Interrupt;
use mugo_board::{Uart, registers};

// SAFETY: USART1 of the STM32F405. DMA is enabled in a register that is not named here.
registers!(unsafe at 0x4001_1000: u32 {
    STATUS = 0x00,
    DATA = 0x04,
    CONTROL = 0x0c,
});
const RX_ENABLE: u32 = 1 << 2;
const TX_ENABLE: u32 = 1 << 3;
const USART_ENABLE: u32 = 1 << 13;
/// A flag in `STATUS`, and the enable of its interrupt in `CONTROL`.
const RX_NOT_EMPTY: u32 = 1 << 5;
const TX_EMPTY: u32 = 1 << 7;
const INTERRUPT: Interrupt = Interrupt(37);

struct Usart1;

impl Uart for Usart1 {
    fn enable(&mut self) {
        CONTROL.set(USART_ENABLE | RX_ENABLE | TX_ENABLE | RX_NOT_EMPTY);
    }

    fn has_byte(&mut self) -> bool {
        STATUS.get() & RX_NOT_EMPTY != 0
    }

    fn read(&mut self) -> u8 {
        DATA.get() as u8
    }

    fn write(&mut self, byte: u8) {
        while STATUS.get() & TX_EMPTY == 0 {}
        DATA.set(byte.into());
    }

    fn sleep(&mut self) {
        INTERRUPT.wait(|| self.has_byte());
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    // SAFETY: `main` runs once.
    unsafe { mugo_board::run(env!("CARGO_PKG_NAME"), Usart1) }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    mugo_board::crash(Usart1, info)
}
