//! Cuts a failing case down, by edits that keep its program valid.
//!
//! An edit may well make a loop endless. The case's fuel ends it, on the model and the VM alike.

use crate::write::lit;
use crate::{Case, Launch};
use mugo_isa::build::Instruction;
use mugo_isa::{AluOp, BundleChecker, ChannelSet, Control, Dest, Op, Scale, Select, When};
use proptest::strategy::ValueTree;
use std::ops::RangeInclusive;

type Edit<T = Case> = Box<dyn Fn(&mut T)>;

/// Tries each edit in turn, keeps those after which the test still fails, and starts again until
/// none is kept.
pub struct Shrinker {
    smallest: Case,
    candidate: Option<Case>,
    next_edit: usize,
    kept_any: bool,
}

impl Shrinker {
    pub(super) fn new(case: Case) -> Self {
        Self {
            smallest: case,
            candidate: None,
            next_edit: 0,
            kept_any: false,
        }
    }

    fn find_candidate(&mut self) -> bool {
        let edits = edits(&self.smallest);
        loop {
            let Some(edit) = edits.get(self.next_edit) else {
                if !std::mem::take(&mut self.kept_any) {
                    return false;
                }
                self.next_edit = 0;
                continue;
            };
            let mut case = self.smallest.clone();
            edit(&mut case);
            let changed = case.program != self.smallest.program
                || case.launch.extent() != self.smallest.launch.extent();
            if changed && tidy(&mut case) {
                self.candidate = Some(case);
                return true;
            }
            self.next_edit += 1;
        }
    }
}

impl ValueTree for Shrinker {
    type Value = Case;

    fn current(&self) -> Case {
        self.candidate.as_ref().unwrap_or(&self.smallest).clone()
    }

    fn simplify(&mut self) -> bool {
        if let Some(case) = self.candidate.take() {
            (self.smallest, self.kept_any) = (case, true);
        }
        self.find_candidate()
    }

    fn complicate(&mut self) -> bool {
        self.next_edit += 1;
        self.candidate.take().is_some() && self.find_candidate()
    }
}

/// The smallest case that still fails, for a case that proptest did not make.
pub fn shrink(case: Case, fails: impl Fn(&Case) -> bool) -> Case {
    let mut shrinker = Shrinker::new(case);
    let mut more = shrinker.simplify();
    while more {
        more = match fails(&shrinker.current()) {
            true => shrinker.simplify(),
            false => shrinker.complicate(),
        };
    }
    shrinker.current()
}

/// Drops what an edit has emptied, and says whether the bundles are still valid.
fn tidy(case: &mut Case) -> bool {
    let width = case.program.header.width;
    let mut valid = true;
    case.program
        .code
        .retain_mut(|instruction| match instruction {
            Instruction::Alu(bundles) => {
                bundles.retain(|bundle| !bundle.is_empty());
                let mut checker = BundleChecker::new(width);
                valid &= bundles.iter().all(|bundle| checker.check(bundle).is_ok());
                !bundles.is_empty()
            }
            Instruction::Scalar(ops) => !ops.is_empty(),
            Instruction::Memory(accesses) => !accesses.is_empty(),
            _ => true,
        });
    valid
}

/// The coarse ones first.
fn edits(case: &Case) -> Vec<Edit> {
    let code = &case.program.code;
    let mut edits: Vec<Edit> = Vec::new();
    for axis in 0..3 {
        edits.push(Box::new(move |case| {
            if let Launch::Groups(groups) = &mut case.launch {
                groups[axis] = groups[axis].div_ceil(2);
            }
        }));
    }
    // From the end, so that what a failure does not need goes before what it might.
    for span in (0..code.len()).rev().filter_map(|at| statement(code, at)) {
        edits.push(Box::new(move |case| {
            _ = case.program.code.drain(span.clone())
        }));
    }
    edits.push(Box::new(|case| case.program.live_out = ChannelSet::new()));
    for (at, instruction) in code.iter().enumerate() {
        for edit in clause_edits(instruction) {
            edits.push(Box::new(move |case| edit(&mut case.program.code[at])));
        }
    }
    edits
}

/// The instructions that must go if this one does.
fn statement(code: &[Instruction], at: usize) -> Option<RangeInclusive<usize>> {
    let mut depth = 0;
    for (end, instruction) in code.iter().enumerate().skip(at) {
        match instruction {
            Instruction::Control(Control::If | Control::Loop) => depth += 1,
            Instruction::Control(Control::EndIf | Control::EndLoop | Control::End) => depth -= 1,
            _ => {}
        }
        if depth <= 0 {
            return (depth == 0).then_some(at..=end);
        }
    }
    None
}

fn clause_edits(instruction: &Instruction) -> Vec<Edit<Instruction>> {
    // Each edit is `(n, how)`: the bundle or operation, and what to do to it.
    let (count, ways) = match instruction {
        Instruction::Alu(bundles) => (bundles.len(), 3 + 5 * (1 + PLAINER.len())),
        Instruction::Scalar(ops) => (ops.len(), 1 + PLAINER.len()),
        Instruction::Memory(accesses) => (accesses.len(), 5),
        _ => (0, 0),
    };
    let all = (0..ways).flat_map(|how| (0..count).map(move |n| (n, how)));
    all.map(|(n, how)| Box::new(move |clause: &mut _| edit_clause(clause, n, how)) as _)
        .collect()
}

fn edit_clause(clause: &mut Instruction, n: usize, how: usize) {
    match (clause, how) {
        (Instruction::Alu(bundles), 0) => bundles.truncate(n),
        (Instruction::Alu(bundles), 1) => _ = bundles.drain(..n),
        (Instruction::Alu(bundles), 2) => bundles[n].clear(),
        (Instruction::Alu(bundles), _) => edit_op(&mut bundles[n], (how - 3) % 5, (how - 3) / 5),
        (Instruction::Scalar(ops), _) => edit_op(ops, n, how),
        (Instruction::Memory(accesses), 0) => _ = accesses.remove(n),
        (Instruction::Memory(accesses), _) => {
            let access = &mut accesses[n];
            access.select[how - 1] = Select::Keep;
            if access.op.data() == 4 && access.data.iter().flatten().count() > 1 {
                access.data[how - 1] = None;
            }
        }
        _ => {}
    }
}

fn edit_op(ops: &mut Vec<AluOp>, n: usize, how: usize) {
    match how {
        _ if n >= ops.len() => {}
        0 => _ = ops.remove(n),
        _ => PLAINER[how - 1](&mut ops[n]),
    }
}

const PLAINER: [fn(&mut AluOp); 9] = [
    |alu| *alu = AluOp::new(alu.slot, Op::Mov, alu.dest, &alu.operands[..1]),
    |alu| alu.dest = Dest::None,
    |alu| alu.when = When::Always,
    |alu| (alu.scale, alu.clamp) = (Scale::None, false),
    |alu| (alu.update_predicate, alu.update_test) = (false, false),
    |alu| alu.operands = alu.operands.map(|operand| operand.source.into()),
    |alu| plain_operand(alu, 0),
    |alu| plain_operand(alu, 1),
    |alu| plain_operand(alu, 2),
];

fn plain_operand(alu: &mut AluOp, n: usize) {
    if n < alu.op.sources() {
        alu.operands[n] = lit(1f32.to_bits());
    }
}
