//! What the rows of a table look like, judged from its first records.

use itertools::Itertools;

use super::number::Cell;
use super::record::Record;

/// Whether a column with so many numbers and words is text, and not numbers with strays.
pub(super) fn is_text(numbers: usize, words: usize) -> bool {
    words > 0 && words >= 2 * numbers
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Numeric,
    Text,
    Empty,
}

#[derive(Debug, Clone)]
pub(super) struct Profile {
    /// The kind of each column.
    pub(super) kinds: Vec<Kind>,
}

impl Profile {
    pub(super) fn of(records: &[Record<'_>]) -> Self {
        let mut candidates =
            records.iter().filter(|record| !record.is_blank() && !record.is_remark(record.len()));
        let mut rows = candidates.clone().filter(|record| record.has_number()).collect_vec();
        if rows.is_empty() {
            // With nothing but gaps or words, the last record is the likeliest row.
            rows.extend(candidates.next_back());
        }
        // Details such as `Rate,250` may outnumber the rows of a short table.
        let is_detail =
            |i: usize| i < rows.len() / 2 && rows[i].len() == 2 && rows[i].cells[0] == Cell::Word;
        let lengths = (0..rows.len()).filter(|&i| !is_detail(i)).map(|i| rows[i].len()).counts();
        // Of two lengths that are as common, the longer is whole.
        let width = lengths
            .into_iter()
            .max_by_key(|&(length, count)| (count, length))
            .map_or(0, |(length, _)| length);
        rows.retain(|row| row.len() == width);
        let kind = |j: usize| {
            let count =
                |holds: fn(Cell) -> bool| rows.iter().filter(|row| holds(row.cells[j])).count();
            if is_text(count(Cell::is_number), count(|cell| cell == Cell::Word)) {
                Kind::Text
            } else if count(|cell| cell != Cell::Blank) == 0 {
                Kind::Empty
            } else {
                Kind::Numeric
            }
        };
        Self { kinds: (0..width).map(kind).collect() }
    }

    pub(super) fn width(&self) -> usize {
        self.kinds.len()
    }

    pub(super) fn columns(&self, kind: Kind) -> impl DoubleEndedIterator<Item = usize> {
        self.kinds.iter().positions(move |&other| other == kind)
    }

    /// The numbers and the words that `record` has where numbers belong.
    pub(super) fn count(&self, record: &Record<'_>) -> (usize, usize) {
        let cells = || {
            record
                .cells
                .iter()
                .zip(&self.kinds)
                .filter(|(_, kind)| **kind != Kind::Text)
                .map(|(cell, _)| *cell)
        };
        (
            cells().filter(|cell| cell.is_number()).count(),
            cells().filter(|&cell| cell == Cell::Word).count(),
        )
    }

    /// Whether `record` reaches the last column of numbers.
    pub(super) fn is_spanned_by(&self, record: &Record<'_>) -> bool {
        self.columns(Kind::Numeric).next_back().is_none_or(|last| last < record.len())
    }

    /// Whether `record` has words where the rows have numbers, and too many to be a title.
    pub(super) fn is_names(&self, record: &Record<'_>) -> bool {
        let (numbers, words) = self.count(record);
        let used = self.width() - self.columns(Kind::Empty).count();
        let lacks_corner = record.len() + 1 == self.width() && !record.has_number();
        let is_full = record.filled().count() * 2 >= used && self.is_spanned_by(record);
        !record.is_blank() && (lacks_corner || is_full && words > numbers)
    }
}
