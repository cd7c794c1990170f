//! A work, as the reference model takes it.

use crate::{Error, Launch, Slot, Work};
use mugo_isa::BindingKind;
use mugo_isa::build::Program;
use mugo_model::{Case, Memory, Shape};

/// `program` has the bindings of the work's own. What it exports is dropped, as nothing reads that.
pub(crate) fn case(program: &Program, work: &Work) -> Result<Case, Error> {
    work.check()?;
    let launch = match (work.launch, &work.points) {
        (Launch::Dispatch(groups), _) => mugo_model::Launch::Groups(groups),
        (_, Some(points)) => {
            mugo_model::Launch::Points(points.iter().map(|at| at.map(f32::from_bits)).collect())
        }
        (Launch::Draw { width, height }, None) => mugo_model::Launch::Grid(width, height),
    };
    let mut case = Case::new(program.clone(), launch);
    if let Launch::Draw { width, height } = work.launch {
        case.extent = Some([width, height, 1]);
    }
    let bindings = case.memories.iter_mut().zip(&program.bindings);
    for ((memory, binding), slot) in bindings.zip(&work.slots) {
        if let Slot::Memory(given) = slot {
            *memory = Memory {
                words: given.contents.to_vec(),
                writable: given.writable,
                shape: given.image.map(|it| Shape {
                    width: it.width,
                    height: it.height,
                    format: it.format,
                }),
            };
        }
        // A constant buffer is sent without the zeros at its end, and those are not out of bounds.
        if let BindingKind::Constants { bytes } = binding.kind {
            let words = memory.words.len().max(bytes as usize / 4);
            memory.words.resize(words, 0);
        }
    }
    case.presets = work.presets.clone();
    case.fuel = work.fuel.unwrap_or(mugo_vm::DEFAULT_FUEL);
    Ok(case)
}
