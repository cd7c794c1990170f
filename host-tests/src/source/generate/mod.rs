//! Makes random shaders that are well typed and end.

mod control;
mod expression;
mod statement;
mod values;

use super::interface::{self, CELL, COLOUR, Inputs, THREADS};
use super::tree::{Block, Class, Expression, Form, Function, Scalar, Shader, Stage, Statement};
use super::tree::{Type, Variable};
use fastrand::Rng;
use mugo_compiler::Language;

/// How far a value is the same from thread to thread, if control flow does not part them. An
/// expression of one kind is made only from variables of that kind or an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Spread {
    Constant,
    Uniform,
    Varying,
}

/// A variable in scope.
#[derive(Clone, Copy)]
struct Named {
    variable: usize,
    spread: Spread,
    is_writable: bool,
    /// For a loop's counter: it stays at 0 or more, and under this.
    below: Option<usize>,
}

/// What a caller must know of a function.
#[derive(Clone, Copy, Default)]
struct Callee {
    has_effects: bool,
    /// Its operations, with all calls inlined.
    size: usize,
    /// The most passes that its loops make together.
    passes: usize,
}

/// Where a statement stands in its function.
#[derive(Clone, Copy, Default)]
struct Context {
    depth: usize,
    may_break: bool,
    may_continue: bool,
    /// How often the loops around it may run it.
    passes: usize,
}

/// The most times that nested loops may run a statement.
const PASSES: usize = 300;

struct Generator {
    rng: Rng,
    language: Language,
    stage: Stage,
    /// In a hundred, how many values are those that break wrong algebra.
    oddness: u32,
    /// The weights of each [`Spread`], which differ from shader to shader.
    spreads: [u32; 3],
    structs: Vec<Type>,
    variables: Vec<Variable>,
    functions: Vec<(Function, Callee)>,
    scope: Vec<Named>,
    /// Expressions that may be repeated here, for value numbering to find.
    seen: Vec<(Expression, Spread)>,
    /// The function that is being made.
    result: Option<Type>,
    callee: Callee,
    context: Context,
    /// The size at which it is to end.
    goal: usize,
}

pub fn shader(rng: &mut Rng, language: Language) -> (Shader, Inputs) {
    let mut generator = Generator::new(rng.fork(), language);
    generator.globals();
    let size = generator.pick(&[30, 60, 120, 240, 480, 800]);
    for _ in 0..generator.rng.usize(..4) {
        generator.function(size / 4);
    }
    generator.entry(size);
    let inputs = Inputs {
        uniforms: generator.record(),
        records: (0..THREADS).flat_map(|_| generator.record()).collect(),
    };
    let shader = Shader {
        language,
        stage: generator.stage,
        variables: generator.variables.into(),
        functions: generator.functions.into_iter().map(|(f, _)| f).collect(),
    };
    (shader, inputs)
}

impl Generator {
    fn new(mut rng: Rng, language: Language) -> Self {
        let stages = [THREADS, THREADS, 8, 3].map(Stage::Compute);
        Self {
            language,
            stage: *stages.get(rng.usize(..5)).unwrap_or(&Stage::Fragment),
            oddness: [0, 3, 10, 30][rng.usize(..4)],
            spreads: [[1, 2, 8], [1, 6, 4], [4, 2, 4], [0, 0, 1]][rng.usize(..4)],
            rng,
            structs: Vec::new(),
            variables: interface::variables(),
            functions: Vec::new(),
            scope: Vec::new(),
            seen: Vec::new(),
            result: None,
            callee: Callee::default(),
            context: Context::default(),
            goal: 0,
        }
    }

    fn percent(&mut self, chance: u32) -> bool {
        self.rng.u32(..100) < chance
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    /// The number of one of the weights.
    fn weighted(&mut self, weights: &[u32]) -> usize {
        let mut left = self.rng.u32(..weights.iter().sum::<u32>());
        let passes = |weight: &&u32| left.checked_sub(**weight).map(|rest| left = rest).is_some();
        weights.iter().take_while(passes).count()
    }

    fn spread(&mut self) -> Spread {
        let spreads = self.spreads;
        [Spread::Constant, Spread::Uniform, Spread::Varying][self.weighted(&spreads)]
    }

    fn scalar(&mut self) -> Scalar {
        [Scalar::Float, Scalar::Int, Scalar::Uint, Scalar::Bool][self.weighted(&[8, 4, 4, 1])]
    }

    fn ty(&mut self) -> Type {
        match self.weighted(&[24, 8, 1, 4, 2]) {
            1 => Type::Vector(self.scalar(), self.rng.usize(2..=4)),
            2 => Type::Matrix(self.rng.usize(2..=3), self.rng.usize(2..=4)),
            3 => {
                let element = self.ty();
                let most = (24 / element.words()).clamp(2, 12);
                // glslang folds a constant array of one array of matrices into nonsense.
                let least = 1 + usize::from(self.language != Language::Wgsl);
                element.array(self.rng.usize(least..=most))
            }
            4 if !self.structs.is_empty() => self.pick(&self.structs.clone()),
            _ => Type::Vector(self.scalar(), 1),
        }
    }

    /// Makes a variable, and brings it into scope.
    fn add(&mut self, ty: Type, class: Class, spread: Spread) -> usize {
        let variable = self.variables.len();
        let (letter, is_writable) = match class {
            Class::Value => ('a', false),
            Class::Table(_) => ('T', false),
            Class::Private(_) => ('g', true),
            Class::Pointer => ('p', true),
            Class::Local | Class::Interface => ('v', true),
        };
        let name = format!("{letter}{variable}");
        self.variables.push(Variable { name, ty, class });
        self.scope.push(Named {
            variable,
            spread,
            is_writable,
            below: None,
        });
        variable
    }

    fn variable(&self, variable: usize) -> Expression {
        let ty = self.variables[variable].ty.clone();
        Expression::new(ty, Form::Variable(variable), Vec::new())
    }

    /// Forgets what `make` declares.
    fn scoped<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let (scope, seen, context) = (self.scope.len(), self.seen.len(), self.context);
        let made = make(self);
        self.scope.truncate(scope);
        self.seen.truncate(seen);
        self.context = context;
        made
    }

    fn globals(&mut self) {
        for number in 0..self.rng.usize(..3) {
            let members = (0..self.rng.usize(1..4)).map(|_| self.ty()).collect();
            (self.structs).push(Type::record(&format!("S{number}"), members));
        }
        for _ in 0..self.rng.usize(..3) {
            let ty = self.ty();
            let value = self.constant(&ty);
            self.add(ty, Class::Private(value), Spread::Varying);
        }
        for _ in 0..self.rng.usize(..3) {
            let element = Type::Vector(self.scalar(), self.pick(&[1, 1, 1, 2, 3]));
            let ty = element.array(self.rng.usize(2..20));
            let value = self.constant(&ty);
            self.add(ty, Class::Table(value), Spread::Constant);
        }
    }

    fn begin(&mut self, goal: usize, has_effects: bool, result: Option<Type>) {
        (self.goal, self.result, self.context.passes) = (goal, result, 1);
        self.callee = Callee {
            has_effects,
            size: 0,
            passes: 1,
        };
    }

    fn function(&mut self, size: usize) {
        let has_effects = self.rng.bool();
        let result = (!has_effects || self.rng.bool()).then(|| self.ty());
        self.begin(size, has_effects, result.clone());
        let function = self.scoped(|this| {
            let mut parameters = Vec::new();
            for _ in 0..this.rng.usize(..4) {
                let is_pointer = has_effects && this.percent(60);
                let class = [Class::Value, Class::Pointer][usize::from(is_pointer)].clone();
                let (ty, spread) = (this.ty(), this.spread());
                parameters.push(this.add(ty, class, spread));
            }
            let start = this.scope.len();
            let mut body = this.body();
            this.use_up(start + 1, &mut body);
            let first = this.variable(this.scope[start].variable);
            body.extend(result.is_some().then_some(Statement::Return(Some(first))));
            Function {
                parameters,
                result,
                body,
            }
        });
        self.functions.push((function, self.callee));
    }

    fn body(&mut self) -> Block {
        // So that there is always somewhere for a value to go.
        let ty = self
            .result
            .clone()
            .unwrap_or(Type::Vector(Scalar::Float, 2));
        let value = self.expression(&ty, Spread::Varying, 0);
        let mut body = vec![self.declare(value, Class::Local, Spread::Varying)];
        for _ in 0..self.rng.usize(1..=3 + self.goal / 80) {
            body.push(self.declaration(Class::Local));
        }
        while self.callee.size < self.goal {
            self.statement(&mut body);
        }
        body
    }

    fn entry(&mut self, size: usize) {
        self.begin(size, true, None);
        let mut body = self.body();
        if self.stage == Stage::Fragment {
            let colour = self.variable(COLOUR);
            let value = self.expression(&colour.ty, Spread::Varying, 2);
            body.push(Statement::Assign(colour, value));
        }
        self.report(&mut body);
        let function = Function {
            body,
            ..Function::default()
        };
        self.functions.push((function, self.callee));
    }

    /// Stores the variables in scope to the cell, from its end down, as far as there is room.
    fn report(&mut self, body: &mut Block) {
        let mut scalars = Vec::new();
        let mut pending: Vec<_> = (self.scope.iter())
            .filter(|named| !matches!(self.variables[named.variable].class, Class::Table(_)))
            .map(|named| self.variable(named.variable))
            .collect();
        while let Some(value) = pending.pop() {
            match value.ty.parts().len() {
                0 => scalars.push(value),
                // A few parts of each, so that a large array leaves room for the others.
                count => pending.extend(
                    (0..count)
                        .filter(|_| self.rng.usize(..count) < 3)
                        .map(|n| value.clone().part(n)),
                ),
            }
        }
        self.rng.shuffle(&mut scalars);
        let mut room = [16, 10, 10];
        for mut value in scalars {
            if value.ty == super::tree::BOOL {
                value = value.convert(Scalar::Uint, self.language);
            }
            let member = value.ty.scalars()[0] as usize;
            if room[member] > 0 {
                let array = self.variable(CELL).part(member);
                let element = array.ty.words() - room[member];
                body.push(Statement::Assign(array.part(element), value));
                room[member] -= 1;
            }
        }
    }
}
