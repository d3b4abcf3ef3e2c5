//! A row for each item of each order: reading it, and knowing it when it was not announced.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::lists::{counts_columns, has_digit};
use super::{Grid, Row, Sheet, TITLE_ROWS, is_gap, name, table};
use crate::baskets::{Collector, Source};
use crate::error::{Column, ErrorKind, Place, Result};
use crate::selection::Selection;

/// Parts of the usual names of the two columns, in lower case.
const ORDER_WORDS: [&str; 15] = [
    "order",
    "invoice",
    "transaction",
    "basket",
    "receipt",
    "cart",
    "ticket",
    "bill",
    "customer",
    "member",
    "user",
    "session",
    "visit",
    "tid",
    "txn",
];
const ITEM_WORDS: [&str; 7] =
    ["item", "product", "sku", "article", "description", "stock", "title"];
/// The fewest rows in which a column of numbers, and one of words, is taken for orders.
const LEAST_ROWS: [usize; 2] = [5, 30];
/// A column whose values each fill more rows than this, on average, holds no orders.
const LARGEST_MEAN_ORDER: usize = 100;

pub(super) fn read<'a>(
    sheet: &mut Sheet<'a>,
    grid: &Grid<'_, 'a>,
    columns: [&String; 2],
    baskets: &mut Collector,
) -> Result<Source> {
    let is_in = |row: &Row<'_>, column: &str| {
        column.parse::<isize>().is_err()
            && row.filled().any(|cell| cell.eq_ignore_ascii_case(column))
    };
    let mut top = grid.rows.iter().take(TITLE_ROWS);
    let named = top.find(|row| columns.iter().any(|column| is_in(row, column)));
    let first = named.unwrap_or(&grid.rows[0]);
    let is_header = sheet.header.unwrap_or_else(|| named.is_some() || has_header(grid));
    sheet.begin(first, is_header);
    let names = is_header.then(|| first.labels());
    let (names, width) = (names.as_deref(), first.fields.len());
    let [order, item] = columns.map(|column| Selection::one(column, width, names));
    let (order, item) = (order?, item?);
    if order == item {
        let remedy = "give --order and --item a column each";
        return Err(ErrorKind::unsupported("orders and items from one column", remedy));
    }

    let (mut orders, mut pairs, mut row) = (HashMap::new(), Vec::new(), Row::default());
    while sheet.advance(&mut row) {
        let cell = |j: usize| row.fields.get(j).copied().filter(|field| !is_gap(field));
        // Exports that were joined end to end repeat their header.
        let is_repeat = is_header && [order, item].iter().all(|&j| row.cell(j) == first.cell(j));
        match (cell(order), cell(item)) {
            _ if row.overflows(width) => return Err(sheet.ragged(&row, width)),
            (Some(order), Some(item)) if !is_repeat => {
                let next = orders.len();
                pairs.push((*orders.entry(order.text).or_insert(next), baskets.item(&name(item))));
            }
            (None, Some(_)) => {
                let (line, column) = (Some(sheet.line(&row)), Column::new(order, names));
                return Err(ErrorKind::NoOrder { place: Place { line, row: pairs.len(), column } });
            }
            _ => sheet.skipped.push(row.start),
        }
    }
    pairs.sort_unstable();
    for basket in pairs.chunk_by(|a, b| a.0 == b.0) {
        basket.iter().for_each(|&(_, item)| baskets.add(item));
        baskets.close();
    }
    Ok(Source::Export { order: Column::new(order, names), item: Column::new(item, names) })
}

/// Refuses what is an export by its header, or by a column that behaves as order numbers do.
pub(super) fn refuse(grid: &Grid<'_, '_>) -> Result<()> {
    let first = &grid.rows[0];
    let is_headed = has_header(grid) && !counts_columns(first);
    let is_order = |cell: &str| mentions(cell, &ORDER_WORDS);
    let is_named = is_headed
        && first.filled().any(is_order)
        && (grid.is_regular || first.filled().any(|cell| mentions(cell, &ITEM_WORDS)));
    // In a shuffled export of numbers, only the words above them tell.
    let is_numbers = |j: usize| grid.body().iter().all(|row| has_digit(row.cell(j)));
    let is_long = grid.body().len() >= LEAST_ROWS[0];
    let is_telling = |j: usize| is_headed && is_long && is_numbers(j) || holds_orders(grid, j);
    if is_named || grid.is_regular && (0..grid.width.min(32)).any(is_telling) {
        return Err(refusal(grid, is_headed));
    }
    Ok(())
}

/// Refuses a table that is mostly 0 and 1 if, beside its first column, another names products.
pub(super) fn refuse_if_named(grid: &Grid<'_, '_>) -> Result<()> {
    let names_items = |j| mentions(grid.rows[0].cell(j), &ITEM_WORDS) && table::is_label(grid, j);
    if (1..grid.width).any(names_items) { Err(refusal(grid, true)) } else { Ok(()) }
}

fn refusal(grid: &Grid<'_, '_>, is_headed: bool) -> ErrorKind {
    let names = if is_headed { grid.rows[0].labels() } else { Vec::new() };
    ErrorKind::LooksLikeExport { names }
}

fn mentions(cell: &str, words: &[&str]) -> bool {
    let cell = cell.to_lowercase();
    // `OrderID` and `sales_order` do; `cartridge` and `peptide` do not.
    let is_suffix = |rest: &str| {
        ["", "s", "id", "no", "nr", "num", "number", "name", "code", "key"].contains(&rest)
    };
    cell.split(|c: char| !c.is_alphabetic())
        .any(|part| words.iter().any(|word| part.strip_prefix(word).is_some_and(is_suffix)))
}

/// Whether the first row is of words that no other row repeats, and that name or top numbers.
fn has_header(grid: &Grid<'_, '_>) -> bool {
    let (first, body) = (&grid.rows[0], &grid.rows[1..]);
    let is_copy = |row: &&Row<'_>| row.filled().eq(first.filled());
    let others = || body.iter().filter(|row| !is_copy(row));
    let used: HashSet<_> = others().flat_map(Row::filled).collect();
    let is_telling = |j: usize| {
        let cell = first.cell(j);
        !has_digit(cell)
            && (mentions(cell, &ORDER_WORDS)
                || mentions(cell, &ITEM_WORDS)
                || others().all(|row| has_digit(row.cell(j))))
    };
    !used.is_empty()
        && first.filled().count() > 1
        && first.filled().all(|cell| !used.contains(cell) && cell.parse::<f64>().is_err())
        && (0..first.fields.len()).any(is_telling)
}

/// Whether column `j` has many values, which repeat, and either come in runs or stay in that column,
/// beside another that is always filled. Items do neither, and baskets recur where rows do not.
fn holds_orders(grid: &Grid<'_, '_>, j: usize) -> bool {
    let rows = grid.body();
    let column = || rows.iter().map(|row| row.cell(j));
    let values: HashSet<_> = column().collect();
    let is_numeric = column().all(has_digit);
    let is_plausible = rows.len() >= LEAST_ROWS[usize::from(!is_numeric)]
        && !values.contains("")
        && (2..rows.len()).contains(&values.len())
        && values.len() * LARGEST_MEAN_ORDER >= rows.len()
        && rows.iter().all(|row| row.filled().count() > 1)
        && rows.iter().map(|row| row.filled().collect_vec()).unique().count() * 4 >= rows.len() * 3;
    let is_elsewhere = |row: &Row<'_>| {
        row.fields.iter().enumerate().any(|(i, field)| i != j && values.contains(field.text))
    };
    is_plausible && (column().dedup().count() == values.len() || !rows.iter().any(is_elsewhere))
}
