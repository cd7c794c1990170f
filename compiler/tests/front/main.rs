//! What the front ends take, what they make of it, and how they refuse the rest.

mod errors;
mod files;
#[cfg(feature = "glslang")]
mod glsl;
#[cfg(feature = "glslang")]
mod hlsl;
mod wgsl;

use mugo_compiler::{Error, Language, Options, Spirv, compile};
use mugo_isa::BindingKind;
use mugo_vm::{Binding, Bindings, Canvas, Format, Plan, Program, Slice};
use std::path::Path;

/// The language is that of the name's extension.
fn translate(
    name: impl AsRef<Path>,
    source: impl AsRef<[u8]>,
    options: &Options,
) -> Result<Spirv, Error> {
    let language = Language::of(name.as_ref()).unwrap();
    mugo_compiler::translate(name.as_ref(), source.as_ref(), language, options)
}

fn defining(defines: &[(&str, &str)]) -> Options {
    let mut options = Options::default();
    options.defines = (defines
        .iter()
        .map(|&(name, value)| (name.into(), value.into())))
    .collect();
    options
}

fn entering(entry: &str) -> Options {
    let mut options = Options::default();
    options.entry = Some(entry.into());
    options
}

#[track_caller]
fn build(name: impl AsRef<Path>, source: impl AsRef<[u8]>, options: &Options) -> Vec<u8> {
    let compiled = translate(name, source, options).and_then(|spirv| compile(&spirv, options));
    compiled.unwrap_or_else(|error| panic!("{error}")).bytes
}

/// The first four words that one group writes to its buffer, or one pixel exports. Uniforms have
/// their defaults.
fn run(file: &[u8]) -> [u32; 4] {
    let parsed = mugo_isa::Program::parse(file).unwrap();
    let mut memory = vec![[0; 64]; parsed.bindings().count()];
    for uniform in parsed.uniforms() {
        let words = &mut memory[uniform.binding()][uniform.word()..];
        (words.iter_mut().zip(uniform.default())).for_each(|(word, bits)| *word = bits);
    }
    let is_output = |kind| {
        matches!(
            kind,
            BindingKind::Export(_) | BindingKind::Buffer { writable: true }
        )
    };
    let output = parsed.bindings().position(|b| is_output(b.kind())).unwrap();
    let mut slots: Vec<_> = (parsed.bindings().zip(&mut memory))
        .map(|(binding, words)| match binding.kind() {
            BindingKind::Export(_) => Binding::write(words).image(1, 1, Format::Rgba32),
            _ => Binding::write(words),
        })
        .collect();

    let program = Program::parse(file).unwrap().verify().unwrap();
    let mut plan = vec![0; Plan::words_needed(&program)];
    let plan = Plan::load(&program, &mut plan).unwrap();
    let mut arena = vec![0; plan.arena_words()];
    let job = match parsed.header().stage {
        mugo_isa::Stage::Pixel => plan.draw(Canvas::grid(1, 1), &mut arena),
        _ => plan.dispatch([1; 3], &mut arena),
    };
    let (mut job, mut bindings) = (job.unwrap(), Bindings::new(&mut slots));
    let slice = Slice::cycles(1 << 20);
    while (job.run(&plan, &mut arena, &mut bindings, slice).unwrap()).is_pending() {}
    *memory[output].first_chunk().unwrap()
}

#[track_caller]
fn refusal(name: impl AsRef<Path>, source: impl AsRef<[u8]>, options: &Options) -> String {
    let compiled = translate(name, source, options).and_then(|spirv| compile(&spirv, options));
    compiled.map(drop).unwrap_err().to_string()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in: {text}");
    }
}

/// A compute shader whose body is on line 3, and writes `b`.
fn wgsl(body: &str) -> String {
    format!(
        "@group(0) @binding(0) var<storage, read_write> b: array<u32>;\n\
         @compute @workgroup_size(1) fn main() {{\n{body}\n}}"
    )
}

/// The same in HLSL.
#[cfg(feature = "glslang")]
fn hlsl(body: &str) -> String {
    format!("RWStructuredBuffer<uint> b;\n[numthreads(1, 1, 1)] void main() {{\n{body}\n}}")
}

/// A Shadertoy file with `head` on line 1, and a body on line 3 that writes `o`.
#[cfg(feature = "glslang")]
fn shadertoy(head: &str, body: &str) -> String {
    format!("{head}\nvoid mainImage(out vec4 o, in vec2 p) {{\n{body}\n}}")
}
