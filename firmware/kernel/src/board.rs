//! What the kernel needs of a board.

use embedded_io::{Read, ReadReady, Write};
use mugo_link::message::Stack;

/// What the kernel needs of a board. The `embedded-io` traits are its link to the PC.
///
/// The kernel reads between slices of work, so the link should hold what arrives during one. Its
/// errors are ignored: a damaged frame fails its checksum, and the PC asks again.
pub trait Board: Read + ReadReady + Write {
    /// The name by which the PC knows this board.
    fn name(&self) -> &'static str;

    /// The GNU build id of the firmware.
    fn build_id(&self) -> &'static [u8];

    /// Called when there is nothing to do. Returns at the latest when a byte has arrived.
    fn sleep(&mut self) {}

    /// Runs a stretch of a job, between cycle markers if the board has them.
    fn measure<T>(&mut self, work: impl FnOnce() -> T) -> T {
        work()
    }

    /// How much stack has been needed; zeros if the board does not keep track.
    fn stack(&self) -> Stack {
        Stack::default()
    }

    /// Moves whole, raw `defmt` records into `records`. Returns their length in bytes, and how
    /// many others have been dropped since the last call.
    fn take_log(&mut self, _records: &mut [u8; mugo_link::MAX_DATA]) -> (usize, u16) {
        (0, 0)
    }
}
