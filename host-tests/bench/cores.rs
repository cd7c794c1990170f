//! The two cores that cycles are counted on.

use anyhow::{Context, Result};
use mugo_host::board::{Board, Connection, Options};

/// A board to measure on.
pub struct Core {
    pub board: &'static str,
    /// QEMU and its machine, for the twins' image.
    pub emulator: &'static [&'static str],
    pub model: &'static str,
    /// The table that the compiler selects by.
    pub costs: mugo_compiler::Core,
    /// Whether the listings' limits hold here.
    pub is_limited: bool,
}

/// One with an FPU, then one without.
pub const CORES: [Core; 2] = [
    Core {
        board: "mps2-an386",
        emulator: &["qemu-system-arm", "-M", "mps2-an386"],
        model: "m4",
        costs: mugo_compiler::Core::Fpu,
        is_limited: true,
    },
    Core {
        board: "riscv32-virt",
        emulator: &["qemu-system-riscv32", "-M", "virt", "-bios", "none"],
        model: "rv32",
        costs: mugo_compiler::Core::SoftFloat,
        is_limited: false,
    },
];

impl Core {
    pub fn board(&self) -> Result<&'static Board> {
        Board::named(self.board).context("there is no such board")
    }

    /// Starts the shipped firmware under the cycle model.
    pub fn boot(&self) -> Result<Connection> {
        let mut options = Options::default();
        options.cycles = true;
        Ok(Connection::emulate(self.board()?, &options)?)
    }
}
