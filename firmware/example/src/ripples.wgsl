struct Frame {
    resolution: vec2f,
    time: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;

@fragment
fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let radius = distance(pixel.xy / frame.resolution, vec2f(0.3, 0.4));
    return vec4f(0.5 + 0.5 * cos(9.0 * radius - frame.time + vec3f(0, 2, 4)), 1);
}
