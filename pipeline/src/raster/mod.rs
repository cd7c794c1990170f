//! The rasteriser: finds the pixels that a triangle, a line or a point covers.
//!
//! 1. A [`Viewport`] projects each position once, to a [`Vertex`].
//! 2. A [`Primitive`] is culled, clipped if it must be, and so becomes a few triangles.
//! 3. A [`Triangle`] gives the span that it covers in any row, and a [`Sample`] at any pixel.
//!
//! Clip space is Direct3D's: y goes up, and z from 0 to w. Corners are snapped to 1/256 of a pixel,
//! and from there on coverage is exact. No answer depends on those that were asked for before.
//! So a picture can be drawn in tiles of any size, with a pause anywhere.
//!
//! ```
//! use mugo_pipeline::internal::raster::{Cull, Primitive, Viewport};
//!
//! let viewport = Viewport::new(4, 4);
//! let positions = [[-1.0, -1.0, 0.5, 1.0], [1.0, -1.0, 0.5, 1.0], [-1.0, 1.0, 0.5, 1.0]];
//! let vertices = positions.map(|position| viewport.project(position));
//! let primitive = Primitive::new(positions.each_ref(), vertices.each_ref(), 3);
//!
//! let (corners, is_last) = primitive.part(&viewport, Cull::Clockwise, 0);
//! let triangle = corners.unwrap().set_up();
//! assert_eq!([0, 1, 2, 3].map(|y| triangle.span(y, 0..4).len()), [0, 1, 2, 3]);
//! assert!(is_last);
//! ```

mod clip;
mod triangle;
mod viewport;

pub use triangle::{Corners, Sample, Triangle};
pub use viewport::{Vertex, Viewport};

use bytemuck::{CheckedBitPattern, NoUninit};
use core::ops::Range;
use triangle::Corner;
use viewport::PIXEL;

/// Which triangles are left out, by the way their corners run in the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, CheckedBitPattern, NoUninit)]
#[repr(u8)]
#[allow(missing_docs)]
pub enum Cull {
    None,
    Clockwise,
    Anticlockwise,
}

/// A triangle, a line or a point.
#[derive(Clone, Copy, Debug)]
pub struct Primitive<'a> {
    positions: [&'a [f32; 4]; 3],
    vertices: [&'a Vertex; 3],
    count: usize,
}

/// The share of a primitive's second vertex and of its third, at each of the three.
const WEIGHTS: [[f32; 2]; 3] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]];

impl<'a> Primitive<'a> {
    /// Takes positions in clip space, their projections, and how many of the three count. A line
    /// or a point repeats its last.
    pub fn new(positions: [&'a [f32; 4]; 3], vertices: [&'a Vertex; 3], count: usize) -> Self {
        Self {
            positions,
            vertices,
            count,
        }
    }

    /// Whether it is a triangle that needs no clipping. Any other takes some ten times as long.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.count >= 3 && !Vertex::need_clipping(self.vertices)
    }

    /// Whether it is sure to cover nothing in these rows. This is far quicker than its parts are.
    #[inline]
    pub fn misses(&self, rows: &Range<u32>) -> bool {
        let [a, b, c] = self.vertices;
        let reached = triangle::centres_between([a.y, b.y, c.y], rows.end);
        reached.start.max(rows.start) >= reached.end && self.is_plain()
    }

    /// One of the triangles that it is drawn as, unless that is culled; and whether it is the last.
    /// There are at most seven. A primitive with a NaN or an infinity in a position has none.
    #[inline(always)]
    pub fn part(&self, viewport: &Viewport, cull: Cull, number: u32) -> (Option<Corners>, bool) {
        if Vertex::are_hidden(self.vertices) {
            (None, true)
        } else if !self.is_plain() {
            self.part_of_polygon(viewport, cull, number as usize)
        } else {
            let corner = |n: usize| Corner::new(self.vertices[n], WEIGHTS[n]);
            let corners = Corners::new([corner(0), corner(1), corner(2)]);
            (corners.filter(|corners| !corners.is_culled(cull)), true)
        }
    }

    #[inline(never)]
    fn part_of_polygon(
        &self,
        viewport: &Viewport,
        cull: Cull,
        number: usize,
    ) -> (Option<Corners>, bool) {
        let mut storage = [Corner::default(); clip::MOST_CORNERS];
        let polygon = clip::polygon(viewport, self.positions, &mut storage);
        if self.count < 3 {
            let corners = widened(polygon).and_then(|polygon| fan(&polygon, number));
            return (corners.map(Corners::without_a_back), number >= 1);
        }
        // Snapping may turn a sliver over, and that would cover its pixels once too often.
        let parts = (0..polygon.len()).filter_map(|number| fan(polygon, number));
        let is_clockwise = parts.map(|part| part.area).sum::<i64>() > 0;
        let is_kept = |part: &Corners| part.is_clockwise() == is_clockwise && !part.is_culled(cull);
        (
            fan(polygon, number).filter(is_kept),
            number >= polygon.len().saturating_sub(3),
        )
    }
}

fn fan(polygon: &[Corner], number: usize) -> Option<Corners> {
    let [b, c] = *polygon.get(number.checked_add(1)?..)?.first_chunk()?;
    Corners::new([*polygon.first()?, b, c])
}

/// What is left of a line, one pixel wide across its longer axis; or a point, one pixel square.
fn widened(polygon: &[Corner]) -> Option<[Corner; 4]> {
    const HALF: i32 = PIXEL / 2;
    let along = |corner: &&Corner| corner.weights.map(f32::to_bits).into_iter().max();
    let (start, end) = (
        polygon.iter().min_by_key(along)?,
        polygon.iter().max_by_key(along)?,
    );
    let (longer, [x, y]) = match [end.x - start.x, end.y - start.y].map(i32::abs) {
        [0, 0] => (HALF, [0, HALF]),
        [across, down] if across >= down => (0, [0, HALF]),
        _ => (0, [HALF, 0]),
    };
    Some([
        start.moved(-longer - x, -y),
        end.moved(longer - x, -y),
        end.moved(longer + x, y),
        start.moved(x - longer, y),
    ])
}
