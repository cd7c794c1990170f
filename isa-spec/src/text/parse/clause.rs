//! Gathers lines into clauses. A header starts one, and so does a line of another kind.

use super::Parser;
use crate::text::error::{Result, Span};
use crate::text::listing::{Bundle, Construct, Item, Line, Style};
use crate::{Access, AluOp, ChannelSet, Control, Kind, Source};
use alloc::{collections::BTreeSet, vec::Vec};

/// What follows an ALU clause, as its header says.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum After {
    /// Lanes that failed a test are turned off.
    #[default]
    Keep,
    /// Nothing, so that a later instruction can use the test.
    Nothing,
    If,
    Else,
    Pop(u32),
    Break,
    Continue,
}

#[derive(Default)]
pub enum Body {
    #[default]
    None,
    Alu(Vec<Bundle>),
    Scalar(Vec<(AluOp, Span)>),
    Memory(Vec<(Access, Span)>),
}

/// The vectors of a constant buffer that a clause sees as `KCn`.
#[derive(Clone, Copy)]
pub struct Window {
    pub buffer: u16,
    pub first: u32,
    pub last: u32,
}

/// The clause that is being read.
#[derive(Default)]
pub struct Clause {
    pub body: Body,
    pub after: After,
    /// Its header, or else its first line.
    pub span: Span,
    pub has_header: bool,
    pub has_test: bool,
    /// The `CNT` of its header: operations and pairs of literals.
    pub words: Option<u32>,
    pub windows: [Option<Window>; 4],
    /// The channels of `T` registers that it has written.
    pub temporaries: ChannelSet,
}

impl<'a> Parser<'a> {
    /// Ends the clause and adds an item after it.
    pub(super) fn push(&mut self, item: Item<'a>, span: Span) {
        self.end_clause();
        self.listing.items.push((item, span));
    }

    pub(super) fn push_control(&mut self, control: Control, span: Span) {
        self.push(Item::Control(control), span);
    }

    /// Leaves the test of a plain ALU clause to the instruction that is being read.
    pub(super) fn claim_test(&mut self) {
        if self.clause.after == After::Keep {
            self.clause.after = After::Nothing;
        }
    }

    pub(super) fn begin_clause(&mut self, body: Body, span: Span) {
        self.end_clause();
        self.clause.body = body;
        self.clause.span = span;
    }

    /// Ends the clause, if there is one, so that waiting marks name what comes next.
    pub(super) fn end_clause(&mut self) {
        let Clause {
            body,
            after,
            span,
            mut has_test,
            ..
        } = core::mem::take(&mut self.clause);
        let items = &mut self.listing.items;
        let mut push = |item| items.push((item, span));
        match body {
            Body::None => {}
            Body::Scalar(ops) => push(Item::Scalar(ops)),
            Body::Memory(accesses) => push(Item::Memory(accesses)),
            Body::Alu(mut bundles) => {
                if matches!(after, After::Break | After::Continue) && !has_test {
                    has_test = test_last_comparison(&mut bundles);
                }
                push(Item::Alu(bundles));
                if has_test && matches!(after, After::Keep | After::Else | After::Pop(_)) {
                    push(Item::Control(Control::Keep));
                }
                match after {
                    After::Keep | After::Nothing => {}
                    After::If => push(Item::Open(Construct::If, Style::Amd)),
                    After::Else => push(Item::Control(Control::Else)),
                    After::Pop(pops) => push(Item::Pop(pops)),
                    After::Break => push(Item::Control(Control::BreakUnless)),
                    After::Continue => push(Item::Control(Control::ContinueUnless)),
                }
            }
        }
        items.append(&mut self.marks);
    }

    /// Makes sure that an ALU clause is open, before a line's operands refer to it.
    pub(super) fn enter_alu(&mut self, span: Span) {
        if !matches!(self.clause.body, Body::Alu(_)) || !self.marks.is_empty() {
            self.begin_clause(Body::Alu(Vec::new()), span);
        }
    }

    /// Likewise for a scalar clause.
    pub(super) fn enter_scalar(&mut self, span: Span) {
        if !matches!(self.clause.body, Body::Scalar(_)) || !self.marks.is_empty() {
            self.begin_clause(Body::Scalar(Vec::new()), span);
        }
    }

    /// Likewise for a memory clause.
    pub(super) fn enter_memory(&mut self, span: Span) {
        if !matches!(self.clause.body, Body::Memory(_)) || !self.marks.is_empty() {
            self.begin_clause(Body::Memory(Vec::new()), span);
        }
    }

    /// The bundles so far of the open ALU clause.
    pub(super) fn bundles(&self) -> &[Bundle] {
        match &self.clause.body {
            Body::Alu(bundles) => bundles,
            _ => &[],
        }
    }

    /// Whether an ALU clause is open, and holds less than its header says.
    pub(super) fn clause_is_short(&self) -> bool {
        let words = |bundle: &Bundle| {
            let operands = bundle.lines.iter().flat_map(|line| line.op.sources());
            let literals = operands.filter_map(|operand| match operand.source {
                Source::Literal(bits) if !Source::INLINE.contains(&bits) => Some(bits),
                _ => None,
            });
            bundle.lines.len() + literals.collect::<BTreeSet<_>>().len().div_ceil(2)
        };
        let held: usize = self.bundles().iter().map(words).sum();
        held > 0 && self.clause.words.is_some_and(|words| held < words as usize)
    }

    pub(super) fn begin_bundle(&mut self, number: Option<u32>, placed: bool) {
        if let Body::Alu(bundles) = &mut self.clause.body {
            let lines = Vec::with_capacity(1);
            bundles.push(Bundle {
                lines,
                placed,
                number,
            });
        }
    }

    /// Adds a line to the scalar clause, or to the last bundle of the ALU clause.
    pub(super) fn add_line(&mut self, line: Line) -> Result<()> {
        self.count_op(line.span)?;
        self.clause.has_test |= line.op.update_test;
        match &mut self.clause.body {
            Body::Alu(bundles) => _ = bundles.last_mut().map(|bundle| bundle.lines.push(line)),
            Body::Scalar(ops) => ops.push((super::alu::scalar(&line)?, line.span)),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn add_access(&mut self, access: Access, span: Span) -> Result<()> {
        self.count_op(span)?;
        self.check_access(&access, span)?;
        if let Body::Memory(accesses) = &mut self.clause.body {
            accesses.push((access, span));
        }
        Ok(())
    }
}

/// `ALU_BREAK` and `ALU_CONTINUE` act on their comparison even where it has no flag to say so.
fn test_last_comparison(bundles: &mut [Bundle]) -> bool {
    let ops = bundles
        .iter_mut()
        .flat_map(|bundle| &mut bundle.lines)
        .map(|line| &mut line.op);
    let last = ops
        .rev()
        .find(|op| matches!(op.op.kind(), Kind::Predicate(_)));
    last.map(|op| op.update_test = true).is_some()
}
