//! Memory operations as steps. [`Transfer`] describes them.

use super::Loader;
use super::chain::{Kernel, find};
use super::graph::{Key, Value};
use crate::arch::engine;
use crate::num::ONE;
use crate::plan::{Code, Form, Kind, Output, Row, Second, Transfer, space_code};
use mugo_isa::{Access, Axis, Component, Id, Op, Operand, Register, Select, Source, Space, Stage};

impl Loader<'_, '_> {
    #[inline(never)]
    pub(super) fn access(&mut self, access: &Access) {
        // A load goes straight to its destination, unless that may be among what it reads.
        let is_direct = access.op == Op::Load && !matches!(access.space, Space::Registers { .. });
        // Other results wait in the first rows of the pool. Those may hold the operands, but each
        // lane reads all of its own before it writes.
        let results = Row(self.rows.first);
        if access.op.is_addressed() {
            self.transfer(access, is_direct, results);
        } else {
            self.image(access, results);
        }
        for (n, &select) in access.select.iter().enumerate() {
            let value = match select {
                Select::Keep => continue,
                Select::Component(_) if is_direct => continue,
                Select::Component(n) => self.graph.leaf(results.0 + n as u16, false),
                Select::Zero => self.graph.literal(0),
                Select::One => self.graph.literal(ONE),
            };
            self.copy(value, self.destination(access, n));
        }
        self.start_afresh();
    }

    #[inline(never)]
    fn destination(&self, access: &Access, n: usize) -> Output {
        self.home(Key::channel(access.dest.channel(Component::from_index(n))))
    }

    /// An operand that will have a row once the graph is emitted.
    #[inline(never)]
    fn in_row(&mut self, operand: &Operand, needs_copy: bool) -> Value {
        let mut value = self.operand(operand);
        if needs_copy || self.graph[value].is_uniform() {
            value = self.graph.claim(value, false);
        }
        self.graph.keep(value);
        value
    }

    #[inline(always)]
    fn transfer(&mut self, access: &Access, is_direct: bool, results: Row) {
        let (op, index) = (access.op, &access.address[0]);
        // Words are loaded one after another, and one could overwrite the index of the next.
        let needs_copy = match index.source {
            Source::Register(index) if is_direct && index.register() == access.dest => {
                let later = &access.select[index.component() as usize + 1..];
                later.iter().any(|&select| select != Select::Keep)
            }
            _ => false,
        };
        let (index, mut data) = (self.in_row(index, needs_copy), [Value::NONE; 4]);
        for (value, operand) in data.iter_mut().zip(&access.data) {
            if let Some(operand) = operand {
                *value = self.in_row(operand, false);
            }
        }
        self.emit();
        self.give_up_accumulator();

        let row = |loader: &Self, value| Row(loader.graph[value].bits() as u16);
        let mut transfer = Transfer {
            index: row(self, index),
            space: space_code(access.space),
            count: 0,
            first: 0,
            stride: access.stride,
            offset: access.offset,
            rows: [results, row(self, data[0]), row(self, data[1]), results],
        };
        if let Space::Registers { first, count } = access.space {
            let first = Register::new(first).unwrap_or(Register::R0);
            transfer.rows[2] = self.row_of(first.channel(Component::X));
            transfer.rows[3] = Row(4 * u16::from(count));
        }
        let code = self.transfer_code(access);
        if !is_direct && op != Op::Store {
            self.rows.set(results.0, true);
            transfer.count = 1;
        } else {
            for (n, (select, data)) in access.select.iter().zip(data).enumerate() {
                let (word, row) = match select {
                    _ if data != Value::NONE => (n as u8, row(self, data)),
                    Select::Component(word) => {
                        (*word as u8, Row(self.destination(access, n).index()))
                    }
                    _ => continue,
                };
                let follows = word == transfer.first + transfer.count
                    && (!code.is_tuned() || row.0 == transfer.rows[0].0 + u16::from(transfer.count))
                    // Words that overlap those of another lane are stored one after another.
                    && (is_direct || u16::from(transfer.count) < access.stride / 4);
                if transfer.count > 0 && !(follows && access.space != Space::Scratch) {
                    self.write_transfer(&transfer, code, op);
                    transfer.count = 0;
                }
                transfer.first = word - transfer.count;
                transfer.rows[usize::from(transfer.count % 4)] = row;
                transfer.count += 1;
            }
        }
        if transfer.count > 0 {
            self.write_transfer(&transfer, code, op);
        }
    }

    /// An engine knows nothing of helpers, whose stores are dropped.
    #[inline(always)]
    fn transfer_code(&self, access: &Access) -> Code {
        let has_helpers = self.verified.facts.derivatives && access.space != Space::Scratch;
        let suits = engine::TRANSFERS
            && self.whole_waves
            && access.stride.is_multiple_of(4)
            && !matches!(access.space, Space::Registers { .. })
            && !(has_helpers && access.op == Op::Store);
        let kernel = || find(access.op.into(), Form::new(Kind::Memory, Second::Row));
        suits
            .then(kernel)
            .flatten()
            .map_or(Code::MEMORY, Kernel::code)
    }

    #[inline(never)]
    fn write_transfer(&mut self, transfer: &Transfer, code: Code, op: Op) {
        self.tick_if_due();
        self.clock.now += engine::cycles(4 + 3 * transfer.count);
        self.out.step(&transfer.words(code, op));
    }

    #[inline(never)]
    fn image(&mut self, access: &Access, results: Row) {
        use crate::plan::image_input::{ADDRESS, DATA, PACKED};

        let is_compute = self.verified.program().header().stage == Stage::Compute;
        let op = match access.op {
            Op::Export if is_compute => Op::ImageStore,
            op => op,
        };
        let mut inputs = [Value::NONE; PACKED + 1];
        inputs[0] = self.graph.literal(space_code(access.space).into());
        for (n, value) in inputs[..PACKED].iter_mut().enumerate().skip(ADDRESS) {
            let data = access.data.get(n.wrapping_sub(DATA));
            let default = Operand::from(match n {
                // A compute thread exports to its own place.
                1 | 2 if op != access.op => Source::Id(Id::Global([Axis::X, Axis::Y][n - ADDRESS])),
                DATA if op == Op::Sample => Source::Literal(access.sampler.bits().into()),
                _ => Source::Literal(if n == DATA + 3 { ONE } else { 0 }),
            });
            let operand = (access.sources().get(n - ADDRESS))
                .or(data.and_then(Option::as_ref))
                .unwrap_or(&default);
            // A step has room for four long literals.
            *value = match op {
                Op::ImageStore if n < DATA => self.in_row(operand, false),
                _ => self.operand(operand),
            };
            self.graph.keep(*value);
        }
        let mut count = DATA + 1;
        if op.data() > 0 {
            // The format is not known yet. It is nearly always bytes, and rows pack those fastest.
            let mut packed = self.graph.literal(0);
            for &component in inputs[DATA..PACKED].iter().rev() {
                packed = self.graph.binary(Op::PackUnorm8, component, packed);
            }
            (inputs[PACKED], count) = (self.graph.claim(packed, false), PACKED + 1);
            self.graph.keep(inputs[PACKED]);
        }
        self.emit();
        self.rows
            .set(results.0 + op.results().max(1) as u16 - 1, true);
        self.general(op.into(), Output::Row(results), &inputs[..count]);
    }
}
