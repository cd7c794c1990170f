//! The pixel stage, which is run over a small grid whose places hold fragments from anywhere.

use super::ports::{Program, Records, clauses};
use crate::Error;
use mugo_compiler::internal::interface::{self, IS_FRONT, PRIMITIVE};
use mugo_isa::build::Instruction;
use mugo_isa::{Access, AluOp, Axis, BindingKind, Channel, Component, Control, Dest, Id, Kind};
use mugo_isa::{Op, Operand, Register, Select, Slot, Space, Target};
use mugo_pipeline::internal::draw::{BATCH, Detail, GRID_WIDTH, Input, Port, Source};
use std::collections::BTreeSet;

/// The channel that gets the depth, `R0.z`.
const DEPTH_CHANNEL: usize = 2;

/// Gives the stage its ports, and gives the values that each fragment needs. `flat` has a bit for
/// each word of a vertex that the graph wants flat.
pub(super) fn tie(
    program: &mut Program,
    flat: u128,
    detail: &mut Detail,
) -> Result<Vec<Input>, Error> {
    check(program)?;
    let colours = colours(program)?;
    program.bind(Port::Colours, colours);
    detail.needs_quads = program
        .operations()
        .any(|it| it.op.kind() == Kind::Derivative);

    let loaded = program.binding_called(interface::INPUTS);
    let channels = channels(program, loaded.map(Space::Binding), detail)?;
    let interface = program.interface.clone().unwrap_or_default();
    let inputs = channels
        .iter()
        .map(|&it| input(it, flat | interface.flat, interface.linear));

    let spare = spare_register(program)?;
    let [number, is_live] = [Component::X, Component::Y].map(|it| spare.channel(it));
    let mut port = |port| {
        Ok::<_, Error>(Records {
            space: program.add(port, BindingKind::Buffer { writable: false })?,
            index: mugo_isa::Source::Register(number).into(),
            words: 1,
        })
    };
    let (fragments, values) = (port(Port::Fragments)?, port(Port::Inputs)?);
    let load = |to: Channel, channel: usize| match channel {
        DEPTH_CHANNEL => fragments.load(to, BATCH),
        _ => values.load(to, BATCH * channels.range(..channel).count()),
    };
    let mark = may_discard(program)
        .then(|| program.add(Port::Marks, BindingKind::Export(Target::Parameter)));
    let mark = mark.transpose()?.map(|marks| {
        let mut mark = Access::new(Op::Export, marks);
        mark.data[0] = Some(mugo_isa::Source::Literal(1).into());
        mark
    });
    program.rewrite(|access| match access.space {
        Space::Binding(index) if Some(index) == loaded => asked(access)
            .map(|(to, channel)| load(to, channel))
            .collect(),
        Space::Binding(index) if index == colours => [access].into_iter().chain(mark).collect(),
        _ => vec![access],
    });
    loaded.into_iter().for_each(|index| program.keep(index));
    program.begin_with(|live| {
        let wanted = live
            .iter()
            .filter(|it| it.index() < usize::from(detail.vertex_words));
        let loads = wanted.map(|channel| load(channel, channel.index()));
        let loads = clauses(loads.chain([fragments.load(is_live, 0)]));
        [
            vec![find(number, detail.needs_quads)],
            loads,
            stop_unless(is_live, detail.needs_quads),
        ]
        .concat()
    });
    Ok(inputs.collect())
}

/// The channel that a load from the compiler's inputs writes, and the one that it asks for, in pairs.
fn asked(load: Access) -> impl Iterator<Item = (Channel, usize)> {
    let pairs = Component::ALL.into_iter().zip(load.select);
    pairs.filter_map(move |(to, select)| match select {
        Select::Component(from) => Some((
            load.dest.channel(to),
            load.offset as usize / 4 + from as usize,
        )),
        _ => None,
    })
}

/// From a lane's place in the grid to the number of its fragment. The engines have kernels for all
/// of these operations.
fn find(number: Channel, is_by_quads: bool) -> Instruction {
    use mugo_isa::Source::{Id as Thread, Literal, Previous, Register};
    let [x, y] = [Axis::X, Axis::Y].map(|axis| Thread(Id::Global(axis)));
    let (last, sum) = (Previous(Slot::X), Register(number));
    let (row, even) = (Literal(GRID_WIDTH.ilog2()), Literal(!1));
    // Each has its operation, its operands, and whether its result is kept as the sum.
    let steps: &[_] = match is_by_quads {
        false => &[(Op::Shl, [y, row], false), (Op::AddInt, [last, x], true)],
        true => &[
            (Op::And, [y, even], false),
            (Op::Shl, [last, row], false),
            (Op::AddInt, [last, x], true),
            (Op::And, [x, even], false),
            (Op::AddInt, [last, sum], true),
            (Op::And, [y, Literal(1)], false),
            (Op::Shl, [last, Literal(1)], false),
            (Op::AddInt, [last, sum], true),
        ],
    };
    let bundle = |&(op, sources, is_kept): &(Op, [mugo_isa::Source; 2], bool)| {
        let dest = if is_kept {
            Dest::Register(number)
        } else {
            Dest::None
        };
        vec![AluOp::new(Slot::X, op, dest, &sources.map(Operand::from))]
    };
    Instruction::Alu(steps.iter().map(bundle).collect())
}

/// A place with no fragment to draw stops here, or goes on as a helper for derivatives.
fn stop_unless(is_live: Channel, needs_helpers: bool) -> Vec<Instruction> {
    let operands = [mugo_isa::Source::Register(is_live).into(), Operand::ZERO];
    let operation = |op| AluOp::new(Slot::X, op, Dest::None, &operands);
    if needs_helpers {
        return vec![Instruction::Alu(vec![vec![operation(Op::KillEqInt)]])];
    }
    let mut test = operation(Op::PredNeInt);
    test.update_test = true;
    vec![
        Instruction::Alu(vec![vec![test]]),
        Instruction::Control(Control::Keep),
    ]
}

/// Refuses what could tell which fragments share a wave, or in which order they come. Both depend
/// on the height of the bands, which differs from board to board.
fn check(program: &Program) -> Result<(), Error> {
    const WHY: &str = "which fragments are shaded together, and in which order, differs from one board to the next";
    let is_across = |it: &AluOp| {
        matches!(
            it.op.kind(),
            Kind::Wave | Kind::WaveReduce(_) | Kind::WavePrefix(_)
        )
    };
    let reads = |id| program.sources().any(|it| it == mugo_isa::Source::Id(id));
    if program.operations().any(is_across) || reads(Id::Lane) {
        return Err(program.refusal("works across a wave", WHY));
    } else if program.is_listing() && [Axis::X, Axis::Y].map(Id::Global).into_iter().any(reads) {
        return Err(program.refusal("reads `global_id`", "the pixel's centre is in `R0.xy`"));
    }
    let is_shared = |it: &&Access| it.space == Space::Gds || program.binding(it.space).is_some();
    let writes = program
        .accesses()
        .filter(|it| it.op.data() > 0 && it.op != Op::Export);
    for write in writes.filter(is_shared) {
        // Any order of one such operation gives the same.
        let is_alike = |it: &Access| it.op == write.op && it.select == [Select::Keep; 4];
        let mut others = program
            .accesses()
            .filter(|it| it.space == write.space && it.op != Op::BufferSize);
        if !matches!(write.op.kind(), Kind::Atomic(_)) || !others.all(is_alike) {
            let name = program.binding(write.space).map_or("gds", |it| &it.name);
            let help = format!(
                "{WHY}; it may use one kind of atomic on a buffer, if it reads neither that nor the results"
            );
            return Err(program.refusal(&format!("writes to `{name}`"), &help));
        }
    }
    Ok(())
}

/// The binding of its one target.
fn colours(program: &Program) -> Result<u8, Error> {
    let mut found = None;
    for export in program.accesses().filter(|it| it.op == Op::Export) {
        match (
            export.space,
            program.binding(export.space).map(|it| (it.kind, it.number)),
        ) {
            (Space::Binding(index), Some((BindingKind::Export(Target::Colour), 0))) => {
                found = Some(index)
            }
            _ => {
                return Err(program.refusal(
                    "has an output besides that at location 0",
                    "a drawing has one target",
                ));
            }
        }
    }
    found.ok_or_else(|| program.refusal("has no output at location 0", ""))
}

/// Those that need a value in each fragment: `R0`, a vertex's parameters, and the two after those.
fn channels(
    program: &Program,
    loaded: Option<Space>,
    detail: &Detail,
) -> Result<BTreeSet<usize>, Error> {
    let words = usize::from(detail.vertex_words);
    let live = program.variants.iter().flat_map(|it| it.live_in.iter());
    let mut channels: BTreeSet<_> = live.map(Channel::index).filter(|&it| it < words).collect();
    let loads = program.accesses().filter(|it| Some(it.space) == loaded);
    channels.extend(
        loads
            .flat_map(|&load| asked(load))
            .map(|(_, channel)| channel),
    );
    channels.remove(&DEPTH_CHANNEL);
    match channels.range(words..IS_FRONT as usize).next() {
        Some(word) => {
            let what = format!(
                "reads location {}, which the stage before does not export",
                word / 4 - 1
            );
            Err(program.refusal(&what, ""))
        }
        None => Ok(channels),
    }
}

fn input(channel: usize, flat: u128, linear: u128) -> Input {
    let (source, word) = match channel as u32 {
        0 => (Source::X, 0),
        1 => (Source::Y, 0),
        3 => (Source::InverseW, 0),
        IS_FRONT => (Source::IsFront, 0),
        PRIMITIVE.. => (Source::Primitive, 0),
        word if flat >> word & 1 == 1 => (Source::Flat, word as u8),
        word if linear >> word & 1 == 1 => (Source::Linear, word as u8),
        word => (Source::Smooth, word as u8),
    };
    Input { source, word }
}

/// Whether a lane may end without its export. Compiled code has that last, outside any construct.
fn may_discard(program: &Program) -> bool {
    let branches =
        |it: &Instruction| matches!(it, Instruction::Control(control) if *control != Control::End);
    program
        .operations()
        .any(|it| matches!(it.op.kind(), Kind::Kill(_)))
        || program.is_listing() && program.instructions().any(branches)
}

fn spare_register(program: &Program) -> Result<Register, Error> {
    let read = program.sources().filter_map(|source| match source {
        mugo_isa::Source::Register(channel) => Some(channel),
        _ => None,
    });
    let written = program.operations().filter_map(|it| it.dest.channel());
    let mut used: Vec<_> = read.chain(written).map(Channel::register).collect();
    used.extend(program.accesses().map(|it| it.dest));
    let mut all = (Register::X0.number()..Register::COUNT)
        .rev()
        .filter_map(Register::new);
    (all.find(|register| !used.contains(register)))
        .ok_or_else(|| program.refusal("leaves no `X` register free", ""))
}
