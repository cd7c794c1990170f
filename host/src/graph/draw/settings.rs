//! The keys of a drawing that name no shader.

use super::has;
use crate::Error;
use crate::lights::table::Table;
use mugo_compiler::internal::interface::Mode;
use mugo_pipeline::internal::draw::{self, Blend, DepthTest, Detail, Stage, Topology};
use mugo_pipeline::internal::raster::Cull;
use mugo_pipeline::internal::tessellate::{Domain, Output, Partitioning};

const TOPOLOGIES: [(&str, Topology); 5] = [
    ("triangles", Topology::Triangles),
    ("triangle-strip", Topology::TriangleStrip),
    ("lines", Topology::Lines),
    ("line-strip", Topology::LineStrip),
    ("points", Topology::Points),
];
const SHAPES: [(&str, Domain); 3] = [
    ("isolines", Domain::Isoline),
    ("triangles", Domain::Triangle),
    ("quads", Domain::Quad),
];
const PARTITIONINGS: [(&str, Partitioning); 4] = [
    ("integer", Partitioning::Integer),
    ("pow2", Partitioning::PowerOfTwo),
    ("fractional-odd", Partitioning::FractionalOdd),
    ("fractional-even", Partitioning::FractionalEven),
];
const OUTPUTS: [(&str, Output); 3] = [
    ("ccw", Output::Anticlockwise),
    ("cw", Output::Clockwise),
    ("points", Output::Points),
];
const DEPTH_TESTS: [(&str, DepthTest); 3] = [
    ("less", DepthTest::Less),
    ("less-equal", DepthTest::LessOrEqual),
    ("always", DepthTest::Always),
];
const BLENDS: [(&str, Blend); 3] = [
    ("none", Blend::None),
    ("alpha", Blend::Alpha),
    ("add", Blend::Add),
];

/// The keys that have no meaning without one of some others.
const NEEDS: [(&[&str], &[&str]); 5] = [
    (
        &["hull", "patch", "shape", "partitioning", "output"],
        &["domain"],
    ),
    (&["domain"], &["hull"]),
    (&["count"], &["vertex", "hull"]),
    (&["indices", "topology", "patch"], &["vertex"]),
    (&["max_vertices", "max_triangles"], &["mesh"]),
];

/// All that does not depend on its shaders.
pub(super) fn read(table: &Table) -> Result<Detail, Error> {
    check_keys(table)?;
    let mut detail = Detail::EMPTY;
    if table.get("mesh").is_some() {
        let vertices = table.need("max_vertices", "4")?;
        detail.mesh_vertices = vertices.whole(3..=draw::MOST_MESH_VERTICES)?;
        let triangles = table.need("max_triangles", "2")?;
        detail.mesh_triangles = triangles.whole(1..=draw::MOST_MESH_TRIANGLES)?;
    } else {
        read_elements(table, &mut detail)?;
    }
    detail.is_indexed = table.get("indices").is_some();

    let ways = [Cull::Anticlockwise, Cull::Clockwise];
    let fronts = [("ccw", ways), ("cw", [ways[1], ways[0]])];
    let [front, back] = (table.read("front", |it| it.choice(&fronts))?).unwrap_or(ways);
    let sides = [("none", Cull::None), ("back", back), ("front", front)];
    detail.back = back;
    table.set("cull", &mut detail.cull, |it| it.choice(&sides))?;
    table.set("depth_test", &mut detail.depth_test, |it| {
        it.choice(&DEPTH_TESTS)
    })?;
    table.set("depth_write", &mut detail.writes_depth, |it| it.flag())?;
    table.set("blend", &mut detail.blend, |it| it.choice(&BLENDS))?;
    Ok(detail)
}

fn check_keys(table: &Table) -> Result<(), Error> {
    let has = |key: &&str| table.get(key).is_some();
    if !["vertex", "hull", "domain", "mesh"].iter().any(has) {
        let help = "name a `vertex` shader, a `hull` and a `domain` shader, or a `mesh` shader; \
                    a pixel shader over the whole picture is the node's `shader`";
        return Err(table.error_at("pixel", "the drawing has no geometry", help));
    }
    for (keys, needs) in NEEDS {
        if let Some(key) = keys
            .iter()
            .copied()
            .find(has)
            .filter(|_| !needs.iter().any(has))
        {
            let message = format!(
                "`{key}` has no meaning without a `{}` shader",
                needs.join("` or a `")
            );
            let help = match key {
                "domain" => "the factors have no defaults; a hull shader sets them",
                _ => "",
            };
            return Err(table.error_at(key, &message, help));
        }
    }
    for pair @ [key, other] in [["vertex", "mesh"], ["hull", "mesh"], ["topology", "hull"]] {
        if pair.iter().all(has) {
            let message = format!("a drawing cannot have both `{key}` and `{other}`");
            return Err(table.error_at(key, &message, ""));
        }
    }
    table.need("pixel", "\"light.frag\"").map(drop)
}

/// From the count of vertices to that of primitives or patches.
fn read_elements(table: &Table, detail: &mut Detail) -> Result<(), Error> {
    table.set("topology", &mut detail.topology, |it| {
        it.choice(&TOPOLOGIES)
    })?;
    let (mut corners, mut step) = detail.topology.shape();
    if table.get("hull").is_some() {
        detail.control_points = match table.get("vertex") {
            Some(_) => (table.need("patch", "16")?).whole(1..=draw::MOST_CONTROL_POINTS)?,
            None => 1,
        };
        (corners, step) = (detail.control_points.into(), detail.control_points.into());
    }
    let at = table.need("count", &corners.to_string())?;
    let count = at.whole(corners..=draw::MOST_ELEMENTS)?;
    if !count.is_multiple_of(step) {
        let message = format!("{count} vertices cannot be taken {step} at a time");
        return Err(at.error(&message, "`count` counts vertices, or their indices"));
    }
    detail.elements = (count - corners) / step + 1;
    Ok(())
}

/// Takes what the shaders state, unless the file states something else.
pub(super) fn read_tessellator(
    table: &Table,
    modes: &[Mode],
    detail: &mut Detail,
) -> Result<(), Error> {
    let mut shape = None;
    for mode in modes {
        match mode {
            Mode::Isolines => shape = Some(Domain::Isoline),
            Mode::Triangles => shape = Some(Domain::Triangle),
            Mode::Quads => shape = Some(Domain::Quad),
            Mode::FractionalOdd => detail.partitioning = Partitioning::FractionalOdd,
            Mode::FractionalEven => detail.partitioning = Partitioning::FractionalEven,
            Mode::Clockwise if !modes.contains(&Mode::Points) => detail.output = Output::Clockwise,
            Mode::Points => detail.output = Output::Points,
            _ => {}
        }
    }
    detail.domain = match shape.filter(|_| table.get("shape").is_none()) {
        Some(shape) => shape,
        None => table.need("shape", "\"quads\"")?.choice(&SHAPES)?,
    };
    table.set("partitioning", &mut detail.partitioning, |it| {
        it.choice(&PARTITIONINGS)
    })?;
    table.set("output", &mut detail.output, |it| it.choice(&OUTPUTS))
}

/// A bit for each word of a vertex that the file wants flat.
pub(super) fn flat(table: &Table) -> Result<u128, Error> {
    let locations = table.get("flat").map(|it| it.list()).unwrap_or_default();
    locations.iter().try_fold(0, |bits, it| {
        Ok(bits | 0xf0 << (4 * it.whole(0..=draw::MOST_PARAMETERS - 1)?))
    })
}

pub(super) fn summary(detail: &Detail) -> String {
    fn name<T: PartialEq>(choices: &[(&'static str, T)], choice: T) -> &'static str {
        (choices.iter().find(|it| it.1 == choice)).map_or("", |it| it.0)
    }
    let count = |count: u32, one: &str, many: &str| {
        format!("{count} {}", if count == 1 { one } else { many })
    };
    if has(detail, Stage::Mesh) {
        let triangles = count(detail.mesh_triangles.into(), "triangle", "triangles");
        format!("meshes of up to {triangles}")
    } else if has(detail, Stage::Hull) {
        let patches = count(detail.elements, "patch", "patches");
        let partitioning = name(&PARTITIONINGS, detail.partitioning);
        format!(
            "{patches}, {}, {partitioning}",
            name(&SHAPES, detail.domain)
        )
    } else {
        match detail.topology.shape().0 {
            1 => count(detail.elements, "point", "points"),
            2 => count(detail.elements, "line", "lines"),
            _ => count(detail.elements, "triangle", "triangles"),
        }
    }
}
