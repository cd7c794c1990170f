//! Gives a module its lines.
//!
//! naga finds the line of each statement by counting from the start of the source. So it is shown
//! a row of blanks with one for each statement, and the column that it then writes is an index.

use crate::front::text::Text;
use naga::{Block, Module, Span};
use rspirv::spirv::Op;

/// The offset of each statement in the source.
pub(super) struct Lines(Vec<u32>);

impl Lines {
    /// Makes the span of each statement its index.
    pub fn take(module: &mut Module) -> Self {
        let mut lines = Self(Vec::new());
        let functions = module.functions.iter_mut().map(|(_, function)| function);
        let entries = module.entry_points.iter_mut().map(|it| &mut it.function);
        for function in functions.chain(entries) {
            lines.number(&mut function.body);
        }
        lines
    }

    fn number(&mut self, block: &mut Block) {
        for (statement, span) in block.span_iter_mut() {
            if let Some(span) = span {
                let offset = span.to_range().map_or(0, |range| range.start as u32);
                // Neighbours often start at one place.
                if self.0.last() != Some(&offset) {
                    self.0.push(offset);
                }
                let index = self.0.len() as u32 - 1;
                *span = Span::new(index, index + 1);
            }
            super::inner_blocks(statement).for_each(|inner| self.number(inner));
        }
    }

    /// What naga is to take for the source.
    pub fn blanks(&self) -> String {
        " ".repeat(self.0.len())
    }

    /// Corrects the module that naga has written.
    pub fn restore(&self, module: &mut [u32], text: &Text) {
        let place = text.places();
        super::edit_each(module, Op::Line, |operands| {
            if let [_, line, column] = operands {
                (*line, *column) = place(self.0[*column as usize - 1] as usize);
            }
        });
    }
}
