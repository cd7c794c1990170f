//! Starts waves and ends them, in the one order that the machine defines.

use super::flow::{Wave, whole_quads};
use super::machine::{Machine, Stop};
use super::{Status, Tile};
use crate::Fault;
use crate::plan::{Field, RegisterRow, Trait, Uniform};
use crate::rows::{Word, copy, fill, put};
use mugo_isa::{Axis, Id};

/// What a job does next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    New,
    Prologue,
    /// Goes on with the current wave. The group's waves take turns, in rounds.
    Wave(Round),
    Tile(Tile),
    Done,
    Failed(Fault),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Round {
    /// Waves start in the first round, and go on from a barrier in later ones.
    is_first: bool,
    /// Some wave has reached a barrier in this round.
    waiting: bool,
}

impl Round {
    const FIRST: Self = Self {
        is_first: true,
        waiting: false,
    };
}

impl<'a> Machine<'a> {
    /// Runs until the budget is spent, or a tile or the job is finished.
    pub(super) fn run(&mut self) -> Result<Status, Fault> {
        loop {
            match self.job.phase {
                Phase::Done => return Ok(Status::Done),
                Phase::Failed(fault) => return Err(fault),
                _ if self.budget <= 0 => return Ok(Status::Pending),
                Phase::New => self.start_prologue(),
                Phase::Tile(tile) => {
                    self.job.threads.start_tile(tile);
                    self.take_turn(Round::FIRST);
                }
                phase => match (self.execute()?, phase) {
                    (Stop::Time, _) => return Ok(Status::Pending),
                    (stop, Phase::Wave(round)) => self.end_turn(stop, round),
                    _ => self.end_prologue(),
                },
            }
            if let Phase::Tile(_) = self.job.phase {
                return Ok(Status::TileReady);
            }
        }
    }

    #[inline(never)]
    fn start_prologue(&mut self) {
        let uniforms = self.values.uniforms;
        self.clear(self.spaces.gds);
        self.clear(uniforms);
        for (axis, &size) in self.job.threads.extent.iter().enumerate() {
            put(uniforms, usize::from(Uniform::EXTENT.0) + axis, size);
        }
        let first = usize::from(Uniform::FIRST_SCALAR.0) + self.scalars().len();
        let mut constants = uniforms.get(first..).unwrap_or_default().iter();
        for (binding, &count) in (0..).zip(self.plan.constants) {
            let words = self.bindings.slot(binding).words;
            (0..count as usize)
                .zip(&mut constants)
                .for_each(|(n, word)| word.set(words.get(n)));
        }
        self.job.wave.start(0, 1, 0, self.job.fuel);
        self.job.phase = Phase::Prologue;
    }

    #[inline(never)]
    fn end_prologue(&mut self) {
        let uniforms = self.values.uniforms;
        copy(self.prologue_scalars, self.scalars());
        for frame in 1..self.layout.frames {
            self.enter_frame(frame);
            copy(self.values.uniforms, uniforms);
        }
        self.take_turn(Round::FIRST);
    }

    fn take_turn(&mut self, round: Round) {
        self.job.phase = Phase::Wave(round);
        self.enter_current_frame();
        if round.is_first {
            self.start_wave();
        } else {
            self.job.wave = Wave::restore(self.waiting);
        }
    }

    #[inline(never)]
    fn end_turn(&mut self, stop: Stop, mut round: Round) {
        if !self.bindings.probes.is_empty() && stop == Stop::End && self.job.threads.is_first() {
            self.probe();
        }
        if !self.waiting.is_empty() {
            self.job.wave.save(self.waiting);
        }
        round.waiting |= stop == Stop::Barrier;

        let threads = &mut self.job.threads;
        if !threads.next_wave() {
            if round.waiting {
                round = Round {
                    is_first: false,
                    waiting: false,
                };
            } else if threads.next_group() {
                round = Round::FIRST;
            } else {
                self.job.phase = threads.tile_after().map_or(Phase::Done, Phase::Tile);
                return;
            }
        }
        self.take_turn(round);
    }

    #[inline(always)]
    fn start_wave(&mut self) {
        let present = self.job.threads.present();
        // A quad runs if any of its lanes has a pixel.
        let active = if self.plan.has(Trait::Helpers) {
            !whole_quads(!present)
        } else {
            present
        };
        let (main, fuel) = (self.plan.get(Field::Main), self.job.fuel);
        self.job.wave.start(main, active, active & !present, fuel);
        if !self.prologue_scalars.is_empty() {
            copy(self.scalars(), self.prologue_scalars);
        }
        if self.plan.has(Trait::Starts) {
            self.start_memory();
        }
    }

    #[inline(never)]
    fn start_memory(&mut self) {
        if self.job.threads.wave == 0 {
            self.clear(self.spaces.lds);
        }
        self.clear(self.spaces.scratch);
        let count = self.plan.get(Field::Started) as usize;
        for (row, register) in self.plan.registers().take(count) {
            if register.has(RegisterRow::STARTED) {
                self.start_register(register, self.values.row(row));
                self.charge(0);
            }
        }
    }

    fn start_register(&self, register: RegisterRow, row: &[Word]) {
        let threads = &self.job.threads;
        let preset = self
            .bindings
            .presets
            .iter()
            .rfind(|&&[channel, _]| register.holds(channel));
        let axis = Axis::ALL.get(register.channel() % 4).copied();
        match (register.channel() / 4, axis, &threads.canvas) {
            _ if !register.has(RegisterRow::LIVE_IN) => fill(row, 0),
            _ if let Some(&[_, value]) = preset => fill(row, value),
            (0, Some(axis), None) => threads.write_id(Id::Local(axis), row),
            (1, Some(axis), None) => threads.write_id(Id::Group(axis), row),
            (0, Some(axis), Some(canvas)) if canvas.is_points => {
                for (number, word) in (threads.at[0]..).zip(row) {
                    let point = self.bindings.points.get(number as usize);
                    let point = point.filter(|_| number < canvas.width);
                    word.set(point.map_or(0, |point| point[axis as usize].to_bits()));
                }
            }
            (0, Some(axis @ (Axis::X | Axis::Y)), Some(_)) => threads.write_places(axis, row, true),
            _ => fill(row, 0),
        }
    }

    #[inline(never)]
    fn probe(&self) {
        for probe in self.bindings.probes {
            let [channel, _] = probe.get();
            let wanted = |register: RegisterRow| {
                register.holds(channel) && register.has(RegisterRow::LIVE_OUT)
            };
            let row = self
                .plan
                .registers()
                .find(|&(_, register)| wanted(register));
            if let Some(first) = row.and_then(|(row, _)| self.values.row(row).first()) {
                probe.set([channel, first.get()]);
            }
        }
    }

    fn scalars(&self) -> &'a [Word] {
        let first = usize::from(Uniform::FIRST_SCALAR.0);
        self.values
            .uniforms
            .get(first..first + self.plan.get(Field::Scalars) as usize)
            .unwrap_or_default()
    }

    fn clear(&mut self, words: &[Word]) {
        if !words.is_empty() {
            fill(words, 0);
            self.budget -= 2 * words.len() as i32;
        }
    }
}
