//! A loaded graph: plain words, with offsets and no pointers.
//!
//! A plan holds its magic number, the graph's tables as the file has them, and the VM's plan for
//! each program, with its length in bytes before it. A length of 0 ends them.

use crate::format::{self, Tables, limits};
use crate::{Counts, Frame, Graph, VerifyError};
use core::cell::OnceCell;
use mugo_vm::{LoadError, Program};

const MAGIC: u32 = u32::from_le_bytes([b'g', b'r', b'f', b'0' + format::VERSION as u8]);

/// A graph that is ready to run. It never changes, so it can lie in flash.
///
/// A program's own plan is checked when a job first needs it, so keep this open where time counts.
/// It takes 2 to 3 KiB.
#[derive(Debug)]
pub struct Plan<'a> {
    pub(crate) tables: Tables<'a>,
    plans: &'a [u8],
    opened: [OnceCell<mugo_vm::Plan<'a>>; limits::PROGRAMS],
}

impl Graph<'_> {
    /// Verifies the programs, writes as much of the plan as fits at the start of `buffer`, and
    /// returns its whole length. Once it is [opened](Plan::open), the file is not needed.
    pub fn load(&self, buffer: &mut [u32]) -> Result<usize, VerifyError> {
        self.load_part(0, buffer, &mut [0; _], &mut || {})
    }

    /// Verifies the programs, writes the plan's words from `first` on, as many as fit, and returns
    /// the length of the whole plan. See [`mugo_vm::Plan::load_part`].
    pub fn load_part(
        &self,
        first: usize,
        buffer: &mut [u32],
        scratch: &mut [u32; mugo_vm::Plan::SCRATCH_WORDS],
        between_clauses: &mut dyn FnMut(),
    ) -> Result<usize, VerifyError> {
        let mut window = Window { first, buffer };
        window.put(0, MAGIC);
        let mut end = 1;
        for &word in self.stored.as_chunks().0 {
            window.put(end, u32::from_le_bytes(word));
            end += 1;
        }
        for file in self.programs() {
            // Borrowed where it is returned, since a move would be another copy on the stack.
            let verified = Program::parse(file)?.verify_with(between_clauses);
            let program = verified.as_ref().map_err(|&error| error)?;
            let (skip, part) = window.rest(end + 1);
            let words = mugo_vm::Plan::load_part(program, skip, part, scratch, between_clauses);
            window.put(end, 4 * words as u32);
            end += 1 + words;
        }
        window.put(end, 0);
        Ok(end + 1)
    }
}

/// The part of a plan that is being written.
struct Window<'a> {
    first: usize,
    buffer: &'a mut [u32],
}

impl Window<'_> {
    fn put(&mut self, at: usize, word: u32) {
        if let (0, [place, ..]) = self.rest(at) {
            *place = word;
        }
    }

    /// Of the plan's words from `at` on: how many lie before the window, and the room for the next.
    fn rest(&mut self, at: usize) -> (usize, &mut [u32]) {
        let room = self.buffer.get_mut(at.saturating_sub(self.first)..);
        (self.first.saturating_sub(at), room.unwrap_or_default())
    }
}

impl<'a> Plan<'a> {
    /// Whether some words start as a graph's plan does, and not as a single program's.
    pub fn is_one(words: &[u32]) -> bool {
        words.first() == Some(&MAGIC)
    }

    /// The plan at the start of `words`, which were loaded by this build of the VM. Damage to them
    /// may give a fault or a wrong result, but nothing worse.
    #[inline]
    pub fn open(words: &'a [u32]) -> Result<Self, LoadError> {
        let words = words.strip_prefix(&[MAGIC]).ok_or(LoadError::NotAPlan)?;
        let mut plans = bytemuck::cast_slice(words);
        Ok(Self {
            tables: Tables::read(&mut plans).ok_or(LoadError::NotAPlan)?,
            plans,
            opened: [const { OnceCell::new() }; _],
        })
    }

    /// Its steps, nodes and memory.
    #[doc(hidden)]
    pub fn tables(&self) -> &Tables<'a> {
        &self.tables
    }

    /// The words of arena that a frame needs, in waves of the sizes that the programs state.
    pub fn arena_words(&self, frame: Frame) -> usize {
        let memory = self.tables.memory_words(frame);
        memory.saturating_add(self.lane_words(mugo_vm::Plan::arena_words))
    }

    /// The name of each node, and what it has done in the frame that last ran in an arena.
    pub fn counts(&self, arena: &[u32]) -> impl Iterator<Item = (&'a str, Counts)> {
        let nodes = self.tables.nodes.iter().enumerate();
        nodes.filter_map(|(index, node)| Some((node.name(), self.tables.counts(index, arena)?)))
    }

    /// The most that any of its programs has of some measure of the VM's, such as
    /// [`min_arena_words`](mugo_vm::Plan::min_arena_words). The programs take turns in the words
    /// of the arena that [the graph's own memory](Tables::memory_words) leaves.
    #[doc(hidden)]
    pub fn lane_words(&self, measure: fn(&mugo_vm::Plan<'a>) -> usize) -> usize {
        let plans = (0..=u8::MAX).map_while(|index| self.program(index));
        plans.map(measure).max().unwrap_or(0)
    }

    #[inline]
    pub(crate) fn program(&self, index: u8) -> Option<&mugo_vm::Plan<'a>> {
        let cell = self.opened.get(usize::from(index))?;
        cell.get().or_else(|| {
            let plan = self.open_program(index)?;
            Some(cell.get_or_init(|| plan))
        })
    }

    #[inline(never)]
    fn open_program(&self, index: u8) -> Option<mugo_vm::Plan<'a>> {
        let mut rest = self.plans;
        let mut plans = core::iter::from_fn(|| format::part(&mut rest).filter(|it| !it.is_empty()));
        let words = bytemuck::try_cast_slice(plans.nth(index.into())?).ok()?;
        mugo_vm::Plan::open(words).ok()
    }
}
