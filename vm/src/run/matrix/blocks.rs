//! Multiplies any shape, at any address.
//!
//! For each *block* of 16 columns it widens B to words, once for all rows. Then it takes the rows two
//! at a time: widens them, and adds their products to the sums of each *part* of the strip. A slice
//! can end after any two rows.

use super::Team;
use crate::Fault;
use crate::arch::matrix::{BLOCK, BYTES_AS_FLOATS, Bytes, PART, Part, STRIP};
use crate::arch::matrix::{add_products, product_cycles};
use crate::plan::Row;
use crate::rows::lane::float;
use crate::rows::{Values, Word};
use crate::run::{bindings::Words, machine::Machine};
use core::cell::Cell;
use mugo_isa::{Element, Layout, Shape};

/// A team's work on one block of columns.
struct Block<'a> {
    team: &'a Team<'a>,
    values: &'a Values<'a>,
    shape: Shape,
    column: usize,
    columns: usize,
}

impl Machine<'_> {
    /// Goes on from the job's progress. Returns false if the slice ends first.
    #[inline(never)]
    pub(super) fn multiply_in_blocks(
        &mut self,
        team: &Team<'_>,
        members: usize,
    ) -> Result<bool, Fault> {
        let shape = Shape::from_bits(team.product.shape()).ok_or(Fault::Mismatch)?;
        let (progress, lanes) = (&mut self.job.matrix, self.values.lanes.min(STRIP));
        let mut b = [[[0; PART]; BLOCK]; STRIP / PART];
        let b = b.get_mut(..lanes.div_ceil(PART)).unwrap_or_default();
        while progress.column < shape.columns {
            let block = Block {
                team,
                values: &self.values,
                shape,
                column: progress.column.into(),
                columns: usize::from(shape.columns - progress.column).min(BLOCK),
            };
            block.widen_b(b);
            // Widening A and the sums takes about as long as four more columns.
            let cycles = (2 * (block.columns + 4) * lanes) as i32 * product_cycles(shape.sum);
            let mut is_last = false;
            while !is_last {
                block.add_two_rows(progress.row.into(), b, members);
                progress.row = progress.row.saturating_add(2);
                is_last = progress.row >= shape.rows;
                if is_last {
                    (progress.row, progress.column) = (0, (block.column + block.columns) as u8);
                }
                self.budget -= cycles;
                if self.budget <= 0 {
                    return Ok(progress.column >= shape.columns);
                }
            }
        }
        Ok(true)
    }
}

impl<'a> Block<'a> {
    /// A part's words of the row that holds this byte of each lane's list.
    #[cfg_attr(target_os = "none", inline(never))]
    fn words(&self, list: &[u32], byte: usize, part: usize) -> &'a [Word] {
        let row = Row(list.get(byte / 4).map_or(0, |&row| row as u16));
        let first = self.team.first + part * PART;
        let words = self.values.row(row).get(first..).unwrap_or_default();
        words.get(..PART).unwrap_or(words)
    }

    #[inline(never)]
    fn widen_b(&self, b: &mut [[Part; BLOCK]]) {
        let element = self.shape.b;
        for (part, b) in b.iter_mut().enumerate() {
            for (k, b) in (self.column..self.column + self.columns).zip(b) {
                let byte = k * element.bytes();
                widen_lanes(
                    element,
                    self.words(self.team.product.b, byte, part),
                    byte,
                    b,
                );
            }
        }
    }

    #[inline(never)]
    fn add_two_rows(&self, row: usize, b: &[[Part; BLOCK]], members: usize) {
        // An odd last row is taken twice, and gives the same sums twice.
        let has_two = row + 1 < usize::from(self.shape.rows);
        let mut a = [[0; BLOCK]; 2];
        for (i, a) in a.iter_mut().enumerate() {
            self.widen_row(row + i * usize::from(has_two), a);
        }
        let (element, list) = (self.shape.sum, self.team.product.sums);
        let bytes = [row, row + usize::from(has_two)].map(|row| row * element.bytes());
        for (part, b) in b.iter().enumerate() {
            let members = (members >> (part * PART)) as u8;
            let homes = [
                self.words(list, bytes[0], part),
                self.words(list, bytes[1], part),
            ];
            let may_stay =
                element == Element::F32 && (self.team.spared >> (part * PART)) as u8 == 0;
            let mut wide = [[0; PART]; 2];
            let (sums, in_place) = match (homes[0].first_chunk(), homes[1].first_chunk()) {
                _ if members == 0 => continue,
                (Some(upper), Some(lower)) if may_stay => ([upper, lower], true),
                _ => {
                    for i in 0..2 {
                        widen_lanes(element, homes[i], bytes[i], &mut wide[i]);
                    }
                    (
                        wide.each_mut()
                            .map(|wide| Cell::from_mut(wide).as_array_of_cells()),
                        false,
                    )
                }
            };
            add_products(sums, &a, b, self.columns, members, element);
            if !in_place {
                for i in 0..=usize::from(has_two) {
                    narrow(element, &wide[i], members, homes[i], bytes[i]);
                }
            }
        }
    }

    /// Widens the block's elements of a row of A.
    #[inline(never)]
    fn widen_row(&self, row: usize, to: &mut [u32; BLOCK]) {
        let (team, Shape { a, layout, .. }) = (self.team, self.shape);
        let to = to.get_mut(..self.columns.min(BLOCK)).unwrap_or_default();
        let (down, across) = match layout {
            Layout::Columns => (a.bytes() as u32, team.pitch),
            _ => (team.pitch, a.bytes() as u32),
        };
        let start = team.start + i64::from(row as u8) * i64::from(down);
        let address = |place: usize| start + i64::from(place as u8) * i64::from(across);
        if layout != Layout::Sparse
            && let Ok(first) = usize::try_from(address(self.column))
            && team.memory.widen(a, first, across as usize, to)
        {
            return;
        }
        // Some elements are out of bounds, out of line, or not stored.
        let mut elements = [0; BLOCK];
        for (k, bits) in (self.column..self.column + to.len()).zip(&mut elements) {
            let mut place = k;
            if layout == Layout::Sparse {
                let (group, bit) = (k / 4, 1 << (k % 4));
                let masks = address(usize::from(self.shape.columns) / 2) + (group / 2) as i64;
                let mask = kept_columns(team.memory.read(masks, 1) >> (group % 2 * 4) & 15);
                if mask & bit == 0 {
                    continue;
                }
                let is_second = mask & (bit - 1) != 0;
                place = group / 2 * 4 + group % 2 + 2 * usize::from(is_second);
            }
            *bits = team.memory.read(address(place), a.bytes());
        }
        Bytes::from(Words::Read(&elements)).widen(a, 0, 4, to);
    }
}

/// A mask that has not just two bits set counts as that of the first two columns.
fn kept_columns(mask: u32) -> u32 {
    const HAS_TWO_BITS: u32 = 0b0001_0110_0110_1000;
    if HAS_TWO_BITS >> mask & 1 == 1 {
        mask
    } else {
        0b0011
    }
}

/// Widens the element at this byte of a list, given each lane's word of it.
#[inline(always)]
fn widen_lanes(element: Element, words: &[Word], byte: usize, to: &mut Part) {
    let to = to.get_mut(..words.len().min(PART)).unwrap_or_default();
    Bytes::from(Words::Write(words)).widen(element, byte % 4, 4, to);
}

/// Puts the members' new sums at this byte of their lists, given each lane's word of it.
#[inline(never)]
fn narrow(element: Element, sums: &Part, mut members: u8, words: &[Word], byte: usize) {
    let shift = byte % 4 * 8;
    for (&sum, word) in sums.iter().zip(words) {
        if members & 1 == 1 {
            word.set(match element {
                Element::F32 => sum,
                Element::F16 => {
                    word.get() & !(0xffff << shift) | crate::arch::f32_to_f16(sum) << shift
                }
                // An integer sum has started afresh.
                _ if BYTES_AS_FLOATS => word.get().wrapping_add_signed(float(sum) as i32),
                _ => word.get().wrapping_add(sum),
            });
        }
        members >>= 1;
    }
}
