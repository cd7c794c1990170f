//! Why a program may not run.

use crate::Limit;
use core::fmt;
use mugo_isa::{BundleError, Control, Features, FormatError, Op};

/// Why a program may not run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum VerifyError {
    /// Its code does not decode.
    Format(FormatError),
    /// It needs parts of the machine that this build leaves out.
    MissingFeature(Features),
    /// Its header, bindings or uniforms break a rule.
    Declaration(Cause),
    /// Its code breaks a rule, in the instruction, bundle or memory operation at this offset.
    Code { offset: u32, cause: Cause },
}

impl VerifyError {
    /// Where in the code the fault is, if it is in the code.
    pub fn offset(&self) -> Option<u32> {
        match *self {
            Self::Code { offset, .. } | Self::Format(FormatError::Code { offset }) => Some(offset),
            _ => None,
        }
    }

    /// The rule that is broken, if the program decodes and this build has its features.
    pub fn cause(&self) -> Option<Cause> {
        match *self {
            Self::Declaration(cause) | Self::Code { cause, .. } => Some(cause),
            Self::Format(_) | Self::MissingFeature(_) => None,
        }
    }
}

impl From<FormatError> for VerifyError {
    fn from(error: FormatError) -> Self {
        Self::Format(error)
    }
}

/// A rule of the machine, broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Cause {
    /// There is too much of something.
    Limit { limit: Limit, found: u32 },
    /// The wave size is not a power of two from 4 to 64.
    Lanes(u8),
    /// A group has no threads, or a pixel program has groups.
    GroupSize,
    /// Scratch, LDS or GDS is not a whole number of words.
    PartWord,
    /// The uniform with this index does not lie inside a constant buffer.
    Uniform(u32),
    /// A bundle breaks a rule.
    Bundle(BundleError),
    /// The operation needs a feature that the header does not state.
    UndeclaredFeature(Op),
    /// The instruction is not inside the construct that it belongs to.
    Nesting(Control),
    /// The code ends inside a routine, or before the main one.
    Unfinished,
    /// The function with this number does not exist, or does not come after its caller.
    Call(u8),
    /// The prologue holds more than scalar operations, ifs and loops.
    Prologue,
    /// The operation, or the way that it is used, has no place in a scalar clause.
    NotScalar(Op),
    /// A compute program discards, or takes a derivative.
    PixelOnly(Op),
    /// A pixel program uses LDS, a barrier or an id of groups.
    ComputeOnly,
    /// The binding with this index is missing, or of the wrong kind.
    Binding(u8),
    /// The operation cannot work on that memory.
    Space(Op),
    /// A memory operation reads `PV` or `PS`, writes `A0`, or selects a component it lacks.
    Operand(Op),
    /// A channel of the matrix operation's D is in it twice, or is read after it is written.
    Overlap,
    /// A variant has another stage, wave size or group than its general program, or could tell how
    /// threads form waves where that cannot.
    Variant,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Limit { limit, found } => limit.exceeded(found, limit.unit(), f),
            Self::Lanes(lanes) => write!(f, "a wave has 4, 8, 16, 32 or 64 lanes, not {lanes}"),
            Self::GroupSize => f.write_str(
                "a compute group has at least one thread, and a pixel program has no groups",
            ),
            Self::PartWord => f.write_str("scratch, LDS and GDS are a multiple of 4 bytes"),
            Self::Uniform(index) => write!(f, "uniform {index} is not inside a constant buffer"),
            Self::Bundle(error) => error.fmt(f),
            Self::UndeclaredFeature(op) => {
                write!(
                    f,
                    "{op} needs `{}`, which the program does not state",
                    op.features()
                )
            }
            Self::Nesting(control) => f.write_str(match control {
                Control::Else => "this else has no if, or is its second",
                Control::EndIf => "this closes an if, and none is open here",
                Control::EndLoop => "this closes a loop, and none is open here",
                Control::End => "the routine ends inside an if or a loop",
                _ => "a break or continue must be inside a loop",
            }),
            Self::Unfinished => f.write_str("the code stops before the end of a routine"),
            Self::Call(function) => {
                write!(
                    f,
                    "function {function} does not exist, or does not come after its caller"
                )
            }
            Self::Prologue => {
                f.write_str("the prologue holds only scalar operations, ifs and loops")
            }
            Self::NotScalar(op) => write!(
                f,
                "this {op} is not scalar: a scalar operation reads scalars, constants and \
                 literals, writes a scalar, and has no predicate"
            ),
            Self::PixelOnly(op) => write!(f, "{op} works only in a pixel program"),
            Self::ComputeOnly => {
                f.write_str("LDS, barriers and the ids of groups work only in a compute program")
            }
            Self::Binding(index) => write!(f, "binding {index} is missing, or of the wrong kind"),
            Self::Space(op) => write!(f, "{op} cannot work on this memory"),
            Self::Operand(op) => {
                write!(
                    f,
                    "{op} cannot read PV or PS, write A0, or give a component that it lacks"
                )
            }
            Self::Overlap => f.write_str(
                "a channel of MMA's D is in D twice, or is also the index, the pitch, a part of B \
                 or a later part of C",
            ),
            Self::Variant => f.write_str(
                "a variant must have its general program's threads, and see no more of their order",
            ),
        }
    }
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Format(error) => error.fmt(f),
            Self::MissingFeature(features) => {
                write!(
                    f,
                    "the program needs `{features}`, which this build of the VM leaves out"
                )
            }
            Self::Declaration(cause) => cause.fmt(f),
            Self::Code { offset, cause } => write!(f, "{cause} (at byte {offset} of the code)"),
        }
    }
}

impl core::error::Error for VerifyError {}
