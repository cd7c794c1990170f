//! Structured control flow, for people who write by hand.

use super::clause::After;
use super::operand::Argument;
use super::{Parser, Part};
use crate::text::error::{Result, Span};
use crate::text::listing::{Construct, Item, Line, Style};
use crate::text::names;
use crate::text::scan::Word;
use crate::{AluOp, Control, Dest, Op, Operand, Slot};

/// For suggestions.
pub const NAMES: &[&str] = &[
    "if",
    "endif",
    "keep",
    "loop",
    "break",
    "continue",
    "return",
    "barrier",
    "func",
    "endfunc",
    "prologue",
    "endprologue",
    "BREAK_UNLESS",
    "CONTINUE_UNLESS",
];

/// The operations that test for ==, !=, > and >=.
type Tests = [Op; 4];
const FLOAT: Tests = [Op::PredEq, Op::PredNe, Op::PredGt, Op::PredGe];
const INT: Tests = [Op::PredEqInt, Op::PredNeInt, Op::PredGtInt, Op::PredGeInt];
const UINT: Tests = [Op::PredEqInt, Op::PredNeInt, Op::PredGtUint, Op::PredGeUint];

/// Each sign, its place in [`Tests`], and whether the operands change places.
const RELATIONS: [(&str, usize, bool); 6] = [
    ("==", 0, false),
    ("!=", 1, false),
    (">=", 3, false),
    ("<=", 3, true),
    (">", 2, false),
    ("<", 2, true),
];

#[derive(Clone, Copy)]
struct Condition {
    tests: Tests,
    relation: usize,
    arguments: [Argument; 2],
    span: Span,
}

impl Condition {
    /// There is none for the order of floats, since a NaN fails both ways.
    fn opposite(mut self) -> Option<Self> {
        if self.relation >= 2 {
            (self.tests != FLOAT).then_some(())?;
            self.arguments.reverse();
        }
        self.relation ^= 1;
        Some(self)
    }
}

impl<'a> Parser<'a> {
    /// Reads the rest of the line, if `name` is that of such an instruction.
    pub(super) fn block(&mut self, word: Word<'a>, name: &str) -> Result<bool> {
        let span = word.span;
        match name {
            "IF" => {
                if !self.scan.at_line_end() {
                    let condition = self.condition()?;
                    self.test(condition)?;
                }
                self.claim_test();
                self.push(Item::Open(Construct::If, Style::Block), span);
            }
            "KEEP" => self.on_test(Control::Keep, span),
            "BREAK_UNLESS" => self.on_test(Control::BreakUnless, span),
            "CONTINUE_UNLESS" => self.on_test(Control::ContinueUnless, span),
            "BREAK" | "LOOP_BREAK" => {
                self.leave(Control::Break, Some(Control::BreakUnless), span)?
            }
            "CONTINUE" | "LOOP_CONTINUE" => {
                self.leave(Control::Continue, Some(Control::ContinueUnless), span)?;
            }
            "RETURN" => self.leave(Control::Return, None, span)?,
            "ENDIF" => self.push_control(Control::EndIf, span),
            "LOOP" => self.block_loop(span)?,
            "BARRIER" => self.push_control(Control::Barrier, span),
            "FUNC" => {
                let name = self.scan.expect_word("the function's name")?;
                self.push(Item::BeginFunction(name.text), name.span);
            }
            "ENDFUNC" => self.push(Item::EndFunction, span),
            "PROLOGUE" => {
                self.push(Item::BeginPrologue, span);
                self.part = Part::Prologue;
            }
            "ENDPROLOGUE" => {
                self.push(Item::EndPrologue, span);
                self.part = Part::Code;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn on_test(&mut self, control: Control, span: Span) {
        self.claim_test();
        self.push_control(control, span);
    }

    /// `break`, `continue` or `return`, which `unless` makes for the lanes that fail a test.
    fn leave(&mut self, control: Control, unless: Option<Control>, span: Span) -> Result<()> {
        if !self.scan.keyword("if") {
            self.jump()?;
            self.push_control(control, span);
            return Ok(());
        }
        let condition = self.condition()?;
        if let (Some(unless), Some(opposite)) = (unless, condition.opposite()) {
            self.test(opposite)?;
            self.on_test(unless, span);
        } else {
            self.test(condition)?;
            self.claim_test();
            self.push(Item::Open(Construct::If, Style::Block), span);
            self.push_control(control, span);
            self.push_control(Control::EndIf, span);
        }
        Ok(())
    }

    fn block_loop(&mut self, span: Span) -> Result<()> {
        let is_amd = |word: Word<'_>| {
            names::numbered::<u8>(word.text, "i").is_some()
                && self.scope.symbol(word.text).is_none()
        };
        if self.scan.peek_word().is_some_and(is_amd) {
            return self.counted_loop(span);
        }
        self.end_clause();
        let mut construct = Construct::Loop;
        if !self.scan.at_line_end() {
            let mut ahead = self.scan;
            if let Ok(crate::text::scan::Number::Float(_)) = ahead.signed() {
                return Err(ahead
                    .since(self.scan.start())
                    .fault("a loop's count is an integer"));
            }
            self.count_op(span)?;
            construct = Construct::Counted(self.memory_operand()?);
        }
        self.open_loop(construct, Style::Block, span)
    }

    /// Reads a condition, and opens the clause that will test it.
    fn condition(&mut self) -> Result<Condition> {
        let start = self.scan.start();
        let here = self.scan.since(start);
        if self.clause.has_test || self.clause.after != After::Keep {
            self.end_clause();
        }
        if self.part == Part::Prologue {
            self.enter_scalar(here);
        } else {
            self.enter_alu(here);
            self.begin_bundle(None, false);
        }
        let typed = self.scan.choice(&[("int", INT), ("uint", UINT)]);
        let left = self.argument()?;
        let Some((_, relation, swapped)) = RELATIONS.into_iter().find(|row| self.scan.eat(row.0))
        else {
            if !self.scan.at_line_end() {
                return Err(self.scan.expected("`==`, `!=`, `<`, `<=`, `>` or `>=`"));
            }
            let zero = Argument {
                operand: Operand::ZERO,
                late: None,
                ..left
            };
            return Ok(Condition {
                tests: INT,
                relation: 1,
                arguments: [left, zero],
                span: left.span,
            });
        };
        let right = self.argument()?;
        for side in [left, right].iter().filter(|_| typed.is_none()) {
            if side.integer {
                let fault = side
                    .span
                    .fault("this is an integer, in a comparison of floats");
                return Err(fault.help(
                    "write a float with a point, or start the condition with `int` or `uint`",
                ));
            }
        }
        Ok(Condition {
            tests: typed.unwrap_or(FLOAT),
            relation,
            arguments: if swapped {
                [right, left]
            } else {
                [left, right]
            },
            span: self.scan.since(start),
        })
    }

    fn test(&mut self, condition: Condition) -> Result<()> {
        let [a, b] = condition.arguments;
        let op = condition.tests[condition.relation];
        let mut line = Line::new(
            AluOp::new(Slot::X, op, Dest::None, &[a.operand, b.operand]),
            condition.span,
        );
        line.op.update_test = true;
        line.late = [a.late, b.late, None];
        line.operand_spans = [a.span, b.span, b.span];
        self.add_line(line)
    }
}
