//! Finding each column's decimal mark, from cells that can be read only one way.

use std::cmp::Ordering;

use super::layout::Layout;
use super::lines::{line_number, line_start};
use super::number::{Cell, Decimal};
use super::record::Record;
use super::scanner::{Delimiter, Scanner, sample};
use crate::Note;
use crate::error::{ErrorKind, Result};

/// A column whose mark leads by this many cells is not looked at further.
const CLEAR_LEAD: isize = 8;

pub(super) fn find(
    text: &str,
    layout: &Layout,
    given: Option<Decimal>,
    notes: &mut Vec<Note>,
) -> Result<Vec<Decimal>> {
    if let Some(mark) = given {
        return Ok(vec![mark; layout.width]);
    }
    // Each column's cells that need a point, less those that need a comma.
    let mut votes = vec![0_isize; layout.width];
    let mut doubtful = None;
    let mut has_comma = false;
    for record in witnesses(text, layout).iter().filter(|record| !record.is_remark(layout.width)) {
        for (field, vote) in record.fields.iter().zip(&mut votes) {
            if vote.abs() >= CLEAR_LEAD && !field.text.contains(',') {
                continue;
            }
            let read = |decimal| Cell::parse(field.text, decimal).number();
            match (read(Decimal::Point), read(Decimal::Comma)) {
                (Some(_), None) => *vote += 1,
                (None, Some(_)) => *vote -= 1,
                (Some(point), Some(comma)) if point != comma => {
                    doubtful.get_or_insert((record.span.start, field.text));
                    has_comma |= field.text.contains(',');
                }
                _ => {}
            }
        }
    }
    let verdict = |votes: isize| match votes.cmp(&0) {
        Ordering::Greater => Some(Decimal::Point),
        Ordering::Less => Some(Decimal::Comma),
        Ordering::Equal => None,
    };
    let usual = match (verdict(votes.iter().sum()), doubtful, layout.delimiter) {
        (Some(decimal), ..) => decimal,
        (None, None, _) | (None, _, Delimiter::Comma) => Decimal::Point,
        (None, _, Delimiter::Semicolon) if has_comma => Decimal::Comma,
        (None, _, Delimiter::Tab | Delimiter::Pipe | Delimiter::Spaces) if !has_comma => {
            Decimal::Point
        }
        (None, Some((at, value)), _) => {
            return Err(ErrorKind::AmbiguousDecimal {
                line: line_number(text, at),
                value: value.to_owned(),
            });
        }
    };
    let marks: Vec<_> = votes.into_iter().map(|votes| verdict(votes).unwrap_or(usual)).collect();
    if marks.contains(&Decimal::Comma) {
        notes.push(Note::DecimalComma);
    } else if has_comma {
        notes.push(Note::ThousandsComma);
    }
    Ok(marks)
}

/// Whether more text would leave the marks as they are.
pub(super) fn is_settled(text: &str, layout: &Layout) -> bool {
    layout.delimiter == Delimiter::Comma || witnesses(text, layout).iter().any(is_marked)
}

fn is_marked(record: &Record<'_>) -> bool {
    let mut cells = record.fields.iter().zip(&record.cells);
    cells.any(|(field, cell)| cell.is_number() && field.text.contains(['.', ',']))
}

/// The first rows, and if those hold only integers, the first that hold a mark.
fn witnesses<'a>(text: &'a str, layout: &Layout) -> Vec<Record<'a>> {
    let text = &text[..layout.body.end];
    let mut records = sample(text, layout.delimiter, layout.body.start);
    if layout.delimiter == Delimiter::Comma || records.iter().any(is_marked) {
        return records;
    }
    let mut at = records.last().map_or(text.len(), |record| record.span.end);
    let later = std::iter::from_fn(|| {
        let mark = at + memchr::memchr2(b'.', b',', &text.as_bytes()[at..])?;
        let record = Scanner::new(text, layout.delimiter, line_start(text, mark)).next()?;
        at = record.span.end;
        Some(record)
    });
    records.extend(later.take(200));
    records
}
