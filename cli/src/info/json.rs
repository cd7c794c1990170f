//! What `mugo info --json` prints.

use super::{Assumed, Comparison, Graph, Input, assumptions, bindings};
use crate::json::{Float, Number};
use crate::parse::Size;
use mugo_host::board::BOARDS;
use mugo_host::{Occupancy, Shader, Usage};
use mugo_isa::{Stage, UniformType};
use serde::Serialize;

#[derive(Serialize)]
pub struct Report {
    file_bytes: usize,
    programs: Vec<Program>,
    graph: Option<GraphMemory>,
    buffers: Vec<Input>,
    textures: Vec<Input>,
    uniforms: Vec<Uniform>,
    variants: Vec<Variant>,
    boards: Vec<Fit>,
    difference: Option<Difference>,
}

#[derive(Serialize)]
struct Program {
    node: Option<String>,
    stage: &'static str,
    group: [u16; 3],
    vliw: u8,
    lanes: u8,
    bundles: usize,
    slots: usize,
    slots_filled: usize,
    scalar_ops: usize,
    memory_ops: usize,
    registers: usize,
    temporaries: usize,
    scalars: usize,
    register_rows: usize,
    rows: usize,
    scratch_bytes: u32,
    lds_bytes: u32,
    plan_bytes: usize,
    arena_bytes: usize,
    simd: Simd,
}

#[derive(Serialize)]
struct Simd {
    waves: usize,
    threads: usize,
    waves_in_groups: usize,
}

#[derive(Serialize)]
struct GraphMemory {
    draws: bool,
    memory_bytes: usize,
}

#[derive(Serialize)]
struct Uniform {
    name: String,
    r#type: &'static str,
    components: usize,
}

#[derive(Serialize)]
struct Variant {
    assumes: Vec<Assumption>,
}

#[derive(Serialize)]
struct Assumption {
    uniform: String,
    component: usize,
    value: Number,
}

#[derive(Serialize)]
struct Fit {
    name: &'static str,
    fits: bool,
    waves: Option<usize>,
}

#[derive(Serialize)]
struct Difference {
    width: u32,
    height: u32,
    time: Float<f32>,
    largest: u8,
    mean: Float,
    share_seen: Float,
    psnr: Float,
}

impl Report {
    pub fn of_program(shader: &Shader, usage: &Usage, comparison: Option<&Comparison>) -> Self {
        let boards = BOARDS.iter().map(|board| Fit {
            name: board.name,
            fits: usage.fits(board),
            waves: Some(usage.waves_on(board)),
        });
        Self {
            programs: vec![Program::new(None, usage)],
            boards: boards.collect(),
            ..Self::of_any(shader, comparison)
        }
    }

    pub fn of_graph(shader: &Shader, graph: &Graph, comparison: Option<&Comparison>) -> Self {
        let boards = BOARDS.iter().map(|board| Fit {
            name: board.name,
            fits: graph.fits(board),
            waves: None,
        });
        let programs = graph.programs.iter();
        Self {
            programs: (programs.map(|(node, usage)| Program::new(Some(node), usage))).collect(),
            graph: Some(GraphMemory {
                draws: graph.outline.draws(),
                memory_bytes: graph.memory_bytes,
            }),
            boards: boards.collect(),
            ..Self::of_any(shader, comparison)
        }
    }

    fn of_any(shader: &Shader, comparison: Option<&Comparison>) -> Self {
        let program = shader.program();
        let (textures, buffers) = bindings(shader).into_iter().partition(|it| it.is_image);
        let uniforms = program.uniforms().map(|uniform| Uniform {
            name: uniform.name().into(),
            r#type: type_name(uniform.ty()),
            components: uniform.default().len(),
        });
        let assumption = |it: Assumed| Assumption {
            uniform: it.uniform,
            component: it.component.unwrap_or(0),
            value: it.value.into(),
        };
        let variants = program.variants().map(|variant| Variant {
            assumes: assumptions(&variant).into_iter().map(assumption).collect(),
        });
        Self {
            file_bytes: shader.bytes().len(),
            programs: Vec::new(),
            graph: None,
            buffers,
            textures,
            uniforms: uniforms.collect(),
            variants: variants.collect(),
            boards: Vec::new(),
            difference: comparison.and_then(Difference::new),
        }
    }
}

impl Program {
    fn new(node: Option<&str>, usage: &Usage) -> Self {
        let (header, simd) = (&usage.header, usage.occupancy());
        Self {
            node: node.map(String::from),
            stage: match header.stage {
                Stage::Pixel => "pixel",
                _ => "compute",
            },
            group: header.group,
            vliw: header.width as u8,
            lanes: header.lanes,
            bundles: usage.bundles,
            slots: usage.slots(),
            slots_filled: usage.slots_filled,
            scalar_ops: usage.scalar_ops,
            memory_ops: usage.memory_ops,
            registers: usage.registers,
            temporaries: usage.temporaries,
            scalars: usage.scalar_registers,
            register_rows: usage.register_rows,
            rows: usage.rows,
            scratch_bytes: header.scratch_bytes,
            lds_bytes: header.lds_bytes,
            plan_bytes: usage.plan_bytes,
            arena_bytes: usage.arena_bytes,
            simd: Simd {
                waves: simd.waves,
                threads: simd.waves * Occupancy::LANES,
                waves_in_groups: simd.waves_in_groups,
            },
        }
    }
}

impl Difference {
    fn new(comparison: &Comparison) -> Option<Self> {
        let (Size { width, height }, found) = (comparison.size, comparison.found.as_ref().ok()?);
        Some(Self {
            width,
            height,
            time: Float(comparison.time),
            largest: found.largest,
            mean: Float(found.mean),
            share_seen: Float(found.seen),
            psnr: Float(found.psnr),
        })
    }
}

pub fn type_name(ty: UniformType) -> &'static str {
    match ty {
        UniformType::F32 => "f32",
        UniformType::I32 => "i32",
        UniformType::U32 => "u32",
        _ => "f16",
    }
}
