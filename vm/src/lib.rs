//! A GPU for a microcontroller: runs mugo's shader programs, without `std` or `alloc`.
//!
//! A program goes through four stages, and each gives a type that only it can make.
//!
//! 1. **Parse.** A [`Program`] is a view over the bytes of a `.mugo` file.
//! 2. **Verify**, once, so that running has nothing to check but memory bounds: [`Verified`].
//! 3. **Load** each clause as a graph of values, and write it out as a [`Plan`] of steps. A step
//!    works on a *row*: one register channel across all lanes of a wave. So the interpreter
//!    dispatches once for 16 threads, and not once for each.
//! 4. **Run** a [`Job`], one [`Slice`] of time after another.
//!
//! A program's [variants](mugo_isa::Program::variants) go through all four with it, and a job asks
//! their guards when it first runs.
//!
//! The caller supplies all storage: a buffer for the plan, which is read-only once it is loaded,
//! and an *arena* for all that changes. Neither holds a pointer, so both can be moved.
//!
//! ```
//! use mugo_vm::{Binding, Bindings, Canvas, Format, Plan, Program, Slice};
//!
//! /// Draws one frame of a pixel shader whose bindings are its uniforms and its colour target.
//! fn draw(shader: &[u8], time: f32, leds: &mut [u32; 256]) -> Result<(), Box<dyn core::error::Error>> {
//!     let (mut plan_buffer, mut arena) = ([0; 512], [0; 512]);
//!     let program = Program::parse(shader)?.verify()?;
//!     let plan = Plan::load(&program, &mut plan_buffer)?;
//!
//!     let uniforms = [time.to_bits()];
//!     let mut slots = [Binding::read(&uniforms), Binding::write(leds).image(16, 16, Format::Rgba8)];
//!     let mut bindings = Bindings::new(&mut slots);
//!
//!     let mut job = plan.draw(Canvas::grid(16, 16), &mut arena)?;
//!     while job.run(&plan, &mut arena, &mut bindings, Slice::cycles(50_000))?.is_pending() {
//!         // Feed the watchdog, answer the link.
//!     }
//!     Ok(())
//! }
//! ```
//!
//! The crate `mugo-build` compiles a shader in a build script, and names its uniforms and bindings.
//!
//! One program with one input gives the same bits on every target. No program, and no damage to a
//! plan or an arena, can make the VM panic or touch memory that it was not given.
//!
//! | Cargo feature | |
//! |---|---|
//! | `sampler` (default) | filtered texture reads |
//! | `f16` (default) | arithmetic on half floats |
//! | `q16` (default) | arithmetic in Q16.16 fixed point |
//! | `matrix` (default) | matrix products, and dot products of packed bytes |
//! | `tuned` (default) | speed for flash: assembly on Cortex-M and RV32, vector kernels on PCs, and a program's variants. Turn it off for a 32-bit Arm that is no Cortex-M. |
//! | `std` | finds AVX2 at run time, and uses the PC's root and rounding instructions |
//! | `defmt` | errors implement `defmt::Format` |

#![no_std]

#[cfg(feature = "std")]
extern crate std;

mod arch;
mod error;
mod load;
pub mod num;
mod plan;
mod rows;
mod run;
mod verify;

pub use error::{Fault, Limit, LoadError};
pub use mugo_isa::{self as isa, Channel, Features, Format};
pub use plan::Plan;
pub use rows::arithmetic_is_exact;
pub use run::{Binding, Bindings, Canvas, Job, Slice, Status, Tile};
pub use verify::{Cause, Program, Verified, VerifyError};

/// The optional parts of the machine that this build has.
pub const FEATURES: Features = {
    const fn when(is_built: bool, feature: Features) -> Features {
        if is_built { feature } else { Features::CORE }
    }
    when(cfg!(feature = "sampler"), Features::SAMPLER)
        .with(when(cfg!(feature = "f16"), Features::F16))
        .with(when(cfg!(feature = "q16"), Features::Q16))
        .with(when(cfg!(feature = "matrix"), Features::MATRIX))
};

/// Variants buy speed with flash. A build that does without runs their general program.
const RUNS_VARIANTS: bool = cfg!(feature = "tuned");

/// The loop passes and calls that one wave may make, unless [`Job::set_fuel`] says otherwise.
pub const DEFAULT_FUEL: u32 = 1 << 20;
