struct Two { count: u32, starts: array<f32, 2> }
struct Vertex { position: vec4f, place: vec2f }
@group(0) @binding(0) var<storage> records: array<f32>;
@group(0) @binding(1) var<storage, read_write> bands: array<Two>;
@group(0) @binding(2) var<storage, read_write> vertices: array<Vertex>;
@group(0) @binding(3) var<storage, read_write> triangles: array<vec3u>;

@compute @workgroup_size(1) fn halves() {
    bands[0] = Two(2, array(0.0, 0.5));
}

@compute @workgroup_size(4) fn band(@builtin(local_invocation_index) n: u32) {
    let place = vec2f(f32(n & 1), records[0] + f32(n >> 1) / 2);
    vertices[n] = Vertex(vec4f(2 * place - 1, 0, 1), place);
    if n < 2 { triangles[n] = vec3u(3 * n, 1, 2); }
}

@fragment fn paint(@location(0) place: vec2f) -> @location(0) vec4f {
    return vec4f(place, 0.375, 1);
}
