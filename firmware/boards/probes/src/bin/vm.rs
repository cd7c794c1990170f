//! `empty` and all of the VM. Every input and result is hidden from the optimiser, so that it can
//! leave out nothing that some program would need.

#![no_std]
#![no_main]

use core::hint::black_box;

use mugo_vm::{Binding, Bindings, Canvas, Plan, Program, Slice, Status};

/// Keeps an error from being optimised away.
fn seen<T, E>(result: Result<T, E>) -> Option<T> {
    result.map_err(|error| drop(black_box(error))).ok()
}

fn run() -> Option<()> {
    let (plan_buffer, arena): (&mut [u32], &mut [u32]) = black_box((&mut [], &mut []));
    let program = seen(seen(Program::parse(black_box(&[])))?.verify())?;
    black_box(Plan::words_needed(&program));
    let plan = seen(Plan::load(&program, plan_buffer))?;
    black_box((plan.arena_words(), plan.min_arena_words()));

    let [x, y, z] = black_box([0; 3]);
    let mut job = if black_box(true) {
        seen(plan.dispatch([x, y, z], arena))?
    } else {
        seen(plan.draw(Canvas::grid(x, y).in_tiles_of(z), arena))?
    };
    job.set_fuel(black_box(0));

    let mut slots = [
        Binding::read(black_box(&[])),
        Binding::write(black_box(&mut [])).image(x, y, black_box(mugo_isa::Format::Rgba8)),
    ];
    let mut bindings = Bindings::new(black_box(&mut slots))
        .with_presets(black_box(&[]))
        .with_probes(black_box(&mut []));
    while seen(job.run(&plan, arena, &mut bindings, Slice::cycles(black_box(0))))? != Status::Done {
        black_box(job.tile());
    }
    Some(())
}

#[cortex_m_rt::entry]
fn main() -> ! {
    loop {
        black_box(run());
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
