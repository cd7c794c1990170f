//! The tuned engine for Cortex-M with an FPU: an accumulator machine for 16 lanes.
//! `dispatch.s` explains the assembly.
//!
//! A wider wave runs each span of tuned steps once for each *strip* of 16 lanes. A narrower one
//! uses the portable rows.

pub(crate) use super::kernels::KERNELS;

use crate::arch::assembly::find_memory;
use crate::plan::Layout;
use crate::rows::{Word, lane};
use crate::run::bindings::Spaces;
use crate::run::{flow::Wave, machine::Machine, threads::Threads};
use core::{arch::asm, mem::MaybeUninit};

const STRIP: usize = 16;

pub(crate) const LETTER: u8 = b'c';
pub(crate) const TAKES_THREE: bool = false;
pub(crate) const TRANSFERS: bool = true;

pub(crate) fn takes(lanes: u32) -> bool {
    lanes >= STRIP as u32
}

pub(crate) fn takes_at_once(lanes: u32) -> bool {
    lanes == STRIP as u32
}

#[inline(always)]
pub(crate) fn cycles(cost: u8) -> u32 {
    20 + 20 * u32::from(cost)
}

/// What the engine loads into registers, and then what it reads from memory.
#[repr(C)]
struct Given<'a> {
    /// Stored again at the end, as is the budget.
    step: *const u32,
    /// The strip's part of row 0.
    rows: *const Word,
    row_bytes: usize,
    uniforms: *const Word,
    budget: i32,
    /// The wave, plus as many bytes as the strip lies into each of its masks.
    masks: *mut u8,
    wave: *mut Wave,
    steps: *const u32,
    stack: *const Word,
    stack_entries: usize,
    /// For scalars, and for the inputs that a kernel has no quick way with.
    functions: *const lane::Function,
    function_count: usize,
    first_lane: usize,
    threads: *mut Threads,
    spaces: &'a Spaces<'a>,
    find_memory: extern "C" fn(&Spaces<'_>, u32, bool) -> u64,
    /// The waves of a group, or 0 if the engine may not start one. Each gets this much fuel.
    waves: u32,
    fuel: u32,
    /// The space that was last read and the one that was last written, with what `find_memory` gave.
    recent_spaces: [u32; 2],
    recent_memory: MaybeUninit<[[u32; 2]; 2]>,
}

/// Runs tuned steps. Says whether it stopped because the slice is over.
#[inline(always)] // The caller then saves the FPU's registers once, and not for each span.
pub(crate) fn run(machine: &mut Machine<'_>) -> bool {
    let (start, lanes) = (machine.job.wave.pc, machine.values.lanes);
    if lanes < STRIP || machine.values.rows.is_empty() || !machine.plan.starts_step(start) {
        return false;
    }
    // The last strip goes first, so that a wave of one strip has no more to do than that.
    let mut first = lanes;
    loop {
        first -= STRIP;
        let outcome = run_strip(machine, start, first);
        if first == 0 {
            // The portable code takes up a transfer where the engine has left it.
            machine.job.lanes_left = outcome >> 1;
            return outcome == 1;
        }
    }
}

#[inline(always)]
fn run_strip(machine: &mut Machine<'_>, start: u32, first: usize) -> u32 {
    let (job, values, steps) = (&mut *machine.job, &machine.values, machine.plan.steps());
    let wave = &raw mut job.wave;
    let mut given = Given {
        step: steps.as_ptr().wrapping_add(start as usize),
        rows: values.rows.as_ptr().wrapping_add(first),
        row_bytes: 4 * values.lanes,
        uniforms: values.uniforms.as_ptr(),
        budget: machine.budget,
        masks: wave.cast::<u8>().wrapping_add(first / 8),
        wave,
        steps: steps.as_ptr(),
        stack: machine.stack.as_ptr(),
        stack_entries: machine.stack.len() / Layout::ENTRY_WORDS as usize,
        functions: lane::FUNCTIONS.as_ptr(),
        function_count: lane::FUNCTIONS.len(),
        first_lane: first,
        waves: machine.quick_waves,
        fuel: job.fuel,
        threads: &raw mut job.threads,
        spaces: &machine.spaces,
        find_memory,
        recent_spaces: [u32::MAX; 2],
        recent_memory: MaybeUninit::uninit(),
    };
    let outcome;
    // SAFETY: the engine starts at the start of a step, and stops at the first that is not tuned,
    // and never runs on beyond the plan's last. `Plan::open` has checked that the others name only rows and
    // uniforms that the plan states, which `values` holds, and jump only to starts of steps. The
    // strip lies inside each row and mask, and the engine checks the bounds of the stack and of
    // memory itself. It writes only cells, which may be written through these pointers.
    unsafe {
        asm!(
            "bl mugo_vm_engine",
            inout("r0") &mut given => outcome,
            out("r1") _, out("r2") _, out("r3") _, out("r12") _, out("lr") _,
            out("d0") _, out("d1") _, out("d2") _, out("d3") _,
            out("d4") _, out("d5") _, out("d6") _, out("d7") _,
            out("d8") _, out("d9") _, out("d10") _, out("d11") _,
            out("d12") _, out("d13") _, out("d14") _, out("d15") _,
        );
    }
    job.wave.pc = ((given.step.addr() - steps.as_ptr().addr()) / 4) as u32;
    machine.budget = given.budget;
    outcome
}
