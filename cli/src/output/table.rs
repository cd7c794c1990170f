//! Lays out the text of reports.

use super::one_line;
use std::ops::Range;

/// Lines whose cells stand under one another. The columns of `numbers` are set to the right.
pub fn table(rows: &[impl AsRef<[String]>], numbers: Range<usize>) -> String {
    let mut widths = Vec::new();
    for row in rows.iter().map(AsRef::as_ref) {
        widths.resize(widths.len().max(row.len()), 0);
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().max(*width);
        }
    }
    let line = |row: &[String]| {
        let cell = |(column, (cell, width)): (usize, (&String, &usize))| {
            // `format!` takes no width over 65,535, and a name may be longer.
            let (gap, cell) = (" ".repeat(width - cell.chars().count()), one_line(cell));
            match numbers.contains(&column) {
                true => format!("{gap}{cell}  "),
                false => format!("{cell}{gap}  "),
            }
        };
        let line: String = row.iter().zip(&widths).enumerate().map(cell).collect();
        format!("{}\n", line.trim_end())
    };
    rows.iter().map(AsRef::as_ref).map(line).collect()
}

/// `1 wave`, `2 waves`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_keeps_to_its_line_and_its_column() {
        let rows = [["é", "10", "x"], ["a\nb", "2", ""]].map(|row| row.map(String::from));
        assert_eq!(table(&rows, 1..2), "é    10  x\na\u{fffd}b   2\n");
        let long = "a".repeat(70_000);
        assert_eq!(table(&[[long.clone()]], 0..0), long + "\n");
    }
}
