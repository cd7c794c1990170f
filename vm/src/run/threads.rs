//! Which threads the current wave holds, and which come next.

use super::{Canvas, Tile};
use crate::plan::{Field, Plan, Trait};
use crate::rows::Word;
use mugo_isa::{Axis, Id};

#[derive(Clone, Debug)]
#[repr(C)] // An engine may read the first three fields, and turn to the next wave.
pub(crate) struct Threads {
    /// The wave's number in its group.
    pub wave: u32,
    /// The wave's first group, or its block's top left pixel.
    pub at: [u32; 3],
    /// The dispatch in groups, or the picture in pixels.
    pub extent: [u32; 3],
    pub lanes: u32,
    /// The size of a group, and its threads.
    group: [u32; 3],
    group_threads: u32,
    groups_per_wave: u32,
    /// Every wave has a thread in each of its lanes.
    are_full: bool,
    pub all_lanes: u64,
    /// Of a draw.
    pub canvas: Option<Canvas>,
    pub tile: Tile,
}

/// The size of a digit that never wraps.
const ENDLESS: u32 = 1 << 31;

/// Counts on, x fastest, and says whether there is such a group.
fn next_group(at: &mut [u32; 3], extent: &[u32; 3]) -> bool {
    for (place, &end) in at.iter_mut().zip(extent) {
        *place += 1;
        if *place < end {
            return true;
        }
        *place = 0;
    }
    false
}

impl Threads {
    pub fn groups(plan: &Plan<'_>, extent: [u32; 3]) -> Self {
        let (lanes, group_threads) = (plan.get(Field::Lanes), plan.group_threads().max(1));
        Self {
            lanes,
            extent,
            at: [0; 3],
            wave: 0,
            group: plan.group(),
            group_threads,
            groups_per_wave: if plan.has(Trait::SharesWaves) {
                (lanes / group_threads).max(1)
            } else {
                1
            },
            are_full: group_threads & (lanes - 1) == 0,
            all_lanes: u64::MAX.wrapping_shr(64 - lanes),
            canvas: None,
            tile: Tile::default(),
        }
    }

    pub fn pixels(canvas: Canvas, lanes: u32) -> Self {
        let tile = canvas.first_tile(lanes);
        Self {
            lanes,
            extent: [canvas.extent[0], canvas.extent[1], 1],
            at: [tile.x, tile.y, 0],
            wave: 0,
            group: [1; 3],
            group_threads: 1,
            groups_per_wave: 1,
            are_full: false,
            all_lanes: u64::MAX.wrapping_shr(64 - lanes),
            canvas: Some(canvas),
            tile,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.canvas
            .map_or(self.extent.contains(&0), |canvas| canvas.pixels() == 0)
    }

    /// The waves of a group if every one of them is full, or else 0.
    pub fn full_waves(&self) -> u32 {
        u32::from(self.are_full) * (self.group_threads >> (self.lanes.trailing_zeros() % 32))
    }

    pub fn is_first(&self) -> bool {
        self.at[0] | self.at[1] | self.at[2] | self.wave == 0
    }

    /// Turns to the group's next wave, or else back to its first.
    pub fn next_wave(&mut self) -> bool {
        let more = (self.wave + 1) * self.lanes < self.group_threads;
        self.wave = if more { self.wave + 1 } else { 0 };
        more
    }

    /// Turns to the next group of the dispatch or block of the tile, if there is one.
    pub fn next_group(&mut self) -> bool {
        let Some(canvas) = &self.canvas else {
            return (0..self.groups_per_wave).all(|_| next_group(&mut self.at, &self.extent));
        };
        let ([width, height], [x, y, _], tile) =
            (canvas.block(self.lanes), &mut self.at, self.tile);
        *x += width;
        if *x >= tile.x + tile.width {
            (*x, *y) = (tile.x, *y + height);
        }
        *y < tile.y + tile.height
    }

    pub fn tile_after(&self) -> Option<Tile> {
        self.canvas?.tile_after(self.tile, self.lanes)
    }

    pub fn start_tile(&mut self, tile: Tile) {
        (self.tile, self.at) = (tile, [tile.x, tile.y, 0]);
    }

    /// The lanes that have a thread.
    #[inline(always)]
    pub fn present(&self) -> u64 {
        match self.are_full {
            true => self.all_lanes,
            false => self.count_present(),
        }
    }

    #[inline(never)]
    fn count_present(&self) -> u64 {
        let mut count = self.lanes;
        if let Some(canvas) = &self.canvas {
            let columns = self.tile.x + self.tile.width - self.at[0];
            let rows = self.tile.y + self.tile.height - self.at[1];
            let inside = |lane: usize| {
                let [column, row] = canvas.place(lane);
                column < columns && row < rows
            };
            // The last lane is the block's bottom right.
            if !inside(count as usize - 1) {
                return (0..count as usize)
                    .rfold(0, |mask, lane| mask << 1 | u64::from(inside(lane)));
            }
        } else {
            let mut at = self.at;
            let more = (1..self.groups_per_wave).take_while(|_| next_group(&mut at, &self.extent));
            let threads = (1 + more.count() as u32) * self.group_threads;
            count = count.min(threads - self.wave * self.lanes);
        }
        u64::MAX.wrapping_shr(64 - count)
    }

    /// Writes an id for every lane.
    pub fn write_id(&self, id: Id, row: &[Word]) {
        let (mut at, mut rest, mut first) = (self.at, row, self.wave * self.lanes);
        let mut length = if self.groups_per_wave > 1 {
            self.group_threads
        } else {
            self.lanes
        };
        match (id, &self.canvas) {
            (Id::Global(axis), Some(canvas)) if !canvas.is_points => {
                return self.write_places(axis, row, false);
            }
            (Id::Lane, _) => (first, length) = (0, self.lanes),
            _ => {}
        }
        // Each group that the wave holds is a run of lanes.
        while let Some(run) = rest.split_off(..length as usize) {
            let (base, period, size) = match id {
                Id::Global(Axis::X) if self.canvas.is_some() => (at[0], 1, ENDLESS),
                Id::Local(axis) | Id::Global(axis) => {
                    let [x, y, z] = self.group;
                    let (origin, period, size) = match axis {
                        Axis::X => (at[0], 1, x),
                        Axis::Y => (at[1], x, y),
                        Axis::Z => (at[2], x * y, z),
                    };
                    let is_global = matches!(id, Id::Global(_));
                    (if is_global { origin * size } else { 0 }, period, size)
                }
                Id::Group(Axis::X) => (at[0], 1, 1),
                Id::Group(Axis::Y) => (at[1], 1, 1),
                Id::Group(Axis::Z) => (at[2], 1, 1),
                Id::Wave => (self.wave, 1, 1),
                _ => (0, 1, ENDLESS),
            };
            count(run, base, first, period, size);
            if rest.is_empty() || !next_group(&mut at, &self.extent) {
                return;
            }
        }
    }

    /// Writes each pixel's place along an axis, or else its centre as a float.
    #[inline(never)]
    pub fn write_places(&self, axis: Axis, row: &[Word], is_centre: bool) {
        let (origin, is_across) = (self.at[axis as usize], axis == Axis::X);
        for (quad, [a, b, c, d]) in (0..).zip(row.as_chunks().0) {
            // Every other bit of its number counts along the axis.
            let bits: u32 = quad >> u32::from(!is_across);
            let place = origin + 2 * (bits & 1) + (bits & 4);
            let [first, second] = match axis {
                _ if is_centre => centres(place),
                Axis::Z => [0, 0],
                _ => [place, place + 1],
            };
            a.set(first);
            b.set(if is_across { second } else { first });
            c.set(if is_across { first } else { second });
            d.set(second);
        }
    }
}

/// The centres of the pixel at an even place and of the next, as floats.
#[inline(always)]
fn centres(place: u32) -> [u32; 2] {
    // The first is half of 2n + 1, and halving is a step down in the exponent.
    let first = ((2 * place + 1) as i32 as f32).to_bits() - (1 << 23);
    // The second has the same exponent, but for 1.5 after 0.5. So no FPU is needed to add 1.
    let one = 1_u32.wrapping_shl(150_u32.wrapping_sub(first >> 23));
    [first, first + one.min(3 << 22)]
}

/// Writes `base + index / period % size` for the indices from `first` up.
#[inline]
fn count(row: &[Word], base: u32, first: u32, period: u32, size: u32) {
    let (quads, rest) = row.as_chunks();
    // Nearly all groups have sides that are powers of two.
    if (crate::arch::INLINES_DECODING || crate::arch::RUNS_GENERAL)
        && rest.is_empty()
        && period & period.wrapping_sub(1) | size & size.wrapping_sub(1) == 0
    {
        let (shift, mask, mut index) = (period.trailing_zeros(), size.wrapping_sub(1), first);
        let mut next = || {
            index += 1;
            base + ((index - 1).wrapping_shr(shift) & mask)
        };
        for [a, b, c, d] in quads {
            a.set(next());
            b.set(next());
            c.set(next());
            d.set(next());
        }
    } else {
        for (index, word) in (first..ENDLESS).zip(row) {
            word.set(base + index / period.max(1) % size.max(1));
        }
    }
}
