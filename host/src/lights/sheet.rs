//! Coordinates in CSV, as spreadsheets and scripts write them: one LED in each row.

use super::json::LARGEST;
use super::text::Text;
use crate::Error;
use mugo_lights::Setup;
use std::ops::Range;

/// The most lines that are not blank: the longest chain's, with room for titles and comments.
const ROWS: usize = 4 * Setup::MAX_LEDS as usize;

const HEADER: &str = "put a header such as `x,y`, `x,y,z` or `index,x,y` above the numbers";
const ALL: &str = "give each LED all its coordinates, and start any other row with `#`";

/// A row that is neither empty nor a comment.
struct Row {
    span: Range<usize>,
    /// Without the empty ones at the end.
    cells: Vec<String>,
}

impl Row {
    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    fn filled(&self) -> impl Iterator<Item = usize> {
        (0..self.cells.len()).filter(|&column| !self.cells[column].is_empty())
    }

    /// A spreadsheet's `#DIV/0!` or `#N/A` is none: to skip it would shift all later LEDs.
    fn is_comment(&self) -> bool {
        let Some(text) = self.cell(0).strip_prefix('#') else {
            return ["//", "```"].iter().any(|it| self.cell(0).starts_with(it));
        };
        let is_error = text.starts_with(char::is_uppercase)
            && !text.contains(|c: char| c.is_lowercase() || c == ' ');
        !(is_error && self.cells.iter().any(|cell| is_number(cell)))
    }

    /// Whether it holds two or more numbers, and nothing else.
    fn is_numbers(&self) -> bool {
        self.filled().count() > 1 && self.filled().all(|column| is_number(self.cell(column)))
    }
}

/// Where a row's values are.
struct Columns {
    /// Of x and y, and of z if there is one.
    axes: Vec<usize>,
    /// Of the LED's number.
    index: Option<usize>,
    /// How many there are, with those that mean nothing here.
    count: usize,
}

pub fn points(file: &Text) -> Result<Vec<[f64; 3]>, Error> {
    let lines = file.text.lines().filter(|line| !is_blank(line)).count();
    if lines > ROWS {
        let message = format!("the file has {lines} rows, and the limit is {ROWS}");
        let help = format!("a chain has 1 to {} LEDs", Setup::MAX_LEDS);
        return Err(file.error(0..0, &message, &help));
    }
    // Only the right separator makes rows of numbers. Commas go last, as they may be decimal.
    let score = |rows: &[Row]| {
        let numbers = |row: &&Row| row.cells.iter().filter(|c| is_number(c)).count() > 1;
        let has_header = rows.iter().any(|row| named_columns(row).is_some());
        (has_header, rows.iter().filter(numbers).count())
    };
    let readings = [b',', b' ', b'|', b';', b'\t'].map(|by| (by, rows(file, by)));
    let best = readings.into_iter().max_by_key(|(_, rows)| score(rows));
    let (separator, rows) = best.unwrap_or_default();

    let header = (rows.iter().enumerate()).find_map(|(n, row)| Some((n, named_columns(row)?)));
    let first_numbers = rows.iter().position(Row::is_numbers);
    let (columns, rows) = match (header, first_numbers) {
        (Some((at, columns)), first) if first.is_none_or(|first| first > at) => {
            (columns, &rows[at + 1..])
        }
        (_, Some(first)) => {
            // A title is words. A row that starts with a number, or has the others' columns and
            // only one word, is an LED with a mistake in it.
            let is_led = |row: &Row| {
                let numbers = Vec::from_iter(row.filled().map(|c| is_number(row.cell(c))));
                let words = numbers.iter().filter(|&&is_number| !is_number).count();
                let is_alike = words == 1 && row.filled().eq(rows[first].filled());
                is_alike || matches!(numbers[..], [true, _, ..])
            };
            // So is a lone number, unless it counts the LEDs.
            let is_half = |row: &Row| match Vec::from_iter(row.filled())[..] {
                [only] => {
                    is_number(row.cell(only)) && row.cell(only).parse() != Ok(rows.len() - first)
                }
                _ => false,
            };
            if let Some(row) = rows[..first].last().filter(|row| is_half(row)) {
                return Err(file.error(row.span.clone(), "this row has one number", ALL));
            }
            let start = rows[..first].iter().position(is_led).unwrap_or(first);
            let (titles, rows) = rows.split_at(start);
            if let Some(row) = titles.last()
                && row.filled().eq(rows[0].filled())
                && names(row).iter().any(Option::is_some)
            {
                return Err(file.error(row.span.clone(), "this header lacks x or y", HEADER));
            }
            (plain_columns(file, rows)?, rows)
        }
        _ => return Err(file.error(0..0, "no row of the file holds coordinates", HEADER)),
    };
    // Joined files repeat their header.
    let rows: Vec<&Row> = rows.iter().filter(|r| named_columns(r).is_none()).collect();

    // A decimal comma that is not quoted splits its number in two.
    if let Some(row) = rows
        .iter()
        .find(|row| (columns.count..row.cells.len()).any(|c| is_number(row.cell(c))))
    {
        let help = "name each column, and write the numbers with a decimal point";
        return Err(file.error(
            row.span.clone(),
            "this row has more columns than the header",
            help,
        ));
    }

    let mark = decimal_mark(file, &rows, &columns, separator)?;
    let value = |row: &Row, column: usize| {
        let cell = row.cell(column);
        parse(cell, mark).ok_or_else(|| {
            let message = match cell {
                "" => format!("this row has nothing in column {}", column + 1),
                _ => format!("`{cell}` is not a number"),
            };
            file.error(row.span.clone(), &message, ALL)
        })
    };
    let mut leds = Vec::new();
    for &row in &rows {
        let mut point = [0.0; 3];
        for (coordinate, &column) in point.iter_mut().zip(&columns.axes) {
            *coordinate = value(row, column)?;
        }
        let index = columns.index.map(|column| value(row, column));
        leds.push((index.transpose()?, row, point));
    }
    if columns.index.is_some() {
        leds.sort_by(|a, b| a.0.unwrap_or(0.0).total_cmp(&b.0.unwrap_or(0.0)));
        let first = u32::from(leds.first().is_some_and(|led| led.0 == Some(1.0)));
        for (expected, (index, row, _)) in (first..).zip(&leds) {
            if let Some(index) = index.filter(|&index| index != f64::from(expected)) {
                let message = format!("this is LED {index}, where LED {expected} is next");
                let help = "number the LEDs from 0 or from 1, each once";
                return Err(file.error(row.span.clone(), &message, help));
            }
        }
    }
    Ok(leds.into_iter().map(|(.., point)| point).collect())
}

/// Line by line, so that a stray quote in a title cannot swallow the rows under it.
fn rows(file: &Text, separator: u8) -> Vec<Row> {
    let mut reader = csv_core::ReaderBuilder::new().delimiter(separator).build();
    let (mut rows, mut start) = (Vec::new(), 0);
    for line in file.text.split('\n') {
        let span = start..start + line.len();
        start = span.end + 1;
        if is_blank(line) {
            continue;
        }
        let mut cells = split(&mut reader, line);
        if separator == b' ' {
            cells.retain(|cell| !cell.is_empty());
        }
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        let mut row = Row { span, cells };
        // A header may be written as a comment, and `#` may head the LEDs' numbers.
        let is_comment = row.is_comment();
        if separator == b' ' && matches!(row.cell(0), "#" | "//") {
            // As NumPy and gnuplot have it, the space is part of the mark.
            row.cells.remove(0);
        }
        if !row.cells.is_empty() && (!is_comment || named_columns(&row).is_some()) {
            rows.push(row);
        }
    }
    rows
}

/// A spreadsheet writes its separators even for a row with nothing in it.
fn is_blank(line: &str) -> bool {
    line.bytes().all(|byte| b" \t,;|".contains(&byte))
}

fn split(reader: &mut csv_core::Reader, line: &str) -> Vec<String> {
    use csv_core::ReadFieldResult::{Field, InputEmpty};
    reader.reset();
    let (mut cells, mut input) = (Vec::new(), line.as_bytes());
    let (mut cell, mut length) = (vec![0; line.len() + 1], 0);
    loop {
        let (result, read, written) = reader.read_field(input, &mut cell[length..]);
        (input, length) = (&input[read..], length + written);
        match result {
            InputEmpty => {}
            Field { .. } => {
                let text = String::from_utf8_lossy(&cell[..std::mem::take(&mut length)]);
                cells.push(text.trim_matches([' ', '\t', '"', '\'']).to_owned());
            }
            _ => return cells,
        }
    }
}

/// The columns of a header, which names at least x and y.
fn named_columns(row: &Row) -> Option<Columns> {
    let [x, y, z, index] = names(row);
    let (x, y) = x.zip(y).filter(|(x, y)| x != y)?;
    Some(Columns {
        axes: [x, y].into_iter().chain(z).collect(),
        index,
        count: row.cells.len(),
    })
}

/// Where a row names x, y, z and the LED's number: as `x`, `X (mm)`, `pos_x` and the like.
fn names(row: &Row) -> [Option<usize>; 4] {
    let find = |is_it: &dyn Fn(&[&str]) -> bool| {
        row.cells.iter().position(|cell| {
            let cell = cell.to_lowercase();
            let words = cell.split(|c: char| !c.is_alphanumeric());
            is_it(&words.filter(|word| !word.is_empty()).collect::<Vec<_>>())
        })
    };
    let axis = |name: &str| {
        let is_name = |word: &&str| {
            let bare = word.trim_start_matches("pos").trim_end_matches("pos");
            bare == name
        };
        find(&|words| words.len() <= 3 && words.iter().any(is_name))
    };
    let numbering = [
        "index", "idx", "i", "led", "pixel", "id", "n", "no", "nr", "number", "num",
    ];
    let is_index =
        |words: &[&str]| !words.is_empty() && words.iter().all(|w| numbering.contains(w));
    let index = find(&is_index).or(row.cells.iter().position(|cell| cell == "#"));
    [axis("x"), axis("y"), axis("z"), index]
}

/// With no header, two columns are x and y, and three are x, y and z.
fn plain_columns(file: &Text, rows: &[Row]) -> Result<Columns, Error> {
    let axes: Vec<usize> = rows[0].filled().collect();
    let counts_from = |first: u32| {
        (rows.iter().zip(first..)).all(|(row, n)| row.cell(axes[0]).parse() == Ok(f64::from(n)))
    };
    let is_counted = rows.len() > 1 && (counts_from(0) || counts_from(1));
    let error = |row: &Row, message: &str| Err(file.error(row.span.clone(), message, HEADER));
    let has_more = |row: &&Row| {
        row.filled()
            .any(|column| axes.binary_search(&column).is_err())
    };
    if let Some(row) = rows.iter().find(has_more) {
        return error(row, "this row has more columns than the first");
    }
    let count = rows[0].cells.len();
    match axes[..] {
        [_, _, _] if is_counted => error(&rows[0], "the first column may be x or the LED's number"),
        [_, _] | [_, _, _] => Ok(Columns {
            axes,
            index: None,
            count,
        }),
        [_, x, y, z] if is_counted => Ok(Columns {
            axes: vec![x, y, z],
            index: None,
            count,
        }),
        _ => error(&rows[0], "it is not clear which columns are x and y"),
    }
}

/// Whether the file's numbers have a decimal point or a decimal comma.
fn decimal_mark(
    file: &Text,
    rows: &[&Row],
    columns: &Columns,
    separator: u8,
) -> Result<char, Error> {
    let cells =
        || (rows.iter()).flat_map(|&row| columns.axes.iter().map(move |&c| (row, row.cell(c))));
    let only_with = |mark, other| {
        cells().any(|(_, cell)| parse(cell, mark).is_some() && parse(cell, other).is_none())
    };
    let with = |mark| cells().find(|(_, cell)| cell.contains(mark) && is_number(cell));
    match with(',') {
        None => Ok('.'),
        _ if only_with('.', ',') => Ok('.'),
        _ if only_with(',', '.') => Ok(','),
        // A spreadsheet separates with semicolons because its numbers have commas.
        _ if separator == b';' && with('.').is_none() => Ok(','),
        Some((row, cell)) => {
            let message = format!("the comma in `{cell}` may mark decimals or thousands");
            let help = "write the numbers with a decimal point, and with no thousands separators";
            Err(file.error(row.span.clone(), &message, help))
        }
    }
}

fn is_number(cell: &str) -> bool {
    parse(cell, '.').or_else(|| parse(cell, ',')).is_some()
}

/// A number with this decimal mark. Its thousands may be set off by the other mark, by spaces or by
/// apostrophes.
fn parse(cell: &str, mark: char) -> Option<f64> {
    let is_in_range = |number: &f64| number.abs() <= LARGEST;
    if let Ok(number) = cell.parse()
        && (mark == '.' || !cell.contains('.'))
    {
        return Some(number).filter(is_in_range);
    }
    let cell = cell.replace('\u{2212}', "-");
    // That is the end of an item in a list.
    if cell.ends_with(',') {
        return None;
    }
    let (whole, fraction) = cell.split_once(mark).unwrap_or((&cell, ""));
    let other = if mark == '.' { ',' } else { '.' };
    let groups: Vec<&str> = whole.split([other, ' ', '\'', '\u{2019}']).collect();
    if let [first, rest @ ..] = &groups[..]
        && !rest.is_empty()
    {
        let first = first.trim_start_matches(['-', '+']);
        let is_first = (1..=3).contains(&first.len()) && !first.starts_with('0');
        if !is_first || rest.iter().any(|group| group.len() != 3) {
            return None;
        }
    }
    let plain = match cell.contains(mark) {
        true => format!("{}.{fraction}", groups.concat()),
        false => groups.concat(),
    };
    plain.parse().ok().filter(is_in_range)
}
