//! Finds the variables that only ever hold one constant, which need no memory of a lane's own.
//!
//! SPIR-V can index only what is in a variable, so front ends copy a constant array into one at
//! each use. Such a variable is read from the program's table.

use super::module::{Function, Module};
use super::parse::{Id, Inst};
use super::{Reader, Result};
use rspirv::spirv::{Op, StorageClass};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Tables {
    variables: FxHashMap<Id, Holds>,
    /// Where each constant starts in the program's table, in bytes.
    offsets: FxHashMap<Id, u32>,
}

#[derive(Clone, Copy)]
enum Holds {
    Nothing,
    /// This value, in the block where it was stored or, with no block, everywhere.
    Only(Id, Option<Id>),
    Anything,
}

impl Tables {
    pub fn new(module: &Module) -> Self {
        let mut tables = Self::default();
        (module.variables.values()).for_each(|inst| tables.declare(inst));
        (module.functions.values()).for_each(|function| tables.scan(module, function));
        tables
    }

    /// The one value that a variable has whenever it is read. It may not be a constant.
    pub fn only_value(&self, variable: Id) -> Option<Id> {
        match self.variables.get(&variable)? {
            Holds::Only(value, _) => Some(*value),
            _ => None,
        }
    }

    fn declare(&mut self, inst: &Inst) {
        let holds = match *inst.operands {
            [_, value] => Holds::Only(value, None),
            [class] if class == StorageClass::Function as u32 => Holds::Nothing,
            _ => Holds::Anything,
        };
        // Only a damaged module has an id twice.
        let known = self.variables.entry(inst.id);
        known
            .and_modify(|it| *it = Holds::Anything)
            .or_insert(holds);
    }

    fn scan(&mut self, module: &Module, function: &Function) {
        // The variable that each access chain leads into.
        let mut roots = FxHashMap::<Id, Id>::default();
        for (position, block) in function.blocks.iter().enumerate() {
            // The first block runs before all others.
            let reach = (position > 0).then_some(block.id);
            for inst in block.body.iter().chain([&block.terminator]) {
                let root = |id: Id| roots.get(&id).copied().unwrap_or(id);
                match (inst.op, inst.operands) {
                    (Op::Variable, _) => self.declare(inst),
                    (Op::AccessChain | Op::InBoundsAccessChain, &[base, ..]) => {
                        roots.insert(inst.id, root(base));
                    }
                    (Op::Load, &[source, ..]) => self.update(root(source), |holds| match holds {
                        Holds::Only(_, seen) if seen.is_none() || seen == reach => holds,
                        _ => Holds::Anything,
                    }),
                    (Op::Store, &[target, value, ..]) => {
                        let whole =
                            root(target) == target && !module.variables.contains_key(&target);
                        self.update(root(target), |holds| match holds {
                            Holds::Nothing if whole => Holds::Only(value, reach),
                            Holds::Only(old, seen) if whole && old == value => {
                                Holds::Only(value, seen.and(reach))
                            }
                            _ => Holds::Anything,
                        });
                    }
                    // These take no pointers, and their numbers could be mistaken for ids.
                    (Op::CompositeExtract | Op::CompositeInsert | Op::VectorShuffle, _) => {}
                    (Op::Switch, _) => {}
                    (op, _) => {
                        for &id in inst.after(if op == Op::ExtInst { 2 } else { 0 }) {
                            self.update(root(id), |_| Holds::Anything);
                        }
                    }
                }
            }
        }
    }

    fn update(&mut self, variable: Id, change: impl FnOnce(Holds) -> Holds) {
        if let Some(holds) = self.variables.get_mut(&variable) {
            *holds = change(*holds);
        }
    }
}

impl Reader<'_> {
    /// Where a constant starts in the program's table, to which it is added if it is new.
    pub(super) fn table_offset(&mut self, constant: Id) -> Result<u32> {
        let words = self.constant(constant)?.words;
        let table = &mut self.program.table;
        Ok(*self.tables.offsets.entry(constant).or_insert_with(|| {
            let offset = 4 * table.len() as u32;
            table.extend(words.iter().filter_map(|word| word.bits()));
            offset
        }))
    }
}
