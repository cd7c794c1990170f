//! Control flow as steps, with every jump resolved.
//!
//! When no lane is left active, a wave skips to the step that closes the innermost construct. That
//! step is not written yet when the skip is, so the skips of a construct form a list through their
//! own target words until it is.
//!
//! An engine's kernels do not count time. Each step of control flow charges the slice for the steps
//! since the last, and a slice can end at a jump, at a loop's start, or at a `Tick`.

use super::Loader;
use super::chain::{Kernel, find};
use crate::arch::{self, HAS_ENGINE};
use crate::plan::{Code, Flow, Form, Kind, Second, Step};
use crate::verify::Routine;
use mugo_isa::{Control, limits};

/// The cycles of an engine's steps, by estimate, after which a slice must have the chance to end.
/// Up to half as many again may pass while the loader waits for the accumulator to be free.
const TICK_CYCLES: u32 = 3000;

/// Adds up those cycles in the order of the plan.
#[derive(Default)]
pub(super) struct Clock {
    pub now: u32,
    /// When a step last charged the slice.
    charged: u32,
}

#[derive(Clone, Copy, Default)]
struct Construct {
    /// One more than the last step that skips to its end, or 0.
    skips: u32,
    /// The first step of a loop's body.
    top: u32,
}

/// The open constructs of a routine.
#[derive(Default)]
#[repr(C)]
pub(super) struct Constructs {
    pub depth: usize,
    /// A bit for each, the innermost lowest: is it a loop? Has that loop a `continue`?
    loops: u32,
    continued: u32,
    routine: Construct,
    nested: [Construct; limits::CONTROL_DEPTH],
}

impl Constructs {
    fn open(&mut self, is_loop: bool, top: u32) {
        self.depth += 1;
        self.loops = self.loops << 1 | u32::from(is_loop);
        self.continued <<= 1;
        self.innermost().top = top;
    }

    fn close(&mut self) {
        self.depth = self.depth.wrapping_sub(1);
        self.loops >>= 1;
        self.continued >>= 1;
    }

    #[inline(never)]
    fn innermost(&mut self) -> &mut Construct {
        self.nested
            .get_mut(self.depth.wrapping_sub(1))
            .unwrap_or(&mut self.routine)
    }
}

impl Loader<'_, '_> {
    #[inline(never)]
    pub(super) fn control(&mut self, control: Control) {
        self.tick_if_due();
        let constructs = &mut self.constructs;
        let open_ifs = constructs.loops.trailing_zeros() % 32;
        if matches!(control, Control::Continue | Control::ContinueUnless) {
            constructs.continued |= 1 << open_ifs;
        }
        if matches!(
            control,
            Control::Else | Control::EndIf | Control::EndLoop | Control::End
        ) {
            self.land_skips();
        }
        let flow = match control {
            Control::If => {
                self.constructs.open(false, 0);
                Flow::If
            }
            Control::EndIf => {
                self.constructs.close();
                Flow::EndIf
            }
            Control::Loop => {
                self.jump(Flow::Loop, 0, self.out.pc() + 2);
                return self.constructs.open(true, self.out.pc());
            }
            Control::EndLoop => {
                if self.constructs.continued & 1 == 1 {
                    self.jump(Flow::Resume, 0, 0);
                }
                let top = self.constructs.innermost().top;
                self.jump(Flow::Repeat, 0, top);
                self.constructs.close();
                Flow::EndLoop
            }
            Control::Call(function) => {
                self.jump(Flow::Call, 0, function.into());
                if !self.verified.facts.discards {
                    return;
                }
                // For its skip: the function may have discarded every lane.
                Flow::Discard
            }
            Control::Else => Flow::Else,
            Control::Keep => Flow::Keep,
            Control::Break => Flow::Break,
            Control::BreakUnless => Flow::BreakUnless,
            Control::Continue => Flow::Continue,
            Control::ContinueUnless => Flow::ContinueUnless,
            Control::Return => Flow::Return,
            Control::Barrier => Flow::Barrier,
            _ => return self.end_routine(),
        };
        self.skipping(flow, open_ifs);
    }

    fn end_routine(&mut self) {
        self.jump(Flow::End, 0, self.main);
        self.routine = self.routine.next();
        let pc = self.out.pc();
        match self.routine.function() {
            None => self.main = pc,
            Some(number) if number < u32::from(self.verified.facts.functions) => {
                self.out.replace(self.function_table + number as usize, pc);
            }
            Some(_) => {}
        }
    }

    /// Whether this is the main routine, and a wave needs nothing but to start at its top.
    fn next_wave_just_starts(&self) -> bool {
        let facts = &self.verified.facts;
        self.routine == Routine::MAIN && !(self.starts || facts.barriers || facts.stale_scalars)
    }

    /// Writes a step that skips if it leaves no lane active.
    pub(super) fn skipping(&mut self, flow: Flow, number: u32) {
        // Skips are chained through their targets, so one that is not kept must stay out.
        let link = match self.out.keeps_next_target() {
            true => core::mem::replace(&mut self.constructs.innermost().skips, self.out.pc() + 1),
            false => 0,
        };
        self.jump(flow, number, link);
    }

    /// Points the skips of the innermost construct here.
    fn land_skips(&mut self) {
        let mut link = core::mem::take(&mut self.constructs.innermost().skips);
        while let Some(pc) = link.checked_sub(1) {
            link = self.out.retarget(pc);
        }
    }

    #[inline(always)]
    pub(super) fn tick_if_due(&mut self) {
        if HAS_ENGINE && self.clock.now > TICK_CYCLES {
            self.tick();
        }
    }

    /// For the middle of a chain, where it costs a store and a load.
    #[inline(always)]
    pub(super) fn tick_if_overdue(&mut self) {
        if self.clock.now > TICK_CYCLES * 3 / 2 {
            self.tick();
        }
    }

    #[inline(never)]
    fn tick(&mut self) {
        self.store_loose();
        self.jump(Flow::Tick, 0, self.out.pc() + 2);
    }

    /// Writes a step. Those that never jump ignore the target.
    #[inline(never)]
    fn jump(&mut self, flow: Flow, number: u32, target: u32) {
        let (mut code, mut operand) = (Code::FLOW, number);
        if HAS_ENGINE {
            let kernel = find(flow.into(), Form::new(Kind::Flow, Second::Literal));
            let may_tune = self.whole_waves && (flow != Flow::End || self.next_wave_just_starts());
            code = kernel.filter(|_| may_tune).map_or(code, Kernel::code);
            // These only ever turn lanes off, and the accumulator stays good in the others.
            if !(code.is_tuned() && matches!(flow, Flow::If | Flow::Keep | Flow::BreakUnless)) {
                self.give_up_accumulator();
            }
            let clock = &mut self.clock;
            clock.now += arch::engine::cycles(0);
            operand |= (4 * (clock.now - clock.charged)).min(u16::MAX.into()) & !Step::NUMBER_MASK;
            if matches!(flow, Flow::Tick | Flow::Loop) {
                clock.now = 0;
            }
            clock.charged = clock.now;
        }
        self.out.begin(Step::head(code, flow.into(), operand));
        self.out.push(target);
    }
}
