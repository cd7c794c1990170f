//! Runs code along all its paths at once.
//!
//! There is one state, that of the path at hand. A path that parts from it waits at a [`Meeting`],
//! which notes only what changes from then on. So the time is linear in the code's length, for a
//! given depth of nesting, which is limited.

use super::symbols::Symbol;
use mugo_isa::{Control, Space};
use rustc_hash::FxHashMap;

/// A value needs one pass of a loop to be spoilt, and may need two more to reach a store.
const PASSES: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// A register, or one of its channels, by number.
    Vector(usize),
    Scalar(usize),
    /// A spilled word, by its address.
    Spill(u32),
    /// All that has been written to a memory.
    Memory(Space),
    /// The comparisons that the next test depends on.
    Test,
    /// Those by which the pixel will be discarded when the clause ends, and has been.
    Doomed,
    Discarded,
}

/// A scalar register belongs to the wave, so what it holds depends on where other lanes go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalars {
    /// All lanes go the same way.
    FollowTheLane,
    /// Some lane goes each way.
    SeeEveryArm,
}

/// Code of either form.
pub trait Machine {
    fn len(&self) -> usize;
    /// Sets what the machine provides.
    fn start(&self, state: &mut State);
    fn control(&self, position: usize) -> Option<Control>;
    /// Runs what is not control flow.
    fn execute(&self, position: usize, state: &mut State);
}

/// A write to memory, or a piece of control flow with all that decides it.
pub struct Event {
    pub hash: Symbol,
    pub position: usize,
}

/// The paths that wait for the end of an arm or of a loop.
#[derive(Default)]
struct Meeting {
    /// The sum of their weights.
    weight: Symbol,
    /// For each place, the sum of its changes, each times the weight that was waiting by then.
    missed: FxHashMap<Place, Symbol>,
    /// For an `if`, the weight of the arm that is being run.
    arm: Symbol,
    /// For a loop, where its body starts and which pass it is in.
    repeats: Option<(usize, u8)>,
}

pub struct State<'a> {
    values: FxHashMap<Place, Symbol>,
    /// One for each open construct.
    meetings: Vec<Meeting>,
    /// Whether any path leads here.
    is_reached: bool,
    scalars: Scalars,
    /// The memories that other waves may change.
    shared: &'a [Space],
    position: usize,
    /// Tells one block from another. An empty `ELSE` may be dropped, so it changes no later number.
    block: usize,
    events: Vec<Event>,
}

pub fn run(code: &impl Machine, shared: &[Space], scalars: Scalars) -> Result<Vec<Event>, String> {
    let mut state = State {
        values: FxHashMap::default(),
        meetings: Vec::new(),
        is_reached: true,
        scalars,
        shared,
        position: 0,
        block: 0,
        events: Vec::new(),
    };
    code.start(&mut state);
    while state.position < code.len() {
        match code.control(state.position) {
            Some(control) => state.control(control).ok_or_else(|| {
                format!("{control:?} at {} is unknown or misplaced", state.position)
            })?,
            None if state.is_reached => code.execute(state.position, &mut state),
            None => {}
        }
        state.position += 1;
    }
    Ok(state.events)
}

impl State<'_> {
    /// A place that was never written holds zero, which no hash is.
    pub fn get(&self, place: Place) -> Symbol {
        self.values.get(&place).copied().unwrap_or_default()
    }

    pub fn set(&mut self, place: Place, value: Symbol) {
        self.add(place, value - self.get(place));
    }

    pub fn add(&mut self, place: Place, change: Symbol) {
        let add = |map: &mut FxHashMap<Place, Symbol>, term| {
            if term != Symbol::ZERO {
                let sum = map.entry(place).or_default();
                *sum = *sum + term;
            }
        };
        add(&mut self.values, change);
        if self.scalars == Scalars::FollowTheLane || !matches!(place, Place::Scalar(_)) {
            for meeting in &mut self.meetings {
                add(&mut meeting.missed, change * meeting.weight);
            }
        }
    }

    /// Ties a value to the block at hand.
    pub fn here(&self, value: Symbol) -> Symbol {
        Symbol::of(self.block, &[value, self.get(Place::Discarded)])
    }

    pub fn record(&mut self, hash: Symbol) {
        let position = self.position;
        self.events.push(Event { hash, position });
    }

    /// A weight for the path at hand, if there is one.
    fn weight(&self, name: &str) -> Symbol {
        self.if_reached(Symbol::of((name, self.block), &[]))
    }

    fn if_reached(&self, weight: Symbol) -> Symbol {
        if self.is_reached {
            weight
        } else {
            Symbol::ZERO
        }
    }

    /// Goes on with the weighted mean of the paths that waited.
    fn resume(&mut self, meeting: Meeting) {
        self.is_reached = meeting.weight != Symbol::ZERO;
        let share = Symbol::ZERO - meeting.weight.reciprocal();
        for (place, missed) in meeting.missed {
            self.add(place, missed * share);
        }
    }

    fn control(&mut self, control: Control) -> Option<()> {
        self.block |= 1;
        if control != Control::Else {
            self.block += 1;
            let name = std::mem::discriminant(&control);
            let hash = Symbol::of(name, &[self.here(self.get(Place::Test))]);
            // Whether the end of an `if` is reached from above depends on whether it has an `ELSE`.
            if self.is_reached && control != Control::EndIf {
                self.record(hash);
            }
        }
        if matches!(control, Control::If | Control::BreakUnless) {
            self.set(Place::Test, Symbol::ZERO);
        }
        match control {
            Control::If => self.meetings.push(Meeting {
                weight: self.weight("fails"),
                arm: self.weight("holds"),
                ..Meeting::default()
            }),
            Control::Else => {
                let failed = self.meetings.pop()?;
                self.meetings.push(Meeting {
                    weight: self.if_reached(failed.arm),
                    arm: failed.weight,
                    ..Meeting::default()
                });
                self.resume(failed);
            }
            Control::EndIf => {
                let mut all = self.meetings.pop()?;
                all.weight = all.weight + self.if_reached(all.arm);
                self.resume(all);
            }
            Control::Loop => {
                // Only in the first pass of those around it, or the time would be exponential.
                let mut outer = self.meetings.iter().filter_map(|meeting| meeting.repeats);
                let is_first = outer.all(|(_, pass)| pass == 1);
                let pass = if is_first { 1 } else { PASSES };
                self.meetings.push(Meeting {
                    repeats: Some((self.position, pass)),
                    ..Meeting::default()
                });
            }
            Control::Break | Control::BreakUnless => {
                let weight = self.weight("breaks");
                let exit = self.meetings.iter_mut().rfind(|m| m.repeats.is_some())?;
                exit.weight = exit.weight + weight;
                self.is_reached &= control == Control::BreakUnless;
            }
            Control::EndLoop => {
                let (top, pass) = self.meetings.last_mut()?.repeats.as_mut()?;
                if self.is_reached && *pass < PASSES {
                    (self.position, *pass) = (*top, *pass + 1);
                } else {
                    let exit = self.meetings.pop()?;
                    self.resume(exit);
                }
            }
            Control::Barrier => {
                for place in self.shared.iter().copied().map(Place::Memory) {
                    self.set(place, self.get(place).modified("barrier", true));
                }
            }
            Control::End if self.meetings.is_empty() => self.is_reached = true,
            _ => return None,
        }
        Some(())
    }
}
