//! Words, threads and accesses, as a trace writes them.

use crate::observed::Mapped;
use mugo_compiler::internal::Number;
use mugo_isa::{Access, AluOp, Channel, Features, Op, Register, Select, Stage};
use mugo_model::Transfer;

pub(super) fn number(ty: Number, bits: u32) -> String {
    match ty {
        Number::Bool => (bits != 0).to_string(),
        Number::Int => bits.cast_signed().to_string(),
        Number::Float => format!("{:?}", f32::from_bits(bits)),
        // Five places tell any two apart.
        Number::Fixed => format!(
            "{:?}",
            (f64::from(bits.cast_signed()) / 0.65536).round() / 1e5
        ),
        _ => bits.to_string(),
    }
}

/// A register has no type, so it is shown as bits, and as what it most likely is.
pub(super) fn word(bits: u32) -> String {
    let is_small = bits.cast_signed().unsigned_abs() < 1 << 23;
    let ty = if is_small { Number::Int } else { Number::Float };
    format!("{bits:#010x} ({})", number(ty, bits))
}

/// A channel that lasts for one clause. As in a listing, `R127` down to `R124` are `T0` to `T3`.
pub(super) fn temporary(channel: Channel) -> String {
    match (Register::GENERAL - 1).checked_sub(channel.register().number()) {
        Some(number @ 0..4) => format!("T{number}.{}", channel.component().letter()),
        _ => channel.to_string(),
    }
}

/// An operation and what it was given, such as `DIV of 1.0, 0.0`.
pub(super) fn operation(op: Op, sources: [u32; 3]) -> String {
    let source = |(letter, bits)| match letter {
        'f' => number(Number::Float, bits),
        'i' if op.features() == Features::Q16 => number(Number::Fixed, bits),
        'i' if op.features() == Features::CORE => number(Number::Int, bits),
        _ => format!("{bits:#010x}"),
    };
    let sources: Vec<_> = op.source_types().chars().zip(sources).map(source).collect();
    match sources.is_empty() {
        true => op.to_string(),
        false => format!("{op} of {}", sources.join(", ")),
    }
}

pub(super) fn result(alu: &AluOp, bits: u32) -> String {
    use Op::{PackUnorm8Q16, Q16ToFloat};
    match alu.op.features() == Features::Q16 && ![Q16ToFloat, PackUnorm8Q16].contains(&alu.op) {
        true => format!("{bits:#010x} ({})", number(Number::Fixed, bits)),
        false => word(bits),
    }
}

pub(super) fn thread(mapped: &Mapped, [x, y, z]: [u32; 3]) -> String {
    match mapped.program.header.stage {
        Stage::Pixel => format!("pixel {x},{y}"),
        _ => format!("thread {x},{y},{z}"),
    }
}

/// The first byte and the length of each part of memory that an access at this address touches.
pub(super) fn parts(access: &Access, transfer: &Transfer, address: i64) -> Vec<(i64, i64)> {
    let is_selected = |n: usize| {
        (access.select.iter()).any(|it| matches!(it, Select::Component(c) if *c as usize == n))
    };
    let (length, words) = match access.op {
        Op::LoadU8 | Op::LoadI8 | Op::Store8 => (1, [true, false, false, false]),
        Op::LoadU16 | Op::LoadI16 | Op::Store16 => (2, [true, false, false, false]),
        Op::Load => (4, [0, 1, 2, 3].map(is_selected)),
        Op::Store => (4, transfer.data.map(|word| word.is_some())),
        _ => (4, [true, false, false, false]),
    };
    let first = address - address.rem_euclid(length);
    let touched = (0..).zip(words).filter(|&(_, is)| is);
    touched.map(|(n, _)| (first + 4 * n, length)).collect()
}
