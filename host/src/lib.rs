//! Runs mugo programs from a PC: on its own cores, in QEMU or on a board.
//!
//! From a file to a result:
//!
//! 1. A [`Shader`] is a source that has been compiled, a listing that has been assembled, or a
//!    program file, and has been verified.
//! 2. A [`Setup`] gathers its uniforms, buffers and images by name, and makes a [`Work`]: one run,
//!    in the same terms for every target.
//! 3. A [`Device`] runs works, on the [`pc`] or on a [`board`], and gives an [`Outcome`] for each.
//! 4. An [`Output`] finds bytes or a [`Picture`] in that, for [`files`] or for a terminal.
//!
//! A set-up can also make a [`Recipe`], which a [`board`] plays by itself and keeps in its flash.
//!
//! ```
//! use mugo_host::{BuildOptions, Frame, Setup, Shader, pc};
//!
//! let listing = "00 EXP_DONE: PIX0, R0.1001";
//! let shader = Shader::assemble("red.vliw".as_ref(), listing, &BuildOptions::default())?;
//! let mut setup = Setup::new(&shader);
//! let colour = setup.read_colour()?;
//! let work = setup.draw(&Frame::new(2, 1))?;
//! let picture = colour.picture(&work, &pc::run(&work)?)?;
//! assert_eq!(picture.bytes(), [255, 0, 0, 255, 255, 0, 0, 255]);
//! # Ok::<(), mugo_host::Error>(())
//! ```
//!
//! Around that path:
//!
//! | To | Use |
//! |---|---|
//! | build from several sources, and only once | [`link`], [`graph`], [`cache`] |
//! | compile a source that is not trusted | a [`Worker`] |
//! | see a program's size, its cost and its values | [`Usage`], [`profile`], [`trace`] |
//! | describe LEDs or a display | [`lights`] |
//! | give a board its firmware, and each save of a source | [`flash`], [`live`] |

// From a file to a shader.
pub mod cache;
mod compile;
pub mod graph;
mod kind;
pub mod link;
mod shader;
mod variants;
mod worker;

// From a shader and its inputs to a work, or to a recipe.
pub mod lights;
mod recipe;
mod setup;
mod value;
mod work;

// Where that runs.
pub mod board;
mod device;
pub mod live;
pub mod pc;

// Pictures and files.
mod difference;
pub mod files;
mod film;
mod picture;
mod preview;

// What a program holds, and what it does as it runs.
mod observed;
pub mod profile;
mod reach;
pub mod trace;
mod usage;

// What goes wrong.
mod diagnostic;
mod error;
mod limit;

pub use device::{Device, Target};
pub use diagnostic::{Diagnostic, printable};
pub use difference::Difference;
pub use error::Error;
pub use film::FileFormat;
pub use mugo_compiler::{Core, Language, Level, Options as CompileOptions, Precision, passes};
pub use mugo_flash as flash;
pub use observed::Line;
pub use picture::Picture;
pub use preview::Ink;
pub use recipe::{Recipe, Role, Schedule, Uniform};
pub use setup::{Frame, Output, Setup};
pub use shader::{BuildOptions, Shader, disassemble};
pub use usage::{Occupancy, Usage};
pub use value::{ParseError, Place, Value};
pub use work::{Contents, Launch, Memory, Outcome, Shape, Slot, Work};
pub use worker::Worker;
