//! Runs the benchmarks' native twins, each as one region of the cycle model, and prints the
//! checksum of each one's output.

#![no_std]
#![no_main]

#[allow(
    dead_code,
    clippy::all,
    reason = "the baseline is kept as it was measured"
)]
#[path = "../../../../../host-tests/bench/native.rs"]
mod native;

use core::hint::black_box;

#[cfg(target_arch = "arm")]
use cortex_m_rt::entry;
#[cfg(target_arch = "riscv32")]
use riscv_rt::entry;
use semihosting::{println, process};

use native::{COUNT, Image, TIME, VIEW, math::Fast};

fn report(name: &str, twin: fn(&mut Image)) {
    let mut pixels = [0; COUNT];
    mugo_markers::measure(|| black_box(twin)(black_box(&mut pixels)));
    let checksum = native::checksum(pixels.map(u32::to_le_bytes).as_flattened());
    println!("{name} {checksum:08x}");
}

#[entry]
fn main() -> ! {
    report("plasma", |pixels| {
        native::plasma::<Fast>(black_box(TIME), pixels)
    });
    report("mandelbrot", |pixels| {
        native::mandelbrot(black_box(&VIEW), pixels)
    });
    process::exit(0)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    process::exit(1)
}
