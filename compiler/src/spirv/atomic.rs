//! Atomic operations on buffers and LDS.

use super::instruction::unknown;
use super::parse::Inst;
use super::pointer::Address;
use super::word::Word;
use super::{Reader, Result, require};
use crate::ir::End;
use mugo_isa::Op as Alu;
use rspirv::spirv::Op;

impl<'a> Reader<'a> {
    pub(super) fn atomic(&mut self, inst: &Inst) -> Result<Vec<Word<'a>>> {
        let op = match inst.op {
            Op::AtomicExchange => Alu::Exchange,
            Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => Alu::CompareExchange,
            Op::AtomicIAdd | Op::AtomicIIncrement => Alu::AtomicAdd,
            Op::AtomicISub | Op::AtomicIDecrement => Alu::AtomicSub,
            Op::AtomicSMin => Alu::AtomicMinInt,
            Op::AtomicUMin => Alu::AtomicMinUint,
            Op::AtomicSMax => Alu::AtomicMaxInt,
            Op::AtomicUMax => Alu::AtomicMaxUint,
            Op::AtomicAnd => Alu::AtomicAnd,
            Op::AtomicOr => Alu::AtomicOr,
            Op::AtomicXor => Alu::AtomicXor,
            op => return Err(unknown(op)),
        };
        // The scope and the ordering come first. The machine gives the strongest of each.
        let data = match inst.op {
            Op::AtomicIIncrement | Op::AtomicIDecrement => vec![self.code.constant(1)],
            _ if op == Alu::CompareExchange => {
                let [.., new, expected] = inst.first::<6>()?;
                vec![self.scalar(expected)?, self.scalar(new)?]
            }
            _ => vec![self.scalar(inst.first::<4>()?[3])?],
        };
        let (address, offset) = self.atom(inst)?;
        Ok(vec![address.access(op, offset, &data)])
    }

    /// The machine has none for floats, so each lane tries until no other has come between.
    pub(super) fn float_atomic(&mut self, inst: &Inst) -> Result<Vec<Word<'a>>> {
        let op = match inst.op {
            Op::AtomicFMinEXT => Alu::MinNumber,
            Op::AtomicFMaxEXT => Alu::MaxNumber,
            _ => Alu::Add,
        };
        let (code, operand) = (self.code, self.scalar(inst.first::<4>()?[3])?);
        let (address, offset) = self.atom(inst)?;
        let result = code.variable(1);
        code.repeat(code.region(|| {
            let old = address.access(Alu::Load, offset, &[]);
            let data = [old, old.binary(op, operand)];
            let found = address.access(Alu::CompareExchange, offset, &data);
            code.set(result, &[old])?;
            code.break_if(found.binary(Alu::EqInt, old));
            Ok(End::default())
        })?);
        Ok(code.get(result))
    }

    /// The address and the offset of the word that an atomic operation works on.
    fn atom(&mut self, inst: &Inst) -> Result<(Address<'a>, u32)> {
        let pointer = self.pointer(inst.first::<1>()?[0])?;
        require(pointer.site.ty.words == 1, "an atomic is not a scalar")?;
        Ok((self.target(&pointer)?, pointer.site.offset))
    }
}
