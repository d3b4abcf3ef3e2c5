//! Delimited text, as people and spreadsheets save it.
//!
//! The first and last records settle the [`layout`]: [`delimiter`], [`header`] and [`footer`].
//! With each column's [`decimal`] mark known, the [`body`] is parsed in parallel. Only then, from
//! all of their cells, do columns get their [`roles`].

mod body;
mod decimal;
mod delimiter;
mod footer;
mod header;
mod layout;
mod number;
mod numeric_header;
mod profile;
mod roles;
mod rows;
mod scanner;

use std::borrow::Cow;

use itertools::Itertools;
use rayon::prelude::*;

use self::body::Body;
use self::layout::Layout;
use self::number::Cell;
pub use self::number::Decimal;
use self::roles::Columns;
pub(crate) use self::rows::TextRows;
pub use self::scanner::Delimiter;
use self::scanner::{Scanner, line_numbers};
use crate::Note;
use crate::error::{ErrorKind, Result};
use crate::selection::Selection;
use crate::source::Bytes;
use crate::table::{Buffer, Frame, Matrix, Shape, pick};

/// What the user has said about a text, so that it is not guessed.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Overrides {
    pub(crate) delimiter: Option<Delimiter>,
    pub(crate) decimal: Option<Decimal>,
    pub(crate) header: Option<bool>,
}

/// The chosen columns, with the one to set aside last, and the rows that they came from.
pub(crate) fn read(
    bytes: Bytes,
    overrides: Overrides,
    selection: &Selection,
    keep_gaps: bool,
    notes: &mut Vec<Note>,
) -> Result<(Frame, TextRows)> {
    refuse_binary(&bytes)?;
    let (text, is_invalid) = decode(&bytes);
    notes.extend(is_invalid.then_some(Note::InvalidText));
    let layout = Layout::find(&text, overrides, keep_gaps, notes)?;
    let marks = match overrides.decimal {
        Some(mark) => vec![mark; layout.width],
        None => decimal::find(&text, &layout, notes)?,
    };
    let mut body = Body::parse(&text, &layout, &marks)?;
    if layout.keeps_blank_rows {
        trim_blank_rows(&mut body);
    }
    if body.starts.is_empty() {
        return Err(ErrorKind::NoRows);
    }
    notes.extend(left_out_lines(&text, &layout, &body));

    let chosen = selection.resolve(layout.width, layout.names.as_deref())?;
    let columns = Columns::classify(&text, &layout, &body, keep_gaps);
    let (values, labels) = columns.choose(&chosen, notes)?;
    let numeric = columns
        .numeric()
        .into_iter()
        .map(|j| (j, marks[j]))
        .collect();
    let shape = Shape::by_row(body.starts.len(), values.len());
    let frame = Frame {
        matrix: Matrix::new(Buffer::F64(body.take_values(&values)?), shape),
        names: layout.names.as_deref().map(|names| pick(names, &values)),
        labels: (!labels.is_empty())
            .then(|| read_labels(&text, layout.delimiter, &body.starts, &labels)),
        positions: Some(values),
    };
    Ok((
        frame,
        TextRows {
            bytes,
            layout,
            starts: body.starts,
            numeric,
        },
    ))
}

/// The text, and whether some of it had to be replaced.
fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, is_invalid) = encoding_rs::UTF_8.decode(bytes);
    (text, is_invalid)
}

/// Gives files that are not tables of text a better message than a complaint about their cells.
fn refuse_binary(bytes: &[u8]) -> Result<()> {
    let (head, _) = decode(&bytes[..bytes.len().min(1024)]);
    let controls = head
        .chars()
        .filter(|c| c.is_control() && !c.is_whitespace())
        .count();
    if controls > 8 && controls * 20 > head.len() / 2 {
        return Err(ErrorKind::unsupported(
            "this binary format",
            "save the table as CSV in UTF-8, or as .npy, .npz or .mat",
        ));
    }
    Ok(())
}

/// Blank rows at the end are padding, except for those that make the matrix square.
fn trim_blank_rows(body: &mut Body) {
    let (nrows, width) = (body.starts.len(), body.tallies.len());
    let trailing = body
        .starts
        .iter()
        .rev()
        .zip(body.blank_rows.iter().rev())
        .take_while(|(row, blank)| row == blank)
        .count();
    let used = body
        .tallies
        .iter()
        .rposition(|tally| tally.blank < nrows)
        .map_or(0, |last| last + 1);
    let square = [width, used]
        .into_iter()
        .find(|side| (nrows - trailing..=nrows).contains(side));
    body.truncate(square.unwrap_or(nrows - trailing));
}

fn left_out_lines(text: &str, layout: &Layout, body: &Body) -> impl Iterator<Item = Note> + use<> {
    // What looked like a footer may have been the end of a quoted field.
    let outside = layout
        .skipped
        .iter()
        .filter(|&&at| at < layout.body.start || at >= body.end);
    let skipped = outside.chain(&body.remarks).copied().sorted().collect_vec();
    let inner_blanks = body
        .blank_rows
        .iter()
        .filter(|&at| Some(at) < body.starts.last())
        .count();
    let skipped = (!skipped.is_empty()).then(|| Note::SkippedLines(line_numbers(text, &skipped)));
    skipped.into_iter().chain(
        (inner_blanks > 0 && !layout.keeps_blank_rows).then_some(Note::BlankRows(inner_blanks)),
    )
}

fn read_labels(
    text: &str,
    delimiter: Delimiter,
    starts: &[usize],
    columns: &[usize],
) -> Vec<String> {
    let label = |&at: &usize| {
        let cell = |&j: &usize| {
            Scanner::new(text, delimiter, at)
                .fields()
                .nth(j)
                .map(|field| field.to_label())
                .unwrap_or_default()
        };
        columns
            .iter()
            .map(cell)
            .reduce(|label, more| label + " " + &more)
            .unwrap_or_default()
    };
    if text.len() > 1 << 20 {
        starts.par_iter().map(label).collect()
    } else {
        starts.iter().map(label).collect()
    }
}

/// Whether `text` reads as a number or a gap.
pub(crate) fn is_value(text: &str) -> bool {
    Cell::guess(text) != Cell::Word
}

/// Whether `text` reads back as the same word without quotes around it.
pub(crate) fn is_plain_word(text: &str) -> bool {
    !is_value(text)
        && !footer::is_summary(text)
        && !text.starts_with(['#', '`'])
        && !text.contains(['"', ',', ';', '|', '\t', '\n', '\r'])
}

/// Whether a spreadsheet would run `text` as a formula, unless an apostrophe came first.
pub(crate) fn needs_guard(text: &str) -> bool {
    text.trim_start_matches(|c: char| c == '\'' || c.is_whitespace())
        .starts_with(['=', '+', '-', '@'])
        && !is_value(text)
}
