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
fn a_byte_address_buffer_is_measured_in_bytes_and_others_in_elements() {
    let source = hlsl(
        "uint n, stride; if (b[0] == 0) raw.GetDimensions(n); b[0] = n; b.GetDimensions(n, stride); b[1] = n;",
    );
    let file = build(
        "a.hlsl",
        format!("ByteAddressBuffer raw;{source}"),
        &Options::default(),
    );
    assert_eq!(run(&file), [256, 64, 0, 0]);
}

#[test]
fn a_global_that_is_a_uniform_has_its_value_as_its_default() {
    let head = "static const uint K = 2; uint a = K + 1; void f() {} uniform float2 c = { 4, 5 }; const uint d = 6;";
    let source = format!("{head}{}", hlsl("b[0] = a; b[1] = c.y; b[2] = d;"));
    assert_eq!(
        run(&build("a.hlsl", source, &Options::default())),
        [3, 5, 6, 0]
    );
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
