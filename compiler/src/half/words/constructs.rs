//! Takes halves into and out of `if`s and loops, two to a phi.

use super::{Home, Writer};
use crate::half::Side;
use crate::half::pairs::Pairing;
use crate::ir::{If, Loop, Opcode, Stmt, Value};
use rustc_hash::FxHashMap;
use std::mem::take;

/// What a word that goes into or out of a construct holds.
pub(super) enum Slot {
    /// The old phi of this number.
    Wide(usize),
    Halves([Option<Part>; 2]),
}

#[derive(Clone, Copy)]
pub(super) enum Part {
    Phi(usize),
    /// A value that the construct leaves as it is. It goes along with the half that it shares a word
    /// with, so that the word is updated in place.
    Passenger(Value),
}

impl Writer<'_> {
    pub(super) fn branch(&mut self, old: &If, breaks: &[Slot]) {
        let condition = self.wide(old.condition);
        self.join_lone(self.position);
        let slots = self.slots(&old.results, self.in_place(&old.results));
        let arms = old
            .arms
            .each_ref()
            .map(|arm| self.region(arm, &slots, breaks));
        let results = self.phis(&slots, &old.results);
        let branch = If {
            condition,
            arms,
            results,
            site: old.site,
        };
        self.open.stmts.push(Stmt::If(branch.into()));
    }

    pub(super) fn repeat(&mut self, old: &Loop) {
        let [mut yields, mut breaks] =
            [&old.params, &old.results].map(|phis| self.slots(phis, Vec::new()));
        let mut inits = self.fill(&yields, &old.inits);
        let odd = self
            .join_lone(self.position)
            .map(|odd| (odd, self.home(odd)));
        if let Some((odd, _)) = odd
            && let Some(n) = self.take_along(odd, old, &mut yields, &mut breaks)
        {
            inits[n] = self.fill(&yields[n..=n], &old.inits)[0];
        }
        // A parameter has its row all through the loop, so there is no gain in moving out of one.
        let watched = take(&mut self.open.watched);
        let params = self.phis(&yields, &old.params);
        self.open.watched = watched;
        let body = self.region(&old.body, &yields, &breaks);
        // No home may be a parameter once the loop has ended.
        if let Some((odd, home)) = odd {
            self.homes[odd.index()] = Some(home);
        }
        let repeat = Loop {
            inits,
            params,
            body,
            results: self.phis(&breaks, &old.results),
            site: old.site,
        };
        self.open.stmts.push(Stmt::Loop(repeat.into()));
    }

    /// Gives a lone half the free side of a parameter, if there is one, and says of which.
    fn take_along(
        &mut self,
        value: Value,
        old: &Loop,
        yields: &mut [Slot],
        breaks: &mut Vec<Slot>,
    ) -> Option<usize> {
        let free_side = |slot: &Slot| match slot {
            Slot::Halves(parts) => parts.iter().position(Option::is_none),
            Slot::Wide(_) => None,
        };
        let board = |slot: &mut Slot, side: usize| {
            if let Slot::Halves(parts) = slot {
                parts[side] = Some(Part::Passenger(value));
            }
        };
        let (n, side) = (0..)
            .zip(&*yields)
            .find_map(|(n, slot)| Some((n, free_side(slot)?)))?;
        // Without results the loop's end is not known, and little is likely to come after it.
        let end = self.lives[old.results.first()?.index()].made;
        if self.forms.is_mask(value) {
            return None;
        }
        board(&mut yields[n], side);
        if self.outlives(value, end) {
            let shared = breaks.iter().position(|slot| free_side(slot) == Some(side));
            let at = shared.unwrap_or_else(|| {
                breaks.push(Slot::Halves([None; 2]));
                breaks.len() - 1
            });
            board(&mut breaks[at], side);
        }
        let life = &mut self.lives[value.index()];
        life.last_read = life.last_read.max(end);
        Some(n)
    }

    /// The words that an `if` can update in place: those whose halves it replaces or leaves alone.
    fn in_place(&self, results: &[Value]) -> Vec<[Option<Part>; 2]> {
        let end = results.first().map_or(0, |it| self.lives[it.index()].made);
        let replaced = |(n, &result): (usize, &Value)| {
            let origin = self.pairs[result.index()].origin?;
            (self.forms.is_narrow(result) && !self.outlives(origin, end)).then_some((origin, n))
        };
        let replaced: Vec<_> = results.iter().enumerate().filter_map(replaced).collect();
        let mut waiting: FxHashMap<_, _> = replaced.iter().copied().collect();
        let mut words = Vec::new();
        for (origin, _) in replaced {
            let (Some(n), Some(other)) = (waiting.remove(&origin), self.roommate(origin)) else {
                continue;
            };
            let other = match waiting.remove(&other) {
                Some(n) => Part::Phi(n),
                None if self.outlives(other, end) && self.is_narrow_float(other) => {
                    Part::Passenger(other)
                }
                None => continue,
            };
            words.push(match self.homes[origin.index()].map(|home| home.side) {
                Some(Side::High) => [Some(other), Some(Part::Phi(n))],
                _ => [Some(Part::Phi(n)), Some(other)],
            });
        }
        words
    }

    /// Words for all these phis, of which some have been `placed`.
    fn slots(&self, phis: &[Value], placed: Vec<[Option<Part>; 2]>) -> Vec<Slot> {
        let mut waiting: FxHashMap<_, _> = phis.iter().zip(0..).collect();
        for part in placed.iter().flatten() {
            if let Some(Part::Phi(n)) = part {
                waiting.remove(&phis[*n]);
            }
        }
        let mut slots: Vec<_> = placed.into_iter().map(Slot::Halves).collect();
        for phi in phis {
            let Some(n) = waiting.remove(phi) else {
                continue;
            };
            let Pairing { mate, side, .. } = self.pairs[phi.index()];
            let other = mate.and_then(|mate| waiting.remove(&mate)).map(Part::Phi);
            slots.push(match side {
                _ if !self.forms.is_narrow(*phi) => Slot::Wide(n),
                Side::High => Slot::Halves([other, Some(Part::Phi(n))]),
                _ => Slot::Halves([Some(Part::Phi(n)), other]),
            });
        }
        slots
    }

    /// The words that a path gives to the slots.
    pub(super) fn fill(&mut self, slots: &[Slot], values: &[Value]) -> Vec<Value> {
        let word = |slot: &Slot| match *slot {
            Slot::Wide(n) => self.wide(values[n]),
            Slot::Halves(parts) => {
                let is_defined = |&value: &Value| self.old[value].opcode != Opcode::Undefined;
                let (value, side) = match named(parts, values).map(|it| it.filter(is_defined)) {
                    [Some(low), Some(high)] => return self.pair(low, high),
                    [Some(low), None] => (low, Side::Low),
                    [None, Some(high)] => (high, Side::High),
                    [None, None] => return self.new.undefined(),
                };
                match self.half(value) {
                    home if home.is_on(side) => home.word,
                    home => self.permute(home, home),
                }
            }
        };
        slots.iter().map(word).collect()
    }

    /// New phis for the slots, which become the homes of the old ones.
    fn phis(&mut self, slots: &[Slot], old: &[Value]) -> Vec<Value> {
        let phi = |slot: &Slot| {
            let word = self.new.phi();
            match *slot {
                Slot::Wide(n) => self.homes[old[n].index()] = Some(Home::whole(word)),
                Slot::Halves(parts) => self.settle_both(word, named(parts, old)),
            }
            word
        };
        slots.iter().map(phi).collect()
    }
}

fn named(parts: [Option<Part>; 2], values: &[Value]) -> [Option<Value>; 2] {
    parts.map(|part| match part? {
        Part::Phi(n) => Some(values[n]),
        Part::Passenger(value) => Some(value),
    })
}
