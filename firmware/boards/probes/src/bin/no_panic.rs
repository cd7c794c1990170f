//! Links only if no public function of `mugo-vm` has a path to a panic.
//!
//! Taking a function's address keeps all of its code, for any arguments. The panic handler calls a
//! symbol that nothing defines, so the link fails unless the handler itself is dropped as unreachable.

#![no_std]
#![no_main]

use core::fmt::Display;
use core::hint::black_box;

use mugo_vm::isa::{self, FormatError};
use mugo_vm::{
    Binding, Bindings, Canvas, Cause, Fault, Job, Limit, LoadError, Plan, Program, Slice, Status,
    Verified, VerifyError, arithmetic_is_exact, num,
};

macro_rules! keep {
    ($($function:expr),+ $(,)?) => {
        $(black_box($function as *const ());)+
    };
}

/// What firmware reads to bind a program by name.
fn describe(program: &isa::Program<'_>) {
    black_box((program.name(), program.header()));
    program.bindings().for_each(|it| _ = black_box(it));
    program.uniforms().for_each(|it| _ = black_box(it));
}

/// Shows that the check can fail.
#[cfg(feature = "canary")]
fn canary(words: &[u32], index: usize) -> u32 {
    words[index]
}

#[cortex_m_rt::entry]
fn main() -> ! {
    keep![Program::parse, Program::verify, Program::verify_with];
    keep![Verified::program, describe];
    keep![VerifyError::offset, VerifyError::cause, Limit::most];

    keep![Plan::words_needed, Plan::load, Plan::load_part, Plan::open];
    keep![Plan::arena_words, Plan::min_arena_words];
    keep![Plan::max_arena_words, Plan::rows, Plan::register_rows];
    keep![Plan::words, Plan::can_regroup, Plan::dispatch, Plan::draw];

    keep![Job::run, Job::set_fuel, Job::tile, Job::runs_variant];
    keep![Job::use_portable_rows, Slice::cycles, Status::is_pending];
    keep![Canvas::grid, Canvas::points, Canvas::within];
    keep![Canvas::rows, Canvas::in_tiles_of];
    keep![Binding::none, Binding::read, Binding::write];
    keep![Binding::shared, Binding::image, Binding::shape];
    keep![Binding::cells, Binding::word, Binding::word_count];
    keep![Bindings::new, Bindings::with_points];
    keep![Bindings::with_presets, Bindings::with_probes];

    keep![arithmetic_is_exact, num::evaluate, num::fma, num::sqrt];
    keep![num::floor, num::ceil, num::trunc, num::round_even];
    keep![num::sin, num::cos, num::sin_turns, num::cos_turns];
    keep![num::exp2, num::log2, num::f16_to_f32, num::f32_to_f16];
    keep![num::e4m3_to_f32, num::e5m2_to_f32];

    keep![<FormatError as Display>::fmt, <VerifyError as Display>::fmt];
    keep![<Cause as Display>::fmt, <LoadError as Display>::fmt];
    keep![<Fault as Display>::fmt];

    #[cfg(feature = "canary")]
    keep![canary];
    loop {
        black_box(());
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    // SAFETY: no image that could call it ever links.
    unsafe extern "C" {
        safe fn mugo_vm_can_panic() -> !;
    }
    mugo_vm_can_panic()
}
