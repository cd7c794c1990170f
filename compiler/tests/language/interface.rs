//! Bindings, uniforms and the ids of threads.

use crate::rig::{Case, bits, floats, glsl, hlsl, wgsl};
use mugo_isa::{BindingKind, Format, UniformType};

fn numbers(case: &Case) -> Vec<String> {
    let bindings = case.program().bindings.into_iter();
    Vec::from_iter(bindings.map(|it| format!("{}={}", it.name, it.number)))
}

/// Each as its name, its first word and how many it has.
fn uniforms(case: &Case) -> Vec<String> {
    let uniforms = case.program().uniforms.into_iter();
    Vec::from_iter(uniforms.map(|it| format!("{}@{}+{}", it.name, it.word, it.default.len())))
}

#[test]
fn hlsl_registers_of_each_letter_are_bindings_of_their_own() {
    let case = hlsl(
        "cbuffer Params : register(b0) { uint scale; };
        StructuredBuffer<uint> source : register(t0);
        RWStructuredBuffer<uint> data : register(u0);
        RWTexture2D<float4> picture : register(u1);
        [numthreads(1, 1, 1)] void main() { data[0] = source[0] * scale; picture[int2(0, 0)] = 0; }",
    );
    let mut bindings = case.program().bindings;
    bindings.sort_by(|a, b| a.name.cmp(&b.name));
    let (writable, format) = (true, Format::Rgba32);
    let expected = [
        BindingKind::Constants { bytes: 4 },
        BindingKind::Buffer { writable },
        BindingKind::Image { writable, format },
        BindingKind::Buffer { writable: false },
    ];
    assert_eq!(Vec::from_iter(bindings.iter().map(|it| it.kind)), expected);
    assert_ne!(bindings[1].number, bindings[3].number);
    let case = case.buffer("source", &[6]).uniform("scale", &[7]);
    assert_eq!(case.on(&[0]), [42]);
}

#[test]
fn a_number_that_two_groups_use_goes_to_the_lower() {
    let case = wgsl(
        "@group(1) @binding(0) var<storage> later: u32;
        @group(0) @binding(0) var<storage, read_write> data: u32;
        @group(0) @binding(1) var<storage> other: u32;
        @compute @workgroup_size(1) fn main() { data = later + other; }",
    );
    assert_eq!(numbers(&case), ["later=2", "data=0", "other=1"]);
}

#[test]
fn buffers_of_one_number_are_views_of_the_same_bytes() {
    let case = glsl(
        "layout(local_size_x = 1) in;
        layout(binding = 3) buffer data { float floats[]; };
        layout(binding = 3) readonly buffer view { uint words[]; };
        buffer apart { uint x; }; buffer further { uint y; };
        void main() { floats[1] = 0.0; x = words[0]; y = 0u; floats[0] = 1.0; floats[1] = uintBitsToFloat(words[0] + x); }",
    );
    let case = case.buffer("apart", &[0]).buffer("further", &[0]);
    assert_eq!(case.on(&[5, 0]), [1f32.to_bits(), 1f32.to_bits() + 5]);
}

#[test]
fn unused_bindings_are_kept_while_there_is_room() {
    let source = |count| {
        let blocks =
            (0..count).map(|n| format!("layout(binding = {n}) buffer b{n} {{ uint x{n}; }};"));
        let (blocks, last) = (blocks.collect::<String>(), count - 1);
        format!("layout(local_size_x = 1) in; {blocks} void main() {{ x{last} = 1u; }}")
    };
    let mut few = numbers(&glsl(&source(3)));
    few.sort();
    assert_eq!(few, ["b0=0", "b1=1", "b2=2"]);
    let many = numbers(&glsl(&source(40)));
    assert_eq!((many.len(), many[0].as_str()), (32, "b39=39"));
}

#[test]
fn uniforms_are_named_by_their_paths_and_split_at_padding() {
    let case = wgsl(
        "struct Light { colour: vec3f, on: u32 }
        struct Params { turn: mat3x3f, view: mat4x4f, lights: array<Light, 2>, flat: mat2x2f }
        @group(0) @binding(0) var<uniform> params: Params;
        @group(0) @binding(1) var<uniform> time: f32;
        @group(0) @binding(2) var<uniform> spin: mat3x2f;
        @group(0) @binding(3) var<uniform> dots: array<vec3f, 2>;
        @fragment fn main() -> @location(0) vec4f { return params.view[0] * time * spin[0].x * dots[0].x; }",
    );
    let expected = "turn[0]@0+3 turn[1]@4+3 turn[2]@8+3 view@12+16 \
        lights[0].colour@28+3 lights[0].on@31+1 lights[1].colour@32+3 lights[1].on@35+1 \
        flat@36+4 time@0+1 spin@0+6 dots[0]@0+3 dots[1]@4+3";
    assert_eq!(uniforms(&case).join(" "), expected);
    assert_eq!(case.program().uniforms[5].ty, UniformType::U32);
}

#[test]
fn loose_uniforms_have_bare_names_and_no_padding() {
    let case = glsl(
        "uniform float weights[3]; uniform mat2 turn; uniform int which; out vec4 colour;
        void main() { colour = vec4(weights[which], weights[0], turn[1]); }",
    );
    let program = case.program();
    assert_eq!(
        program.bindings[program.uniforms[0].binding as usize].name,
        ""
    );
    let case = case
        .uniform("weights", &bits(&[1.0, 2.0, 3.0]))
        .uniform("turn", &bits(&[4.0, 5.0, 6.0, 7.0]))
        .uniform("which", &[2]);
    assert_eq!(case.draw(1, 1), [[3.0, 1.0, 6.0, 7.0]]);
}

#[test]
fn a_cbuffer_is_packed_by_hlsls_rules() {
    let case = hlsl(
        "cbuffer Params { float a; float3 b; float2 c; float4x4 m; };
        RWStructuredBuffer<float4> data;
        [numthreads(1, 1, 1)] void main() { data[0] = mul(m, float4(0, a, 0, 0)) + b.z + c.y; }",
    );
    assert_eq!(uniforms(&case), ["a@0+1", "b@1+3", "c@4+2", "m@8+16"]);
    let words = bits(&Vec::from_iter((1..=24).map(|n| n as f32)));
    // The second column is words 12 to 15.
    let expected = [13.0, 14.0, 15.0, 16.0].map(|x| x + 4.0 + 6.0);
    assert_eq!(floats(&case.buffer("Params", &words).on(&[0; 4])), expected);
}

#[test]
fn push_constants_are_uniforms() {
    let source = "layout(local_size_x = 1) in; buffer data { uint result; };
        layout(push_constant) uniform Push { layout(offset = 8) uint seed; } push;
        void main() { result = push.seed + 1u; }";
    assert_eq!(glsl(source).uniform("seed", &[4]).on(&[0]), [5]);
}

#[test]
fn threads_know_their_places() {
    let source = "override depth = 1u;
    @group(0) @binding(0) var<storage, read_write> data: array<vec4u>;
    fn digits(v: vec3u) -> u32 { return dot(v, vec3(100u, 10u, 1u)); }
    @compute @workgroup_size(2, 1, depth) fn main(
        @builtin(global_invocation_id) global: vec3u, @builtin(local_invocation_id) local: vec3u,
        @builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u,
        @builtin(local_invocation_index) index: u32,
    ) {
        data[4u * group.y + index] = vec4(digits(global), digits(local), digits(group), digits(groups));
    }";
    let case = wgsl(source).define("depth", "2").buffer("data", &[0; 48]);
    let threads = (0..3).flat_map(|y| [0, 100, 1, 101].map(|local| (10 * y, local)));
    let expected = threads.flat_map(|(group, local)| [group + local, local, group, 131]);
    assert_eq!(case.dispatch([1, 3, 1])["data"], Vec::from_iter(expected));
}
