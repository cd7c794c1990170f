//! Splits an ALU clause that reaches memory, waits at a barrier or is too long.
//!
//! What a bundle reads from memory is loaded before it, and so are its LDS operations run, since
//! they change no register. What it writes to indexed registers is stored after it. So all its
//! reads still come before all its writes. `PV`, `PS` and local writes die with their clause; those
//! that are wanted after a cut are moved to `X` registers before it.

mod memory;

use super::queue::Queue;
use super::{Code, Machine};
use crate::build::Instruction;
use crate::limits::CLAUSE_OPS;
use crate::text::error::{Result, Span};
use crate::text::listing::{Action, Bundle, Late, Line};
use crate::{Access, AluOp, Channel, ChannelSet, Component, Control, Dest, Op, Operand};
use crate::{Slot, Source, When};
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{format, vec, vec::Vec};
use core::mem::take;

/// Adds the bundles to `code`, as one clause if they can be.
pub fn clause(bundles: &[Bundle], machine: &mut Machine, code: &mut Code) -> Result<()> {
    let lines = || bundles.iter().flat_map(|bundle| &bundle.lines);
    let is_plain = |line: &Line| {
        matches!(line.action, Action::Compute) && !line.indexed_dest && line.late == [None; 3]
    };
    if lines().count() <= CLAUSE_OPS && lines().all(is_plain) {
        let ops =
            |lines: &[Line]| Some((lines.iter().map(|line| line.op).collect(), span_of(lines)?));
        code.clause(
            Instruction::Alu,
            bundles
                .iter()
                .filter_map(|bundle| ops(&bundle.lines))
                .collect(),
        );
        return Ok(());
    }
    let mut splitter = Splitter {
        machine,
        code,
        queues: [0, 1].map(|index| Queue::new(index, bundles)),
        segment: Vec::new(),
        segment_ops: 0,
        accesses: Vec::new(),
        stores: Vec::new(),
        local: BTreeSet::new(),
        moved: BTreeMap::new(),
        previous: [None; 5],
        loaded: Vec::new(),
        held: Vec::new(),
    };
    for (bundle, wanted) in bundles.iter().zip(wanted_channels(bundles)) {
        splitter.bundle(bundle, &wanted)?;
    }
    splitter.finish();
    Ok(())
}

fn span_of(lines: &[Line]) -> Option<Span> {
    Some(Span::new(
        lines.first()?.span.range().start,
        lines.last()?.span.range().end,
    ))
}

/// For each bundle, the channels whose value before it is read by it or by a later one.
fn wanted_channels(bundles: &[Bundle]) -> Vec<ChannelSet> {
    let mut wanted = ChannelSet::new();
    let mut sets = Vec::with_capacity(bundles.len());
    for Bundle { lines, .. } in bundles.iter().rev() {
        for line in lines
            .iter()
            .filter(|line| line.op.when == When::Always && !line.indexed_dest)
        {
            line.op
                .dest
                .channel()
                .inspect(|&channel| wanted.remove(channel));
        }
        for operand in lines.iter().flat_map(|line| line.op.operands) {
            if let Source::Register(channel) = operand.source {
                wanted.insert(channel);
            }
        }
        sets.push(wanted.clone());
    }
    sets.reverse();
    sets
}

/// An operation in the slot of the channel that it writes.
fn write(channel: Channel, op: Op, sources: &[Operand]) -> AluOp {
    AluOp::new(
        Slot::ALL[channel.component() as usize],
        op,
        Dest::Register(channel),
        sources,
    )
}

struct Splitter<'a> {
    machine: &'a mut Machine,
    code: &'a mut Code,
    queues: [Queue; 2],
    /// The ALU clause that is being filled.
    segment: Vec<(Vec<AluOp>, Span)>,
    segment_ops: usize,
    /// The memory clause that is being filled. It or `segment` is empty.
    accesses: Vec<(Access, Span)>,
    /// The indexed writes of the last bundle, which wait for the cut after it.
    stores: Vec<(Access, Span)>,
    /// The channels that hold a local write of this segment.
    local: BTreeSet<Channel>,
    /// Where the local writes of earlier segments are now.
    moved: BTreeMap<Channel, Channel>,
    /// Where each slot's last result is, if there has been a cut since.
    previous: [Option<Channel>; 5],
    /// The indexed operands of this bundle.
    loaded: Vec<(Late, Channel)>,
    /// Spare channels that this bundle is the last to use.
    held: Vec<Channel>,
}

impl Splitter<'_> {
    fn bundle(&mut self, bundle: &Bundle, wanted: &ChannelSet) -> Result<()> {
        let lines = &bundle.lines;
        let Some(span) = span_of(lines) else {
            return Ok(());
        };
        let spare = &mut self.machine.spare;
        self.moved.retain(|&channel, &mut place| {
            wanted.contains(channel) || {
                spare.release(place);
                false
            }
        });
        let moves_address = lines.iter().any(|line| line.op.op == Op::Mova);
        let needs_cut = |line: &Line| {
            let loads = line
                .late
                .iter()
                .flatten()
                .any(|late| !matches!(late, Late::Queue { .. }));
            let saves_index = line.indexed_dest && (moves_address || line.op.when != When::Always);
            loads || saves_index || !matches!(line.action, Action::Compute)
        };
        // The next cut may have to move each of this bundle's results and each local write.
        let full = self.segment_ops + 3 * lines.len() + self.local.len() > CLAUSE_OPS;
        if full || !self.stores.is_empty() || lines.iter().any(needs_cut) {
            self.cut(lines, wanted, span)?;
        }

        let resolved = lines.iter().map(|line| self.resolve(line));
        let resolved = resolved.collect::<Result<Vec<_>>>()?;
        let mut ops = Vec::new();
        for (line, mut op) in lines.iter().zip(resolved) {
            if let Action::Share(share) = line.action {
                self.share(share, &mut op, bundle.number, line.span)?;
            }
            if line.result_in(op.slot) {
                self.destination(line, &mut op, moves_address)?;
                ops.push(op);
            }
        }
        if let Some(line) = lines
            .iter()
            .find(|line| matches!(line.action, Action::Barrier))
        {
            self.flush();
            self.code.control(Control::Barrier, line.span);
        }
        self.push_bundle(ops, span);

        self.previous = [None; 5];
        self.loaded.clear();
        let popped = self.queues.iter_mut().flat_map(Queue::settle);
        for channel in self.held.drain(..).chain(popped) {
            self.machine.spare.release(channel);
        }
        Ok(())
    }

    /// Ends the segment, having saved what `next` and the bundles after it read.
    fn cut(&mut self, next: &[Line], wanted: &ChannelSet, span: Span) -> Result<()> {
        let mut saves = Vec::new();
        for channel in take(&mut self.local)
            .into_iter()
            .filter(|&channel| wanted.contains(channel))
        {
            let place = self.machine.spare.take(Some(channel.component()), span)?;
            self.moved.insert(channel, place);
            saves.push(write(place, Op::Mov, &[Source::Register(channel).into()]));
        }
        let last = self
            .segment
            .last()
            .map(|(ops, _)| ops.clone())
            .unwrap_or_default();
        let mut results = Vec::new();
        for op in last {
            let result = Source::Previous(op.slot);
            if !next
                .iter()
                .flat_map(|line| line.op.operands)
                .any(|operand| operand.source == result)
            {
                continue;
            }
            let kept = match op.dest {
                Dest::Register(channel) if self.stores.is_empty() => Some(channel),
                Dest::Local(channel) => self.moved.get(&channel).copied(),
                _ => None,
            };
            self.previous[op.slot as usize] =
                Some(match kept.filter(|_| op.when == When::Always) {
                    Some(channel) => channel,
                    None => {
                        let place =
                            self.hold(Component::ALL.get(op.slot as usize).copied(), span)?;
                        results.push(AluOp {
                            slot: op.slot,
                            ..write(place, Op::Mov, &[result.into()])
                        });
                        place
                    }
                });
        }
        self.push_bundle(results, span);
        saves
            .into_iter()
            .for_each(|save| self.push_bundle(vec![save], span));
        self.end_segment();
        Ok(())
    }

    fn end_segment(&mut self) {
        self.code.clause(Instruction::Alu, take(&mut self.segment));
        self.segment_ops = 0;
        for (store, span) in take(&mut self.stores) {
            for operand in [Some(store.address[0]), store.data[0]]
                .into_iter()
                .flatten()
            {
                if let Source::Register(channel) = operand.source {
                    self.machine.spare.release(channel);
                }
            }
            self.accesses.push((store, span));
        }
    }

    fn flush(&mut self) {
        self.code.clause(Instruction::Alu, take(&mut self.segment));
        self.segment_ops = 0;
        self.code.memory(&take(&mut self.accesses));
    }

    fn push_bundle(&mut self, ops: Vec<AluOp>, span: Span) {
        if !ops.is_empty() {
            self.code.memory(&take(&mut self.accesses));
            self.segment_ops += ops.len();
            self.segment.push((ops, span));
        }
    }

    /// Adds an access that comes before the bundle, so after its cut.
    fn push_access(&mut self, access: Access, span: Span) {
        if !self.segment.is_empty() {
            self.flush();
        }
        self.accesses.push((access, span));
    }

    fn hold(&mut self, component: Option<Component>, span: Span) -> Result<Channel> {
        let channel = self.machine.spare.take(component, span)?;
        self.held.push(channel);
        Ok(channel)
    }

    /// The line's operation, reading each value from where it is now.
    fn resolve(&mut self, line: &Line) -> Result<AluOp> {
        let mut op = line.op;
        for ((operand, late), span) in op
            .operands
            .iter_mut()
            .zip(line.late)
            .zip(line.operand_spans)
        {
            let place = match (late, operand.source) {
                (Some(late), _) => Some(self.load(late, span)?),
                (_, Source::Register(channel)) => self.moved.get(&channel).copied(),
                (_, Source::Previous(slot)) => self.previous[slot as usize],
                _ => None,
            };
            operand.source = place.map_or(operand.source, Source::Register);
        }
        Ok(op)
    }

    fn destination(&mut self, line: &Line, op: &mut AluOp, moves_address: bool) -> Result<()> {
        let (Some(channel), span) = (op.dest.channel(), line.span) else {
            return Ok(());
        };
        if line.indexed_dest {
            let mut store = self.indexed(Op::Store, channel, span)?;
            store.address[0] = Source::Register(Channel::ADDRESS).into();
            if moves_address || op.when != When::Always {
                let place = self.machine.spare.take(None, span)?;
                store.address[0] = self.guard(store.address[0], op.when, place, span);
            }
            let value = self.machine.spare.take(Some(channel.component()), span)?;
            op.dest = Dest::Register(value);
            store.data[0] = Some(Source::Register(value).into());
            self.stores.push((store, span));
            return Ok(());
        }
        match (op.dest, op.when, self.moved.get(&channel).copied()) {
            (Dest::Local(_), When::Set | When::Clear, Some(place)) => {
                op.dest = Dest::Register(place)
            }
            (_, When::Set | When::Clear, Some(_)) => {
                let fault = span.fault(format!("this predicated write to {channel} follows a local one, in a clause that must be split"));
                return Err(fault.help("use different registers for the two"));
            }
            (Dest::Local(_), ..) => _ = self.local.insert(channel),
            (_, When::Always, _) => _ = self.local.remove(&channel),
            _ => {}
        }
        if op.when == When::Always {
            self.held.extend(self.moved.remove(&channel));
        }
        Ok(())
    }

    fn finish(mut self) {
        self.end_segment();
        self.flush();
        let queued = self.queues.iter_mut().flat_map(Queue::leftovers);
        for channel in self.moved.into_values().chain(queued) {
            self.machine.spare.release(channel);
        }
    }
}
