//! Compiles a module, with the variants that the options ask for.

use crate::setup::{find_uniforms, full_name, words_for};
use crate::{BuildOptions, CompileOptions, Diagnostic, Value};
use mugo_compiler::internal::variants::{self, LEAST_SAVING, Outcome};
use mugo_compiler::{Compiled, Error, Spirv};
use mugo_isa::{Assumption, Program, limits};
use mugo_vm::num::f32_to_f16;
use std::collections::BTreeMap;
use std::path::Path;

/// One value that a uniform is expected to have.
struct Guess<'a> {
    name: &'a str,
    text: &'a str,
    /// What the name stands for: places in the program's list of uniforms.
    uniforms: Vec<usize>,
    /// One for each component.
    assumptions: Vec<Assumption>,
}

pub(crate) fn compile(
    spirv: &Spirv,
    options: &CompileOptions,
    build: &BuildOptions,
) -> Result<Compiled, Error> {
    let mut compiled = mugo_compiler::compile(spirv, options)?;
    if build.specialize.is_empty() {
        return Ok(compiled);
    }
    let program = Program::parse(&compiled.bytes).map_err(Error::new)?;
    let guesses = (build.specialize.iter()).map(|(name, text)| Guess::new(&program, name, text));
    let guesses: Vec<_> = guesses.collect::<Result<_, _>>()?;
    let combinations = combinations(&guesses)?;
    let wishes: Vec<_> = combinations.iter().map(|it| assumptions(it)).collect();
    let outcomes = variants::add(spirv, options, &mut compiled, &wishes)?;
    let notes = (combinations.iter().zip(outcomes)).filter_map(|(it, outcome)| note(it, outcome));
    compiled.warnings.extend(notes.map(Error::new));
    Ok(compiled)
}

/// The warning for a listing or a built program, if the options ask for variants of it.
pub(crate) fn not_for_machine_code(path: &Path, build: &BuildOptions) -> Option<Diagnostic> {
    let message = "no variant is added, since a listing or a built program is taken as it is";
    let help = "specialise its source, or write a `.variant` in the listing";
    let warning = || Diagnostic::of_file(path, message).with_help(Some(help));
    (!build.specialize.is_empty()).then(|| warning().warning())
}

impl<'a> Guess<'a> {
    /// Reads a name and values just as those are read that set a uniform.
    fn new(program: &Program, name: &'a str, text: &'a str) -> Result<Self, Error> {
        let refuse = |why: &dyn std::fmt::Display| Error::new(format!("cannot specialise: {why}"));
        let value = |text: &str| match text.trim() {
            "false" => Ok(Value::Integer(0)),
            "true" => Ok(Value::Integer(1)),
            number => number.parse().map_err(|why| refuse(&why)),
        };
        let values: Vec<_> = text.split(',').map(value).collect::<Result<_, _>>()?;
        let all: Vec<_> = program.uniforms().collect();
        let names: Vec<_> = all.iter().map(|it| full_name(program, it)).collect();
        let uniforms = find_uniforms(&names, name).map_err(|why| refuse(&why))?;
        let found = uniforms.iter().map(|&at| &all[at]);
        let shapes = found.clone().map(|it| (it.ty(), it.default().len()));
        let words = words_for(name, shapes, &values).map_err(|why| refuse(&why))?;

        let mut assumptions = Vec::new();
        for (uniform, components) in found.zip(words) {
            assumptions.extend(components.into_iter().enumerate().map(|(n, bits)| {
                let (word, half) = uniform.ty().locate(n);
                let (binding, word) = (uniform.binding() as u8, (uniform.word() + word) as u16);
                let of = |bits| Assumption::new(binding, word, bits);
                half.map_or(of(bits), |at| {
                    of(f32_to_f16(bits) << at).within(0xffff << at)
                })
            }));
        }
        Ok(Self {
            name,
            text,
            uniforms,
            assumptions,
        })
    }
}

/// Every way to pick one of the values that each uniform has been given.
fn combinations<'a>(guesses: &'a [Guess<'a>]) -> Result<Vec<Vec<&'a Guess<'a>>>, Error> {
    let mut choices: Vec<Vec<&Guess>> = Vec::new();
    for guess in guesses {
        match (choices.iter_mut()).find(|it| it[0].uniforms == guess.uniforms) {
            Some(values) if values.iter().any(|it| it.assumptions == guess.assumptions) => {}
            Some(values) => values.push(guess),
            None => choices.push(vec![guess]),
        }
    }
    let count = (choices.iter()).fold(1, |count: usize, it| count.saturating_mul(it.len()));
    if count > limits::VARIANTS {
        return Err(Error::new(format!(
            "cannot specialise: the values combine to {count} variants; the limit is {}",
            limits::VARIANTS
        )));
    }
    Ok(choices.iter().fold(vec![Vec::new()], |starts, values| {
        let ends = |start: &'_ Vec<_>| -> Vec<_> {
            (values.iter().map(|&it| [&start[..], &[it]].concat())).collect()
        };
        starts.iter().flat_map(ends).collect()
    }))
}

/// Where an array and one of its elements are both named, the later counts.
fn assumptions(guesses: &[&Guess]) -> Vec<Assumption> {
    let all = guesses.iter().flat_map(|guess| &guess.assumptions);
    let places = all.map(|&it| ((it.binding, it.word, it.mask), it));
    Vec::from_iter(BTreeMap::from_iter(places).into_values())
}

/// Tells of what was asked for and is not in the file.
fn note(guesses: &[&Guess], outcome: Outcome) -> Option<String> {
    let why = match outcome {
        Outcome::Added { guard } => {
            let is_tested = |guess: &&Guess| guess.assumptions.iter().any(|it| guard.contains(it));
            let (tested, free): (Vec<_>, Vec<_>) = guesses.iter().copied().partition(is_tested);
            let (tested, names) = (spelt(&tested), list(free.iter().map(|it| it.name.into())));
            let why = "which would gain too little";
            let note = format!("the variant for {tested} does not assume {names}, {why}");
            return (!free.is_empty()).then_some(note);
        }
        Outcome::TooLittle { saving } => {
            format!("it would save about {saving}% of the time, and must save {LEAST_SAVING}%")
        }
        Outcome::Failed(error) => error.message,
        _ => return None,
    };
    Some(format!(
        "the variant for {} is dropped: {why}",
        spelt(guesses)
    ))
}

fn spelt(guesses: &[&Guess]) -> String {
    list(guesses.iter().map(|it| format!("{}={}", it.name, it.text)))
}

/// The first few, since a profile may name hundreds.
fn list(items: impl ExactSizeIterator<Item = String>) -> String {
    const MOST: usize = 12;
    let more = items.len().saturating_sub(MOST);
    let shown = Vec::from_iter(items.take(MOST).map(|it| format!("`{it}`"))).join(", ");
    match more {
        0 => shown,
        _ => format!("{shown} and {more} more"),
    }
}
