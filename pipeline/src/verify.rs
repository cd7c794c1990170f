//! The rules that a graph's tables keep.
//!
//! They make every frame end: steps run in order, and records only ever go to a later queue, which
//! has room for all that one batch may emit.

use crate::format::{self, Action, Edge, Feed, Launch, Node, Place, Queue, Space, Step, Tables};
use crate::format::{Constant, Extent, Region, limits};
use crate::{VerifyError, draw};
use mugo_isa::{Features, Format, Program};

/// A graph whose tables keep every rule: a view over the bytes of its file. Its programs are
/// verified as it is [loaded](Self::load).
#[derive(Clone, Debug)]
pub struct Graph<'a> {
    tables: Tables<'a>,
    /// The bytes of the tables.
    pub(crate) stored: &'a [u8],
    programs: &'a [u8],
    bindings: usize,
}

impl<'a> Graph<'a> {
    /// Whether a file whose first program needs these features is a graph.
    pub fn is_one(features: Features) -> bool {
        features.without(Features::PIPELINE) != features
    }

    /// The graph in a `.mugo` file, which may lie at any alignment.
    pub fn parse(file: &'a [u8]) -> Result<Self, VerifyError> {
        const DAMAGED: VerifyError = VerifyError::Table("tables");
        let stub = Program::parse(file)?;
        let mut sections = stub.skipped_sections();
        let (_, section) = sections.find(|it| it.0 == format::TAG).ok_or(DAMAGED)?;
        let (version, stored) = section.split_first_chunk().ok_or(DAMAGED)?;
        if u32::from_le_bytes(*version) != format::VERSION {
            return Err(VerifyError::Version(u32::from_le_bytes(*version)));
        }
        let mut programs = stored;
        let graph = Self {
            tables: Tables::read(&mut programs).ok_or(DAMAGED)?,
            stored: stored.get(..stored.len() - programs.len()).ok_or(DAMAGED)?,
            programs,
            bindings: stub.bindings().count(),
        };
        graph.check().map_err(VerifyError::Table)?;
        Ok(graph)
    }

    /// Its steps, nodes and memory.
    #[doc(hidden)]
    pub fn tables(&self) -> &Tables<'a> {
        &self.tables
    }

    /// The files of its programs.
    pub fn programs(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let mut rest = self.programs;
        core::iter::from_fn(move || format::part(&mut rest))
    }

    /// How many bindings its stub has.
    pub fn bindings(&self) -> usize {
        self.bindings
    }

    /// Gives the name of the first table that breaks a rule.
    fn check(&self) -> Result<(), &'static str> {
        fn each<T>(
            name: &'static str,
            rows: &[T],
            most: usize,
            mut is_sound: impl FnMut(&T) -> Option<bool>,
        ) -> Result<(), &'static str> {
            let holds = rows.len() <= most && rows.iter().all(|row| is_sound(row) == Some(true));
            holds.then_some(()).ok_or(name)
        }
        const ANY: usize = u16::MAX as usize;
        let (tables, programs) = (&self.tables, self.programs().count());
        if programs > limits::PROGRAMS || self.bindings > mugo_isa::limits::BINDINGS {
            return Err("programs");
        }
        each("regions", tables.regions, limits::REGIONS, |it| {
            Some(usize::from(it.format) < Format::ALL.len() && it.is_double | it.reuses <= 1)
        })?;
        each("data", tables.data, ANY, |it| {
            Some(
                u64::from(it.words.first) + u64::from(it.words.len)
                    <= tables.words.len() as u64 / 4,
            )
        })?;
        each("places", tables.places, ANY, |&it| self.place(it))?;
        each("calls", tables.calls, ANY, |it| {
            let places = it.places.of(tables.places)?.len();
            Some(usize::from(it.program) < programs && places <= mugo_isa::limits::BINDINGS)
        })?;
        each("constants", tables.constants, ANY, |it| self.constant(it))?;
        each("nodes", tables.nodes, limits::NODES, |it| self.node(it))?;
        each("queues", tables.queues, limits::QUEUES, |it| self.queue(it))?;
        // Each queue belongs to one step at most, so that none is checked twice.
        let mut next_queue = 0;
        each("steps", tables.steps, ANY, |it| {
            self.step(it, &mut next_queue)
        })?;
        each("steps", &[tables.summary], 1, |it| {
            let is_outside = matches!(it.picture.space, Space::NONE | Space::OUTSIDE);
            Some(
                is_outside
                    && self.place(it.picture)?
                    && it.first_banded as usize <= tables.steps.len(),
            )
        })
    }

    fn region(&self, index: u16) -> Option<&Region> {
        self.tables.regions.get(usize::from(index))
    }

    /// The words of a region whose size is fixed.
    fn fixed_words(&self, index: u16) -> Option<u64> {
        let region = self.region(index)?;
        (region.extent == Extent::fixed(1, 1)).then_some(region.words.into())
    }

    fn place(&self, place: Place) -> Option<bool> {
        let index = usize::from(place.index);
        Some(match place.space {
            Space::NONE | Space::RECORDS => true,
            Space::OUTSIDE => index < self.bindings,
            Space::REGION => index < self.tables.regions.len(),
            Space::PREVIOUS => self.region(place.index)?.is_double == 1,
            Space::DATA => index < self.tables.data.len(),
            Space::PACKETS => index < limits::OUTPUTS,
            _ => false,
        })
    }

    fn constant(&self, it: &Constant) -> Option<bool> {
        let is_known = match it.feed {
            Feed::COPY | Feed::LITERAL => true,
            Feed::SIDE | Feed::FLOAT_SIDE | Feed::HALF_SIDE => it.value < 2,
            _ => false,
        };
        let fits = u64::from(it.word) + u64::from(it.count) <= self.fixed_words(it.region)?;
        let is_short = usize::from(it.count) <= limits::CONSTANT_WORDS;
        Some(is_known && fits && is_short && self.place(it.source)?)
    }

    fn node(&self, node: &Node) -> Option<bool> {
        let (tables, [grid_words, grid_at]) = (&self.tables, node.grid.map(u32::from));
        let calls = node.calls.of(tables.calls)?.len();
        node.buffers.of(tables.places)?;
        node.scratch.first.checked_add(node.scratch.len)?;
        let keeps_its_rules = match node.launch {
            Launch::PIXELS | Launch::THREAD | Launch::COALESCING => calls == 1,
            Launch::DISPATCH => calls == 1 && node.group[0] > 0 && node.group[1] > 0,
            Launch::BROADCASTING => {
                calls == 1
                    && grid_words <= 2
                    && grid_at + grid_words <= u32::from(node.record_words)
            }
            Launch::DRAWING => draw::is_sound(
                node.detail.of(tables.details)?,
                calls,
                node.scratch.len as usize,
            ),
            _ => false,
        };
        let gathers = node.gathers == 1 || node.gathers > 1 && node.launch == Launch::COALESCING;
        Some(keeps_its_rules && gathers && self.place(node.target)?)
    }

    fn queue(&self, queue: &Queue) -> Option<bool> {
        let node = self.tables.node(queue.node)?;
        let words = |records: u32| u64::from(records) * u64::from(node.record_words);
        Some(
            !matches!(node.launch, Launch::PIXELS | Launch::DISPATCH)
                && (1..=queue.capacity).contains(&u32::from(queue.batch))
                && queue.capacity <= i32::MAX as u32
                && words(queue.batch.into()) <= limits::BATCH_WORDS as u64
                && words(queue.capacity) <= self.fixed_words(queue.region)?
                && queue.edges.of(self.tables.edges)?.len() <= limits::OUTPUTS,
        )
    }

    fn step(&self, step: &Step, next_queue: &mut u32) -> Option<bool> {
        Some(match step.action {
            Action::CLEAR => self.region(step.index).is_some(),
            Action::SWAP => self.region(step.index)?.is_double == 1,
            Action::PASS => {
                let node = self.tables.nodes.get(usize::from(step.index))?;
                matches!(node.launch, Launch::PIXELS | Launch::DISPATCH)
            }
            Action::WORK if step.queues.first >= *next_queue => {
                let queues = step.queues.of(self.tables.queues)?;
                *next_queue = step.queues.first + step.queues.len;
                let room = self
                    .fixed_words(step.index)?
                    .min(limits::BATCH_WORDS as u64);
                for (index, queue) in (step.queues.first..).zip(queues) {
                    if self.packet_words(queue, index + 1..*next_queue)? > room {
                        return None;
                    }
                }
                self.place(step.target)?
            }
            _ => false,
        })
    }

    /// What a whole batch of a queue fills, if its edges are sound and go to `later` queues.
    fn packet_words(&self, queue: &Queue, later: core::ops::Range<u32>) -> Option<u64> {
        let tables = &self.tables;
        let launches = u64::from(queue.batch.div_ceil(tables.node(queue.node)?.gathers));
        let edges = queue.edges.of(tables.edges)?;
        let mut words = 0;
        for edge in edges {
            words += launches * u64::from(edge.packet_words);
            if edge.first_word == 0 || edge.first_word > edge.packet_words {
                return None;
            } else if edge.queue == Edge::TOO_DEEP {
                continue;
            }
            let target = tables.queues.get(usize::from(edge.queue))?;
            let records = u32::from(edge.most) * u32::from(tables.node(target.node)?.record_words);
            let alike = edges.iter().filter(|other| other.queue == edge.queue);
            let is_sound = later.contains(&u32::from(edge.queue))
                && records <= u32::from(edge.packet_words - edge.first_word)
                && records >= u32::from(edge.most)
                && edge.most > 0
                && alike.map(|it| u32::from(it.most)).sum::<u32>() == u32::from(edge.reserve)
                && launches * u64::from(edge.reserve) <= u64::from(target.capacity);
            is_sound.then_some(())?;
        }
        Some(words)
    }
}
