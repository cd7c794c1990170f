// Uniforms of each type in two blocks, with padding, and with names that Rust cannot take as they are.
enable f16;

struct Light {
    colour: vec3f,
}

struct First {
    r: f16,
    halves: f16,
    pair: vec2<f16>,
    box: i32,
    light: Light,
}

struct Second {
    box: u32,
    light_colour: f32,
}

@group(0) @binding(0) var<uniform> first: First;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
@group(0) @binding(2) var<uniform> second: Second;

@compute @workgroup_size(1)
fn main() {
    out[0] = f32(first.r);
    out[1] = f32(first.halves);
    out[2] = f32(first.pair.y);
    out[3] = f32(first.box);
    out[4] = first.light.colour.z;
    out[5] = f32(second.box);
    out[6] = second.light_colour;
}
