//! How an arena is divided.
//!
//! ```text
//! | frame | a Home for each region | a Ring for each queue | a Tally for each node | regions
//! | depth | the drawings' scratch | the VM's arena |
//! ```
//!
//! A graph is built for no size of picture, so regions get their homes as the first frame begins.

use crate::format::{Region, Space, Tables};
use core::cell::Cell;
use core::ops::Range;
use mugo_isa::{Format, limits};
use mugo_vm::{Binding, Limit, LoadError};

/// A word of the arena. Regions overlap, and a node may bind one twice.
pub(crate) type Word = Cell<u32>;

/// The size of a picture, and how much of it is in memory at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub(crate) size: [u32; 2],
    pub(crate) band_rows: u32,
}

impl Frame {
    /// A band's height is a multiple of this, unless it is the last.
    pub const LEAST_ROWS: u32 = 8;

    /// A picture, as one band. Any size will do for a graph that draws none.
    pub const fn new(width: u32, height: u32) -> Self {
        Self {
            size: [width, height],
            band_rows: height,
        }
    }

    /// In bands of whole rows, and at most this many pixels or else [the least](Self::LEAST_ROWS).
    /// The job stops after each. Their height never changes a picture.
    #[must_use]
    pub fn in_bands_of(self, pixels: u32) -> Self {
        let ([width, height], least) = (self.size, Self::LEAST_ROWS);
        let band_rows = match pixels / width.max(1) {
            rows if rows >= height => height,
            rows => (rows / least * least).max(least).min(height),
        };
        Self { band_rows, ..self }
    }

    /// The pixels of a band, which the picture's binding must have room for.
    pub fn band_pixels(&self) -> usize {
        (self.size[0] as usize).saturating_mul(self.band_rows as usize)
    }
}

/// What one node has done in a frame, over all its levels and all bands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// The records that it has taken.
    pub records: u32,
    /// The times that it was started.
    pub batches: u32,
    /// Those of them that came after another node's.
    pub switches: u32,
    /// The times that it had records, and had to wait for room in a queue.
    pub stalls: u32,
}

/// The fields of [`Counts`], in the arena.
#[derive(Clone, Copy)]
pub(crate) enum Tally {
    Records,
    Batches,
    Switches,
    Stalls,
}

const FRAME_WORDS: usize = 3;
const TALLY_WORDS: usize = 4;
/// Where a region is, where its second copy is, its words, and its sides.
type Home = [Word; 4];
/// The words of a queue's state.
pub(crate) const RING_WORDS: usize = 5;

/// Where the parts of an arena end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub regions: usize,
    pub depth: usize,
    pub scratch: usize,
}

fn area([width, height]: [u32; 2]) -> usize {
    (width as usize).saturating_mul(height as usize)
}

impl Region {
    /// The words of one copy.
    pub fn words_within(&self, frame: Frame) -> usize {
        area(self.extent.within(frame.size)).saturating_mul(self.words as usize)
    }
}

impl Tables<'_> {
    /// The words of arena that are the graph's own: its images, buffers and queues, and what it
    /// draws with. They are the same on every target.
    pub fn memory_words(&self, frame: Frame) -> usize {
        self.layout(frame, &mut |_, _| {}).scratch
    }

    /// Whether it has a node that draws triangles, which it does anew for each band.
    pub fn has_drawings(&self) -> bool {
        self.steps
            .iter()
            .any(|step| step.target.space != Space::NONE)
    }

    /// What a node has done in the frame that last ran in an arena.
    pub(crate) fn counts(&self, node: usize, arena: &[u32]) -> Option<Counts> {
        let tallies = arena.get(self.tallies())?.as_chunks().0;
        let [records, batches, switches, stalls] = *tallies.get(node)?;
        Some(Counts {
            records,
            batches,
            switches,
            stalls,
        })
    }

    fn rings(&self) -> usize {
        FRAME_WORDS + size_of::<Home>() / 4 * self.regions.len()
    }

    fn tallies(&self) -> Range<usize> {
        let start = self.rings() + RING_WORDS * self.queues.len();
        start..start + TALLY_WORDS * self.nodes.len()
    }

    /// Divides an arena, and tells `settle` where each region starts.
    fn layout(&self, frame: Frame, settle: &mut dyn FnMut(&Region, usize)) -> Layout {
        let (mut start, mut regions) = (self.tallies().end, self.tallies().end);
        for region in self.regions {
            if region.reuses == 0 {
                start = regions;
            }
            settle(region, start);
            let copies = 1 + usize::from(region.is_double);
            let words = region.words_within(frame).saturating_mul(copies);
            regions = regions.max(start.saturating_add(words));
        }
        let mut depth = 0;
        for step in self.steps {
            let region = self.regions.get(usize::from(step.target.index));
            depth = depth.max(match (step.target.space, region) {
                (Space::OUTSIDE, _) => frame.band_pixels(),
                (Space::REGION, Some(image)) => area(image.extent.within(frame.size)),
                _ => 0,
            });
        }
        let ends = self
            .nodes
            .iter()
            .map(|it| it.scratch.first.saturating_add(it.scratch.len));
        let depth = regions.saturating_add(depth);
        Layout {
            regions,
            depth,
            scratch: depth.saturating_add(ends.max().unwrap_or(0) as usize),
        }
    }

    /// Readies an arena for a frame. What its regions hold stays, if the last frame was alike.
    pub(crate) fn furnish(&self, frame: Frame, arena: &mut [u32]) -> Result<Layout, LoadError> {
        let side = |[width, height]: [u32; 2]| width.max(height);
        let mut found = side(frame.size);
        let layout = self.layout(frame, &mut |region, _| {
            found = found.max(side(region.extent.within(frame.size)));
        });
        if found > limits::IMAGE_SIDE {
            let limit = Limit::ImageSide;
            return Err(LoadError::Limit { limit, found });
        }
        // Homes hold offsets as words.
        let available = arena.len().min(u32::MAX as usize);
        if layout.scratch > available {
            return Err(LoadError::ArenaTooSmall {
                needed: layout.scratch.saturating_mul(4),
                available: available.saturating_mul(4),
            });
        }
        arena[self.tallies()].fill(0);
        let (last, homes) = arena.split_at_mut(FRAME_WORDS);
        let this = [frame.size[0], frame.size[1], !frame.band_rows];
        if last != this {
            last.copy_from_slice(&this);
            let mut homes = homes.as_chunks_mut().0.iter_mut();
            self.layout(frame, &mut |region, start| {
                let (start, words) = (start as u32, region.words_within(frame) as u32);
                let [width, height] = region.extent.within(frame.size);
                if let Some(home) = homes.next() {
                    *home = [start, start + words, words, width | height << 16];
                }
            });
        }
        Ok(layout)
    }
}

/// An arena up to the end of its regions.
#[derive(Clone, Copy)]
pub(crate) struct Memory<'a> {
    pub tables: &'a Tables<'a>,
    pub words: &'a [Word],
}

impl<'a> Memory<'a> {
    fn row<const N: usize>(self, table: usize, index: usize) -> Option<&'a [Word; N]> {
        self.words.get(table + N * index..)?.first_chunk()
    }

    fn home(self, region: u16) -> Option<&'a Home> {
        self.row(FRAME_WORDS, region.into())
    }

    pub fn ring(self, queue: u16) -> Option<&'a [Word; RING_WORDS]> {
        self.row(self.tables.rings(), queue.into())
    }

    pub fn count(self, node: u8, tally: Tally, more: u32) {
        if let Some(row) = self.row::<TALLY_WORDS>(self.tables.tallies().start, node.into()) {
            row[tally as usize].update(|count| count.saturating_add(more));
        }
    }

    /// Where a region is in the arena.
    pub fn range(self, region: u16) -> Option<Range<usize>> {
        let [start, _, words, _] = self.home(region)?;
        Some(start.get() as usize..start.get().checked_add(words.get())? as usize)
    }

    pub fn region(self, region: u16) -> Option<&'a [Word]> {
        self.words.get(self.range(region)?)
    }

    pub fn swap(self, region: u16) -> Option<()> {
        let [first, second, ..] = self.home(region)?;
        first.set(second.replace(first.get()));
        Some(())
    }

    /// The first or the second copy of a region, in its shape.
    pub fn binding(self, region: u16, is_second: bool) -> Option<Binding<'a>> {
        let home @ [.., words, sides] = self.home(region)?;
        let start = home[usize::from(is_second)].get() as usize;
        let words = self.words.get(start..)?.get(..words.get() as usize)?;
        let format = self.tables.regions.get(usize::from(region))?.format;
        let format = *Format::ALL.get(usize::from(format))?;
        Some(Binding::shared(words).image(sides.get() & 0xffff, sides.get() >> 16, format))
    }
}
