//! Turns the variables that no index reaches into values.
//!
//! One walk keeps the current value of every word. A construct gets a result, and a loop a
//! parameter too, for each word that it writes and that is known outside it.

use super::Context;
use crate::ir::{End, If, Inst, Loop, Opcode, Region, Shader, Stmt, Value, Variable};
use std::mem::take;
use std::ops::Range;

pub(super) fn run(shader: &mut Shader, _: &mut Context) -> bool {
    let mut words = Vec::new();
    let undefined = shader.undefined();
    let mut starts = vec![None; shader.variables()];
    for (variable, uses) in survey(shader).into_iter().filter(|(_, uses)| !uses.indexed) {
        starts[variable.index()] = Some(words.len());
        let (value, span) = (undefined, uses.span);
        words.resize(
            words.len() + shader.words(variable) as usize,
            Word { value, span },
        );
    }
    if words.is_empty() {
        return false;
    }
    let mut body = take(&mut shader.body);
    let mut renamer = Renamer {
        read: vec![None; shader.values()],
        shader,
        starts,
        words,
        undo: Vec::new(),
        position: 0,
    };
    renamer.region(&mut body, &[]);
    shader.body = body;
    true
}

/// How a variable is accessed.
pub(super) struct Uses {
    /// From its first access to its last, counting instructions in order.
    pub span: Range<usize>,
    pub indexed: bool,
}

/// The variables that are accessed, in the order of their first accesses.
pub(super) fn survey(shader: &Shader) -> Vec<(Variable, Uses)> {
    let mut found = Vec::new();
    let mut numbers = vec![None; shader.variables()];
    let mut position = 0;
    shader.body.walk_values(|value| {
        let Inst { opcode, args } = &shader[value];
        if let Some(variable) = opcode.variable() {
            let number = *numbers[variable.index()].get_or_insert_with(|| {
                found.push((
                    variable,
                    Uses {
                        span: position..position,
                        indexed: false,
                    },
                ));
                found.len() - 1
            });
            let (_, uses) = &mut found[number];
            uses.span.end = position + 1;
            uses.indexed |= args.len() > usize::from(matches!(opcode, Opcode::Set(_)));
        }
        position += 1;
    });
    found
}

#[derive(Clone)]
struct Word {
    value: Value,
    span: Range<usize>,
}

struct Renamer<'a> {
    shader: &'a mut Shader,
    /// Where each variable starts among the words, if it becomes values.
    starts: Vec<Option<usize>>,
    words: Vec<Word>,
    /// Each word that was written, with what it held before.
    undo: Vec<(usize, Value)>,
    /// What each `Get` gave.
    read: Vec<Option<Value>>,
    position: usize,
}

impl Renamer<'_> {
    /// `carried` are the words that a break takes out of the innermost loop.
    fn region(&mut self, region: &mut Region, carried: &[usize]) {
        region.stmts.retain_mut(|stmt| {
            match stmt {
                Stmt::Do(value) => return self.instruction(*value),
                Stmt::If(branch) => self.branch(branch, carried),
                Stmt::Loop(repeat) => self.repeat(repeat),
                Stmt::Scope(..) => unreachable!("scopes have been dissolved"),
            }
            true
        });
        match &mut region.end {
            End::Break(values) => {
                self.rename(values);
                values.extend(self.values(carried));
            }
            End::Yield(values) => self.rename(values),
            End::Leave(_) => unreachable!("scopes have been dissolved"),
        }
    }

    /// Says whether the instruction stays.
    fn instruction(&mut self, value: Value) -> bool {
        self.position += 1;
        let mut args = take(&mut self.shader[value].args);
        self.rename(&mut args);
        let opcode = self.shader[value].opcode;
        let Some(words) = self.reached(opcode) else {
            self.shader[value].args = args;
            return true;
        };
        match opcode {
            Opcode::Get(_) => self.read[value.index()] = Some(self.words[words.start].value),
            Opcode::Set(_) => self.write(words.start, args[0]),
            _ => {
                let zero = self.shader.constant(0);
                words.for_each(|word| self.write(word, zero));
            }
        }
        false
    }

    fn branch(&mut self, branch: &mut If, carried: &[usize]) {
        self.rename(std::slice::from_mut(&mut branch.condition));
        let (start, mark) = (self.position, self.undo.len());
        let written = branch.arms.each_mut().map(|arm| {
            self.region(arm, carried);
            self.roll_back(mark, arm.end.yields())
        });
        let words = written.iter().flatten().map(|&(word, _)| word).collect();
        let words = self.known_outside(words, start..self.position);
        for (arm, written) in branch.arms.iter_mut().zip(written) {
            if let End::Yield(values) = &mut arm.end {
                let at_end = |&word: &usize| match written.binary_search_by_key(&word, |w| w.0) {
                    Ok(found) => written[found].1,
                    Err(_) => self.words[word].value,
                };
                values.extend(words.iter().map(at_end));
            }
        }
        branch.results.extend(self.merge(&words));
    }

    fn repeat(&mut self, repeat: &mut Loop) {
        let (mut written, mut end) = (Vec::new(), self.position);
        repeat.body.walk_values(|value| {
            let opcode = self.shader[value].opcode;
            if opcode.has_effect() {
                written.extend(self.reached(opcode).unwrap_or_default());
            }
            end += 1;
        });
        let words = self.known_outside(written, self.position..end);
        self.rename(&mut repeat.inits);
        repeat.inits.extend(self.values(&words));
        let mark = self.undo.len();
        repeat.params.extend(self.merge(&words));
        self.region(&mut repeat.body, &words);
        if let End::Yield(next) = &mut repeat.body.end {
            next.extend(self.values(&words));
        }
        self.roll_back(mark, false);
        repeat.results.extend(self.merge(&words));
    }

    /// The words that an access reaches, if they become values.
    fn reached(&self, opcode: Opcode) -> Option<Range<usize>> {
        let variable = opcode.variable()?;
        let start = self.starts[variable.index()]?;
        Some(match opcode {
            Opcode::Get(place) | Opcode::Set(place) => {
                let word = start + place.word as usize;
                word..word + 1
            }
            _ => start..start + self.shader.words(variable) as usize,
        })
    }

    fn known_outside(&self, mut words: Vec<usize>, inside: Range<usize>) -> Vec<usize> {
        words.retain(|&word| {
            let span = &self.words[word].span;
            span.start < inside.start || span.end > inside.end
        });
        words.sort_unstable();
        words.dedup();
        words
    }

    /// Undoes the writes since `mark`. If they are `wanted`, gives the last one to each word, in
    /// the order of the words.
    fn roll_back(&mut self, mark: usize, wanted: bool) -> Vec<(usize, Value)> {
        let undone = self.undo[mark..].iter().filter(|_| wanted);
        let mut last: Vec<_> = undone
            .map(|&(word, _)| (word, self.words[word].value))
            .collect();
        last.sort_unstable();
        last.dedup();
        for (word, before) in self.undo.drain(mark..).rev() {
            self.words[word].value = before;
        }
        last
    }

    /// Gives each of these words a new value, where paths meet.
    fn merge(&mut self, words: &[usize]) -> Vec<Value> {
        let merge = |&word: &usize| {
            let phi = self.shader.phi();
            self.write(word, phi);
            phi
        };
        words.iter().map(merge).collect()
    }

    fn write(&mut self, word: usize, value: Value) {
        let before = std::mem::replace(&mut self.words[word].value, value);
        self.undo.push((word, before));
    }

    fn values(&self, words: &[usize]) -> impl Iterator<Item = Value> {
        words.iter().map(|&word| self.words[word].value)
    }

    fn rename(&self, values: &mut [Value]) {
        for value in values {
            *value = self.read[value.index()].unwrap_or(*value);
        }
    }
}
