//! What the compiler must show, from source to results. The tests on boards need QEMU and the
//! firmware: `cargo xtask with -- cargo test -p mugo-host-tests --test compiler`.

mod groups;
mod packing;
mod random;
mod registers;

use mugo_compiler::{Language, Options};
use mugo_host::{Contents, Launch, Memory, Outcome, Shader, Work};
use mugo_isa::build::{Instruction, Program};
use mugo_isa::{Access, AluOp, BindingKind};

#[track_caller]
fn compile(source: &str, language: Language, options: &Options) -> Shader {
    let compiled = mugo_compiler::translate("test".as_ref(), source.as_bytes(), language, options)
        .and_then(|spirv| mugo_compiler::compile(&spirv, options));
    Shader::from_bytes(compiled.unwrap_or_else(|error| panic!("{error}")).bytes).unwrap()
}

/// A dispatch with these buffers, by name. The writable ones are read back.
fn work(shader: &Shader, groups: u32, buffers: &[(&str, &[u32])]) -> Work {
    let mut work = Work::new(shader.bytes(), Launch::Dispatch([groups, 1, 1]));
    for binding in shader.program().bindings() {
        let buffer = buffers.iter().find(|(name, _)| *name == binding.name());
        let (_, words) = buffer.unwrap_or_else(|| panic!("nothing for {}", binding.name()));
        let contents = Contents::Words(words.to_vec());
        work.slots.push(match binding.kind() {
            BindingKind::Buffer { writable: true } => Memory::output(contents).into(),
            _ => Memory::input(contents).into(),
        });
    }
    work
}

/// The one buffer that was read back.
fn output(outcome: Outcome) -> Vec<u32> {
    let [words] = Vec::from_iter(outcome.slots.into_iter().flatten())
        .try_into()
        .unwrap();
    words
}

fn bundles(program: &Program) -> impl Iterator<Item = &[AluOp]> {
    let clauses = program.code.iter().map(|instruction| match instruction {
        Instruction::Alu(bundles) => bundles.iter().map(Vec::as_slice).collect(),
        Instruction::Scalar(ops) => ops.chunks(1).collect(),
        _ => Vec::new(),
    });
    clauses.flatten()
}

fn accesses(program: &Program) -> impl Iterator<Item = &Access> {
    program
        .code
        .iter()
        .flat_map(|instruction| match instruction {
            Instruction::Memory(accesses) => &accesses[..],
            _ => &[],
        })
}

fn decoded(shader: &Shader) -> Program {
    Program::read(&shader.program()).unwrap()
}
