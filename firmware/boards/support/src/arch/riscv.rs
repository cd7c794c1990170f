//! RISC-V, in machine mode.

use core::arch::asm;

use riscv::register::{mcause, mepc, mie};

/// Stops the core until the interrupt controller has a request.
pub fn wait_for_interrupt() {
    // SAFETY: `mstatus.MIE` is always clear, so no handler runs and no critical section is broken.
    unsafe { mie::set_mext() };
    riscv::asm::wfi();
}

pub(crate) fn mask_interrupts() {
    riscv::interrupt::disable();
}

pub(crate) fn stack_pointer() -> usize {
    let pointer;
    // SAFETY: it only reads a register.
    unsafe { asm!("mv {}, sp", out(reg) pointer, options(nomem, nostack)) };
    pointer
}

/// The architecture has no reset instruction, so this starts the runtime again.
pub(crate) fn restart() -> ! {
    // SAFETY: `_start` sets up the stack and all statics anew, and nothing from before is used.
    unsafe { asm!("tail _start", options(noreturn)) }
}

// SAFETY: riscv-rt calls the function of this name, with this signature, on any exception.
#[unsafe(export_name = "ExceptionHandler")]
extern "C" fn exception(_: &riscv_rt::TrapFrame) -> ! {
    panic!(
        "exception {} at {:#010x}",
        mcause::read().code(),
        mepc::read()
    )
}
