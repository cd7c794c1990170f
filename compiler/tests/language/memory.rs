//! Variables, tables, buffers, LDS and atomics.

use crate::rig::{bits, floats, for_each, glsl, glsl_function, hlsl, wgsl, wgsl_function};

#[test]
fn beyond_a_fixed_size_a_read_gives_zero_and_a_write_is_dropped() {
    let declarations = ["var<private> s: S;", "var<workgroup> all: array<S, 32>;"];
    for (declaration, s) in declarations.into_iter().zip(["s", "all[n]"]) {
        let source = "struct S { before: u32, grid: array<vec3u, 2>, after: u32 } DECLARATION
        fn f(n: u32) -> u32 {
            SELF = S(1u, array(vec3(0u), vec3(0u)), 2u);
            SELF.grid[n / 8u][i32(n % 8u) - 1] = 1u;
            let grid = dot(SELF.grid[0] + 8u * SELF.grid[1], vec3(10u, 20u, 40u));
            return SELF.before + SELF.after + grid + 1000u * SELF.grid[n / 8u][n % 8u - 1u];
        }";
        let expected = for_each(|n| match (n / 8, n % 8) {
            (row @ 0..2, column @ 1..4) => 1003 + (10 << (3 * row + column - 1)),
            _ => 3,
        });
        let source = source
            .replace("DECLARATION", declaration)
            .replace("SELF", s);
        assert_eq!(wgsl_function(&source), expected);
    }
}

#[test]
fn spare_threads_leave_the_rest_of_a_buffer_alone() {
    let source = "struct Data { items: array<u32, 3>, after: u32 }
    @group(0) @binding(0) var<storage, read_write> data: Data;
    @group(0) @binding(1) var<uniform> steps: vec2u;
    @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {
        data.items[i] += 10u + steps[i];
    }";
    let case = wgsl(source).buffer("steps", &[100, 200, 300]);
    assert_eq!(case.on(&[1, 2, 3, 4, 5]), [111, 212, 13, 4, 5]);
}

#[test]
fn a_glsl_fragment_shader_takes_the_nearest_element_of_its_own_arrays() {
    let source =
        "const float table[2] = float[](1.0, 2.0); uniform float given[2]; out vec4 colour;
    void main() {
        int i = int(gl_FragCoord.x) - 1;
        float own[2]; own[i] = 5.0;
        colour = vec4(table[i], own[1], (gl_FragCoord.yy * vec2(2, 4))[i], given[i]);
    }";
    let expected = [[1, 0, 1, 0], [1, 0, 1, 7], [2, 5, 2, 8], [2, 5, 2, 0]];
    let picture = glsl(source).uniform("given", &bits(&[7.0, 8.0])).draw(4, 1);
    assert_eq!(picture, expected.map(|pixel| pixel.map(|n| n as f32)));
}

#[test]
fn wgsl_keeps_booleans_in_arrays_and_structs() {
    let source = "struct Flags { first: bool, rest: array<bool, 3> }
    fn f(n: u32) -> u32 {
        var flags = Flags(true, array(n > 5u, false, true));
        return u32(flags.first && flags.rest[n % 3u]);
    }";
    let expected = for_each(|n| [n > 5, false, true][n as usize % 3].into());
    assert_eq!(wgsl_function(source), expected);
}

#[test]
fn a_structured_buffer_has_no_padding() {
    let source =
        "struct Item { uint3 a; uint3 b; float3x2 columns; row_major float2x3 rows; uint c; };
    RWStructuredBuffer<Item> data;
    [numthreads(2, 1, 1)] void main(uint i : SV_GroupIndex) {
        uint count, stride;
        data.GetDimensions(count, stride);
        data[i].a = uint3(count, stride, data[i].c);
        Item item = data[i];
        data[i].b = asuint(float3(item.columns[1], data[i].rows[i][2]));
    }";
    let before = Vec::from_iter(100..100 + 2 * 19);
    let mut expected = before.clone();
    for (i, item) in expected.chunks_mut(19).enumerate() {
        let head = [2, 4 * 19, item[18], item[7], item[10], item[12 + 3 * i + 2]];
        item[..6].copy_from_slice(&head);
    }
    assert_eq!(hlsl(source).on(&before), expected);
}

#[test]
fn matrices_and_values_are_indexed_too() {
    let source = "fn f(n: u32) -> u32 {
        let x = f32(n);
        let m = mat2x3(x, x + 1, x + 2, x + 3, x + 4, x + 5);
        return u32(m[n % 2u][n % 3u]) + array(n, 2u * n)[n % 2u];
    }";
    let expected = for_each(|n| n + 3 * (n % 2) + n % 3 + n * (1 + n % 2));
    assert_eq!(wgsl_function(source), expected);
}

#[test]
fn a_constant_array_is_in_the_table_once_and_takes_no_scratch() {
    let source = "layout(local_size_x = 32) in; buffer data { uint words[]; };
    const uint primes[5] = uint[](2u, 3u, 5u, 7u, 11u);
    uint prime(uint n) { return primes[n]; }
    void main() {
        uint n = gl_LocalInvocationIndex;
        words[n] = prime(n) * prime(n / 8u) + primes[n % 2u];
    }";
    let program = glsl(source).program();
    assert_eq!(program.table, [2, 3, 5, 7, 11]);
    assert_eq!(program.header.scratch_bytes, 0);
    let prime = |n: u32| *[2, 3, 5, 7, 11].get(n as usize).unwrap_or(&0);
    let expected = for_each(|n| prime(n) * prime(n / 8) + prime(n % 2));
    assert_eq!(glsl(source).on(&[0; 32]), expected);
}

#[test]
fn a_table_may_be_larger_than_scratch() {
    let squares: Vec<_> = (0..5000).map(|n| format!("{}u", n * n)).collect();
    let source = format!(
        "const uint squares[] = uint[]({}); uint f(uint n) {{ return squares[n * 150u]; }}",
        squares.join(",")
    );
    assert_eq!(glsl_function(&source), for_each(|n| (n * 150).pow(2)));
}

#[test]
fn an_array_that_is_not_always_its_constant_is_no_table() {
    let source = "void bump(inout uint a[2]) { a[1]++; }
    uint f(uint n) {
        uint late[2], changed[2] = uint[](1u, 2u), passed[2] = uint[](10u, 20u);
        if (n > 9u) late = uint[](100u, 200u);
        changed[0] = 3u;
        bump(passed);
        return late[n % 2u] + changed[n % 2u] + passed[n % 2u];
    }";
    let late = |n| if n > 9 { 100 * (1 + n % 2) } else { 0 };
    let expected = for_each(|n| late(n) + [3 + 10, 2 + 21][n as usize % 2]);
    assert_eq!(glsl_function(source), expected);
}

#[test]
fn a_buffer_is_laid_out_as_it_is_declared() {
    let source = "struct Item { flag: u32, place: vec3u, more: array<u32, 3> }
    struct Data { count: u32, items: array<Item> }
    @group(0) @binding(0) var<storage, read_write> data: Data;
    @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {
        data.count = arrayLength(&data.items);
        var item = data.items[i];
        item.flag = item.place.z;
        data.items[i] = item;
        data.items[i].more[i + 1u] = 0u;
    }";
    // An item takes 12 words, after a header of 4. The third is not whole.
    let before = Vec::from_iter(100..100 + 4 + 2 * 12 + 5);
    let mut expected = before.clone();
    expected[0] = 2;
    for (i, item) in expected[4..].chunks_exact_mut(12).enumerate() {
        (item[0], item[7 + i + 1]) = (item[4 + 2], 0);
    }
    assert_eq!(wgsl(source).on(&before), expected);
}

#[test]
fn an_index_beyond_a_runtime_array_does_not_come_back_into_its_buffer() {
    let source = "struct Data { far: vec2u, seen: vec2u, items: array<vec4u> }
    @group(0) @binding(0) var<storage, read_write> data: Data;
    @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {
        data.seen[i] = data.items[data.far[i]][i];
        data.items[data.far[i]][i] = 9u;
    }";
    let after = wgsl(source).on(&[u32::MAX, 1 << 30, 1, 2, 3, 4, 5, 6]);
    assert_eq!(after, [u32::MAX, 1 << 30, 0, 0, 3, 4, 5, 6]);
}

#[test]
fn matrices_lie_by_rows_or_by_columns() {
    let source = "layout(local_size_x = 1) in;
    layout(std140) uniform given { layout(row_major) mat2x3 rows; mat2x3 columns; int which; };
    layout(std430) buffer data { float results[]; };
    void main() {
        for (int i = 0; i < 3; i++) {
            results[i] = rows[which][i];
            results[3 + i] = (columns * vec2(0, 1))[i];
        }
    }";
    let mut given = bits(&Vec::from_iter((0..20).map(|n| n as f32)));
    given.push(1);
    let results = glsl(source).buffer("given", &given).on(&[0; 6]);
    assert_eq!(floats(&results), [1.0, 5.0, 9.0, 16.0, 17.0, 18.0]);
}

#[test]
fn any_number_but_zero_in_memory_is_true() {
    let source = "layout(local_size_x = 1) in;
    uniform bool on; buffer data { bool flags[]; };
    void main() { flags[2] = on == flags[0]; flags[3] = !flags[1] ^^ !on; }";
    let after = glsl(source).uniform("on", &[4]).on(&[2, 0, 0, 0]);
    assert_eq!(after, [2, 0, 1, 1]);
}

#[test]
fn a_group_shares_memory_across_barriers() {
    let source = "RWStructuredBuffer<uint> data;
    groupshared uint first; groupshared uint sums[2][64];
    [numthreads(64, 1, 1)] void main(uint i : SV_GroupIndex) {
        if (i == 63) first = 1000;
        uint from = 0;
        sums[0][i] = data[i];
        for (uint step = 1; step < 64; step *= 2, from ^= 1) {
            GroupMemoryBarrierWithGroupSync();
            sums[from ^ 1][i] = sums[from][i] + (i >= step ? sums[from][i - step] : 0);
        }
        data[i] = first + sums[from][i];
    }";
    assert_eq!(hlsl(source).program().header.lds_bytes, 4 + 2 * 64 * 4);
    let expected = Vec::from_iter((0..64).map(|n| 1000 + (0..=n).sum::<u32>()));
    assert_eq!(hlsl(source).on(&Vec::from_iter(0..64)), expected);
}

#[test]
fn atomics_take_every_threads_turn() {
    let source = "struct Data {
        sum: atomic<u32>, least: atomic<i32>, most: atomic<u32>, bits: atomic<u32>,
        winner: atomic<u32>, wins: atomic<u32>, left: atomic<u32>, total: atomic<f32>,
    }
    @group(0) @binding(0) var<storage, read_write> data: Data;
    var<workgroup> left: atomic<u32>;
    @compute @workgroup_size(20) fn main(@builtin(local_invocation_index) i: u32) {
        atomicAdd(&data.sum, i);
        atomicMin(&data.least, 5 - i32(i));
        atomicMax(&data.most, 5u - i);
        atomicOr(&data.bits, 1u << i);
        if atomicCompareExchangeWeak(&data.winner, 7u, 50u + i).exchanged { atomicAdd(&data.wins, 1u); }
        atomicAdd(&data.total, 0.5);
        atomicSub(&left, 1u);
        workgroupBarrier();
        atomicStore(&data.left, atomicLoad(&left));
    }";
    let expected = [190, -14, -1, 0xfffff, 50, 1, -20].map(i32::cast_unsigned);
    let after = wgsl(source).on(&[0, 0, 0, 0, 7, 0, 0, 0]);
    assert_eq!(after, [&expected[..], &bits(&[10.0])].concat());
}

#[test]
fn hlsl_has_buffers_of_bytes_and_of_texels() {
    let source = "ByteAddressBuffer raw : register(t0); Buffer<float2> pairs : register(t1);
    RWBuffer<uint> counts : register(u0); RWByteAddressBuffer data : register(u1);
    [numthreads(2, 1, 1)] void main(uint i : SV_GroupIndex) {
        uint size, texels, old;
        counts.GetDimensions(size);
        pairs.GetDimensions(texels);
        InterlockedAdd(counts[1], size + texels, old);
        data.Store3(12 * i, uint3(raw.Load(4 * i + 4), pairs[i].y, old));
    }";
    let memory = hlsl(source)
        .buffer("raw", &[10, 11, 12])
        .buffer("pairs", &bits(&[1.0, 2.0, 3.0, 4.0]))
        .buffer("counts", &[0, 100])
        .buffer("data", &[0; 6])
        .dispatch([1; 3]);
    assert_eq!(memory["counts"], [0, 108]);
    assert_eq!(memory["data"], [11, 2, 100, 12, 4, 104]);
}
