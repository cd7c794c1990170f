//! The lines of ALU and scalar clauses.

use super::clause::{After, Body};
use super::mnemonic::operation;
use super::{Parser, Part, unknown_instruction};
use crate::text::error::{Fault, Result, Span};
use crate::text::listing::{Action, Line, Second, Share};
use crate::text::names;
use crate::text::scan::{Scanner, Word};
use crate::{AluOp, Dest, Kind, Op, Register, Scale, Slot, Source, When};
use alloc::format;

const FLAGS: &[&str] = &[
    "CLAMP",
    "UPDATE_EXEC_MASK",
    "UPDATE_EXECUTE_MASK",
    "UPDATE_PRED",
    "PRED_SEL_ONE",
    "PRED_SEL_ZERO",
    "PRED_SEL_OFF",
    "LOCAL",
    "OFFSET(",
];

/// They choose the cycle in which the hardware reads each source, and never change a result.
const BANK_SWIZZLES: &[&str] = &[
    "VEC_012", "VEC_021", "VEC_120", "VEC_102", "VEC_201", "VEC_210", "SCL_210", "SCL_122",
    "SCL_212", "SCL_221",
];

/// What stands between a line's number and its operation.
#[derive(Clone, Copy)]
pub struct Prefix {
    start: usize,
    slot: Option<Slot>,
    when: Option<When>,
}

impl Prefix {
    pub fn is_empty(self) -> bool {
        self.slot.is_none() && self.when.is_none()
    }
}

/// Takes `x:` or the like.
pub fn slot(scan: &mut Scanner<'_>) -> Option<Slot> {
    use Slot::*;
    scan.attempt(|scan| {
        let letter = scan.word()?.text;
        names::value_of(&[("x", X), ("y", Y), ("z", Z), ("w", W), ("t", T)], letter)
            .filter(|_| scan.eat(":"))
    })
}

/// Takes `(p)` or `(!p)`.
fn predicate(scan: &mut Scanner<'_>) -> Option<When> {
    scan.attempt(|scan| {
        scan.eat("(").then_some(())?;
        let when = if scan.eat("!") {
            When::Clear
        } else {
            When::Set
        };
        (scan.keyword("p") && scan.eat(")")).then_some(when)
    })
}

impl<'a> Parser<'a> {
    pub(super) fn slot_prefix(&mut self) -> Result<Prefix> {
        let start = self.scan.start();
        let early = predicate(&mut self.scan);
        let slot = slot(&mut self.scan);
        let mut ahead = self.scan;
        if let Some(word) = ahead
            .word()
            .filter(|word| word.text.len() == 1 && ahead.eat(":"))
        {
            return Err(word.unknown("slot").help("the slots are x, y, z, w and t"));
        }
        let when = early.or_else(|| predicate(&mut self.scan));
        Ok(Prefix { start, slot, when })
    }

    /// Whether a destination comes next.
    pub(super) fn has_destination(&mut self) -> bool {
        self.peek(|this| {
            this.blank() || this.scalar_register().is_some() || this.register().is_some()
        })
    }

    /// Takes `____`.
    pub(super) fn blank(&mut self) -> bool {
        let blank = |word: &Word<'_>| word.text.bytes().all(|byte| byte == b'_');
        self.scan
            .attempt(|scan| scan.word().filter(blank))
            .is_some()
    }

    pub(super) fn alu(
        &mut self,
        number: Option<u32>,
        prefix: Prefix,
        word: Word<'a>,
        name: &str,
    ) -> Result<()> {
        let (op, scale, action) = operation(name).ok_or_else(|| unknown_instruction(word, name))?;
        let op = AluOp::new(prefix.slot.unwrap_or(Slot::X), op, Dest::None, &[]);
        let mut line = Line {
            action,
            ..Line::new(op, word.span)
        };
        line.op.scale = self.scale()?.unwrap_or(scale);
        let when = prefix.when.or_else(|| predicate(&mut self.scan));
        line.op.when = when.unwrap_or(When::Always);

        let to_scalar = self.peek(|this| this.scalar_register().is_some());
        let in_scalar = matches!(self.clause.body, Body::Scalar(_)) && self.clause.has_header;
        if to_scalar && prefix.slot.is_none()
            || in_scalar && self.peek(Self::blank)
            || self.part == Part::Prologue
        {
            self.enter_scalar(word.span);
        } else if !(to_scalar && matches!(self.clause.body, Body::Scalar(_))) {
            self.enter_alu(word.span);
            if self.starts_bundle(number, prefix.slot) {
                self.begin_bundle(number, prefix.slot.is_some());
            }
        }

        self.operands(&mut line, word)?;
        self.alu_flags(&mut line)?;
        line.span = self.scan.since(prefix.start);
        if let Dest::Local(channel) = line.op.dest {
            self.clause.temporaries.insert(channel);
        }
        self.add_line(line)
    }

    /// Asks about what comes next, and takes none of it.
    fn peek(&mut self, ask: impl FnOnce(&mut Self) -> bool) -> bool {
        let here = self.scan;
        let found = ask(self);
        self.scan = here;
        found
    }

    /// A number starts a bundle. Where there are none, so does a slot letter that does not rise.
    fn starts_bundle(&self, number: Option<u32>, slot: Option<Slot>) -> bool {
        let (None, Some(slot), Some(bundle)) = (number, slot, self.bundles().last()) else {
            return true;
        };
        let rises = bundle.lines.last().is_none_or(|line| line.op.slot < slot);
        !bundle.placed || (bundle.number.is_none() && !rises)
    }

    fn scale(&mut self) -> Result<Option<Scale>> {
        let start = self.scan.start();
        let times = self.scan.eat("*");
        if !times && (self.scan.at_line_end() || !self.scan.eat("/")) {
            return Ok(None);
        }
        match (times, self.scan.ordinal()) {
            (true, Some(2)) => Ok(Some(Scale::Times2)),
            (true, Some(4)) => Ok(Some(Scale::Times4)),
            (false, Some(2)) => Ok(Some(Scale::Half)),
            _ => Err(self
                .scan
                .since(start)
                .fault("a result can only be scaled by *2, *4 or /2")),
        }
    }

    fn operands(&mut self, line: &mut Line, word: Word<'_>) -> Result<()> {
        let (count, has_dest) = match line.action {
            Action::Compute => (
                line.op.op.sources(),
                line.op.op != Op::Nop || self.has_destination(),
            ),
            Action::Barrier => {
                self.blank();
                (0, false)
            }
            Action::Share(share) => (share.operands(), self.share_dest(share)),
        };
        if has_dest {
            self.dest(line)?;
        }
        let name = word.text;
        let miscount = |span: Span, found: &str| {
            let plural = if count == 1 { "" } else { "s" };
            span.fault(format!(
                "{name} takes {count} source{plural}, but has {found}"
            ))
        };
        for index in 0..count {
            if (has_dest || index > 0) && !self.scan.eat(",") && !self.scan.at_line_end() {
                return Err(self.scan.expected("`,`"));
            }
            if self.scan.at_line_end() {
                let fault = miscount(word.span, &format!("{index}"));
                return Err(fault.help("the destination comes first; write `____` for none"));
            }
            let argument = self.argument()?;
            line.op.operands[index] = argument.operand;
            line.late[index] = argument.late;
            line.operand_spans[index] = argument.span;
            if argument.integer && line.op.op.source_types().as_bytes().get(index) == Some(&b'f') {
                let warning = argument
                    .span
                    .fault(format!("{name} reads the bits of this integer as a float"));
                self.warn(
                    warning.help("write a float with a point, as `2.0`, or convert with I_TO_F"),
                );
            }
        }
        let mut ahead = self.scan;
        let is_flag = |word: Word<'_>| {
            FLAGS
                .iter()
                .chain(BANK_SWIZZLES)
                .any(|flag| word.is(flag.trim_end_matches('(')))
        };
        if ahead.eat(",")
            && !ahead.at_line_end()
            && predicate(&mut { ahead }).is_none()
            && !ahead.peek_word().is_some_and(is_flag)
        {
            self.scan = ahead;
            return Err(miscount(self.argument()?.span, "more"));
        }
        Ok(())
    }

    /// Takes the queue that an LDS operation names first, if it does. Says whether a register stands there.
    fn share_dest(&mut self, share: Share) -> bool {
        let queue = |word: &Word<'_>| word.is("QA") || word.is("QAB");
        let named = self.scan.attempt(|scan| {
            scan.word().filter(|word| queue(word) && share.returns)?;
            scan.skip_operand().then_some(())
        });
        if named.is_some() || (self.blank() && self.scan.eat(",")) {
            return false;
        }
        // With no queue named, only the number of operands tells a destination from the address.
        let mut ahead = self.scan;
        let mut commas = 0;
        while ahead.skip_operand() {
            commas += 1;
        }
        share.returns && commas >= share.operands()
    }

    fn dest(&mut self, line: &mut Line) -> Result<()> {
        if self.blank() {
            return Ok(());
        }
        if let Some(number) = self.scalar_register() {
            line.op.dest = Dest::Scalar(number);
            return Ok(());
        }
        let start = self.scan.start();
        let (named, component) = self.expect_register()?;
        if named.register == Register::A0 && line.op.op == Op::Mova {
            self.scan
                .attempt(|scan| scan.swizzle().filter(|letter| letter.is("x")));
            return Ok(());
        }
        let base = if component.is_none() {
            self.register_index(named, start)?
        } else {
            None
        };
        let component = component.map_or_else(|| self.component(), Ok)?;
        let channel = base.unwrap_or(named.register).channel(component);
        line.indexed_dest = base.is_some();
        line.op.dest = if named.temporary {
            Dest::Local(channel)
        } else {
            self.listing.written.insert(channel);
            Dest::Register(channel)
        };
        Ok(())
    }

    fn alu_flags(&mut self, line: &mut Line) -> Result<()> {
        let op = &mut line.op;
        loop {
            op.when = predicate(&mut self.scan).unwrap_or(op.when);
            let Some(flag) = self.flag(&[FLAGS, BANK_SWIZZLES])? else {
                break;
            };
            let misplaced = |place: &str| {
                flag.word
                    .span
                    .fault(format!("{} belongs on {place}", flag.name))
            };
            match flag.name {
                "CLAMP" => op.clamp = true,
                "UPDATE_EXEC_MASK" | "UPDATE_EXECUTE_MASK" => {
                    op.update_test = true;
                    self.mask_operation()?;
                }
                "UPDATE_PRED" => op.update_predicate = true,
                "PRED_SEL_ONE" => op.when = When::Set,
                "PRED_SEL_ZERO" => op.when = When::Clear,
                "LOCAL" => match op.dest.channel().filter(|_| !line.indexed_dest) {
                    Some(channel) => op.dest = Dest::Local(channel),
                    None => return Err(misplaced("a write to a register that is not indexed")),
                },
                "OFFSET" => match &mut line.action {
                    Action::Share(Share {
                        second: Some(Second::Write(bytes)),
                        ..
                    }) => {
                        *bytes = 4 * flag.count("words of offset", u16::MAX.into())?;
                    }
                    _ => return Err(misplaced("LDS_WRITE_REL")),
                },
                _ => {}
            }
        }
        // A discard turns its lane off anyway.
        if matches!(op.op.kind(), Kind::Kill(_)) {
            op.update_test = false;
        }
        Ok(())
    }

    /// Takes the word by which Cayman says what Evergreen says with `ALU_BREAK` or `ALU_CONTINUE`.
    fn mask_operation(&mut self) -> Result<()> {
        let start = self.scan.start();
        let choices = [("BREAK", After::Break), ("CONTINUE", After::Continue)];
        let Some(after) = self.scan.choice(&choices) else {
            return Ok(());
        };
        let is_free = self.clause.after == After::Keep || self.clause.after == after;
        if !is_free || !matches!(self.clause.body, Body::Alu(_)) {
            let fault = self
                .scan
                .since(start)
                .fault("this belongs in a plain ALU clause");
            return Err(fault.help("start one with `ALU:`"));
        }
        self.clause.after = after;
        Ok(())
    }
}

/// The operation of a line of a scalar clause.
pub fn scalar(line: &Line) -> Result<AluOp> {
    let help =
        "the prologue and scalar clauses work on S registers, constants, literals and `extent`";
    let refuse = |span: Span, message: &str| -> Fault { span.fault(message).help(help) };
    let op = line.op;
    if op.dest.channel().is_some() {
        return Err(refuse(
            line.span,
            "a scalar operation cannot write a lane's register",
        ));
    }
    let from_lanes =
        matches!(op.op.kind(), Kind::Wave | Kind::WaveReduce(_)) && op.op != Op::Shuffle;
    let pure = matches!(op.op.kind(), Kind::Lane | Kind::Predicate(_)) && op.op != Op::Mova;
    if !matches!(line.action, Action::Compute) || !(pure || from_lanes) {
        return Err(refuse(line.span, "this operation cannot be scalar"));
    }
    if op.when != When::Always || op.update_predicate {
        return Err(line
            .span
            .fault("a scalar operation cannot use the predicate"));
    }
    for (index, operand) in op.sources().iter().enumerate() {
        let per_lane = match operand.source {
            Source::Register(_) => !from_lanes,
            Source::Id(id) => !from_lanes && !matches!(id, crate::Id::Extent(_)),
            Source::Previous(_) => true,
            _ => line.late[index].is_some(),
        };
        if per_lane {
            let message = "a scalar operation cannot read what differs between lanes";
            return Err(refuse(line.operand_spans[index], message));
        }
    }
    Ok(AluOp {
        slot: Slot::X,
        ..op
    })
}
