//! Shorthand for writing programs.

use crate::{Case, Memory};
use mugo_isa::build::{Binding, Program};
use mugo_isa::text::{self, Options};
use mugo_isa::{Access, AluOp, BindingKind, Channel, Component, Dest, Op, Operand, Register};
use mugo_isa::{Select, Slot, Source, Space};

/// The program of a listing that has no errors.
pub fn assemble(listing: &str) -> Program {
    let assembled = text::assemble(listing, &Options::default());
    read(
        assembled
            .unwrap_or_else(|error| panic!("{error} in\n{listing}"))
            .bytes(),
    )
}

/// The first program of a file that is well formed.
pub fn read(file: &[u8]) -> Program {
    let program = mugo_isa::Program::parse(file).expect("the file parses");
    Program::read(&program).expect("the code decodes")
}

/// The register with this number.
pub const fn register(number: u8) -> Register {
    Register::new(number).expect("a register")
}

/// A literal operand.
pub fn lit(bits: u32) -> Operand {
    Source::Literal(bits).into()
}

/// A register operand.
pub fn reg(channel: Channel) -> Operand {
    Source::Register(channel).into()
}

/// `PV` or `PS`.
pub fn previous(slot: Slot) -> Operand {
    Source::Previous(slot).into()
}

/// The vector slot that writes this channel.
pub fn slot_of(channel: Channel) -> Slot {
    Slot::ALL[channel.component() as usize]
}

/// An operation that writes a channel from its own slot.
pub fn to(channel: Channel, op: Op, operands: &[Operand]) -> AluOp {
    AluOp::new(slot_of(channel), op, Dest::Register(channel), operands)
}

/// A `PRED` operation in slot x that acts on the test flag.
pub fn test(op: Op, a: Operand, b: Operand) -> AluOp {
    let mut alu = AluOp::new(Slot::X, op, Dest::None, &[a, b]);
    alu.update_test = true;
    alu
}

/// Two operations, for two bundles in a row, that mix a value into a hash and lose no bit of it.
pub fn hash(into: Channel, value: Operand) -> [AluOp; 2] {
    let sum = previous(slot_of(into));
    [
        AluOp::new(slot_of(into), Op::AddInt, Dest::None, &[reg(into), value]),
        to(into, Op::BitAlign, &[sum, sum, lit(1)]),
    ]
}

fn addressed(op: Op, space: Space, index: Operand, stride: u16, offset: u32) -> Access {
    let mut access = Access::new(op, space);
    (access.address[0], access.stride, access.offset) = (index, stride, offset);
    access
}

/// A `LOAD` of a whole register.
pub fn load(dest: Register, space: Space, index: Operand, stride: u16, offset: u32) -> Access {
    let mut access = addressed(Op::Load, space, index, stride, offset);
    (access.dest, access.select) = (dest, Component::ALL.map(Select::Component));
    access
}

/// A `STORE` of a whole register.
pub fn store(from: Register, space: Space, index: Operand, stride: u16, offset: u32) -> Access {
    let mut access = addressed(Op::Store, space, index, stride, offset);
    access.data = Component::ALL.map(|component| Some(reg(from.channel(component))));
    access
}

/// An `EXPORT` of a whole register.
pub fn export(slot: u8, from: Register) -> Access {
    let mut access = Access::new(Op::Export, Space::Binding(slot));
    access.data = Component::ALL.map(|component| Some(reg(from.channel(component))));
    access
}

/// Declares a binding with the next free number of its kind, binds it, and gives its slot.
pub fn bind(case: &mut Case, kind: BindingKind, memory: Memory) -> u8 {
    let bindings = &mut case.program.bindings;
    let same_kind =
        |other: &&Binding| std::mem::discriminant(&other.kind) == std::mem::discriminant(&kind);
    let (slot, number) = (bindings.len(), bindings.iter().filter(same_kind).count());
    bindings.push(Binding::new(kind, number as u16, &format!("slot{slot}")));
    case.memories.push(memory);
    slot as u8
}
