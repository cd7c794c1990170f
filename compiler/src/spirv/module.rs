//! An index of a module: its names, decorations, entry points and functions.

use super::parse::{self, Id, Inst};
use super::{Result, invalid, require, unsupported};
use crate::{Error, Location};
use mugo_isa::limits;
use rspirv::spirv::{Decoration, ExecutionModel, Op};
use rustc_hash::FxHashMap;

/// What has a name or a decoration: an id, or a member of the struct with that id.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Subject(Id, Option<u32>);

impl From<Id> for Subject {
    fn from(id: Id) -> Self {
        Self(id, None)
    }
}

impl From<(Id, u32)> for Subject {
    fn from((id, member): (Id, u32)) -> Self {
        Self(id, Some(member))
    }
}

#[derive(Default)]
pub(super) struct Module<'a> {
    pub entries: Vec<Entry<'a>>,
    /// The execution modes of all entry points.
    pub modes: Vec<Inst<'a>>,
    /// Types, constants and variables, in order.
    pub globals: Vec<Inst<'a>>,
    /// The variables among those.
    pub variables: FxHashMap<Id, Inst<'a>>,
    pub functions: FxHashMap<Id, Function<'a>>,
    names: FxHashMap<Subject, String>,
    /// The names of files and of instruction sets.
    strings: FxHashMap<Id, String>,
    decorations: FxHashMap<(Subject, u32), u32>,
}

pub(super) struct Entry<'a> {
    pub name: String,
    pub model: ExecutionModel,
    pub function: Id,
    /// Global variables, among them all its inputs and outputs.
    pub interface: &'a [Id],
}

#[derive(Default)]
pub(super) struct Function<'a> {
    pub parameters: Vec<Id>,
    /// The first is where it starts.
    pub blocks: Vec<Block<'a>>,
    /// How many of them return.
    pub returns: usize,
    positions: FxHashMap<Id, usize>,
    /// What the phis of the second block take when it is reached from the first.
    moves: FxHashMap<(Id, Id), Vec<Move>>,
}

pub(super) struct Block<'a> {
    pub id: Id,
    pub body: Vec<Inst<'a>>,
    pub merge: Option<Merge>,
    pub terminator: Inst<'a>,
}

/// The construct that a block heads.
#[derive(Clone, Copy)]
pub(super) enum Merge {
    Selection(Id),
    Loop { merge: Id, continuing: Id },
}

#[derive(Clone, Copy)]
pub(super) struct Move {
    pub phi: Id,
    pub ty: Id,
    pub value: Id,
}

impl<'a> Module<'a> {
    pub fn new(words: &'a [u32]) -> Result<Self> {
        let mut module = Self::default();
        let mut insts = parse::instructions(words)?.into_iter();
        while let Some(inst) = insts.next() {
            if inst.op == Op::Function {
                module.functions.insert(inst.id, Function::new(&mut insts)?);
            } else {
                module.add(inst)?;
            }
        }
        Ok(module)
    }

    fn add(&mut self, inst: Inst<'a>) -> Result<()> {
        // A decoration without a value is kept as 0.
        let value_after = |count| inst.after(count).first().copied().unwrap_or(0);
        match inst.op {
            Op::String | Op::ExtInstImport => {
                self.strings.insert(inst.id, inst.string_after(0).0);
            }
            Op::Name => {
                let [id] = inst.first()?;
                self.names
                    .insert(id.into(), shortened(inst.string_after(1).0));
            }
            Op::MemberName => {
                let [id, member] = inst.first()?;
                (self.names).insert((id, member).into(), shortened(inst.string_after(2).0));
            }
            Op::Decorate => {
                let [id, decoration] = inst.first()?;
                (self.decorations).insert((id.into(), decoration), value_after(2));
            }
            Op::MemberDecorate => {
                let [id, member, decoration] = inst.first()?;
                (self.decorations).insert(((id, member).into(), decoration), value_after(3));
            }
            Op::DecorationGroup => return Err(unsupported("decoration groups")),
            Op::EntryPoint => {
                let [model, function] = inst.first()?;
                let model = ExecutionModel::from_u32(model);
                let model = model.ok_or_else(|| invalid("an entry point has an unknown stage"))?;
                let (name, interface) = inst.string_after(2);
                self.entries.push(Entry {
                    name,
                    model,
                    function,
                    interface,
                });
            }
            Op::ExecutionMode | Op::ExecutionModeId => self.modes.push(inst),
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => {}
            // Capabilities and the like say what the code will show anyway.
            _ if inst.id == 0 => {}
            _ => {
                if inst.op == Op::Variable {
                    self.variables.insert(inst.id, inst);
                }
                self.globals.push(inst);
            }
        }
        Ok(())
    }

    /// What the source calls something, which may be nothing.
    pub fn name(&self, subject: impl Into<Subject>) -> &str {
        self.names.get(&subject.into()).map_or("", String::as_str)
    }

    pub fn string(&self, id: Id) -> &str {
        self.strings.get(&id).map_or("", String::as_str)
    }

    /// The first value of a decoration.
    pub fn decoration(&self, subject: impl Into<Subject>, decoration: Decoration) -> Option<u32> {
        let key = (subject.into(), decoration as u32);
        self.decorations.get(&key).copied()
    }

    pub fn has(&self, subject: impl Into<Subject>, decoration: Decoration) -> bool {
        self.decoration(subject, decoration).is_some()
    }

    pub fn function(&self, id: Id) -> Result<&Function<'a>> {
        let function = self.functions.get(&id);
        function.ok_or_else(|| invalid(format_args!("%{id} is not a function")))
    }

    pub fn location(&self, inst: &Inst) -> Option<Location> {
        let at = inst.line?;
        let column = (at.column > 0).then_some(at.column);
        Some(Location::new(self.strings.get(&at.file)?, at.line, column))
    }

    /// Puts an error that has no place at the line of `inst`.
    pub fn blame<T>(&self, inst: &Inst, result: Result<T>) -> Result<T> {
        result.map_err(|error: Error| match error.location {
            Some(_) => error,
            None => error.at(self.location(inst)),
        })
    }
}

/// As much of a name as a program's file can hold.
pub(super) fn shortened(mut name: String) -> String {
    name.truncate(name.floor_char_boundary(limits::NAME_BYTES));
    name
}

impl<'a> Function<'a> {
    /// Takes the instructions up to its `OpFunctionEnd`.
    fn new(insts: &mut impl Iterator<Item = Inst<'a>>) -> Result<Self> {
        let mut function = Self::default();
        while let Some(inst) = insts.next() {
            match inst.op {
                Op::FunctionParameter => function.parameters.push(inst.id),
                Op::Label => function.add_block(inst.id, insts)?,
                Op::FunctionEnd => return Ok(function),
                // Debugging information may stand anywhere.
                Op::ExtInst => {}
                op => return Err(invalid(format_args!("an Op{op:?} is outside any block"))),
            }
        }
        Err(invalid("it ends inside a function"))
    }

    fn add_block(&mut self, id: Id, insts: &mut impl Iterator<Item = Inst<'a>>) -> Result<()> {
        let (mut body, mut merge) = (Vec::new(), None);
        let terminator = loop {
            let inst = (insts.next()).ok_or_else(|| invalid("it ends inside a block"))?;
            match inst.op {
                op if rspirv::grammar::reflect::is_block_terminator(op) => break inst,
                Op::SelectionMerge => merge = Some(Merge::Selection(inst.first::<1>()?[0])),
                Op::LoopMerge => {
                    let [after, continuing] = inst.first()?;
                    merge = Some(Merge::Loop {
                        merge: after,
                        continuing,
                    });
                }
                _ => body.push(inst),
            }
        };
        for inst in body.iter().filter(|inst| inst.op == Op::Phi) {
            let (phi, ty) = (inst.id, inst.ty);
            for &[value, from] in inst.operands.as_chunks().0 {
                let moves = self.moves.entry((from, id)).or_default();
                moves.push(Move { phi, ty, value });
            }
        }
        body.shrink_to_fit();
        self.returns += usize::from(matches!(terminator.op, Op::Return | Op::ReturnValue));
        let earlier = self.positions.insert(id, self.blocks.len());
        self.blocks.push(Block {
            id,
            body,
            merge,
            terminator,
        });
        require(earlier.is_none(), "two blocks have the same label")
    }

    pub fn block(&self, id: Id) -> Result<&Block<'a>> {
        let block = self.positions.get(&id).map(|&at| &self.blocks[at]);
        block.ok_or_else(|| invalid(format_args!("%{id} is not a block of its function")))
    }

    pub fn moves(&self, from: Id, to: Id) -> &[Move] {
        self.moves.get(&(from, to)).map_or(&[], Vec::as_slice)
    }

    /// All its instructions, but for labels and merges.
    pub fn instructions(&self) -> impl Iterator<Item = &Inst<'a>> {
        (self.blocks.iter()).flat_map(|block| block.body.iter().chain([&block.terminator]))
    }
}
