//! Builds a drawing node: compiles its stages in their order, each knowing the one before, and
//! then [ties](ports) them to the runtime's memory.

mod attributes;
mod geometry;
mod glsl;
mod pixel;
mod ports;
mod settings;

pub(super) use attributes::check;

use super::compile::Compiler;
use super::part::Part;
use crate::Error;
use crate::lights::table::{Table, Value};
use mugo_compiler::internal::interface::{Interface, Role};
use mugo_pipeline::internal::draw::{Detail, FIRST_CONTROL_WORD, Stage};
use ports::Program;

/// The keys that name its shaders.
const STAGES: [(&str, Stage, Role); 5] = [
    ("vertex", Stage::Vertex, Role::Vertex),
    ("hull", Stage::Hull, Role::Hull),
    ("domain", Stage::Domain, Role::Domain),
    ("mesh", Stage::Mesh, Role::Mesh),
    ("pixel", Stage::Pixel, Role::Fragment),
];

/// The keys that only a drawing has.
pub(super) const KEYS: &[&str] = &[
    "vertex",
    "hull",
    "domain",
    "mesh",
    "pixel",
    "count",
    "indices",
    "topology",
    "patch",
    "shape",
    "partitioning",
    "output",
    "max_vertices",
    "max_triangles",
    "cull",
    "front",
    "depth_test",
    "depth_write",
    "blend",
    "flat",
];

pub(super) struct Drawing {
    pub parts: Vec<Part>,
    /// The names of the buffers that it reads by itself.
    pub buffers: Vec<String>,
    attributes: Option<attributes::Attributes>,
    pub detail: Vec<u8>,
    pub scratch_words: u32,
    pub summary: String,
}

pub(super) fn is_drawing(table: &Table) -> bool {
    STAGES.iter().any(|(key, ..)| table.get(key).is_some())
}

pub(super) fn build(table: &Table, compiler: &mut Compiler) -> Result<Drawing, Error> {
    let mut detail = settings::read(table)?;
    let mut programs = compile(table, compiler, &mut detail)?;
    let attributes = programs.first().and_then(attributes::Attributes::of);

    // The pixel stage is last, and says which parameters are worth storing.
    let mut inputs = Vec::new();
    for program in programs.iter_mut().rev() {
        match program.stage {
            Stage::Pixel => inputs = pixel::tie(program, settings::flat(table)?, &mut detail)?,
            _ => geometry::tie(program, &inputs, &mut detail)?,
        }
    }
    let finish = |(call, program): (u8, Program)| program.finish(call, &mut detail);
    let parts = (0..).zip(programs).map(finish).collect::<Result<_, _>>()?;
    let indices = table.read("indices", |it| it.string())?;
    Ok(Drawing {
        parts,
        attributes,
        buffers: indices.into_iter().map(String::from).collect(),
        detail: detail.encode(&inputs).collect(),
        scratch_words: detail.scratch_words(inputs.len()) as u32,
        summary: settings::summary(&detail),
    })
}

/// Compiles the stages in their order, and notes in `detail` what they state.
fn compile<'a>(
    table: &Table<'a>,
    compiler: &mut Compiler,
    detail: &mut Detail,
) -> Result<Vec<Program<'a>>, Error> {
    let mut upstream = Interface::default();
    upstream.points = detail.control_points.into();
    upstream.first_word = FIRST_CONTROL_WORD as u32;

    let (mut programs, mut code_before) = (Vec::new(), String::new());
    for (key, stage, role) in STAGES {
        let Some(value) = table.get(key) else {
            continue;
        };
        if stage == Stage::Domain && programs.last().is_some_and(Program::is_listing) {
            // Nothing says where in LDS a listing has put what.
            upstream.outputs = Some(Vec::new());
            upstream.vertex_words = 0;
        }
        let (path, code) = compiler.glsl(&value).unwrap_or_default();
        let part = compiler.part(&value, |options| {
            options.compiler.role = Some(role);
            options.compiler.upstream = glsl::offered(upstream.clone(), &code_before, &code);
        });
        let part = part.map_err(|error| match glsl::stage(&path, &code) {
            Some(other) if other != key => {
                let help = format!("name it as `{other}`; are two files swapped?");
                refusal(&value, stage, &format!("is given a {other} shader"), &help)
            }
            _ => error,
        })?;
        code_before = code;
        let mut program = Program::new(stage, part, value)?;
        if stage != Stage::Pixel {
            upstream = geometry::interface(&mut program, &upstream, detail)?;
        }
        programs.push(program);
    }
    if detail.control_points > 0 {
        settings::read_tessellator(table, &upstream.modes, detail)?;
    }
    Ok(programs)
}

/// Whether the node has a stage, once it has been built.
fn has(detail: &Detail, stage: Stage) -> bool {
    detail.calls[stage as usize] != mugo_pipeline::internal::draw::NONE
}

/// An error at the key that names a stage.
fn refusal(at: &Value, stage: Stage, what: &str, help: &str) -> Error {
    let key = STAGES[stage as usize].0;
    at.error(&format!("the {key} stage {what}"), help)
}
