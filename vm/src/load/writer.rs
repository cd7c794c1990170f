//! Writes a plan's words, and only counts those that do not fit.

use crate::plan::{Action, Field, Input, Output, Plan, Step, Tuning};

pub(super) struct Writer<'a> {
    words: &'a mut [u32],
    len: usize,
    /// Where the part that is being written starts.
    part: usize,
}

impl<'a> Writer<'a> {
    pub fn new(words: &'a mut [u32]) -> Self {
        Self {
            words,
            len: 0,
            part: Field::COUNT,
        }
    }

    pub fn push(&mut self, word: u32) {
        self.replace(self.len, word);
        self.len += 1;
    }

    /// Adds words of zero, and returns where they start.
    pub fn reserve(&mut self, count: usize) -> usize {
        (0..count).for_each(|_| self.push(0));
        self.len - count
    }

    /// Returns the word that was there, or 0 beyond the buffer.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn replace(&mut self, index: usize, word: u32) -> u32 {
        self.words
            .get_mut(index)
            .map_or(0, |old| core::mem::replace(old, word))
    }

    pub fn set_field(&mut self, field: Field, value: u32) {
        self.replace(field as usize, value);
    }

    /// Ends a part of the plan, and notes its length in this field.
    pub fn end_part(&mut self, length: Field) {
        self.set_field(length, self.pc());
        self.part = self.len;
    }

    /// Where the next step will be.
    pub fn pc(&self) -> u32 {
        (self.len - self.part) as u32
    }

    pub fn step(
        &mut self,
        action: Action,
        output: Output,
        inputs: impl ExactSizeIterator<Item = Input>,
        tuning: Option<Tuning>,
    ) {
        let mut words = [0; Step::LONGEST];
        let len = Step::encode(action, output, inputs, tuning, &mut words);
        words.iter().take(len).for_each(|&word| self.push(word));
    }

    /// Points the step at `pc` to the next step to be written, and returns its old target.
    pub fn retarget(&mut self, pc: u32) -> u32 {
        self.replace(self.part + pc as usize + Step::TARGET_WORD, self.pc())
    }

    /// Ends the steps, marks their starts, and returns the length of the plan.
    pub fn finish(&mut self) -> usize {
        let steps = self.part..self.len;
        self.end_part(Field::StepWords);
        self.reserve(Plan::start_words(steps.len()));
        let written = self
            .words
            .get_mut(steps.start..self.len)
            .filter(|_| crate::arch::CHAINS);
        if let Some((steps, starts)) = written.and_then(|all| all.split_at_mut_checked(steps.len()))
        {
            let mut pc = 0;
            while let Some((step, bits)) = Step::at(steps, pc).zip(starts.get_mut(pc as usize / 32))
            {
                *bits |= 1 << (pc % 32);
                pc += step.len();
            }
        }
        self.len
    }
}
