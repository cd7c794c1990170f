//! AMD's clause headers and control-flow instructions.

use super::clause::{After, Body, Window};
use super::flags::{Flag, HINTS};
use super::{Parser, Part};
use crate::text::error::{Result, Span};
use crate::text::listing::{Address, Construct, Item, Style};
use crate::text::names;
use crate::text::scan::{Scanner, Word};
use crate::{Control, limits};
use alloc::{format, vec::Vec};

/// For suggestions.
pub const NAMES: &[&str] = &[
    "ALU",
    "ALU_PUSH_BEFORE",
    "ALU_POP_AFTER",
    "ALU_POP2_AFTER",
    "ALU_ELSE_AFTER",
    "ALU_BREAK",
    "ALU_CONTINUE",
    "ALU_TEST",
    "SCALAR",
    "TEX",
    "VTX",
    "MEM",
    "JUMP",
    "ELSE",
    "PUSH",
    "POP",
    "LOOP_DX10",
    "LOOP_START_DX10",
    "LOOP_NO_AL",
    "ENDLOOP",
    "LOOP_END",
    "LOOP_BREAK",
    "LOOP_CONTINUE",
    "CALL",
    "CALL_FS",
    "WAIT_ACK",
    "END",
    "END_OF_PROGRAM",
];

const LAYOUT: &[&str] = &["ADDR(", "CNT(", "COUNT("];
const WINDOWS: &[&str] = &["KCACHE0(", "KCACHE1(", "KCACHE2(", "KCACHE3("];
const JUMPS: &[&str] = &[
    "ADDR(",
    "POP_CNT(",
    "POP_COUNT(",
    "FAIL_JUMP_ADDR(",
    "PASS_JUMP_ADDR(",
    "CALL_CNT(",
    "CALL_COUNT(",
    "CF_CONST(",
];

pub fn is_end_line(word: Word<'_>) -> bool {
    word.is("END_OF_PROGRAM") || word.is("END")
}

/// The flags of a control-flow instruction that matter.
#[derive(Default)]
pub struct Jump<'a> {
    pops: Option<u32>,
    pub to: Option<(Address<'a>, Span)>,
}

fn address<'a>(scan: &mut Scanner<'a>) -> Result<Address<'a>> {
    if scan.eat("@") {
        return Ok(Address::Label(scan.expect_word("a label")?.text));
    }
    let missing = scan.expected("the number of an instruction, or a label such as `@done`");
    scan.ordinal().map(Address::Number).ok_or(missing)
}

fn pop_count(scan: &mut Scanner<'_>) -> Result<u32> {
    scan.count("pops", limits::CONTROL_DEPTH as u32)
}

/// Reads the `CB2:16-31` of a `KCACHE` flag.
fn window(flag: &Flag<'_>) -> Result<Option<Window>> {
    if flag.text().is_empty() {
        return Ok(None);
    }
    flag.argument(|scan| {
        let buffer = scan.attempt(|scan| names::numbered(scan.word()?.text, "CB"));
        let buffer = buffer.ok_or_else(|| scan.expected("a window such as `CB0:0-15`"))?;
        scan.expect(":")?;
        let first = scan.count("vectors", u32::MAX)?;
        if !scan.minus() {
            return Err(scan.expected("`-`"));
        }
        let last = scan.count("vectors", u32::MAX)?;
        if last < first {
            return Err(flag.word.span.fault("this window ends before it starts"));
        }
        Ok(Some(Window {
            buffer,
            first,
            last,
        }))
    })
}

impl<'a> Parser<'a> {
    /// Reads the rest of the line, if `name` is that of such an instruction.
    pub(super) fn control(&mut self, word: Word<'a>, name: &str) -> Result<bool> {
        let span = word.span;
        let alu = |after| (Body::Alu(Vec::new()), after);
        let (body, after) = match name {
            "ALU" | "ALU_EXT" | "ALU_EXTENDED" => alu(After::Keep),
            "ALU_TEST" => alu(After::Nothing),
            "ALU_PUSH_BEFORE" => alu(After::If),
            "ALU_POP_AFTER" => alu(After::Pop(1)),
            "ALU_POP2_AFTER" => alu(After::Pop(2)),
            "ALU_ELSE_AFTER" => alu(After::Else),
            "ALU_BREAK" => alu(After::Break),
            "ALU_CONTINUE" => alu(After::Continue),
            "SCALAR" => (Body::Scalar(Vec::new()), After::Nothing),
            "MEM" | "GDS" | "TEX" | "TEX_ACK" | "VTX" | "VTX_ACK" | "VTX_TC" | "VTX_TC_ACK" => {
                (Body::Memory(Vec::new()), After::Nothing)
            }
            _ => return self.flow(span, name),
        };
        self.begin_clause(body, span);
        self.clause.after = after;
        self.clause.has_header = true;
        self.scan.eat(":");
        while let Some(flag) = self.flag(&[LAYOUT, WINDOWS, HINTS])? {
            if let Some(cache) = names::numbered::<usize>(flag.name, "KCACHE") {
                self.clause.windows[cache] = window(&flag)?;
            } else if flag.name == "CNT" {
                self.clause.words = flag.text().parse().ok();
            }
        }
        Ok(true)
    }

    fn flow(&mut self, span: Span, name: &str) -> Result<bool> {
        match name {
            "JUMP" => {
                let jump = self.jump()?;
                if jump.to.is_none() {
                    return Err(self
                        .scan
                        .expected("the target, as `ADDR(3)` or `ADDR(@done)`"));
                }
                self.push_jump(jump);
            }
            "ELSE" if self.scan.keyword("if") => {
                let fault = span.fault("there is no `else if`");
                return Err(fault.help("put the `if` on the next line, with an `endif` of its own"));
            }
            "ELSE" => {
                let jump = self.jump()?;
                self.push_control(Control::Else, span);
                self.push_jump(jump);
            }
            "PUSH" => {
                self.jump()?;
                self.push(Item::Open(Construct::If, Style::Amd), span);
            }
            "POP" => {
                self.scan.eat(":");
                let mut pops = 1;
                if let Some(mut inside) = self.scan.brackets()? {
                    pops = pop_count(&mut inside)?;
                    inside.close_brackets()?;
                }
                let pops = self.jump()?.pops.unwrap_or(pops);
                self.push(Item::Pop(pops), span);
            }
            "LOOP_DX10" | "LOOP_START_DX10" => {
                self.loop_constant();
                self.open_loop(Construct::Loop, Style::Amd, span)?;
            }
            "LOOP_NO_AL" | "LOOP_START_NO_AL" | "LOOP_START" => self.counted_loop(span)?,
            "ENDLOOP" | "LOOP_END" => {
                self.loop_constant();
                self.close_loop(span)?;
            }
            "CALL" => self.call(span)?,
            "NOP" | "CALL_FS" => {
                self.jump()?;
                self.end_clause();
            }
            "WAIT_ACK" => {
                // What follows says how many stores may be outstanding, in words of its own.
                self.scan.skip_line();
                self.end_clause();
            }
            "END" | "CF_END" | "END_OF_PROGRAM" => {
                self.jump()?;
                self.push_control(Control::End, span);
                self.part = Part::Trailer;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Takes the flags of a control-flow instruction.
    pub(super) fn jump(&mut self) -> Result<Jump<'a>> {
        let mut jump = Jump::default();
        self.scan.eat(":");
        while let Some(flag) = self.flag(&[JUMPS, HINTS])? {
            match flag.name {
                "ADDR" | "FAIL_JUMP_ADDR" | "PASS_JUMP_ADDR" => {
                    jump.to = Some((
                        flag.argument(address)?,
                        self.scan.since(flag.word.span.range().start),
                    ))
                }
                "POP_CNT" | "POP_COUNT" => jump.pops = Some(flag.argument(pop_count)?),
                _ => {}
            }
        }
        Ok(jump)
    }

    fn push_jump(&mut self, jump: Jump<'a>) {
        if let Some((to, span)) = jump.to {
            let pops = jump.pops.unwrap_or(0);
            self.push(Item::Jump { pops, to }, span);
        }
    }

    /// Takes the `i0` of a loop.
    pub(super) fn loop_constant(&mut self) -> Option<u8> {
        self.scan.eat(":");
        self.scan
            .attempt(|scan| names::numbered(scan.word()?.text, "i"))
    }

    pub(super) fn counted_loop(&mut self, span: Span) -> Result<()> {
        let number = self.loop_constant().unwrap_or(0);
        self.count_op(span)?;
        let count = self.loop_count(number, &format!("i{number}"), span)?;
        self.open_loop(Construct::Counted(count.into()), Style::Amd, span)
    }

    fn call(&mut self, span: Span) -> Result<()> {
        let named = self.scan.attempt(|scan| {
            let name = scan.word().filter(|_| scan.at_line_end())?;
            Some((Address::Function(name.text), name.span))
        });
        let target = if named.is_some() {
            named
        } else {
            self.jump()?.to
        };
        let missing = || span.fault("CALL needs a function's name, or `ADDR(n)`");
        let (to, span) = target.ok_or_else(missing)?;
        self.push(Item::Call(to), span);
        Ok(())
    }
}
