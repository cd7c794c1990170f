//! The instructions between which the cycle plugin, `xtask/plugin/cycles.c`, counts.

#![no_std]

use core::arch::asm;

/// A hint that the core ignores. It is not `nomem`, so that no access moves across it.
macro_rules! marker {
    (arm: $arm:literal, riscv: $riscv:literal) => {
        // SAFETY: both are hints that change no register and no memory.
        unsafe {
            #[cfg(target_arch = "arm")]
            asm!($arm, options(nostack, preserves_flags));
            #[cfg(target_arch = "riscv32")]
            asm!($riscv, options(nostack, preserves_flags));
        }
    };
}

/// Runs `work` as one region of the cycle model. On silicon the markers do nothing.
#[inline(always)]
pub fn measure<T>(work: impl FnOnce() -> T) -> T {
    marker!(arm: ".inst.n 0xbfe0", riscv: "slti x0, x0, 1");
    let result = work();
    marker!(arm: ".inst.n 0xbff0", riscv: "slti x0, x0, 2");
    result
}
