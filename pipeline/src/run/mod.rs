//! Runs a graph's steps, one slice of time after another.
//!
//! - [`constants`] gives the programs their uniforms as a frame begins.
//! - [`queues`] holds the records, and picks the next batch.
//! - [`lanes`] binds a program, and runs it on the VM.

mod constants;
mod lanes;
mod queues;

pub(crate) use lanes::{Lanes, Table};

use crate::arena::{Layout, Memory, Tally, Word};
use crate::format::{Action, Launch, Node, Place, Space, Step, limits};
use crate::{Cause, Fault, Frame, Plan, draw};
use core::cell::Cell;
use core::ops::Range;
use mugo_isa::Format;
use mugo_vm::{Binding, Canvas, DEFAULT_FUEL, LoadError, Slice, Status, Tile};
use queues::{Batch, Work};

/// The most words that are filled in one slice.
const FILL_WORDS: usize = 8192;

/// A frame under way. It borrows nothing, so a table of tasks can hold it.
#[derive(Clone, Debug)]
pub struct Job {
    phase: Phase,
    step: usize,
    /// The node that runs, or ran last.
    node: Option<u8>,
    /// The top row of the band.
    top: u32,
    frame: Frame,
    layout: Layout,
    /// Words of the arena that are to be filled before anything else is done, and with what.
    fill: (Range<usize>, u32),
    fuel: u32,
    /// The VM's job, for the one program that runs.
    lanes: Option<mugo_vm::Job>,
}

/// What a job does next.
#[derive(Clone, Copy, Debug)]
enum Phase {
    /// Sets the constants, from this one on.
    Constants(usize),
    /// Begins its step.
    Step,
    Pass,
    /// Picks a batch, and tries this queue first.
    Pick(u16),
    Batch(Batch),
    NextBand,
    Done,
    Failed(Cause),
}

/// What a drawing has to work with in one slice.
pub(crate) struct Context<'a, 'p> {
    /// What the builder has written about it.
    pub detail: &'a [u8],
    /// Its own. It is zeroed before each frame, and lasts through all bands.
    pub scratch: &'a mut [u32],
    /// A word for each pixel of the band, which all drawings of its target share.
    pub depth: &'a mut [u32],
    /// The band's RGBA8 texels, row by row from the top.
    pub colour: &'a [Word],
    /// The band, which has whole rows.
    pub tile: Tile,
    /// Of the whole target.
    pub size: [u32; 2],
    /// The batch: `count` records of `record_words`, which may be 0.
    pub records: &'a [Word],
    pub record_words: usize,
    pub count: u32,
    /// The queue's records that came before the batch in this band.
    pub first: u32,
    /// Whether this is the batch's first slice.
    pub is_new: bool,
    pub lanes: Lanes<'a, 'p>,
}

impl Plan<'_> {
    /// What is at a place that lies in the plan, or in an arena in which a frame has been started.
    #[doc(hidden)]
    pub fn binding<'a>(&'a self, place: Place, arena: &'a mut [u32]) -> Binding<'a> {
        let words = Cell::from_mut(arena).as_slice_of_cells();
        lanes::place(
            Memory {
                tables: &self.tables,
                words,
            },
            &[],
            place,
        )
    }

    /// Starts a frame.
    ///
    /// The arena holds zeros for the first frame, and then what the last one has left: that is the
    /// graph's feedback. It has at least [`arena_words`](Self::arena_words).
    pub fn start(&self, frame: Frame, arena: &mut [u32]) -> Result<Job, LoadError> {
        let layout = self.tables.furnish(frame, arena)?;
        let needed = layout.scratch + self.lane_words(mugo_vm::Plan::min_arena_words);
        if needed > arena.len() {
            return Err(LoadError::ArenaTooSmall {
                needed: needed.saturating_mul(4),
                available: 4 * arena.len(),
            });
        }
        Ok(Job {
            phase: Phase::Constants(0),
            step: 0,
            node: None,
            top: 0,
            frame,
            layout,
            fill: (layout.depth..layout.scratch, 0),
            fuel: DEFAULT_FUEL,
            lanes: None,
        })
    }
}

impl Job {
    /// Limits the loop passes and calls of each wave, in all its programs.
    pub fn set_fuel(&mut self, fuel: u32) {
        self.fuel = fuel;
    }

    /// The band that is being drawn, or has just been finished.
    pub fn tile(&self) -> Tile {
        let [width, height] = self.frame.size;
        Tile {
            x: 0,
            y: self.top,
            width,
            height: self.frame.band_rows.min(height - self.top),
        }
    }

    /// The pixel pass that is about to start, if its pixels may be drawn in any order. A caller with
    /// several cores can draw it by itself, and then [skip](Self::skip_pass) it.
    #[doc(hidden)]
    pub fn next_pass<'p>(&self, plan: &Plan<'p>) -> Option<&'p Node> {
        let is_new = matches!(self.phase, Phase::Pass) && self.lanes.is_none();
        let node = plan.tables.node(self.node.filter(|_| is_new)?)?;
        let call = node.calls.of(plan.tables.calls)?.first()?;
        plan.program(call.program)?.can_regroup().then_some(node)
    }

    /// Goes on as if the [next pass](Self::next_pass) had run.
    #[doc(hidden)]
    pub fn skip_pass(&mut self) {
        if let (Phase::Pass, None) = (self.phase, &self.lanes) {
            self.end_step();
        }
    }

    /// Runs for one slice at most. Slicing never changes a result.
    ///
    /// `bindings` are those of the graph's stub, in order. That of the picture holds one band of
    /// RGBA8, and starts each as zeros. `plan` and `arena` hold the same words as when the job last
    /// ran or was made, though they may have moved. After `Done` or a fault, it gives the same again.
    #[inline(never)] // A caller that is built for size would make all of it slower.
    pub fn run(
        &mut self,
        plan: &Plan<'_>,
        arena: &mut [u32],
        bindings: &[Binding<'_>],
        slice: Slice,
    ) -> Result<Status, Fault> {
        loop {
            match self.advance(plan, arena, bindings, slice) {
                Ok(Status::Pending) if slice == Slice::UNLIMITED => {}
                Ok(status) => return Ok(status),
                Err(cause) => {
                    self.phase = Phase::Failed(cause);
                    let node = self.node.and_then(|node| plan.tables.node(node));
                    let name = node.map_or([0; limits::NAME_BYTES], |node| node.name);
                    return Err(Fault { name, cause });
                }
            }
        }
    }

    /// Runs one slice of one program, or does a bounded piece of the work between programs.
    fn advance(
        &mut self,
        plan: &Plan<'_>,
        arena: &mut [u32],
        outside: &[Binding<'_>],
        slice: Slice,
    ) -> Result<Status, Cause> {
        match self.phase {
            Phase::Done => return Ok(Status::Done),
            Phase::Failed(cause) => return Err(cause),
            _ if self.fill.0.is_empty() => {}
            _ => return self.fill_some(arena).ok_or(Cause::Damaged),
        }
        let parts = Parts::of(arena, self.layout).ok_or(Cause::Damaged)?;
        let memory = Memory {
            tables: &plan.tables,
            words: parts.regions,
        };
        let step = plan.tables.steps.get(self.step);
        match (self.phase, step) {
            (Phase::Constants(first), _) => {
                let next = constants::set(memory, outside, first).ok_or(Cause::Damaged)?;
                let is_last = next >= plan.tables.constants.len();
                self.phase = if is_last {
                    Phase::Step
                } else {
                    Phase::Constants(next)
                };
            }
            (Phase::NextBand, _) => {
                self.top += self.frame.band_rows;
                (self.step, self.phase) = (plan.tables.summary.first_banded as usize, Phase::Step);
            }
            (_, None) => {
                let is_last = self.top + self.frame.band_rows >= self.frame.size[1];
                return Ok(
                    match is_last || plan.tables.summary.picture.space == Space::NONE {
                        true => self.enter(Phase::Done, Status::Done),
                        false => self.enter(Phase::NextBand, Status::TileReady),
                    },
                );
            }
            (Phase::Step, Some(step)) => self.begin(step, memory).ok_or(Cause::Damaged)?,
            (_, Some(step)) => {
                let turn = Turn {
                    plan,
                    memory,
                    outside,
                    slice,
                };
                match self.phase {
                    Phase::Pass => self.pass(&turn, parts.lanes)?,
                    _ => self.work(step, &turn, parts)?,
                }
            }
        }
        Ok(Status::Pending)
    }

    fn enter(&mut self, phase: Phase, status: Status) -> Status {
        self.phase = phase;
        status
    }

    fn fill_some(&mut self, arena: &mut [u32]) -> Option<Status> {
        let (range, value) = &mut self.fill;
        let end = range.end.min(range.start.saturating_add(FILL_WORDS));
        arena.get_mut(range.start..end)?.fill(*value);
        range.start = end;
        Some(Status::Pending)
    }

    fn end_step(&mut self) {
        (self.step, self.phase) = (self.step + 1, Phase::Step);
    }

    fn begin(&mut self, step: &Step, memory: Memory<'_>) -> Option<()> {
        match step.action {
            Action::CLEAR => {
                self.fill = (memory.range(step.index)?, 0);
                self.end_step();
            }
            Action::SWAP => {
                memory.swap(step.index)?;
                self.end_step();
            }
            Action::PASS => {
                self.turn_to(step.index as u8, memory);
                self.phase = Phase::Pass;
            }
            _ => {
                Work::of(step, memory)?.empty()?;
                if step.target.space != Space::NONE {
                    self.fill = (self.layout.regions..self.layout.depth, draw::FAR);
                }
                self.phase = Phase::Pick(step.queues.first as u16);
            }
        }
        Some(())
    }

    /// Counts the start of a node.
    fn turn_to(&mut self, node: u8, memory: Memory<'_>) {
        let switches = self.node.replace(node).is_some_and(|last| last != node);
        memory.count(node, Tally::Batches, 1);
        memory.count(node, Tally::Switches, switches.into());
    }

    /// The size of what a node draws in, and the part of that which is in memory.
    fn canvas(&self, node: &Node, target: &Binding<'_>) -> ([u32; 2], Tile) {
        if node.target.space == Space::OUTSIDE {
            return (self.frame.size, self.tile());
        }
        let (size @ [width, height], _) = target.shape();
        (
            size,
            Tile {
                x: 0,
                y: 0,
                width,
                height,
            },
        )
    }

    fn pass(&mut self, turn: &Turn<'_, '_>, arena: &mut [u32]) -> Result<(), Cause> {
        let node = self.node.and_then(|node| turn.memory.tables.node(node));
        let node = node.ok_or(Cause::Damaged)?;
        let (size, tile) = self.canvas(node, &turn.place(node.target));
        let [across, down] = node.extent.within(self.frame.size);
        let mut lanes = Lanes::new(turn, node, None, arena, &mut self.lanes, self.fuel);
        if !lanes.is_busy() {
            let [x, y, z] = node.group.map(|side| u32::from(side).max(1));
            match node.launch {
                Launch::PIXELS => {
                    let rows = tile.y..tile.y + tile.height;
                    lanes.draw(0, Canvas::grid(size[0], size[1]).rows(rows))?;
                }
                _ => lanes.dispatch(0, [across.div_ceil(x), down.div_ceil(y), z])?,
            }
        }
        if lanes.run_as_bound()? {
            self.end_step();
        }
        Ok(())
    }

    fn work(&mut self, step: &Step, turn: &Turn<'_, '_>, parts: Parts<'_>) -> Result<(), Cause> {
        let work = Work::of(step, turn.memory).ok_or(Cause::Damaged)?;
        let (batch, is_new) = match self.phase {
            Phase::Batch(batch) => (batch, false),
            Phase::Pick(favourite) if let Some(batch) = work.pick(favourite)? => (batch, true),
            _ => {
                self.end_step();
                return Ok(());
            }
        };
        let view = work.view(batch).ok_or(Cause::Damaged)?;
        let node = view.node;
        if is_new {
            self.turn_to(view.queue.node, turn.memory);
            self.phase = Phase::Batch(batch);
            view.clear_packets();
        }
        let is_done = if node.launch == Launch::DRAWING {
            let target = turn.place(node.target);
            let ((size, tile), scratch) = (self.canvas(node, &target), node.scratch);
            let pixels = tile.width as usize * tile.height as usize;
            let scratch = parts.scratch.get_mut(scratch.first as usize..);
            let scratch = scratch.and_then(|rest| rest.get_mut(..node.scratch.len as usize));
            let colour = target
                .cells()
                .get(..pixels)
                .filter(|_| target.shape().1 == Format::Rgba8);
            draw::advance(&mut Context {
                detail: node
                    .detail
                    .of(turn.memory.tables.details)
                    .ok_or(Cause::Damaged)?,
                scratch: scratch.ok_or(Cause::Damaged)?,
                depth: parts.depth.get_mut(..pixels).ok_or(Cause::Damaged)?,
                colour: colour.ok_or(Cause::Damaged)?,
                tile,
                size,
                records: view.records,
                record_words: node.record_words.into(),
                count: batch.count,
                first: view.taken(),
                is_new,
                lanes: Lanes::new(
                    turn,
                    node,
                    Some(&view),
                    parts.lanes,
                    &mut self.lanes,
                    self.fuel,
                ),
            })?
        } else {
            let mut lanes = Lanes::new(
                turn,
                node,
                Some(&view),
                parts.lanes,
                &mut self.lanes,
                self.fuel,
            );
            if is_new {
                lanes.dispatch(0, view.groups()?)?;
            }
            lanes.run_as_bound()?
        };
        if is_done {
            work.deliver(&view)?;
            (self.phase, self.lanes) = (Phase::Pick(batch.queue), None);
        }
        Ok(())
    }
}

/// An arena, divided.
struct Parts<'a> {
    regions: &'a [Word],
    depth: &'a mut [u32],
    scratch: &'a mut [u32],
    lanes: &'a mut [u32],
}

impl<'a> Parts<'a> {
    fn of(arena: &'a mut [u32], layout: Layout) -> Option<Self> {
        let (rest, lanes) = arena.split_at_mut_checked(layout.scratch)?;
        let (rest, scratch) = rest.split_at_mut_checked(layout.depth)?;
        let (regions, depth) = rest.split_at_mut_checked(layout.regions)?;
        Some(Self {
            regions: Cell::from_mut(regions).as_slice_of_cells(),
            depth,
            scratch,
            lanes,
        })
    }
}

/// What a job has borrowed for one slice, and only reads or shares.
pub(crate) struct Turn<'a, 'p> {
    plan: &'a Plan<'p>,
    memory: Memory<'a>,
    outside: &'a [Binding<'a>],
    slice: Slice,
}
