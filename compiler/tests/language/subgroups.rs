//! Operations across the lanes of a wave.

use crate::rig::{for_each, glsl, hlsl_function, wgsl_function};

/// The value in a lane.
fn x(lane: u32) -> u32 {
    (lane * 37 + 11) % 64
}

/// What an expression gives in a lane, from the lane's number and those of all active lanes.
type Meaning = fn(u32, &[u32]) -> u32;

fn below(end: u32, active: &[u32]) -> impl Iterator<Item = u32> {
    active.iter().copied().filter(move |&lane| lane < end)
}

fn shuffled(lane: u32, active: &[u32]) -> u32 {
    if active.contains(&lane) { x(lane) } else { 0 }
}

const CASES: &[(&str, Meaning)] = &[
    ("subgroupElect()", |lane, all| (lane == all[0]).into()),
    ("subgroupAll(x > 3u)", |_, all| {
        all.iter().all(|&n| x(n) > 3).into()
    }),
    ("subgroupAny(x == 21u)", |_, all| {
        all.iter().any(|&n| x(n) == 21).into()
    }),
    ("subgroupAllEqual(lane / 8u)", |_, all| {
        all.iter().all(|&n| n < 8).into()
    }),
    ("subgroupAdd(x)", |_, all| below(64, all).map(x).sum()),
    ("subgroupMax(float(x))", |_, all| {
        below(64, all).map(x).max().unwrap()
    }),
    ("subgroupExclusiveAdd(x)", |lane, all| {
        below(lane, all).map(x).sum()
    }),
    ("subgroupInclusiveAdd(float(x))", |lane, all| {
        below(lane + 1, all).map(x).sum()
    }),
    ("subgroupExclusiveMin(x)", |lane, all| {
        below(lane, all).map(x).fold(!0, u32::min)
    }),
    ("subgroupInclusiveXor(x)", |lane, all| {
        below(lane + 1, all).fold(0, |a, n| a ^ x(n))
    }),
    ("subgroupClusteredAdd(x, 4u)", |lane, all| {
        (lane & !3..=lane | 3).map(|n| shuffled(n, all)).sum()
    }),
    ("subgroupBroadcastFirst(x)", |_, all| x(all[0])),
    ("subgroupBroadcast(x, 2u)", |_, _| x(2)),
    ("subgroupShuffleXor(x, 3u)", |lane, all| {
        shuffled(lane ^ 3, all)
    }),
    ("subgroupShuffleUp(x, 2u)", |lane, all| {
        shuffled(lane.wrapping_sub(2), all)
    }),
    ("subgroupShuffleDown(x, 1u)", |lane, all| {
        shuffled(lane + 1, all)
    }),
    ("subgroupQuadBroadcast(x, 1u)", |lane, all| {
        shuffled(lane & !3 | 1, all)
    }),
    ("subgroupQuadSwapVertical(x)", |lane, all| {
        shuffled(lane ^ 2, all)
    }),
    ("ballot.y", |_, all| {
        all.iter()
            .filter_map(|n| Some(1 << n.checked_sub(32)?))
            .sum()
    }),
    ("subgroupBallotBitCount(ballot)", |_, all| all.len() as u32),
    ("subgroupBallotExclusiveBitCount(ballot)", |lane, all| {
        below(lane, all).count() as u32
    }),
    (
        "subgroupBallotFindLSB(ballot & gl_SubgroupGeMask)",
        |lane, _| lane,
    ),
    ("subgroupBallotFindMSB(ballot)", |_, all| {
        *all.last().unwrap()
    }),
    (
        "subgroupBallotBitExtract(ballot, lane ^ 1u)",
        |lane, all| all.contains(&(lane ^ 1)).into(),
    ),
    ("subgroupInverseBallot(gl_SubgroupEqMask)", |_, _| 1),
];

#[test]
fn operations_see_the_active_lanes_of_a_wave_of_any_size() {
    let extensions = "vote arithmetic ballot shuffle shuffle_relative clustered quad".split(' ');
    let extensions: String = extensions
        .map(|name| format!("#extension GL_KHR_shader_subgroup_{name} : enable\n"))
        .collect();
    let stores: String = (CASES.iter().enumerate())
        .map(|(n, (case, _))| format!("words[{n}u * gl_SubgroupSize + lane] = uint({case});\n"))
        .collect();
    for lanes in [8, 64] {
        let mut case = glsl(&format!(
            "#version 450\n{extensions} layout(local_size_x = {lanes}) in;
            buffer data {{ uint words[]; }};
            void main() {{
                uint lane = gl_SubgroupInvocationID, x = (lane * 37u + 11u) % 64u;
                if (lane % 3u == 0u) return;
                uvec4 ballot = subgroupBallot(true);
                {stores}
            }}"
        ));
        case.options.lanes = lanes as u8;
        let results = case.on(&vec![0; CASES.len() * lanes]);
        let active = Vec::from_iter((0..lanes as u32).filter(|lane| lane % 3 != 0));
        for ((name, meaning), results) in CASES.iter().zip(results.chunks(lanes)) {
            for &lane in &active {
                let (found, expected) = (results[lane as usize], meaning(lane, &active));
                assert_eq!(found, expected, "{name} in lane {lane} of {lanes}");
            }
        }
    }
}

#[test]
fn lanes_come_together_again_after_a_branch() {
    let source = "fn f(n: u32) -> u32 {
        var inside = 0u;
        if n % 4u == 0u { inside = subgroupAdd(1u); }
        return 1000u * inside + subgroupAdd(n);
    }";
    let wave = |n: u32| (n & !15..=n | 15).sum::<u32>();
    let expected = for_each(|n| if n % 4 == 0 { 4000 } else { 0 } + wave(n));
    assert_eq!(wgsl_function(source), expected);
}

#[test]
fn hlsls_prefixes_leave_the_lane_itself_out() {
    let source = "uint f(uint n) { return WavePrefixSum(n) + 1000 * WavePrefixCountBits(true); }";
    let expected = for_each(|n| (n & !15..n).map(|below| below + 1000).sum());
    assert_eq!(hlsl_function(source), expected);
}
