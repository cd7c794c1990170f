//! Runs general steps and control flow in assembly, on an Arm core with no FPU.
//!
//! ARMv6-M has no registers for an accumulator, so this has no kernels, and its plans are those of
//! a target with no engine. `Plan::open` does not check those, so the assembly checks each row,
//! uniform and target as it decodes it. It leaves a step that it cannot run to the portable code.

mod families;

use crate::plan::{Code, Flow, Layout, Step};
use crate::rows::Word;
use crate::run::{flow::Wave, machine::Machine};
use core::mem::offset_of;


/// `dispatch.s` has the offsets.
#[repr(C)]
struct Given {
    /// The last place at which two words can be read.
    last_step: *const u32,
    rows: *const Word,
    /// The number of rows, times 4.
    rows_end: usize,
    lanes: usize,
    uniforms: *const Word,
    uniforms_end: usize,
    wave: *mut Wave,
    steps: *const u32,
    stack: *const Word,
    stack_entries: usize,
    all_lanes: u32,
    /// Stored again at the end, as is the step.
    budget: i32,
    step: *const u32,
}

// What the assembly counts on. It reads only the low word of a mask.
const _: () = {
    assert!(offset_of!(Wave, fuel) == 4 && offset_of!(Wave, depth) == 8);
    assert!(offset_of!(Wave, active) == 16 && offset_of!(Wave, failed) == 24);
    assert!(offset_of!(Wave, waiting) == 32 && offset_of!(Wave, returned) == 40);
    assert!(Layout::ENTRY_WORDS == 4 && cfg!(target_endian = "little") && Code::GENERAL.0 == 0);
    use Flow::*;
    let flows = [If, Else, EndIf, Keep, Loop, Break, BreakUnless];
    let mut n = 0;
    while n < flows.len() {
        assert!(flows[n] as usize == If as usize + n);
        n += 1;
    }
    assert!(Repeat as u8 == If as u8 + 10 && EndLoop as u8 == If as u8 + 11);
};

/// Runs steps from the wave's next one on, which is given. Says whether it stopped because the
/// slice is over; if not, the portable code runs the step that it stopped at.
#[inline(always)]
pub(crate) fn run_general(machine: &mut Machine<'_>, step: Step<'_>) -> bool {
    step.code() != Code::MEMORY && run(machine)
}

#[inline(never)]
fn run(machine: &mut Machine<'_>) -> bool {
    unsafe extern "C" {
        fn mugo_vm_engine(given: &mut Given) -> bool;
    }
    let (wave, values, steps) = (&mut machine.job.wave, &machine.values, machine.plan.steps());
    // This core cannot divide.
    let rows = match values.lanes {
        16 => values.rows.len() / 16,
        8 => values.rows.len() / 8,
        4 => values.rows.len() / 4,
        _ => return false,
    };
    let last = steps.len().checked_sub(2);
    let Some(last) = last.filter(|&last| wave.pc as usize <= last) else {
        return false;
    };
    let mut given = Given {
        last_step: steps.as_ptr().wrapping_add(last),
        rows: values.rows.as_ptr(),
        rows_end: 4 * rows,
        lanes: values.lanes,
        uniforms: values.uniforms.as_ptr(),
        uniforms_end: 4 * values.uniforms.len(),
        steps: steps.as_ptr(),
        stack: machine.stack.as_ptr(),
        stack_entries: machine.stack.len() / Layout::ENTRY_WORDS as usize,
        all_lanes: (1 << values.lanes) - 1,
        // Even the shortest slice runs one step.
        budget: machine.budget.max(1),
        step: steps.as_ptr().wrapping_add(wave.pc as usize),
        wave,
    };
    // SAFETY: the engine keeps C's convention, and stays within the bounds that it is given, which
    // are those of these slices. It starts within them. The frame's words are cells, which may be
    // written through these pointers.
    let is_over = unsafe { mugo_vm_engine(&mut given) };
    machine.job.wave.pc = ((given.step.addr() - steps.as_ptr().addr()) / 4) as u32;
    machine.budget = given.budget;
    is_over
}
