#![no_std]
#![no_main]

use mugo_vm::{Binding, Bindings, Canvas, Format, Plan, Program, Slice};
use semihosting::{print, println, process};

mod shader {
    include!(concat!(env!("OUT_DIR"), "/ripples.rs"));
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let (mut plan, mut arena, mut leds) = ([0; 512], [0; 512], [0; 16 * 16]);
    let program = Program::parse(shader::PROGRAM).unwrap().verify().unwrap();
    let plan = Plan::load(&program, &mut plan).unwrap();

    // For each frame:
    let uniforms = shader::Uniforms { resolution: [16.0, 16.0], time: 2.0 }.to_words();
    let mut slots = shader::slots(&uniforms);
    slots[shader::slot::PIX0] = Binding::write(&mut leds).image(16, 16, Format::Rgba8);
    let mut bindings = Bindings::new(&mut slots);
    let mut job = plan.draw(Canvas::grid(16, 16), &mut arena).unwrap();
    while job.run(&plan, &mut arena, &mut bindings, Slice::cycles(50_000)).unwrap().is_pending() {
        // Feed the watchdog, read the buttons.
    }

    show(&leds);
    process::exit(0)
}

/// Stands in for the driver of your LEDs: it draws them in the PC's terminal.
fn show(leds: &[u32]) {
    for row in leds.chunks(16) {
        for [red, green, blue, _] in row.iter().map(|led| led.to_le_bytes()) {
            print!("\x1b[48;2;{red};{green};{blue}m  ");
        }
        println!("\x1b[0m");
    }
}
