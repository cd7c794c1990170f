//! Tells a built graph from a single program, and verifies and lists it.

use crate::{Error, printable};
use mugo_isa::{Features, Program, build};
use mugo_pipeline::Graph;
use mugo_pipeline::internal::format::Node;

/// Whether a program is the stub of a graph.
pub(crate) fn is_stub(program: &Program) -> bool {
    Graph::is_one(program.header().features)
}

/// Whether a program file is a graph.
pub(crate) fn is_one(file: &[u8]) -> bool {
    Program::parse(file).is_ok_and(|program| is_stub(&program))
}

/// Verifies a program file if it is a graph, and says whether it is.
pub(crate) fn verify(file: &[u8]) -> Result<bool, Error> {
    let Some(stub) = Program::parse(file).ok().filter(is_stub) else {
        return Ok(false);
    };
    Graph::parse(file)?.load(&mut [])?;
    // Bindings and uniforms keep the rules of any program's.
    let mut stub = build::Program::read(&stub)?;
    stub.header.features = stub.header.features.without(Features::PIPELINE);
    mugo_vm::Program::parse(&stub.to_file()?)?.verify()?;
    Ok(true)
}

/// If a file is a graph, the listings of its programs as comments. Its own has them only as bytes.
pub(crate) fn listings(file: &[u8]) -> String {
    let Ok(graph) = Graph::parse(file) else {
        return String::new();
    };
    let (tables, mut text) = (graph.tables(), String::new());
    for (index, program) in (0..).zip(graph.programs()) {
        let calls_it = |node: &&Node| {
            let calls = node.calls.of(tables.calls).unwrap_or_default();
            calls.iter().any(|it| it.program == index)
        };
        let names = Vec::from_iter(tables.nodes.iter().filter(calls_it).map(Node::name));
        let listing = mugo_isa::text::disassemble(program).unwrap_or_else(|it| it.to_string());
        let lines = printable(&format!("---- {} ----\n{listing}\n", names.join(", ")));
        let comment = |line| format!("; {line}").trim_end().to_owned() + "\n";
        text.extend(lines.lines().map(comment));
    }
    text
}
