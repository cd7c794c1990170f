//! What `mugo-host` needs for its graphs, variants, profiler and debugger.
//!
//! None of it is a promise: it may change in any release, and so may the hidden fields of
//! [`Options`](crate::Options) and [`Compiled`](crate::Compiled).

pub use crate::advice::Advice;
pub use crate::cost::measured_cycles;
pub use crate::lines::{Lines, Number, Subject, Watch, Watched};
pub use crate::link::standard::standard_source;

/// What the stages of a drawing hand to one another.
pub mod interface {
    pub use crate::interface::*;
}

/// Guarded variants.
pub mod variants {
    pub use crate::variants::*;
}
