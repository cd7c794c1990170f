//! The tuned engine for Cortex-M with an FPU: an accumulator machine for 16 lanes, in `engine.s`.
//!
//! A wider wave runs each *span* of tuned steps once for each *strip* of 16 lanes. A narrower one
//! uses the portable rows.

use crate::plan::{Field, Step, tuning::with_kernels};
use crate::rows::{Word, lane};
use crate::run::machine::Machine;
use core::arch::{asm, global_asm};
use mugo_isa::Op;

const STRIP: usize = 16;

macro_rules! engine {
    ($($kernel:ident)+) => {
        global_asm!(
            include_str!("engine.s"),
            $(concat!("entries ", stringify!($kernel)),)+
            ".size mugo_vm_engine, . - mugo_vm_engine",
            ".popsection",
            options(raw),
        );
    };
}
with_kernels!(engine);

/// What the engine loads into r4 to r11 and stores again, and then what it leaves in memory.
#[repr(C)]
struct Registers {
    step: *const u32,
    /// The strip's part of row 0.
    rows: *const Word,
    row_bytes: usize,
    failed: u32,
    uniforms: *const Word,
    /// Not 0 if the accumulator was stored when the last slice ended.
    resumes: u32,
    budget: i32,
    idle: u32,
    fuel: u32,
    steps: *const u32,
    one_lane: extern "C" fn(u32, u32) -> u32,
}

/// The span that a slice ended in, if it did.
#[derive(Clone, Debug, Default)]
pub(crate) struct Resume(Option<Span>);

#[derive(Clone, Copy, Debug)]
struct Span {
    start: u32,
    strip: usize,
}

/// For the inputs that a kernel has no quick way with.
extern "C" fn one_lane(a: u32, code: u32) -> u32 {
    Op::from_code(code as u8).map_or(0, |op| lane::apply(op, a, 0))
}

#[inline(always)] // The caller then saves the FPU's registers once, and not for each span.
pub(crate) fn run_tuned(machine: &mut Machine<'_>, step: Step<'_>) -> bool {
    if machine.job.engine.0.is_some() || step.is_tuned() && machine.values.lanes > STRIP {
        run_strips(machine);
    } else if step.is_tuned() {
        let wave = &machine.job.wave;
        let (active, failed) = (wave.active as u16, wave.failed as u16);
        let (still_active, failed) = run_strip(machine, 0, false, active, failed);
        let wave = &mut machine.job.wave;
        (wave.active, wave.failed) = (still_active.into(), failed.into());
        wave.waiting |= u64::from(active ^ still_active);
        if machine.budget <= 0 {
            machine.job.engine.0 = Some(Span { start: wave.pc, strip: 0 });
        }
    } else {
        return false;
    }
    true
}

/// The general case: a wave of several strips, or a span that the last slice ended in.
#[inline(never)]
fn run_strips(machine: &mut Machine<'_>) {
    let mut resumed = machine.job.engine.0.take();
    let mut span = resumed.unwrap_or(Span { start: machine.job.wave.pc, strip: 0 });
    loop {
        let (wave, shift) = (&machine.job.wave, span.strip % 64);
        let before = ((wave.active >> shift) as u16, (wave.failed >> shift) as u16);
        let after = run_strip(machine, span.strip, resumed.take().is_some(), before.0, before.1);
        let wave = &mut machine.job.wave;
        wave.failed ^= u64::from(before.1 ^ after.1) << shift;
        // Lanes break only in a wave that is one strip.
        wave.active ^= u64::from(before.0 ^ after.0);
        wave.waiting |= u64::from(before.0 ^ after.0);
        if machine.budget <= 0 {
            machine.job.engine.0 = Some(span);
            return;
        }
        span.strip += STRIP;
        if span.strip >= machine.values.lanes {
            return;
        }
        wave.pc = span.start;
    }
}

/// Runs the engine on the 16 lanes from `first` up. Takes their masks of active and failed lanes,
/// and gives them back as the engine left them.
#[inline(always)]
fn run_strip(machine: &mut Machine<'_>, first: usize, resumes: bool, active: u16, failed: u16) -> (u16, u16) {
    let Machine { job, plan, values, budget, .. } = machine;
    let (wave, steps, lanes) = (&mut job.wave, plan.steps(), values.lanes);
    let whole_frame = values.rows.len() == plan.get(Field::Rows) as usize * lanes
        && values.uniforms.len() == plan.get(Field::Uniforms) as usize;
    if !(whole_frame && first + STRIP <= lanes && plan.starts_step(wave.pc)) {
        return (active, failed);
    }
    let mut registers = Registers {
        step: steps.as_ptr().wrapping_add(wave.pc as usize),
        rows: values.rows.as_ptr().wrapping_add(first),
        row_bytes: 4 * lanes,
        failed: failed.into(),
        uniforms: values.uniforms.as_ptr(),
        resumes: resumes.into(),
        budget: *budget,
        idle: (!active).into(),
        fuel: wave.fuel,
        steps: steps.as_ptr(),
        one_lane,
    };
        // SAFETY: the engine starts at the start of a step, and stops at the first that is not
        // tuned, which the plan's last is. `Plan::open` has checked that the others name only rows
        // and uniforms of a whole frame, and jump only to starts of steps. The strip lies inside
        // each row, and the frame's words are cells, which may be written through these pointers.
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
    (wave.fuel, *budget) = (registers.fuel, registers.budget);
    (!registers.idle as u16, registers.failed as u16)
}
