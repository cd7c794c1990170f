//! Writes the shader anew, with its halves in words.
//!
//! Each narrow value has a *home*: a word, and a side of it. Before a clause ends, two that are alone
//! in their words and live on move to one new word. So the halves that need rows fill them.
//!
//! This file writes statements, [`constructs`] takes halves through `if`s and loops, [`homes`] keeps
//! track of where they are, and [`operands`] brings them into the form that an operation needs.

mod constructs;
mod homes;
mod operands;

use super::Side;
use super::forms::{Form, Forms};
use super::lives::{self, Life, ends_clause};
use super::pairs::Pairing;
use crate::ir::{Args, End, Opcode, Region, Shader, Stmt, Value};
use constructs::Slot;
use mugo_isa::Op;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem::replace;

/// The sign bits of two halves.
const SIGNS: u32 = 0x8000_8000;
/// In a long clause, lone halves are joined every so many statements if they last as many again.
const STRETCH: u32 = 16;

pub(super) fn write(old: &Shader, forms: &Forms, pairs: &[Pairing]) -> Shader {
    let mut writer = Writer {
        old,
        forms,
        pairs,
        lives: lives::find(old),
        position: 0,
        new: old.empty_copy(),
        homes: vec![None; old.values()],
        tenants: FxHashMap::default(),
        open: Open::default(),
    };
    let body = writer.region(&old.body, &[], &[]);
    writer.new.with_body(body)
}

/// Where a value of the old shader is in the new one. A wide value has both sides.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Home {
    word: Value,
    side: Side,
}

impl Home {
    fn whole(word: Value) -> Self {
        let side = Side::Both;
        Self { word, side }
    }

    fn is_on(self, side: Side) -> bool {
        self.side == side || self.side == Side::Both
    }
}

/// The region that is being written.
#[derive(Default)]
struct Open {
    stmts: Vec<Stmt>,
    /// The index of its first new value.
    first_value: usize,
    /// Narrow values with their words, by the position after which each may be alone there.
    watched: BinaryHeap<Reverse<(u32, Value, Value)>>,
    /// The homes to go back to at its end.
    undo: Vec<(Value, Option<Home>)>,
}

struct Writer<'a> {
    old: &'a Shader,
    forms: &'a Forms,
    pairs: &'a [Pairing],
    lives: Vec<Life>,
    position: u32,
    new: Shader,
    homes: Vec<Option<Home>>,
    /// Who last moved into the low and the high side of each word.
    tenants: FxHashMap<Value, [Option<Value>; 2]>,
    open: Open,
}

impl Writer<'_> {
    fn region(&mut self, old: &Region, yields: &[Slot], breaks: &[Slot]) -> Region {
        let inner = Open {
            first_value: self.new.values(),
            ..Open::default()
        };
        let outer = replace(&mut self.open, inner);
        for stmt in &old.stmts {
            self.position += 1;
            match stmt {
                &Stmt::Do(value) => self.instruction(value, ends_clause(self.old, stmt)),
                Stmt::If(branch) => self.branch(branch, breaks),
                Stmt::Loop(repeat) => self.repeat(repeat),
                Stmt::Scope(..) => unreachable!("scopes have been dissolved"),
            }
        }
        self.position += 1;
        let end = match &old.end {
            End::Yield(values) => End::Yield(self.fill(yields, values)),
            end => End::Break(self.fill(breaks, end.values())),
        };
        let Open { stmts, undo, .. } = replace(&mut self.open, outer);
        for (value, home) in undo.into_iter().rev() {
            self.homes[value.index()] = home;
        }
        Region { stmts, end }
    }

    fn instruction(&mut self, value: Value, ends_clause: bool) {
        self.new.here = self.old.site(value);
        let args = &self.old[value].args;
        match self.forms.of(value) {
            Form::View(side) => {
                let word = self.wide(args[0]);
                self.settle(value, Home { word, side });
            }
            Form::Packed(op) => match self.pairs[value.index()] {
                Pairing { mate: None, .. } => self.alone(op, value),
                Pairing {
                    side: Side::Low, ..
                } => return,
                Pairing {
                    mate: Some(low), ..
                } => self.together(op, low, value),
            },
            Form::Dot => {
                let pairs = [0, 1].map(|n| self.pair(args[n], args[n + 2]));
                let word = self.push(Op::DotF16ToFloat, &pairs);
                self.homes[value.index()] = Some(Home::whole(word));
            }
            Form::Wide | Form::Phi => {
                let word = self.copy(value, ends_clause);
                self.homes[value.index()] = Some(Home::whole(word));
            }
        }
        if self.position.is_multiple_of(STRETCH) {
            self.join_lone(self.position + STRETCH);
        }
    }

    fn copy(&mut self, value: Value, ends_clause: bool) -> Value {
        let inst = &self.old[value];
        match (inst.opcode, &inst.args[..]) {
            (Opcode::Alu(Op::PackF16), &[low, high]) => self.pair(low, high),
            (Opcode::Alu(Op::FloatToHalf), &[half]) if self.is_narrow_float(half) => {
                match self.home(half) {
                    Home {
                        word,
                        side: Side::High,
                    } => self.with_bits(Op::Shr, &[word], 16),
                    Home { word, .. } => self.with_bits(Op::And, &[word], 0xffff),
                }
            }
            (opcode, args) => {
                let mut args: Args = args.iter().map(|&arg| self.wide(arg)).collect();
                if matches!(opcode, Opcode::Memory(memory) if memory.op == Op::Store16)
                    && let Some([word, mask]) = self.new.args_of(args[1], Op::And)
                    && self.new.bits(mask) == Some(0xffff)
                {
                    args[1] = word;
                }
                if ends_clause {
                    self.join_lone(self.position);
                }
                self.push(opcode, &args)
            }
        }
    }

    /// What the other side of the word gets does not matter.
    fn alone(&mut self, op: Op, value: Value) {
        let args = self.old[value].args.iter().enumerate();
        let homes: Vec<_> = args.map(|(n, &arg)| self.operand(op, n, arg)).collect();
        let mut sides = homes.iter().map(|home| home.side);
        let side = sides.find(|&side| side != Side::Both).unwrap_or(Side::Low);
        let on_side = |&home: &Home| match home.is_on(side) {
            true => home.word,
            false => self.permute(home, home),
        };
        let words: Args = homes.iter().map(on_side).collect();
        let word = self.packed(op, words);
        self.settle(value, Home { word, side });
    }

    fn together(&mut self, op: Op, mut low: Value, mut high: Value) {
        let old = self.old;
        let is_crossed = |(&a, &b): (&Value, &Value)| {
            let (a, b) = (self.homes[a.index()]?, self.homes[b.index()]?);
            (a.word == b.word && a.side != b.side).then_some(a.side == Side::High)
        };
        if old[low]
            .args
            .iter()
            .zip(&old[high].args)
            .find_map(is_crossed)
            == Some(true)
        {
            (low, high) = (high, low);
        }
        let args = old[low].args.iter().zip(&old[high].args).enumerate();
        let word = |(n, (&a, &b)): (usize, (&Value, &Value))| match (op, n) {
            (Op::Insert, 0) => {
                let [a, b] = [a, b].map(|mask| self.operand(op, n, mask));
                self.permute(a, b)
            }
            _ => self.pair(a, b),
        };
        let words = args.map(word).collect();
        let word = self.packed(op, words);
        self.settle_both(word, [Some(low), Some(high)]);
    }

    fn packed(&mut self, op: Op, words: Args) -> Value {
        match op {
            Op::Mov => words[0],
            Op::Xor => self.with_bits(op, &words, SIGNS),
            Op::And => self.with_bits(op, &words, !SIGNS),
            _ => self.push(op, &words),
        }
    }
}
