//! What mugo's tests share.
//!
//! A [`Case`] is a program with all its inputs. [`generate`] makes random ones, [`model`] says
//! what a case must give, and the tests hold every way of running it to that.

mod difference;
pub mod forms;
pub mod generate;
pub mod host;
pub mod idioms;
pub mod known;
pub mod seeded;
#[cfg(feature = "source")]
pub mod source;
pub mod sweeps;
pub mod vm;
pub mod write;

pub use difference::compare;
pub use mugo_model::{self as model, Case, Launch, Memory, OutOfFuel, Outcome, Output, Shape};
