//! Cortex-M.

use cortex_m::peripheral::{NVIC, SCB};
use cortex_m_rt::{ExceptionFrame, exception};

/// An interrupt, by its number at the NVIC.
#[derive(Clone, Copy)]
pub struct Interrupt(pub u16);

// SAFETY: a value always stands for the same number.
unsafe impl cortex_m::interrupt::InterruptNumber for Interrupt {
    fn number(self) -> u16 {
        self.0
    }
}

impl Interrupt {
    /// Stops the core until this interrupt is requested, unless it has been `ready` all along.
    pub fn wait(self, ready: impl FnOnce() -> bool) {
        // SAFETY: PRIMASK is always set, so no handler runs and no critical section is broken.
        unsafe { NVIC::unmask(self) };
        // Clearing before looking means that a request in between is not slept through.
        NVIC::unpend(self);
        if !ready() {
            cortex_m::asm::wfi();
        }
    }
}

pub(crate) fn mask_interrupts() {
    cortex_m::interrupt::disable();
}

pub(crate) fn stack_pointer() -> usize {
    cortex_m::register::msp::read() as usize
}

pub(crate) fn restart() -> ! {
    SCB::sys_reset()
}

#[exception]
unsafe fn HardFault(frame: &ExceptionFrame) -> ! {
    panic!("hard fault at {:#010x}", frame.pc())
}
