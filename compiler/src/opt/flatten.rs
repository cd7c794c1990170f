//! Makes a shader fit the machine's stack, where `if`s nest too deep, as long `else if` chains do.
//!
//! `if a { P; if b { Q }; R }` becomes `if a { P }; if a & b { Q }; if a { R }`.

use super::Context;
use crate::ir::{End, Region, Shader, Stmt, Value};
use mugo_isa::{Op, limits::CONTROL_DEPTH};
use std::mem::take;

pub(super) fn run(shader: &mut Shader, _: &mut Context) -> bool {
    // Clearing an array may take a loop of its own.
    let room = CONTROL_DEPTH - 1;
    if shader.body.depth(|_| true) <= room {
        return false;
    }
    // Each loop may come to stand in a guard, and so may the innermost statements.
    let loops = shader.body.depth(|stmt| matches!(stmt, Stmt::Loop(_)));
    let mut body = take(&mut shader.body);
    limit(shader, &mut body, room.saturating_sub(2 * loops + 1));
    shader.body = body;
    true
}

/// Leaves the `if`s as they are down to `depth` of them, and flattens those below.
fn limit(shader: &mut Shader, region: &mut Region, depth: usize) {
    for mut stmt in take(&mut region.stmts) {
        let inner_depth = match stmt {
            Stmt::If(branch) if depth == 0 => {
                spread(
                    shader,
                    None,
                    branch.condition,
                    branch.arms,
                    &mut region.stmts,
                );
                continue;
            }
            Stmt::If(_) => depth - 1,
            _ => depth,
        };
        for inner in stmt.regions_mut() {
            limit(shader, inner, inner_depth);
        }
        region.stmts.push(stmt);
    }
}

/// Adds the arms of an `if` to `out`, for the lanes that `outer` picks.
fn spread(
    shader: &mut Shader,
    outer: Option<Value>,
    condition: Value,
    arms: [Region; 2],
    out: &mut Vec<Stmt>,
) {
    let fails = shader.push(out, Op::Not.into(), &[condition]);
    let guards = [condition, fails].map(|own| match outer {
        Some(outer) => shader.push(out, Op::And.into(), &[outer, own]),
        None => own,
    });
    for (arm, guard) in arms.into_iter().zip(guards) {
        let mut run = Vec::new();
        for mut stmt in arm.stmts {
            if let Stmt::If(branch) = stmt {
                add_guarded(guard, take(&mut run), End::default(), out);
                spread(shader, Some(guard), branch.condition, branch.arms, out);
            } else {
                for body in stmt.regions_mut() {
                    limit(shader, body, 0);
                }
                run.push(stmt);
            }
        }
        add_guarded(guard, run, arm.end, out);
    }
}

fn add_guarded(guard: Value, stmts: Vec<Stmt>, end: End, out: &mut Vec<Stmt>) {
    if !stmts.is_empty() || !end.yields() {
        out.push(Stmt::when(guard, Region { stmts, end }));
    }
}
