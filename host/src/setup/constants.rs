//! Fills constant buffers: with uniforms' defaults, with what a frame gives, with what was set.

use super::frame::Input;
use super::names::member_name;
use super::{Frame, Setup};
use crate::{Contents, Memory, Slot};
use mugo_isa::{BindingKind, Uniform, UniformType};
use mugo_vm::num::{f16_to_f32, f32_to_f16};

/// A word of a constant buffer that the caller has set, or half of one.
pub(super) struct Constant {
    pub binding: usize,
    pub word: usize,
    /// The lowest bit of the f16 that `bits` are rounded to, if they are.
    pub half: Option<u32>,
    pub bits: u32,
}

impl Constant {
    /// Whether it sets any part of a uniform.
    pub fn touches(&self, uniform: &Uniform) -> bool {
        let overlaps = |(word, half): (usize, Option<u32>)| {
            word == self.word && half.zip(self.half).is_none_or(|(a, b)| a == b)
        };
        self.binding == uniform.binding() && places(uniform).any(overlaps)
    }
}

/// The word of each component, and where in that it lies if it is an f16.
pub(super) fn places(uniform: &Uniform) -> impl Iterator<Item = (usize, Option<u32>)> + use<> {
    let (ty, first) = (uniform.ty(), uniform.word());
    let places = (0..uniform.default().len()).map(move |n| ty.locate(n));
    places.map(move |(word, half)| (first + word, half))
}

/// The components of a uniform in a constant buffer that is long enough, with an f16 as an f32.
pub(crate) fn components(uniform: &Uniform, words: &[u32]) -> Vec<u32> {
    let read = |(word, half): (usize, Option<u32>)| {
        half.map_or(words[word], |at| f16_to_f32(words[word] >> at))
    };
    places(uniform).map(read).collect()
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
            uniforms().for_each(|uniform| words.set(&uniform, uniform.default()));
            let mut memory = match std::mem::take(slot) {
                Slot::Memory(memory) => memory,
                _ => Memory::input(Contents::Zeros(0)),
            };
            for (word, bits) in memory.contents.to_vec().into_iter().enumerate() {
                words.write((word, None), bits);
            }
            if let Some(frame) = frame {
                for (uniform, input) in inputs() {
                    words.start(&uniform, input.start(frame, |name| self.size_of(name)));
                }
            }
            for set in self.constants.iter().filter(|set| set.binding == index) {
                words.write((set.word, set.half), set.bits);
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
    fn write(&mut self, (index, half): (usize, Option<u32>), bits: u32) {
        self.0.resize(self.0.len().max(index + 1), 0);
        let word = &mut self.0[index];
        *word = half.map_or(bits, |at| *word & !(0xffff << at) | f32_to_f16(bits) << at);
    }

    fn set(&mut self, uniform: &Uniform, values: impl Iterator<Item = u32>) {
        (places(uniform).zip(values)).for_each(|(place, bits)| self.write(place, bits));
    }

    /// Gives a uniform as many of its values in the first frame as it has room for.
    fn start(&mut self, uniform: &Uniform, values: Vec<f64>) {
        self.set(uniform, values.iter().map(|&it| encode(uniform.ty(), it)));
    }

    /// Moves a clock or a count of frames on from its value in the first frame.
    fn advance(&mut self, uniform: &Uniform, steps: Vec<f64>) {
        let (ty, old) = (uniform.ty(), components(uniform, &self.0));
        let moved = |(bits, step)| encode(ty, decode(ty, bits) + step);
        self.set(uniform, old.into_iter().zip(steps).map(moved));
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
