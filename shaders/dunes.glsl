// A flight over a desert at sunset. Rays are marched until they dip below a field of heights.

const vec3 SUN = vec3(0.53, 0.13, 0.838);
// The sand is lit from a little higher and further round, which shows its shapes better.
const vec3 LIGHT = vec3(0.8, 0.24, 0.55);

float random(ivec2 point) {
    uint bits = uint(point.x) * 0x9e3779b1u + uint(point.y) * 0x7f4a7c15u;
    bits = (bits ^ (bits >> 15)) * 0x2c9277b5u;
    return float(bits >> 8) / 16777216.0;
}

float noise(vec2 p) {
    ivec2 cell = ivec2(floor(p));
    vec2 blend = smoothstep(0.0, 1.0, fract(p));
    return mix(mix(random(cell), random(cell + ivec2(1, 0)), blend.x),
               mix(random(cell + ivec2(0, 1)), random(cell + ivec2(1, 1)), blend.x), blend.y);
}

// Rows of sharp crests, which noise bends, raises and lowers.
float height(vec2 p) {
    float swell = noise(0.22 * p);
    float wave = sin(0.7 * p.x + 0.12 * p.y + 1.8 * swell + 0.5 * sin(0.55 * p.y));
    float crest = 1.0 - sqrt(wave * wave + 0.001);
    return crest * (0.45 + 0.6 * swell) + 0.3 * swell;
}

vec3 sky(vec3 ray) {
    float up = max(ray.y, 0.0), toSun = distance(ray, SUN);
    vec3 air = mix(vec3(0.02, 0.06, 0.26), vec3(0.95, 0.3, 0.16), exp(-8.0 * up));
    return air + vec3(1.3, 0.5, 0.08) * exp(-5.0 * toSun);
}

void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 view = (pixel - 0.5 * iResolution.xy) / iResolution.y;
    vec3 eye = vec3(0.0, 3.4, 0.8 * iTime);
    vec3 ray = normalize(vec3(view.x, view.y - 0.14, 1.1));

    const float FAR = 70.0;
    float travelled = 1.0;
    for (int i = 0; i < 90 && travelled < FAR; i++) {
        vec3 p = eye + travelled * ray;
        float gap = p.y - height(p.xz);
        if (gap < 0.0005 * travelled) break;
        travelled += gap * (0.9 + 0.02 * travelled);
    }

    vec3 light = sky(ray);
    if (travelled < FAR) {
        vec3 p = eye + travelled * ray;
        vec2 e = vec2(0.004 * travelled, 0.0);
        p.y = height(p.xz);
        vec3 normal = normalize(vec3(p.y - height(p.xz + e.xy), e.x, p.y - height(p.xz + e.yx)));

        // The wind leaves ripples, which are too fine to see from afar.
        normal.z += 0.11 * sin(22.0 * p.z + 9.0 * p.x + 30.0 * p.y) * exp(-0.12 * travelled);

        // A few points on the way to the light tell whether a dune is in the way.
        float sunlit = 1.0;
        for (float along = 0.3; along < 8.0; along *= 1.4) {
            vec3 q = p + along * LIGHT;
            sunlit = min(sunlit, 14.0 * (q.y - height(q.xz)) / along);
        }
        sunlit = smoothstep(0.0, 1.0, sunlit) * max(dot(normal, LIGHT), 0.0);
        vec3 sand = vec3(1.9, 0.55, 0.11) * sunlit
            + vec3(0.06, 0.025, 0.055) * (0.3 + normal.y * p.y);
        light = mix(sand, light, smoothstep(0.0, FAR, travelled));
    } else {
        float toSun = distance(ray.xy / ray.z, SUN.xy / SUN.z);
        light += vec3(6.0, 4.0, 2.0) * (1.0 - smoothstep(0.04, 0.046, toSun));
    }
    colour = vec4(sqrt(1.0 - exp(-1.4 * light)), 1.0);
}
