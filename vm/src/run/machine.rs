//! Runs the steps of one wave.

use super::bindings::Spaces;
use super::{Bindings, Job};
use crate::plan::{Flow, Kind, Layout, Output, Plan, Row, Step, Uniform};
use crate::rows::{self, Operand, Values, Word, lane};
use crate::{Fault, arch};
use core::cell::Cell;
use mugo_isa::{Id, Op};

/// Why a wave's turn is over.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stop {
    Time,
    Barrier,
    End,
}

/// A job with all that it has borrowed for one slice.
pub(crate) struct Machine<'a> {
    pub job: &'a mut Job,
    pub plan: &'a Plan<'a>,
    /// The cycles that are left of the slice.
    pub budget: i32,
    /// The waves of a group if an engine may start the next by itself, or else 0.
    #[allow(dead_code)] // Not every engine does.
    pub quick_waves: u32,
    pub(super) bindings: &'a Bindings<'a>,
    pub(super) layout: &'a Layout,
    arena: &'a [Word],
    /// Its scratch memory is the current wave's.
    pub spaces: Spaces<'a>,
    pub(super) prologue_scalars: &'a [Word],
    // The current wave's frame.
    pub(super) waiting: &'a [Word],
    pub stack: &'a [Word],
    /// As many uniforms and rows as the plan states, unless there are no rows. The engine's safety
    /// depends on that.
    pub values: Values<'a>,
}

/// Cuts parts of these lengths from the start of `words`. One that does not fit is empty, as are all
/// after it.
fn split<'a, const N: usize>(mut words: &'a [Word], lengths: &[u32; N]) -> [&'a [Word]; N] {
    let mut parts = [&[][..]; N];
    for (part, &length) in parts.iter_mut().zip(lengths) {
        (*part, words) = words.split_at_checked(length as usize).unwrap_or_default();
    }
    parts
}

impl<'a> Machine<'a> {
    pub(super) fn new(
        job: &'a mut Job,
        plan: &'a Plan<'a>,
        layout: &'a Layout,
        arena: &'a mut [u32],
        bindings: &'a Bindings<'a>,
    ) -> Self {
        let arena = Cell::from_mut(arena).as_slice_of_cells();
        let [gds, lds, prologue_scalars] = split(arena, &layout.shared);
        let mut machine = Self {
            // The first wave's registers are read when it ends.
            quick_waves: if bindings.probes.is_empty() {
                job.threads.full_waves()
            } else {
                0
            },
            job,
            plan,
            budget: 0,
            bindings,
            layout,
            arena,
            spaces: Spaces {
                slots: bindings.slots,
                table: plan.table,
                scratch: &[],
                lds,
                gds,
            },
            prologue_scalars,
            waiting: &[],
            stack: &[],
            values: Values::default(),
        };
        machine.enter_frame(machine.current_frame());
        machine
    }

    /// Waves have frames of their own only where a group's are resident together.
    fn current_frame(&self) -> u32 {
        if self.layout.frames > 1 {
            self.job.threads.wave
        } else {
            0
        }
    }

    #[inline(always)]
    pub(super) fn enter_current_frame(&mut self) {
        if self.layout.frames > 1 {
            self.enter_frame(self.job.threads.wave);
        }
    }

    pub(super) fn enter_frame(&mut self, frame: u32) {
        let frame = self
            .arena
            .get(self.layout.frame_start(frame)..)
            .unwrap_or_default();
        let [waiting, stack, uniforms, rows, scratch] = split(frame, &self.layout.frame);
        (self.waiting, self.stack, self.spaces.scratch) = (waiting, stack, scratch);
        self.values = Values {
            uniforms,
            rows,
            lanes: self.job.threads.lanes as usize,
        };
    }

    /// Runs the wave until its turn is over.
    #[inline(always)]
    pub(super) fn execute(&mut self) -> Result<Stop, Fault> {
        if self.job.wave.is_finished() {
            return Ok(Stop::End);
        }
        loop {
            let mut step = self.next_step()?;
            // The engine for PCs has quicker rows for general steps too.
            if (step.code().is_tuned() || arch::HAS_VECTORS) && self.job.tuned {
                if arch::engine::run(self) {
                    return Ok(Stop::Time);
                }
                step = self.next_step()?;
            } else if arch::RUNS_GENERAL && self.job.tuned {
                if arch::run_general(self, step) {
                    return Ok(Stop::Time);
                }
                step = self.next_step()?;
            }
            let form = step.form().ok_or(Fault::Mismatch)?;
            match form.kind() {
                Kind::Memory => self.transfer(step).ok_or(Fault::Mismatch)?,
                Kind::Flow if step.action().is(Flow::End) && self.job.wave.depth == 0 => {
                    self.job.wave.finish();
                    self.charge_flow(step);
                    return Ok(Stop::End);
                }
                Kind::Flow if step.action().is(Flow::Barrier) => {
                    self.job.wave.pc += 2;
                    self.charge_flow(step);
                    return Ok(Stop::Barrier);
                }
                Kind::Flow => self.flow(step)?,
                #[cfg(feature = "matrix")]
                Kind::General if step.action().is(Op::Mma) => self.matrix(step)?,
                #[cfg(feature = "tuned")]
                Kind::General if step.action().is(Op::Export) && self.export(step) => {}
                Kind::General | Kind::Three => self.general(step),
                _ if arch::HAS_ENGINE && step.code().is_tuned() => self.short(step, form),
                _ => return Err(Fault::Mismatch),
            }
            if self.budget <= 0 {
                return Ok(Stop::Time);
            }
        }
    }

    #[inline(always)]
    fn next_step(&self) -> Result<Step<'a>, Fault> {
        Step::at(self.plan.steps(), self.job.wave.pc).ok_or(Fault::Mismatch)
    }

    #[inline(never)]
    pub fn general(&mut self, step: Step<'a>) {
        let Some(op) = step.action().op() else {
            return self.fetch(step);
        };
        if op.kind() == mugo_isa::Kind::Lane {
            return self.arithmetic(op, step);
        }
        self.job.wave.pc += step.general_len();
        self.charge(op.cost());
        if op.is_memory() {
            self.image(op, step);
        } else {
            let in_quads = self.job.threads.canvas.is_some_and(|it| !it.is_points);
            let from = [self.operand(step, 0), self.operand(step, 1)];
            let active = self.job.wave.active;
            rows::across_lanes(&self.values, op, step.output(), &from, active, in_quads);
        }
    }

    /// The quick way with the step that ends nearly every pixel program. Says whether it could be taken.
    #[cfg(feature = "tuned")]
    #[inline(never)]
    fn export(&mut self, step: Step<'_>) -> bool {
        let is_done = self.export_block(step);
        if is_done {
            self.job.wave.pc += step.general_len();
            self.charge(0);
        }
        is_done
    }

    /// Gives an id, or a constant that the frame has no copy of.
    #[inline(never)]
    fn fetch(&mut self, step: Step<'_>) {
        self.job.wave.pc += step.general_len();
        self.charge(0);
        let (number, index) = (step.number(0), step.output().index());
        if step.action().is(Flow::Constant) {
            let word = self.operand(step, 1).get(0) as usize;
            let value = self.bindings.slot(number).words.get(word);
            rows::put(self.values.uniforms, index.into(), value);
        } else if let Some(&id) = Id::ALL.get(number as usize) {
            let via = self.values.row(Row::ACCUMULATOR);
            let to = self.values.row(Row(index));
            if let Output::Masked(_) = step.output() {
                self.job.threads.write_id(id, via);
                rows::copy_lanes(to, via, self.job.wave.active);
            } else {
                self.job.threads.write_id(id, to);
            }
        }
    }

    /// Runs a step in which each lane reads only its own values. It is always inlined, so that a
    /// caller can have it compiled for its own vector instructions.
    #[inline(always)]
    pub fn arithmetic(&mut self, op: Op, step: Step<'a>) {
        let (same, sources) = (Operand::same(0), op.sources());
        let from = [
            self.source(step, 0),
            if sources > 1 {
                self.source(step, 1)
            } else {
                same
            },
            if sources > 2 {
                self.operand(step, 2)
            } else {
                same
            },
        ];
        let output = step.output();
        self.job.wave.pc += step.general_len();

        let (values, active) = (&self.values, self.job.wave.active);
        let (row, spared) = match output {
            Output::Row(row) => (row, false),
            Output::Masked(row) => (row, active != values.all_lanes()),
            Output::Test | Output::Discard if !(from[0].is_same() && from[1].is_same()) => {
                (Row::ACCUMULATOR, false)
            }
            _ => {
                let result = lane::function(op)(from[0].get(0), from[1].get(0), from[2].get(0));
                if let Output::Uniform(Uniform(index)) = output {
                    rows::put(values.uniforms, index.into(), result);
                }
                self.job
                    .wave
                    .note(output, if result != 0 { active } else { 0 });
                self.budget -= arch::STEP_CYCLES + arch::UNIT_CYCLES * i32::from(op.cost());
                return;
            }
        };
        let to = values.row_inline(row);
        values.compute(op, to, &from, active, spared);
        if matches!(output, Output::Test | Output::Discard) {
            self.job.wave.note(output, values.nonzero(to, active));
        }
        self.budget -= arch::STEP_CYCLES + arch::lane_cycles(op) * self.values.lanes as i32;
    }

    /// One of a step's inputs. One that it does not have is whatever its words hold.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    pub(super) fn operand(&self, step: Step<'_>, n: usize) -> Operand<'a> {
        self.values.operand(step.input(n))
    }

    /// The same, decoded in place if there is flash for that: with `n` known, it takes a third of
    /// the time.
    #[inline(always)]
    fn source(&self, step: Step<'_>, n: usize) -> Operand<'a> {
        if arch::INLINES_DECODING {
            self.values.operand(step.input(n))
        } else {
            self.operand(step, n)
        }
    }

    /// Takes the time of a step of control flow from the slice, and of the engine's steps before it.
    #[inline(always)]
    pub fn charge_flow(&mut self, step: Step<'_>) {
        let strips = if arch::HAS_ENGINE {
            self.values.lanes / 16
        } else {
            0
        };
        self.budget -= arch::STEP_CYCLES + (step.operand() / 4 * strips as u32) as i32;
    }

    /// Takes the time of a step from the slice, given its cost for each lane.
    #[inline(always)]
    pub(super) fn charge(&mut self, cost: u8) {
        let lane = arch::LANE_CYCLES + arch::UNIT_CYCLES * i32::from(cost);
        self.budget -= arch::STEP_CYCLES + lane * self.values.lanes as i32;
    }
}
