// A flight down a twisting tunnel of neon hexagons. There is no ray marching: the hoops are drawn
// one by one, each smaller than the last.

const int HOOPS = 20;

// Where the middle of the tunnel is, at a depth.
vec2 path(float z) {
    return vec2(1.3 * sin(0.23 * z), 0.8 * cos(0.17 * z));
}

// The distance from the middle to the sides of the hexagon that passes through p.
float hexagon(vec2 p) {
    p = abs(p);
    return max(p.y, 0.866 * p.x + 0.5 * p.y);
}

void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 view = 0.8 * (pixel - 0.5 * iResolution.xy) / iResolution.y;
    float camera = 3.0 * iTime;
    view += (path(camera + 7.0) - path(camera)) / 7.0;

    vec3 light = vec3(0.01, 0.0, 0.04);
    for (int i = 1; i <= HOOPS; i++) {
        float z = floor(camera) + float(i);
        float ahead = z - camera;
        float c = cos(0.09 * z), s = sin(0.09 * z);
        vec2 p = mat2(c, s, -s, c) * (view * ahead + path(camera) - path(z));

        // A tube is never thinner than a pixel, or it would flicker. Far hoops fade in.
        float thickness = 0.02 + 0.4 * ahead / iResolution.y;
        float glow = 0.055 / (abs(hexagon(p) - 1.5) + thickness);
        float fade = min(ahead, 1.0) * (1.0 - ahead / float(HOOPS));
        vec3 neon = mix(vec3(1.0, 0.05, 0.6), vec3(0.0, 0.8, 1.0), 0.5 + 0.5 * cos(0.6 * z));
        light += glow * sqrt(glow) * fade * (neon * neon + 0.04);
    }
    colour = vec4(1.0 - exp(-2.2 * light), 1.0);
}
