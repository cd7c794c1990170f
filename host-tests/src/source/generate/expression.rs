//! Expressions of a given type.

use super::{Generator, Named, PASSES, Spread};
use crate::source::compound::Compound;
use crate::source::interface::{CELL, INPUTS, SHARED, THREAD, THREADS, UNIFORMS};
use crate::source::primitive::PRIMITIVES;
use crate::source::tree::{BOOL, Class, Expression, Form, Scalar, Stage, Type, UINT};

pub fn uint(number: usize) -> Expression {
    Expression::literal(Scalar::Uint, number as u32)
}

impl Generator {
    pub fn expression(&mut self, ty: &Type, spread: Spread, depth: usize) -> Expression {
        if depth == 0 {
            return self.leaf(ty, spread, 0);
        }
        // Parts of a varying expression are often uniform, or constant.
        let spread = match self.percent(25) {
            true => self.spread().min(spread),
            false => spread,
        };
        let depth = depth - 1;
        let made = match self.weighted(&[20, 4, 3, 2, 2, 2, 3]) {
            0 => self.primitive(ty, spread, depth),
            1 => Some(self.leaf(ty, spread, depth)),
            2 => self.compound(ty, spread, depth),
            3 => self.construction(ty, spread, depth),
            4 => self.swizzle(ty, spread, depth),
            5 => self.pure_call(ty, spread, depth),
            _ => self.repetition(ty, spread),
        };
        let made = made.or_else(|| self.primitive(ty, spread, depth));
        let made = made.or_else(|| {
            self.rng
                .bool()
                .then(|| self.construction(ty, spread, depth))?
        });
        let made = made.unwrap_or_else(|| self.leaf(ty, spread, depth));
        self.callee.size += ty.words();
        if depth < 2 && !matches!(made.form, Form::Call(_)) {
            self.seen.push((made.clone(), spread));
        }
        made
    }

    /// A condition that is seldom the same every time.
    pub fn condition(&mut self, spread: Spread) -> Expression {
        if self.percent(30) {
            let (number, name) = (self.below(4, spread), self.pick(&["==", "!=", "<", ">="]));
            return Expression::apply(name, [number, uint(self.rng.usize(1..4))]);
        }
        let depth = self.rng.usize(1..=3);
        self.expression(&BOOL, spread, depth)
    }

    /// An unsigned number under a limit.
    pub fn below(&mut self, limit: usize, spread: Spread) -> Expression {
        let depth = self.weighted(&[3, 1]);
        let number = self.expression(&UINT, spread, depth);
        match self.rng.u32(..4) {
            0 => Expression::apply("min", [number, uint(limit - 1)]),
            1 => Expression::apply("&", [number, uint((1 << limit.ilog2()) - 1)]),
            _ => Expression::apply("%", [number, uint(limit)]),
        }
    }

    fn all(&mut self, types: &[Type], spread: Spread, depth: usize) -> Vec<Expression> {
        let each = |ty| {
            let depth = depth - self.rng.usize(..=depth.min(1));
            self.expression(ty, spread, depth)
        };
        types.iter().map(each).collect()
    }

    fn repetition(&mut self, ty: &Type, spread: Spread) -> Option<Expression> {
        let recent = self.seen.iter().rev().take(40);
        let fitting = recent.filter(|(seen, its)| seen.ty == *ty && *its <= spread);
        let fitting: Vec<_> = fitting.map(|(seen, _)| seen).collect();
        self.rng.choice(fitting).cloned()
    }

    fn primitive(&mut self, ty: &Type, spread: Spread, depth: usize) -> Option<Expression> {
        let &Type::Vector(scalar, size) = ty else {
            return None;
        };
        let integer = match scalar {
            Scalar::Int | Scalar::Uint => scalar,
            _ => self.pick(&[Scalar::Int, Scalar::Uint]),
        };
        let weights: Vec<_> = (PRIMITIVES.iter())
            .map(|primitive| {
                let exists = !primitive.template(self.language, size).is_empty();
                primitive.weight * u32::from(exists && primitive.gives(integer) == scalar)
            })
            .collect();
        let primitive = &PRIMITIVES[self.weighted(&weights)];
        let types = primitive.takes(integer).map(|s| Type::Vector(s, size));
        let mut types: Vec<_> = types.collect();
        if primitive.spreads() && self.percent(30) {
            types[self.rng.usize(..2)] = Type::Vector(scalar, 1);
        }
        let mut arguments = self.all(&types, spread, depth);
        // Algebra looks for a constant on one side, and for the same value on both.
        let [one, other] = [(); 2].map(|()| self.rng.usize(..types.len()));
        if types.len() > 1 && self.percent(25) {
            arguments[one.max(other)] = self.constant(&types[one.max(other)]);
        } else if types[one] == types[other] && self.percent(12) {
            arguments[one] = arguments[other].clone();
        }
        let form = Form::Each(primitive);
        Some(Expression::new(ty.clone(), form, arguments))
    }

    fn compound(&mut self, ty: &Type, spread: Spread, depth: usize) -> Option<Expression> {
        let size = self.rng.usize(2..=4);
        let (compound, types) = self.rng.choice(Compound::giving(ty, size))?;
        let arguments = self.all(&types, spread, depth.min(1));
        Some(Expression::new(
            ty.clone(),
            Form::Whole(compound),
            arguments,
        ))
    }

    fn construction(&mut self, ty: &Type, spread: Spread, depth: usize) -> Option<Expression> {
        let types = match *ty {
            Type::Vector(_, 1) => return None,
            Type::Vector(scalar, _) if self.percent(25) => vec![Type::Vector(scalar, 1)],
            Type::Vector(scalar, n) if self.percent(25) => {
                vec![Type::Vector(scalar, n - 1), Type::Vector(scalar, 1)]
            }
            _ => ty.parts(),
        };
        let arguments = self.all(&types, spread, depth.min(1));
        Some(Expression::new(ty.clone(), Form::Construct, arguments))
    }

    fn swizzle(&mut self, ty: &Type, spread: Spread, depth: usize) -> Option<Expression> {
        let &Type::Vector(scalar, size) = ty else {
            return None;
        };
        let from = self.rng.usize(2..=4);
        let vector = self.expression(&Type::Vector(scalar, from), spread, depth);
        Some(vector.swizzle((0..size).map(|_| self.rng.usize(..from)).collect()))
    }

    /// Chooses a function that may be called here, and charges for it.
    pub fn callee(&mut self, result: Option<&Type>) -> Option<usize> {
        let fits = |&number: &usize| {
            let (function, callee) = &self.functions[number];
            let suits = match result {
                Some(_) => function.result.as_ref() == result && !callee.has_effects,
                None => self.callee.has_effects || !callee.has_effects,
            };
            suits
                && callee.passes * self.context.passes <= PASSES
                && self.callee.size + callee.size / 2 <= self.goal
        };
        let fitting: Vec<_> = (0..self.functions.len()).filter(fits).collect();
        let number = self.rng.choice(fitting)?;
        let callee = self.functions[number].1;
        self.callee.size += callee.size / 2;
        self.callee.passes = (self.callee.passes).max(callee.passes * self.context.passes);
        Some(number)
    }

    fn pure_call(&mut self, ty: &Type, spread: Spread, depth: usize) -> Option<Expression> {
        let number = self.callee(Some(ty))?;
        let parameters = self.functions[number].0.parameters.iter();
        let types: Vec<_> = parameters.map(|&p| self.variables[p].ty.clone()).collect();
        let arguments = self.all(&types, spread, depth.min(1));
        Some(Expression::new(ty.clone(), Form::Call(number), arguments))
    }

    /// One of the variables that `suits`, most likely a recent one.
    pub fn named(&mut self, suits: impl Fn(&Self, &Named) -> bool) -> Option<Named> {
        let all = self.scope.iter().copied();
        let all: Vec<_> = all.filter(|named| suits(self, named)).collect();
        let last = all.len().checked_sub(1)?;
        Some(all[self.rng.usize(..=last).max(self.rng.usize(..=last))])
    }

    /// The thread's own part of a buffer, or of the group's memory.
    pub fn memory(&mut self) -> Expression {
        let is_shared = self.stage != Stage::Fragment && self.percent(20);
        self.variable(if is_shared { SHARED } else { CELL })
    }

    fn leaf(&mut self, ty: &Type, spread: Spread, depth: usize) -> Expression {
        let takes_any = self.percent(35);
        let in_scope = self.named(|this, named| {
            let variable = &this.variables[named.variable];
            let is_typical = named.spread == spread && !matches!(variable.class, Class::Table(_));
            (is_typical || takes_any && named.spread <= spread) && variable.ty.holds(ty)
        });
        let whole = match (in_scope, spread, self.rng.u32(..20)) {
            (Some(named), ..) if self.percent(70) => self.variable(named.variable),
            (_, Spread::Constant, _) | (_, _, 0..2) => return self.constant(ty),
            (_, Spread::Varying, 5..8) => self.memory(),
            (_, Spread::Varying, 8..) if *ty == UINT && self.percent(25) => self.variable(THREAD),
            (_, Spread::Varying, 8..) => self.variable(INPUTS).index(self.variable(THREAD)),
            (_, _, 2) => {
                let index = self.below(THREADS, spread);
                self.variable(INPUTS).index(index)
            }
            _ => self.variable(UNIFORMS),
        };
        if whole.ty.holds(ty) {
            return self.descend(whole, ty, spread);
        }
        let made = self.construction(ty, spread, depth);
        made.or_else(|| self.primitive(ty, spread, 0))
            .unwrap_or_else(|| self.constant(ty))
    }

    /// Goes down to a part of the wanted type, by constant, counted and computed indices.
    pub fn descend(&mut self, mut whole: Expression, wanted: &Type, spread: Spread) -> Expression {
        while whole.ty != *wanted {
            let parts = whole.ty.parts();
            let count = parts.len();
            let counter = self.named(|_, named| named.below.is_some_and(|below| below <= count));
            let computed = match whole.ty {
                Type::Struct(_) => 0,
                Type::Array(..) => 30,
                _ => 3,
            };
            whole = match counter {
                Some(counter) if self.percent(20 + computed) && computed > 0 => {
                    whole.index(self.variable(counter.variable))
                }
                _ if self.percent(computed) => {
                    let spread = self.spread().min(spread);
                    whole.index(self.below(count, spread))
                }
                _ => {
                    let fitting: Vec<_> = (0..count).filter(|&n| parts[n].holds(wanted)).collect();
                    whole.part(self.pick(&fitting))
                }
            };
        }
        whole
    }
}
