//! Images, exports, and the sizes of what is bound.

use super::Binding;
use super::machine::Machine;
#[cfg(feature = "tuned")]
use super::{bindings::Words, canvas::grid_place};
use crate::num::ONE;
#[cfg(feature = "tuned")]
use crate::plan::Input;
use crate::plan::Step;
use crate::plan::image_input::{DATA, PACKED};
use crate::rows::lane::from_unorm;
use crate::rows::{Operand, lanes, put};
use mugo_isa::{Format, Op};

impl Binding<'_> {
    /// The first word of the texel with this number, if the binding holds all of it.
    #[inline]
    fn texel(&self, number: u32) -> Option<usize> {
        let start = (number as usize).wrapping_mul(self.format.words());
        (start < self.words.len().saturating_sub(self.format.words() - 1)).then_some(start)
    }

    /// The number of the texel in this column and row, if the image has one.
    fn number(&self, x: u32, y: u32) -> Option<u32> {
        let [width, height] = self.size;
        (x < width && y < height).then(|| y * width + x)
    }

    #[inline(never)]
    pub(super) fn load(&self, x: u32, y: u32, texel: &mut [u32; 4]) {
        let Some(start) = self.number(x, y).and_then(|number| self.texel(number)) else {
            return *texel = [0; 4];
        };
        let mut first = self.words.get(start);
        match self.format {
            Format::Rgba8 => texel.iter_mut().for_each(|component| {
                (*component, first) = (from_unorm(first, 0xff), first >> 8);
            }),
            Format::R32 => *texel = [first, 0, 0, ONE],
            _ => (start..)
                .zip(texel)
                .for_each(|(n, component)| *component = self.words.get(n)),
        }
    }
}

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn image(&mut self, op: Op, step: Step<'_>) {
        let image = self.bindings.slot(step.number(0));
        let (u, v) = (self.operand(step, 1), self.operand(step, 2));
        if op.data() > 0 {
            return self.store(op, image, [u, v], step);
        }
        #[cfg(feature = "sampler")]
        let sampler = mugo_isa::Sampler::from_bits(step.number(DATA) as u8).unwrap_or_default();
        // The rows of the results follow one another.
        let (lane_count, first) = (self.values.lanes, usize::from(step.output().index()));
        let rows = first * lane_count..(first + op.results()) * lane_count;
        let rows = self.values.rows.get(rows).unwrap_or_default();
        let mut results = match op {
            Op::ImageSize => [image.size[0], image.size[1], 0, 0],
            _ => [(image.words.len() as u32).wrapping_mul(4), 0, 0, 0],
        };
        for lane in lanes(self.job.wave.active) {
            let (u, v) = (u.get(lane), v.get(lane));
            match op {
                Op::ImageLoad => image.load(u, v, &mut results),
                #[cfg(feature = "sampler")]
                Op::Sample => image.sample(&sampler, [u, v], &mut results),
                _ => {}
            }
            for (n, &result) in results.iter().enumerate() {
                put(rows, n * lane_count + lane, result);
            }
        }
    }

    /// Runs an export of bytes to a grid, a quad at a time, if every lane has a pixel.
    #[cfg(feature = "tuned")]
    #[inline(always)]
    pub(super) fn export_block(&self, step: Step<'_>) -> bool {
        let (threads, wave) = (&self.job.threads, &self.job.wave);
        let (image, packed) = (self.bindings.slot(step.number(0)), step.input(PACKED));
        let (Words::Write(words), Format::Rgba8, Input::Row(row)) =
            (image.words, image.format, packed)
        else {
            return false;
        };
        let is_grid = threads.canvas.is_some_and(|canvas| !canvas.is_points);
        if !is_grid || wave.active & !wave.helpers != threads.all_lanes {
            return false;
        }
        let (tile, [left, top, _]) = (threads.tile, threads.at);
        let corner = (top - tile.y) * tile.width + left - tile.x;
        let quads = self.values.row(row).as_chunks().0;
        for (n, [a, b, c, d]) in quads.iter().enumerate() {
            let [column, row] = grid_place(4 * n);
            let upper = (corner + row * tile.width + column) as usize;
            let lower = upper + tile.width as usize;
            put(words, upper, a.get());
            put(words, upper + 1, b.get());
            put(words, lower, c.get());
            put(words, lower + 1, d.get());
        }
        true
    }

    fn store(&self, op: Op, image: &Binding<'_>, [u, v]: [Operand<'_>; 2], step: Step<'_>) {
        let (threads, wave) = (&self.job.threads, &self.job.wave);
        let (tile, [left, top, _]) = (threads.tile, threads.at);
        let first = if image.format == Format::Rgba8 {
            PACKED
        } else {
            DATA
        };
        for n in 0..image.format.words() {
            let component = self.operand(step, first + n);
            for lane in lanes(wave.active & !wave.helpers) {
                let number = match &threads.canvas {
                    Some(canvas) if op == Op::Export => {
                        let [column, row] = canvas.place(lane);
                        Some((top + row - tile.y) * tile.width + left + column - tile.x)
                    }
                    _ => image.number(u.get(lane), v.get(lane)),
                };
                if let Some(start) = number.and_then(|number| image.texel(number)) {
                    image.words.set(start + n, component.get(lane));
                }
            }
        }
    }
}
