// Three lights circle, and each sends out rings of its own colour. The cheapest example.

struct Frame {
    resolution: vec2f,
    time: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;

fn rings(p: vec2f, phase: f32) -> f32 {
    // This is the same for all pixels, so mugo works it out once for the frame.
    let angle = 0.4 * frame.time + phase;
    let centre = vec2f(0.36 * cos(angle), 0.24 * sin(angle));

    let radius = distance(p, centre);
    let wave = 0.5 + 0.5 * cos(24.0 * radius - 3.0 * frame.time);
    return (0.06 + wave * wave * wave) / (0.55 + 9.0 * radius * radius);
}

@fragment
fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let p = (pixel.xy - 0.5 * frame.resolution) / frame.resolution.y;
    let light = rings(p, 0.0) * vec3f(1.0, 0.08, 0.35)
        + rings(p, 2.1) * vec3f(0.0, 0.55, 1.0)
        + rings(p, 4.2) * vec3f(1.0, 0.6, 0.05);
    // Bright light fades to white, rather than clipping.
    return vec4f(1.0 - exp(-1.5 * light), 1.0);
}
