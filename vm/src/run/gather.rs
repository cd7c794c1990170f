//! The quick way with loads and stores of whole words: a loop for each number of them, which goes
//! on for as long as lanes are in bounds.

use super::bindings::Words;
use crate::arch::records::Records;
use crate::plan::{Row, Transfer};
use crate::rows::{Values, Word};

const STRIP: usize = 16;
const ALL: u32 = (1 << STRIP) - 1;

type Strip = [Word; STRIP];

/// Moves the words of the lanes of a mask from the lowest up, and returns those that it has left.
/// `is_private` says that each lane has its own words, which lie side by side.
#[inline(always)]
pub(super) fn transfer(
    values: &Values<'_>,
    step: &Transfer,
    memory: Words<'_>,
    [writes, is_private]: [bool; 2],
    mask: u64,
) -> u64 {
    let (stride, count) = (usize::from(step.stride / 4), usize::from(step.count));
    let first = step.offset as usize / 4 + usize::from(step.first);
    // Records that overlap would be written in another order.
    if !step.stride.is_multiple_of(4)
        || writes && count > stride
        || is_private && (count > 1 || values.lanes != STRIP)
    {
        return mask;
    }
    let records = match is_private {
        true => Records::new(memory, first.saturating_mul(STRIP), stride * STRIP, STRIP),
        false => Records::new(memory, first, stride, count),
    };
    let strips = values.rows.as_chunks().0;
    let in_strip = |number: usize, mask: u32| {
        let row = |row: Row| strips.get(usize::from(row.0) * (values.lanes / STRIP) + number);
        let (index, rows) = (row(step.index)?, &step.rows);
        let a = row(rows[0])?;
        macro_rules! either_way {
            ($routine:ident $(, $n:literal)?: $($argument:expr),+) => {
                Some(match writes {
                    true => $routine::<$($n,)? true>(&records, index, $($argument),+),
                    false => $routine::<$($n,)? false>(&records, index, $($argument),+),
                })
            };
        }
        match count {
            _ if is_private => either_way!(private: a, mask),
            1 if stride == 1 && mask == ALL => either_way!(dense: a),
            1 => either_way!(words, 1: [a], mask),
            2 => either_way!(words, 2: [a, row(rows[1])?], mask),
            3 => either_way!(words, 3: [a, row(rows[1])?, row(rows[2])?], mask),
            _ => either_way!(words, 4: [a, row(rows[1])?, row(rows[2])?, row(rows[3])?], mask),
        }
    };
    if values.lanes == STRIP {
        return in_strip(0, mask as u32 & ALL).map_or(mask, u64::from);
    }
    let mut left = mask;
    // A board has no flash for a second copy of all this.
    for number in (0..values.lanes / STRIP).filter(|_| crate::arch::HAS_VECTORS) {
        let (shift, own) = (
            number * STRIP % 64,
            (mask >> (number * STRIP % 64)) as u32 & ALL,
        );
        let rest = in_strip(number, own).unwrap_or(own);
        left ^= u64::from(own ^ rest) << shift;
        if rest != 0 {
            break;
        }
    }
    left
}

/// One word for every lane, with a stride of one word.
#[inline(never)]
fn dense<const WRITES: bool>(records: &Records<'_>, index: &Strip, row: &Strip) -> u32 {
    let records = records.view::<1, WRITES, true>();
    let mut left = ALL;
    for ([i, j, k, l], [a, b, c, d]) in index.as_chunks().0.iter().zip(row.as_chunks().0) {
        let [i, j, k, l] = [i.get(), j.get(), k.get(), l.get()];
        let (Some(i), Some(j), Some(k), Some(l)) = (
            records.get(i),
            records.get(j),
            records.get(k),
            records.get(l),
        ) else {
            break;
        };
        i.transfer(0, a);
        j.transfer(0, b);
        k.transfer(0, c);
        l.transfer(0, d);
        left <<= 4;
    }
    left & ALL
}

#[inline(never)]
fn words<const N: usize, const WRITES: bool>(
    records: &Records<'_>,
    index: &Strip,
    rows: [&Strip; N],
    mut mask: u32,
) -> u32 {
    let records = records.view::<N, WRITES, false>();
    for (lane, index) in index.iter().enumerate() {
        if mask & 1 == 1 {
            let Some(record) = records.get(index.get()) else {
                return mask << lane;
            };
            let word = |n: usize| {
                if let Some(row) = rows.get(n) {
                    record.transfer(n, &row[lane % STRIP]);
                }
            };
            // Firmware is built for size, so a `for` would stay a loop.
            word(0);
            word(1);
            word(2);
            word(3);
        }
        mask >>= 1;
    }
    0
}

#[inline(never)]
fn private<const WRITES: bool>(
    records: &Records<'_>,
    index: &Strip,
    row: &Strip,
    mut mask: u32,
) -> u32 {
    let records = records.view::<STRIP, WRITES, false>();
    for (lane, (index, word)) in index.iter().zip(row).enumerate() {
        if mask & 1 == 1 {
            let Some(record) = records.get(index.get()) else {
                return mask << lane;
            };
            record.transfer(lane, word);
        }
        mask >>= 1;
    }
    0
}
