//! Branches, loops and jumps.

use super::expression::uint;
use super::{Generator, PASSES, Spread};
use crate::source::tree::{Block, Class, Expression, Scalar, Stage, Statement};

impl Generator {
    /// From `least` to `most` statements in a scope of their own, and perhaps a jump.
    fn block(&mut self, least: usize, most: usize, jump_percent: u32) -> Block {
        self.scoped(|this| {
            this.context.depth += 1;
            let (mut block, start) = (Vec::new(), this.scope.len());
            for _ in 0..this.rng.usize(least..=most) {
                this.statement(&mut block);
            }
            this.use_up(start, &mut block);
            block.extend(this.percent(jump_percent).then(|| this.jump()));
            block
        })
    }

    fn jump(&mut self) -> Statement {
        let may_discard = self.stage == Stage::Fragment && self.callee.has_effects;
        let weights = [
            8 * u32::from(self.context.may_break),
            5 * u32::from(self.context.may_continue),
            u32::from(may_discard),
            2,
        ];
        match self.weighted(&weights) {
            0 => Statement::Break,
            1 => Statement::Continue,
            2 => Statement::Discard,
            _ => self.return_statement(),
        }
    }

    pub fn return_statement(&mut self) -> Statement {
        let spread = self.spread();
        Statement::Return(self.result.clone().map(|ty| self.value(&ty, spread)))
    }

    /// A jump that few threads take, so that what follows it still runs.
    pub fn guarded_jump(&mut self) -> Statement {
        let spread = self.spread();
        let mut condition = self.condition(spread);
        if !self.context.may_break || self.rng.bool() {
            let number = self.below(4, spread);
            let rare = Expression::apply("==", [number, uint(self.rng.usize(..4))]);
            condition = Expression::apply("&&", [rare, condition]);
        }
        Statement::If(vec![(condition, self.block(0, 1, 100))], Vec::new())
    }

    pub fn branch(&mut self) -> Statement {
        let most = self.pick(&[1, 2, 4]);
        let arm = |this: &mut Self| {
            let spread = this.spread();
            (this.condition(spread), this.block(1, most, 12))
        };
        let arms = (0..=self.weighted(&[8, 2, 1])).map(|_| arm(self)).collect();
        let otherwise = self.rng.bool().then(|| self.block(1, most, 12));
        Statement::If(arms, otherwise.unwrap_or_default())
    }

    /// A chain of `else if`, at times with more arms than the machine has levels.
    pub fn ladder(&mut self) -> Statement {
        let (count, spread) = (self.pick(&[5, 9, 14, 40]), self.spread());
        let (number, name) = (self.below(count + 2, spread), self.pick(&["==", "<="]));
        let mut arms = Vec::new();
        for n in 0..count {
            let condition = Expression::apply(name, [number.clone(), uint(n)]);
            let mut block = vec![self.scoped(Self::assignment)];
            block.extend(self.percent(8).then(|| self.jump()));
            arms.push((condition, block));
        }
        Statement::If(arms, self.block(0, 1, 0))
    }

    pub fn switch(&mut self) -> Statement {
        let (range, spread) = (self.rng.usize(2..10), self.spread());
        let mut selector = self.below(range, spread);
        if self.rng.bool() {
            selector = selector.convert(Scalar::Int, self.language);
        }
        let mut labels: Vec<u32> = (0..=range as u32).filter(|_| self.percent(70)).collect();
        self.rng.shuffle(&mut labels);
        self.scoped(|this| {
            this.context.may_break = true;
            let cases = labels.chunks(this.rng.usize(1..4));
            let cases = cases.map(|labels| (labels.to_vec(), this.block(0, 2, 15)));
            Statement::Switch(selector, cases.collect(), this.block(0, 2, 15))
        })
    }

    /// A loop whose counter bounds it, and which stays in scope after it.
    pub fn repeat(&mut self, block: &mut Block) {
        let most = self.pick(&[1, 2, 2, 3, 3, 4, 4, 5, 8, 12, 20, 70]);
        let most = most.min(PASSES / self.context.passes).max(1);
        let scalar = self.pick(&[Scalar::Int, Scalar::Int, Scalar::Uint, Scalar::Float]);
        let number = |n: usize| match scalar {
            Scalar::Float => Expression::literal(scalar, (n as f32).to_bits()),
            _ => Expression::literal(scalar, n as u32),
        };
        let spread = match self.rng.bool() {
            true => Spread::Constant,
            false => self.spread(),
        };
        let limit = match spread {
            Spread::Constant => number(most),
            _ => self.below(most + 1, spread).convert(scalar, self.language),
        };
        let (start, test, end, step) = match self.weighted(&[8, 1, 1, 2, 1]) {
            0 => (number(0), "<", limit, ("+", 1)),
            1 => (number(0), "<=", limit, ("+", 1)),
            2 => (number(1), "<", limit, ("+", 2)),
            3 => (limit, ">", number(0), ("-", 1)),
            _ => (limit, "!=", number(most), ("+", 1)),
        };
        let is_index = scalar != Scalar::Float;
        let below = is_index.then_some(if test == "<" { most.max(2) } else { most + 1 });
        let is_strict = matches!(test, "<" | "<=");

        block.push(self.declare(start, Class::Local, spread));
        let place = self.scope.len() - 1;
        let counter = self.variable(self.scope[place].variable);
        self.scope[place].is_writable = false;
        let test = Expression::apply(test, [counter.clone(), end]);
        let next = Expression::apply(step.0, [counter.clone(), number(step.1)]);

        let statement = self.scoped(|this| {
            let mut test = test;
            if this.percent(15) {
                let spread = this.spread();
                test = Expression::apply("&&", [test, this.condition(spread)]);
            }
            this.scope[place].below = below;
            this.context.passes *= most;
            this.callee.passes = this.callee.passes.max(this.context.passes);
            (this.context.may_break, this.context.may_continue) = (true, true);
            let body = this.block(1, 5, 3);
            this.scope[place].below = None;

            let other = this.percent(15).then(|| this.scoped(Self::assignment));
            let other = other.filter(|other| matches!(other, Statement::Assign(..)));
            let step = other.into_iter().chain([Statement::Assign(counter, next)]);
            let (test, until) = match this.rng.u32(..8) {
                0 if is_strict => (None, Some(Expression::apply("!", [test]))),
                1 => (Some(test), Some(this.condition(Spread::Varying))),
                _ => (Some(test), None),
            };
            Statement::Loop {
                test,
                body,
                step: step.collect(),
                until,
            }
        });
        block.push(statement);
    }
}
