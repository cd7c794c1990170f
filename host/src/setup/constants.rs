//! Fills constant buffers: with uniforms' defaults, with what a frame gives, with what was set.

use super::names::member_name;
use super::{Frame, Setup};
use crate::{Contents, Memory, Slot};
use mugo_isa::{BindingKind, Uniform, UniformType};

/// A word of a constant buffer that the caller has set.
pub(super) struct Constant {
    pub binding: usize,
    pub word: usize,
    pub bits: u32,
}

impl Setup<'_> {
    /// Makes a slot of each constant buffer, from what is bound there if anything is.
    pub(super) fn fill_constants(&self, slots: &mut [Slot], frame: Option<&Frame>) {
        for (index, (binding, slot)) in self.program.bindings().zip(slots).enumerate() {
            if !matches!(binding.kind(), BindingKind::Constants { .. }) {
                continue;
            }
            let uniforms = || self.program.uniforms().filter(|u| u.binding() == index);
            let mut words = Words::default();
            uniforms().for_each(|uniform| words.write(uniform.word(), uniform.default()));
            let mut memory = match std::mem::take(slot) {
                Slot::Memory(memory) => memory,
                _ => Memory::input(Contents::Zeros(0)),
            };
            words.write(0, memory.contents.to_vec());
            if let Some(frame) = frame {
                uniforms().for_each(|uniform| words.start(&uniform, frame));
            }
            for set in self.constants.iter().filter(|set| set.binding == index) {
                words.write(set.word, [set.bits]);
            }
            if let Some(frame) = frame.filter(|frame| frame.index > 0) {
                uniforms().for_each(|uniform| words.advance(&uniform, frame));
            }
            memory.contents = Contents::Words(words.0);
            *slot = memory.into();
        }
    }
}

/// A constant buffer, only as long as it need be, since a read beyond its end gives 0.
#[derive(Default)]
struct Words(Vec<u32>);

impl Words {
    fn write(&mut self, start: usize, values: impl IntoIterator<Item = u32>) {
        for (index, value) in (start..).zip(values) {
            self.0.resize(self.0.len().max(index + 1), 0);
            self.0[index] = value;
        }
    }

    /// Gives a uniform its value in the first frame, if it is one that frames fill.
    fn start(&mut self, uniform: &Uniform, frame: &Frame) {
        let values = match (member_name(uniform), frame.start) {
            ("time" | "iTime", Some(seconds)) => vec![f64::from(seconds)],
            // Shadertoy's third component is the aspect ratio of a pixel.
            ("resolution" | "iResolution", _) => vec![frame.width.into(), frame.height.into(), 1.0],
            _ => return,
        };
        let values = values.into_iter().take(uniform.default().len());
        self.write(
            uniform.word(),
            values.map(|value| encode(uniform.ty(), value)),
        );
    }

    /// Moves a clock or a count of frames on from its value in the first frame.
    fn advance(&mut self, uniform: &Uniform, frame: &Frame) {
        let step = match member_name(uniform) {
            "time" | "iTime" => f64::from(frame.index) / f64::from(frame.fps),
            "frame" | "iFrame" => frame.index.into(),
            _ => return,
        };
        if let Some(word) = self.0.get_mut(uniform.word()) {
            *word = encode(uniform.ty(), decode(uniform.ty(), *word) + step);
        }
    }
}

fn encode(ty: UniformType, value: f64) -> u32 {
    match ty {
        UniformType::I32 => (value as i32).cast_unsigned(),
        UniformType::U32 => value as u32,
        _ => (value as f32).to_bits(),
    }
}

fn decode(ty: UniformType, bits: u32) -> f64 {
    match ty {
        UniformType::I32 => bits.cast_signed().into(),
        UniformType::U32 => bits.into(),
        _ => f32::from_bits(bits).into(),
    }
}
