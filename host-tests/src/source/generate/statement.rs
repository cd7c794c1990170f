//! Statements that move values, and the patterns that are hard on a register allocator.

use super::{Generator, Spread};
use crate::source::tree::{Block, Class, Expression, FLOAT, INT, Scalar, Statement, Type, UINT};
use mugo_compiler::Language;

impl Generator {
    /// Adds a statement, or several that belong together.
    pub fn statement(&mut self, block: &mut Block) {
        self.callee.size += 1;
        let has_room = self.callee.size < self.goal;
        let nests = u32::from(has_room && self.context.depth < 5);
        let effects = u32::from(self.callee.has_effects);
        let large = u32::from(self.callee.size + 100 < self.goal);
        let weights = [
            5,
            4,
            22,
            7 * effects,
            4,
            5,
            effects,
            8 * nests,
            2 * nests,
            7 * nests,
            2 + 5 * u32::from(self.context.may_break),
            large,
            large,
            large * nests,
        ];
        match self.weighted(&weights) {
            0 => block.push(self.declaration(Class::Value)),
            1 => block.push(self.declaration(Class::Local)),
            2 => block.push(self.assignment()),
            3 => block.push(self.store()),
            4 => self.rotation(block),
            5 => self.call(block),
            6 => block.push(Statement::AtomicAdd(self.value(&UINT, Spread::Varying))),
            7 => block.push(self.branch()),
            8 => block.push(self.switch()),
            9 => self.repeat(block),
            10 => block.push(self.guarded_jump()),
            11 => self.crowd(block),
            12 => self.long_run(block),
            _ => block.push(self.ladder()),
        }
    }

    pub fn value(&mut self, ty: &Type, spread: Spread) -> Expression {
        let depth = self.weighted(&[2, 4, 4, 2, 1]);
        self.expression(ty, spread, depth)
    }

    pub fn declare(&mut self, value: Expression, class: Class, spread: Spread) -> Statement {
        Statement::Declare(self.add(value.ty.clone(), class, spread), Some(value))
    }

    pub fn declaration(&mut self, class: Class) -> Statement {
        let (ty, spread) = (self.ty(), self.spread());
        // In GLSL the first value is mugo's own choice, which other tests cover.
        if matches!(class, Class::Local) && self.language == Language::Wgsl && self.percent(15) {
            return Statement::Declare(self.add(ty, class, spread), None);
        }
        let value = self.value(&ty, spread);
        self.declare(value, class, spread)
    }

    /// A variable that may be written here, or a part of one.
    fn place(&mut self, wanted: Option<&Type>) -> Option<(Expression, Spread)> {
        let named = self.named(|this, named| {
            let variable = &this.variables[named.variable];
            named.is_writable
                && (this.callee.has_effects || matches!(variable.class, Class::Local))
                && wanted.is_none_or(|ty| variable.ty.holds(ty))
        })?;
        let whole = self.variable(named.variable);
        let mut ty = whole.ty.clone();
        while !ty.parts().is_empty() && self.percent(if ty.words() > 4 { 85 } else { 40 }) {
            ty = self.pick(&ty.parts());
        }
        let place = self.descend(whole, wanted.unwrap_or(&ty), Spread::Varying);
        Some((place, named.spread))
    }

    pub fn assignment(&mut self) -> Statement {
        let Some((place, spread)) = self.place(None) else {
            return self.declaration(Class::Local);
        };
        let spread = if self.percent(15) {
            self.spread()
        } else {
            spread
        };
        self.update(place, spread)
    }

    fn store(&mut self) -> Statement {
        let ty = self.pick(&[FLOAT, FLOAT, INT, UINT, Type::Vector(Scalar::Float, 4)]);
        let (memory, spread) = (self.memory(), self.spread());
        let place = self.descend(memory, &ty, Spread::Varying);
        self.update(place, spread)
    }

    /// Most keep something of the old value, so that a wrong one shows at the end.
    fn update(&mut self, place: Expression, spread: Spread) -> Statement {
        let mut value = self.value(&place.ty, spread);
        if matches!(place.ty, Type::Vector(scalar, _) if scalar != Scalar::Bool) && self.percent(60)
        {
            value = Expression::apply(self.pick(&["+", "+", "-"]), [place.clone(), value]);
        }
        Statement::Assign(place, value)
    }

    /// Takes the variables from `start` on out of scope, and adds a part of each to one that stays.
    /// Otherwise most of a block would be dead code.
    pub fn use_up(&mut self, start: usize, block: &mut Block) {
        for named in self.scope.split_off(start).into_iter().rev().take(4) {
            let mut value = self.variable(named.variable);
            while let count @ 1.. = value.ty.parts().len() {
                value = value.part(self.rng.usize(..count));
            }
            let own = value.ty.scalars()[0];
            let scalars = [own, Scalar::Float, Scalar::Int, Scalar::Uint];
            let place = (scalars.into_iter().filter(|&s| s != Scalar::Bool))
                .find_map(|scalar| self.place(Some(&Type::Vector(scalar, 1))));
            if let Some((place, _)) = place {
                let value = value.convert(place.ty.scalars()[0], self.language);
                let sum = Expression::apply("+", [place.clone(), value]);
                block.push(Statement::Assign(place, sum));
            }
        }
    }

    /// Swaps or rotates values, which in a loop makes its parameters a cycle.
    fn rotation(&mut self, block: &mut Block) {
        let Some((mut place, spread)) = self.place(None) else {
            return;
        };
        block.push(self.declare(place.clone(), Class::Value, spread));
        let first = self.variable(self.variables.len() - 1);
        for _ in 0..self.rng.usize(1..4) {
            if let Some((next, _)) = self.place(Some(&first.ty)) {
                block.push(Statement::Assign(place, next.clone()));
                place = next;
            }
        }
        block.push(Statement::Assign(place, first));
    }

    fn call(&mut self, block: &mut Block) {
        let Some(function) = self.callee(None) else {
            return;
        };
        let (mut arguments, mut lent) = (Vec::new(), Vec::new());
        for parameter in self.functions[function].0.parameters.clone() {
            let (ty, spread) = (self.variables[parameter].ty.clone(), self.spread());
            if !matches!(self.variables[parameter].class, Class::Pointer) {
                arguments.push(self.value(&ty, spread));
                continue;
            }
            // No two pointers reach one variable, so GLSL's copies in and out mean the same.
            let local = self.named(|this, named| {
                let variable = &this.variables[named.variable];
                matches!(variable.class, Class::Local | Class::Pointer)
                    && named.is_writable
                    && variable.ty == ty
                    && !lent.contains(&named.variable)
            });
            let variable = local.map(|named| named.variable).unwrap_or_else(|| {
                let value = self.value(&ty, spread);
                block.push(self.declare(value, Class::Local, spread));
                self.variables.len() - 1
            });
            lent.push(variable);
            arguments.push(self.variable(variable));
        }
        let (result, spread) = (self.functions[function].0.result.clone(), self.spread());
        block.push(Statement::Call {
            function,
            arguments,
            result: result.map(|ty| self.add(ty, Class::Value, spread)),
        });
    }

    /// Many values that are all live across some other statements.
    fn crowd(&mut self, block: &mut Block) {
        let (ty, spread) = (self.pick(&[FLOAT, INT, UINT]), self.spread());
        let mut values = Vec::new();
        for _ in 0..self.rng.usize(8..40) {
            let value = self.expression(&ty, spread, 1);
            let class = self.pick(&[Class::Value, Class::Local]);
            block.push(self.declare(value, class, spread));
            values.push(self.variable(self.variables.len() - 1));
        }
        (0..self.rng.usize(1..4)).for_each(|_| self.statement(block));
        self.rng.shuffle(&mut values);
        let join = |sum, value| Expression::apply("-", [value, sum]);
        let sum = values.into_iter().reduce(join).expect("there are some");
        block.push(self.declare(sum, Class::Local, spread));
    }

    /// More arithmetic than one clause holds, with no memory or control flow in it.
    fn long_run(&mut self, block: &mut Block) {
        let ty = Type::Vector(self.pick(&[Scalar::Float, Scalar::Uint]), 4);
        let mut vectors = Vec::new();
        for _ in 0..self.rng.usize(2..5) {
            let value = self.expression(&ty, Spread::Varying, 0);
            block.push(self.declare(value, Class::Local, Spread::Varying));
            vectors.push(self.variable(self.variables.len() - 1));
        }
        for _ in 0..self.rng.usize(20..50) {
            let [place, other] = [(); 2].map(|()| self.pick(&vectors));
            let order = (0..4).map(|_| self.rng.usize(..4)).collect();
            let factor = self.constant(&ty);
            let term = Expression::apply("*", [other.swizzle(order), factor]);
            let name = self.pick(&["+", "-", "+", "-", "max"]);
            let value = Expression::apply(name, [place.clone(), term]);
            block.push(Statement::Assign(place, value));
            self.callee.size += 3;
        }
    }
}
