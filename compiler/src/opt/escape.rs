//! Passes each value that is used after its region has ended through a variable.

use super::Context;
use crate::ir::{Opcode, Place, Region, Shader, Stmt, Value};
use std::mem::take;

pub(super) fn run(shader: &mut Shader, _: &mut Context) -> bool {
    let mut body = take(&mut shader.body);
    let mut escapes = Escapes {
        states: vec![State::NotReached; shader.values()],
        places: vec![None; shader.values()],
        shader,
    };
    escapes.read_from_variables(&mut body);
    let any = escapes.places.iter().any(Option::is_some);
    if any {
        escapes.write_to_variables(&mut body);
    }
    shader.body = body;
    any
}

#[derive(Clone, Copy)]
enum State {
    NotReached,
    Visible,
    /// Its region has ended.
    Gone,
}

struct Escapes<'a> {
    shader: &'a mut Shader,
    states: Vec<State>,
    /// Where each value is kept beyond the end of its region.
    places: Vec<Option<Place>>,
}

impl Escapes<'_> {
    fn read_from_variables(&mut self, region: &mut Region) {
        let capacity = region.stmts.len();
        for mut stmt in std::mem::replace(&mut region.stmts, Vec::with_capacity(capacity)) {
            match &mut stmt {
                Stmt::Do(value) => {
                    for n in 0..self.shader[*value].args.len() {
                        let arg = self.reach(self.shader[*value].args[n], &mut region.stmts);
                        self.shader[*value].args[n] = arg;
                    }
                    self.states[value.index()] = State::Visible;
                }
                Stmt::If(branch) => {
                    branch.condition = self.reach(branch.condition, &mut region.stmts)
                }
                _ => {}
            }
            for inner in stmt.regions_mut() {
                self.read_from_variables(inner);
            }
            region.stmts.push(stmt);
        }
        for value in region.stmts.iter().flat_map(Stmt::results) {
            if let Some(state) = self.states.get_mut(value.index()) {
                *state = State::Gone;
            }
        }
    }

    fn reach(&mut self, value: Value, stmts: &mut Vec<Stmt>) -> Value {
        match self.states[value.index()] {
            State::Gone => {}
            // Only code that no lane comes to can use a value whose definition has been dropped.
            State::NotReached if !self.shader[value].opcode.is_leaf() => {
                return self.shader.undefined();
            }
            _ => return value,
        }
        let place = *self.places[value.index()].get_or_insert_with(|| Place {
            variable: self.shader.variable(1),
            word: 0,
        });
        self.shader.push(stmts, Opcode::Get(place), &[])
    }

    fn write_to_variables(&mut self, region: &mut Region) {
        for mut stmt in take(&mut region.stmts) {
            for inner in stmt.regions_mut() {
                self.write_to_variables(inner);
            }
            let value = stmt.results().first().copied();
            region.stmts.push(stmt);
            if let Some(value) = value
                && let Some(&Some(place)) = self.places.get(value.index())
            {
                self.shader
                    .push(&mut region.stmts, Opcode::Set(place), &[value]);
            }
        }
    }
}
