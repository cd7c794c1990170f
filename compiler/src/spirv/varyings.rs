//! The inputs and outputs of a shader that has a role in a drawing: see [`crate::interface`].
//!
//! Those that hold a whole patch are in [`patch`](super::patch).

use super::bindings::Claim;
use super::module::Entry;
use super::parse::{Id, Inst};
use super::types::{Kind, Scalar, Type};
use super::variables::class;
use super::word::Word;
use super::{Reader, Result, unsupported};
use crate::interface::{self, Interface, Role, VERTEX_WORDS, Varying};
use crate::ir::{Memory, Opcode};
use crate::{Error, Language};
use mugo_isa::{Axis, BindingKind, Id as ThreadId, Op, Space, Target};
use rspirv::spirv::{BuiltIn, Decoration, StorageClass};
use std::collections::BTreeMap;
use std::rc::Rc;

/// What is known of a stage's interface so far.
#[derive(Default)]
pub(super) struct Stage {
    pub interface: Interface,
    /// The variable of each of its outputs.
    pub outputs: Vec<Id>,
    /// A vertex shader's attributes, in the order of their locations, and the size of each.
    attributes: Vec<(Id, u32)>,
    /// The bindings that it has been given, by the names that were asked for.
    bindings: Vec<(&'static str, u8)>,
    /// See [`Spirv::links_by_name`](crate::Spirv::links_by_name).
    links_by_name: bool,
}

impl Stage {
    pub fn new(links_by_name: bool) -> Self {
        Self {
            links_by_name,
            ..Self::default()
        }
    }
}

impl<'a> Reader<'a> {
    /// Finds a place for each output and attribute.
    pub(super) fn lay_out_stage(&mut self, entry: &Entry, role: Role) -> Result<()> {
        let (mut attributes, mut outputs) = (BTreeMap::new(), BTreeMap::new());
        for inst in self.variables_of(entry) {
            let found = match (class(inst)?, role) {
                (StorageClass::Input, Role::Vertex) => &mut attributes,
                (StorageClass::Output, Role::Vertex | Role::Hull | Role::Domain) => &mut outputs,
                _ => continue,
            };
            if let Some(varying) = self.module.blame(inst, self.varying(inst))? {
                found.insert((varying.channel, inst.id), varying);
            }
        }
        let are_floats = (attributes.values()).flat_map(|it| (0..it.words).map(|_| it.is_float));
        let float_attributes = are_floats.rfold(0, |bits, is| bits << 1 | u128::from(is));
        let sizes = attributes.into_iter().map(|((_, id), it)| (id, it.words));
        self.stage.attributes = sizes.collect();
        self.stage.outputs = outputs.keys().map(|&(_, id)| id).collect();

        let in_vertex = outputs.values().filter(|it| !it.is_per_patch);
        let end = in_vertex.map(|it| it.word + it.words).max();
        self.stage.interface = Interface {
            vertex_words: end.unwrap_or(4).next_multiple_of(4),
            outputs: Some(outputs.into_values().collect()),
            attribute_words: self.stage.attributes.iter().map(|it| it.1).sum(),
            float_attributes,
            is_opengl: self.language == Language::Glsl,
            ..Interface::default()
        };
        match role {
            Role::Hull | Role::Domain => self.lay_out_patch(entry, role),
            _ => Ok(()),
        }
    }

    fn variables_of<'e>(
        &self,
        entry: &'e Entry,
    ) -> impl Iterator<Item = &'a Inst<'a>> + use<'a, 'e> {
        let variables = &self.module.variables;
        entry.interface.iter().filter_map(|id| variables.get(id))
    }

    /// The type of an input or output for one vertex, and whether the variable is an array of those.
    pub(super) fn vertex_type(&self, inst: &Inst) -> Result<(Rc<Type>, bool)> {
        let ty = self.pointee(inst.ty)?;
        let holds_a_patch = match self.options.role {
            Some(Role::Hull) => true,
            Some(Role::Domain) => class(inst)? == StorageClass::Input,
            _ => false,
        };
        Ok(match ty.sequence() {
            Some(array) if holds_a_patch && !self.is_marked(inst.id, &ty, Decoration::Patch) => {
                (array.element.clone(), true)
            }
            _ => (ty, false),
        })
    }

    /// Whether a variable has a decoration, or the first member of its block has.
    fn is_marked(&self, variable: Id, ty: &Type, decoration: Decoration) -> bool {
        self.module.has(variable, decoration) || self.module.has((ty.id, 0), decoration)
    }

    /// What an input or an output asks for, unless it is built in.
    pub(super) fn varying(&self, inst: &Inst) -> Result<Option<Varying>> {
        let (module, (ty, _)) = (self.module, self.vertex_type(inst)?);
        let number = |decoration| {
            let own = module.decoration(inst.id, decoration);
            own.or(module.decoration((ty.id, 0), decoration))
        };
        let Some(location) = number(Decoration::Location) else {
            return Ok(None);
        };
        let is_block = module.has(ty.id, Decoration::Block);
        let name = module.name(if is_block { ty.id } else { inst.id });
        let component = number(Decoration::Component).unwrap_or(0) % 4;
        let channel = location.saturating_mul(4).saturating_add(component);
        let end = channel.saturating_add(ty.words);
        if end > VERTEX_WORDS - 4 {
            return Err(Error::new(format!(
                "`{name}` reaches location {}, and the last is {}",
                (end - 1) / 4,
                interface::LOCATIONS - 1
            )));
        }
        Ok(Some(Varying {
            name: name.into(),
            channel,
            word: 4 + channel,
            words: ty.words,
            is_per_patch: self.is_marked(inst.id, &ty, Decoration::Patch),
            is_float: ty.scalar().is_none_or(Scalar::is_float),
        }))
    }

    /// The word at which the stage before has put an input.
    pub(super) fn upstream_word(&self, wanted: &Varying) -> Result<u32> {
        let (upstream, name) = (&self.options.upstream, &wanted.name);
        let Some(outputs) = &upstream.outputs else {
            return Ok(wanted.word);
        };
        // GLSL links by name, and gives locations only to those that state none.
        let by_name = upstream.is_opengl && self.language == Language::Glsl;
        let alike = || (outputs.iter()).filter(|it| it.is_per_patch == wanted.is_per_patch);
        let by_location = !(by_name && self.stage.links_by_name);
        let namesake = alike().find(|it| by_name && it.name == *name);
        let Some(given) =
            namesake.or_else(|| alike().find(|it| by_location && it.channel == wanted.channel))
        else {
            let list = outputs.iter().map(|it| {
                let patch = if it.is_per_patch { "patch " } else { "" };
                format!("{patch}`{}` at location {}", it.name, it.channel / 4)
            });
            let error = Error::new(format!("the stage before has no output for `{name}`"));
            return Err(match list.collect::<Vec<_>>().join(", ").as_str() {
                "" => error,
                list => error.with_help(format_args!("it has {list}")),
            });
        };
        let numbers = |it: &Varying| {
            let kind = if it.is_float { "float" } else { "integer" };
            format!(
                "{} {kind}{}",
                it.words,
                if it.words == 1 { "" } else { "s" }
            )
        };
        // By location, an input may take just the start of an output.
        let has_room = match namesake {
            Some(_) => given.words == wanted.words,
            None => given.words >= wanted.words,
        };
        if !has_room || given.is_float != wanted.is_float {
            return Err(Error::new(format!(
                "`{name}` has {}, and `{}` of the stage before has {}",
                numbers(wanted),
                given.name,
                numbers(given)
            )));
        }
        Ok(given.word)
    }

    /// One of the bindings that stages have by their names, which is added at its first use.
    pub(super) fn stage_binding(&mut self, name: &'static str, kind: BindingKind) -> Result<u8> {
        if let Some(&(_, index)) = self.stage.bindings.iter().find(|it| it.0 == name) {
            return Ok(index);
        }
        let index = self.add_binding(kind, name, Claim::new(None))?;
        self.stage.bindings.push((name, index));
        Ok(index)
    }

    fn load_from(
        &mut self,
        name: &'static str,
        index: Word<'a>,
        [stride, word]: [u32; 2],
    ) -> Result<Word<'a>> {
        let buffer = self.stage_binding(name, BindingKind::Buffer { writable: false })?;
        let memory = Memory {
            stride: 4 * stride as u16,
            offset: 4 * word,
            read_only: true,
            ..Memory::new(Op::Load, Space::Binding(buffer))
        };
        Ok(self.code.emit(Opcode::Memory(memory), &[index]))
    }

    /// What a listing would find in the channel with this number.
    fn channel(&mut self, number: u32) -> Result<Word<'a>> {
        // The index only tells the passes that each lane has its own.
        let index = self.code.id(ThreadId::Global(Axis::X));
        self.load_from(interface::INPUTS, index, [2 * VERTEX_WORDS, number])
    }

    /// The value of an input at a location.
    pub(super) fn stage_input(&mut self, inst: &Inst, ty: &Type) -> Result<Vec<Word<'a>>> {
        let Some(varying) = self.varying(inst)? else {
            return Err(unsupported("inputs that have no location"));
        };
        if self.options.role == Some(Role::Vertex) {
            let sizes = self.stage.attributes.iter();
            let stride = sizes.clone().map(|it| it.1).sum::<u32>().min(VERTEX_WORDS);
            let first: u32 = sizes.take_while(|it| it.0 != inst.id).map(|it| it.1).sum();
            let vertex = self.channel(0)?;
            let load = |word| self.load_from(interface::ATTRIBUTES, vertex, [stride, word]);
            return (first..first + ty.words).map(load).collect();
        }
        let first = self.upstream_word(&varying)?;
        self.note_blending(inst.id, ty, first);
        (first..first + ty.words).map(|n| self.channel(n)).collect()
    }

    fn note_blending(&mut self, variable: Id, ty: &Type, first: u32) {
        let module = self.module;
        let parts: Vec<_> = match &ty.kind {
            Kind::Struct(members) => members.iter().map(|it| (&*it.ty, it.word)).collect(),
            _ => vec![(ty, 0)],
        };
        for (member, (part, word)) in (0..).zip(parts) {
            let has = |it| module.has(variable, it) || module.has((ty.id, member), it);
            let bits = ((1u128 << part.words) - 1).unbounded_shl(first + word);
            if has(Decoration::Flat) || part.scalar().is_some_and(|it| !it.is_float()) {
                self.stage.interface.flat |= bits;
            } else if has(Decoration::NoPerspective) {
                self.stage.interface.linear |= bits;
            }
        }
    }

    /// The value of a built-in input, if the role gives it one.
    pub(super) fn stage_built_in(&mut self, built_in: BuiltIn) -> Result<Option<Vec<Word<'a>>>> {
        use {BuiltIn::*, Role::*};
        let (code, Some(role)) = (self.code, self.options.role) else {
            return Ok(None);
        };
        let r0 = |axis| code.emit(Opcode::Centre(axis), &[]);
        Ok(Some(match (role, built_in) {
            (Vertex, VertexIndex | VertexId) => vec![self.channel(0)?],
            (Vertex, InstanceIndex | InstanceId) | (Hull | Domain, PrimitiveId) => {
                vec![self.channel(3)?]
            }
            (Vertex, BaseVertex | BaseInstance | DrawIndex) => vec![code.constant(0)],
            (Hull, InvocationId) => vec![code.id(ThreadId::Local(Axis::X))],
            (Hull | Domain, PatchVertices) => vec![code.constant(self.options.upstream.points)],
            (Domain, TessCoord) => Axis::ALL.map(r0).into(),
            (Fragment, FragCoord) => {
                let [x, y] = self.centre();
                vec![x, y, r0(Axis::Z), self.channel(3)?]
            }
            (Fragment, FrontFacing) => vec![self.channel(interface::IS_FRONT)?],
            (Fragment, PrimitiveId) => vec![self.channel(interface::PRIMITIVE)?],
            _ => return Ok(None),
        }))
    }

    /// Exports a vertex's position and parameters.
    pub(super) fn export_vertex(&mut self, entry: &Entry) -> Result<()> {
        let zero = self.code.constant(0);
        let mut words = vec![None; VERTEX_WORDS as usize];
        let outputs = self.stage.interface.outputs.clone().unwrap_or_default();
        for (id, varying) in self.stage.outputs.clone().into_iter().zip(outputs) {
            let pointer = self.pointer(id)?;
            let places = words.iter_mut().skip(varying.word as usize);
            (places.zip(self.load_words(&pointer)?)).for_each(|(place, it)| *place = Some(it));
        }
        if let Some(position) = self.position(entry)? {
            (words.iter_mut().zip(position)).for_each(|(place, it)| *place = Some(it));
        } else if self.options.role == Some(Role::Domain) || self.options.upstream.points == 0 {
            return Err(Error::new("the shader gives no position"));
        }

        for (number, vector) in (0u32..).zip(words.as_chunks::<4>().0) {
            if vector.iter().any(Option::is_some) {
                let kind = BindingKind::Export(match number {
                    0 => Target::Position,
                    _ => Target::Parameter,
                });
                let binding = self.add_binding(kind, "", Claim::new(Some(number)))?;
                let export = Memory::new(Op::Export, Space::Binding(binding));
                let vector = vector.map(|word| word.unwrap_or(zero));
                self.code.emit(Opcode::Memory(export), &vector);
            }
        }
        Ok(())
    }

    /// What the shader has given as its position. For the rasteriser, that is brought into
    /// Direct3D's clip space, where y goes up and z from 0 to w.
    fn position(&mut self, entry: &Entry) -> Result<Option<[Word<'a>; 4]>> {
        for inst in self.variables_of(entry) {
            let ty = self.pointee(inst.ty)?;
            let (Some(first), StorageClass::Output) =
                (self.position_in(inst.id, &ty), class(inst)?)
            else {
                continue;
            };
            let pointer = self.pointer(inst.id)?;
            let words = self.load_words(&pointer)?;
            if let Some(&[x, y, z, w, ..]) = words.get(first as usize..) {
                let feeds_a_patch =
                    self.options.role == Some(Role::Vertex) && self.options.upstream.points > 0;
                return Ok(Some(match self.language {
                    Language::Glsl if !feeds_a_patch => [x, y, (z + w) * 0.5, w],
                    Language::Spirv if !feeds_a_patch => [x, -y, z, w],
                    _ => [x, y, z, w],
                }));
            }
        }
        Ok(None)
    }

    /// The word of a variable at which the built-in position starts, if it holds that.
    pub(super) fn position_in(&self, variable: Id, ty: &Type) -> Option<u32> {
        let position = Some(BuiltIn::Position as u32);
        let Kind::Struct(members) = &ty.kind else {
            return (self.module.decoration(variable, Decoration::BuiltIn) == position)
                .then_some(0);
        };
        let is_it = |&(n, _): &(u32, _)| {
            self.module.decoration((ty.id, n), Decoration::BuiltIn) == position
        };
        (0..).zip(members).find(is_it).map(|(_, it)| it.word)
    }

    /// Puts the interface into the program, once its bindings have their numbers.
    pub(super) fn finish_stage(&mut self) {
        // Exports are numbered together, and the position has taken 0.
        let is_parameter = |kind| kind == BindingKind::Export(Target::Parameter);
        for binding in self
            .program
            .bindings
            .iter_mut()
            .filter(|it| is_parameter(it.kind))
        {
            binding.number -= 1;
        }
        if self.stage_role().is_some() {
            self.stage.interface.put(&mut self.program);
        }
    }

    /// Refuses an output that would change which fragments are drawn.
    pub(super) fn check_fragment_outputs(&self, entry: &Entry) -> Result<()> {
        let mut variables = self.variables_of(entry);
        let depth = Some(BuiltIn::FragDepth as u32);
        match variables.find(|it| self.module.decoration(it.id, Decoration::BuiltIn) == depth) {
            Some(inst) => {
                (self.module).blame(inst, Err(unsupported("writes to a fragment's depth")))
            }
            None => Ok(()),
        }
    }
}
