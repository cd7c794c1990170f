// Northern lights over hills and a lake. It suits a wide matrix, such as 64x32.

struct Frame {
    resolution: vec2f,
    time: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;

// A number from 0 to 1 for each integer.
fn random(n: i32) -> f32 {
    var bits = u32(n) * 0x9e3779b1u;
    bits = (bits ^ (bits >> 15)) * 0x2c9277b5u;
    bits = (bits ^ (bits >> 13)) * 0x9e3779b1u;
    return f32(bits >> 8) / 16777216.0;
}

fn noise(x: f32) -> f32 {
    let cell = i32(floor(x));
    return mix(random(cell), random(cell + 1), smoothstep(0.0, 1.0, fract(x)));
}

// A curtain has a sharp, wavy hem, and fades upwards in rays from green to violet.
fn curtain(p: vec2f, hem: f32, phase: f32) -> vec3f {
    let t = 0.3 * frame.time + phase;
    let x = p.x * (1.0 + 0.35 * p.y);
    let above = p.y - hem - 0.11 * sin(2.6 * x + t) - 0.035 * sin(7.0 * x - 1.7 * t);
    let rays = noise(42.0 * x + 6.0 * sin(5.0 * x + t) + 9.0 * t);
    let height = max(above, 0.0);
    let fade = smoothstep(-0.04, 0.02, above) * exp(-height * (9.0 - 4.0 * rays));
    let tint = mix(vec3f(0.1, 1.0, 0.45), vec3f(1.3, 0.2, 2.0), smoothstep(0.02, 0.36, height));
    return tint * fade * (0.6 + 0.45 * sin(3.0 * x - 2.0 * t + phase)) * (0.8 + 0.3 * rays);
}

@fragment
fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    // Measured from the far shore. The lake is the sky upside down, and rippled.
    var p = (pixel.xy - vec2f(0.5, 0.78) * frame.resolution) / frame.resolution.y;
    let lake = p.y > 0.0;
    if lake {
        p.x += 0.06 * p.y * sin(9.0 / (p.y + 0.08) + 2.0 * frame.time);
        p.y *= -2.0;
    }
    p.y = -p.y;

    var colour = mix(vec3f(0.05, 0.26, 0.33), vec3f(0.01, 0.01, 0.07), sqrt(p.y));
    let star = random(i32(pixel.x) + 4099 * i32(pixel.y));
    colour += select(max(star - 0.992, 0.0) * 90.0 * p.y, 0.0, lake);
    colour += curtain(p, 0.21, 0.0) + 0.6 * curtain(p, 0.42, 2.4);

    let crags = 0.04 * noise(11.0 * p.x) + 0.012 * noise(37.0 * p.x);
    let hills = 0.13 * noise(3.5 * p.x + 7.0) + crags;
    colour = mix(vec3f(0.0, 0.015, 0.035), colour, saturate((p.y - hills) * frame.resolution.y));
    return vec4f(colour * select(1.0, 0.6, lake), 1.0);
}
