//! mugo on QEMU's riscv32 virt machine: RV32IMAC, with no FPU.

#![no_std]
#![no_main]

use mugo_board::{Uart, arch, registers};

// SAFETY: the machine's 16550 UART, which has no DMA.
registers!(unsafe at 0x1000_0000: u8 {
    DATA = 0,
    INTERRUPT_ENABLE = 1,
    LINE_STATUS = 5,
});
/// A flag in `LINE_STATUS`, and the enable of its interrupt.
const DATA_READY: u8 = 1 << 0;
const TX_EMPTY: u8 = 1 << 5;

// SAFETY: the machine's interrupt controller, as hart 0 sees it in machine mode.
registers!(unsafe at 0x0c00_0000: u32 {
    UART_PRIORITY = 0x28,
    SOURCES_ENABLED = 0x2000,
    CLAIM = 0x20_0004,
});
const UART_SOURCE: u32 = 10;

struct Uart16550;

impl Uart for Uart16550 {
    fn enable(&mut self) {
        INTERRUPT_ENABLE.set(DATA_READY);
        UART_PRIORITY.set(1);
        SOURCES_ENABLED.set(1 << UART_SOURCE);
    }

    fn has_byte(&mut self) -> bool {
        LINE_STATUS.get() & DATA_READY != 0
    }

    fn read(&mut self) -> u8 {
        DATA.get()
    }

    fn write(&mut self, byte: u8) {
        while LINE_STATUS.get() & TX_EMPTY == 0 {}
        DATA.set(byte);
    }

    fn sleep(&mut self) {
        // Completing the last request before looking means that a new one is not slept through.
        CLAIM.set(CLAIM.get());
        if !self.has_byte() {
            arch::wait_for_interrupt();
        }
    }
}

#[riscv_rt::entry]
fn main() -> ! {
    // SAFETY: `main` runs once.
    unsafe { mugo_board::run(env!("CARGO_PKG_NAME"), Uart16550) }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    mugo_board::crash(Uart16550, info)
}
