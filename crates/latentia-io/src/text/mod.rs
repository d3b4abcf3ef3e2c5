//! Delimited text, as people and spreadsheets save it.
//!
//! The first and last records settle the [`layout`]: [`delimiter`], [`header`] and [`footer`].
//! With each column's [`decimal`] mark known, the [`body`] is parsed in parallel. Only then, from
//! all of their cells, do columns get their [`roles`].

mod body;
mod chunk;
mod decimal;
mod delimiter;
mod float;
mod footer;
mod header;
mod layout;
mod lines;
mod number;
mod numeric_header;
mod profile;
mod record;
mod roles;
mod rows;
mod scanner;

use std::borrow::Cow;

use itertools::Itertools;

use self::body::Body;
use self::chunk::Census;
use self::layout::Layout;
use self::lines::line_numbers;
use self::number::Cell;
pub use self::number::Decimal;
use self::roles::Columns;
pub(crate) use self::rows::TextRows;
pub use self::scanner::Delimiter;
use crate::Note;
use crate::error::{ErrorKind, Result};
use crate::selection::Selection;
use crate::source::Bytes;
use crate::table::{Frame, pick};

/// What the user has said about a text, so that it is not guessed.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Overrides {
    pub(crate) delimiter: Option<Delimiter>,
    pub(crate) decimal: Option<Decimal>,
    pub(crate) header: Option<bool>,
}

/// The chosen columns, with the one to set aside last, and the rows that they came from, which
/// hold the labels.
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
    let (body, mut census) = Body::parse(&text, &layout, &marks)?;
    if layout.keeps_blank_rows {
        census.trim_blank_rows();
    }
    if census.starts.is_empty() {
        return Err(ErrorKind::NoRows);
    }
    notes.extend(left_out_lines(&text, &layout, &census));

    let chosen = selection.resolve(layout.width, layout.names.as_deref())?;
    let columns = Columns::classify(&text, &layout, &census, keep_gaps);
    let (values, labels) = columns.choose(&chosen, notes)?;
    let numeric = columns.numeric().into_iter().map(|j| (j, marks[j])).collect();
    let is_complete = census.is_complete(&values);
    let frame = Frame {
        matrix: body.into_matrix(census.starts.len(), &values)?,
        names: layout.names.as_deref().map(|names| pick(names, &values)),
        labels: None,
        positions: Some(values),
    };
    Ok((
        frame,
        TextRows {
            bytes,
            layout,
            starts: census.starts,
            numeric,
            is_complete,
            label_columns: labels,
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
    let controls = head.chars().filter(|c| c.is_control() && !c.is_whitespace()).count();
    if controls > 8 && controls * 20 > head.len() / 2 {
        return Err(ErrorKind::unsupported(
            "this binary format",
            "save the table as CSV in UTF-8, or as .npy, .npz or .mat",
        ));
    }
    Ok(())
}

fn left_out_lines(
    text: &str,
    layout: &Layout,
    census: &Census,
) -> impl Iterator<Item = Note> + use<> {
    // What looked like a footer may have been the end of a quoted field.
    let outside = layout.skipped.iter().filter(|&&at| at < layout.body.start || at >= census.end);
    let skipped = outside.chain(&census.remarks).copied().sorted().collect_vec();
    let inner_blanks =
        census.blank_rows.iter().filter(|&at| Some(at) < census.starts.last()).count();
    let skipped = (!skipped.is_empty()).then(|| Note::SkippedLines(line_numbers(text, &skipped)));
    skipped.into_iter().chain(
        (inner_blanks > 0 && !layout.keeps_blank_rows).then_some(Note::BlankRows(inner_blanks)),
    )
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
