//! Hands what the model does to each part of the debugger.

use super::checks::Checks;
use super::follow::Follower;
use super::races::Races;
use super::{Check, Query};
use crate::observed::Mapped;
use mugo_isa::{Access, AluOp};
use mugo_model::{Done, Observer, Position, Thread, Transfer, Wave, survey};

pub(super) struct Session<'a> {
    pub follower: Option<Follower<'a>>,
    pub checks: Checks<'a>,
    pub races: Option<Races<'a>>,
    /// The only thread that matters, if there is one, and whether its team has started.
    only: Option<([u32; 3], bool)>,
    /// Whether the teams before it can change what it reads.
    needs_earlier: bool,
    is_over: bool,
}

impl<'a> Session<'a> {
    pub fn new(mapped: &'a Mapped, query: &Query, checks: Checks<'a>) -> Self {
        let wants_races = query.checks.contains(&Check::Race);
        Self {
            follower: None,
            checks,
            races: wants_races.then(|| Races::new(mapped)),
            only: query.thread.filter(|_| !wants_races).map(|it| (it, false)),
            needs_earlier: survey::writes_shared_memory(&mapped.program),
            is_over: false,
        }
    }
}

impl Observer for Session<'_> {
    fn starts<'t>(&mut self, mut team: impl Iterator<Item = &'t Thread>) -> bool {
        self.races.iter_mut().for_each(Races::start_team);
        let Some((thread, has_started)) = &mut self.only else {
            return true;
        };
        self.is_over = *has_started;
        *has_started = team.any(|it| it.global == *thread);
        !self.is_over && (*has_started || self.needs_earlier)
    }

    fn instruction(&mut self, wave: &Wave, index: usize) {
        if let Some(follower) = &mut self.follower {
            follower.instruction(wave, index);
        }
    }

    fn operation(&mut self, wave: &Wave, at: Position, alu: &AluOp, done: Done) {
        if self.checks.has_stopped() {
            return;
        }
        if let Some(follower) = &mut self.follower {
            follower.operation(wave, at, alu, done);
        }
        self.checks.operation(wave, at, alu, done);
    }

    fn access(&mut self, wave: &Wave, at: Position, access: &Access, transfer: Transfer) {
        if self.checks.has_stopped() {
            return;
        }
        if let Some(follower) = &mut self.follower {
            follower.access(wave, at, access, transfer);
        }
        self.checks.access(wave, at, access, transfer);
        if let Some(races) = &mut self.races {
            races.access(wave, at, access, transfer);
        }
    }

    fn barrier(&mut self) {
        self.races.iter_mut().for_each(Races::barrier);
    }

    fn has_seen_enough(&self) -> bool {
        self.is_over
            || self.checks.has_stopped()
            || self.follower.as_ref().is_some_and(|it| it.is_unwanted)
    }
}
