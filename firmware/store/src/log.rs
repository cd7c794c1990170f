//! One bank's records, and the erased blocks ahead of them.
//!
//! Blocks are erased only as the log grows into them, so beyond it lies old data, or what a torn
//! erase has left. A walk stops short of that, at the first *gap*: a header's worth of blank words.

use crate::Error;
use crate::flash::{Flash, block_words, erase_block, program};
use crate::format::{BLANK, COMMIT, HEADER, Label, Record, Seal};

pub(crate) struct Log {
    pub generation: u32,
    /// A walk gets here, and finds no record from here on.
    pub end: usize,
    /// The blocks before this are known to have been erased for this generation.
    pub erased: usize,
    /// The end of the bank.
    pub limit: usize,
}

/// What a walk finds.
enum Found<'a> {
    Record(Record<'a>),
    Gap,
    /// The end of what may be read.
    Edge,
}

/// Where a new record can go.
pub(crate) enum Place {
    At(usize),
    /// There is no saying until another block has been erased.
    Unerased,
    Nowhere,
}

impl Log {
    /// At the start of a bank.
    pub fn new(start: usize, bank_words: usize, generation: u32) -> Self {
        Self {
            generation,
            end: start + Seal::END,
            erased: start,
            limit: start + bank_words,
        }
    }

    /// Holds nothing and takes nothing, so that the first compaction formats the flash.
    pub const NONE: Self = Self {
        generation: 0,
        end: 0,
        erased: 0,
        limit: 0,
    };

    /// Steps over the words of torn labels and stuck bits.
    fn find<'a>(&self, flash: &'a [u32], at: &mut usize, edge: usize) -> Found<'a> {
        while *at + HEADER <= edge {
            if flash[*at..*at + HEADER].iter().all(|&word| word == BLANK) {
                return Found::Gap;
            }
            match Record::read(&flash[..self.limit], *at) {
                Some(record) if record.belongs(self.generation, *at) => {
                    return Found::Record(record);
                }
                _ => *at += 1,
            }
        }
        Found::Edge
    }

    /// Visits the records of a sealed bank, oldest first, and so learns where it ends.
    pub fn walk<F: Flash>(&mut self, flash: &F, mut visit: impl FnMut(usize, Record<'_>)) {
        let mut at = self.end;
        while let Found::Record(record) = self.find(flash.words(), &mut at, self.limit) {
            visit(at, record);
            at += record.label().size();
        }
        self.end = at;
        // Later blocks may look blank, but power may have failed while they were being erased.
        let gap_end = (at + HEADER).next_multiple_of(block_words::<F>());
        self.erased = gap_end.min(self.limit);
    }

    /// Finds a gap for a record of `size` words, such that the log still ends in erased blocks
    /// however much of the record gets written.
    pub fn place(&self, flash: &[u32], size: usize) -> Place {
        let mut at = self.end;
        let before = self.find(flash, &mut at, self.erased);
        // A torn label fills the gap and leads nowhere, so no lost record may lie right behind it.
        let behind_label = self.find(flash, &mut (at + COMMIT), self.erased);
        if at + size > self.limit || matches!(behind_label, Found::Record(_)) {
            return Place::Nowhere;
        }
        match (before, self.find(flash, &mut (at + size), self.erased)) {
            // A damaged label has cut the log short, or an erase has done nothing.
            (Found::Record(_), _) | (_, Found::Record(_)) => Place::Nowhere,
            (Found::Gap, Found::Gap) => Place::At(at),
            _ if self.erased < self.limit => Place::Unerased,
            (Found::Gap, Found::Edge) => Place::At(at),
            (Found::Edge, _) => Place::Nowhere,
        }
    }

    pub fn erase_next<F: Flash>(&mut self, flash: &mut F) -> Result<(), Error> {
        erase_block(flash, self.erased)?;
        self.erased += block_words::<F>();
        Ok(())
    }

    /// Claims a [`Place`]. From then on a walk leaps over the body, and never looks into it.
    pub fn append(&mut self, flash: &mut impl Flash, at: usize, label: Label) -> Result<(), Error> {
        program(flash, at, &label.encode(self.generation, at))?;
        self.end = at + label.size();
        Ok(())
    }
}
