//! What mugo's own builder, kernel and tests need.
//!
//! None of it is a promise: it may change in any release, and so may the hidden methods of
//! [`Graph`](crate::Graph), [`Plan`](crate::Plan) and [`Job`](crate::Job).

/// What the builder writes about a drawing.
pub mod draw {
    pub use crate::draw::*;
}

/// The stored form of a graph.
pub mod format {
    pub use crate::format::*;
}

/// The rasteriser.
pub mod raster {
    pub use crate::raster::*;
}

/// The tessellator.
pub mod tessellate {
    pub use crate::tessellate::*;
}
