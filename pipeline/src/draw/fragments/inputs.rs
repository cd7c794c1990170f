//! Gives each fragment the values that the pixel program reads.

use super::Queue;
use crate::draw::{BATCH, Source};
use core::ops::Range;

/// The one NaN that arithmetic gives, as in the VM.
const NAN: u32 = 0x7fc0_0000;

/// What all the fragments of one primitive share.
pub(super) struct Shared<'a> {
    pub vertices: [&'a [u32]; 3],
    pub is_front: bool,
    pub number: u32,
}

impl Queue<'_, '_> {
    /// Gives these fragments, which are of one primitive, their inputs.
    #[inline(never)]
    pub(super) fn interpolate(
        &self,
        planes: &mut [u32],
        numbers: Range<usize>,
        shared: &Shared<'_>,
    ) {
        let ([a, b, c], Some(spots)) = (shared.vertices, self.fragments.spots.get(numbers.clone()))
        else {
            return;
        };
        let word = |vertex: &[u32], word: u8| vertex.get(usize::from(word)).copied().unwrap_or(0);
        for (plane, input) in planes
            .as_chunks_mut::<BATCH>()
            .0
            .iter_mut()
            .zip(self.inputs)
        {
            let values = plane.get_mut(numbers.clone()).unwrap_or_default();
            let words = [
                word(a, input.word),
                word(b, input.word),
                word(c, input.word),
            ];
            let pairs = values.iter_mut().zip(spots);
            if input.source == Source::Smooth {
                pairs.for_each(|(value, spot)| *value = blend(words, spot.weights));
                continue;
            }
            for (value, spot) in pairs {
                let linear = |n: usize, vertex| {
                    spot.weights[n] * f32::from_bits(word(vertex, 3)) * spot.inverse_w
                };
                *value = match input.source {
                    Source::Smooth | Source::Linear => blend(words, [linear(0, b), linear(1, c)]),
                    Source::Flat if self.detail.is_flat_from_last => words[2],
                    Source::Flat => words[0],
                    Source::X => (f32::from(spot.pixel[0]) + 0.5).to_bits(),
                    Source::Y => (f32::from(spot.pixel[1]) + 0.5).to_bits(),
                    Source::InverseW => bits(spot.inverse_w),
                    Source::IsFront => u32::from(shared.is_front).wrapping_neg(),
                    Source::Primitive => shared.number,
                };
            }
        }
    }
}

#[inline(always)]
fn blend([a, b, c]: [u32; 3], [second, third]: [f32; 2]) -> u32 {
    let (a, b, c) = (f32::from_bits(a), f32::from_bits(b), f32::from_bits(c));
    bits(a + (b - a) * second + (c - a) * third)
}

#[inline(always)]
fn bits(value: f32) -> u32 {
    if value.is_nan() { NAN } else { value.to_bits() }
}
