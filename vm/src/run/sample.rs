//! Filtered reads of an image.

use super::Binding;
use crate::rows::lane::{apply, bits, float};
use mugo_isa::{Filter, Op, Sampler, Wrap};

/// Brings an index into an image with this side, which is not 0.
#[inline(never)]
fn wrap(index: i32, side: i32, wrap: Wrap) -> u32 {
    let modulo = |period| index.checked_rem_euclid(period).unwrap_or(0);
    (match wrap {
        _ if (0..side).contains(&index) => index,
        Wrap::Repeat => modulo(side),
        Wrap::Mirror => {
            let place = modulo(2 * side);
            if place < side {
                place
            } else {
                2 * side - 1 - place
            }
        }
        _ => index.min(side - 1).max(0),
    }) as u32
}

#[inline(never)]
fn mix(a: &mut [u32; 4], b: &[u32; 4], weight: f32) {
    for (a, &b) in a.iter_mut().zip(b) {
        *a = bits(float(*a) + (float(b) - float(*a)) * weight);
    }
}

impl Binding<'_> {
    #[inline(never)]
    pub(super) fn sample(&self, sampler: &Sampler, coordinates: [u32; 2], texel: &mut [u32; 4]) {
        let linear = sampler.filter == Filter::Linear;
        // For each axis, the two nearest texels and the weight of the second.
        let (mut texels, mut weights) = ([[0; 2]; 2], [0.0; 2]);
        for axis in 0..2 {
            let (side, mut place) = (self.size[axis] as i32, float(coordinates[axis]));
            if side == 0 {
                return *texel = [0; 4];
            }
            if !sampler.in_texels[axis] {
                place *= side as f32;
            }
            if linear {
                place -= 0.5;
            }
            // From 1 up to here the floor is what a cast gives.
            let whole = match (1.0..8_388_608.0).contains(&place) {
                true => place as i32 as f32,
                false => float(apply(Op::Floor, place.to_bits(), 0)),
            };
            let (first, mode) = (whole as i32, sampler.wrap[axis]);
            texels[axis] = [
                wrap(first, side, mode),
                wrap(first.wrapping_add(1), side, mode),
            ];
            weights[axis] = place - whole;
        }
        let ([[x0, x1], [y0, y1]], [across, down]) = (texels, weights);
        self.load(x0, y0, texel);
        if linear {
            let (mut right, mut below) = ([0; 4], [0; 4]);
            self.load(x1, y0, &mut right);
            mix(texel, &right, across);
            self.load(x0, y1, &mut below);
            self.load(x1, y1, &mut right);
            mix(&mut below, &right, across);
            mix(texel, &below, down);
        }
    }
}
