//! The notes of many blocks, merged into those of one table.

use std::mem::take;

use super::Offset;
use crate::Note;

/// The most numbers of lines or rows that a note keeps, so that memory stays bounded.
const MOST_LISTED: usize = 100_000;

#[derive(Default)]
pub(super) struct Notes {
    decisions: Vec<Note>,
    /// How many of the decisions have been handed out.
    told: usize,
    skipped_lines: Vec<usize>,
    dropped_rows: Vec<usize>,
    unlisted: usize,
    blank_rows: usize,
    filled_gaps: usize,
}

impl Notes {
    pub(super) fn add_whole(&mut self, notes: &[Note]) {
        self.decisions.extend_from_slice(notes);
    }

    pub(super) fn add(&mut self, notes: Vec<Note>, offset: Offset) {
        let mut list = |all: &mut Vec<usize>, more: Vec<usize>, shift: usize| {
            let room = MOST_LISTED - all.len();
            self.unlisted += more.len().saturating_sub(room);
            all.extend(more.into_iter().take(room).map(|number| number + shift));
        };
        for note in notes {
            match note {
                Note::SkippedLines(lines) => list(&mut self.skipped_lines, lines, offset.lines),
                Note::DroppedRows(rows) => list(&mut self.dropped_rows, rows, offset.rows),
                Note::BlankRows(count) => self.blank_rows += count,
                Note::FilledGaps(count) => self.filled_gaps += count,
                // These judge a table by its first rows, or by all of them.
                Note::LooksLikeId(_) | Note::LooksLikeTime(_) if offset.rows > 0 => {}
                Note::LooksLikeTotal => {}
                note if self.decisions.contains(&note) => {}
                note => self.decisions.push(note),
            }
        }
    }

    /// The notes not yet handed out, with the counts if they are final.
    pub(super) fn take(&mut self, is_over: bool) -> Vec<Note> {
        let mut notes = self.decisions[self.told..].to_vec();
        self.told = self.decisions.len();
        if is_over {
            let count = |count: &mut usize| Some(take(count)).filter(|&count| count > 0);
            let list = |list: &mut Vec<usize>| Some(take(list)).filter(|list| !list.is_empty());
            notes.extend(list(&mut self.skipped_lines).map(Note::SkippedLines));
            notes.extend(count(&mut self.blank_rows).map(Note::BlankRows));
            notes.extend(list(&mut self.dropped_rows).map(Note::DroppedRows));
            notes.extend(count(&mut self.unlisted).map(Note::MoreLeftOut));
            notes.extend(count(&mut self.filled_gaps).map(Note::FilledGaps));
        }
        notes
    }
}
