//! Compiles a module that mugo-build wrote, and runs its shader through it.

use mugo_compiler::{Language, Options};
use mugo_vm::{Binding, Bindings, Plan, Program, Slice};

mod awkward {
    include!("awkward.rs.in");
}

#[test]
fn each_field_reaches_the_uniform_that_it_is_named_for() -> Result<(), Box<dyn std::error::Error>> {
    let (source, options) = (include_bytes!("awkward.wgsl"), Options::default());
    let spirv = mugo_compiler::translate("awkward".as_ref(), source, Language::Wgsl, &options)?;
    let program = mugo_compiler::compile(&spirv, &options)?.bytes;

    let uniforms = awkward::Uniforms {
        r: 1.0,
        halves: 2.0,
        pair: [9.0, 3.0],
        r#box: -4,
        light_colour: [9.0, 9.0, 5.0],
        box_: 6,
        light_colour_: 7.0,
    };
    let (words, mut out) = (uniforms.to_words(), [0; 7]);
    let mut slots = awkward::slots(&words);
    slots[awkward::slot::OUT] = Binding::write(&mut out);

    let (mut plan, mut arena) = ([0; 512], [0; 512]);
    let plan = Plan::load(&Program::parse(&program)?.verify()?, &mut plan)?;
    let mut job = plan.dispatch([1; 3], &mut arena)?;
    let mut bindings = Bindings::new(&mut slots);
    let slice = Slice::cycles(1_000_000);
    assert!(
        !job.run(&plan, &mut arena, &mut bindings, slice)?
            .is_pending()
    );
    let expected = [1.0, 2.0, 3.0, -4.0, 5.0, 6.0, 7.0];
    assert_eq!(out.map(f32::from_bits), expected);
    Ok(())
}
