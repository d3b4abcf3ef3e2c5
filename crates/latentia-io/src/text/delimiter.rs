//! Finding the delimiter: the one that exposes the most digits as numbers.

use super::Overrides;
use super::lines::next_line;
use super::number::{Cell, Decimal};
use super::record::Record;
use super::scanner::{Delimiter, Scanner, sample};

/// The delimiter, and where the text starts once Excel's `sep=;` line is passed.
pub(super) fn find(text: &str, overrides: Overrides) -> (Delimiter, usize) {
    let (announced, start) = announced(text);
    (overrides.delimiter.or(announced).unwrap_or_else(|| sniff(text, overrides)), start)
}

/// The delimiter that a `sep=;` line gives, and where the text starts.
pub(super) fn announced(text: &str) -> (Option<Delimiter>, usize) {
    let second_line = next_line(text, 0);
    let first_line = text[..second_line].trim_matches(['\r', '\n', '"']).as_bytes();
    let announced = first_line.strip_prefix(b"sep=").and_then(|rest| {
        Delimiter::ALL.into_iter().find(|delimiter| rest.first() == Some(&delimiter.byte()))
    });
    (announced, if announced.is_some() { second_line } else { 0 })
}

/// How well a delimiter splits the first records.
#[derive(Clone, Copy)]
struct Fit {
    delimiter: Delimiter,
    /// The length of all the cells that are numbers.
    digits: usize,
    /// The cells that are words, in the later records, which are past any title and header.
    words: usize,
    /// Whether the later records are all of one length.
    is_regular: bool,
}

/// A file of one column is read as tab-separated, which leaves commas and spaces in its cells.
const ONE_COLUMN: Delimiter = Delimiter::Tab;

/// A delimiter is tried only if it occurs this early.
const HEAD_BYTES: usize = 1 << 20;

fn sniff(text: &str, overrides: Overrides) -> Delimiter {
    let has_content = |record: &Record<'_>| !record.is_blank() && !record.is_remark(record.len());
    let records = |delimiter| {
        let mut records = sample(text, delimiter, 0);
        records.retain(has_content);
        records
    };
    // The second line rules out one column for nearly all tables, and spares them a sample.
    let second = Scanner::new(text, ONE_COLUMN, 0).filter(has_content).nth(1);
    if second.as_ref().is_none_or(is_one_value)
        && is_column_of_decimal_commas(&records(ONE_COLUMN), overrides.decimal)
    {
        return ONE_COLUMN;
    }
    let head = &text.as_bytes()[..text.len().min(HEAD_BYTES)];
    let occurs = |delimiter: &Delimiter| memchr::memchr(delimiter.byte(), head).is_some();
    let fits = Delimiter::ALL
        .into_iter()
        .filter(occurs)
        .filter_map(|delimiter| fit(delimiter, &records(delimiter)));
    let best = fits.reduce(|best, fit| {
        // Spaces also expose the digits inside labels, so they must turn words into numbers.
        let wins_ties = best.digits == 0 || fit.is_regular && !best.is_regular;
        let is_credible =
            fit.delimiter != Delimiter::Spaces || fit.words < best.words + usize::from(wins_ties);
        let splits_words = overrides.keeps_text && best.digits == 0 && best.is_regular;
        if fit.digits > best.digits && is_credible && !splits_words { fit } else { best }
    });
    best.map_or(ONE_COLUMN, |fit| fit.delimiter)
}

/// `None` if the delimiter does not split most of the rows.
fn fit(delimiter: Delimiter, records: &[Record<'_>]) -> Option<Fit> {
    let end = records.iter().rposition(Record::has_number).map_or(records.len(), |last| last + 1);
    let later = &records[end / 2..end];
    let is_split = |record: &&Record<'_>| record.len() > 1;
    let cells =
        records.iter().filter(is_split).flat_map(|record| record.fields.iter().zip(&record.cells));
    (later.iter().filter(is_split).count() * 2 >= later.len().max(1)).then(|| Fit {
        delimiter,
        is_regular: later.iter().all(|record| record.len() == later[0].len()),
        digits: cells.filter(|(_, cell)| cell.is_number()).map(|(field, _)| field.text.len()).sum(),
        words: later
            .iter()
            .flat_map(|record| &record.cells)
            .filter(|&&cell| cell == Cell::Word)
            .count(),
    })
}

/// Tells one column of `0,25` from two of integers: by a single name above it, or by a part
/// such as `05` or `-0`, which no integer would be written as.
fn is_column_of_decimal_commas(lines: &[Record<'_>], decimal: Option<Decimal>) -> bool {
    let Some(first) = lines.first().filter(|_| decimal != Some(Decimal::Point)) else {
        return false;
    };
    let is_named = first.cells == [Cell::Word] && !first.line.contains(',');
    let rows = &lines[usize::from(is_named)..];
    let is_no_integer = |row: &Record<'_>| {
        row.line.starts_with("-0,")
            || row.line.split_once(",0").is_some_and(|(_, rest)| !rest.is_empty())
    };
    rows.iter().all(is_one_value)
        && rows.iter().any(|row| row.line.contains(','))
        && (is_named || decimal.is_some() || rows.iter().any(is_no_integer))
}

fn is_one_value(row: &Record<'_>) -> bool {
    row.len() == 1
        && !row.line.contains('.')
        && Cell::parse(row.fields[0].text, Decimal::Comma) != Cell::Word
}
