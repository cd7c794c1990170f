//! Control flow as steps, with every jump resolved.
//!
//! When no lane is left active, a wave skips to the step that closes the innermost construct. That
//! step is not written yet when the skip is, so the skips of a construct form a list through their
//! own target words until it is.

use super::Loader;
use crate::plan::{Action, Fetch, Field, Flow, Input, Kernel, Output, Second, Tuning};
use crate::verify::Routine;
use mugo_isa::{Control, limits};

/// The open constructs of a routine. Entry 0 is the routine itself.
pub(super) struct Constructs {
    /// One more than the last step that skips to the end of each, or 0.
    skips: [u32; limits::CONTROL_DEPTH + 1],
    /// The first step of each loop's body.
    tops: [u32; limits::CONTROL_DEPTH + 1],
    /// A bit for each, the innermost lowest: is it a loop? Has that loop a `continue`?
    loops: u32,
    continued: u32,
    pub depth: usize,
}

impl Default for Constructs {
    fn default() -> Self {
        let none = [0; limits::CONTROL_DEPTH + 1];
        Self {
            skips: none,
            tops: none,
            loops: 0,
            continued: 0,
            depth: 0,
        }
    }
}

impl Constructs {
    fn open(&mut self, is_loop: bool) {
        self.depth += 1;
        self.loops = self.loops << 1 | u32::from(is_loop);
        self.continued <<= 1;
    }

    fn close(&mut self) {
        self.depth = self.depth.saturating_sub(1);
        self.loops >>= 1;
        self.continued >>= 1;
    }

    fn innermost(&self) -> usize {
        self.depth.min(limits::CONTROL_DEPTH)
    }
}

impl Loader<'_, '_> {
    pub(super) fn control(&mut self, control: Control) {
        match control {
            Control::If => {
                self.constructs.open(false);
                self.skipping(Flow::If, 0);
            }
            Control::Else => {
                self.land_skips();
                self.skipping(Flow::Else, 0);
            }
            Control::EndIf => {
                self.land_skips();
                self.constructs.close();
                self.skipping(Flow::EndIf, 0);
            }
            Control::Loop => {
                self.plain(Flow::Loop, 0);
                self.constructs.open(true);
                self.constructs.tops[self.constructs.innermost()] = self.out.pc();
            }
            Control::EndLoop => {
                self.land_skips();
                if self.constructs.continued & 1 == 1 {
                    self.plain(Flow::Resume, 0);
                }
                self.jump(
                    Flow::Repeat,
                    0,
                    self.constructs.tops[self.constructs.innermost()],
                );
                self.constructs.close();
                self.skipping(Flow::EndLoop, 0);
            }
            Control::Continue => self.continuing(Flow::Continue),
            Control::ContinueUnless => self.continuing(Flow::ContinueUnless),
            Control::Keep => self.skipping(Flow::Keep, 0),
            Control::Break => self.skipping(Flow::Break, 0),
            Control::BreakUnless => self.skipping(Flow::BreakUnless, 0),
            Control::Return => self.skipping(Flow::Return, 0),
            Control::Barrier => self.plain(Flow::Barrier, 0),
            Control::Call(function) => {
                self.plain(Flow::Call, function.into());
                if self.verified.facts.discards {
                    // For its skip: the function may have discarded every lane.
                    self.skipping(Flow::Discard, 0);
                }
            }
            Control::End => self.end_routine(),
            _ => {}
        }
    }

    fn end_routine(&mut self) {
        self.land_skips();
        self.plain(Flow::End, 0);
        self.routine = self.routine.next();
        match self.routine {
            Routine::Function(number) if number < self.verified.facts.functions => {
                self.out
                    .replace(self.function_table + usize::from(number), self.out.pc());
            }
            Routine::Main => self.out.set_field(Field::Main, self.out.pc()),
            _ => {}
        }
    }

    fn continuing(&mut self, flow: Flow) {
        let open_ifs = self.constructs.loops.trailing_zeros() % 32;
        self.constructs.continued |= 1 << open_ifs;
        self.skipping(flow, open_ifs);
    }

    /// Writes a step that may leave no lane active.
    pub(super) fn skipping(&mut self, flow: Flow, number: u32) {
        let last = &mut self.constructs.skips[self.constructs.innermost()];
        let link = core::mem::replace(last, self.out.pc() + 1);
        self.jump(flow, number, link);
    }

    /// Points the skips of the innermost construct here.
    fn land_skips(&mut self) {
        let mut link = core::mem::take(&mut self.constructs.skips[self.constructs.innermost()]);
        while let Some(pc) = link.checked_sub(1) {
            link = self.out.retarget(pc);
        }
    }

    fn jump(&mut self, flow: Flow, number: u32, target: u32) {
        let kernel = match flow {
            Flow::BreakUnless => Some(Kernel::BreakUnless),
            Flow::Repeat => Some(Kernel::Repeat),
            _ => None,
        };
        let fetch = Fetch {
            load: false,
            second: Second::Literal,
        };
        let tuning = kernel.map(|kernel| Tuning {
            kernel,
            fetch,
            swapped: false,
        });
        let inputs = [Input::Literal(number), Input::Literal(target)];
        self.out
            .step(Action::Flow(flow), Output::NONE, &inputs, tuning);
    }

    fn plain(&mut self, flow: Flow, number: u32) {
        self.out.step(
            Action::Flow(flow),
            Output::NONE,
            &[Input::Literal(number)],
            None,
        );
    }
}
