//! Constants: subscripts, windows and the components of uniforms.

use super::Parser;
use super::operand::Base;
use crate::Source;
use crate::text::error::Result;
use crate::text::listing::Late;
use crate::text::names::Family;
use alloc::format;

/// The last vector that an operand can name.
const LAST_VECTOR: u32 = u16::MAX as u32 / 4;

/// What stands in square brackets.
#[derive(Clone, Copy)]
pub struct Subscript {
    pub offset: u32,
    /// Whether `A0.x` is added.
    pub indexed: bool,
}

impl Parser<'_> {
    pub(super) fn uniform_base(
        &mut self,
        binding: u8,
        word: u16,
        len: u16,
        start: usize,
    ) -> Result<Base> {
        let Some(Subscript { offset, indexed }) = self.subscript()? else {
            return Ok(Base::Constants { binding, word, len });
        };
        if offset >= len.into() {
            let message = format!("there is no component {offset}: the uniform's length is {len}");
            return Err(self.scan.since(start).fault(message));
        }
        let word = word + offset as u16;
        Ok(if indexed {
            Base::Late(Late::Constant {
                binding,
                word,
                stride: 4,
            })
        } else {
            Base::One(Source::Constant { binding, word })
        })
    }

    /// `KCn[..]`. With no window, as in a fragment, it is buffer n from its start.
    pub(super) fn window(&mut self, cache: u16, start: usize) -> Result<Base> {
        let mut subscript = self.expect_subscript()?;
        let span = self.scan.since(start);
        let mut buffer = cache;
        if let Some(window) = self.clause.windows[usize::from(cache)] {
            let (offset, last) = (subscript.offset, window.last - window.first);
            if offset > last && !subscript.indexed {
                let fault = span.fault(format!(
                    "KC{cache}[{offset}] is outside its window, which ends at KC{cache}[{last}]"
                ));
                return Err(fault.help(format!(
                    "widen KCACHE{cache}, or name the buffer: `CB0[1].x`"
                )));
            }
            subscript.offset = offset.saturating_add(window.first);
            buffer = window.buffer;
        }
        let binding = self.use_binding(Family::Constants, buffer, span)?;
        self.constants(binding, subscript, start)
    }

    pub(super) fn constants(
        &self,
        binding: u8,
        subscript: Subscript,
        start: usize,
    ) -> Result<Base> {
        if subscript.offset > LAST_VECTOR {
            let bytes = (u64::from(subscript.offset) + 1) * 16;
            let limit = crate::limits::CONSTANT_BYTES.into();
            self.scan
                .since(start)
                .within("bytes in a constant buffer", bytes, limit)?;
        }
        let word = subscript.offset as u16 * 4;
        Ok(if subscript.indexed {
            Base::IndexedConstants { binding, word }
        } else {
            Base::Constants {
                binding,
                word,
                len: 4,
            }
        })
    }

    pub(super) fn expect_subscript(&mut self) -> Result<Subscript> {
        self.subscript()?.ok_or_else(|| self.scan.expected("`[`"))
    }

    /// A sum of numbers and at most one `A0.x`, in one pair of square brackets or several.
    pub(super) fn subscript(&mut self) -> Result<Option<Subscript>> {
        let mut found = None;
        while !self.scan.rest().starts_with("[..") && self.scan.eat("[") {
            let sum = found.get_or_insert(Subscript {
                offset: 0,
                indexed: false,
            });
            loop {
                if !sum.indexed && (self.scan.keyword("A0") || self.scan.keyword("AR")) {
                    self.scan
                        .attempt(|scan| scan.swizzle().filter(|letter| letter.is("x")));
                    sum.indexed = true;
                } else if self.scan.peek_word().is_some() {
                    return Err(self
                        .scan
                        .expected("a number or `A0.x`")
                        .help("load A0.x with MOVA_INT"));
                } else {
                    sum.offset = sum
                        .offset
                        .saturating_add(self.scan.count("steps", u32::MAX)?);
                }
                if !self.scan.eat("+") {
                    break;
                }
            }
            self.scan.expect("]")?;
        }
        Ok(found)
    }
}
