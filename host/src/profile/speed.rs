//! From the cycles of a frame to a rate on each board.

use super::Processor;
use crate::flash;

/// How fast a real board should be. Nothing here has been timed on one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Speed {
    /// Which board.
    pub board: &'static flash::Board,
    /// For a frame or a dispatch. Sending the picture to the lights is left out.
    pub cycles: f64,
    /// Whether QEMU has counted those under the cycle model, or else they are a sum of prices.
    pub is_counted: bool,
    /// Frames or dispatches in a second.
    pub rate: f64,
}

impl Speed {
    pub(super) fn new(board: &'static flash::Board, cycles: f64, is_counted: bool) -> Self {
        let rate = f64::from(board.megahertz) * 1e6 / cycles.max(1.0);
        Self {
            board,
            cycles,
            is_counted,
            rate,
        }
    }

    /// That of each board with this processor, from cycles that QEMU has counted.
    pub fn of_boards_with(processor: Processor, cycles: f64) -> Vec<Self> {
        let boards = flash::BOARDS
            .iter()
            .filter(|it| Processor::named(it.core) == processor);
        boards.map(|board| Self::new(board, cycles, true)).collect()
    }
}
