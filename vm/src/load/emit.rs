//! Writes the graph out as steps, depth first.
//!
//! A step is held back until the next one is known. If only that one reads its result, the result
//! stays in the accumulator and needs no row.

use super::Loader;
use super::graph::{Key, NODES, Role, Value};
use super::lower::Results;
use crate::plan::{Action, Fetch, Input, Kernel, Output, Row, Second, Tuning, Uniform};
use crate::verify::Routine;
use mugo_isa::{Channel, Op};

/// A step that lacks only its output.
struct Held {
    value: Value,
    inputs: [Input; 3],
    input_count: usize,
    tuning: Option<Tuning>,
}

impl Loader<'_, '_> {
    /// Computes every value that is kept or stored, and makes every test and discard.
    pub(super) fn emit(&mut self) {
        for number in 0..self.graph.name_count {
            if let Some(stored) = self.graph.name(number).stored.some() {
                self.graph[stored].home = number;
                self.graph.keep(stored);
            }
        }
        // From here on `claimed` marks the roots. Readers come after what they read, so one pass
        // from the end counts the uses of all that the roots need.
        for value in (0..self.graph.node_count).map(Value) {
            self.graph[value].claimed = self.graph[value].uses > 0;
        }
        for value in (0..self.graph.node_count).rev().map(Value) {
            if self.graph[value].uses > 0 && self.graph[value].is_pending() {
                self.graph[value]
                    .inputs()
                    .for_each(|input| self.graph[input].uses += 1);
            }
        }

        let mut held = None;
        for root in (0..self.graph.node_count).map(Value) {
            if self.graph[root].claimed && self.graph[root].is_pending() {
                self.visit(root, &mut held);
            }
        }
        self.settle(held, false);

        // What could not go straight to its register goes there now that nothing reads those.
        for number in 0..self.graph.name_count {
            let name = *self.graph.name(number);
            let waiting = name
                .stored
                .some()
                .filter(|&value| self.graph[value].role == Role::Pooled);
            if let Some(value) = waiting {
                self.copy(self.graph[value].place(), self.home(name.key));
            }
        }
    }

    /// Forgets all values.
    pub(super) fn start_afresh(&mut self) {
        self.graph.clear();
        self.rows.free_all();
        self.uniforms.free_all();
    }

    /// Emits a full graph in the middle of a clause. Local values and the last bundle's results
    /// are carried into the next graph, in rows that stay taken until that has been emitted.
    pub(super) fn emit_and_carry(&mut self, previous: &mut Results) {
        self.graph.closing = true;
        for value in previous.iter_mut().filter(|value| **value != Value::NONE) {
            *value = self.graph.node(Action::Op(Op::Mov), &[*value], Some(false));
            self.graph.keep(*value);
        }
        let names = 0..self.graph.name_count;
        for number in names.clone() {
            let name = *self.graph.name(number);
            if name.visible != name.stored {
                self.graph.keep(name.visible);
            }
        }
        self.emit();

        // The old nodes and names can still be read, and the new ones never overtake them.
        self.start_afresh();
        for number in names {
            let name = *self.graph.name(number);
            let is_local = name.visible != name.stored;
            let row = if is_local {
                self.graph[name.visible].index
            } else {
                name.carried
            };
            if row != 0 {
                self.rows.set(row, true);
                let number = self.graph.find(name.key);
                self.graph.name(number).carried = row;
            }
        }
        let rows = previous.map(|value| self.graph[value].index);
        for (value, row) in previous.iter_mut().zip(rows) {
            if *value != Value::NONE {
                self.rows.set(row, true);
                *value = self.graph.leaf(row, false);
            }
        }
    }

    /// Emits a value after its inputs. Of those the uniform ones go first, so that they break no
    /// chain, and then the deepest, so that few results wait in rows.
    fn visit(&mut self, root: Value, held: &mut Option<Held>) {
        let mut path = [root; NODES];
        let mut depth = 0_usize;
        while let Some(&value) = path.get(depth) {
            let mut next: Option<Value> = None;
            for input in self.graph[value].inputs() {
                let node = &self.graph[input];
                let is_held = held.as_ref().is_some_and(|held| held.value == input);
                let first = next.is_none_or(|next| node.height > self.graph[next].height);
                if node.is_pending() && !is_held && first {
                    next = Some(input);
                }
            }
            if let Some((input, place)) = next.zip(path.get_mut(depth + 1)) {
                *place = input;
                depth += 1;
            } else {
                self.issue(value, held);
                depth = depth.wrapping_sub(1);
            }
        }
    }

    /// Writes the step that is held, and holds the one for `value`.
    fn issue(&mut self, value: Value, held: &mut Option<Held>) {
        let leaves_row = |held: &&Held| held.tuning.is_some_and(|tuning| tuning.kernel.gives_row());
        let in_accumulator = held
            .as_ref()
            .filter(leaves_row)
            .map_or(Value::NONE, |held| held.value);
        let tuning = self.tune(value, in_accumulator);

        let node = self.graph[value];
        let chained = tuning.is_some_and(|tuning| !tuning.fetch.load);
        let is_square = tuning.is_some_and(|tuning| tuning.kernel == Kernel::Square);
        let read_here = chained && node.inputs().any(|input| input == in_accumulator);
        let only_here = read_here && self.graph[in_accumulator].uses == 1 + u16::from(is_square);
        self.settle(held.take(), only_here);

        let (mut inputs, mut input_count) = ([Input::Literal(0); 3], 0);
        for (place, input) in inputs.iter_mut().zip(node.inputs()) {
            let input = &mut self.graph[input];
            *place = input.place();
            input_count += 1;
            input.uses = input.uses.saturating_sub(1);
            if input.uses == 0 && input.role == Role::Pooled {
                let pool = if input.is_uniform() {
                    &mut self.uniforms
                } else {
                    &mut self.rows
                };
                pool.set(input.index, false);
            }
        }
        *held = Some(Held {
            value,
            inputs,
            input_count,
            tuning,
        });
    }

    /// Gives the held step its output, and writes it.
    fn settle(&mut self, held: Option<Held>, only_accumulator: bool) {
        let Some(held) = held else { return };
        let node = self.graph[held.value];
        // It can go straight to its register unless the old value there is still to be read.
        let home = (node.home != u8::MAX).then(|| *self.graph.name(node.home));
        let home = home.filter(|name| {
            name.entry
                .some()
                .is_none_or(|old| self.graph[old].uses == 0)
        });
        let (role, output) = match (node.role, home) {
            (Role::Test, _) => (Role::Placed, Output::Test),
            (Role::Discard, _) => (Role::Placed, Output::Discard),
            (_, Some(name)) => (Role::Placed, self.home(name.key)),
            _ if only_accumulator => (Role::Placed, Output::Row(Row::ACCUMULATOR)),
            _ if node.is_uniform() => {
                (Role::Pooled, Output::Uniform(Uniform(self.uniforms.take())))
            }
            _ => (Role::Pooled, Output::Row(Row(self.rows.take()))),
        };
        self.graph[held.value].role = role;
        if let Output::Row(Row(index))
        | Output::Masked(Row(index))
        | Output::Uniform(Uniform(index)) = output
        {
            self.graph[held.value].index = index;
        }
        let inputs = held.inputs.get(..held.input_count).unwrap_or_default();
        self.out.step(node.action, output, inputs, held.tuning);
    }

    /// Finds the kernel for a node, with its operands in the order that loads the least.
    fn tune(&self, value: Value, in_accumulator: Value) -> Option<Tuning> {
        let node = &self.graph[value];
        let Action::Op(op) = node.action else {
            return None;
        };
        let mut inputs = node.inputs();
        let (a, b) = (inputs.next()?, inputs.next());
        if op == Op::Mov && !node.is_uniform() {
            return Some(Self::tune_copy(self.graph[a].place(), a == in_accumulator));
        }
        let prefer_swap = b == Some(in_accumulator) && a != in_accumulator;
        [prefer_swap, !prefer_swap].into_iter().find_map(|swapped| {
            let (first, other) = if swapped { (b?, Some(a)) } else { (a, b) };
            let other_place = other.map(|other| self.graph[other].place());
            let mut second = other_place.map_or(Second::None, Second::of);
            let kernel = match (node.role, self.graph[first].place()) {
                (Role::Discard, _) | (_, Input::Literal(_)) => None,
                (role, Input::Uniform(_)) if node.is_uniform() => {
                    Kernel::for_scalar(op, swapped, role == Role::Test)
                }
                (_, Input::Uniform(_)) => None,
                (Role::Test, _) => Kernel::for_test(op, swapped),
                _ if op == Op::Mul && other == Some(first) => {
                    second = Second::None;
                    Some(Kernel::Square)
                }
                _ => Kernel::for_row(
                    op,
                    swapped,
                    other.and_then(|other| self.graph[other].literal()),
                ),
            }?;
            let load = first != in_accumulator && !node.is_uniform();
            Some(Tuning {
                kernel,
                fetch: Fetch { load, second },
                swapped,
            })
        })
    }

    fn tune_copy(from: Input, in_accumulator: bool) -> Tuning {
        let (kernel, load, second) = match from {
            Input::Row(_) => (Kernel::Pass, !in_accumulator, Second::None),
            _ => (Kernel::Broadcast, false, Second::of(from)),
        };
        Tuning {
            kernel,
            fetch: Fetch { load, second },
            swapped: kernel == Kernel::Broadcast,
        }
    }

    /// Writes a copy, outside the graph.
    pub(super) fn copy(&mut self, from: Input, to: Output) {
        let tuning = (!matches!(to, Output::Uniform(_))).then(|| Self::tune_copy(from, false));
        self.out.step(Action::Op(Op::Mov), to, &[from], tuning);
    }

    pub(super) fn row_of(&self, channel: Channel) -> Row {
        Row(Row::FIRST_REGISTER.0 + self.verified.registers.rows.rank(channel) as u16)
    }

    /// How to write a register from here. Idle lanes are spared only if they may need its value.
    pub(super) fn home(&self, key: Key) -> Output {
        let channel = match key.split() {
            Ok(channel) => channel,
            Err(uniform) => return Output::Uniform(uniform),
        };
        let outlives = self.verified.registers.outlive.contains(channel);
        let masked = match (self.routine, self.constructs.depth) {
            (Routine::Main, 0) => outlives && self.verified.facts.early_exits,
            (Routine::Main, 1) => outlives,
            _ => true,
        };
        let row = self.row_of(channel);
        if masked {
            Output::Masked(row)
        } else {
            Output::Row(row)
        }
    }
}
