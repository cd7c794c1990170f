//! AMD's stores and exports, each a control-flow instruction of its own, and scratch memory.

use super::clause::Body;
use super::flags::HINTS;
use super::operand::selects;
use super::{Parser, mnemonic, unknown_instruction};
use crate::text::error::{Result, Span};
use crate::text::names::Family;
use crate::text::scan::Word;
use crate::{Access, Component, Op, Operand, Register, Select, Source, Space, limits};
use alloc::vec::Vec;

/// For suggestions.
pub const NAMES: &[&str] = &[
    "EXP",
    "EXP_DONE",
    "MEM_RAT_CACHELESS_STORE_RAW",
    "MEM_RAT_CACHELESS_STORE_DWORD",
    "MEM_RAT_STORE_TYPED",
    "MEM_RAT_ATOMIC_ADD",
    "MEM_SCRATCH_WRITE",
    "MEM_SCRATCH_WRITE_IND",
];

const FLAGS: &[&str] = &[
    "BRSTCNT(",
    "BURSTCNT(",
    "BURST_CNT(",
    "ARRAY_SIZE(",
    "ELEM_SIZE(",
];

type Data = [Option<Operand>; 4];

/// The operation that a name such as `MEM_RAT_CACHELESS_STORE_DWORD__NI` stands for, and whether
/// it returns the old value.
fn rat_operation(name: &str) -> Option<(Op, bool)> {
    let mut name = name.strip_prefix("MEM_RAT_")?;
    for prefix in ["CACHELESS_", "ATOMIC_"] {
        name = name.strip_prefix(prefix).unwrap_or(name);
    }
    for suffix in ["_ACK", "__NI", "_ACK"] {
        name = name.strip_suffix(suffix).unwrap_or(name);
    }
    Some(match name {
        "STORE_RAW" | "STORE_DWORD" => (Op::Store, false),
        "STORE_TYPED" => (Op::ImageStore, false),
        _ => match name.strip_suffix("_RTN") {
            Some(name) => (mnemonic::atomic(name)?, true),
            None => (mnemonic::atomic(name)?, false),
        },
    })
}

/// The same channel of the register that is `step` further on.
fn advance(operand: Operand, step: u8) -> Option<Operand> {
    let Source::Register(channel) = operand.source else {
        return Some(operand);
    };
    let source =
        Source::Register(advance_register(channel.register(), step)?.channel(channel.component()));
    Some(Operand { source, ..operand })
}

fn advance_register(register: Register, step: u8) -> Option<Register> {
    Register::new(register.number() + step)
        .filter(|next| step == 0 || next.number() < Register::GENERAL)
}

impl<'a> Parser<'a> {
    /// Reads the rest of the line, if `name` is that of such an instruction.
    pub(super) fn store(&mut self, word: Word<'a>, name: &str) -> Result<bool> {
        let export = matches!(name, "EXP" | "EXP_DONE" | "EXPORT_DONE");
        if !export && !name.starts_with("MEM_RAT") && !name.starts_with("MEM_SCRATCH") {
            return Ok(false);
        }
        if name == "EXP" && self.has_destination() {
            let fault = word
                .span
                .fault("EXP is an export, and needs a target such as PIX0");
            return Err(fault.help("for 2 to a power, write `EXP_e`"));
        }
        self.begin_clause(Body::Memory(Vec::new()), word.span);
        self.scan.eat(":");
        let access = if export {
            let target =
                self.expect_binding("an export target", "write one such as PIX0, POS0 or PARAM0")?;
            let data = self.store_data([true; 4])?;
            Access {
                data,
                ..Access::new(Op::Export, Space::Binding(target))
            }
        } else if name.starts_with("MEM_SCRATCH_READ") {
            self.scratch_load()?
        } else if name.starts_with("MEM_SCRATCH_WRITE") {
            let mut access = Access::new(Op::Store, Space::Scratch);
            self.scratch_address(&mut access)?;
            let mask = self.mask()?;
            Access {
                data: self.store_data(mask)?,
                ..access
            }
        } else {
            let (op, returns) =
                rat_operation(name).ok_or_else(|| unknown_instruction(word, name))?;
            self.rat(op, returns)?
        };
        self.burst(access, word.span)?;
        self.end_clause();
        Ok(true)
    }

    /// `RAT(11)[R4].xy__, R3`
    fn rat(&mut self, op: Op, returns: bool) -> Result<Access> {
        let start = self.scan.start();
        if !self.scan.keyword("RAT") {
            return Err(self.scan.expected("`RAT`"));
        }
        self.scan.expect("(")?;
        let binding = match self.binding()? {
            Some(binding) => binding,
            None => {
                let family = if op == Op::ImageStore {
                    Family::Image
                } else {
                    Family::Buffer
                };
                let number = self.scan.count("buffers", u16::MAX.into())? as u16;
                self.use_binding(family, number, self.scan.since(start))?
            }
        };
        self.scan.expect(")")?;
        self.scan.expect("[")?;
        let mut access = Access::new(op, Space::Binding(binding));
        let index = self.memory_values()?;
        for (to, from) in access.address.iter_mut().zip(index).take(op.sources()) {
            *to = from.unwrap_or(Operand::ZERO);
        }
        self.scan.expect("]")?;
        access.stride = if op.is_addressed() { 4 } else { 0 };
        let mask = self.mask()?;
        if op.data() == 4 {
            access.data = self.store_data(mask)?;
            return Ok(access);
        }
        // An atomic has its value in x and its comparand in w, and gives the old value to x.
        self.scan.expect(",")?;
        let start = self.scan.start();
        let (named, _) = self.expect_register()?;
        self.mask()?;
        let span = self.scan.since(start);
        access.data[0] = Some(self.read(named, Component::X, span).into());
        if op == Op::CompareExchange {
            access.data[1] = Some(self.read(named, Component::W, span).into());
            access.data.swap(0, 1);
        }
        if returns {
            access.dest = named.register;
            access.select[0] = Select::Component(Component::X);
        }
        Ok(access)
    }

    /// Which components a store writes.
    fn mask(&mut self) -> Result<[bool; 4]> {
        let Some(swizzle) = self.scan.swizzle() else {
            return Ok([true; 4]);
        };
        let letters = selects(swizzle)?;
        Ok(Component::ALL.map(|component| letters.contains(&Select::Component(component))))
    }

    /// A comma and the register to store.
    fn store_data(&mut self, mask: [bool; 4]) -> Result<Data> {
        self.scan.expect(",")?;
        let values = self.memory_values()?;
        Ok(core::array::from_fn(|index| {
            values.get(index).copied().flatten().filter(|_| mask[index])
        }))
    }

    /// `VEC_PTR[4+R1.x]`, which counts in vectors.
    fn scratch_address(&mut self, access: &mut Access) -> Result<()> {
        if !self.scan.keyword("VEC_PTR") {
            return Err(self.scan.expected("`VEC_PTR`"));
        }
        self.scan.expect("[")?;
        access.stride = 16;
        loop {
            if self.scan.peek_word().is_some() {
                access.address[0] = self.memory_operand()?;
            } else {
                access.offset = 16
                    * self
                        .scan
                        .count("vectors of scratch", limits::SCRATCH_BYTES / 16)?;
            }
            if !self.scan.eat("+") {
                return self.scan.expect("]");
            }
        }
    }

    fn scratch_load(&mut self) -> Result<Access> {
        let mut access = Access::new(Op::Load, Space::Scratch);
        self.fetch_dest(&mut access)?;
        self.scan.expect(",")?;
        self.scratch_address(&mut access)?;
        Ok(access)
    }

    /// The fetch that reads scratch memory.
    pub(super) fn scratch_read(&mut self, word: Word<'_>) -> Result<()> {
        self.enter_memory(word.span);
        let access = self.scratch_load()?;
        self.burst(access, word.span)
    }

    /// Reads the flags, and adds the access and those that `BRSTCNT` repeats it as.
    fn burst(&mut self, first: Access, name: Span) -> Result<()> {
        let mut more = 0;
        while let Some(flag) = self.flag(&[FLAGS, HINTS])? {
            match flag.name {
                "BRSTCNT" | "BURSTCNT" | "BURST_CNT" => {
                    more = flag.count("registers in a burst", 16)? as u8
                }
                "ARRAY_SIZE" if first.space == Space::Scratch => {
                    // Tools differ on whether it is the size or the last index.
                    let vectors = flag.count("vectors of scratch", limits::SCRATCH_BYTES / 16)? + 1;
                    let end = (first.offset + 16 * vectors).min(limits::SCRATCH_BYTES);
                    let needed = &mut self.listing.statistics.scratch_bytes;
                    *needed = end.max(*needed);
                }
                _ => {}
            }
        }
        let span = self.scan.since(name.range().start);
        let overrun = || span.fault("this burst runs past the last register or target");
        for step in 0..=more {
            let mut access = first;
            for data in access.data.iter_mut().flatten() {
                *data = advance(*data, step).ok_or_else(overrun)?;
            }
            access.dest = advance_register(first.dest, step).ok_or_else(overrun)?;
            match first.space {
                Space::Binding(index) if first.op == Op::Export && step > 0 => {
                    let binding = self.binding_at(index);
                    let number = binding
                        .number
                        .checked_add(step.into())
                        .ok_or_else(overrun)?;
                    access.space =
                        Space::Binding(self.use_binding(binding.family, number, span)?);
                }
                _ if first.op.is_addressed() => access.offset += 16 * u32::from(step),
                _ => {}
            }
            self.add_access(access, span)?;
        }
        Ok(())
    }
}
