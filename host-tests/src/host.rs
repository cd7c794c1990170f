//! Runs a case through `mugo-host`, as the command does: on a board, or on all of the PC's cores.

use crate::{Case, Launch, Output};
use mugo_host::{Contents, Memory, Outcome, Shape, Slot, Work};

/// The case as work for a target, unless it draws points, which the host does not.
pub fn work(case: &Case) -> Option<Work> {
    let launch = match case.launch {
        Launch::Groups(groups) => mugo_host::Launch::Dispatch(groups),
        Launch::Grid(width, height) => mugo_host::Launch::Draw { width, height },
        Launch::Points(_) => return None,
    };
    let mut work = Work::new(case.file(), launch);
    work.slots = (0..case.memories.len()).map(|n| slot(case, n)).collect();
    work.presets = case.presets.clone();
    work.probes = case.program.live_out.iter().map(|c| (c, 0xbad)).collect();
    work.fuel = Some(case.fuel);
    Some(work)
}

fn slot(case: &Case, n: usize) -> Slot {
    let memory = &case.memories[n];
    let contents = Contents::Words(memory.words.clone());
    let bound = if memory.writable {
        Memory::output(contents)
    } else {
        Memory::input(contents)
    };
    match memory.shape {
        None if memory.words.is_empty() => Slot::Empty,
        None => bound.into(),
        Some(shape) if case.is_tiled(n) => Slot::Picture(shape.format),
        Some(crate::Shape {
            width,
            height,
            format,
        }) => bound
            .image(Shape {
                width,
                height,
                format,
            })
            .into(),
    }
}

/// What a target gave for the case's [`work`]. Memory that is not read back counts as unchanged.
pub fn output(case: &Case, outcome: Outcome) -> Output {
    let slots = outcome.slots.into_iter().zip(&case.memories);
    Output {
        memories: slots
            .map(|(read, before)| read.unwrap_or_else(|| before.words.clone()))
            .collect(),
        probes: case.program.live_out.iter().zip(outcome.probes).collect(),
    }
}
