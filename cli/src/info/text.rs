//! The tables that `mugo info` prints.

use super::json::type_name;
use super::{Assumed, Comparison, Graph, assumptions, bindings};
use crate::output::{count, one_line};
use crate::parse::Size;
use mugo_host::board::{BOARDS, Board};
use mugo_host::{Occupancy, Shader, Usage, Value};
use mugo_isa::{Program, Stage};

type Row = (&'static str, String);

pub fn program(shader: &Shader, usage: &Usage, comparison: Option<&Comparison>) -> String {
    let boards = (BOARDS.iter()).map(|board| (board.name, waves_on(board, usage)));
    let simd = ("TeraScale SIMD", occupancy(usage));
    tables(&[
        sizes(usage),
        inputs(shader),
        boards.chain([simd]).collect(),
        comparison.map(error).unwrap_or_default(),
    ])
}

/// Draws a graph, and lists its programs and its memory.
pub fn graph(shader: &Shader, graph: &Graph, comparison: Option<&Comparison>) -> String {
    let (outline, Size { width, height }) = (&graph.outline, graph.size);
    let programs = graph.programs.iter().map(|(node, usage)| {
        let bundles = count(usage.bundles, "bundle");
        let registers = count(usage.registers, "register");
        let (plan, arena) = (usage.plan_bytes, usage.arena_bytes);
        let row = format!("{bundles}, {registers}, plan {plan} bytes, arena {arena} bytes");
        (format!("[{node}]"), row)
    });
    let at = match outline.draws() {
        true => format!(" at {width}x{height}"),
        false => String::new(),
    };
    let mut totals = vec![
        ("file", format!("{} bytes", shader.bytes().len())),
        ("memory", format!("{} bytes{at}", graph.memory_bytes)),
    ];
    totals.extend(BOARDS.iter().map(|board| {
        let verdict = match graph.fits(board) {
            true => "it fits".into(),
            false if !board.has_pipeline => "its firmware leaves out `pipeline`".into(),
            false => format!("it does not fit in {} bytes", board.job_bytes),
        };
        (board.name, verdict)
    }));
    let error = comparison.map(error).unwrap_or_default();
    let parts = [
        outline.drawing(),
        tables(&[programs.collect(), outline.resources(width, height)]),
        tables(&[inputs(shader), totals, error]),
    ];
    parts.join("\n")
}

fn tables<Name: AsRef<str>>(parts: &[Vec<(Name, String)>]) -> String {
    let line =
        |(name, value): &(Name, String)| one_line(&format!("{:17} {value}", name.as_ref())) + "\n";
    let parts = parts.iter().filter(|rows| !rows.is_empty());
    let tables: Vec<String> = parts.map(|rows| rows.iter().map(line).collect()).collect();
    tables.join("\n")
}

fn sizes(usage: &Usage) -> Vec<Row> {
    let header = &usage.header;
    let [x, y, z] = header.group;
    let stage = match header.stage {
        Stage::Pixel => "pixel".into(),
        _ => format!("compute, in groups of {x}x{y}x{z}"),
    };
    let (filled, slots) = (usage.slots_filled, usage.slots());
    let percent = 100.0 * filled as f64 / slots.max(1) as f64;
    let machine = format!("VLIW{}, {} lanes", header.width as u8, header.lanes);
    vec![
        ("stage", stage),
        ("machine", machine),
        ("bundles", usage.bundles.to_string()),
        (
            "slots filled",
            format!("{filled} of {slots} ({percent:.0}%)"),
        ),
        ("scalar ops", usage.scalar_ops.to_string()),
        ("memory ops", usage.memory_ops.to_string()),
        ("registers", usage.registers.to_string()),
        ("temporaries", usage.temporaries.to_string()),
        ("scalars", usage.scalar_registers.to_string()),
        ("register rows", usage.register_rows.to_string()),
        ("rows", usage.rows.to_string()),
        ("scratch", format!("{} bytes a lane", header.scratch_bytes)),
        ("LDS", format!("{} bytes a group", header.lds_bytes)),
        ("file", format!("{} bytes", usage.file_bytes)),
        ("plan", format!("{} bytes", usage.plan_bytes)),
        ("arena", format!("{} bytes", usage.arena_bytes)),
    ]
}

fn error(comparison: &Comparison) -> Vec<Row> {
    let (Size { width, height }, time) = (comparison.size, comparison.time);
    let frame = format!("f32, at {width}x{height} and {time} s");
    match &comparison.found {
        Ok(difference) => vec![("compared with", frame), ("error", difference.to_string())],
        Err(why) => vec![("error", format!("not measured: {why}"))],
    }
}

/// What `--buffer`, `--texture` and `--uniform` can name.
fn inputs(shader: &Shader) -> Vec<Row> {
    let program = shader.program();
    let bindings = bindings(shader).into_iter().map(|input| {
        let kind = if input.is_image { "texture" } else { "buffer" };
        let access = if input.writable { ", writable" } else { "" };
        let row = format!("{} (number {}{access})", input.name, input.number);
        (kind, row.trim_start().into())
    });
    let uniforms = program.uniforms().map(|uniform| {
        let (ty, count) = (type_name(uniform.ty()), uniform.default().len());
        ("uniform", format!("{} ({count} x {ty})", uniform.name()))
    });
    let variants = program.variants().map(|it| ("variant", guard(&it)));
    bindings.chain(uniforms).chain(variants).collect()
}

fn guard(variant: &Program) -> String {
    let test = |it: Assumed| {
        let component = it.component.map(|n| format!("[{n}]")).unwrap_or_default();
        match it.value {
            Value::Bits(half) => format!("{}{component}={half:#06x}", it.uniform),
            value => format!("{}{component}={value}", it.uniform),
        }
    };
    let mut tests: Vec<_> = assumptions(variant).into_iter().map(test).collect();
    if tests.len() < variant.guard().len() {
        tests.push("bits that no uniform names".into());
    }
    tests.join(", ")
}

fn waves_on(board: &Board, usage: &Usage) -> String {
    match usage.waves_on(board) {
        0 if usage.fits(board) => "1 wave, of fewer lanes".into(),
        0 => format!("0 waves: it does not fit in {} bytes", board.job_bytes),
        waves => count(waves, "wave"),
    }
}

fn occupancy(usage: &Usage) -> String {
    let simd = usage.occupancy();
    let mut text = format!(
        "{}, {}, {} threads",
        count(usage.registers, "register"),
        count(simd.waves, "wave"),
        simd.waves * Occupancy::LANES
    );
    if simd.waves_in_groups < simd.waves {
        text += &format!(" (whole groups fill {})", simd.waves_in_groups);
    }
    text
}
