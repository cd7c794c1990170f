//! Dissolves scopes, since the machine can jump only out of the innermost loop.
//!
//! Where one arm of an `if` always leaves the scope, what follows moves into the other arm. Failing
//! that, leaving sets a flag, and what follows is guarded by it.

use super::Context;
use crate::ir::{End, Label, Opcode, Place, Region, Shader, Stmt, Value};
use mugo_isa::Op;
use std::mem::take;

/// How many early exits in a row may each nest the rest one deeper. Guards do not nest.
const NESTED_EXITS: usize = 4;

pub(super) fn run(shader: &mut Shader, _: &mut Context) -> bool {
    let mut body = take(&mut shader.body);
    dissolve_all(shader, &mut body);
    shader.body.end = unwrap(body, &mut shader.body.stmts);
    true
}

/// Works from the inside out, and says how many jumps to outer scopes are left.
///
/// A scope with none stays wrapped for now, so that those around it need not search it again.
fn dissolve_all(shader: &mut Shader, region: &mut Region) -> usize {
    let mut jumps = 0;
    for mut stmt in take(&mut region.stmts) {
        let inner = stmt.regions_mut().iter_mut();
        let mut inside: usize = inner.map(|inner| dissolve_all(shader, inner)).sum();
        if let Stmt::Scope(label, body) = &mut stmt {
            let variable = shader.variable(1);
            shader.push(&mut region.stmts, Opcode::Clear(variable), &[]);
            let flag = Place { variable, word: 0 };
            let mut scope = Scope {
                shader,
                label: *label,
                flag,
                replaced: 0,
            };
            scope.outside_loops(body, NESTED_EXITS);
            inside -= scope.replaced;
            if inside > 0 {
                region.stmts.append(&mut body.stmts);
                if !body.end.yields() {
                    region.end = take(&mut body.end);
                    return jumps + inside;
                }
            }
        }
        jumps += inside;
        region.stmts.push(stmt);
    }
    jumps + usize::from(matches!(region.end, End::Leave(_)))
}

/// Adds the statements to `out` without their scopes, and gives their end.
fn unwrap(region: Region, out: &mut Vec<Stmt>) -> End {
    for mut stmt in region.stmts {
        if let Stmt::Scope(_, body) = stmt {
            match unwrap(*body, out) {
                End::Yield(_) => continue,
                end => return end,
            }
        }
        for inner in stmt.regions_mut() {
            inner.end = unwrap(take(inner), &mut inner.stmts);
        }
        out.push(stmt);
    }
    region.end
}

/// Whether the lanes that come out of the end of something have left the scope.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Left {
    Never,
    Sometimes,
    Always,
}

struct Scope<'a> {
    shader: &'a mut Shader,
    label: Label,
    /// Holds in the lanes that have left.
    flag: Place,
    /// How many jumps to it have been replaced.
    replaced: usize,
}

impl Scope<'_> {
    fn outside_loops(&mut self, region: &mut Region, mut nests: usize) -> Left {
        // Runs of statements, each but the last ending with one in which lanes may leave.
        let mut runs = vec![Region::default()];
        let mut open_arms = Vec::new();
        for mut stmt in take(&mut region.stmts) {
            let (left, open_arm) = self.statement(&mut stmt, nests);
            runs.last_mut().expect("there is a run").stmts.push(stmt);
            if left != Left::Never {
                runs.push(Region::default());
                open_arms.push(open_arm);
            }
        }
        let mut last = runs.pop().expect("there is a run");
        last.end = take(&mut region.end);
        let left = match self.replace_end(&mut last, End::default()) {
            true => Left::Always,
            false if runs.is_empty() => Left::Never,
            false => Left::Sometimes,
        };
        runs.push(last);

        let nested = open_arms.iter().map_while(|&arm| {
            nests = nests.checked_sub(1)?;
            arm
        });
        let nested: Vec<usize> = nested.collect();
        let guarded = runs.split_off(nested.len() + 1);
        let mut rest = runs
            .pop()
            .expect("there is a run for each exit, and one more");
        for run in guarded {
            if !run.stmts.is_empty() || !run.end.yields() {
                let left = self.read_flag(&mut rest.stmts);
                let stayed = self.shader.push(&mut rest.stmts, Op::Not.into(), &[left]);
                rest.stmts.push(Stmt::when(stayed, run));
            }
        }
        for (mut run, arm) in runs.into_iter().zip(nested).rev() {
            let branch = run.stmts.last_mut().expect("a run ends with its exit");
            let arm = &mut branch.regions_mut()[arm];
            arm.stmts.append(&mut rest.stmts);
            arm.end = rest.end;
            rest = run;
        }
        *region = rest;
        left
    }

    /// Gives also the arm that exactly those lanes come out of that have not left, if there is one.
    fn statement(&mut self, stmt: &mut Stmt, nests: usize) -> (Left, Option<usize>) {
        match stmt {
            Stmt::If(branch) => {
                let left = branch
                    .arms
                    .each_mut()
                    .map(|arm| self.outside_loops(arm, nests));
                let is_open = |&n: &usize| {
                    [left[n], left[1 - n]] == [Left::Never, Left::Always]
                        && branch.arms[n].end.yields()
                };
                let either = if left[0] == left[1] {
                    left[0]
                } else {
                    Left::Sometimes
                };
                (either, (0..2).find(is_open))
            }
            Stmt::Loop(repeat) => match self.inside_loop(&mut repeat.body) {
                true => (Left::Sometimes, None),
                false => (Left::Never, None),
            },
            _ => (Left::Never, None),
        }
    }

    /// Breaks out of one loop after another. Says whether any lane may leave.
    fn inside_loop(&mut self, region: &mut Region) -> bool {
        let mut any = false;
        for mut stmt in take(&mut region.stmts) {
            let is_wrapped = matches!(stmt, Stmt::Scope(..));
            let inner = stmt.regions_mut().iter_mut().filter(|_| !is_wrapped);
            let leaves = inner.fold(false, |any, inner| self.inside_loop(inner) | any);
            let is_loop = matches!(stmt, Stmt::Loop(_));
            region.stmts.push(stmt);
            if leaves && is_loop {
                let left = self.read_flag(&mut region.stmts);
                let (stmts, end) = (Vec::new(), End::Break(Vec::new()));
                region.stmts.push(Stmt::when(left, Region { stmts, end }));
            }
            any |= leaves;
        }
        self.replace_end(region, End::Break(Vec::new())) | any
    }

    /// If the region ends by leaving this scope, sets the flag and ends it otherwise.
    fn replace_end(&mut self, region: &mut Region, end: End) -> bool {
        let leaves = matches!(region.end, End::Leave(label) if label == self.label);
        if leaves {
            let holds = self.shader.mask(true);
            self.shader
                .push(&mut region.stmts, Opcode::Set(self.flag), &[holds]);
            region.end = end;
            self.replaced += 1;
        }
        leaves
    }

    fn read_flag(&mut self, stmts: &mut Vec<Stmt>) -> Value {
        self.shader.push(stmts, Opcode::Get(self.flag), &[])
    }
}
