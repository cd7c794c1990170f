// A Julia set in gold filigree. Its constant drifts along the edge of the Mandelbrot set.

struct Frame {
    resolution: vec2f,
    time: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;

const STEPS = 96;

@fragment
fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let scale = 1.85 / frame.resolution.y;
    let c = vec2f(-0.768, 0.162) + 0.016 * vec2f(cos(0.3 * frame.time), sin(0.3 * frame.time));
    var z = (pixel.xy - 0.5 * frame.resolution) * scale;

    // Follow z, and how wide its pixel has been stretched. Once that is far wider than the set,
    // the pixel holds finer detail than can be shown.
    var width = scale;
    var steps = 0;
    while steps < STEPS && dot(z, z) < 400.0 && width < 4000.0 {
        width *= 2.0 * length(z);
        z = vec2f(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
        steps++;
    }

    // How far the set is, in pixels. It is 0 for a point that did not escape.
    let radius = max(length(z), 1.0);
    let away = radius * log(radius) / width;

    let far = away * scale;
    let gold = vec3f(3.0, 1.5, 0.2) * exp(-5.0 * away);
    let halo = mix(vec3f(0.9, 0.12, 0.3), vec3f(0.0, 0.3, 0.7), saturate(60.0 * far));
    return vec4f(1.0 - exp(-gold - halo / (1.0 + 9.0 * far)), 1.0);
}
