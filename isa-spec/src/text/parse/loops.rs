//! Pairs the two ends of a loop, to check the addresses that AMD's listings give them.
//!
//! The nesting alone decides where a loop goes. So an address that disagrees, which editing by
//! hand leaves behind, is only worth a warning.

use super::Parser;
use super::control::Jump;
use crate::Control;
use crate::text::error::{Result, Span};
use crate::text::listing::{Address, Construct, Item, Style};
use alloc::format;

/// The instruction that starts a loop whose end is yet to come.
pub struct OpenLoop<'a> {
    number: Option<u32>,
    exit: Jump<'a>,
}

impl<'a> Parser<'a> {
    /// Takes the flags of the instruction, and opens its loop.
    pub(super) fn open_loop(
        &mut self,
        construct: Construct,
        style: Style,
        span: Span,
    ) -> Result<()> {
        let (number, exit) = (self.own_number(), self.jump()?);
        self.loops.push(OpenLoop { number, exit });
        self.push(Item::Open(construct, style), span);
        Ok(())
    }

    /// Takes the flags of the instruction, and closes the innermost loop.
    pub(super) fn close_loop(&mut self, span: Span) -> Result<()> {
        let back = self.jump()?;
        if let Some(start) = self.loops.pop() {
            self.check_lands_after(&start.exit, self.own_number(), "just past the loop");
            self.check_lands_after(&back, start.number, "the top of the loop's body");
        }
        self.push_control(Control::EndLoop, span);
        Ok(())
    }

    /// The number of the instruction that is being read.
    fn own_number(&self) -> Option<u32> {
        match self.marks.last()? {
            (Item::Mark(Address::Number(number)), _) => Some(*number),
            _ => None,
        }
    }

    fn check_lands_after(&mut self, jump: &Jump<'a>, number: Option<u32>, place: &str) {
        if let Some((Address::Number(written), span)) = jump.to
            && let Some(next) = number.and_then(|number| number.checked_add(1))
            && written != next
        {
            let warning = span.fault(format!(
                "this goes to {next}, {place}, and not to {written}"
            ));
            self.warn(warning.help("correct the address or drop it"));
        }
    }
}
