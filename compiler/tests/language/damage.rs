//! A damaged module is refused, or else gives a program that the verifier accepts.

use crate::assembler::kernel;
use crate::rig::{glsl, hlsl, wgsl};
use crate::spirv::{PHIS, SWITCH};
use fastrand::Rng;
use mugo_compiler::{Language, Level, Options, Spirv, compile};

const PIXELS: &str = "#version 450
    uniform sampler2D picture; uniform mat3 turn; uniform float weights[4];
    in vec2 uv; out vec4 colour;
    const vec2 taps[3] = vec2[](vec2(0), vec2(1, 0), vec2(0, 1));
    float shade(vec3 v, inout int n) {
        switch (n++) { case 0: return v.x; case 1: v = -v; default: v = refract(v, v.yzx, 0.5); }
        if (v.y > 1.0) discard;
        return atan(v.y, length(inverse(turn) * v));
    }
    void main() {
        int n = 0; float x;
        for (int i = 0; i < 3 && n < 9; i++) {
            if (weights[i] == 0.0) continue;
            colour += textureOffset(picture, uv + taps[i], ivec2(1)) * shade(vec3(uv, i), n);
        }
        colour += textureGather(picture, dFdx(uv)) + modf(uv.x, x);
    }";

const THREADS: &str = "struct Item { at: vec3f, count: atomic<u32> }
    @group(0) @binding(0) var<storage, read_write> items: array<Item>;
    @group(0) @binding(1) var picture: texture_storage_2d<rgba8unorm, write>;
    var<workgroup> sums: array<u32, 8>;
    @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {
        var own = array(i, 2u, subgroupAdd(i));
        own[i % 3u] = arrayLength(&items);
        sums[i] = own[i / 3u];
        workgroupBarrier();
        loop { if atomicAdd(&items[i].count, sums[7u - i]) > 9u { break; } }
        textureStore(picture, vec2(i, 0u), vec4(items[i].at, 1));
    }";

const TEXELS: &str = "cbuffer Params { row_major float3x2 m; uint n; }; RWBuffer<uint> counts;
    [numthreads(4, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {
        InterlockedAdd(counts[id.x], mul(m, float2(id.xy))[n]);
    }";

fn modules() -> Vec<Vec<u32>> {
    let sources = [glsl(PIXELS), wgsl(THREADS), hlsl(TEXELS)];
    let translated = sources.map(|case| case.translate().unwrap().words);
    [&translated[..], &[kernel("", PHIS), kernel("", SWITCH)]].concat()
}

/// Where each instruction starts, and where the last one ends.
fn starts(words: &[u32]) -> Vec<usize> {
    let next = |&at: &usize| words.get(at).map(|head| at + (head >> 16) as usize);
    std::iter::successors(Some(5), next).collect()
}

/// Most damage keeps the instructions whole, so that it gets past the parser.
fn damage(sound: &[u32], rng: &mut Rng) -> Vec<u32> {
    let (mut words, starts) = (sound.to_vec(), starts(sound));
    let [one, other] = [(); 2].map(|()| {
        let n = rng.usize(1..starts.len());
        starts[n - 1]..starts[n]
    });
    let at = rng.usize(one.clone()).max(one.start + 1).min(one.end - 1);
    match rng.u8(..10) {
        0..3 => words[at] = rng.u32(..sound[3]),
        3 => words[at] = words[at].wrapping_add_signed(rng.i32(-2..=2)),
        4 => words[at] = [0, 1 << 16, 1 << 30, u32::MAX][rng.usize(..4)],
        5 => words[one.start] = sound[one.start] & !0xffff | rng.u32(..370),
        6 => drop(words.drain(one)),
        7 => drop(words.splice(one.start..one.start, sound[other].iter().copied())),
        8 => words[at] = sound[rng.usize(other)],
        _ => words[at] ^= 1 << rng.u32(..32),
    }
    words
}

fn try_seeds(seeds: std::ops::Range<u64>) {
    let (modules, mut accepted) = (modules(), 0);
    for seed in seeds.clone() {
        let mut rng = Rng::with_seed(seed);
        let words = damage(&modules[rng.usize(..modules.len())], &mut rng);
        let mut options = Options::default();
        options.level = if rng.bool() { Level::O0 } else { Level::O2 };
        let module = Spirv::new(words, Language::Spirv);
        let compiled = std::panic::catch_unwind(|| compile(&module, &options));
        if let Ok(compiled) = compiled.unwrap_or_else(|_| panic!("seed {seed} panics")) {
            let verified = mugo_vm::Program::parse(&compiled.bytes).unwrap().verify();
            assert!(verified.is_ok(), "seed {seed}: {:?}", verified.err());
            accepted += 1;
        }
    }
    // Otherwise the damage is too slight, or never gets beyond the first checks.
    let percent = accepted * 100 / seeds.count();
    assert!((10..90).contains(&percent), "{percent}% were accepted");
}

#[test]
fn damage_is_refused_or_gives_a_sound_program() {
    try_seeds(0..1_000);
}

#[test]
#[ignore = "takes minutes"]
fn much_damage_is_refused_or_gives_a_sound_program() {
    try_seeds(1_000..50_000);
}

#[test]
fn a_module_that_is_cut_short_is_refused() {
    let words = kernel("", SWITCH);
    for length in 0..words.len() {
        let module = Spirv::new(words[..length].into(), Language::Spirv);
        assert!(
            compile(&module, &Options::default()).is_err(),
            "{length} words"
        );
    }
}
