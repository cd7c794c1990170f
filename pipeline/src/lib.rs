//! Runs graphs of mugo programs, without `std` or `alloc`: passes with feedback, work graphs, and
//! drawings of triangles.
//!
//! `mugo build graph.toml` makes the file. A graph goes the way that a single program does in
//! `mugo-vm`:
//!
//! 1. **Parse.** A [`Graph`] is a view over a `.mugo` file whose tables keep every rule.
//! 2. **Load** it as a [`Plan`], which verifies each of its programs.
//! 3. **Run** a [`Job`] for each [`Frame`], one slice of time after another.
//!
//! The caller supplies a buffer for the plan, and an arena. That holds all the graph's images,
//! buffers and queues, and is what lasts from one frame to the next.
//!
//! ```
//! use mugo_pipeline::{Frame, Graph, Plan};
//! use mugo_vm::{Binding, Slice, Status};
//!
//! /// Plays a graph on a display of 240x240, of which it keeps just 8 rows.
//! fn play(file: &[u8], show: fn(u32, &[u32])) -> Result<(), Box<dyn core::error::Error>> {
//!     let (mut plan, mut arena, mut band) = ([0; 2048], [0; 8192], [0; 240 * 8]);
//!     Graph::parse(file)?.load(&mut plan)?;
//!     let plan = Plan::open(&plan)?;
//!     let frame = Frame::new(240, 240).in_bands_of(240 * 8);
//!     for count in 0..100 {
//!         let uniforms = [(count as f32 / 30.0).to_bits()];
//!         let mut job = plan.start(frame, &mut arena)?;
//!         let mut status = Status::Pending;
//!         while status != Status::Done {
//!             let bindings = [Binding::read(&uniforms), Binding::write(&mut band)];
//!             status = job.run(&plan, &mut arena, &bindings, Slice::cycles(50_000))?;
//!             if !status.is_pending() {
//!                 show(job.tile().y, &band);
//!                 band.fill(0);
//!             }
//!         }
//!     }
//!     Ok(())
//! }
//! ```
//!
//! One graph with one input gives the same bits on every target, however it is sliced or banded.
//! No file, and no damage to a plan or an arena, can make a slice panic or run for long.

#![no_std]
#![forbid(unsafe_code)]

mod arena;
mod draw;
mod error;
mod format;
#[doc(hidden)]
pub mod internal;
mod plan;
mod raster;
mod run;
mod tessellate;
mod verify;

pub use arena::{Counts, Frame};
pub use error::{Cause, Fault, VerifyError};
pub use plan::Plan;
pub use run::Job;
pub use verify::Graph;
