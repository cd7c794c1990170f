//! Holds a random shader's variant to its general program, bit for bit.

use super::interface::{Inputs, Outputs};
use super::{Trial, print, run};
use crate::seeded;
use fastrand::Rng;
use mugo_compiler::internal::variants::{self, Outcome};
use mugo_compiler::{Language, Level, Options, Precision};
use mugo_host::Shader;
use mugo_isa::{Assumption, BindingKind};
use proptest::prelude::*;
use std::cell::Cell;

/// Floats that rewrites like to act on.
const TEMPTING: [f32; 8] = [0.0, -0.0, 1.0, -1.0, 2.0, 0.5, f32::INFINITY, f32::NAN];
/// No arithmetic gives this one.
const ODD_NAN: u32 = 0xffc1_2345;

/// Tries random shaders, and panics with one whose variant gives other bits than its general program.
pub fn check_variants(language: Language, cases: u32) {
    let added = Cell::new(0);
    seeded::check(cases, any::<u64>().no_shrink(), |seed| {
        let rng = &mut Rng::with_seed(seed);
        let mut trial = Trial::new(language, rng);
        trial.variants = vec![options(rng)];
        tempt(&mut trial.inputs, rng);
        let (options, why) = (&trial.variants[0], |why| format!("{why}\n{trial:?}"));
        let kind = format!("{:?}, fast math {}", options.precision, options.fast_math);
        let has_variant = agrees(&trial, rng).map_err(|it| why(format!("{it} with {kind}")))?;
        added.update(|count| count + u32::from(has_variant));
        Ok(())
    });
    let (added, cases) = (added.get(), seeded::case_count(cases));
    assert!(added >= cases / 6, "only {added} of {cases} got a variant");
}

fn options(rng: &mut Rng) -> Options {
    let mut options = super::variant([Level::O1, Level::O2, Level::O2][rng.usize(..3)], rng);
    options.disabled.retain(|pass| pass != "simplify");
    options.precision = [Precision::F32, Precision::F16, Precision::Q16][rng.usize(..5) % 3];
    options.fast_math = rng.u32(..3) == 0;
    options
}

/// The first four words of each record are floats.
fn tempt(inputs: &mut Inputs, rng: &mut Rng) {
    let size = inputs.uniforms.len();
    for word in inputs.uniforms.iter_mut().take(4) {
        *word = (TEMPTING.get(rng.usize(..12))).map_or(*word, |it| it.to_bits());
    }
    for record in inputs.records.chunks_mut(size).step_by(3) {
        record[rng.usize(..4)] = [ODD_NAN, (-0_f32).to_bits()][rng.usize(..2)];
    }
}

/// Says whether the shader got a variant.
fn agrees(trial: &Trial, rng: &mut Rng) -> Result<bool, Box<dyn std::error::Error>> {
    let Trial { shader, inputs, .. } = trial;
    let (source, options) = (print::source(shader), &trial.variants[0]);
    let path = "random".as_ref();
    let spirv = mugo_compiler::translate(path, source.as_bytes(), shader.language, options)?;
    let mut compiled = mugo_compiler::compile(&spirv, options)?;
    let general = Shader::from_bytes(compiled.bytes.clone())?;
    let mut kinds = general.program().bindings().map(|it| it.kind());
    let Some(binding) = kinds.position(|it| matches!(it, BindingKind::Constants { .. })) else {
        return Ok(false);
    };
    let words = (0..).zip(&inputs.uniforms).filter(|_| rng.u32(..8) > 0);
    let wish = words.map(|(word, &bits)| Assumption::new(binding as u8, word, bits));
    let guard = match variants::add(&spirv, options, &mut compiled, &[wish.collect()])?.pop() {
        Some(Outcome::Added { guard }) => guard,
        Some(Outcome::TooLittle { .. }) => return Ok(false),
        other => return Err(format!("{other:?}").into()),
    };
    let specialised = Shader::from_bytes(compiled.bytes)?;

    // The guard holds, holds though all else has changed, and just fails.
    let [hit, mut free, mut miss] = [(); 3].map(|()| inputs.clone());
    for (word, bits) in (0..).zip(&mut free.uniforms) {
        *bits ^= u32::from(guard.iter().all(|it| it.word != word));
    }
    miss.uniforms[usize::from(guard[rng.usize(..guard.len())].word)] ^= 1;
    for inputs in [hit, free, miss] {
        // A changed count may be endless.
        let Ok(expected) = run::run(&general, shader.stage, &inputs) else {
            continue;
        };
        let found = run::run(&specialised, shader.stage, &inputs)?;
        let words = |it: Outputs| [it.cells, it.colours, vec![it.total]].concat();
        let mut pairs = words(expected).into_iter().zip(words(found)).enumerate();
        if let Some((n, (expected, found))) = pairs.find(|(_, (a, b))| a != b) {
            let (uniforms, listing) = (&inputs.uniforms, specialised.listing()?);
            let why = format!("word {n} is {found:#x}, and should be {expected:#x}");
            return Err(format!("{listing}\n{why}, for {uniforms:x?}").into());
        }
    }
    Ok(true)
}
