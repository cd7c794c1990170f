//! Gives a slot to each line that has none, and checks the bundles of a clause as they were written.

use super::Machine;
use crate::text::error::{Fault, Result};
use crate::text::listing::{Action, Bundle, Late, Line};
use crate::{AluOp, BundleChecker, BundleError, Dest, Op, Slot, Slots, Source, Width};
use alloc::{format, vec::Vec};

/// Makes a bundle of one operation, with the copies that VLIW4 wants of some.
pub fn place(line: Line, width: Width) -> Vec<Line> {
    let own = line
        .op
        .dest
        .channel()
        .map_or(0, |channel| channel.component() as usize);
    let (slot, copies) = match (line.op.op.slots(), width) {
        (Slots::Convert | Slots::Trans | Slots::Wide, Width::Vliw5) => (Slot::T as usize, 0),
        (Slots::Trans, Width::Vliw4) => (own, 3),
        (Slots::Wide, Width::Vliw4) => (own, 4),
        _ => (own, 0),
    };
    let in_slot = |index: usize| {
        let mut line = if index == slot {
            line.clone()
        } else {
            idle_copy(&line)
        };
        line.op.slot = Slot::ALL[index];
        line
    };
    (0..Slot::ALL.len())
        .filter(|&index| index < copies || index == slot)
        .map(in_slot)
        .collect()
}

/// The same operation on the same values, with no effects.
pub fn idle_copy(line: &Line) -> Line {
    let mut copy = line.clone();
    copy.op.dest = Dest::None;
    copy.indexed_dest = false;
    for late in copy.late.iter_mut().flatten() {
        if let Late::Queue { pop, .. } = late {
            *pop = false;
        }
    }
    copy
}

pub fn check(bundles: &[Bundle], machine: &Machine) -> Result<()> {
    let mut checker = BundleChecker::new(machine.width);
    let mut previous: &[Line] = &[];
    for Bundle { lines, .. } in bundles {
        let ops: Vec<AluOp> = lines.iter().map(|line| stand_in(line, lines)).collect();
        checker
            .check(&ops)
            .map_err(|(index, error)| explain(&lines[index], error, machine))?;
        for line in lines {
            if line.op.slot == Slot::T && !matches!(line.action, Action::Compute) {
                return Err(line
                    .span
                    .fault("LDS, GDS and barriers cannot run in slot t"));
            }
            for (operand, span) in line.op.operands.iter().zip(line.operand_spans) {
                if let Source::Previous(slot) = operand.source
                    && !previous.iter().any(|line| line.result_in(slot))
                {
                    let fault =
                        span.fault("nothing wrote this PV: that slot's operation has no result");
                    return Err(fault
                        .help("an LDS read leaves its value in a queue; take it with `QA.pop`"));
                }
            }
        }
        previous = lines;
    }
    Ok(())
}

/// An ordinary operation that is bound by the same rules.
fn stand_in(line: &Line, bundle: &[Line]) -> AluOp {
    let mut op = line.op;
    // `R4.x` and `R4[A0.x].x` need not be one place.
    let only_looks_alike =
        |other: &Line| other.op.dest == op.dest && other.indexed_dest != line.indexed_dest;
    if op.slot == Slot::T && bundle.iter().any(only_looks_alike) {
        op.dest = Dest::None;
    }
    match line.action {
        Action::Compute => op,
        Action::Share(_) | Action::Barrier => AluOp {
            op: Op::SelectEq,
            ..op
        },
    }
}

fn explain(line: &Line, error: BundleError, machine: &Machine) -> Fault {
    let plain = line.span.fault(format!("{error}"));
    let on_vliw4 = |op: Op| match op.slots() {
        Slots::Wide => "all four slots",
        Slots::Trans => "x, y and z together",
        _ => "any slot",
    };
    match error {
        BundleError::SlotTwice(_) => {
            plain.help("use another slot, or start a new bundle with its number")
        }
        BundleError::SlotOrder(_) => {
            plain.help("reorder the lines, or start a new bundle with its number")
        }
        BundleError::NoSlotT => plain.help("use slots x to w, or build for VLIW5"),
        BundleError::OnlyInT(op) => plain.help(format!(
            "move it to slot t; only VLIW4 runs it in {}",
            on_vliw4(op)
        )),
        BundleError::NotInT(_) => plain.help("move it to x, y, z or w"),
        BundleError::Incomplete(op, _) if !matches!(op.slots(), Slots::First(_)) => {
            let help = "drop the slot letter, and the assembler places it";
            if machine.width_stated {
                return plain.help(help);
            }
            line.span
                .fault(format!("{op} needs slot t, or {} on VLIW4", on_vliw4(op)))
                .help(help)
        }
        BundleError::Incomplete(..) => {
            plain.help("write a line for each term, with its slot letter")
        }
        BundleError::WrongChannel(..) => plain.help("make the slot letter that of the channel"),
        BundleError::WrongDest => plain
            .help("load A0.x with MOVA_INT; write a scalar register on a line with no slot letter"),
        BundleError::TooManyLiterals => plain.help("move an operation to another bundle"),
        BundleError::NoPrevious(slot) => {
            let reads = |index: &usize| line.op.operands[*index].source == Source::Previous(slot);
            let span = (0..3)
                .find(reads)
                .map_or(line.span, |index| line.operand_spans[index]);
            span.fault(format!("{error}"))
                .help("PV and PS last for one bundle; keep the value in a register")
        }
        _ => plain,
    }
}
