//! Checks AMD's jumps.
//!
//! They only skip code in which no lane is active, and the machine does that by itself. So a jump
//! leaves no code. But one that lands elsewhere than its pops say would have meant something else
//! on the hardware.

use crate::text::error::{Result, Span, quote};
use crate::text::listing::Address;
use alloc::{collections::BTreeMap, format, vec::Vec};

/// A place in the listing: an item's index, and the id of the innermost construct there.
#[derive(Clone, Copy)]
pub struct Place {
    pub index: usize,
    pub inside: Option<usize>,
}

#[derive(Default)]
pub struct Jumps<'a> {
    /// `None` for a number that several instructions have.
    marks: BTreeMap<Address<'a>, Option<Place>>,
    /// Each with the place that its pops leave it in.
    made: Vec<(Place, Address<'a>, Span)>,
}

impl<'a> Jumps<'a> {
    pub fn mark(&mut self, address: Address<'a>, place: Place, span: Span) -> Result<()> {
        if self.marks.insert(address, Some(place)).is_some() {
            if let Address::Label(label) = address {
                return Err(span.fault(format!("the label {} stands twice", quote(label))));
            }
            self.marks.insert(address, None);
        }
        Ok(())
    }

    pub fn add(&mut self, from: Place, to: Address<'a>, span: Span) {
        self.made.push((from, to, span));
    }

    /// In a listing that is not `whole`, a jump may go to a part that is not there.
    pub fn check(&self, whole: bool) -> Result<()> {
        let numbers = self.marks.range(..=Address::Number(u32::MAX));
        let last = numbers.map(|(&address, _)| address).next_back();
        for &(from, to, span) in &self.made {
            let fault = match (self.marks.get(&to), to) {
                (Some(Some(place)), _) if place.index < from.index => span
                    .fault("this jump goes backwards")
                    .help("only a loop can: use LOOP_DX10 and ENDLOOP"),
                (Some(Some(place)), _) if place.inside != from.inside => {
                    let fault = span.fault("this jump does not fit the nesting: it lands in another `if` or loop than its pops leave it in");
                    fault.help("aim it at its ELSE or POP, or just past the pop with POP_CNT(1); or drop it, as it only saves time")
                }
                (None, Address::Label(label)) => {
                    span.fault(format!("there is no label {}", quote(label)))
                }
                // The end line has no number, and counts as the one after the last.
                (None, Address::Number(number))
                    if whole
                        && last.is_some_and(|last| {
                            last < Address::Number(number.saturating_sub(1))
                        }) =>
                {
                    span.fault(format!("there is no instruction {number} to jump to"))
                }
                _ => continue,
            };
            return Err(fault);
        }
        Ok(())
    }
}
