//! A file's text, in which any line is found at once.

pub(super) struct Text {
    whole: String,
    /// The byte at which each line starts.
    starts: Vec<usize>,
}

impl Text {
    /// Its lines end in `\n`.
    pub fn new(whole: String) -> Self {
        let later = whole.match_indices('\n').map(|(end, _)| end + 1);
        let starts = [0].into_iter().chain(later).collect();
        Self { whole, starts }
    }

    pub fn whole(&self) -> &str {
        &self.whole
    }

    /// Lines count from 1. A SPIR-V file may name any number.
    pub fn line(&self, number: u32) -> Option<&str> {
        let start = *self.starts.get(number.checked_sub(1)? as usize)?;
        let end = self.starts.get(number as usize);
        Some(&self.whole[start..end.map_or(self.whole.len(), |next| next - 1)])
    }

    /// The number of the line that a byte is in.
    pub fn number_at(&self, byte: usize) -> u32 {
        self.starts.partition_point(|&start| start <= byte) as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_lines_from_one_to_the_last_are_there() {
        let text = Text::new("a\n\nbc".into());
        let lines = [0, 1, 2, 3, 4, u32::MAX].map(|number| text.line(number));
        assert_eq!(lines, [None, Some("a"), Some(""), Some("bc"), None, None]);
        assert_eq!([0, 1, 2, 3].map(|byte| text.number_at(byte)), [1, 1, 2, 3]);
    }
}
