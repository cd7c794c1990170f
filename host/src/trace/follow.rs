//! Turns what one lane does into steps.

use super::{Step, values};
use crate::observed::Mapped;
use crate::printable;
use mugo_compiler::Location;
use mugo_compiler::internal::{Number, Subject, Watched};
use mugo_isa::build::Instruction;
use mugo_isa::{Access, AluOp, Component, Control, Dest, Kind, Op, Select};
use mugo_model::{Done, Position, Reach, Transfer, Wave};

pub(super) struct Follower<'a> {
    mapped: &'a Mapped,
    thread: [u32; 3],
    /// Whether the program shows the source's values, which are then all that is told.
    is_watched: bool,
    show: &'a mut dyn FnMut(&Step) -> bool,
    /// The thread's lane, if it is active in the instruction that runs.
    lane: Option<usize>,
    open: Option<Step>,
    /// Whether its last value is that of a condition, which may be only part of one.
    ends_in_condition: bool,
    /// The words so far of the value that is being shown.
    words: Vec<String>,
    pub is_unwanted: bool,
}

impl<'a> Follower<'a> {
    pub fn new(
        mapped: &'a Mapped,
        thread: [u32; 3],
        is_watched: bool,
        show: &'a mut dyn FnMut(&Step) -> bool,
    ) -> Self {
        Self {
            mapped,
            thread,
            is_watched,
            show,
            lane: None,
            open: None,
            ends_in_condition: false,
            words: Vec::new(),
            is_unwanted: false,
        }
    }

    /// Ends the open step.
    pub fn flush(&mut self) {
        self.ends_in_condition = false;
        if let Some(step) = self.open.take().filter(|_| !self.is_unwanted) {
            self.is_unwanted = !(self.show)(&step);
        }
    }

    /// Adds to the open step, or to a new one if that is on another line or has other lanes.
    fn add(&mut self, wave: &Wave, at: Option<&Location>, value: Option<String>) {
        let line = at.map(|at| self.mapped.line(at));
        let lanes = self
            .lane
            .filter(|_| !wave.is_prologue())
            .map(|lane| (lane, wave.mask()));
        if self.is_watched
            && (self.open.as_ref()).is_some_and(|open| (&open.line, open.lanes) != (&line, lanes))
        {
            self.flush();
        }
        let values = Vec::new();
        self.open
            .get_or_insert(Step {
                line,
                lanes,
                values,
            })
            .values
            .extend(value);
    }

    pub fn instruction(&mut self, wave: &Wave, instruction: usize) {
        let is_it = |&lane: &usize| {
            wave.mask() >> lane & 1 == 1
                && (wave.is_prologue()
                    || wave.thread(lane).is_some_and(|it| it.global == self.thread))
        };
        self.lane = (0..self.mapped.program.header.lanes.into()).find(is_it);
        let at = self.mapped.locate(Position {
            instruction,
            operation: 0,
        });
        let said = match &self.mapped.program.code[instruction] {
            _ if self.lane.is_none() => return,
            Instruction::Control(Control::Barrier) => "waits at a barrier".into(),
            // A loop on one line makes a step for each pass.
            Instruction::Control(Control::EndLoop) if self.is_watched => return self.flush(),
            _ if self.is_watched => return,
            Instruction::Control(Control::End) => return,
            Instruction::Control(control) => spelling(*control),
            Instruction::Matrix(mma) => format!("MMA, for {} words", mma.d.len()),
            _ => return,
        };
        self.flush();
        self.add(wave, at, Some(said));
        self.flush();
    }

    pub fn operation(&mut self, wave: &Wave, at: Position, alu: &AluOp, done: Done) {
        if self.lane != Some(done.lane) {
            return;
        }
        let location = self.mapped.locate(at);
        if self.is_watched {
            if matches!(alu.op.kind(), Kind::Kill(_)) && done.result != 0 {
                self.add(wave, location, Some("is discarded".into()));
            }
            return;
        }
        if self.starts_bundle(at) {
            self.flush();
        }
        let name = match alu.dest {
            Dest::Register(channel) => channel.to_string(),
            Dest::Local(channel) => values::temporary(channel),
            Dest::Scalar(number) => format!("S{number}"),
            _ if alu.slot.letter() == 't' => "PS".into(),
            _ => format!("PV.{}", alu.slot.letter()),
        };
        let made = match alu.op.kind() {
            Kind::Predicate(_) => (done.result == 0).to_string(),
            _ if !done.is_written => format!("{name} is left, by the predicate"),
            _ => format!("{name} = {}", values::result(alu, done.result)),
        };
        let by = values::operation(alu.op, done.sources);
        self.add(wave, location, Some(format!("{made:<36} {by}")));
    }

    fn starts_bundle(&self, at: Position) -> bool {
        let Instruction::Alu(bundles) = &self.mapped.program.code[at.instruction] else {
            return true;
        };
        let mut ends = bundles.iter().scan(0, |end, bundle| {
            *end += bundle.len();
            Some(*end)
        });
        at.operation == 0 || ends.any(|end| end == at.operation)
    }

    pub fn access(&mut self, wave: &Wave, at: Position, access: &Access, transfer: Transfer) {
        match self.mapped.locate(at) {
            _ if self.lane != Some(transfer.lane) => {}
            at if self.is_watched => self.access_in_source(wave, at, access, transfer),
            at => self.access_in_bundles(wave, at, access, transfer),
        }
    }

    /// Shows the values that the source has watched, and its texels and outputs.
    fn access_in_source(
        &mut self,
        wave: &Wave,
        at: Option<&Location>,
        access: &Access,
        transfer: Transfer,
    ) {
        for (watched, bits) in self.mapped.watched(access, transfer.data) {
            self.watched(wave, watched, bits);
        }
        if matches!(access.op, Op::Export | Op::ImageStore) {
            let data = transfer.data.into_iter().flatten();
            let texel = Vec::from_iter(data.map(|bits| values::number(Number::Float, bits)));
            let place = match transfer.reach {
                Reach::Texel(..) => self.place(access, transfer.reach),
                _ => "output".into(),
            };
            self.add(wave, at, Some(format!("{place} = ({})", texel.join(", "))));
        }
    }

    fn access_in_bundles(
        &mut self,
        wave: &Wave,
        at: Option<&Location>,
        access: &Access,
        transfer: Transfer,
    ) {
        self.flush();
        let place = self.place(access, transfer.reach);
        self.add(wave, at, Some(format!("{}, {place}", access.op)));
        for bits in transfer.data.into_iter().flatten() {
            self.add(wave, at, Some(format!("gives {}", values::word(bits))));
        }
        for (component, select) in Component::ALL.into_iter().zip(access.select) {
            let channel = access.dest.channel(component);
            let word = values::word(wave.register(transfer.lane, channel));
            let made = (select != Select::Keep).then(|| format!("{channel} = {word}"));
            self.add(wave, at, made);
        }
        self.flush();
    }

    fn place(&self, access: &Access, reach: Reach) -> String {
        let memory = self.mapped.name_of(access.space);
        match reach {
            Reach::Byte(byte, _) => format!("byte {byte} of {memory}"),
            Reach::Texel([x, y], _) => format!("texel {x},{y} of {memory}"),
            Reach::Whole => memory,
        }
    }

    fn watched(&mut self, wave: &Wave, watched: Watched<'a>, bits: u32) {
        let Watched {
            watch,
            word,
            number,
            ..
        } = watched;
        self.words.truncate(word);
        self.words.push(values::number(number, bits));
        if self.words.len() < watch.numbers.len() {
            return;
        }
        let mut words = std::mem::take(&mut self.words).into_iter();
        let start = match &watch.subject {
            Subject::Value(name) => {
                let mut parts = name.split("[]").map(printable);
                let first = parts.next().unwrap_or_default();
                let index =
                    |name, part| format!("{name}[{}]{part}", words.next().unwrap_or_default());
                parts.fold(first, index) + " = "
            }
            Subject::Argument(function, name) => printable(&format!("{function} gets {name} = ")),
            Subject::Result(function) => format!("{} returns ", printable(function)),
            Subject::Condition => String::new(),
            _ => return,
        };
        let words: Vec<_> = words.chain(watch.is_cut.then(|| "...".into())).collect();
        let value = match &words[..] {
            [only] => start + only,
            _ => format!("{start}({})", words.join(", ")),
        };
        self.add(wave, watch.location.as_ref(), None);
        let is_condition = watch.subject == Subject::Condition;
        if let Some(open) = &mut self.open {
            open.values
                .pop_if(|_| self.ends_in_condition && is_condition);
            open.values.push(value);
        }
        self.ends_in_condition = is_condition;
    }
}

/// As a listing has it: `BREAK_UNLESS`.
fn spelling(control: Control) -> String {
    format!("{control:?}")
        .to_uppercase()
        .replace("UNLESS", "_UNLESS")
}
