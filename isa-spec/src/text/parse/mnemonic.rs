//! The names of ALU lines, with AMD's that are no row of the table.

use crate::text::listing::{Action, Second, Share};
use crate::{Op, Scale, Slots, Space};
use alloc::string::String;

/// Names that are not in the table, for suggestions.
pub const NAMES: &[&str] = &[
    "MULADD_M2",
    "MULADD_M4",
    "MULADD_D2",
    "GROUP_BARRIER",
    "LDS_WRITE",
    "LDS_READ_RET",
    "LDS_READ2_RET",
    "LDS_ADD",
    "LDS_ADD_RET",
    "LDS_XCHG_RET",
    "LDS_CMP_XCHG_RET",
    "GDS_WRITE",
    "GDS_READ_RET",
    "GDS_ADD",
    "GDS_ADD_RET",
];

/// The operation that an upper-case name stands for.
pub fn operation(name: &str) -> Option<(Op, Scale, Action)> {
    let in_table = |name: &str| Op::from_name(name).filter(|op| op.slots() != Slots::Memory);
    if let Some(op) = in_table(name) {
        return Some((op, Scale::None, Action::Compute));
    }
    for (suffix, scale) in [
        ("_M2", Scale::Times2),
        ("_M4", Scale::Times4),
        ("_D2", Scale::Half),
    ] {
        if name.starts_with("MULADD") && name.contains(suffix) {
            return Some((
                in_table(&name.replacen(suffix, "", 1))?,
                scale,
                Action::Compute,
            ));
        }
    }
    let action = match name.split_once('_')? {
        ("GROUP", "BARRIER") => Action::Barrier,
        ("LDS", rest) => Action::Share(share(rest, Space::Lds)?),
        ("GDS", rest) => Action::Share(share(rest, Space::Gds)?),
        _ => return None,
    };
    Some((Op::Mov, Scale::None, action))
}

fn share(name: &str, space: Space) -> Option<Share> {
    let stem = name.strip_suffix("_RET").unwrap_or(name);
    let (op, second) = match stem {
        "READ" => (Op::Load, None),
        "READ2" => (Op::Load, Some(Second::Read)),
        "BYTE_READ" | "READ_BYTE" => (Op::LoadI8, None),
        "UBYTE_READ" | "READ_UBYTE" => (Op::LoadU8, None),
        "SHORT_READ" | "READ_SHORT" => (Op::LoadI16, None),
        "USHORT_READ" | "READ_USHORT" => (Op::LoadU16, None),
        "WRITE" => (Op::Store, None),
        "WRITE_REL" => (Op::Store, Some(Second::Write(4))),
        "BYTE_WRITE" | "WRITE_BYTE" => (Op::Store8, None),
        "SHORT_WRITE" | "WRITE_SHORT" => (Op::Store16, None),
        _ => (atomic(stem)?, None),
    };
    let returns = stem != name || op.data() == 0;
    (op.results() > 0 || !returns).then_some(Share {
        op,
        space,
        returns,
        second,
    })
}

/// The atomic that AMD's names call `ADD`, `CMPXCHG_INT` and so on.
pub fn atomic(name: &str) -> Option<Op> {
    let name = match name {
        "CMP_STORE" | "CMPXCHG" | "CMPXCHG_INT" => "CMP_XCHG",
        "INC_UINT" => "INC",
        "DEC_UINT" => "DEC",
        name => name,
    };
    Op::from_name(&(String::from("ATOMIC_") + name))
}
