//! Pointers, and loads and stores through them.
//!
//! A pointer exists only in the reader. It is a variable or a memory that is known, an offset that
//! is known, and at most one index that the shader computes.

use super::image::{Handle, Image};
use super::item::{Data, Item};
use super::layout::Site;
use super::parse::{Id, Inst};
use super::types::{Kind, Scalar, Sequence};
use super::word::Word;
use super::{Reader, Result, invalid, require, unsupported};
use crate::ir::{Memory, Opcode, Place, Variable};
use mugo_isa::{Op, Space};
use std::cell::Cell;
use std::rc::Rc;

/// No buffer is longer.
const BUFFER_BYTES: u32 = 1 << 30;

#[derive(Clone)]
pub(super) struct Pointer<'a> {
    pub root: Root<'a>,
    pub site: Site,
    pub index: Option<Index<'a>>,
}

/// What a pointer points into.
#[derive(Clone)]
pub(super) enum Root<'a> {
    Variable(Variable),
    /// A variable that only ever holds this constant.
    Constant(Id),
    /// The constant buffer with this index among the bindings.
    Uniforms(u8),
    /// A buffer, or LDS.
    Memory {
        space: Space,
        writable: bool,
    },
    /// A variable that holds an image or a sampler, and only ever one.
    Handle(Rc<Cell<Option<Handle>>>),
    /// The first component of a texel, for an atomic operation.
    Texel(Image, [Word<'a>; 2]),
    /// An array whose elements are bindings of their own.
    Bindings(Rc<[Pointer<'a>]>),
}

/// So many steps of `stride` bytes.
#[derive(Clone, Copy)]
pub(super) struct Index<'a> {
    pub steps: Word<'a>,
    pub stride: u32,
    /// Whether it counts in a runtime array, and so may be any number.
    pub unbounded: bool,
}

impl<'a> Index<'a> {
    /// The same distance in steps of `stride`, which divides its own.
    fn in_steps_of(self, stride: u32) -> Word<'a> {
        self.bounded().times(self.stride / stride)
    }

    /// Steps that cannot wrap round, or be negative, and so come back into the buffer.
    fn bounded(self) -> Word<'a> {
        match self.unbounded {
            true => (self.steps).binary(Op::MinUint, BUFFER_BYTES.div_ceil(self.stride)),
            false => self.steps,
        }
    }

    fn plus(self, other: Self) -> Self {
        let (mut stride, mut rest) = (self.stride, other.stride);
        while rest != 0 {
            (stride, rest) = (rest, stride % rest);
        }
        Self {
            steps: self.in_steps_of(stride).add_int(other.in_steps_of(stride)),
            stride,
            unbounded: false,
        }
    }
}

impl<'a> Pointer<'a> {
    pub fn new(root: Root<'a>, site: Site) -> Self {
        let index = None;
        Self { root, site, index }
    }

    fn part(self, index: Word<'a>) -> Result<Self> {
        let ty = self.site.ty.clone();
        match (&self.root, &ty.kind, index.bits()) {
            (Root::Bindings(elements), _, Some(n)) => {
                Ok(elements[(n as usize).min(elements.len() - 1)].clone())
            }
            (Root::Bindings(_), ..) => Err(unsupported(
                "indices into arrays of textures or buffers that are not constant",
            )),
            (_, Kind::Struct(members), Some(n)) if (n as usize) < members.len() => Ok(Self {
                site: self.site.member(&members[n as usize]),
                ..self
            }),
            (_, Kind::Sequence(sequence), _) => Ok(self.element(sequence, index)),
            _ => Err(invalid("an access chain leads nowhere")),
        }
    }

    /// An index beyond the end of a fixed number of elements takes the last.
    fn element(self, sequence: &Sequence, index: Word<'a>) -> Self {
        let last = sequence.count.map(|count| count - 1);
        let stride = self.site.stride(sequence);
        if let Some(n) = index.bits().or((stride == 0).then_some(0)) {
            let site = self.site.element(sequence, n.min(last.unwrap_or(n)));
            return Self { site, ..self };
        }
        let mut index = Index {
            steps: last.map_or(index, |last| index.binary(Op::MinUint, last)),
            stride,
            unbounded: last.is_none(),
        };
        if index.unbounded && self.site.offset > 0 {
            // The machine's index is signed, and members lie before this array.
            (index.steps, index.unbounded) = (index.bounded(), false);
        }
        Self {
            site: self.site.element(sequence, 0),
            index: Some(self.index.map_or(index, |outer| outer.plus(index))),
            root: self.root,
        }
    }
}

/// Where in a memory a pointer points, but for its offset.
#[derive(Clone, Copy)]
pub(super) struct Address<'a> {
    space: Space,
    read_only: bool,
    index: Word<'a>,
    stride: u16,
}

impl<'a> Address<'a> {
    pub fn access(self, op: Op, offset: u32, data: &[Word<'a>]) -> Word<'a> {
        let memory = Memory {
            stride: self.stride,
            offset,
            read_only: self.read_only,
            ..Memory::new(op, self.space)
        };
        let args = [&[self.index], data].concat();
        self.index.code.emit(Opcode::Memory(memory), &args)
    }
}

impl<'a> Reader<'a> {
    pub(super) fn access_chain(&mut self, inst: &Inst) -> Result<Pointer<'a>> {
        let base = self.pointer(inst.first::<1>()?[0])?;
        (inst.after(1).iter()).try_fold(base, |pointer, &index| pointer.part(self.scalar(index)?))
    }

    pub(super) fn address(
        &self,
        space: Space,
        writable: bool,
        index: Option<Index<'a>>,
    ) -> Address<'a> {
        let (index, stride) = match index.map(|index| (index, index.stride.try_into())) {
            None => (self.code.constant(0), 0),
            Some((index, Ok(stride))) => (index.steps, stride),
            Some((index, Err(_))) => (index.in_steps_of(4), 4),
        };
        Address {
            space,
            read_only: !writable,
            index,
            stride,
        }
    }

    /// The address of something that is about to be written.
    pub(super) fn target(&self, pointer: &Pointer<'a>) -> Result<Address<'a>> {
        match pointer.root {
            Root::Memory { space, writable } if writable => {
                Ok(self.address(space, true, pointer.index))
            }
            _ => Err(crate::Error::new("this memory cannot be written")),
        }
    }

    pub(super) fn load(&mut self, pointer: &Pointer<'a>) -> Result<Item<'a>> {
        match &pointer.root {
            Root::Handle(handle) => (handle.get().map(Item::Handle))
                .ok_or_else(|| invalid("a texture or a sampler is used before it is set")),
            _ => Data::new(pointer.site.ty.clone(), self.load_words(pointer)?).map(Item::Data),
        }
    }

    pub(super) fn load_words(&mut self, pointer: &Pointer<'a>) -> Result<Vec<Word<'a>>> {
        self.afford(&pointer.site.ty)?;
        let (code, scalars) = (self.code, pointer.site.scalars());
        let each = |load: &dyn Fn(u32) -> Word<'a>| scalars.iter().map(|it| load(it.0)).collect();
        let from = |address: Address<'a>, start: u32| {
            each(&|offset| address.access(Op::Load, start.saturating_add(offset), &[]))
        };
        let words: Vec<Word> = match (&pointer.root, pointer.index) {
            (&Root::Variable(variable), index) => {
                let index = index.map(|index| index.in_steps_of(4));
                let get = |offset| Opcode::Get(place(variable, offset));
                return Ok(each(&|offset| code.emit(get(offset), index.as_slice())));
            }
            (&Root::Constant(id), None) => {
                let constant = self.constant(id)?;
                return Ok(each(&|offset| constant.words[offset as usize / 4]));
            }
            (&Root::Constant(id), index) => {
                let start = self.table_offset(id)?;
                return Ok(from(self.address(Space::Table, false, index), start));
            }
            (&Root::Uniforms(binding), None) => each(&|offset| {
                let word = (offset / 4) as u16;
                code.emit(Opcode::Uniform { binding, word }, &[])
            }),
            (&Root::Uniforms(binding), index) => {
                from(self.address(Space::Binding(binding), false, index), 0)
            }
            (&Root::Memory { space, writable }, index) => {
                from(self.address(space, writable, index), 0)
            }
            (&Root::Texel(image, at), _) => return Ok(vec![self.read_texel(image, at)?[0]]),
            _ => return Err(unsupported("copies of arrays of textures or buffers")),
        };
        // Memory that others write may hold any number for true.
        let normalised = |(word, (_, scalar)): (Word<'a>, _)| match scalar {
            Scalar::Bool => word.binary(Op::NeInt, 0),
            _ => word,
        };
        Ok(words.into_iter().zip(scalars).map(normalised).collect())
    }

    pub(super) fn store(&mut self, pointer: &Pointer<'a>, item: Item<'a>) -> Result<()> {
        let data = match (&pointer.root, item) {
            (_, Item::Data(data)) => data,
            (Root::Handle(held), Item::Handle(handle))
                if held.get().is_none_or(|held| held == handle) =>
            {
                held.set(Some(handle));
                return Ok(());
            }
            _ => {
                return Err(unsupported(
                    "choices between pointers, textures or samplers",
                ));
            }
        };
        let fits = data.ty.words == pointer.site.ty.words;
        require(fits, "a store has a value of the wrong type")?;
        self.afford(&pointer.site.ty)?;
        let scalars = (pointer.site.scalars().into_iter()).zip(data.words.iter().copied());
        match pointer.root {
            Root::Variable(variable) => {
                let index = pointer.index.map(|index| index.in_steps_of(4));
                for ((offset, _), word) in scalars {
                    let set = Opcode::Set(place(variable, offset));
                    match index {
                        Some(index) => self.code.emit(set, &[word, index]),
                        None => self.code.emit(set, &[word]),
                    };
                }
            }
            Root::Texel(image, at) => self.write_texel(image, at, &data.words)?,
            // This is the store that gives it its constant.
            Root::Constant(_) => {}
            _ => {
                let address = self.target(pointer)?;
                for ((offset, scalar), word) in scalars {
                    let word = if scalar == Scalar::Bool {
                        word & 1
                    } else {
                        word
                    };
                    address.access(Op::Store, offset, &[word]);
                }
            }
        }
        Ok(())
    }

    pub(super) fn array_length(&mut self, inst: &Inst) -> Result<Word<'a>> {
        let [block, member] = inst.first()?;
        let Pointer { root, site, .. } = self.pointer(block)?.part(self.code.constant(member))?;
        match (root, site.ty.sequence().map(|array| site.stride(array))) {
            (Root::Memory { space, .. }, Some(stride)) if space != Space::Lds => {
                Ok(self.elements(space, site.offset, stride))
            }
            _ => Err(invalid("a length is asked of what is no runtime array")),
        }
    }

    /// How many whole elements a buffer has after its first `offset` bytes.
    pub(super) fn elements(&self, buffer: Space, offset: u32, stride: u32) -> Word<'a> {
        let size = Memory {
            read_only: true,
            ..Memory::new(Op::BufferSize, buffer)
        };
        let mut bytes = self.code.emit(Opcode::Memory(size), &[]);
        if offset > 0 {
            bytes = bytes.binary(Op::MaxUint, offset).sub_int(offset);
        }
        bytes.binary(Op::DivUint, stride)
    }
}

fn place(variable: Variable, offset: u32) -> Place {
    let word = offset / 4;
    Place { variable, word }
}
