//! From the primitives of a batch to a queue of fragments, and from their colours to the band.
//!
//! A fragment is tested against the depth at once, and if it passes it is queued with all that the
//! pixel program reads. So waves are full however small the triangles are, and a fragment outlasts
//! its vertices. Colours reach the band in the order of their primitives.
//!
//! [`scan`] fills the queue, [`inputs`] interpolates, and [`colours`] empties it.

mod colours;
mod inputs;
mod scan;

pub(super) use scan::Progress;

use super::detail::{BATCH, GRID_WIDTH};
use super::{DepthTest, Detail, Input};
use crate::arena::Word;
use crate::raster::Sample;
use bytemuck::{Pod, Zeroable};
use core::ops::Range;

/// The rows of the picture that are in memory.
pub(super) struct Band<'a> {
    pub size: [u32; 2],
    pub rows: Range<u32>,
    pub depth: &'a mut [u32],
    pub colour: &'a [Word],
}

impl Band<'_> {
    #[inline(always)]
    fn pixel(&self, column: u32, row: u32) -> usize {
        ((row - self.rows.start) * self.size[0] + column) as usize
    }
}

/// A drawing's queue of fragments, as it is borrowed for a slice.
pub(super) struct Queue<'a, 'b> {
    detail: &'a Detail,
    inputs: &'a [Input],
    band: &'a mut Band<'b>,
    fragments: &'a mut Fragments,
    /// The test of a fragment as it is queued.
    test: DepthRule,
}

/// The fragments in the queue, but for their inputs.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Fragments {
    pub count: u32,
    /// One more than each one's place in the band, or 0 if it is not to be drawn; and its depth.
    pub heads: [[u32; BATCH]; 2],
    spots: [Spot; BATCH],
}

/// Where a fragment is, on its primitive and in the picture.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Spot {
    weights: [f32; 2],
    inverse_w: f32,
    pixel: [u16; 2],
}

impl Fragments {
    #[inline(always)]
    fn put(&mut self, number: usize, tag: usize, sample: &Sample, [column, row]: [u32; 2]) {
        let (number, (weights, inverse_w)) = (number % BATCH, sample.weights());
        self.heads[0][number] = tag as u32;
        self.heads[1][number] = sample.depth().to_bits();
        let pixel = [column as u16, row as u16];
        self.spots[number] = Spot {
            weights,
            inverse_w,
            pixel,
        };
    }
}

#[derive(Clone, Copy)]
struct DepthRule {
    /// How much further away than what is there a fragment may be, and 1 more.
    slack: u32,
    writes: bool,
}

impl DepthRule {
    #[inline(always)]
    fn passes(self, depth: u32, nearest: &mut u32) -> bool {
        let passes = depth < nearest.saturating_add(self.slack);
        if passes && self.writes {
            *nearest = depth;
        }
        passes
    }
}

impl<'a, 'b> Queue<'a, 'b> {
    pub fn new(
        detail: &'a Detail,
        inputs: &'a [Input],
        band: &'a mut Band<'b>,
        fragments: &'a mut Fragments,
    ) -> Self {
        let test = DepthRule {
            slack: match detail.depth_test {
                DepthTest::Less => 0,
                DepthTest::LessOrEqual => 1,
                DepthTest::Always => u32::MAX,
            },
            writes: detail.writes_depth && !detail.may_discard(),
        };
        Self {
            detail,
            inputs,
            band,
            fragments,
            test,
        }
    }

    pub fn is_full(&self) -> bool {
        self.fragments.count as usize >= BATCH
    }

    /// Makes the queue ready for the pixel program, and gives the rows of the grid that it needs.
    pub fn close(&mut self) -> u32 {
        let count = (self.fragments.count as usize).min(BATCH);
        self.fragments.heads[0][count..].fill(0);
        let rows_together = 1 + usize::from(self.detail.needs_quads);
        (count.next_multiple_of(rows_together * GRID_WIDTH) / GRID_WIDTH) as u32
    }
}
