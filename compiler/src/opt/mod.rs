//! The optimiser: the list of passes, and what they share.
//!
//! Three of the passes are rule books for one [`rewrite`] of the whole shader. While `simplify` and
//! `algebra` are on, every such sweep applies their rules as well as its own.

mod algebra;
mod dead;
mod defer;
mod escape;
mod expand;
mod flatten;
mod gather;
mod hoist;
mod joins;
mod matrices;
mod predicate;
mod rewrite;
mod scratch;
mod simplify;
mod sink;
mod ssa;
mod structure;
mod sums;
mod trips;
mod unroll;
mod zeros;

use crate::cost::Costs;
use crate::ir::Shader;
use crate::{Level, Options, back, fixed, half};
use mugo_isa::build::Program;

/// What a pass may consult.
pub(crate) struct Context<'a> {
    pub options: &'a Options,
    pub costs: &'a Costs,
    pub program: &'a mut Program,
}

struct Pass {
    name: &'static str,
    /// The lowest level that runs it; none if the machine cannot do without.
    from: Option<Level>,
    /// Says whether it may have changed anything.
    run: fn(&mut Shader, &mut Context) -> bool,
    /// It runs only if the last pass without this mark changed something.
    cleans_up: bool,
}

const fn pass(
    name: &'static str,
    from: Option<Level>,
    run: fn(&mut Shader, &mut Context) -> bool,
) -> Pass {
    Pass {
        name,
        from,
        run,
        cleans_up: false,
    }
}

const fn then(pass: Pass) -> Pass {
    Pass {
        cleans_up: true,
        ..pass
    }
}

const SSA: Pass = pass("ssa", None, ssa::run);
const DEAD: Pass = pass("dead", Some(Level::O0), dead::run);
const SIMPLIFY: Pass = pass("simplify", Some(Level::O1), rewrite::run);
const PREDICATE: Pass = pass("predicate", Some(Level::O1), predicate::run);
const UNROLL: Pass = pass("unroll", Some(Level::O2), unroll::run);

const PASSES: &[Pass] = &[
    pass("structure", None, structure::run),
    pass("flatten", None, flatten::run),
    pass("escape", None, escape::run),
    SSA,
    pass("matrices", None, matrices::run),
    // These change results, so they see the code as it is at every level.
    pass("demote", None, half::demote),
    pass("fixed", None, fixed::run),
    SIMPLIFY,
    DEAD,
    pass("algebra", Some(Level::O1), rewrite::run),
    // Each round takes the innermost loops, and may leave an array with constant indices only.
    UNROLL,
    then(DEAD),
    then(UNROLL),
    then(DEAD),
    then(UNROLL),
    SSA,
    pass("expand", None, expand::run),
    DEAD,
    pass("zeros", Some(Level::O1), zeros::run),
    then(SIMPLIFY),
    then(DEAD),
    PREDICATE,
    then(SIMPLIFY),
    then(DEAD),
    pass("defer", Some(Level::O1), defer::run),
    then(SIMPLIFY),
    then(DEAD),
    pass("hoist", Some(Level::O1), hoist::run),
    then(SIMPLIFY),
    then(DEAD),
    pass("sink", Some(Level::O1), sink::run),
    pass("scratch", None, scratch::run),
    pass("gather", Some(Level::O1), gather::run),
    pass("bytes", Some(Level::O1), sums::bytes::run),
    then(DEAD),
    then(SIMPLIFY),
    then(DEAD),
    pass("sums", Some(Level::O1), sums::horner::run),
    then(DEAD),
    pass("pack", Some(Level::O0), half::pack),
    then(DEAD),
    pass("joins", None, joins::run),
];

/// The name under which the code can be printed before any pass has run.
const READ: &str = "read";

/// The names of the passes, in the order in which each first runs. Any release may have others.
pub fn passes() -> impl Iterator<Item = &'static str> {
    let is_first = |&(n, pass): &(usize, &Pass)| PASSES[..n].iter().all(|p| p.name != pass.name);
    let names = PASSES.iter().enumerate().filter(is_first);
    let names = names.map(|(_, pass)| pass.name);
    [READ]
        .into_iter()
        .chain(names)
        .chain(back::PASSES.map(|(name, _)| name))
}

/// Whether the machine can do without this pass.
pub(crate) fn is_optional(name: &str) -> bool {
    let optional = |pass: &Pass| pass.name == name && pass.from.is_some();
    PASSES.iter().any(optional) || back::PASSES.contains(&(name, true))
}

/// A run of the passes. A [variant](crate::variants) goes through the middle ones again.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    /// Those that settle every bit of the results.
    Early,
    /// Those of them from the first `simplify` on.
    Again,
    /// The rest, which lay the code out for the machine.
    Late,
}

impl Part {
    fn passes(self) -> &'static [Pass] {
        let first = |name| PASSES.iter().take_while(|pass| pass.name != name).count();
        match self {
            Self::Early => &PASSES[..first("scratch")],
            Self::Again => &PASSES[first("simplify")..first("scratch")],
            Self::Late => &PASSES[first("scratch")..],
        }
    }
}

pub(crate) fn run(
    shader: &mut Shader,
    program: &mut Program,
    options: &Options,
    printed: &mut String,
) {
    options.print(READ, shader, printed);
    run_part(Part::Early, shader, program, options, printed);
    run_part(Part::Late, shader, program, &options.exact(), printed);
}

pub(crate) fn run_part(
    part: Part,
    shader: &mut Shader,
    program: &mut Program,
    options: &Options,
    printed: &mut String,
) {
    let costs = Costs::of(options.core);
    let mut context = Context {
        options,
        costs,
        program,
    };
    let mut changed = false;
    for pass in part.passes() {
        let wanted = pass.from.is_none_or(|level| options.runs(pass.name, level));
        let runs = wanted && (changed || !pass.cleans_up);
        let did = runs && (pass.run)(shader, &mut context);
        if !pass.cleans_up {
            changed = did;
        }
        if runs {
            options.print(pass.name, shader, printed);
        }
    }
}
