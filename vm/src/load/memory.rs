//! Memory operations as steps. [`Reach`] describes their inputs.

use super::Loader;
use super::graph::{Key, Value};
use crate::num::ONE;
use crate::plan::{Action, Input, Output, Reach, Row};
use mugo_isa::{Access, Axis, Component, Id, Op, Operand, Register, Select, Source, Space, Stage};

impl Loader<'_, '_> {
    pub(super) fn access(&mut self, access: &Access) {
        let is_pixel = self.verified.program().header().stage == Stage::Pixel;
        let (op, address) = match access.op {
            Op::Export if !is_pixel => (
                Op::ImageStore,
                [Axis::X, Axis::Y].map(|axis| Source::Id(Id::Global(axis)).into()),
            ),
            op => (op, access.address),
        };
        let [u, v, x, y, z, w] = self.operands(op, access, address);

        let number = Input::Literal;
        let (space, y) = match access.space {
            Space::Binding(index) => (index, y),
            Space::Table => (Reach::TABLE, y),
            Space::Scratch => (Reach::SCRATCH, y),
            Space::Lds => (Reach::LDS, y),
            Space::Registers { first, count } => {
                let first = Register::new(first)
                    .unwrap_or(Register::R0)
                    .channel(Component::X);
                (
                    Reach::REGISTERS,
                    number(u32::from(self.row_of(first).0) | (4 * u32::from(count)) << 16),
                )
            }
            _ => (Reach::GDS, y),
        };
        let (stride, offset) = (number(access.stride.into()), number(access.offset));
        let addressed = |word, x| [number(Reach::new(space, word).0), u, stride, offset, x, y];
        let needs_y = op == Op::CompareExchange || space == Reach::REGISTERS;
        let count = if needs_y { 6 } else { 4 + op.data().min(1) };
        let addressed_step = |loader: &mut Self, output, word, x| {
            let inputs = addressed(word, x);
            loader
                .out
                .step(Action::Op(op), output, &inputs[..count], None);
        };

        // Results wait in the first rows of the pool. Those may hold the operands, but each lane
        // reads all of its own before it writes.
        let results = Row(self.rows.first);
        let output = if op.results() > 0 {
            Output::Row(results)
        } else {
            Output::NONE
        };
        match op {
            Op::Load => {}
            Op::Store => {
                for (word, value) in [x, y, z, w].into_iter().enumerate() {
                    if access.data[word].is_some() {
                        addressed_step(self, output, word, value);
                    }
                }
            }
            _ if op.is_addressed() => addressed_step(self, output, 0, x),
            _ => {
                let x = if op == Op::Sample {
                    number(access.sampler.bits().into())
                } else {
                    x
                };
                let inputs = [number(space.into()), u, v, x, y, z, w];
                let count = if op.data() > 0 { 7 } else { 4 };
                self.out
                    .step(Action::Op(op), output, &inputs[..count], None);
            }
        }
        if op != Op::Load {
            (0..op.results() as u16).for_each(|n| self.rows.set(results.0 + n, true));
        }

        for (select, component) in access.select.into_iter().zip(Component::ALL) {
            let home = self.home(Key::channel(access.dest.channel(component)));
            match select {
                Select::Component(word) if op == Op::Load => {
                    addressed_step(self, home, word as usize, x)
                }
                Select::Component(n) => self.copy(Input::Row(Row(results.0 + n as u16)), home),
                Select::Zero => self.copy(number(0), home),
                Select::One => self.copy(number(ONE), home),
                Select::Keep => {}
            }
        }
        self.start_afresh();
    }

    /// Computes the address and the data, which may have modifiers or be ids, and says where they are.
    fn operands(&mut self, op: Op, access: &Access, address: [Operand; 2]) -> [Input; 6] {
        let mut values = [Value::NONE; 6];
        let [x, y, z, w] = access.data;
        let w = w.or(Some(Source::Literal(ONE).into()));
        let operands = [Some(address[0]), Some(address[1]), x, y, z, w];
        for (n, (value, operand)) in values.iter_mut().zip(operands).enumerate() {
            let operand = operand.unwrap_or(Operand::ZERO);
            *value = self.operand(&operand, &[Value::NONE; 5]);
            let needs_copy = match operand.source {
                // Each word is a step, and one could overwrite the index of the next.
                Source::Register(index) if op == Op::Load => {
                    let others = &access.select[index.component() as usize..];
                    let written = |select: &Select| *select != Select::Keep;
                    index.register() == access.dest
                        && others.iter().filter(|s| written(s)).count() > 1
                }
                // A step has no room for six literals.
                Source::Literal(_) => op == Op::ImageStore && n < 2,
                _ => false,
            };
            if needs_copy {
                *value = self.graph.claim(*value, false);
            }
            self.graph.keep(*value);
        }
        self.emit();
        values.map(|value| self.graph[value].place())
    }
}
