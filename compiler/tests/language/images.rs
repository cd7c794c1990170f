//! Textures, samplers and storage images.

use crate::rig::{Case, bits, glsl, hlsl, wgsl};

/// Two rows of two texels, of which only red is set.
const REDS: [u32; 4] = [10, 20, 30, 50];

/// The four components of the one pixel, as bytes.
fn reds(case: Case, texture: &str) -> [u32; 4] {
    let pixel = case.image(texture, [2, 2], &REDS).draw(1, 1)[0];
    pixel.map(|red| (red * 255.0).round() as u32)
}

fn in_glsl(name: &str, colour: &str) -> [u32; 4] {
    let source = format!(
        "#version 450\nuniform sampler2D {name};\n#define T {name}\n\
        out vec4 colour; void main() {{ colour = {colour}; }}"
    );
    reds(glsl(&source), name)
}

fn in_wgsl(sampler: &str, colour: &str) -> [u32; 4] {
    let source = format!(
        "@group(0) @binding(0) var t: texture_2d<f32>; @group(0) @binding(1) var {sampler}: sampler;
        fn at(u: f32, v: f32) -> f32 {{ return textureSample(t, {sampler}, vec2(u, v)).r; }}
        @fragment fn main() -> @location(0) vec4f {{ return {colour}; }}"
    );
    reds(wgsl(&source), "t")
}

#[test]
fn glsl_counts_rows_from_the_bottom_and_repeats() {
    let colour = "vec4(texture(T, vec2(0.25)).r, textureLod(T, vec2(1.75, 0.75), 3.0).r,
        texture(T, vec2(0.5, 0.25)).r, texelFetch(T, ivec2(1, 0), 0).r)";
    assert_eq!(in_glsl("picture", colour), [30, 20, 40, 50]);
}

#[test]
fn offsets_and_projections_move_the_place() {
    let colour = "vec4(textureOffset(T, vec2(0.25), ivec2(0, 1)).r,
        textureGradOffset(T, vec2(0.25), vec2(0), vec2(0), ivec2(1, 0)).r,
        textureProj(T, vec4(3, 3, 9, 4)).r, texelFetchOffset(T, ivec2(0), 0, ivec2(1, 1)).r)";
    assert_eq!(in_glsl("picture", colour), [10, 50, 20, 20]);
}

#[test]
fn a_samplers_name_says_how_it_filters_and_wraps() {
    let colour = "vec4(at(0.5, 0.25), at(1.25, 0.25), at(1.75, 0.25), at(0.25, 0.75))";
    assert_eq!(in_wgsl("plain", colour), [15, 20, 20, 30]);
    assert_eq!(in_wgsl("nearestRepeat", colour), [20, 10, 20, 30]);
    assert_eq!(in_wgsl("linear_mirror", colour), [15, 20, 10, 30]);
    let beyond = "texture(T, vec2(1.25, 0.25)).rrrr";
    assert_eq!(in_glsl("clamped", beyond), [50; 4]);
}

#[test]
fn a_gather_goes_round_from_the_second_row() {
    let colour = "textureGather(0, t, plain, vec2(0.5))";
    assert_eq!(in_wgsl("plain", colour), [30, 50, 20, 10]);
    let colour = "textureGather(T, vec2(0.5))";
    assert_eq!(in_glsl("picture", colour), [10, 20, 50, 30]);
}

#[test]
fn textures_are_passed_to_functions_and_kept_in_arrays() {
    let source = "uniform sampler2D layers[2]; out vec4 colour;
        vec4 corner(sampler2D t) { return texelFetch(t, textureSize(t, 0) - 1, 0); }
        void main() { colour = corner(layers[1]).rrrr + corner(layers[0]); }";
    assert_eq!(reds(glsl(source), "layers[1]"), [20; 4]);

    let source = "Texture2D picture; SamplerState pointClamp; RWStructuredBuffer<uint> data;
        float at(Texture2D t, SamplerState s) { return t.SampleLevel(s, float2(0.6, 2), 0).r; }
        [numthreads(1, 1, 1)] void main() { data[0] = round(255 * at(picture, pointClamp)); }";
    assert_eq!(hlsl(source).image("picture", [2, 2], &REDS).on(&[0]), [50]);
}

#[test]
fn storage_images_are_read_and_written_in_their_formats() {
    let source = "@group(0) @binding(0) var counts: texture_storage_2d<r32uint, read_write>;
    @group(0) @binding(1) var bytes: texture_storage_2d<rgba8unorm, write>;
    @group(0) @binding(2) var wide: texture_storage_2d<rgba16float, write>;
    @compute @workgroup_size(1, 2) fn main(@builtin(global_invocation_id) id: vec3u) {
        let old = textureLoad(counts, id.xy);
        textureStore(counts, id.xy, old + old.a + textureDimensions(counts).y);
        textureStore(bytes, id.xy, vec4(1, 0, f32(id.y), 0.5));
        textureStore(wide, id.xy, vec4f(old));
    }";
    let memory = wgsl(source)
        .image("counts", [1, 2], &[10, 20])
        .image("bytes", [1, 2], &[0; 2])
        .image("wide", [1, 1], &[0; 4])
        .dispatch([1; 3]);
    assert_eq!(memory["counts"], [13, 23]);
    assert_eq!(memory["bytes"], [0x8000_00ff, 0x80ff_00ff]);
    assert_eq!(memory["wide"], bits(&[10.0, 0.0, 0.0, 1.0]));
}

#[test]
fn atomics_on_texels_take_every_threads_turn() {
    let source = "RWTexture2D<uint> counts; RWStructuredBuffer<uint> data;
    [numthreads(20, 1, 1)] void main(uint i : SV_GroupIndex) {
        InterlockedAdd(counts[uint2(0, i % 2)], 10, data[i]);
        InterlockedMax(counts[uint2(1, 0)], i % 7);
        uint old;
        InterlockedCompareExchange(counts[uint2(1, 1)], i, i + 1, old);
    }";
    let case = hlsl(source).image("counts", [2, 2], &[0, 0, 1, 4]);
    let memory = case.buffer("data", &[0; 20]).dispatch([1; 3]);
    assert_eq!(memory["counts"], [100, 6, 101, 20]);
    let olds = Vec::from_iter((0..20).map(|i| i / 2 * 10 + i % 2));
    assert_eq!(memory["data"], olds);
}
