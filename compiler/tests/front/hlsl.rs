//! HLSL's spellings and entry points.

use crate::{assert_has, build, defining, entering, hlsl, refusal, run};
use mugo_compiler::Options;

#[test]
fn what_other_compilers_take_and_glslang_does_not_is_respelled() {
    let source = hlsl(
        "unsigned int a = -1; unsigned c = 8; unsigned int2 d = uint2(-2, 0);
         b[0] = a >> 28; b[1] = c + N; b[2] = d.x / 0x40000000; b[3] = asuint(1.#INF);",
    );
    let source = format!("#pragma kernel main\n{source}");
    let words = run(&build("a.hlsl", source, &defining(&[("N", "1")])));
    assert_eq!(words, [15, 9, 3, f32::INFINITY.to_bits()]);
}

#[test]
fn the_entry_point_is_the_one_named_else_main_else_the_only_kernel() {
    let kernel = |name, n| format!("[numthreads(1, 1, 1)] void {name}() {{ b[0] = twice({n}); }}");
    let head = "RWStructuredBuffer<uint> b : register(u0);
                cbuffer C : register(b0) { uint unused; };
                uint twice(uint n) { return 2 * n; }";
    let one = format!("{head}{}", kernel("First", 1));
    let two = format!("{one}{}", kernel("Second", 2));
    let three = format!("{two}{}", kernel("main", 3));
    let (any, second) = (Options::default(), entering("Second"));
    for (source, options, expected) in [(&one, &any, 2), (&three, &second, 4), (&three, &any, 6)] {
        assert_eq!(run(&build("a.hlsl", source, options))[0], expected);
    }
    assert_has(
        &refusal("a.hlsl", &two, &any),
        &["--entry", "First, Second"],
    );
    assert_has(
        &refusal("a.hlsl", &two, &entering("twice")),
        &["numthreads"],
    );
    assert_has(&refusal("a.hlsl", head, &any), &["numthreads"]);
}

#[test]
fn a_pixel_shader_is_known_by_its_target() {
    let vertex = "float4 VS(uint id : SV_VertexID) : SV_Position { return 0; }";
    let sources = [
        "float4 PS(float4 at : SV_Position) : SV_TARGET0 { return at.x; }",
        "struct Out { float4 colour : SV_Target; };
         Out PS(float4 at : SV_Position) { Out o; o.colour = at.x; return o; }",
    ];
    for source in sources {
        let file = build("a.hlsl", format!("{vertex}{source}"), &Options::default());
        assert_eq!(run(&file).map(f32::from_bits), [0.5; 4]);
    }
}
