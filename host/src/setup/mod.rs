//! Turns names and files into a [`Work`], and its [`Outcome`](crate::Outcome) into files.

mod constants;
mod frame;
mod launch;
mod names;
mod output;
mod recipe;

pub(crate) use constants::components;
pub(crate) use frame::{Input, is_built_in};
pub use launch::Frame;
pub(crate) use names::{bindings_called, find_slot, find_uniforms, full_name, name_or_spelling};
pub use output::Output;

use crate::reach::Reach;
use crate::{Contents, Error, Memory, Picture, Place, Shader, Shape, Slot, Value, files, limit};
use constants::Constant;
use mugo_isa::{Binding, BindingKind, Channel, Format, Program, UniformType, limits};
use names::Wanted;
use std::path::Path;

/// What a program is to be run with, gathered by name.
///
/// A binding is found by its name, its number, or its spelling in a listing (`CB0`, `t1`,
/// `PIX0`). One that is given nothing is empty, and a uniform keeps its default.
pub struct Setup<'a> {
    shader: &'a Shader,
    program: Program<'a>,
    /// One for each of the program's bindings.
    bound: Vec<Bound>,
    constants: Vec<Constant>,
    presets: Vec<(Channel, u32)>,
    probes: Vec<Channel>,
    fuel: Option<u32>,
    /// The name of the task that it follows on a board.
    after: Option<mugo_link::Hash>,
}

#[derive(Clone, Default)]
struct Bound {
    slot: Slot,
    /// The length of a buffer, which need not be whole words.
    bytes: Option<usize>,
    /// Whether a compute program draws its picture here.
    is_canvas: bool,
    /// The slot of the task that it follows, if that stands in for its own.
    shared: Option<mugo_link::recipe::Slot>,
}

impl Bound {
    fn is_empty(&self) -> bool {
        self.slot == Slot::Empty && self.shared.is_none()
    }
}

impl<'a> Setup<'a> {
    /// Nothing bound, set or asked for yet.
    pub fn new(shader: &'a Shader) -> Self {
        let program = shader.program();
        Self {
            shader,
            bound: vec![Bound::default(); program.bindings().count()],
            program,
            constants: Vec::new(),
            presets: Vec::new(),
            probes: Vec::new(),
            fuel: None,
            after: None,
        }
    }

    /// Sets all components of a uniform, named with or without its block: `params.time` or `time`.
    pub fn set_uniform(&mut self, name: &str, values: &[Value]) -> Result<(), Error> {
        let all: Vec<_> = self.program.uniforms().collect();
        let names: Vec<_> = all.iter().map(|it| full_name(&self.program, it)).collect();
        let found = find_uniforms(&names, name)?.into_iter().map(|at| &all[at]);
        let shapes = found.clone().map(|it| (it.ty(), it.default().len()));
        for (uniform, words) in found.zip(words_for(name, shapes, values)?) {
            let constants = constants::places(uniform)
                .zip(words)
                .map(|((word, half), bits)| Constant {
                    binding: uniform.binding(),
                    word,
                    half,
                    bits,
                });
            self.constants.extend(constants);
        }
        Ok(())
    }

    /// Gives a channel or a constant its start value, whether or not the program reads it.
    ///
    /// A channel that the program reads must be live on entry.
    pub fn set(&mut self, place: Place, bits: u32) -> Result<(), Error> {
        match place {
            Place::Channel(channel) => {
                let program = &self.program;
                if !program.live_in().contains(channel)
                    && (program.live_out().contains(channel)
                        || Reach::of(program)?.read.contains(channel))
                {
                    return Err(Error::NotLiveOnEntry(channel));
                }
                self.presets.retain(|&(other, _)| other != channel);
                self.presets.push((channel, bits));
            }
            Place::Constant { buffer, word } => {
                let binding = self.program.bindings().position(|binding| {
                    matches!(binding.kind(), BindingKind::Constants { .. })
                        && binding.number() == buffer
                });
                self.constants.extend(binding.map(|binding| Constant {
                    binding,
                    word: word.into(),
                    half: None,
                    bits,
                }));
            }
        }
        Ok(())
    }

    /// Asks for the value that the first thread leaves in a channel. Outcomes keep this order.
    ///
    /// A channel that the program writes must be live on exit.
    pub fn probe(&mut self, channel: Channel) -> Result<(), Error> {
        if !self.program.live_out().contains(channel) {
            let reach = Reach::of(&self.program)?;
            if reach.written.contains(channel) {
                return Err(Error::NotLiveOnExit(channel));
            }
            if reach.temporary.contains(channel) {
                return Err(Error::Temporary(channel));
            }
        }
        self.probes.push(channel);
        Ok(())
    }

    /// Limits one wave's loop passes and calls.
    pub fn set_fuel(&mut self, fuel: u32) {
        self.fuel = Some(fuel);
    }

    /// Binds the bytes of a file to a buffer or a constant buffer. Zeros fill the last word.
    pub fn bind_file(&mut self, name: &str, path: &Path) -> Result<(), Error> {
        let (index, binding) = names::find_binding(&self.program, Wanted::Buffer, name)?;
        let (what, limit) = match capacity(&binding) {
            (_, limit::MEMORY_BYTES) if !path.is_file() => {
                ("a buffer from a pipe", limit::PIPED_BYTES)
            }
            capacity => capacity,
        };
        let bytes = files::read(path, what, limit)?;
        let memory = Memory::input(Contents::Words(words_of(&bytes)));
        self.bind(index, &binding, memory, Some(bytes.len()))
    }

    /// Binds this many bytes of zero to a buffer or a constant buffer.
    pub fn bind_zeros(&mut self, name: &str, bytes: u64) -> Result<(), Error> {
        let (index, binding) = names::find_binding(&self.program, Wanted::Buffer, name)?;
        if let BindingKind::Constants { .. } = binding.kind() {
            limit::check("bytes in a constant buffer", bytes, capacity(&binding).1)?;
        }
        limit::check_memory(bytes)?;
        let memory = Memory::input(Contents::Zeros(bytes.div_ceil(4) as usize));
        self.bind(index, &binding, memory, Some(bytes as usize))
    }

    /// Binds a picture to an image. One that the program writes gets the format that it declares.
    pub fn bind_picture(&mut self, name: &str, picture: &Picture) -> Result<(), Error> {
        let (index, binding) = names::find_binding(&self.program, Wanted::Image, name)?;
        let shape = image_shape(&binding, picture.width(), picture.height());
        shape.checked_words()?;
        let memory = Memory::input(Contents::Words(picture.to_texels(shape.format)));
        self.bind(index, &binding, memory.image(shape), None)
    }

    /// Binds texels of zero to an image.
    pub fn bind_blank(&mut self, name: &str, width: u32, height: u32) -> Result<(), Error> {
        let (index, binding) = names::find_binding(&self.program, Wanted::Image, name)?;
        let shape = image_shape(&binding, width, height);
        let memory = Memory::input(Contents::Zeros(shape.checked_words()?));
        self.bind(index, &binding, memory.image(shape), None)
    }

    /// The buffers and images that have been given nothing.
    pub fn unbound(&self) -> impl Iterator<Item = Binding<'a>> {
        let is_memory =
            |kind| matches!(kind, BindingKind::Buffer { .. } | BindingKind::Image { .. });
        (self.program.bindings().zip(&self.bound))
            .filter(move |(binding, bound)| {
                is_memory(binding.kind()) && bound.is_empty() && !bound.is_canvas
            })
            .map(|(binding, _)| binding)
    }

    fn bind(
        &mut self,
        index: usize,
        binding: &Binding,
        mut memory: Memory,
        bytes: Option<usize>,
    ) -> Result<(), Error> {
        if self.bound[index].slot != Slot::Empty {
            let name = names::label(binding);
            return Err(Error::BoundTwice { name });
        }
        memory.writable = is_writable(binding);
        let slot = memory.into();
        self.bound[index] = Bound {
            slot,
            bytes,
            ..self.bound[index]
        };
        Ok(())
    }
}

/// Shares `values` out among uniforms of these types and lengths, which are `name` together.
pub(crate) fn words_for(
    name: &str,
    uniforms: impl Iterator<Item = (UniformType, usize)> + Clone,
    values: &[Value],
) -> Result<Vec<Vec<u32>>, Error> {
    let expected = uniforms.clone().map(|(_, length)| length).sum();
    if values.len() != expected {
        return Err(Error::UniformLength {
            name: name.into(),
            expected,
            found: values.len(),
        });
    }
    let word = |ty, value: Value| {
        value.as_type(ty).ok_or_else(|| Error::UniformValue {
            name: name.into(),
            ty,
            value,
        })
    };
    let mut values = values.iter();
    let words = |(ty, length)| (&mut values).take(length).map(|&it| word(ty, it)).collect();
    uniforms.map(words).collect()
}

fn words_of(bytes: &[u8]) -> Vec<u32> {
    let (whole, rest) = bytes.as_chunks();
    let mut last = [0; 4];
    last[..rest.len()].copy_from_slice(rest);
    let words = whole.iter().chain((!rest.is_empty()).then_some(&last));
    words.copied().map(u32::from_le_bytes).collect()
}

fn is_writable(binding: &Binding) -> bool {
    matches!(
        binding.kind(),
        BindingKind::Buffer { writable: true } | BindingKind::Image { writable: true, .. }
    )
}

/// What a buffer is called in a message about its size, and the most bytes that it may have.
fn capacity(binding: &Binding) -> (&'static str, u64) {
    match binding.kind() {
        BindingKind::Constants { .. } => ("a constant buffer", limits::CONSTANT_BYTES.into()),
        _ => ("a buffer", limit::MEMORY_BYTES),
    }
}

fn image_shape(binding: &Binding, width: u32, height: u32) -> Shape {
    let format = match binding.kind() {
        BindingKind::Image {
            writable: true,
            format,
        } => format,
        _ => Format::Rgba8,
    };
    Shape {
        width,
        height,
        format,
    }
}
