//! Runs a syntax tree as it is written, one thread at a time.

use super::interface::{self, CELL, COLOUR, INPUTS, Inputs, Outputs, THREAD, THREADS, UNIFORMS};
use super::tree::{Class, Expression, Form, Shader, Stage, Statement};

/// The most statements that a thread may run.
const STEPS: u32 = 200_000;

/// The shader has an index out of range, an endless loop, or a function that gives no result.
/// Only shrinking makes such a shader.
#[derive(Debug)]
pub struct Meaningless;

/// Why a block stopped before its end.
enum Jump {
    Break,
    Continue,
    Return(Vec<u32>),
    Discard,
    Meaningless,
}

pub fn run(shader: &Shader, inputs: &Inputs) -> Result<Outputs, Meaningless> {
    let mut outputs = Outputs::default();
    for number in 0..THREADS {
        let mut thread = Thread::new(shader);
        thread.set(THREAD, &[number as u32]);
        thread.set(UNIFORMS, &inputs.uniforms);
        thread.set(INPUTS, &inputs.records);
        match thread.start() {
            Err(Jump::Discard) => thread.set(COLOUR, &[0; 4]),
            Err(_) => return Err(Meaningless),
            Ok(()) => {}
        }
        outputs.total = outputs.total.wrapping_add(thread.total);
        let words = |variable, count| &thread.memory[thread.addresses[variable]..][..count];
        outputs.cells.extend(words(CELL, interface::cell().words()));
        if shader.stage == Stage::Fragment {
            outputs.colours.extend(words(COLOUR, 4));
        }
    }
    Ok(outputs)
}

struct Thread<'a> {
    shader: &'a Shader,
    memory: Vec<u32>,
    /// Where each variable is. A call moves a pointer parameter onto its argument.
    addresses: Vec<usize>,
    total: u32,
    steps: u32,
}

impl<'a> Thread<'a> {
    fn new(shader: &'a Shader) -> Self {
        let (mut addresses, mut end) = (Vec::new(), 0);
        for variable in shader.variables.iter() {
            addresses.push(end);
            end += variable.ty.words();
        }
        Self {
            shader,
            memory: vec![0; end],
            addresses,
            total: 0,
            steps: 0,
        }
    }

    fn start(&mut self) -> Result<(), Jump> {
        for (number, variable) in self.shader.variables.iter().enumerate() {
            if let Class::Private(value) | Class::Table(value) = &variable.class {
                let value = self.value(value)?;
                self.set(number, &value);
            }
        }
        self.call(self.shader.functions.len() - 1, &[]).map(drop)
    }

    fn set(&mut self, variable: usize, value: &[u32]) {
        self.memory[self.addresses[variable]..][..value.len()].copy_from_slice(value);
    }

    fn call(&mut self, function: usize, arguments: &[Expression]) -> Result<Vec<u32>, Jump> {
        let function = &self.shader.functions[function];
        let mut values = Vec::new();
        for (&parameter, argument) in function.parameters.iter().zip(arguments) {
            match self.shader.variables[parameter].class {
                Class::Pointer => self.addresses[parameter] = self.address(argument)?,
                _ => values.push((parameter, self.value(argument)?)),
            }
        }
        for (parameter, value) in values {
            self.set(parameter, &value);
        }
        match self.block(&function.body) {
            Ok(()) if function.result.is_none() => Ok(Vec::new()),
            Err(Jump::Return(value)) => Ok(value),
            Err(Jump::Discard) => Err(Jump::Discard),
            _ => Err(Jump::Meaningless),
        }
    }

    fn block(&mut self, block: &[Statement]) -> Result<(), Jump> {
        self.steps += 1 + block.len() as u32;
        if self.steps > STEPS {
            return Err(Jump::Meaningless);
        }
        block.iter().try_for_each(|each| self.statement(each))
    }

    fn statement(&mut self, statement: &Statement) -> Result<(), Jump> {
        match statement {
            Statement::Declare(variable, value) => {
                let value = match value {
                    Some(value) => self.value(value)?,
                    None => vec![0; self.shader.variables[*variable].ty.words()],
                };
                self.set(*variable, &value);
            }
            Statement::Assign(place, value) => {
                let (address, value) = (self.address(place)?, self.value(value)?);
                self.memory[address..][..value.len()].copy_from_slice(&value);
            }
            Statement::Call {
                function,
                arguments,
                result,
            } => {
                let value = self.call(*function, arguments)?;
                result.iter().for_each(|&result| self.set(result, &value));
            }
            Statement::AtomicAdd(value) => self.total = self.word(value)?.wrapping_add(self.total),
            Statement::If(arms, otherwise) => {
                for (condition, block) in arms {
                    if self.word(condition)? != 0 {
                        return self.block(block);
                    }
                }
                self.block(otherwise)?;
            }
            Statement::Switch(selector, cases, default) => {
                let selector = self.word(selector)?;
                let case = cases.iter().find(|(labels, _)| labels.contains(&selector));
                match self.block(case.map_or(default, |(_, block)| block)) {
                    Ok(()) | Err(Jump::Break) => {}
                    Err(jump) => return Err(jump),
                }
            }
            Statement::Loop {
                test,
                body,
                step,
                until,
            } => {
                while self.holds(test)? != Some(false) {
                    match self.block(body) {
                        Ok(()) | Err(Jump::Continue) => self.block(step)?,
                        Err(Jump::Break) => break,
                        Err(jump) => return Err(jump),
                    }
                    if self.holds(until)? == Some(true) {
                        break;
                    }
                }
            }
            Statement::Break => return Err(Jump::Break),
            Statement::Continue => return Err(Jump::Continue),
            Statement::Return(None) => return Err(Jump::Return(Vec::new())),
            Statement::Return(Some(value)) => return Err(Jump::Return(self.value(value)?)),
            Statement::Discard => return Err(Jump::Discard),
        }
        Ok(())
    }

    fn holds(&mut self, condition: &Option<Expression>) -> Result<Option<bool>, Jump> {
        let word = condition.as_ref().map(|condition| self.word(condition));
        Ok(word.transpose()?.map(|word| word != 0))
    }

    fn word(&mut self, expression: &Expression) -> Result<u32, Jump> {
        Ok(self.value(expression)?[0])
    }

    fn address(&mut self, place: &Expression) -> Result<usize, Jump> {
        match place.form {
            Form::Variable(variable) => Ok(self.addresses[variable]),
            Form::Part(_) | Form::Index => {
                Ok(self.address(&place.arguments[0])? + self.offset(place)?)
            }
            _ => Err(Jump::Meaningless),
        }
    }

    /// Where a part starts in its whole.
    fn offset(&mut self, part: &Expression) -> Result<usize, Jump> {
        let whole = &part.arguments[0].ty;
        if let Form::Part(number) = part.form {
            return Ok(whole.parts()[..number].iter().map(|ty| ty.words()).sum());
        }
        let offset = self.word(&part.arguments[1])? as usize * part.ty.words();
        (offset < whole.words())
            .then_some(offset)
            .ok_or(Jump::Meaningless)
    }

    fn value(&mut self, expression: &Expression) -> Result<Vec<u32>, Jump> {
        let Expression { arguments, .. } = expression;
        let words = expression.ty.words();
        let mut values = || -> Result<Vec<_>, _> {
            let values = arguments.iter().map(|argument| self.value(argument));
            values.collect()
        };
        Ok(match &expression.form {
            &Form::Literal(bits) => vec![bits],
            &Form::Variable(variable) => self.memory[self.addresses[variable]..][..words].to_vec(),
            Form::Part(_) | Form::Index => {
                self.value(&arguments[0])?[self.offset(expression)?..][..words].to_vec()
            }
            Form::Swizzle(components) => {
                let vector = values()?.concat();
                components.iter().map(|&n| vector[n]).collect()
            }
            Form::Construct => values()?.concat().into_iter().cycle().take(words).collect(),
            Form::Each(primitive) => {
                let values = values()?;
                let component = |n: usize| {
                    let of = |value: &Vec<u32>| value[n % value.len()];
                    (primitive.apply)([0, 1, 2].map(|k| values.get(k).map_or(0, of)))
                };
                (0..words).map(component).collect()
            }
            Form::Whole(compound) => compound.apply(&arguments[0].ty, &values()?),
            &Form::Call(function) => self.call(function, arguments)?,
        })
    }
}
