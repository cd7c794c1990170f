//! Moves what only one arm of an `if` needs into that arm, so that a wave can skip it.

use super::Context;
use crate::ir::{Region, Shader, Stmt, Value};
use std::mem::take;

pub(super) fn run(shader: &mut Shader, _: &mut Context) -> bool {
    let mut body = take(&mut shader.body);
    let needed_in = vec![None; shader.values()];
    let mut sinker = Sinker {
        shader,
        regions: Vec::new(),
        needed_in,
    };
    sinker.choose(&mut body, 0, false);
    place(&mut body, &mut sinker.regions.into_iter());
    shader.body = body;
    true
}

/// Regions are numbered as a walk from the end meets them, so each comes after those around it.
struct Place {
    parent: usize,
    is_loop: bool,
    /// What moves to its top, last first.
    sunk: Vec<Stmt>,
}

struct Sinker<'a> {
    shader: &'a Shader,
    regions: Vec<Place>,
    /// For each value, the innermost region that holds all its uses.
    needed_in: Vec<Option<usize>>,
}

impl Sinker<'_> {
    fn choose(&mut self, region: &mut Region, parent: usize, is_loop: bool) {
        let here = self.regions.len();
        self.regions.push(Place {
            parent,
            is_loop,
            sunk: Vec::new(),
        });
        self.note_uses(region.end.values(), here);
        for mut stmt in take(&mut region.stmts).into_iter().rev() {
            let mut target = here;
            if let Stmt::Do(value) = stmt {
                if self.shader[value].opcode.is_pure() {
                    target = self.target(value, here);
                }
                self.note_uses(&self.shader[value].args, target);
            }
            let is_loop = matches!(stmt, Stmt::Loop(_));
            for inner in stmt.regions_mut() {
                self.choose(inner, here, is_loop);
            }
            self.note_uses(stmt.inputs(), here);
            match target == here {
                true => region.stmts.push(stmt),
                false => self.regions[target].sunk.push(stmt),
            }
        }
        region.stmts.reverse();
    }

    /// The innermost region that holds all uses of a value from `home`, and is in no further loop.
    fn target(&self, value: Value, home: usize) -> usize {
        let mut target = self.needed_in[value.index()].unwrap_or(home);
        let mut region = target;
        while region != home {
            let Place {
                parent, is_loop, ..
            } = self.regions[region];
            if is_loop {
                target = parent;
            }
            region = parent;
        }
        target
    }

    fn note_uses(&mut self, values: &[Value], region: usize) {
        for value in values {
            let mut other = region;
            let common = self.needed_in[value.index()].get_or_insert(region);
            while *common != other {
                let deeper = if *common > other {
                    &mut *common
                } else {
                    &mut other
                };
                *deeper = self.regions[*deeper].parent;
            }
        }
    }
}

fn place(region: &mut Region, places: &mut impl Iterator<Item = Place>) {
    let sunk = places.next().expect("each region has a place").sunk;
    for inner in region.stmts.iter_mut().rev().flat_map(Stmt::regions_mut) {
        place(inner, places);
    }
    region.stmts.splice(..0, sunk.into_iter().rev());
}
