//! Why a program cannot be loaded, started or finished.

use core::fmt;
use mugo_isa::limits;

/// Something that a program or a dispatch may have only so much of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Limit {
    ClauseOps,
    ProgramOps,
    ControlDepth,
    Functions,
    Bindings,
    ConstantBytes,
    ScratchBytes,
    LdsBytes,
    GdsBytes,
    GroupThreads,
    Groups,
    ImageSide,
}

impl Limit {
    /// The most that is allowed.
    pub const fn most(self) -> u32 {
        match self {
            Self::ClauseOps => limits::CLAUSE_OPS as u32,
            Self::ProgramOps => limits::PROGRAM_OPS,
            Self::ControlDepth => limits::CONTROL_DEPTH as u32,
            Self::Functions => limits::FUNCTIONS as u32,
            Self::Bindings => limits::BINDINGS as u32,
            Self::ConstantBytes => limits::CONSTANT_BYTES,
            Self::ScratchBytes => limits::SCRATCH_BYTES,
            Self::LdsBytes => limits::LDS_BYTES,
            Self::GdsBytes => limits::GDS_BYTES,
            Self::GroupThreads => limits::GROUP_THREADS,
            Self::Groups => limits::GROUPS,
            Self::ImageSide => limits::IMAGE_SIDE,
        }
    }

    /// What it counts.
    pub(crate) const fn unit(self) -> &'static str {
        match self {
            Self::ClauseOps => "operations in a clause",
            Self::ProgramOps => "operations in a program",
            Self::ControlDepth => "open ifs, loops and calls",
            Self::Functions => "functions",
            Self::Bindings => "bindings",
            Self::ConstantBytes => "bytes in a constant buffer",
            Self::ScratchBytes => "bytes of scratch for a lane",
            Self::LdsBytes => "bytes of LDS",
            Self::GdsBytes => "bytes of GDS",
            Self::GroupThreads => "threads in a group",
            Self::Groups => "groups along one axis",
            Self::ImageSide => "pixels along one side",
        }
    }

    pub(crate) fn exceeded(self, found: u32, unit: &str, f: &mut fmt::Formatter) -> fmt::Result {
        // `{unit}` would bring in the code that pads strings: 700 bytes of flash.
        write!(f, "{found} ")?;
        f.write_str(unit)?;
        write!(f, "; the limit is {}", self.most())
    }
}

/// Why a plan cannot be made or a job started. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum LoadError {
    /// The buffer cannot hold the plan.
    PlanTooSmall { needed: usize, available: usize },
    /// The arena cannot hold the registers. A group with barriers keeps all its waves' at once.
    ArenaTooSmall { needed: usize, available: usize },
    /// The words are not a plan that this version of the VM made.
    NotAPlan,
    /// A compute program was asked to draw, or a pixel program was dispatched.
    WrongStage,
    /// The dispatch or the picture is too large.
    Limit { limit: Limit, found: u32 },
    /// The canvas has tiles of under 64 pixels, or rows that start at no multiple of 8.
    BadCanvas,
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::PlanTooSmall { needed, available } => {
                write!(
                    f,
                    "the program's plan needs {needed} bytes, and {available} are at hand"
                )
            }
            Self::ArenaTooSmall { needed, available } => {
                write!(
                    f,
                    "the program's arena needs {needed} bytes, and {available} are at hand"
                )
            }
            Self::NotAPlan => f.write_str("the plan is damaged, or from another version"),
            Self::WrongStage => {
                f.write_str("a compute program must be dispatched, and a pixel program drawn")
            }
            Self::Limit { limit, found } => {
                // A job has only these two, so firmware need not hold the others' words.
                let unit = match limit {
                    Limit::Groups => const { Limit::Groups.unit() },
                    _ => const { Limit::ImageSide.unit() },
                };
                limit.exceeded(found, unit, f)
            }
            Self::BadCanvas => {
                f.write_str("a tile holds at least 64 pixels, and rows start at a multiple of 8")
            }
        }
    }
}

impl core::error::Error for LoadError {}

/// Why a job stopped before its end. What it has written so far is not a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Fault {
    /// One wave has made this many loop passes and calls.
    OutOfFuel { fuel: u32 },
    /// The plan or the arena is not the job's own, or has been damaged.
    Mismatch,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::OutOfFuel { fuel } => {
                write!(f, "out of fuel: one wave made {fuel} loop passes and calls")
            }
            Self::Mismatch => f.write_str("the plan or the arena is damaged, or is another job's"),
        }
    }
}

impl core::error::Error for Fault {}
