//! The fixed tessellator: cuts a patch into triangles, lines or points, by Direct3D 11's rules.
//!
//! - `spacing` turns one factor into places along a line, in 16.16 fixed point.
//! - `seam` joins an edge to the inside, whose factor is another.
//! - `pieces` walks a patch, so that what comes close in time lies close in the domain.
//!
//! Nothing is stored: each [`Piece`] follows from the factors and a [`Cursor`] of one word. The
//! points of an edge depend on that edge's factor alone, and are the same from either end, so
//! patches that agree on it leave no crack.
//!
//! ```
//! use mugo_pipeline::internal::tessellate::{Cursor, Domain, Output, Partitioning, Patch};
//!
//! let patch = Patch::new(Domain::Quad, Partitioning::Integer, [4.0; 6]);
//! let pieces = patch.pieces(Output::Anticlockwise, Cursor::START);
//! assert_eq!(pieces.map(|piece| piece.triangles().count()).sum::<usize>(), 32);
//! ```

mod pieces;
mod seam;
mod spacing;

pub use pieces::{Cursor, Piece, Pieces};

use bytemuck::{CheckedBitPattern, NoUninit};
use spacing::{ONE, Spacing};

/// The highest factor. A higher one counts as this.
pub const MAX_FACTOR: u32 = 64;

/// The shape that is cut up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, CheckedBitPattern, NoUninit)]
#[repr(u8)]
pub enum Domain {
    /// Lines along u. The first factor is their number, and the second cuts each of them.
    Isoline,
    /// The outer factors are those of the edges u = 0, v = 0 and w = 0. There is one inner factor.
    Triangle,
    /// The outer factors are those of the edges u = 0, v = 0, u = 1 and v = 1. The inner ones are
    /// along u and along v.
    Quad,
}

/// How a factor becomes segments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, CheckedBitPattern, NoUninit)]
#[repr(u8)]
pub enum Partitioning {
    /// It is rounded up, and the segments are equal.
    Integer,
    /// It is rounded up to a power of two.
    PowerOfTwo,
    /// An odd number of segments, of which two grow from nothing as the factor rises from 1 to 63.
    FractionalOdd,
    /// An even number likewise, from 2 to 64.
    FractionalEven,
}

/// What a patch is cut into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, CheckedBitPattern, NoUninit)]
#[repr(u8)]
pub enum Output {
    /// Triangles that run anticlockwise where u goes right and v up; or isolines.
    Anticlockwise,
    /// Triangles that run the other way; or isolines.
    Clockwise,
    /// Each corner of those, once.
    Points,
}

/// A place in the domain. Both coordinates are in 16.16 fixed point, from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub struct Point {
    pub u: u32,
    pub v: u32,
}

impl Point {
    /// u, v and, in a triangle, w = 1 - u - v. None is rounded.
    pub fn coordinates(self, domain: Domain) -> [f32; 3] {
        let w = match domain {
            Domain::Triangle => ONE.saturating_sub(self.u).saturating_sub(self.v),
            _ => 0,
        };
        [self.u, self.v, w].map(|fixed| fixed as f32 * (1.0 / ONE as f32))
    }
}

/// A domain and its factors.
#[derive(Clone, Debug)]
pub struct Patch {
    domain: Domain,
    size: Size,
    outer: [Spacing; 4],
    inner: [Spacing; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Size {
    /// An outer factor is not above 0.
    Culled,
    /// All factors are 1: the domain is not cut.
    Whole,
    Cut,
}

impl Patch {
    /// Takes four outer factors and then two inner ones, and ignores those that the domain lacks.
    /// If an outer factor is NaN or not above 0, the patch has no pieces.
    pub fn new(domain: Domain, partitioning: Partitioning, factors: [f32; 6]) -> Self {
        let [a, b, c, d, along_u, along_v] = factors;
        let (outer, inner) = match domain {
            Domain::Isoline => ([a, b, b, b], [b, b]),
            Domain::Triangle => ([a, b, c, c], [along_u, along_u]),
            Domain::Quad => ([a, b, c, d], [along_u, along_v]),
        };
        let mut patch = Self {
            domain,
            size: Size::Cut,
            outer: outer.map(|factor| Spacing::new(partitioning, factor)),
            inner: inner.map(|factor| Spacing::new(partitioning, factor)),
        };
        let mut all = patch.outer.iter().chain(&patch.inner);
        if !outer.iter().all(|&factor| factor > 0.0) {
            patch.size = Size::Culled;
        } else if domain == Domain::Isoline {
            patch.inner[1] = Spacing::new(Partitioning::Integer, a);
        } else if all.all(|spacing| spacing.segments == 1) {
            patch.size = Size::Whole;
        } else {
            // The edges need an inside to be joined to.
            for spacing in patch.inner.iter_mut().filter(|it| it.segments == 1) {
                *spacing = Spacing::new(partitioning, 1.0 + 1.0 / ONE as f32);
            }
        }
        patch
    }

    /// Its pieces, from a cursor on.
    pub fn pieces(&self, output: Output, from: Cursor) -> Pieces<'_> {
        Pieces::new(self, output, from)
    }

    fn sides(&self) -> u32 {
        match self.domain {
            Domain::Isoline => 0,
            Domain::Triangle => 3,
            Domain::Quad => 4,
        }
    }

    /// The spacing of a side's edge, and that of the inside along it.
    fn spacings(&self, side: u32) -> (&Spacing, &Spacing) {
        let side = side as usize;
        (&self.outer[side % 4], &self.inner[1 - side % 2])
    }

    /// The point so many steps along an edge. Sides run anticlockwise, from u = 0, v = 1.
    fn edge_point(&self, side: u32, step: u32) -> Point {
        let along = self.spacings(side).0.place(step);
        let (u, v) = match (side, self.domain) {
            (0, _) => (0, ONE - along),
            (1, _) => (along, 0),
            (_, Domain::Triangle) => (ONE - along, along),
            (2, _) => (ONE, along),
            _ => (ONE - along, ONE),
        };
        Point { u, v }
    }

    /// A point of a ring of the inside. Steps are counted as on the edge, so that ring 1 starts at
    /// step 1.
    fn ring_point(&self, side: u32, ring: u32, step: u32) -> Point {
        if self.domain == Domain::Triangle {
            return self.triangle_point(side, ring, step);
        }
        let [columns, rows] = [self.inner[0].segments, self.inner[1].segments];
        match side {
            0 => self.grid_point(ring, rows - step),
            1 => self.grid_point(step, ring),
            2 => self.grid_point(columns - ring, step),
            _ => self.grid_point(columns - step, rows - ring),
        }
    }

    fn grid_point(&self, column: u32, row: u32) -> Point {
        Point {
            u: self.inner[0].place(column),
            v: self.inner[1].place(row),
        }
    }

    /// A ring lies two thirds as far from the edge as its first step lies from the corner.
    fn triangle_point(&self, side: u32, ring: u32, step: u32) -> Point {
        const THIRD: u32 = ONE / 3;
        let spacing = &self.inner[0];
        if 2 * ring == spacing.segments {
            return Point { u: THIRD, v: THIRD };
        }
        // A corner is rounded as the start of the next side, so that both sides share it.
        let (side, step) = match step + ring == spacing.segments {
            true => ((side + 1) % 3, ring),
            false => (side, step),
        };
        let inset = (spacing.place(ring) * 2 * THIRD + ONE / 2) / ONE;
        let along = spacing.place(step);
        let [forth, back] = [along, ONE - along].map(|it| it.saturating_sub(inset.div_ceil(2)));
        let (u, v) = match side {
            0 => (inset, back),
            1 => (forth, inset),
            _ => (back, ONE.saturating_sub(back + inset)),
        };
        Point { u, v }
    }
}
