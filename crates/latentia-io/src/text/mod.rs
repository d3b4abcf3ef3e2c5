//! Delimited text, as people and spreadsheets save it.
//!
//! The first and last records settle the [`layout`]: [`delimiter`], [`header`] and [`footer`].
//! With each column's [`decimal`] mark known, the [`body`] is parsed in parallel, short numbers by
//! a [`lookahead`]. Only then, from all of their cells, do columns get their [`roles`].

pub(crate) mod baskets;
mod body;
mod census;
mod chunk;
mod decimal;
mod delimiter;
mod float;
mod footer;
mod header;
mod layout;
mod lines;
pub(crate) mod literals;
mod lookahead;
mod number;
mod numeric_header;
mod profile;
mod record;
mod roles;
mod rows;
mod scanner;
mod stream;

use std::borrow::Cow;

use itertools::Itertools;

use self::body::Body;
use self::census::Census;
use self::layout::Layout;
use self::lines::line_numbers;
use self::number::Cell;
pub use self::number::Decimal;
use self::roles::{Columns, Plan};
pub(crate) use self::rows::TextRows;
pub use self::scanner::Delimiter;
pub(crate) use self::stream::TextStream;
use crate::Note;
use crate::error::{Column, ErrorKind, Result};
use crate::selection::Selection;
use crate::source::Bytes;
use crate::table::{Frame, pick};

/// What the user has said about a text, so that it is not guessed.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Overrides {
    pub(crate) delimiter: Option<Delimiter>,
    pub(crate) decimal: Option<Decimal>,
    pub(crate) header: Option<bool>,
    /// Whether words are data too, so that there may be no numbers.
    pub(crate) keeps_text: bool,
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
    let mut layout = Layout::find_top(&text, overrides, keep_gaps, notes)?;
    layout.cut_footer(&text);
    let marks = decimal::find(&text, &layout, overrides.decimal, notes)?;
    let (body, mut census) = Body::parse(&text, &layout, &marks)?;
    if layout.keeps_blank_rows {
        census.trim_blank_rows();
    }
    if census.starts.is_empty() {
        return Err(ErrorKind::NoRows);
    }
    notes.extend(skipped_lines(&text, &layout, &census));
    let blanks = census.inner_blank_rows();
    notes.extend((blanks > 0 && !layout.keeps_blank_rows).then_some(Note::BlankRows(blanks)));
    let plan = Columns::classify(&text, &layout, &census, keep_gaps).choose(selection, notes)?;
    assemble(bytes, layout, &marks, body, census, &plan)
}

fn assemble(
    bytes: Bytes,
    layout: Layout,
    marks: &[Decimal],
    body: Body,
    census: Census,
    plan: &Plan,
) -> Result<(Frame, TextRows)> {
    let names = layout.names.as_deref();
    let frame = Frame {
        matrix: body.into_matrix(census.starts.len(), &plan.values)?,
        positions: Some(plan.values.clone()),
        names: names.map(|names| pick(names, &plan.values)),
        labels: None,
        label_columns: plan.labels.iter().map(|&j| Column::new(j, names)).collect(),
        file_width: layout.width,
    };
    let rows = TextRows {
        bytes,
        layout,
        numeric: plan.numeric.iter().map(|&j| (j, marks[j])).collect(),
        is_complete: census.is_complete(&plan.values),
        starts: census.starts,
        label_columns: plan.labels.clone(),
        text_columns: plan.text.clone(),
    };
    Ok((frame, rows))
}

/// The text, and whether some of it had to be replaced.
pub(crate) fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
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

fn skipped_lines(text: &str, layout: &Layout, census: &Census) -> Option<Note> {
    // What looked like a footer may have been the end of a quoted field.
    let outside = layout.skipped.iter().filter(|&&at| at < layout.body.start || at >= census.end);
    let skipped = outside.chain(&census.remarks).copied().sorted().collect_vec();
    (!skipped.is_empty()).then(|| Note::SkippedLines(line_numbers(text, &skipped)))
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
