//! Makes a failing trial smaller, by trying one edit at a time until none is left that still fails.
//!
//! An edit need not keep a shader well-formed. [`super::check`] passes those that are not.

use super::Trial;
use super::tree::{Block, Expression, Form, Scalar, Statement};
use mugo_compiler::Options;
use proptest::strategy::ValueTree;

/// A trial, and the search for a smaller one.
pub(super) struct Shrinker {
    /// The smallest that is known to fail.
    failing: Trial,
    candidate: Option<Trial>,
    /// The number of the edit that made the candidate.
    edit: usize,
    /// Whether an edit has been kept since the numbers last started again.
    has_shrunk: bool,
    /// Statements go first, as each takes many expressions with it.
    edits_expressions: bool,
}

impl Shrinker {
    pub(super) fn new(failing: Trial) -> Self {
        Self {
            failing,
            candidate: None,
            edit: 0,
            has_shrunk: false,
            edits_expressions: false,
        }
    }

    fn propose(&mut self) -> bool {
        loop {
            let mut trial = self.failing.clone();
            let mut editor = Editor {
                to_skip: self.edit,
                edits_expressions: self.edits_expressions,
            };
            if editor.trial(&mut trial).is_none() {
                self.candidate = Some(trial);
                return true;
            }
            if !self.has_shrunk && self.edits_expressions {
                return false;
            }
            self.edits_expressions = !self.has_shrunk;
            (self.edit, self.has_shrunk) = (0, false);
        }
    }
}

impl ValueTree for Shrinker {
    type Value = Trial;

    fn current(&self) -> Trial {
        self.candidate.as_ref().unwrap_or(&self.failing).clone()
    }

    fn simplify(&mut self) -> bool {
        if let Some(smaller) = self.candidate.take() {
            (self.failing, self.has_shrunk) = (smaller, true);
        }
        self.propose()
    }

    fn complicate(&mut self) -> bool {
        self.edit += 1;
        self.candidate.take().is_some() && self.propose()
    }
}

/// Counts the possible edits in a fixed order, and makes one. Its methods give `None` once it has.
struct Editor {
    to_skip: usize,
    edits_expressions: bool,
}

impl Editor {
    fn offer(&mut self, edit: impl FnOnce()) -> Option<()> {
        let left = self.to_skip.checked_sub(1);
        self.to_skip = left.or_else(|| {
            edit();
            None
        })?;
        Some(())
    }

    fn reset<T: PartialEq>(&mut self, value: &mut T, default: T) -> Option<()> {
        if *value == default {
            return Some(());
        }
        self.offer(|| *value = default)
    }

    /// Offers to remove each item, while more than `least` are left.
    fn thin<T>(&mut self, items: &mut Vec<T>, least: usize) -> Option<()> {
        let count = if items.len() > least { items.len() } else { 0 };
        for run in [count / 2, count / 8].into_iter().filter(|&run| run > 1) {
            for start in (0..=count - run).rev().step_by(run) {
                self.offer(|| drop(items.drain(start..start + run)))?;
            }
        }
        (0..count)
            .rev()
            .try_for_each(|n| self.offer(|| drop(items.remove(n))))
    }

    fn trial(&mut self, trial: &mut Trial) -> Option<()> {
        self.thin(&mut trial.variants, 1)?;
        for function in trial.shader.functions.iter_mut().rev() {
            self.block(&mut function.body)?;
        }
        for options in &mut trial.variants {
            let default = Options::default();
            self.reset(&mut options.disabled, default.disabled)?;
            self.reset(&mut options.max_gprs, default.max_gprs)?;
            self.reset(&mut options.lanes, default.lanes)?;
            self.reset(&mut options.width, default.width)?;
            self.reset(&mut options.core, default.core)?;
            self.reset(&mut options.predicates, default.predicates)?;
        }
        Some(())
    }

    fn block(&mut self, block: &mut Block) -> Option<()> {
        self.thin(block, 0)?;
        for n in (0..block.len()).rev() {
            for inner in 0..parts(&mut block[n]).1.len() {
                self.offer(|| {
                    let inner = std::mem::take(parts(&mut block[n]).1[inner]);
                    block.splice(n..=n, inner);
                })?;
            }
            self.statement(&mut block[n])?;
        }
        Some(())
    }

    fn statement(&mut self, statement: &mut Statement) -> Option<()> {
        match statement {
            Statement::If(arms, _) => self.thin(arms, 1)?,
            Statement::Switch(_, cases, _) => self.thin(cases, 0)?,
            _ => {}
        }
        let (expressions, blocks) = parts(statement);
        blocks.into_iter().try_for_each(|block| self.block(block))?;
        for expression in expressions {
            self.expression(expression)?;
        }
        Some(())
    }

    fn expression(&mut self, expression: &mut Expression) -> Option<()> {
        if !self.edits_expressions || is_literal(expression) {
            return Some(());
        }
        // A large constant would be longer than what it replaces.
        let choices = if expression.ty.words() <= 12 { 2 } else { 0 };
        for number in 0..choices {
            let mut bits = |scalar| match scalar {
                Scalar::Float => (number as f32).to_bits(),
                _ => number,
            };
            self.offer(|| *expression = Expression::constant(&expression.ty, &mut bits))?;
        }
        let mut inside: Vec<_> = expression.arguments.clone();
        while let Some(inner) = inside.pop() {
            if inner.ty == expression.ty {
                self.offer(|| *expression = inner)?;
            } else {
                inside.extend(inner.arguments);
            }
        }
        let mut arguments = expression.arguments.iter_mut();
        arguments.try_for_each(|argument| self.expression(argument))
    }
}

fn is_literal(expression: &Expression) -> bool {
    matches!(expression.form, Form::Literal(_) | Form::Construct)
        && expression.arguments.iter().all(is_literal)
}

/// The expressions and the blocks that stand directly in a statement.
fn parts(statement: &mut Statement) -> (Vec<&mut Expression>, Vec<&mut Block>) {
    match statement {
        Statement::Declare(_, value) | Statement::Return(value) => {
            (value.iter_mut().collect(), vec![])
        }
        Statement::Assign(place, value) => {
            let indices = place.arguments.iter_mut().skip(1);
            (indices.chain([value]).collect(), vec![])
        }
        Statement::Call { arguments, .. } => (arguments.iter_mut().collect(), vec![]),
        Statement::AtomicAdd(value) => (vec![value], vec![]),
        Statement::If(arms, otherwise) => {
            let (conditions, mut blocks): (_, Vec<_>) =
                arms.iter_mut().map(|(test, block)| (test, block)).unzip();
            blocks.push(otherwise);
            (conditions, blocks)
        }
        Statement::Switch(selector, cases, default) => {
            let blocks = cases.iter_mut().map(|(_, block)| block);
            (vec![selector], blocks.chain([default]).collect())
        }
        Statement::Loop {
            test,
            body,
            step,
            until,
        } => (test.iter_mut().chain(until).collect(), vec![body, step]),
        Statement::Break | Statement::Continue | Statement::Discard => (vec![], vec![]),
    }
}
