//! The layout of a record, and the words in which a graph states it.

use mugo_pipeline::internal::format::limits::BATCH_WORDS;
use std::fmt;

/// No record is larger, in bytes.
pub(super) const MOST_BYTES: u32 = 4 * BATCH_WORDS as u32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Scalar {
    /// `f`, `i` or `u`.
    pub kind: char,
    pub bytes: u32,
    pub offset: u32,
}

#[derive(Clone, Default)]
pub(super) struct Record {
    pub scalars: Vec<Scalar>,
    /// Its members: their names, and their ranges of `scalars`.
    pub members: Vec<(String, std::ops::Range<usize>)>,
    /// From one record to the next, unless a shader reads just one.
    pub stride: Option<u32>,
}

/// What one launch fills for one output: a count, and then records.
#[derive(Clone)]
pub(super) struct Packet {
    pub record: Record,
    pub most: u32,
    pub first_byte: u32,
    pub bytes: u32,
}

impl Record {
    pub fn bytes(&self) -> u32 {
        let end = self.scalars.iter().map(|it| it.offset + it.bytes).max();
        self.stride.or(end).unwrap_or(0).next_multiple_of(4)
    }

    pub fn agrees_with(&self, other: &Self) -> bool {
        self.scalars == other.scalars && self.stride.zip(other.stride).is_none_or(|(a, b)| a == b)
    }

    /// What would make it agree with another.
    pub fn advice(&self, other: &Self) -> String {
        let types = |it: &Self| Vec::from_iter(it.scalars.iter().map(|it| (it.kind, it.bytes)));
        if self.scalars == other.scalars {
            let end = self.scalars.iter().map(|it| it.offset + it.bytes).max();
            let words = self
                .bytes()
                .max(other.bytes())
                .saturating_sub(end.unwrap_or(0))
                / 4;
            format!("only the padding at the end differs; fill it in both with {words} more `u32`")
        } else if types(self) == types(other) {
            "only the padding differs; put a `u32` in both wherever either has a `pad`".into()
        } else {
            "declare the same members in the same order in both".into()
        }
    }

    /// Reads `"at: f32x2, u32, pad"`: members with no gaps but for each `pad`, which is a word.
    pub fn parse(text: &str) -> Option<Self> {
        let (mut record, mut offset) = (Self::default(), 0);
        for member in text.split(',') {
            let (name, ty) = member.split_once(':').unwrap_or(("", member));
            let (ty, count) = ty.trim().split_once('x').unwrap_or((ty.trim(), "1"));
            let (first, count) = (record.scalars.len(), count.parse().ok().filter(|&n| n > 0)?);
            for _ in 0..MOST_BYTES.min(count) {
                let (kind, bytes) = match ty {
                    "f32" | "i32" | "u32" => (ty.chars().next(), 4),
                    "f16" => (Some('f'), 2),
                    "pad" => (None, 4),
                    _ => return None,
                };
                offset = u32::next_multiple_of(offset, bytes);
                record.scalars.extend(kind.map(|kind| Scalar {
                    kind,
                    bytes,
                    offset,
                }));
                offset += bytes;
            }
            (offset <= MOST_BYTES).then_some(())?;
            record
                .members
                .push((name.trim().into(), first..record.scalars.len()));
        }
        record.stride = Some(offset.next_multiple_of(4));
        Some(record)
    }
}

/// As [`Record::parse`] reads it, without names.
impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (mut words, mut end) = (Vec::new(), 0);
        let pad =
            |words: &mut Vec<_>, bytes: u32| words.extend((0..bytes / 4).map(|_| "pad".to_owned()));
        for scalar in &self.scalars {
            pad(&mut words, scalar.offset.saturating_sub(end));
            words.push(format!("{}{}", scalar.kind, 8 * scalar.bytes));
            end = scalar.offset + scalar.bytes;
        }
        pad(&mut words, self.bytes().saturating_sub(end));
        let runs = words.chunk_by(|a, b| a == b).map(|run| match run.len() {
            1 => run[0].clone(),
            count => format!("{}x{count}", run[0]),
        });
        write!(f, "`{}`", runs.collect::<Vec<_>>().join(", "))
    }
}
