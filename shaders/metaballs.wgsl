// Glossy drops that melt into each other and trade colours, as in a lava lamp.

struct Frame {
    resolution: vec2f,
    time: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;

const DROPS = 6;
const TINTS = array(
    vec3f(1.0, 0.8, 0.1), vec3f(0.2, 0.5, 1.0), vec3f(1.0, 0.1, 0.4),
    vec3f(1.0, 0.4, 0.05), vec3f(0.6, 0.15, 1.0), vec3f(1.0, 0.15, 0.2),
);

@fragment
fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let p = (pixel.xy - 0.5 * frame.resolution) / frame.resolution.y;
    let aspect = frame.resolution.x / frame.resolution.y;
    let room = 0.34 * vec2f(aspect, 1.0);

    // Each drop adds to a field, to the field's slope, and to the colour.
    var field = 0.0;
    var slope = vec2f();
    var tint = vec3f();
    for (var i = 0; i < DROPS; i++) {
        let n = f32(i);
        let speed = vec2f(0.3 + 0.07 * n, 0.6 - 0.05 * n);
        let offset = p - room * sin(frame.time * speed + n * vec2f(2.4, 4.1));
        let nearness = 1.0 / (1.0 + (60.0 - 6.0 * n) / aspect * dot(offset, offset));
        let strength = nearness * nearness;
        field += strength;
        slope += offset * strength * nearness;
        tint += strength * TINTS[i];
    }
    tint /= field;

    // The wax is where the field passes a level. Its surface is steep at the rim, and flat on top.
    let depth = field - 0.42;
    let normal = normalize(vec3f(28.0 / aspect * slope, sqrt(max(depth, 0.0)) + 0.01));
    let lit = max(dot(normal, vec3f(-0.4, -0.55, 0.73)), 0.0);
    let rim = (1.0 - normal.z) * (1.0 - normal.z);
    let wax = tint * (0.35 + 0.7 * lit + 0.45 * rim) + 0.7 * pow(lit, 50.0);
    let glow = vec3f(0.03, 0.01, 0.08) + 0.9 * field * tint * tint;

    // Dividing by the change from pixel to pixel makes the edge one pixel wide at any size.
    return vec4f(mix(glow, wax, saturate(0.5 + depth / fwidth(field))), 1.0);
}
