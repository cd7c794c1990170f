//! Filtered reads of an image.

use super::Binding;
use crate::rows::lane::{apply, bits, float};
use mugo_isa::{Filter, Op, Sampler, Wrap};

/// Brings an index into an image with this side, which is not 0.
fn wrap(index: i32, side: i32, wrap: Wrap) -> u32 {
    let modulo = |period| index.checked_rem_euclid(period).unwrap_or(0);
    (match wrap {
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

fn mix(mut a: [u32; 4], b: [u32; 4], weight: f32) -> [u32; 4] {
    for (a, b) in a.iter_mut().zip(b) {
        *a = bits(float(*a) + (float(b) - float(*a)) * weight);
    }
    a
}

impl Binding<'_> {
    pub(super) fn sample(&self, sampler: u8, coordinates: [u32; 2]) -> [u32; 4] {
        if self.size.contains(&0) {
            return [0; 4];
        }
        let sampler = Sampler::from_bits(sampler).unwrap_or_default();
        let linear = sampler.filter == Filter::Linear;
        // For each axis, the two nearest texels and the weight of the second.
        let [([x0, x1], across), ([y0, y1], down)] = [0, 1].map(|axis| {
            let (side, coordinate) = (self.size[axis] as i32, float(coordinates[axis]));
            let place = if sampler.in_texels[axis] {
                coordinate
            } else {
                coordinate * side as f32
            };
            let place = if linear { place - 0.5 } else { place };
            let whole = float(apply(Op::Floor, place.to_bits(), 0));
            let texels = [whole as i32, (whole as i32).wrapping_add(1)];
            (
                texels.map(|index| wrap(index, side, sampler.wrap[axis])),
                place - whole,
            )
        });
        if !linear {
            return self.load(x0, y0);
        }
        let row = |y| mix(self.load(x0, y), self.load(x1, y), across);
        mix(row(y0), row(y1), down)
    }
}
