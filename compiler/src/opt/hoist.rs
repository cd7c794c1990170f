//! Moves what is the same in every pass of a loop to just before the loop.

use super::Context;
use crate::ir::{Region, Shader, Stmt};
use std::mem::take;

pub(super) fn run(shader: &mut Shader, _: &mut Context) -> bool {
    let mut body = take(&mut shader.body);
    let levels = vec![0; shader.values()];
    let mut hoister = Hoister {
        shader,
        levels,
        hoisted: Vec::new(),
        changed: false,
    };
    hoister.region(&mut body, 0);
    let changed = hoister.changed;
    shader.body = body;
    changed
}

struct Hoister<'a> {
    shader: &'a Shader,
    /// How many loops stand around each value.
    levels: Vec<usize>,
    /// What goes before each of the open loops.
    hoisted: Vec<Vec<Stmt>>,
    changed: bool,
}

impl Hoister<'_> {
    /// Nothing moves further out than `floor` loops.
    fn region(&mut self, region: &mut Region, floor: usize) {
        let here = self.hoisted.len();
        for mut stmt in take(&mut region.stmts) {
            let mut level = here;
            match &mut stmt {
                Stmt::Do(value) if self.shader[*value].opcode.is_pure() => {
                    let args = self.shader[*value].args.iter();
                    level = args
                        .map(|arg| self.levels[arg.index()])
                        .fold(floor, usize::max);
                }
                Stmt::Loop(repeat) => {
                    repeat
                        .params
                        .iter()
                        .for_each(|param| self.levels[param.index()] = here + 1);
                    self.hoisted.push(Vec::new());
                    self.region(&mut repeat.body, floor);
                    region.stmts.extend(self.hoisted.pop().unwrap_or_default());
                }
                other => {
                    // A lane takes an arm that breaks once at most, so there is nothing to gain.
                    for arm in other.regions_mut() {
                        self.region(arm, if arm.end.yields() { floor } else { here });
                    }
                }
            }
            stmt.results()
                .iter()
                .for_each(|result| self.levels[result.index()] = level);
            self.changed |= level < here;
            self.hoisted
                .get_mut(level)
                .unwrap_or(&mut region.stmts)
                .push(stmt);
        }
    }
}
