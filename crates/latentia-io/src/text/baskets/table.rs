//! A row a basket, and a column an item.

use itertools::Itertools;

use super::{Grid, Row, Sheet};
use crate::Note;
use crate::baskets::{Collector, Source};
use crate::error::{Column, ErrorKind, Place, Result};

/// How many of an item a cell stands for.
pub(super) fn count(cell: &str) -> Option<u32> {
    let is_any = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(cell));
    match cell {
        "0" | "０" | "" => Some(0),
        "1" | "１" => Some(1),
        _ if is_any(&["false", "no"]) => Some(0),
        _ if is_any(&["true", "yes", "x"]) => Some(1),
        _ => {
            let value: f64 = cell.replace(',', ".").parse().ok()?;
            (value >= 0.0 && value.fract() == 0.0).then_some(value as u32)
        }
    }
}

/// Whether, past a first column that may hold labels, nearly all cells are 0 or 1, or most rows
/// hold 0 twice, as no list would.
pub(super) fn is_table(grid: &Grid<'_, '_>) -> bool {
    let (mut flags, mut filled, mut with_zeros) = (0, 0, 0);
    for row in grid.body() {
        let cells = row.fields.iter().skip(usize::from(grid.width > 2));
        let counts = cells.filter(|field| !field.text.is_empty()).map(|field| count(field.text));
        let counts = counts.collect_vec();
        filled += counts.len();
        flags += counts.iter().filter(|count| matches!(count, Some(0 | 1))).count();
        with_zeros += usize::from(counts.iter().filter(|&&count| count == Some(0)).count() > 1);
    }
    let rows = grid.body().len();
    // In a short table, one ragged row is a large share.
    let is_plain = grid.width > 3 && with_zeros * 2 > rows;
    is_plain || grid.is_regular && filled > 0 && flags * 5 >= filled * 4
}

/// Whether column `j` holds the baskets' names, numbers or dates.
pub(super) fn is_label(grid: &Grid<'_, '_>, j: usize) -> bool {
    let cells = || grid.body().iter().map(|row| row.cell(j));
    let rows = grid.body().len();
    cells().filter(|cell| count(cell).is_none()).count() * 2 > rows
        || rows >= if j == 0 { 3 } else { 8 } && cells().all_unique()
}

pub(super) fn read<'a>(
    sheet: &mut Sheet<'a>,
    grid: &Grid<'_, 'a>,
    baskets: &mut Collector,
) -> Result<Source> {
    let (first, width) = (&grid.rows[0], grid.width);
    let is_named = sheet.header.unwrap_or_else(|| is_header(grid));
    sheet.begin(first, is_named);
    let mut names = is_named.then(|| first.labels());
    if let Some(names) = &mut names {
        if names.len() + 1 == width {
            names.insert(0, String::new());
        }
        if names.len() < width || first.overflows(width) {
            return Err(sheet.ragged(first, width));
        }
    }
    let (items, left_out) = catalogue(grid, names.as_deref(), baskets);
    let is_bare = left_out.is_empty() && items.iter().all(Option::is_some);
    sheet.notes.extend((!left_out.is_empty()).then_some(Note::NotItems(left_out)));

    let mut row = Row::default();
    loop {
        while is_bare && take_digits(sheet, &items, baskets) {}
        if !sheet.advance(&mut row) {
            return Ok(Source::Table { is_named });
        }
        if row.cell(0).eq_ignore_ascii_case("total") {
            sheet.skipped.push(row.start);
            continue;
        }
        if row.fields.len() < width || row.overflows(width) {
            return Err(sheet.ragged(&row, width));
        }
        for (j, item) in items.iter().enumerate().filter_map(|(j, item)| Some((j, (*item)?))) {
            let count = count(row.cell(j)).ok_or_else(|| {
                let column = Column::new(j, names.as_deref());
                let place = Place { line: Some(sheet.line(&row)), row: baskets.len(), column };
                ErrorKind::NotAFlag { place, value: row.cell(j).to_owned() }
            })?;
            baskets.add_count(item, count);
        }
        baskets.close();
    }
}

/// Whether the first row has words over the flags, or a different number over each.
fn is_header(grid: &Grid<'_, '_>) -> bool {
    let columns = (0..grid.width).filter(|&j| !is_label(grid, j));
    let cells = columns.map(|j| grid.rows[0].cell(j)).filter(|cell| !cell.is_empty()).collect_vec();
    cells.iter().filter(|cell| count(cell).is_none()).count() * 2 >= cells.len().max(1)
        || cells.len() > 2 && cells.iter().all_unique()
}

/// The item of each column, and the columns that hold something else.
fn catalogue(
    grid: &Grid<'_, '_>,
    names: Option<&[String]>,
    baskets: &mut Collector,
) -> (Vec<Option<usize>>, Vec<Column>) {
    let (mut items, mut left_out, mut taken) = (Vec::new(), Vec::new(), 0);
    for j in 0..grid.width {
        let name = names.map_or_else(|| taken.to_string(), |names| names[j].clone());
        let is_padding = j + 1 == grid.width && grid.rows.iter().all(|row| row.cell(j).is_empty());
        let is_item = !is_padding && !name.is_empty() && !is_label(grid, j);
        items.push(is_item.then(|| baskets.item(&name)));
        left_out.extend((!is_item && !is_padding).then(|| Column::new(j, names)));
        taken += usize::from(is_item);
    }
    (items, left_out)
}

/// Takes the next line if it is only `0` and `1` between delimiters: the usual row, and the hot loop.
fn take_digits(sheet: &mut Sheet<'_>, items: &[Option<usize>], baskets: &mut Collector) -> bool {
    let (mark, length) = (sheet.delimiter.byte(), 2 * items.len());
    let Some(line) = sheet.text.as_bytes().get(sheet.at..sheet.at + length) else { return false };
    let (pairs, _) = line.as_chunks::<2>();
    let Some(([b'0' | b'1', end @ (b'\n' | b'\r')], others)) = pairs.split_last() else {
        return false;
    };
    if !others.iter().fold(true, |all, &[digit, next]| all & (digit | 1 == b'1') & (next == mark)) {
        return false;
    }
    for j in memchr::memchr_iter(b'1', line) {
        items[j / 2].into_iter().for_each(|item| baskets.add(item));
    }
    baskets.close();
    sheet.at += length;
    sheet.at += usize::from(*end == b'\r' && sheet.text[sheet.at..].starts_with('\n'));
    true
}
