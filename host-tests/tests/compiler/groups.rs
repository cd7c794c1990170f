//! Threads that work together through group memory, on the PC and on every board.

use crate::{compile, output, work};
use mugo_compiler::{Language, Level, Options};
use mugo_host::board::{self, BOARDS};
use mugo_host::{Device, Target};

const REDUCTION: &str = "
StructuredBuffer<uint> numbers : register(t0);
RWStructuredBuffer<uint> sums : register(u0);
groupshared uint partial[128];

[numthreads(128, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID, uint3 group : SV_GroupID, uint index : SV_GroupIndex) {
    partial[index] = numbers[thread.x];
    GroupMemoryBarrierWithGroupSync();
    for (uint reach = 64; reach > 0; reach >>= 1) {
        if (index < reach)
            partial[index] += partial[index + reach];
        GroupMemoryBarrierWithGroupSync();
    }
    if (index == 0)
        sums[group.x] = partial[0];
}";

/// Hillis and Steele's, in a group that does not fill its last wave.
const PREFIX_SUM: &str = "
@group(0) @binding(0) var<storage, read> numbers: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;
const SIZE = 100u;
var<workgroup> running: array<u32, SIZE>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(local_invocation_index) index: u32) {
    running[index] = numbers[thread.x];
    for (var reach = 1u; reach < SIZE; reach *= 2u) {
        workgroupBarrier();
        var before = 0u;
        if index >= reach {
            before = running[index - reach];
        }
        workgroupBarrier();
        running[index] += before;
    }
    sums[thread.x] = running[index];
}";

const GROUPS: u32 = 3;

fn numbers(group_size: u32) -> Vec<u32> {
    let hash = |n: u32| n.wrapping_mul(0x9e37_79b1) >> 12;
    (1..=GROUPS * group_size).map(hash).collect()
}

fn assert_sums_everywhere(source: &str, language: Language, numbers: &[u32], sums: &[u32]) {
    let works = [Level::O0, Level::O2].map(|level| {
        let mut options = Options::default();
        options.level = level;
        let buffers = [("numbers", numbers), ("sums", &vec![0; sums.len()])];
        work(&compile(source, language, &options), GROUPS, &buffers)
    });
    for target in BOARDS.iter().map(Target::Qemu).chain([Target::Host]) {
        let mut device = Device::open(&target, &board::Options::default()).unwrap();
        for work in &works {
            let outcome = device.run(work);
            let outcome = outcome.unwrap_or_else(|error| panic!("{target:?}: {error}"));
            assert_eq!(output(outcome), sums, "on {target:?}");
        }
    }
}

#[test]
fn a_reduction_gives_the_sum_of_each_group() {
    let numbers = numbers(128);
    let sums: Vec<u32> = numbers.chunks(128).map(|all| all.iter().sum()).collect();
    assert_sums_everywhere(REDUCTION, Language::Hlsl, &numbers, &sums);
}

#[test]
fn a_prefix_sum_gives_the_running_totals_of_each_group() {
    let numbers = numbers(100);
    let total = |n: usize| numbers[n - n % 100..=n].iter().sum();
    let sums: Vec<u32> = (0..numbers.len()).map(total).collect();
    assert_sums_everywhere(PREFIX_SUM, Language::Wgsl, &numbers, &sums);
}
