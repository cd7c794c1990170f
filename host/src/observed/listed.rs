//! Finds the line of each operation of a listing.

use super::text::Text;
use mugo_compiler::Location;
use mugo_isa::text::Assembled;
use mugo_isa::{Bundle, FormatError, Instruction, Program, Slot};
use std::path::Path;

/// By instruction and operation.
pub(super) type Places = Vec<Vec<Option<Location>>>;

pub(super) fn places(
    path: &Path,
    text: &Text,
    assembled: &Assembled,
) -> Result<Places, FormatError> {
    let locate = |offset, slot: Option<Slot>| {
        let first = text.number_at(assembled.span_of(0, offset)?.start);
        let line = slot.and_then(|slot| line_of_slot(text, first, slot));
        Some(Location::new(path, line.unwrap_or(first), None))
    };
    let mut places = Vec::new();
    for instruction in Program::parse(assembled.bytes())?.instructions() {
        let (offset, instruction) = instruction?;
        let mut own = Vec::new();
        match instruction {
            Instruction::Alu(bundles) | Instruction::Scalar(bundles) => {
                bundles.try_for_each(|offset, bundle: &Bundle| {
                    own.extend(bundle.ops().iter().map(|op| locate(offset, Some(op.slot))));
                    Ok::<_, FormatError>(())
                })?;
            }
            Instruction::Memory(accesses) => accesses.try_for_each(|offset, _| {
                own.push(locate(offset, None));
                Ok::<_, FormatError>(())
            })?,
            _ => own.push(locate(offset, None)),
        }
        places.push(own);
    }
    Ok(places)
}

/// The assembler knows where a bundle starts. AMD's layout has a line for each slot after that.
fn line_of_slot(text: &Text, first: u32, slot: Slot) -> Option<u32> {
    let heads = |number| {
        text.line(number)
            .unwrap_or_default()
            .split_whitespace()
            .take(2)
    };
    let label = format!("{}:", slot.letter());
    let is_labelled = heads(first).any(|word| word.ends_with(':'));
    let mut bundle = (first..).take(Slot::ALL.len());
    bundle.find(|&number| is_labelled && heads(number).any(|word| word == label))
}
