#version 300 es
// Tiles of two quarter circles, each laid one way or the other, make endless winding pipes.
// A plain fragment shader with loose uniforms, as written for WebGL.
precision highp float;
precision highp int;

uniform vec2 resolution;
uniform float time;
out vec4 colour;

bool isTurned(ivec2 tile) {
    uint bits = uint(tile.x) * 0x9e3779b1u + uint(tile.y) * 0x7f4a7c15u;
    return (bits ^ (bits >> 15)) * 0x2c9277b5u >= 0x80000000u;
}

void main() {
    float tilesPerPixel = 4.0 / resolution.y;
    vec2 p = gl_FragCoord.xy * tilesPerPixel + time * vec2(0.2, 0.1);
    ivec2 tile = ivec2(floor(p));

    // Both arcs are the same ring, seen from the nearer of two opposite corners.
    vec2 inTile = fract(p) - 0.5;
    vec2 corner = vec2(isTurned(tile) ? -0.5 : 0.5, 0.5);
    vec2 spoke = inTile - (dot(inTile, corner) > 0.0 ? corner : -corner);
    float across = (length(spoke) - 0.5) / 0.17;

    // Beads of light run one way on the white squares of a chessboard and the other way on the
    // black, so that they carry on from tile to tile.
    float way = ((tile.x + tile.y) & 1) == 0 ? 1.0 : -1.0;
    float bead = 0.5 + 0.5 * cos(4.0 * atan(abs(spoke.y), abs(spoke.x)) * way - 4.0 * time);

    vec3 tint = 0.55 + 0.45 * cos(0.55 * p.x + 0.4 * p.y + vec3(0.0, 2.0, 3.8));
    vec3 normal = vec3(across * normalize(spoke), sqrt(max(1.0 - across * across, 0.0)));
    float lit = max(dot(normal, vec3(-0.4, 0.5, 0.76)), 0.0);
    vec3 pipe = (tint + 0.1) * (0.12 + 0.5 * lit + 0.9 * bead * bead * normal.z)
        + 0.5 * pow(lit, 30.0);
    vec3 ground = vec3(0.02, 0.02, 0.06) + 0.3 * tint * tint / (across * across + 0.8);
    float cover = clamp(0.5 + 0.17 * (1.0 - abs(across)) / tilesPerPixel, 0.0, 1.0);
    colour = vec4(mix(ground, pipe, cover), 1.0);
}
