//! Headers made of numbers, and the names that a header gives.

use itertools::Itertools;

use super::number::Cell;
use super::profile::{Kind, Profile};
use super::scanner::{Delimiter, Record};

/// Names that head a first column far more often than they label a row.
const CORNER_NAMES: [&str; 16] = [
    "id", "name", "label", "index", "item", "sample", "subject", "gene", "country", "region",
    "city", "product", "time", "date", "year", "month",
];

/// Whether `first`, which holds numbers, names the columns of `rows` rather than being one of them.
pub(super) fn is_numeric_header(
    first: &Record<'_>,
    rows: &[&Record<'_>],
    profile: &Profile,
) -> bool {
    let Some(second) = rows.first() else {
        return false;
    };
    let corner = first.fields[0].text;
    let names = &first.cells[usize::from(!first.cells[0].is_number())..];
    let numbers = names.iter().filter_map(|cell| cell.number()).collect_vec();
    let numeric = || first.cells.iter().positions(|cell| cell.is_number());
    let below = |j: usize| {
        rows.iter()
            .filter_map(move |row| row.cells.get(j)?.number())
    };
    let is_whole_row = names
        .iter()
        .rev()
        .skip_while(|&&cell| cell == Cell::Blank)
        .all(|cell| cell.is_number());

    let is_quoted_alone = || {
        let is_bare_value = second
            .fields
            .last()
            .is_some_and(|field| !field.quoted && !field.text.is_empty());
        let only_values_need_quotes = first.fields.iter().any(|field| field.text.contains(','));
        is_bare_value
            && !only_values_need_quotes
            && first
                .fields
                .iter()
                .all(|field| field.quoted || field.text.is_empty())
            && first.fields[first.len() - 1].quoted
    };
    let is_counting = is_whole_row
        && first
            .filled()
            .skip(first.filled().count() - numbers.len())
            .enumerate()
            .all(|(j, name)| name == j.to_string());
    let has_index_corner = || {
        let is_counter = rows
            .iter()
            .map(|row| row.cells[0].number())
            .tuple_windows()
            .all(|pair| matches!(pair, (Some(a), Some(b)) if b == a + 1.0));
        let mirrors_names = rows
            .iter()
            .zip(&first.fields[1..])
            .all(|(row, name)| row.fields[0].text == name.text);
        let starts_low =
            matches!(second.fields[0].text, "0" | "1") && (rows.len() > 2 || is_counting);
        corner.is_empty()
            && is_whole_row
            && (mirrors_names
                || is_counter && starts_low
                || profile.kinds[0] == Kind::Text && numbers.is_sorted_by(|a, b| a < b))
    };
    // pandas calls its columns 0, 1, 2, and never writes a float without its point.
    let is_pandas_default = || {
        let is_float_column = |j: usize| {
            let mut cells = rows
                .iter()
                .filter_map(|row| Some((row.fields.get(j)?, row.cells[j])))
                .filter(|(_, cell)| *cell != Cell::Blank)
                .peekable();
            cells.peek().is_some()
                && cells
                    .all(|(field, cell)| cell == Cell::Word || field.text.contains(['.', ',', 'e']))
        };
        let is_square =
            rows.len() + 1 == first.len() && profile.columns(Kind::Text).next().is_none();
        let is_long_run = numbers.len() >= 5
            && !is_evenly_spaced(
                &second
                    .cells
                    .iter()
                    .filter_map(|cell| cell.number())
                    .collect_vec(),
            );
        is_counting
            && first.cells[0].is_number()
            && (first.len() + 1 == profile.width()
                || !is_square && (is_long_run || numeric().any(is_float_column)))
    };
    let has_corner_name = || {
        CORNER_NAMES
            .iter()
            .any(|name| name.eq_ignore_ascii_case(corner))
            && !second.fields[0].text.eq_ignore_ascii_case(corner)
    };
    // Years, wavelengths and doses are in order, and far from the values under them.
    let is_axis = || {
        let is_year = |x: &f64| x.fract() == 0.0 && (1800.0..=2200.0).contains(x);
        let is_monotone = numbers.is_sorted_by(|a, b| a < b) || numbers.is_sorted_by(|a, b| a > b);
        let are_years = is_monotone
            && numbers.len() + profile.count(first).1 >= 2
            && numbers.iter().all(is_year)
            && numeric().all(|j| !first.fields[j].text.contains('.'));
        let stands_apart = |j: usize| {
            let (name, range) = (first.cells[j].number(), below(j).minmax().into_option());
            name.zip(range).is_some_and(|(name, (low, high))| {
                name - high > 10.0 * (high - low) && name >= 100.0
            })
        };
        let is_spectrum = || {
            rows.len() >= 3
                && numbers.len() >= 3
                && is_evenly_spaced(&numbers)
                && numeric().all(stands_apart)
                && !first.line.contains(".0")
        };
        are_years && numeric().any(|j| below(j).filter(is_year).count() * 2 < rows.len())
            || is_spectrum()
    };
    is_quoted_alone()
        || !numbers.is_empty()
            && (has_index_corner() || is_pandas_default() || has_corner_name() || is_axis())
}

fn is_evenly_spaced(numbers: &[f64]) -> bool {
    numbers
        .iter()
        .tuple_windows()
        .all(|(a, b, c)| b != a && (c - b - (b - a)).abs() <= 1e-6 * (b - a).abs())
}

/// A name for each column, or `None` if `header` cannot be matched to the columns of `rows`.
pub(super) fn names(
    header: &Record<'_>,
    rows: &[&Record<'_>],
    profile: &Profile,
    delimiter: Delimiter,
) -> Option<Vec<String>> {
    let width = profile.width();
    let mut names = header
        .fields
        .iter()
        .map(|field| field.to_label())
        .collect_vec();
    if delimiter == Delimiter::Spaces && names.len() > width {
        // Names with spaces in them are told apart by wider gaps.
        let pieces = header.line.split('\t').flat_map(|piece| piece.split("  "));
        names = pieces
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .map(str::to_owned)
            .collect();
        if names.len() > width {
            return None;
        }
    }
    // R and printed data frames give the column of row names no cell in the header.
    let is_row_name = |row: &&Record<'_>| {
        row.cells[0] == Cell::Word
            || row.fields[0].text.parse::<u64>().is_ok()
            || row.fields[0].quoted
    };
    let has_row_names = || {
        rows.iter().all(is_row_name)
            && (profile.kinds[0] == Kind::Text
                || rows.iter().map(|row| row.fields[0].text).all_unique())
    };
    if names.len() + 1 == width && profile.kinds[width - 1] != Kind::Empty && has_row_names() {
        names.insert(0, String::new());
    }
    if profile
        .columns(Kind::Numeric)
        .next_back()
        .is_some_and(|last| last >= names.len())
    {
        return None;
    }
    let named = names
        .iter()
        .rposition(|name| !name.is_empty())
        .map_or(0, |last| last + 1);
    names.resize(width.max(named), String::new());
    Some(names)
}
