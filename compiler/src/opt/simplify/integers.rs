//! Identities of wrapping integers and of masks.

use super::evaluate;
use crate::ir::{Opcode, Value, opposite};
use crate::opt::rewrite::Rewriter;
use mugo_isa::{Id, Op, Op::*};

const ONES: u32 = u32::MAX;
/// The greatest signed integer.
const GREATEST: u32 = ONES >> 1;

pub(super) fn rule(to: &mut Rewriter, op: Op, args: &[Value]) -> Option<Value> {
    match (op, args) {
        (Not, &[a]) => not(to, a),
        (MulLoUint, _) => Some(to.emit(MulLoInt, args)),
        (_, &[a, b]) => match to.new.bits(b) {
            Some(constant) => with_constant(to, op, a, constant),
            None => with_value(to, op, a, b),
        },
        _ => None,
    }
}

fn not(to: &mut Rewriter, value: Value) -> Option<Value> {
    let inst = &to.new[value];
    match (inst.opcode, &inst.args[..]) {
        (Opcode::Alu(Not), &[inner]) => Some(inner),
        (Opcode::Alu(compare), &[a, b]) => {
            let (compare, swapped) = opposite(compare)?;
            Some(to.emit(compare, &if swapped { [b, a] } else { [a, b] }))
        }
        _ => None,
    }
}

fn with_value(to: &mut Rewriter, op: Op, a: Value, b: Value) -> Option<Value> {
    Some(match op {
        And | Or | MinInt | MaxInt | MinUint | MaxUint if a == b => a,
        SubInt | Xor | NeInt | GtInt | GtUint if a == b => to.new.constant(0),
        EqInt | GeInt | GeUint if a == b => to.new.constant(ONES),
        GtUint | GeUint if to.new.bits(a).is_some_and(|limit| limit > most(to, b)) => {
            to.new.constant(ONES)
        }
        // The machine masks the count itself.
        Shl | Shr | Sar => {
            let [count, mask] = to.new.args_of(b, And)?;
            (to.new.bits(mask)? % 32 == 31).then(|| to.emit(op, &[a, count]))?
        }
        _ => return None,
    })
}

fn with_constant(to: &mut Rewriter, op: Op, a: Value, c: u32) -> Option<Value> {
    let is_power = c.is_power_of_two();
    Some(match (op, c) {
        (AddInt | Or | Xor | MaxUint, 0) | (MulLoInt | DivInt | DivUint, 1) | (And, ONES) => a,
        (Shl | Shr | Sar, _) if c.is_multiple_of(32) => a,
        (And | MulLoInt | MinUint, 0) | (Or, ONES) => to.new.constant(c),
        (Xor, ONES) => to.emit(Not, &[a]),
        (SubInt, _) => to.with_bits(AddInt, a, c.wrapping_neg()),
        (MulLoInt, _) if is_power => to.with_bits(Shl, a, c.ilog2()),
        (DivUint, _) if is_power => to.with_bits(Shr, a, c.ilog2()),
        (RemUint, _) if is_power => to.with_bits(And, a, c - 1),
        (MinUint, _) if most(to, a) <= c => a,
        (MinInt, ..=GREATEST) if most(to, a) <= c => a,
        (MaxInt, 0) if most(to, a) <= GREATEST => a,
        (And, _) if c.wrapping_add(1).is_power_of_two() && most(to, a) <= c => a,
        (DivInt | RemInt, 2..=GREATEST) if most(to, a) <= GREATEST => {
            to.with_bits(if op == DivInt { DivUint } else { RemUint }, a, c)
        }
        (AddInt | MulLoInt | And | Or | Xor, _) => {
            let [inner, first] = to.new.args_of(a, op)?;
            let both = evaluate(op.into(), &[to.new.bits(first)?, c])?;
            to.with_bits(op, inner, both)
        }
        _ => return None,
    })
}

/// An upper bound on a value, as an unsigned integer. It removes many a check of an index.
fn most(to: &Rewriter, value: Value) -> u32 {
    let group = to.context.program.header.group.map(u32::from);
    let inst = &to.new[value];
    let constant = inst.args.get(1).and_then(|&arg| to.new.bits(arg));
    match (inst.opcode, constant) {
        (Opcode::Id(Id::Local(axis)), _) => group[axis as usize] - 1,
        (Opcode::Id(Id::LocalIndex), _) => group.iter().product::<u32>() - 1,
        (Opcode::Id(_), _) => GREATEST,
        (Opcode::Alu(And | MinUint), Some(c)) => c,
        (Opcode::Alu(RemUint), Some(c)) => c.saturating_sub(1),
        (Opcode::Alu(Shr), Some(c)) => ONES >> (c % 32),
        _ => ONES,
    }
}
