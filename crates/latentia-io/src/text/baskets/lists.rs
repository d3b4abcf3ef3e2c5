//! A basket a line.

use std::collections::HashSet;

use itertools::Itertools;

use super::{Grid, Row, Sheet, is_gap, name};
use crate::Note;
use crate::baskets::{Collector, Source};
use crate::error::{Column, ErrorKind, Result};
use crate::text::lines::next_line;

/// Fewer lines than this may well each start with an item of their own.
const LEAST_NUMBERED: usize = 6;
const HEADINGS: [&str; 6] = ["items", "products", "basket", "baskets", "itemset", "transactions"];

/// Reads the lines. With `may_guess`, a header and a first column of basket numbers are left out.
pub(super) fn read<'a>(
    sheet: &mut Sheet<'a>,
    sample: &[Row<'a>],
    may_guess: bool,
    baskets: &mut Collector,
) -> Source {
    let sample = &sample[usize::from(may_guess && has_title(sheet, sample))..];
    let is_header = sheet.header.unwrap_or_else(|| may_guess && has_header(sample));
    sheet.begin(&sample[0], is_header);
    let body = &sample[usize::from(is_header)..];
    let is_numbered = may_guess && (is_numbered(body) || is_header && is_led(&sample[0], body));
    if is_numbered {
        let names = is_header.then(|| sample[0].labels());
        sheet.notes.push(Note::NotItems(vec![Column::new(0, names.as_deref())]));
    }
    let mut row = Row::default();
    while sheet.advance(&mut row) {
        for &field in row.fields[usize::from(is_numbered)..].iter().filter(|field| !is_gap(field)) {
            let item = baskets.item(&name(field));
            baskets.add(item);
        }
        baskets.close();
    }
    Source::Lists
}

/// Whether the first line is one cell that no other repeats, and a blank line sets only it apart.
fn has_title(sheet: &Sheet<'_>, sample: &[Row<'_>]) -> bool {
    let [first, second, third, ..] = sample else { return false };
    let is_apart = |row: &Row<'_>, next: &Row<'_>| next_line(sheet.text, row.start) < next.start;
    first.filled().count() == 1
        && is_apart(first, second)
        && !is_apart(second, third)
        && !sample[1..].iter().flat_map(Row::filled).contains(&first.cell(0))
}

/// Whether the first line is such as `Item 1,Item 2` or `items`, and no other line repeats it.
fn has_header(sample: &[Row<'_>]) -> bool {
    let (first, body) = (&sample[0], &sample[1..]);
    let is_heading = |cell: &str| HEADINGS.contains(&cell.to_lowercase().as_str());
    let is_widest = body.iter().all(|row| !row.overflows(first.fields.len()));
    let is_titled = first.filled().exactly_one().is_ok_and(is_heading);
    let used: HashSet<_> = body.iter().flat_map(|row| row.filled().skip(1)).collect();
    !used.is_empty()
        && (is_titled || is_widest && counts_columns(first))
        && !first.filled().any(|cell| used.contains(cell))
}

/// Whether the cells, the first aside, are one word with a rising number.
pub(super) fn counts_columns(row: &Row<'_>) -> bool {
    fn split(cell: &str) -> (&str, Option<usize>) {
        let word = cell.trim_end_matches(|c: char| c.is_ascii_digit());
        (word, cell[word.len()..].parse().ok())
    }
    let cells = row.fields.iter().map(|field| split(field.text)).collect_vec();
    let counted = &cells[usize::from(cells.len() > 2)..];
    counted.len() > 1
        && counted[0].1.is_some_and(|first| first <= 2)
        && counted.iter().tuple_windows().all(|(left, right)| {
            left.0 == right.0
                && right.1.is_some()
                && left.1.and_then(|n| n.checked_add(1)) == right.1
        })
}

/// Whether a header's first cell stands apart from the numbered ones, as in `id,item1,item2`.
fn is_led(header: &Row<'_>, body: &[Row<'_>]) -> bool {
    counts_columns(header)
        && !has_digit(header.cell(0))
        && body.iter().all(|row| has_digit(row.cell(0)))
}

/// Whether each line starts with a number of its own, before items that recur.
fn is_numbered(body: &[Row<'_>]) -> bool {
    let firsts = || body.iter().map(|row| row.cell(0));
    let others = body.iter().flat_map(|row| row.filled().skip(1)).counts();
    let numbers: Option<Vec<u64>> = firsts().map(|cell| cell.parse().ok()).collect();
    let counts_up = numbers.is_some_and(|numbers| {
        numbers.iter().tuple_windows().all(|(&a, &b)| a.checked_add(1) == Some(b))
    });
    body.len() >= LEAST_NUMBERED
        && firsts().all(has_digit)
        && firsts().all_unique()
        && body.iter().all(|row| row.filled().count() > 1)
        && others.values().any(|&count| count > 1)
        && (counts_up && body.len() > 3 * LEAST_NUMBERED
            || !firsts().any(|cell| others.contains_key(cell)))
}

pub(super) fn has_digit(cell: &str) -> bool {
    cell.bytes().any(|byte| byte.is_ascii_digit())
}

/// Refuses a table of fractions, each of which would become an item.
pub(super) fn refuse_measurements(grid: &Grid<'_, '_>) -> Result<()> {
    let cells = || grid.body().iter().flat_map(Row::filled);
    let is_measured = |cell: &&str| {
        let is_huge = |value: f64| value.abs() >= 1e16 && cell.contains('+');
        cell.parse::<f64>().is_ok_and(|value| value.fract().abs() > 0.0 || is_huge(value))
    };
    if grid.is_regular && cells().filter(is_measured).count() * 2 > cells().count() {
        return Err(ErrorKind::unsupported(
            "a table of measurements as baskets",
            "give a basket a line or a 0/1 table, or pass --layout lists if these are items' names",
        ));
    }
    Ok(())
}
