//! Why bytes are not a program.

use core::fmt;

/// Why bytes are not a program file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum FormatError {
    /// They do not start with the magic number.
    NotAProgram,
    /// The file is of a format version that this one does not know.
    Version { found: u32 },
    /// The file is not as long as it says.
    Length { stated: u32, found: u32 },
    /// The file has changed since it was written.
    Checksum { stated: u32, found: u32 },
    /// A section that may not be skipped is of an unknown type.
    UnknownSection { tag: u16 },
    /// A section is malformed, misplaced or missing.
    Section { tag: u16 },
    /// The code does not decode at this offset in its section.
    Code { offset: u32 },
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NotAProgram => f.write_str("not a mugo program: it does not start with \"MUGO\""),
            Self::Version { found } => write!(
                f,
                "the program is in format version {found}, and this mugo reads version {}",
                crate::File::VERSION
            ),
            Self::Length { stated, found } => {
                write!(
                    f,
                    "the program is {found} bytes long, but should be {stated}"
                )
            }
            Self::Checksum { stated, found } => write!(
                f,
                "the program is damaged: its checksum is {found:#010x}, but should be {stated:#010x}"
            ),
            Self::UnknownSection { tag } => {
                write!(
                    f,
                    "the program needs section {tag:#06x}, which this mugo does not know"
                )
            }
            Self::Section { tag } => write!(f, "section {tag:#06x} is malformed or misplaced"),
            Self::Code { offset } => write!(f, "no valid instruction at byte {offset} of the code"),
        }
    }
}

impl core::error::Error for FormatError {}
