//! From the primitives of a batch to a queue of fragments, and from their colours to the band.
//!
//! A fragment is tested against the depth at once, and if it passes it is queued with all that the
//! pixel program reads. So waves are full however small the triangles are, and a fragment outlasts
//! its vertices. Colours reach the band in the order of their primitives.
//!
//! [`scan`] fills the queue, and [`inputs`] interpolates.

mod inputs;
mod scan;

pub(super) use scan::Progress;

use super::detail::{Areas, BATCH, GRID_WIDTH};
use super::{Blend, DepthTest, Detail, Input};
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

    /// Puts the colours that the pixel program has given into the band.
    #[inline(never)]
    pub fn empty(&mut self, areas: &mut Areas<'_>) {
        let ([tags, depths], count) = (&self.fragments.heads, self.fragments.count as usize);
        let (needs_quads, blend) = (self.detail.needs_quads, self.detail.blend);
        let late = DepthRule {
            writes: self.detail.writes_depth,
            ..self.test
        };
        let Some(colours) = areas.colours.first_chunk::<BATCH>() else {
            return;
        };
        for number in 0..count.min(BATCH) {
            let place = if needs_quads {
                place_of_quad(number)
            } else {
                number
            };
            let pixel = (tags[number] as usize).wrapping_sub(1);
            // There are marks only if the program may discard.
            let is_kept = areas.marks.get(place).is_none_or(|&mark| {
                let nearest = self.band.depth.get_mut(pixel).filter(|_| mark != 0);
                nearest.is_some_and(|nearest| late.passes(depths[number], nearest))
            });
            if let Some(texel) = self.band.colour.get(pixel).filter(|_| is_kept) {
                texel.set(match (blend, colours[place % BATCH]) {
                    (Blend::None, colour) => colour,
                    (_, colour) => blended(blend, colour, texel.get()),
                });
            }
        }
        areas.marks.fill(0);
        self.fragments.count = 0;
    }
}

/// Where in the pixel program's grid a fragment lies, if each four form a quad.
fn place_of_quad(number: usize) -> usize {
    let (quad, across) = (number / 4, GRID_WIDTH / 2);
    (quad / across * 2 + number / 2 % 2) * GRID_WIDTH + quad % across * 2 + number % 2
}

#[inline(never)]
fn blended(blend: Blend, new: u32, old: u32) -> u32 {
    let (above, below) = (new.to_le_bytes(), old.to_le_bytes());
    let alpha = u32::from(above[3]);
    let over = |above: u8, below: u8| {
        ((u32::from(above) * alpha + u32::from(below) * (255 - alpha) + 127) / 255) as u8
    };
    u32::from_le_bytes(match blend {
        Blend::None => above,
        Blend::Alpha => [0, 1, 2, 3].map(|n| over(if n < 3 { above[n] } else { 255 }, below[n])),
        Blend::Add => [0, 1, 2, 3].map(|n| above[n].saturating_add(below[n])),
    })
}
