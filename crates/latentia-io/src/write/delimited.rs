//! Delimited text that reads back exactly, and is safe to open in a spreadsheet.
//!
//! Not `csv`: it quotes by one rule for all cells, and the label `"2020"` must differ from 2020.

use std::io::{self, Write};

use rayon::prelude::*;

use super::Entry;
use crate::table::Values;
use crate::text::{TextRows, is_plain_word, is_value, needs_guard};

/// Cells formatted as one task.
const BLOCK_CELLS: usize = 1 << 15;
/// Blocks that are formatted while as many are written.
const BATCH_BLOCKS: usize = 16;
/// The shortest digits of this float round to its neighbour if they are read as a double first.
const ROUNDS_TWICE: f32 = f32::from_bits(0x15ae_43fd);

/// The fewest digits that give a value back, in its own precision.
#[inline]
pub(super) fn digits<'a>(
    values: &Values<'_>,
    at: (usize, usize),
    buffer: &'a mut zmij::Buffer,
) -> &'a str {
    match values {
        Values::F32(view) if view[at].abs() != ROUNDS_TWICE => buffer.format(view[at]),
        _ => buffer.format(values.get(at.0, at.1)),
    }
}

pub(super) fn matrix(
    out: &mut dyn Write,
    delimiter: u8,
    values: Values<'_>,
    names: Option<&[String]>,
    labels: Option<&[String]>,
) -> io::Result<()> {
    matrix_header(out, delimiter, values.shape().1, names, labels.is_some())?;
    matrix_rows(out, delimiter, values, labels)
}

pub(super) fn matrix_header(
    out: &mut dyn Write,
    delimiter: u8,
    ncols: usize,
    names: Option<&[String]>,
    has_labels: bool,
) -> io::Result<()> {
    if names.is_none() && !has_labels {
        return Ok(());
    }
    let numbered = || (0..ncols).map(|j| j.to_string()).collect();
    // An empty corner marks the first column as labels, whatever they look like.
    let corner = has_labels.then(String::new);
    let names: Vec<_> =
        corner.into_iter().chain(names.map_or_else(numbered, <[_]>::to_vec)).collect();
    write_header(out, delimiter, &names)
}

pub(super) fn matrix_rows(
    out: &mut dyn Write,
    delimiter: u8,
    values: Values<'_>,
    labels: Option<&[String]>,
) -> io::Result<()> {
    let (nrows, ncols) = values.shape();
    let block_rows = BLOCK_CELLS.div_ceil(ncols.max(1));
    let format_block = |&first: &usize| {
        let mut text = Vec::with_capacity(block_rows.min(nrows) * ncols * 22);
        let mut buffer = zmij::Buffer::new();
        for i in first..nrows.min(first + block_rows) {
            if let Some(labels) = labels {
                text.extend_from_slice(word(&labels[i], delimiter).as_bytes());
                text.push(delimiter);
            }
            for j in 0..ncols {
                text.extend_from_slice(digits(&values, (i, j), &mut buffer).as_bytes());
                text.push(delimiter);
            }
            text.pop();
            text.push(b'\n');
        }
        text
    };
    let firsts: Vec<_> = (0..nrows).step_by(block_rows).collect();
    if let [only] = &firsts[..] {
        return out.write_all(&format_block(only));
    }
    let mut ready: Vec<Vec<u8>> = Vec::new();
    for batch in firsts.chunks(BATCH_BLOCKS).chain([&[][..]]) {
        let mut next = Vec::new();
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| next = batch.par_iter().map(format_block).collect());
            ready.iter().try_for_each(|block| out.write_all(block))
        })?;
        ready = next;
    }
    Ok(())
}

pub(super) fn entries(
    out: &mut dyn Write,
    delimiter: u8,
    names: &[String],
    rows: &[Vec<Entry<'_>>],
) -> io::Result<()> {
    let cell = |entry: &Entry<'_>| match *entry {
        Entry::Number(x) => zmij::Buffer::new().format(x).trim_end_matches(".0").to_owned(),
        Entry::Text(text) => word(text, delimiter),
    };
    write_header(out, delimiter, names)?;
    rows.iter().try_for_each(|row| write_line(out, delimiter, row.iter().map(cell)))
}

/// Writes the header and some rows of a text file, cell for cell, once `edit` has seen them.
pub(super) fn rows(
    out: &mut dyn Write,
    delimiter: u8,
    source: &TextRows,
    rows: &[usize],
    mut edit: impl FnMut(usize, &mut [String]),
) -> io::Result<()> {
    // Whoever saved CSV with semicolons has a spreadsheet that expects them.
    let delimiter = if delimiter == b',' && source.has_semicolons() { b';' } else { delimiter };
    if let Some(names) = source.header() {
        write_header(out, delimiter, names)?;
    }
    let cell = |text: &str| match text {
        "" => blank(delimiter).to_owned(),
        _ if !is_value(text) => word(text, delimiter),
        _ if text.as_bytes().contains(&delimiter) => quote(text),
        _ => text.to_owned(),
    };
    let mut done = 0;
    source.try_for_each(rows, |cells| {
        edit(done, cells);
        done += 1;
        write_line(out, delimiter, cells.iter().map(|text| cell(text)))
    })
}

fn write_header(out: &mut dyn Write, delimiter: u8, names: &[String]) -> io::Result<()> {
    // Quotes around every name tell a header with numbers in it from a row.
    let has_value = names.iter().any(|name| !name.is_empty() && is_value(name));
    let cell = |name: &String| match name.as_str() {
        "" => blank(delimiter).to_owned(),
        name if has_value && !needs_guard(name) => quote(name),
        name => word(name, delimiter),
    };
    write_line(out, delimiter, names.iter().map(cell))
}

fn write_line(
    out: &mut dyn Write,
    delimiter: u8,
    cells: impl Iterator<Item = String>,
) -> io::Result<()> {
    writeln!(out, "{}", itertools::join(cells, &char::from(delimiter).to_string()))
}

fn blank(delimiter: u8) -> &'static str {
    if delimiter == b' ' { "\"\"" } else { "" }
}

/// A name or label as a cell, quoted unless it can only be read as text.
fn word(text: &str, delimiter: u8) -> String {
    if needs_guard(text) {
        quote(&format!("'{text}"))
    } else if is_plain_word(text) && !text.as_bytes().contains(&delimiter) {
        text.to_owned()
    } else {
        quote(text)
    }
}

fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}
