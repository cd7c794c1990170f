//! A scalar of the shader, with operators that add instructions.
//!
//! `+`, `-`, `*`, `/` and the comparisons are those of floats; the other operators work on bits.
//! Operands are evaluated from left to right, and every step is one rounded operation.

use super::builder::Builder;
use crate::ir::{Builtin, Opcode, Value};
use mugo_isa::Op;
use std::ops;

#[derive(Clone, Copy)]
pub(super) struct Word<'a> {
    pub code: &'a Builder,
    pub value: Value,
}

/// A word, or a constant that can become one.
pub(super) trait Operand<'a>: Copy {
    fn word(self, code: &'a Builder) -> Word<'a>;
}

impl<'a> Operand<'a> for Word<'a> {
    fn word(self, _: &'a Builder) -> Word<'a> {
        self
    }
}

impl<'a> Operand<'a> for f32 {
    fn word(self, code: &'a Builder) -> Word<'a> {
        code.float(self)
    }
}

impl<'a> Operand<'a> for u32 {
    fn word(self, code: &'a Builder) -> Word<'a> {
        code.constant(self)
    }
}

impl<'a> Word<'a> {
    /// Its bits, if it is a constant.
    pub fn bits(self) -> Option<u32> {
        match self.code.inst(self.value).opcode {
            Opcode::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn unary(self, op: Op) -> Self {
        self.code.emit(Opcode::Alu(op), &[self])
    }

    pub fn binary(self, op: Op, b: impl Operand<'a>) -> Self {
        self.code.emit(Opcode::Alu(op), &[self, b.word(self.code)])
    }

    pub fn ternary(self, op: Op, b: impl Operand<'a>, c: impl Operand<'a>) -> Self {
        let args = [self, b.word(self.code), c.word(self.code)];
        self.code.emit(Opcode::Alu(op), &args)
    }

    /// A built-in function of this word and then `rest`.
    pub fn builtin(self, builtin: Builtin, rest: &[Self]) -> Self {
        (self.code).emit(Opcode::Builtin(builtin), &[&[self], rest].concat())
    }

    /// One component of a texel or a size.
    pub fn part(self, component: u8) -> Self {
        self.code.emit(Opcode::Part(component), &[self])
    }

    /// `yes` where this mask holds, else `no`.
    pub fn select(self, yes: impl Operand<'a>, no: impl Operand<'a>) -> Self {
        let args = [self, yes.word(self.code), no.word(self.code)];
        self.code.emit(Opcode::Select, &args)
    }

    pub fn abs(self) -> Self {
        self.code.emit(Opcode::Abs, &[self])
    }

    pub fn sqrt(self) -> Self {
        self.unary(Op::Sqrt)
    }

    pub fn equals(self, other: impl Operand<'a>) -> Self {
        self.binary(Op::Eq, other)
    }

    pub fn above(self, other: impl Operand<'a>) -> Self {
        self.binary(Op::Gt, other)
    }

    pub fn below(self, other: impl Operand<'a>) -> Self {
        other.word(self.code).above(self)
    }

    pub fn add_int(self, other: impl Operand<'a>) -> Self {
        self.binary(Op::AddInt, other)
    }

    pub fn sub_int(self, other: impl Operand<'a>) -> Self {
        self.binary(Op::SubInt, other)
    }

    /// This integer times a constant.
    pub fn times(self, factor: u32) -> Self {
        match factor {
            1 => self,
            _ => self.binary(Op::MulLoInt, factor),
        }
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $op:ident $constant:ty,)*) => {$(
        impl<'a, T: Operand<'a>> ops::$name<T> for Word<'a> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(Op::$op, other)
            }
        }

        impl<'a> ops::$name<Word<'a>> for $constant {
            type Output = Word<'a>;

            fn $method(self, other: Word<'a>) -> Word<'a> {
                self.word(other.code).binary(Op::$op, other)
            }
        }
    )*};
}

operators! {
    Add add Add f32,
    Sub sub Sub f32,
    Mul mul Mul f32,
    Div div Div f32,
    BitAnd bitand And u32,
    BitOr bitor Or u32,
    BitXor bitxor Xor u32,
    Shl shl Shl u32,
    Shr shr Shr u32,
}

impl ops::Neg for Word<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.code.emit(Opcode::Neg, &[self])
    }
}

impl ops::Not for Word<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.unary(Op::Not)
    }
}
