//! Cuts a module into instructions, which are views of its words.
//!
//! The grammar and the names are rspirv's. Its parser is not used: it panics on some damaged
//! modules, and refuses an `OpSpecConstantOp` that has several indices.

use super::{Result, invalid, require};
use crate::Error;
use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};
use rspirv::spirv::{MAGIC_NUMBER, Op};
use rustc_hash::FxHashMap;

const HEADER_WORDS: usize = 5;

/// The name of a type, a value, a block or a function. None is 0.
pub(super) type Id = u32;

/// What an `OpLine` says.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    pub file: Id,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Inst<'a> {
    pub op: Op,
    /// The type of its result, or 0.
    pub ty: Id,
    /// Its result, or 0.
    pub id: Id,
    /// The words after those.
    pub operands: &'a [u32],
    pub line: Option<Line>,
}

impl<'a> Inst<'a> {
    /// The first `N` operands.
    pub fn first<const N: usize>(&self) -> Result<[u32; N]> {
        let first = self.operands.first_chunk().copied();
        first.ok_or_else(|| invalid(format_args!("an Op{:?} has too few operands", self.op)))
    }

    /// The operands after the first `count`.
    pub fn after(&self, count: usize) -> &'a [u32] {
        self.operands.get(count..).unwrap_or_default()
    }

    /// The string that starts after `count` operands, and the operands that follow it.
    pub fn string_after(&self, count: usize) -> (String, &'a [u32]) {
        let bytes = self.after(count).iter().flat_map(|word| word.to_le_bytes());
        let bytes: Vec<u8> = bytes.take_while(|&byte| byte != 0).collect();
        let rest = self.after(count + bytes.len() / 4 + 1);
        (String::from_utf8_lossy(&bytes).into(), rest)
    }
}

/// The instructions of a module. An `OpLine` is not one of them, but part of those that follow it.
pub(super) fn instructions(words: &[u32]) -> Result<Vec<Inst<'_>>> {
    let mut rest = match words.split_at_checked(HEADER_WORDS) {
        Some(([MAGIC_NUMBER, ..], rest)) => rest,
        _ => return Err(Error::new("this is not SPIR-V: its header is missing")),
    };
    let mut forms = FxHashMap::default();
    let (mut insts, mut line) = (Vec::new(), None);
    while let Some(&head) = rest.first() {
        let (length, code) = (head as usize >> 16, head & 0xffff);
        require(length > 0, "an instruction has no words")?;
        require(length <= rest.len(), "it ends inside an instruction")?;
        let mut operands = &rest[1..length];
        rest = &rest[length..];

        let Some((op, has_type, has_id)) = *forms.entry(code).or_insert_with(|| form(code)) else {
            return Err(invalid(format_args!("no instruction has the code {code}")));
        };
        let mut take = |present: bool| match present {
            true => (operands.split_off_first().copied())
                .ok_or_else(|| invalid(format_args!("an Op{op:?} has no result"))),
            false => Ok(0),
        };
        let (ty, id) = (take(has_type)?, take(has_id)?);
        let inst = Inst {
            op,
            ty,
            id,
            operands,
            line,
        };
        match op {
            Op::Line => {
                let [file, number, column] = inst.first()?;
                line = (number > 0).then_some(Line {
                    file,
                    line: number,
                    column,
                });
            }
            Op::NoLine => line = None,
            Op::Nop => {}
            _ => insts.push(inst),
        }
        if op == Op::FunctionEnd {
            line = None;
        }
    }
    Ok(insts)
}

/// The instruction with this code, and whether it has a result's type and a result.
fn form(code: u32) -> Option<(Op, bool, bool)> {
    let grammar = INSTRUCTION_TABLE.lookup_opcode(code)?;
    let has = |kind| grammar.operands.iter().any(|operand| operand.kind == kind);
    let (ty, id) = (has(OperandKind::IdResultType), has(OperandKind::IdResult));
    Some((grammar.opcode, ty, id))
}
