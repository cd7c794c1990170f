//! Makes up for what a paste has lost at either end.

use super::bundle::idle_copy;
use crate::text::error::Span;
use crate::text::listing::{Address, Construct, Item, Line, Listing, Style};
use crate::{Control, Dest, Kind, Slot, Slots, Source, Width, limits};
use alloc::vec::Vec;

/// Mends the last bundle, which may have been cut between the lines of one operation.
pub fn mend_end(listing: &mut Listing<'_>, width: Width) {
    let bundles = listing.items.iter().flat_map(|(item, _)| match item {
        Item::Alu(bundles) => &bundles[..],
        _ => &[],
    });
    let has_copies = |line: &&Line| matches!(line.op.op.slots(), Slots::Trans | Slots::Wide);
    let mut copies = bundles.flat_map(|bundle| &bundle.lines).filter(has_copies);
    // Where no second or idle copy shows VLIW4, such a line is more likely in the wrong slot.
    let misplaced = |line: &Line| line.op.slot != Slot::T && line.op.dest != Dest::None;
    let lone_copy = copies.next().is_some_and(misplaced) && copies.next().is_none();
    let is_cut = listing.cut_short || (listing.stops_mid_clause && !lone_copy);

    let mut code = listing.items.iter_mut().rev().filter(|(item, _)| {
        !matches!(
            item,
            Item::Control(_) | Item::Pop(_) | Item::Open(..) | Item::Mark(_)
        )
    });
    if is_cut
        && let Some((Item::Alu(bundles), _)) = code.next()
        && let Some(last) = bundles.last_mut().filter(|last| last.placed)
    {
        mend(&mut last.lines, width);
    }
}

/// Adds the copies that an operation lacks, or drops a reduction that lacks terms.
fn mend(lines: &mut Vec<Line>, width: Width) {
    let Some(last) = lines.last().cloned().filter(|last| last.op.slot != Slot::T) else {
        return;
    };
    let next = last.op.slot as usize + 1;
    let copies = match (last.op.op.slots(), last.op.op.kind(), width) {
        (Slots::Trans, _, Width::Vliw4) => 3,
        (Slots::Wide, _, Width::Vliw4) => 4,
        (Slots::First(count), ..) if next >= count.into() => 0,
        (_, Kind::Reduce(_) | Kind::Chain(_), _) => {
            return lines.retain(|line| line.op.op != last.op.op);
        }
        _ => 0,
    };
    for &slot in Slot::ALL.iter().take(copies).skip(next) {
        let mut copy = idle_copy(&last);
        copy.op.slot = slot;
        lines.push(copy);
    }
}

/// Where the numbers show that a listing lacks its start, opens what it uses but never opened:
/// an `if` that all lanes enter, or a loop that runs once.
pub fn reopen(items: &mut Vec<(Item<'_>, Span)>) {
    let first_number = items.iter().find_map(|(item, _)| match item {
        Item::Mark(Address::Number(number)) => Some(*number),
        _ => None,
    });
    if first_number.unwrap_or(0) == 0 {
        return;
    }
    let once = Construct::Counted(Source::Literal(1).into());
    let is_if = |construct: &Construct| matches!(construct, Construct::If);
    // `open` has the innermost construct last, and `missing` has it first.
    let (mut open, mut missing) = (Vec::new(), Vec::new());
    let mut stray_break = None;
    for &(ref item, span) in items.iter() {
        // What the item must be inside, how deep, and whether it closes that.
        let (construct, depth, closes) = match *item {
            Item::Control(Control::End) => break,
            _ if open.len().max(missing.len()) > limits::CONTROL_DEPTH => break,
            Item::Open(construct, _) => {
                open.push(construct);
                continue;
            }
            Item::Control(
                Control::Break | Control::BreakUnless | Control::Continue | Control::ContinueUnless,
            ) if open.iter().all(is_if) => {
                stray_break = Some(span);
                continue;
            }
            Item::Jump { pops, .. } => (Construct::If, pops as usize, false),
            Item::Pop(pops) => (Construct::If, pops as usize, true),
            Item::Control(Control::Else) => (Construct::If, 1, false),
            Item::Control(Control::EndIf) => (Construct::If, 1, true),
            Item::Control(Control::EndLoop) => (once, 1, true),
            _ => continue,
        };
        while open.len() < depth {
            open.insert(0, construct);
            missing.push((construct, span));
            stray_break = stray_break.filter(|_| is_if(&construct));
        }
        if closes {
            open.truncate(open.len() - depth);
        }
    }
    missing.extend(stray_break.map(|span| (once, span)));
    let openers = missing.into_iter().rev();
    items.splice(
        ..0,
        openers.map(|(construct, span)| (Item::Open(construct, Style::Amd), span)),
    );
}
