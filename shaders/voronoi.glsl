// Stained glass with the sun behind it. Each pane is the region nearest to one drifting seed.

// Three numbers from 0 to 1 for each cell of a grid.
vec3 random(ivec2 cell) {
    uint bits = uint(cell.x) * 0x9e3779b1u + uint(cell.y) * 0x7f4a7c15u + 1u;
    bits = (bits ^ (bits >> 15)) * 0x2c9277b5u;
    bits = (bits ^ (bits >> 13)) * 0x9e3779b1u;
    return vec3(uvec3(bits >> 22, bits >> 12, bits >> 2) & 1023u) / 1024.0;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    float cellsPerPixel = 4.5 / iResolution.y;
    vec2 p = (pixel - 0.5 * iResolution.xy) * cellsPerPixel;

    // One seed wanders in each cell. Find the nearest of the nine around.
    vec2 seeds[9];
    int nearest = 0;
    float least = 100.0, shade = 0.0;
    for (int i = 0; i < 9; i++) {
        ivec2 cell = ivec2(floor(p)) + ivec2(i % 3, i / 3) - 1;
        vec3 dice = random(cell);
        seeds[i] = vec2(cell) + 0.5 + 0.36 * sin(6.283 * dice.xy + iTime * (0.3 + 0.5 * dice.yx));
        float away = distance(p, seeds[i]);
        if (away < least) {
            least = away;
            nearest = i;
            shade = dice.z;
        }
    }

    // The lead runs halfway between that seed and each other one. Adding up exponentials takes
    // the least distance to it, with the corners rounded off.
    vec2 seed = seeds[nearest];
    float sum = 0.0;
    for (int i = 0; i < 9; i++) {
        if (i == nearest) continue;
        sum += exp(22.0 * dot(p - 0.5 * (seed + seeds[i]), normalize(seeds[i] - seed)));
    }
    float inside = -log(sum) / 22.0 - 0.025;

    // Panes near the sun are gold, and those further out turn red, violet and blue.
    vec2 sun = vec2(1.6 * sin(0.3 * iTime), 0.7 * cos(0.4 * iTime));
    float hue = min(0.85 * distance(seed, sun), 3.3) + 1.3 * shade;
    vec3 glass = 0.53 + 0.47 * cos(hue + vec3(-1.1, 0.5, -4.3));
    float light = (0.7 + 2.5 / (1.0 + dot(p - sun, p - sun))) * (0.45 + 4.0 * inside);
    vec3 pane = 1.0 - exp(-light * (glass * glass + 0.03));
    float cover = clamp(0.5 + inside / cellsPerPixel, 0.0, 1.0);
    colour = vec4(mix(vec3(0.03, 0.02, 0.04), pane, cover), 1.0);
}
