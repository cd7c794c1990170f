//! Gives a value as an f32, as a half, or as one side of a pair.

use super::{Home, Writer};
use crate::half::lives::ends_clause;
use crate::half::{Side, narrow};
use crate::ir::{Opcode, Stmt, Value};
use mugo_isa::Op;

/// A conversion or a permutation is done again if it is further back. To keep it would take a row.
const REMEMBERED: usize = 6;

impl Writer<'_> {
    pub(super) fn is_narrow_float(&self, value: Value) -> bool {
        self.forms.is_narrow(value) && !self.forms.is_mask(value)
    }

    /// The value as an f32, or as a whole mask.
    pub(super) fn wide(&mut self, value: Value) -> Value {
        let home = self.home(value);
        match home.side {
            _ if !self.forms.is_narrow(value) => home.word,
            _ if self.forms.is_mask(value) => self.permute(home, home),
            Side::High => self.reuse(Op::HighToFloat, &[home.word]),
            _ => self.reuse(Op::HalfToFloat, &[home.word]),
        }
    }

    /// The f16 nearest to the value.
    pub(super) fn half(&mut self, value: Value) -> Home {
        if self.is_narrow_float(value) {
            return self.home(value);
        }
        let float = self.wide(value);
        match self.new.bits(float) {
            Some(bits) => Home::whole(self.new.constant(narrow(bits) * 0x1_0001)),
            None => Home {
                word: self.reuse(Op::FloatToHalf, &[float]),
                side: Side::Low,
            },
        }
    }

    /// Operand `n` of a packed operation. A whole mask is a half's mask on either side.
    pub(super) fn operand(&mut self, op: Op, n: usize, value: Value) -> Home {
        match (op, n) {
            (Op::Insert, 0) if self.forms.is_mask(value) => self.home(value),
            (Op::Insert, 0) => Home::whole(self.wide(value)),
            _ => self.half(value),
        }
    }

    /// The word of the f16s nearest to two values.
    pub(super) fn pair(&mut self, low: Value, high: Value) -> Value {
        let needs_rounding = |value| !self.is_narrow_float(value) && self.old.bits(value).is_none();
        if needs_rounding(low) && needs_rounding(high) {
            let floats = [low, high].map(|value| self.wide(value));
            return self.reuse(Op::PackF16, &floats);
        }
        let [low, high] = [low, high].map(|value| self.half(value));
        self.permute(low, high)
    }

    pub(super) fn permute(&mut self, low: Home, high: Home) -> Value {
        if low.word == high.word && low.is_on(Side::Low) && high.is_on(Side::High) {
            return low.word;
        }
        let choice = u32::from(low.side == Side::High) | u32::from(high.side == Side::High) << 1;
        let args = [low.word, high.word, self.new.constant(choice)];
        self.reuse(Op::PermuteF16, &args)
    }

    /// A pure operation, unless it is a constant or has only just been done.
    fn reuse(&mut self, op: Op, args: &[Value]) -> Value {
        let constants: Option<Vec<_>> = args.iter().map(|&arg| self.new.bits(arg)).collect();
        if let Some(bits) = constants.and_then(|bits| mugo_vm::num::evaluate(op, &bits)) {
            return self.new.constant(bits);
        }
        let recent = self.open.stmts.iter().rev().take(REMEMBERED);
        let recent = recent.take_while(|stmt| !ends_clause(&self.new, stmt));
        let is_it =
            |it: &Value| self.new[*it].opcode == op.into() && self.new[*it].args[..] == *args;
        let known = recent.flat_map(Stmt::results).copied().find(is_it);
        known.unwrap_or_else(|| self.push(op, args))
    }

    pub(super) fn with_bits(&mut self, op: Op, args: &[Value], bits: u32) -> Value {
        let args = [args, &[self.new.constant(bits)]].concat();
        self.push(op, &args)
    }

    pub(super) fn push(&mut self, opcode: impl Into<Opcode>, args: &[Value]) -> Value {
        self.new.push(&mut self.open.stmts, opcode.into(), args)
    }
}
