//! Totals and notes below a table.

use super::layout::Layout;
use super::lines::line_start;
use super::number::Cell;
use super::profile::Kind;
use super::record::Record;
use super::scanner::{Delimiter, Scanner};

pub(super) const MAX_FOOTER_LINES: usize = 50;
const SUMMARIES: &[&str] = &[
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sum",
    "mean",
    "average",
    "totale",
    "totaal",
    "gesamt",
    "summe",
    "gesamtergebnis",
    "mittelwert",
    "durchschnitt",
    "total général",
    "moyenne",
    "итого",
    "合计",
    "合計",
];

/// Whether a row with this label sums up the others.
pub(super) fn is_summary(label: &str) -> bool {
    label.len() < 16
        && SUMMARIES.contains(&label.trim_end_matches([':', ' ']).to_lowercase().as_str())
}

/// Where each line of the footer starts, in ascending order.
pub(super) fn find(text: &str, layout: &Layout) -> Vec<usize> {
    let mut lines = lines_from_end(text, layout).take(MAX_FOOTER_LINES);
    let mut footer = Vec::new();
    while let Some(record) = &lines.find(|record| !record.is_blank()) {
        let is_set_apart = lines
            .clone()
            .take_while(|above| {
                above.is_blank() || above.filled().count() == 1 && !above.has_number()
            })
            .any(|above| above.is_blank());
        let is_first_row = record.span.start == layout.body.start;
        if is_first_row
            || !(record.is_remark(layout.width)
                || is_total(record, layout)
                || is_note(record, is_set_apart, layout))
        {
            break;
        }
        footer.insert(0, record.span.start);
    }
    footer
}

fn lines_from_end<'a>(text: &'a str, layout: &Layout) -> impl Iterator<Item = Record<'a>> + Clone {
    let mut end = text.len();
    std::iter::from_fn(move || {
        let above = text[..end]
            .strip_suffix("\r\n")
            .or(text[..end].strip_suffix(['\n', '\r']))
            .unwrap_or(&text[..end]);
        let start = (end > layout.body.start).then(|| line_start(text, above.len()))?;
        let record = Scanner::new(&text[..end], layout.delimiter, start).next();
        end = start;
        record
    })
}

fn is_total(record: &Record<'_>, layout: &Layout) -> bool {
    let Some(label) = record.fields.iter().find(|field| !field.text.is_empty()) else {
        return false;
    };
    // A program's row names, and a square matrix's, may hold a variable called "total".
    let names = layout.names.as_deref().unwrap_or_default();
    let has_corner = names.first().is_some_and(String::is_empty);
    is_summary(label.text)
        && !(has_corner && label.quoted)
        && !(layout.mirrors_names && names.iter().any(|name| name == label.text))
}

fn is_note(record: &Record<'_>, is_set_apart: bool, layout: &Layout) -> bool {
    let profile = &layout.profile;
    let (numbers, words) = profile.count(record);
    let first = record.fields[0].text;
    if record.cells[0] != Cell::Word {
        return false;
    }
    if record.len() != profile.width() {
        // A row that was cut short still has its numbers in place, and must be reported.
        let is_prose = layout.delimiter == Delimiter::Spaces && words > numbers;
        let is_detail =
            record.len() == 2 && (first.ends_with(':') || is_set_apart && profile.width() > 3);
        return numbers == 0 && record.len() < profile.width() || is_prose || is_detail;
    }
    // A spreadsheet pads its notes to the table's width, where they resemble a label with gaps.
    let is_alone = record.filled().count() == 1;
    let is_out_of_place = profile.kinds[0] == Kind::Numeric && profile.width() > 1;
    is_alone && (is_set_apart || is_out_of_place || first.contains(": "))
}
