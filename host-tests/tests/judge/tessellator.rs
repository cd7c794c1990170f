//! The tessellator gives the very primitives that llvmpipe's gives through transform feedback.

use crate::{mesa, scratch};
use fastrand::Rng;
use mugo_pipeline::internal::tessellate::{Cursor, Domain, Output, Partitioning, Patch};
use std::fs::File;
use std::process::Command;

/// The bits of u and v at each corner.
type Primitive = Vec<[u32; 2]>;

/// Without the order of the primitives, or which corner of a triangle comes first.
fn in_order(mut primitives: Vec<Primitive>) -> Vec<Primitive> {
    for corners in primitives.iter_mut().filter(|corners| corners.len() == 3) {
        let turns = [0, 1, 2].map(|first| [0, 1, 2].map(|n| corners[(first + n) % 3]));
        *corners = turns.into_iter().min().unwrap().into();
    }
    primitives.sort();
    primitives
}

fn ours(patch: &Patch, domain: Domain, output: Output) -> Vec<Primitive> {
    let mut primitives = Vec::new();
    for piece in patch.pieces(output, Cursor::START) {
        match piece.corners() {
            few @ ([_] | [_, _]) => primitives.push(few.to_vec()),
            _ => primitives.extend(piece.triangles().map(Vec::from)),
        }
    }
    let bits = |corners: Vec<mugo_pipeline::internal::tessellate::Point>| {
        let coordinates = corners.into_iter().map(|point| point.coordinates(domain));
        (coordinates.map(|[u, v, _]| [u.to_bits(), v.to_bits()])).collect()
    };
    in_order(primitives.into_iter().map(bits).collect())
}

fn theirs(layout: &str, corners: usize, patches: &[[f32; 6]]) -> Vec<Vec<Primitive>> {
    let input: Vec<_> = (patches.as_flattened().iter())
        .flat_map(|factor| factor.to_le_bytes())
        .collect();
    let mut command = Command::new("mugo-llvmpipe");
    let primitive = ["points", "lines", "triangles"][corners - 1];
    command.args(["tessellate", primitive, layout]);
    let bytes = mesa::output_of(command.stdin(File::open(scratch("factors", input)).unwrap()));
    let mut words = bytes.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it));
    let mut word = || words.next().unwrap();
    let patch = |_| {
        let count = f32::from_bits(word()) as usize;
        let primitive = |_| (0..corners).map(|_| [word(), word()]).collect();
        in_order((0..count).map(primitive).collect())
    };
    patches.iter().map(patch).collect()
}

fn patches() -> Vec<[f32; 6]> {
    let mut rng = Rng::with_seed(8);
    let odd = [0.5, 1.0, 1.000_004, 1.000_02, 2.0, 2.000_02, 63.5, 1e9];
    let mut patches: Vec<_> = odd.map(|factor| [factor; 6]).into();
    for most in [[2.0; 12], [5.0; 12], [9.0; 12], [20.0; 12]].concat() {
        patches.push([(); 6].map(|()| match rng.u8(..4) {
            0 => rng.choice(&odd[..6]).copied().unwrap(),
            1 => (1.0 + rng.f32() * most).floor(),
            _ => 1.0 + rng.f32() * most,
        }));
    }
    // Every number of segments, on an edge and along the inside.
    patches.extend((1..=64).map(|n| {
        let factor = n as f32 - 0.3;
        [2.5, factor, 65.0 - factor, 1.0, 1.0 + factor / 4.0, factor]
    }));
    patches.extend([
        [0.0, 2.0, 2.0, 2.0, 2.0, 2.0],
        [2.0, 2.0, 2.0, 2.0, -1.0, 0.0],
    ]);
    patches
}

fn assert_agrees(domain: Domain, name: &str) {
    let patches = patches();
    for (partitioning, spacing) in [
        (Partitioning::Integer, "equal_spacing"),
        (Partitioning::FractionalOdd, "fractional_odd_spacing"),
        (Partitioning::FractionalEven, "fractional_even_spacing"),
    ] {
        let corners = if domain == Domain::Isoline { 2 } else { 3 };
        for (output, mode, corners, patches) in [
            (Output::Anticlockwise, "ccw", corners, &patches[..]),
            (Output::Clockwise, "cw", corners, &patches[10..40]),
            (Output::Points, "point_mode", 1, &patches[..60]),
        ] {
            let layout = format!("{name}, {spacing}, {mode}");
            for (&factors, theirs) in patches.iter().zip(theirs(&layout, corners, patches)) {
                let ours = ours(&Patch::new(domain, partitioning, factors), domain, output);
                assert_eq!(ours.len(), theirs.len(), "{layout} at {factors:?}");
                let difference = ours.iter().zip(&theirs).find(|(a, b)| a != b);
                assert_eq!(difference, None, "{layout} at {factors:?}");
            }
        }
    }
}

#[test]
fn isolines_are_cut_as_llvmpipe_cuts_them() {
    assert_agrees(Domain::Isoline, "isolines");
}

#[test]
fn triangles_are_cut_as_llvmpipe_cuts_them() {
    assert_agrees(Domain::Triangle, "triangles");
}

#[test]
fn quads_are_cut_as_llvmpipe_cuts_them() {
    assert_agrees(Domain::Quad, "quads");
}
