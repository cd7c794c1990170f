//! Fills constant buffers: with uniforms' defaults, with what a frame gives, with what was set.

use super::frame::Input;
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
            let inputs = || uniforms().filter_map(|u| Some((u, Input::named(member_name(&u))?)));
            let mut words = Words::default();
            uniforms().for_each(|uniform| words.write(uniform.word(), uniform.default()));
            let mut memory = match std::mem::take(slot) {
                Slot::Memory(memory) => memory,
                _ => Memory::input(Contents::Zeros(0)),
            };
            words.write(0, memory.contents.to_vec());
            if let Some(frame) = frame {
                for (uniform, input) in inputs() {
                    words.start(&uniform, input.start(frame, |name| self.size_of(name)));
                }
            }
            for set in self.constants.iter().filter(|set| set.binding == index) {
                words.write(set.word, [set.bits]);
            }
            if let Some(frame) = frame.filter(|frame| frame.index > 0) {
                inputs().for_each(|(uniform, input)| words.advance(&uniform, input.advance(frame)));
            }
            memory.contents = Contents::Words(words.0);
            *slot = memory.into();
        }
    }

    /// Of the image that is bound under this name.
    fn size_of(&self, name: &str) -> Option<[u32; 2]> {
        let index = self.program.bindings().position(|b| b.name() == name)?;
        match &self.bound[index].slot {
            Slot::Memory(memory) => memory.image.map(|shape| [shape.width, shape.height]),
            _ => None,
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

    /// Gives a uniform as many of its values in the first frame as it has room for.
    fn start(&mut self, uniform: &Uniform, values: Vec<f64>) {
        let values = values.into_iter().take(uniform.default().len());
        self.write(
            uniform.word(),
            values.map(|value| encode(uniform.ty(), value)),
        );
    }

    /// Moves a clock or a count of frames on from its value in the first frame.
    fn advance(&mut self, uniform: &Uniform, steps: Vec<f64>) {
        let words = self.0.iter_mut().skip(uniform.word());
        for (word, step) in words.take(uniform.default().len()).zip(steps) {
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
