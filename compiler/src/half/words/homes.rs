//! Keeps track of the word that each half is in, and moves lone ones together.

use super::{Home, Writer};
use crate::half::Side;
use crate::half::pairs::Successor;
use crate::ir::Value;
use std::cmp::Reverse;
use std::mem::take;

impl Writer<'_> {
    pub(super) fn home(&mut self, value: Value) -> Home {
        let leaf = || Home::whole(self.new.add(self.old[value].opcode, &[]));
        *self.homes[value.index()].get_or_insert_with(leaf)
    }

    pub(super) fn settle(&mut self, value: Value, home: Home) {
        let before = self.homes[value.index()].replace(home);
        self.open.undo.push((value, before));
        self.tenants.entry(home.word).or_default()[usize::from(home.side == Side::High)] =
            Some(value);
        // A word from further out stays whatever happens here.
        let is_own = home.word.index() >= self.open.first_value;
        if is_own && !self.new[home.word].opcode.is_leaf() {
            self.open.watched.push(Reverse((0, value, home.word)));
        }
    }

    pub(super) fn settle_both(&mut self, word: Value, values: [Option<Value>; 2]) {
        for (value, side) in values.into_iter().zip([Side::Low, Side::High]) {
            if let Some(value) = value {
                self.settle(value, Home { word, side });
            }
        }
    }

    pub(super) fn outlives(&self, value: Value, position: u32) -> bool {
        self.lives[value.index()].last_read > position
    }

    fn lives_in(&self, value: Value, word: Value) -> bool {
        self.homes[value.index()].is_some_and(|home| home.word == word)
    }

    /// The value on the other side of this one's word. It may be dead.
    pub(super) fn roommate(&self, value: Value) -> Option<Value> {
        let Home { word, side } = self.homes[value.index()]?;
        let other = self.tenants.get(&word)?[usize::from(side != Side::High)]?;
        (other != value && self.lives_in(other, word)).then_some(other)
    }

    /// Moves the lone halves that are read after `horizon` into words, two by two. Gives the odd one.
    pub(super) fn join_lone(&mut self, horizon: u32) -> Option<Value> {
        let (now, mut lone, mut later) = (self.position, Vec::new(), Vec::new());
        while let Some(&Reverse((from, value, word))) = self.open.watched.peek()
            && from <= now
        {
            self.open.watched.pop();
            if !self.outlives(value, now) || !self.lives_in(value, word) {
                continue;
            }
            let roommate = self.roommate(value).filter(|&it| self.outlives(it, now));
            let mut wait = |until| later.push(Reverse((until, value, word)));
            match (roommate, self.pairs[value.index()].successor) {
                (Some(other), _) => wait(self.lives[other.index()].last_read),
                _ if !self.outlives(value, horizon) => wait(now),
                (_, Some(successor)) if self.succeed(value, successor) => {}
                _ => lone.push((self.lives[value.index()].last_read, value, word)),
            }
        }
        // Those that die at about the same time go together, so that few are left alone again.
        lone.sort_unstable_by_key(|&entry| Reverse(entry));
        let (pairs, odd) = lone.as_chunks();
        for &[(_, low, _), (_, high, _)] in pairs {
            self.move_together(low, high);
        }
        later.extend(
            odd.iter()
                .map(|&(_, value, word)| Reverse((now, value, word))),
        );
        self.open.watched.extend(later);
        odd.first().map(|&(_, value, _)| value)
    }

    /// Puts a parameter's next value in its place, unless the old one is still needed.
    fn succeed(&mut self, value: Value, Successor { param, other }: Successor) -> bool {
        let is_there = |&it: &Value| self.homes[it.index()].is_some() && self.is_narrow_float(it);
        if self.outlives(param, self.position) {
            return false;
        }
        let other = other.into_iter().rfind(is_there).unwrap_or(param);
        let watched = take(&mut self.open.watched);
        match self.pairs[param.index()].side {
            Side::High => self.move_together(other, value),
            _ => self.move_together(value, other),
        }
        self.open.watched = watched;
        true
    }

    fn move_together(&mut self, low: Value, high: Value) {
        let [a, b] = [low, high].map(|value| self.home(value));
        let word = self.permute(a, b);
        self.settle_both(word, [Some(low), Some(high)]);
    }
}
