//! The tuned engine for Cortex-M with an FPU: an accumulator machine for 16 lanes.
//! `dispatch.s` explains the assembly.
//!
//! A wider wave runs each *span* of tuned steps once for each *strip* of 16 lanes. A narrower one
//! uses the portable rows.

use crate::arch::{LANE_CYCLES, UNIT_CYCLES};
use crate::plan::{Layout, Step, tuning::with_kernels};
use crate::rows::{Word, lane};
use crate::run::{flow::Wave, machine::Machine};
use core::arch::{asm, global_asm};
use core::mem::offset_of;
use mugo_isa::Op;

const STRIP: usize = 16;

macro_rules! engine {
    ($($kernel:ident)+) => {
        global_asm!(
            include_str!("dispatch.s"),
            include_str!("floats.s"),
            include_str!("sine.s"),
            include_str!("integers.s"),
            include_str!("calls.s"),
            include_str!("exp_log.s"),
            include_str!("compare.s"),
            include_str!("select.s"),
            include_str!("wave.s"),
            include_str!("table.s"),
            $(concat!("entries ", stringify!($kernel)),)+
            ".size mugo_vm_engine, . - mugo_vm_engine",
            ".popsection",
            options(raw),
        );
    };
}
with_kernels!(engine);

/// What the engine loads into r4 to r11, and then what it reads from memory.
#[repr(C)]
struct Registers {
    /// Stored again at the end.
    step: *const u32,
    /// The strip's part of row 0.
    rows: *const Word,
    row_bytes: usize,
    /// Not 0 if the accumulator was stored when the last slice ended.
    resumes: u32,
    uniforms: *const Word,
    /// The wave, plus as many bytes as the strip lies into each of its masks.
    masks: *mut u8,
    /// Stored again at the end.
    budget: i32,
    steps: *const u32,
    find_function: extern "C" fn(u32) -> u64,
    stack: *const Word,
    stack_entries: usize,
    /// The local index of the strip's first thread, and then its group's x, y and z.
    thread: [u32; 4],
}

// The offsets that `dispatch.s` has. It reads a mask's low bits at its lowest address.
const _: () = {
    assert!(offset_of!(Wave, fuel) == 4 && offset_of!(Wave, depth) == 8);
    assert!(offset_of!(Wave, active) == 16 && offset_of!(Wave, failed) == 24);
    assert!(offset_of!(Wave, waiting) == 32 && offset_of!(Wave, returned) == 40);
    assert!(Layout::ENTRY_WORDS == 4 && cfg!(target_endian = "little"));
};

// The codes that `compare.s` and `select.s` count on.
const _: () = {
    use Op::*;
    const fn start_at(code: u8, ops: &[Op]) -> bool {
        match ops {
            [first, rest @ ..] => *first as u8 == code && start_at(code + 1, rest),
            [] => true,
        }
    }
    assert!(start_at(
        0x2a,
        &[SetEq, SetNe, SetGt, SetGe, Eq, Ne, Gt, Ge]
    ));
    assert!(start_at(
        0x32,
        &[EqInt, NeInt, GtInt, GeInt, GtUint, GeUint]
    ));
    assert!(start_at(0x63, &[MinInt, MaxInt, MinUint, MaxUint]));
};

/// The span that a slice ended in, if it did.
#[derive(Clone, Debug, Default)]
pub(crate) struct Resume(Option<Span>);

#[derive(Clone, Copy, Debug)]
struct Span {
    start: u32,
    strip: usize,
}

/// For the operations and inputs that no kernel has a quick way with: the address of the
/// operation's function, and above that the cycles to charge for a call.
extern "C" fn find_function(code: u32) -> u64 {
    let op = Op::from_code(code as u8).unwrap_or(Op::Nop);
    let cycles = LANE_CYCLES + UNIT_CYCLES * i32::from(op.cost());
    (cycles as u64) << 32 | lane::function(op) as usize as u64
}

#[inline(always)] // The caller then saves the FPU's registers once, and not for each span.
pub(crate) fn run_tuned(machine: &mut Machine<'_>, step: Step<'_>) -> bool {
    let mut resumed = machine.job.engine.0.take();
    if resumed.is_none() && !step.is_tuned() {
        return false;
    }
    let mut span = resumed.unwrap_or(Span {
        start: machine.job.wave.pc,
        strip: 0,
    });
    loop {
        run_strip(machine, span.strip, resumed.take().is_some());
        if machine.budget <= 0 {
            machine.job.engine.0 = Some(span);
            return true;
        }
        span.strip += STRIP;
        if span.strip >= machine.values.lanes {
            return true;
        }
        machine.job.wave.pc = span.start;
    }
}

/// Runs the engine on the 16 lanes from `first` up, if the wave has so many.
#[inline(always)]
fn run_strip(machine: &mut Machine<'_>, first: usize, resumes: bool) {
    let Machine {
        job,
        plan,
        values,
        budget,
        stack,
        ..
    } = machine;
    let [x, y, z] = job.threads.at;
    let thread = [
        job.threads.wave * values.lanes as u32 + first as u32,
        x,
        y,
        z,
    ];
    let (wave, steps, lanes) = (&mut job.wave, plan.steps(), values.lanes);
    if first + STRIP > lanes || values.rows.is_empty() || !plan.starts_step(wave.pc) {
        return;
    }
    let mut registers = Registers {
        step: steps.as_ptr().wrapping_add(wave.pc as usize),
        rows: values.rows.as_ptr().wrapping_add(first),
        row_bytes: 4 * lanes,
        resumes: resumes.into(),
        uniforms: values.uniforms.as_ptr(),
        masks: (&raw mut *wave).cast::<u8>().wrapping_add(first / 8),
        budget: *budget,
        steps: steps.as_ptr(),
        find_function,
        stack: stack.as_ptr(),
        stack_entries: stack.len() / Layout::ENTRY_WORDS as usize,
        thread,
    };
    // SAFETY: the engine starts at the start of a step, and stops at the first that is not tuned,
    // which the plan's last is. `Plan::open` has checked that the others name only rows and
    // uniforms that the plan states, which `values` holds, and jump only to starts of steps. The
    // strip lies inside each row and mask, and the engine checks the stack's bounds itself. The
    // frame's words are cells, which may be written through these pointers.
    unsafe {
        asm!(
            "bl mugo_vm_engine",
            inout("r0") &mut registers => _,
            out("r1") _, out("r2") _, out("r3") _, out("r12") _, out("lr") _,
            out("d0") _, out("d1") _, out("d2") _, out("d3") _,
            out("d4") _, out("d5") _, out("d6") _, out("d7") _,
            out("d8") _, out("d9") _, out("d10") _, out("d11") _,
            out("d12") _, out("d13") _, out("d14") _, out("d15") _,
        );
    }
    wave.pc = ((registers.step.addr() - steps.as_ptr().addr()) / 4) as u32;
    *budget = registers.budget;
}
