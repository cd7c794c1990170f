// A ray-marched still life: a gold ring and three orbs on a tiled floor, with soft shadows and
// reflections. The scene is a function that tells how far the nearest surface is.

const vec3 SUN = vec3(-0.6, 0.64, -0.48);
const vec3 PAINTS[4] =
    vec3[](vec3(1.0, 0.46, 0.07), vec3(0.9, 0.01, 0.02), vec3(0.0, 0.4, 0.5), vec3(0.9));

// The distance to the nearest object, and that object's number. The floor is solved directly.
vec2 scene(vec3 p) {
    // A ring stands on its edge and spins.
    float c = cos(0.5 * iTime), s = sin(0.5 * iTime);
    vec3 q = vec3(c * p.x - s * p.z, p.y - 0.95, s * p.x + c * p.z);
    vec2 nearest = vec2(length(vec2(length(q.xy) - 0.72, q.z)) - 0.22, 0.0);
    for (int i = 1; i <= 3; i++) {
        float angle = 2.094 * float(i) - 0.3 * iTime, radius = 0.62 - 0.08 * float(i);
        float away = distance(p, vec3(1.65 * cos(angle), radius, 1.65 * sin(angle))) - radius;
        if (away < nearest.x) nearest = vec2(away, float(i));
    }
    return nearest;
}

// Steps along a ray by the distance that is sure to be free. Returns how far it got, and the
// number of the object that it met, or -1.
vec2 march(vec3 from, vec3 ray) {
    float travelled = 0.02;
    for (int i = 0; i < 64 && travelled < 9.0; i++) {
        vec2 nearest = scene(from + travelled * ray);
        travelled += nearest.x;
        if (nearest.x < 0.001) return vec2(travelled, nearest.y);
    }
    return vec2(travelled, -1.0);
}

// The narrower a ray to the sun misses an object, the less light it brings.
float sunlight(vec3 from) {
    float light = 1.0, travelled = 0.05;
    for (int i = 0; i < 24 && travelled < 4.0; i++) {
        float away = scene(from + travelled * SUN).x;
        light = min(light, 7.0 * away / travelled);
        travelled += max(away, 0.06);
    }
    return smoothstep(0.0, 1.0, light);
}

vec3 sky(vec3 ray) {
    return mix(vec3(1.3, 0.6, 0.35), vec3(0.24, 0.2, 0.55), smoothstep(-0.08, 0.22, ray.y))
        + vec3(9.0, 7.0, 5.0) * smoothstep(0.95, 1.0, dot(ray, SUN));
}

void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 view = (pixel - 0.5 * iResolution.xy) / iResolution.y;
    vec3 p = vec3(0.0, 1.5, -5.0);
    vec3 ray = normalize(vec3(view.x, view.y - 0.27, 1.65 + 0.2 * view.y));

    // Each surface adds its own colour, and passes a share on to what it mirrors.
    vec3 light = vec3(0.0), share = vec3(1.0);
    for (int bounce = 0; bounce < 3; bounce++) {
        vec2 hit = march(p, ray);
        vec3 normal = vec3(0.0, 1.0, 0.0), paint;
        if (hit.y >= 0.0) {
            p += hit.x * ray;
            vec2 e = vec2(0.01, 0.0);
            vec3 beside = vec3(scene(p + e.xyy).x, scene(p + e.yxy).x, scene(p + e.yyx).x);
            normal = normalize(beside - scene(p).x);
            paint = PAINTS[int(hit.y)];
        } else if (ray.y < -0.01) {
            p -= ray * p.y / ray.y;
            // Tiles blur with distance, and the floor fades into the sky.
            float far = dot(p.xz, p.xz);
            float tile = sin(2.5 * p.x) * sin(2.5 * p.z) * 60.0 / (1.0 + 0.3 * far);
            paint = vec3(0.24, 0.23, 0.26) + 0.21 * clamp(tile, -1.0, 1.0);
            float clear = exp(-0.005 * far);
            light += share * (1.0 - clear) * sky(ray);
            share *= clear;
        } else {
            break;
        }

        bool metal = hit.y == 0.0;
        float open = clamp(scene(p + 0.5 * normal).x * 2.0, 0.0, 1.0);
        vec3 lit = vec3(1.5, 1.25, 0.95) * max(dot(normal, SUN), 0.0) * sunlight(p)
            + vec3(0.2, 0.27, 0.42) * open;
        float grazing = pow(clamp(1.0 + dot(ray, normal), 0.0, 1.0), 4.0);
        vec3 mirror = mix(metal ? 0.9 * paint : vec3(0.07), vec3(0.7), grazing);
        light += share * (1.0 - grazing) * (metal ? 0.2 : 0.9) * paint * lit;
        share *= mirror;
        ray = reflect(ray, normal);
    }
    light += share * sky(ray);
    colour = vec4(sqrt(1.0 - exp(-1.3 * light)), 1.0);
}
