//! What a graph's tables hold about a drawing. To change it takes a new version of those.

use mugo_pipeline::internal::draw::{Blend, DepthTest, Detail, Input, NONE, Source, Topology};
use mugo_pipeline::internal::raster::Cull;
use mugo_pipeline::internal::tessellate::{Domain, Output, Partitioning};

#[test]
fn a_drawing_has_the_bytes_of_version_1() {
    let detail = Detail {
        elements: 0x0102,
        mesh_vertices: 3,
        mesh_triangles: 4,
        patch_words: 0x0105,
        control_words: 6,
        control_points: 7,
        vertex_words: 8,
        triangle_words: 4,
        calls: [0, 1, 2, NONE, 3],
        threads: [16, 9, 32, 1, 1],
        slots: [[0, 1, 2, 3, 4, 5, 6, 7, NONE]; 5],
        is_indexed: true,
        topology: Topology::LineStrip,
        domain: Domain::Triangle,
        partitioning: Partitioning::FractionalOdd,
        output: Output::Clockwise,
        is_flat_from_last: false,
        cull: Cull::Anticlockwise,
        back: Cull::Clockwise,
        depth_test: DepthTest::Always,
        writes_depth: true,
        blend: Blend::Add,
        needs_quads: true,
        spare: [0; 3],
    };
    let inputs = [(Source::Flat, 5), (Source::Primitive, 0)];
    let inputs = inputs.map(|(source, word)| Input { source, word });
    let sample = [
        &[2, 1, 0, 0, 3, 0, 4, 0, 5, 1, 6, 7, 8, 4][..],
        &[0, 1, 2, 255, 3, 16, 9, 32, 1, 1],
        &[0, 1, 2, 3, 4, 5, 6, 7, 255].repeat(5),
        &[1, 3, 1, 2, 1, 0, 2, 1, 2, 1, 2, 1, 0, 0, 0],
        &[2, 5, 7, 0],
    ];
    assert_eq!(mugo_pipeline::internal::format::VERSION, 1);
    assert_eq!(Vec::from_iter(detail.encode(&inputs)), sample.concat());
}
