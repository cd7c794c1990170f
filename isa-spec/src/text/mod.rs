//! Listings: the text form of a program file, which is a superset of AMD's.
//!
//! ```
//! use mugo_isa::text::{Options, assemble, disassemble};
//!
//! let program = assemble("ADD R1.y, R0.x, 2.5", &Options::default())?;
//! let listing = disassemble(program.bytes())?;
//! assert!(listing.contains("y: ADD         R1.y,  R0.x,  (0x40200000, 2.5f).x"));
//! assert_eq!(assemble(&listing, &Options::default())?.bytes(), program.bytes());
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```
//!
//! The assembler's stages, in order:
//!
//! 1. `parse` reads lines into a `listing`, with every name resolved.
//! 2. `lower` sorts that into routines of structured control flow, checks the bundles, and splits
//!    the clauses that reach memory or are too long.
//! 3. `infer` fills in what no directive stated.
//!
//! The disassembler, `print`, asks the same `infer`, and prints a directive where the file differs.

mod assemble;
mod error;
mod infer;
mod listing;
mod lower;
mod names;
mod parse;
mod print;
mod scan;

pub use assemble::{Assembled, Options, assemble};
pub use error::Error;
pub use names::{parse_channel, parse_constant};
pub use print::{DisassembleError, disassemble};
