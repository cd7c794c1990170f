//! Cortex-M.

use cortex_m::peripheral::{MPU, NVIC, SCB};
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

/// Has the MPU forbid the 64 KiB below the stack, on a machine that would not fault there itself.
/// The stack must end at a multiple of that size.
pub fn guard_stack() {
    const SIZE_LOG2: u32 = 16;
    const REGION_0: u32 = 1 << 4;
    const ENABLE: u32 = 1;
    const ALSO_IN_HARD_FAULT: u32 = 1 << 1;
    const DEFAULT_MAP_ELSEWHERE: u32 = 1 << 2;
    let base = crate::layout::stack_end() as u32 - (1 << SIZE_LOG2);
    // SAFETY: nothing else uses the MPU, and nothing lives in the region. Its permissions are left
    // at zero, which allows no access.
    unsafe {
        let mpu = &*MPU::PTR;
        mpu.rbar.write(base | REGION_0);
        mpu.rasr.write((SIZE_LOG2 - 1) << 1 | ENABLE);
        mpu.ctrl
            .write(ENABLE | ALSO_IN_HARD_FAULT | DEFAULT_MAP_ELSEWHERE);
    }
    cortex_m::asm::dsb();
    cortex_m::asm::isb();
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
