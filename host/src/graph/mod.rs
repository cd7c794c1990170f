//! Programs that feed programs: builds a graph from its TOML file.
//!
//! The result is a [`Shader`] like any other, whose uniforms and bindings are the whole graph's.
//! `mugo-pipeline` runs it, on the PC and on a board. The stages of the build, in order:
//!
//! 1. `resources` reads the images and buffers, and `nodes` the nodes. `compile` builds each shader
//!    as a `part`, and `draw` ties the stages of a drawing together.
//! 2. `links` finds what each binding stands for.
//! 3. `records` joins outputs to inputs, and compares each `layout` that `reflect` finds.
//! 4. `order` sorts the nodes by what they read and write, and has `copies` add those that it needs.
//! 5. `queues` unrolls recursion, and sizes the queues.
//! 6. `write` makes the tables, with the regions that `memory` shares out and the stub of `uniforms`.
//!
//! Once it is built, `stored` verifies it, `run` runs it on the PC, and an [`Outline`] describes it.

mod compile;
mod copies;
mod digraph;
mod draw;
mod layout;
mod links;
mod memory;
mod nodes;
mod order;
mod outline;
mod part;
mod queues;
mod records;
mod reflect;
mod resources;
mod run;
mod source_text;
mod stored;
#[cfg(test)]
mod tests;
mod uniforms;
mod wrapper;
mod write;

pub use mugo_pipeline::Counts;
pub use outline::Outline;
pub(crate) use run::Session;
pub(crate) use stored::{is_one, is_stub, listings, verify};

use crate::lights::table::{Table, Value};
use crate::lights::text::Text;
use crate::{BuildOptions, Diagnostic, Error, Shader, files, limit};
use compile::Compiler;
use mugo_pipeline::{Frame, Graph};
use std::path::{Path, PathBuf};
use toml::de::{DeTable, DeValue};

/// The longest file. Parsing takes up to a hundred times as much memory.
const FILE_BYTES: u64 = 4 << 20;

const KEYS: &[&str] = &[
    "node",
    "shadertoy",
    "image",
    "buffer",
    "uniforms",
    "common",
    "picture",
    "queue",
    "memory",
    "size",
];

/// Builds the graph that a TOML file describes.
pub(crate) fn build(path: &Path, toml: &[u8], options: &BuildOptions) -> Result<Shader, Error> {
    if toml.len() as u64 > FILE_BYTES {
        let found = toml.len();
        let message = format!("the graph's file has {found} bytes, and the limit is {FILE_BYTES}");
        let help = "put long lists of numbers into a buffer's `file`, as raw bytes";
        return Err(Diagnostic::of_file(path, &message)
            .with_help(Some(help))
            .into());
    }
    let file = Text::decode(path, toml)?;
    let entries = DeTable::parse(&file.text).map_err(|error| {
        let help = "a graph is TOML: a line `[node.NAME]`, with `shader = \"FILE\"` under it";
        file.error(error.span().unwrap_or_default(), error.message(), help)
    })?;
    let root = Table::root(&file, entries.get_ref());
    if let Some(output) = root.get("output") {
        let help = "give it to `--setup` or `mugo setup`";
        return Err(output.error("this file is a set-up of lights, and no graph", help));
    }
    root.only(&[KEYS])?;

    let mut resources = resources::declared(&root)?;
    let mut compiler = Compiler::new(&file, &root, options)?;
    let mut nodes = nodes::read(&root, &mut compiler)?;
    links::resolve(&root, &mut nodes, &mut resources)?;
    for node in &nodes {
        if let Some(warning) = draw::check(&root, node, &resources)? {
            compiler.warn(warning);
        }
    }
    records::check_unsent(&root, &nodes, &resources)?;
    records::connect(&mut nodes)?;
    let units = order::sort(&root, &mut nodes, &mut resources)?;
    let bytes = write::file(&root, &nodes, &resources, &units)?;
    check_memory(&root, &Graph::parse(&bytes)?)?;
    Ok(Shader::from_bytes(bytes)?.with_warnings(compiler.finish()?))
}

/// Refuses a graph that takes more memory than it allows itself, at the size that it is meant for.
fn check_memory(root: &Table, graph: &Graph) -> Result<(), Error> {
    let size = root.read("size", |it| resources::sides(&it))?;
    let allowed = root.read("memory", |it| it.whole(1..=limit::MEMORY_BYTES))?;
    let [width, height] = size.unwrap_or([1; 2]).map(u32::from);
    let needed = outline::memory_bytes(graph, Frame::new(width, height).in_bands_of(0))?;
    let allowed = allowed.unwrap_or(limit::MEMORY_BYTES);
    if needed as u64 <= allowed {
        return Ok(());
    }
    let at = size.map_or(String::new(), |_| format!(" at {width}x{height}"));
    let message = format!("the graph needs {needed} bytes{at}, and may have {allowed}");
    let help = "make its images smaller or `rgba8`, or lower `queue` or `depth`";
    Err(root.error_at("memory", &message, help))
}

/// The files that a source names, if it is a graph: its shaders and its data.
pub(crate) fn sources(path: &Path) -> Vec<PathBuf> {
    let is_graph = files::extension(path).as_deref() == Some("toml") && path.is_file();
    let read = || Text::read(path, "a graph", FILE_BYTES).ok();
    let Some(file) = is_graph.then(read).flatten() else {
        return Vec::new();
    };
    // A file that is being edited names its shaders still.
    let root = DeValue::Table(DeTable::parse_recoverable(&file.text).0.into_inner());
    let (mut found, mut waiting) = (Vec::new(), vec![&root]);
    while let Some(value) = waiting.pop() {
        match value {
            DeValue::Table(table) => waiting.extend(table.values().map(|it| it.get_ref())),
            DeValue::String(text) => found.push(file.beside(compile::split_entry(text).0)),
            _ => {}
        }
    }
    found.retain(|path| path.extension().is_some());
    found.sort();
    found.dedup();
    found
}

/// The error that a value is none of some names.
fn unknown<'a>(what: &str, name: &str, at: &Value, known: impl Iterator<Item = &'a str>) -> Error {
    let known: Vec<_> = known
        .filter(|it| !it.is_empty())
        .map(String::from)
        .collect();
    let help = format!("there are: {}", crate::error::list(&known));
    at.error(&format!("there is no {what} `{name}`"), &help)
}
