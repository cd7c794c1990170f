//! Walks the pixels of a batch's primitives, and queues those that pass the depth test.

use super::Queue;
use super::inputs::Shared;
use crate::draw::Stage;
use crate::draw::bounds::Rows;
use crate::draw::detail::{Areas, BATCH};
use crate::raster::{Corners, Primitive, Triangle, Vertex, Viewport};
use bytemuck::{Pod, Zeroable};
use core::ops::Range;

/// What is done between two pauses, in units of about one pixel with few inputs.
const WORK: usize = match cfg!(all(target_os = "none", not(target_abi = "eabihf"))) {
    true => 192,
    false => 1024,
};
const PRIMITIVE_WORK: i32 = 4;
const CLIPPING_WORK: i32 = 48;
const ROW_WORK: i32 = 3;

/// How far a batch has been drawn. Zeros are its start.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(in crate::draw) struct Progress {
    primitive: u32,
    part: u32,
    row: u32,
    column: u32,
    /// Those that its primitives reach so far, in any band.
    pub rows: Rows,
}

impl Queue<'_, '_> {
    /// Draws so many primitives, from the one with this number, until the queue is full or it is
    /// time to pause. Returns whether it has come to their end.
    #[inline(never)] // Its callers are optimised for size alone.
    pub fn fill(
        &mut self,
        areas: &mut Areas<'_>,
        at: &mut Progress,
        [first, count]: [u32; 2],
    ) -> bool {
        let (detail, [width, height]) = (self.detail, self.band.size);
        let (viewport, corners) = (Viewport::new(width, height), detail.corners());
        let projected: &[Vertex] = bytemuck::try_cast_slice(areas.threads).unwrap_or_default();
        let (words, all) = (usize::from(detail.vertex_words), &*areas.vertices);
        let vertex = |number: u8| {
            let words = all.get(usize::from(number) * words..)?.get(..words)?;
            let position: &[f32; 4] = bytemuck::cast_ref(words.first_chunk::<4>()?);
            Some((words, position, projected.get(usize::from(number))?))
        };
        // The first band has to note the rows of every primitive.
        let wanted = match self.band.rows.start {
            0 => 0..height,
            _ => self.band.rows.clone(),
        };
        let mut work = (WORK / (1 + self.inputs.len() / 8)).max(1) as i32;
        while at.primitive < count
            && let Some(numbers) = areas.primitives.get(at.primitive as usize)
            && let [a, b, c, _] = numbers.to_le_bytes()
            && let (Some(a), Some(b), Some(c)) = (vertex(a), vertex(b), vertex(c))
        {
            if work <= 0 {
                return false;
            }
            let primitive = Primitive::new([a.1, b.1, c.1], [a.2, b.2, c.2], corners);
            if primitive.misses(&wanted) {
                (at.primitive, work) = (at.primitive + 1, work - 1);
                continue;
            }
            let (part, is_last) = primitive.part(&viewport, detail.cull, at.part);
            if let Some(part) = part
                && let Some(reach) = self.reach(&part, &mut at.rows)
            {
                let before = self.fragments.count as usize;
                let is_done = self.scan(&part.set_up(), reach, at, &mut work);
                let queued = before..self.fragments.count as usize;
                let shared = Shared {
                    vertices: [a.0, b.0, c.0],
                    is_front: !part.is_culled(detail.back),
                    number: match detail.has(Stage::Domain) {
                        true => first,
                        false => first.wrapping_add(at.primitive),
                    },
                };
                if !queued.is_empty() {
                    self.interpolate(areas.inputs, queued, &shared);
                }
                if !is_done {
                    return false;
                }
            }
            work -= match primitive.is_plain() {
                true => PRIMITIVE_WORK,
                false => CLIPPING_WORK,
            };
            (at.primitive, at.part) = match is_last {
                true => (at.primitive + 1, 0),
                false => (at.primitive, at.part + 1),
            };
        }
        true
    }

    /// The columns and rows of the band that a triangle may cover. Notes its rows of the picture.
    #[inline]
    fn reach(&self, part: &Corners, noted: &mut Rows) -> Option<[Range<u32>; 2]> {
        let [width, height] = self.band.size;
        let (columns, rows) = (part.columns(width), part.rows(height));
        if columns.is_empty() || rows.is_empty() {
            return None;
        }
        noted.add(Rows::new(&rows));
        let rows = rows.start.max(self.band.rows.start)..rows.end.min(self.band.rows.end);
        (!rows.is_empty()).then_some([columns, rows])
    }

    /// Queues the triangle's pixels that pass. Returns whether it has come to their end.
    #[inline(never)]
    fn scan(
        &mut self,
        triangle: &Triangle,
        [columns, rows]: [Range<u32>; 2],
        at: &mut Progress,
        work: &mut i32,
    ) -> bool {
        // With derivatives, pixels go in quads that start at even places.
        let odd = u32::from(self.detail.needs_quads);
        let mut row = at.row.max(rows.start & !odd);
        while row < rows.end {
            let left = match odd {
                _ if *work <= 0 => Some(at.column),
                0 => self.add_pixels(
                    triangle,
                    row,
                    triangle.span(row, columns.clone()),
                    at.column,
                    work,
                ),
                _ => self.add_quads(triangle, row, [&columns, &rows], at.column, work),
            };
            if let Some(column) = left {
                (at.row, at.column) = (row, column);
                return false;
            }
            (row, at.column, *work) = (row + 1 + odd, 0, *work - ROW_WORK);
        }
        at.row = 0;
        true
    }

    /// Takes a span from a column on, and gives the first column that is left, if any is.
    #[inline(always)]
    fn add_pixels(
        &mut self,
        triangle: &Triangle,
        row: u32,
        span: Range<u32>,
        from: u32,
        work: &mut i32,
    ) -> Option<u32> {
        let start = span.start.max(from);
        if start >= span.end {
            return None;
        }
        let (end, first) = (
            span.end.min(start + *work as u32),
            triangle.sample(span.start, row),
        );
        let (test, mut count) = (self.test, self.fragments.count as usize);
        let mut pixel = self.band.pixel(start, row);
        let depths = self
            .band
            .depth
            .get_mut(pixel..pixel + (end - start) as usize)?;
        let mut column = start;
        for nearest in depths {
            if count >= BATCH {
                break;
            }
            let sample = triangle.further(&first, column - span.start);
            if test.passes(sample.depth().to_bits(), nearest) {
                self.fragments.put(count, pixel + 1, &sample, [column, row]);
                count += 1;
            }
            (column, pixel) = (column + 1, pixel + 1);
        }
        (self.fragments.count, *work) = (count as u32, *work - (column - start) as i32);
        (column < span.end).then_some(column)
    }

    /// The same for two rows.
    #[inline(never)]
    fn add_quads(
        &mut self,
        triangle: &Triangle,
        top: u32,
        [columns, rows]: [&Range<u32>; 2],
        from: u32,
        work: &mut i32,
    ) -> Option<u32> {
        let spans = [top, top + 1].map(|row| match rows.contains(&row) {
            true => triangle.span(row, columns.clone()),
            false => 0..0,
        });
        let covered = spans.iter().filter(|span| !span.is_empty());
        let start = covered.clone().map(|span| span.start).min()? & !1;
        let end = covered.map(|span| span.end).max()?;
        let firsts = [top, top + 1].map(|row| triangle.sample(start, row));
        for left in (start.max(from)..end).step_by(2) {
            if self.is_full() || *work <= 0 {
                return Some(left);
            }
            // A quad is written in any case, and counts only if one of its pixels is to be drawn.
            let mut is_wanted = false;
            for corner in 0..4 {
                let (column, row) = (left + corner as u32 % 2, top + corner as u32 / 2);
                let sample = triangle.further(&firsts[corner / 2], column - start);
                let (pixel, depth) = (self.band.pixel(column, row), sample.depth().to_bits());
                let passes = spans[corner / 2].contains(&column)
                    && (self.band.depth.get_mut(pixel))
                        .is_some_and(|it| self.test.passes(depth, it));
                let (number, tag) = (
                    self.fragments.count as usize + corner,
                    if passes { pixel + 1 } else { 0 },
                );
                self.fragments.put(number, tag, &sample, [column, row]);
                is_wanted |= passes;
            }
            self.fragments.count += 4 * u32::from(is_wanted);
            *work -= 8;
        }
        None
    }
}
