// A gas giant. Planet and rings cast shadows on each other; all is solved in closed form.

struct Frame {
    resolution: vec2f,
    time: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;

// The planet is the unit sphere, seen along z. The rings lie at right angles to its axis.
const AXIS = vec3f(0.3, -0.9, 0.3162);

fn random(n: i32) -> f32 {
    var bits = u32(n) * 0x9e3779b1u;
    bits = (bits ^ (bits >> 15)) * 0x2c9277b5u;
    bits = (bits ^ (bits >> 13)) * 0x9e3779b1u;
    return f32(bits >> 8) / 16777216.0;
}

fn bands(x: f32) -> f32 {
    let cell = i32(floor(x));
    return mix(random(cell), random(cell + 1), smoothstep(0.0, 1.0, fract(x)));
}

// Where a line meets the plane of the rings.
fn onRings(start: vec3f, direction: vec3f) -> vec3f {
    return start - direction * dot(start, AXIS) / dot(direction, AXIS);
}

// How much light the rings stop at a point.
fn dust(point: vec3f) -> f32 {
    let radius = length(point);
    let span = smoothstep(1.25, 1.45, radius) - smoothstep(2.3, 2.35, radius);
    let gap = smoothstep(0.02, 0.06, abs(radius - 1.95));
    return span * gap * (0.45 + 0.3 * bands(9.0 * radius) + 0.25 * bands(31.0 * radius));
}

@fragment
fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let scale = 3.1 / frame.resolution.y;
    let p = (pixel.xy - 0.5 * frame.resolution) * scale;
    let sun = normalize(vec3f(-cos(0.2 * frame.time), -0.55, 0.55 + 0.3 * sin(0.2 * frame.time)));

    let star = max(random(i32(pixel.x) + 4099 * i32(pixel.y)) - 0.993, 0.0) * 110.0;
    var colour = vec3f(0.002, 0.002, 0.008) + star * star * star;

    // Cloud belts follow the latitude, and waves run along them.
    let ground = vec3f(p, sqrt(max(1.0 - dot(p, p), 0.0)));
    var latitude = dot(ground, AXIS);
    latitude += 0.014 * sin(11.0 * p.x + 23.0 * latitude + frame.time) * ground.z;
    let belts = 0.65 * bands(6.0 * latitude + 3.0) + 0.35 * bands(19.0 * latitude);
    let clouds = mix(vec3f(0.6, 0.17, 0.06), vec3f(1.15, 0.9, 0.55), smoothstep(0.15, 0.8, belts));
    let blocker = onRings(ground, sun);
    let shadow = select(1.0, 1.0 - 0.9 * dust(blocker), dot(blocker - ground, sun) > 0.0);
    let haze = vec3f(0.1, 0.3, 0.7) * pow(1.0 - 0.99 * ground.z, 3.0);
    let day = max(dot(ground, sun), 0.0);
    let planet = clouds * (0.008 + shadow * day) + haze * (0.03 + day);
    let cover = saturate((1.0 - length(p)) / scale);
    colour = mix(colour, planet, cover);

    // The rings are dark where the planet stands between them and the sun.
    let ring = onRings(vec3f(p, 0.0), vec3f(0.0, 0.0, 1.0));
    let lit = smoothstep(0.94, 1.04, length(ring - sun * min(dot(ring, sun), 0.0)));
    let ice = mix(vec3f(0.85, 0.55, 0.32), vec3f(0.6, 0.62, 0.7), saturate(length(ring) - 1.4));
    let seen = select(1.0 - cover, 1.0, ring.z > 0.0);
    colour = mix(colour, ice * (0.01 + lit * dust(ring)), dust(ring) * seen);
    return vec4f(sqrt(colour), 1.0);
}
