//! Edits a stage's program, so that the VM can run it as any other.
//!
//! A stage is written as if the machine filled its registers, took its exports and kept LDS from
//! one program to the next. Each of those becomes an access to a binding, a *port*, that the runtime
//! points at the drawing's own memory.

use super::refusal;
use crate::graph::part::Part;
use crate::lights::table::Value;
use crate::setup::bindings_called;
use crate::{Error, Shader};
use mugo_compiler::internal::interface::Interface;
use mugo_isa::build::{self, Binding, Instruction};
use mugo_isa::{Access, AluOp, BindingKind, Channel, ChannelSet, Component, Control, File, Op};
use mugo_isa::{Operand, Select, Source, Space, limits};
use mugo_pipeline::internal::draw::{Detail, NONE, Port, Stage};

/// One stage of a drawing.
pub(super) struct Program<'a> {
    pub stage: Stage,
    pub part: Part,
    /// What the compiler says of it. A listing has none, and nor has a mesh shader.
    pub interface: Option<Interface>,
    /// The program and its variants, which have the same bindings.
    pub variants: Vec<build::Program>,
    at: Value<'a>,
    slots: [u8; Port::COUNT],
}

impl<'a> Program<'a> {
    pub fn new(stage: Stage, part: Part, at: Value<'a>) -> Result<Self, Error> {
        let programs = File::parse(part.shader.bytes())?.programs();
        let programs = programs.map(|program| build::Program::read(&program));
        let mut variants = programs.collect::<Result<Vec<_>, _>>()?;
        let interfaces: Vec<_> = variants.iter_mut().map(Interface::take).collect();
        let program = Self {
            stage,
            part,
            interface: interfaces.into_iter().next().flatten(),
            variants,
            at,
            slots: [NONE; Port::COUNT],
        };
        match (stage, program.first().header.stage) {
            (Stage::Pixel, mugo_isa::Stage::Compute) => {
                Err(program.refusal("is a compute program", "export its colour to `PIX0`"))
            }
            (Stage::Pixel, _) | (_, mugo_isa::Stage::Compute) => Ok(program),
            _ => Err(program.refusal(
                "is a pixel program",
                "it must not export to `PIXn`, discard or take derivatives",
            )),
        }
    }

    pub fn first(&self) -> &build::Program {
        &self.variants[0]
    }

    pub fn is_listing(&self) -> bool {
        self.interface.is_none()
    }

    pub fn refusal(&self, what: &str, help: &str) -> Error {
        refusal(&self.at, self.stage, what, help)
    }

    /// The index of the binding that it was built with under this name.
    pub fn binding_called(&self, name: &str) -> Option<u8> {
        let found = bindings_called(&self.part.shader.program(), name);
        found.first().map(|&index| index as u8)
    }

    /// The binding that a space is, if it is one.
    pub fn binding(&self, space: Space) -> Option<&Binding> {
        match space {
            Space::Binding(index) => self.first().bindings.get(usize::from(index)),
            _ => None,
        }
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.variants.iter().flat_map(|program| &program.code)
    }

    pub fn accesses(&self) -> impl Iterator<Item = &Access> {
        self.instructions()
            .flat_map(|instruction| match instruction {
                Instruction::Memory(accesses) => &accesses[..],
                _ => &[],
            })
    }

    pub fn operations(&self) -> impl Iterator<Item = &AluOp> {
        let bundles = self
            .instructions()
            .flat_map(|instruction| match instruction {
                Instruction::Alu(bundles) => &bundles[..],
                Instruction::Scalar(operations) => std::slice::from_ref(operations),
                _ => &[],
            });
        bundles.flatten()
    }

    /// All that its code reads as operands.
    pub fn sources(&self) -> impl Iterator<Item = Source> {
        let of_access = |it: &Access| it.address.into_iter().chain(it.data.into_iter().flatten());
        let matrices = self
            .instructions()
            .filter_map(|instruction| match instruction {
                Instruction::Matrix(mma) => Some(mma.sources()),
                _ => None,
            });
        (self.operations().flat_map(|it| it.operands))
            .chain(self.accesses().flat_map(of_access))
            .chain(matrices.flatten())
            .map(|operand| operand.source)
    }

    /// Keeps a binding from the graph, which would look for a resource of its name.
    pub fn keep(&mut self, index: u8) {
        self.part.own |= 1u32.unbounded_shl(index.into());
    }

    /// Has the runtime bind a port at a binding that it has.
    pub fn bind(&mut self, port: Port, index: u8) {
        self.slots[port as usize] = index;
        self.keep(index);
    }

    /// Adds a binding for a port.
    pub fn add(&mut self, port: Port, kind: BindingKind) -> Result<Space, Error> {
        let index = self.first().bindings.len();
        if index >= limits::BINDINGS {
            let what = format!(
                "has more than {} bindings, with those for its inputs and outputs",
                limits::BINDINGS
            );
            return Err(self.refusal(&what, ""));
        }
        for program in &mut self.variants {
            let number = u16::MAX - port as u16;
            program.bindings.push(Binding::new(kind, number, ""));
        }
        self.bind(port, index as u8);
        Ok(Space::Binding(index as u8))
    }

    /// Puts what `edit` gives in the place of each access.
    pub fn rewrite(&mut self, edit: impl Fn(Access) -> Vec<Access>) {
        for program in &mut self.variants {
            let rewritten = |instruction| match instruction {
                Instruction::Memory(accesses) => clauses(accesses.into_iter().flat_map(&edit)),
                Instruction::Matrix(mut mma) => {
                    mma.space = edit(mma.access()).first().map_or(mma.space, |it| it.space);
                    vec![Instruction::Matrix(mma)]
                }
                other => vec![other],
            };
            program.code = program.code.drain(..).flat_map(rewritten).collect();
        }
    }

    /// Starts the main routine with what `start` gives for the channels that were live on entry.
    pub fn begin_with(&mut self, start: impl Fn(&ChannelSet) -> Vec<Instruction>) {
        for program in &mut self.variants {
            let is_end = |it: &Instruction| *it == Instruction::Control(Control::End);
            let main = program
                .code
                .iter()
                .position(is_end)
                .map_or(0, |end| end + 1);
            program.code.splice(main..main, start(&program.live_in));
            (program.live_in, program.live_out) = (ChannelSet::new(), ChannelSet::new());
        }
    }

    /// Verifies it anew, and enters it as the node's program of this number.
    pub fn finish(mut self, call: u8, detail: &mut Detail) -> Result<Part, Error> {
        let (stage, threads) = (self.stage as usize, self.first().header.group[0]);
        detail.calls[stage] = call;
        detail.threads[stage] = threads.try_into().unwrap_or(u8::MAX);
        detail.slots[stage] = self.slots;
        let file = build::write_file(&self.variants).map_err(Error::from);
        match file.and_then(Shader::from_bytes) {
            Ok(shader) => self.part.shader = shader,
            Err(error) => return Err(self.refusal(&format!("is refused: {error}"), "")),
        }
        Ok(self.part)
    }
}

/// As few memory clauses as hold these.
pub(super) fn clauses(accesses: impl Iterator<Item = Access>) -> Vec<Instruction> {
    let accesses: Vec<_> = accesses.collect();
    let clause = |accesses: &[Access]| Instruction::Memory(accesses.into());
    accesses.chunks(limits::CLAUSE_OPS).map(clause).collect()
}

/// Records of so many words in a port, of which each lane has one.
#[derive(Clone, Copy)]
pub(super) struct Records {
    pub space: Space,
    pub index: Operand,
    pub words: usize,
}

impl Records {
    /// The same access, but to this word of the lane's record.
    pub fn redirect(&self, mut access: Access, word: usize) -> Access {
        (access.space, access.address) = (self.space, [self.index, Operand::ZERO]);
        (access.stride, access.offset) = (4 * self.words as u16, 4 * word as u32);
        access
    }

    pub fn load(&self, channel: Channel, word: usize) -> Access {
        let mut load = Access::new(Op::Load, self.space);
        load.dest = channel.register();
        load.select[channel.component() as usize] = Select::Component(Component::X);
        self.redirect(load, word)
    }
}
