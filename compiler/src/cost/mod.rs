//! What things cost on the lane array, in the model's cycles for one wave of 16 lanes.
//!
//! `cargo xtask costs` measures them and writes `measured.txt`.

use crate::Core;
use crate::ir::{Builtin, Opcode, Shader, Value, is_comparison};
use mugo_isa::Op;
use std::sync::LazyLock;

/// How often a loop is taken to run, where that is not known.
const PASSES: u64 = 8;

/// How often code inside this many loops is taken to run.
pub(crate) fn frequency(loops: usize) -> u64 {
    PASSES.pow(loops.min(6) as u32)
}

/// An entry of the table of costs: the model's cycles for one wave of 16 lanes.
///
/// The columns are for the Cortex-M4F, RV32 and the Cortex-M0.
pub fn measured_cycles(name: &str, column: usize) -> Option<u32> {
    include_str!("measured.txt").lines().find_map(|line| {
        let figures = line.strip_prefix(name)?.strip_prefix(' ')?;
        figures.split_whitespace().nth(column)?.parse().ok()
    })
}

pub(crate) struct Costs {
    ops: Vec<u32>,
    /// An `IF` and its `ENDIF`.
    pub branch: u32,
    /// What an `ELSE` adds.
    pub second_arm: u32,
    /// One pass of a loop.
    pub pass: u32,
    /// A copy that spares the lanes that are not active.
    pub masked: u32,
    /// An operation on scalar registers, such as a counter's step.
    pub scalar: u32,
    /// A `BFE_UINT` of a byte that literals pick, from one row to another.
    pub byte: u32,
}

impl Costs {
    pub fn of(core: Core) -> &'static Self {
        static TABLES: LazyLock<[Costs; 2]> = LazyLock::new(|| [0, 1].map(Costs::read));
        &TABLES[core as usize]
    }

    /// A cost summed over the kinds of core. A choice that changes results asks this, so that it
    /// is the same for every target.
    pub fn overall(cost: impl Fn(&Self) -> u32) -> u32 {
        cost(Self::of(Core::Fpu)) + cost(Self::of(Core::SoftFloat))
    }

    fn read(column: usize) -> Self {
        let measured = |name: &str| measured_cycles(name, column);
        let named = |name: &str| measured(name).expect("the table has all that the compiler asks");
        // What is never a matter of choice is not measured, and the ISA's rough figure will do.
        let addition = named(Op::Add.name());
        let op = |op: &Op| measured(op.name()).unwrap_or(addition * u32::from(op.cost()));
        Self {
            ops: Op::ALL.iter().map(op).collect(),
            branch: named("if"),
            second_arm: named("else"),
            pass: named("loop"),
            masked: named("masked"),
            scalar: named("scalar"),
            byte: named("byte"),
        }
    }

    pub fn op(&self, op: Op) -> u32 {
        self.ops[op as usize]
    }

    pub fn sum(&self, ops: &[Op]) -> u32 {
        ops.iter().map(|&op| self.op(op)).sum()
    }

    /// A shift by a constant, which the table leaves out: it is as quick as any logic.
    pub fn shift(&self) -> u32 {
        self.op(Op::And)
    }

    /// A comparison that decides a branch, which is the work of a `MAX` or less.
    pub fn test(&self, compare: Op) -> u32 {
        self.op(compare).min(self.op(Op::Max))
    }

    /// What it adds if this condition must give a mask, and not only decide a branch.
    pub fn mask(&self, shader: &Shader, condition: Value) -> u32 {
        match shader[condition].opcode {
            Opcode::Alu(op) if is_comparison(op) => self.op(op) - self.test(op),
            _ => 0,
        }
    }

    /// An instruction. A comparison is taken to decide a branch.
    pub fn value(&self, shader: &Shader, value: Value) -> u32 {
        use Op::*;
        let inst = &shader[value];
        let products = |count: usize| count as u32 * self.sum(&[Mul, Add]);
        match inst.opcode {
            _ if crate::half::is_rounding(shader, value) => 0,
            Opcode::Alu(Shl | Shr | Sar) if shader.bits(inst.args[1]).is_some() => self.shift(),
            Opcode::Alu(ExtractUint) if shader.bits(inst.args[2]) == Some(8) => self.byte,
            Opcode::Alu(op) if is_comparison(op) => self.test(op),
            Opcode::Alu(op) => self.op(op),
            Opcode::Memory(memory) => match memory.shape {
                // A product costs about as much as an addition.
                Some(shape) => u32::from(shape.rows) * u32::from(shape.columns) * self.op(AddInt),
                None => self.op(memory.op),
            },
            Opcode::Neg | Opcode::Abs | Opcode::Discard => self.op(And),
            Opcode::Select => self.op(SelectEqInt),
            Opcode::Get(_) => self.op(Load),
            Opcode::Set(_) | Opcode::Clear(_) => self.op(Store),
            Opcode::Builtin(builtin) => match builtin {
                Builtin::Dot => products(inst.args.len() / 2),
                Builtin::Length => products(inst.args.len()) + self.op(Sqrt),
                // The components share the root.
                Builtin::Normalize => products(1) + self.op(Mul) + self.op(Rsq) / 2,
                Builtin::Mix => self.op(Mix),
                Builtin::Clamp => self.sum(&[Min, Max]),
                Builtin::Step => self.op(SetGe),
                Builtin::SmoothStep => products(3) + self.sum(&[Div, Min, Max]),
                Builtin::Pow => self.sum(&[Log2, Mul, Exp2]),
            },
            _ => 0,
        }
    }
}
