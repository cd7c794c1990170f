//! Runs mugo programs from a PC: on its own cores, in QEMU or on a board.

pub mod board;
mod work;

pub use work::{Contents, Launch, Memory, Outcome, Shape, Slot, Work};
