//! The two queues of LDS results. They exist only here: each entry is a channel of an `X` register.

use crate::Channel;
use crate::text::error::{Result, Span};
use crate::text::listing::{Action, Bundle, Late, Second};
use alloc::{collections::VecDeque, format, vec::Vec};

#[derive(Default)]
pub struct Queue {
    letter: char,
    /// Each value, and the number of the bundle that queued it.
    entries: VecDeque<(Channel, Option<u32>)>,
    /// Whether each pop of a bundle takes a value of its own. On the hardware they share one, but
    /// a clause that queues a value for every pop can only mean them to be taken in turn.
    in_turn: bool,
    /// How many entries go when this bundle ends.
    taken: usize,
}

impl Queue {
    /// Queue A (0) or B (1) of this clause.
    pub fn new(index: usize, bundles: &[Bundle]) -> Self {
        let lines = || bundles.iter().flat_map(|bundle| &bundle.lines);
        let pushes = lines().filter(|line| match line.action {
            Action::Share(share) if index == 1 => matches!(share.second, Some(Second::Read)),
            Action::Share(share) => share.returns && line.op.dest.channel().is_none(),
            _ => false,
        });
        let is_pop =
            |late: &Late| matches!(*late, Late::Queue { queue, pop: true, .. } if queue == index);
        let pops = lines().flat_map(|line| line.late).flatten().filter(is_pop);
        Self {
            letter: ['A', 'B'][index],
            in_turn: pops.count() <= pushes.count(),
            ..Self::default()
        }
    }

    pub fn push(&mut self, channel: Channel, bundle: Option<u32>) {
        self.entries.push_back((channel, bundle));
    }

    /// The head, or the first value from the bundle that the operand names.
    pub fn read(&mut self, pop: bool, from: Option<u32>, span: Span) -> Result<Channel> {
        let head = if pop && self.in_turn { self.taken } else { 0 };
        let named = (head..self.entries.len())
            .find(|&index| from.is_some() && self.entries[index].1 == from);
        let index = named.unwrap_or(head);
        let Some(&(channel, _)) = self.entries.get(index) else {
            let fault = span.fault(format!("LDS queue {} is empty here", self.letter));
            return Err(fault
                .help("a `_RET` operation in an earlier bundle of the same clause must fill it"));
        };
        if pop {
            self.taken = self.taken.max(index + 1);
        }
        Ok(channel)
    }

    /// Ends a bundle, and gives the channels that it has done with.
    pub fn settle(&mut self) -> Vec<Channel> {
        let taken = core::mem::take(&mut self.taken);
        self.entries.drain(..taken).map(|entry| entry.0).collect()
    }

    /// Ends the clause, and gives the channels that nothing took.
    pub fn leftovers(&mut self) -> Vec<Channel> {
        self.taken = self.entries.len();
        self.settle()
    }
}
