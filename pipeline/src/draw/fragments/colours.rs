//! Puts what the pixel program has given into the band.

use super::{DepthRule, Queue};
use crate::draw::Blend;
use crate::draw::detail::{Areas, BATCH, GRID_WIDTH};

impl Queue<'_, '_> {
    /// Puts the colours that the pixel program has given into the band.
    #[inline(never)]
    pub fn empty(&mut self, areas: &mut Areas<'_>) {
        let ([tags, depths], count) = (&self.fragments.heads, self.fragments.count as usize);
        let (needs_quads, blend) = (self.detail.needs_quads, self.detail.blend);
        let late = DepthRule {
            writes: self.detail.writes_depth,
            ..self.test
        };
        let Some(colours) = areas.colours.first_chunk::<BATCH>() else {
            return;
        };
        for number in 0..count.min(BATCH) {
            let place = if needs_quads {
                place_of_quad(number)
            } else {
                number
            };
            let pixel = (tags[number] as usize).wrapping_sub(1);
            // There are marks only if the program may discard.
            let is_kept = areas.marks.get(place).is_none_or(|&mark| {
                let nearest = self.band.depth.get_mut(pixel).filter(|_| mark != 0);
                nearest.is_some_and(|nearest| late.passes(depths[number], nearest))
            });
            if let Some(texel) = self.band.colour.get(pixel).filter(|_| is_kept) {
                texel.set(match (blend, colours[place % BATCH]) {
                    (Blend::None, colour) => colour,
                    (_, colour) => blended(blend, colour, texel.get()),
                });
            }
        }
        areas.marks.fill(0);
        self.fragments.count = 0;
    }
}

/// Where in the pixel program's grid a fragment lies, if each four form a quad.
fn place_of_quad(number: usize) -> usize {
    let (quad, across) = (number / 4, GRID_WIDTH / 2);
    (quad / across * 2 + number / 2 % 2) * GRID_WIDTH + quad % across * 2 + number % 2
}

#[inline(never)]
fn blended(blend: Blend, new: u32, old: u32) -> u32 {
    let (above, below) = (new.to_le_bytes(), old.to_le_bytes());
    let alpha = u32::from(above[3]);
    let over = |above: u8, below: u8| {
        ((u32::from(above) * alpha + u32::from(below) * (255 - alpha) + 127) / 255) as u8
    };
    u32::from_le_bytes(match blend {
        Blend::None => above,
        Blend::Alpha => [0, 1, 2, 3].map(|n| over(if n < 3 { above[n] } else { 255 }, below[n])),
        Blend::Add => [0, 1, 2, 3].map(|n| above[n].saturating_add(below[n])),
    })
}
