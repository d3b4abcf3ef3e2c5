//! A long text, a window at a time. The first window settles the layout and the columns' roles.

use std::io::{self, Read};
use std::mem::take;

use encoding_rs::{Decoder, UTF_8};

use super::body::Body;
use super::census::Census;
use super::layout::Layout;
use super::lines::{count_lines, next_line};
use super::roles::{Columns, Plan};
use super::{
    Decimal, Overrides, TextRows, assemble, decimal, footer, refuse_binary, skipped_lines,
};
use crate::Note;
use crate::error::{ErrorKind, Result};
use crate::selection::Selection;
use crate::source::{Bytes, reserve};
use crate::table::Frame;

/// The line-end bytes held back for the next window, so that the last one has the whole footer.
const HELD_LINE_ENDS: usize = 2 * (footer::MAX_FOOTER_LINES + 2);
/// This part of a window is held back too, for a quoted field that runs over several lines.
const HELD_PART: usize = 16;

pub(crate) struct TextStream {
    overrides: Overrides,
    selection: Selection,
    window: Window,
    layout: Option<Layout>,
    /// The columns' decimal marks, once a number has shown one.
    marks: Option<Vec<Decimal>>,
    plan: Option<Plan>,
    /// The tallies of all the rows so far.
    totals: Census,
    /// Rows of empty cells, which count only once another row follows.
    trailing_blanks: usize,
    rows: usize,
    lines: usize,
}

impl TextStream {
    pub(crate) fn new(
        head: &[u8],
        overrides: Overrides,
        selection: Selection,
        size: usize,
    ) -> Result<Self> {
        refuse_binary(head)?;
        Ok(Self {
            overrides,
            selection,
            window: Window {
                decoder: UTF_8.new_decoder(),
                text: String::new(),
                size,
                is_last: false,
            },
            layout: None,
            marks: None,
            plan: None,
            totals: Census::default(),
            trailing_blanks: 0,
            rows: 0,
            lines: 0,
        })
    }

    pub(crate) fn is_over(&self) -> bool {
        self.window.is_last
    }

    /// The lines before the next window, from which its rows, notes and errors count theirs.
    pub(crate) fn lines(&self) -> usize {
        self.lines
    }

    /// The rows of the next window, if it has any.
    pub(crate) fn next(
        &mut self,
        input: &mut impl Read,
        notes: &mut Vec<Note>,
    ) -> Result<Option<(Frame, TextRows)>> {
        let (mut text, end) = self.window.fill(input, notes)?;
        let mut layout = match &self.layout {
            Some(first) => Layout { body: 0..text.len(), skipped: Vec::new(), ..first.clone() },
            None => {
                self.layout.insert(Layout::find_top(&text, self.overrides, false, notes)?).clone()
            }
        };
        if self.window.is_last {
            layout.cut_footer(&text);
        } else {
            layout.body.end = end.max(layout.body.start);
        }
        let marks = match &self.marks {
            Some(marks) => marks.clone(),
            None => decimal::find(&text, &layout, self.overrides.decimal, notes)?,
        };
        if self.marks.is_none() && decimal::is_settled(&text, &layout) {
            self.marks = Some(marks.clone());
        }
        let (body, census) = Body::parse(&text, &layout, &marks)?;
        notes.extend(skipped_lines(&text, &layout, &census));
        notes.extend(self.blank_rows(&census));

        let plan = match self.plan.take() {
            Some(plan) => plan.check(&text, &layout, &census).map(|()| plan)?,
            None if census.starts.is_empty() => return Err(ErrorKind::NoRows),
            None => {
                self.totals = Census::new(layout.width, 0);
                Columns::classify(&text, &layout, &census, false).choose(&self.selection, notes)?
            }
        };
        let plan = self.plan.insert(plan);
        self.totals.add_tallies(&census);
        self.rows += census.starts.len();
        if self.window.is_last {
            plan.confirm(&layout, &self.totals, self.rows)?;
        }

        self.lines += count_lines(&text.as_bytes()[..census.end]);
        // A byte-order mark, where files were joined, would be dropped by decoding the rows again.
        self.window.text = text[census.end..].trim_start_matches('\u{feff}').to_owned();
        text.truncate(census.end);
        if census.starts.is_empty() {
            return Ok(None);
        }
        assemble(Bytes::Owned(text.into_bytes()), layout, &marks, body, census, plan).map(Some)
    }

    fn blank_rows(&mut self, census: &Census) -> Option<Note> {
        let inner = census.inner_blank_rows();
        let earlier = if census.starts.is_empty() { 0 } else { take(&mut self.trailing_blanks) };
        self.trailing_blanks += census.blank_rows.len() - inner;
        (earlier + inner > 0).then_some(Note::BlankRows(earlier + inner))
    }
}

struct Window {
    decoder: Decoder,
    /// What has been decoded but not parsed.
    text: String,
    size: usize,
    is_last: bool,
}

impl Window {
    /// The next text, and where the part of it that is held back starts.
    fn fill(&mut self, input: &mut impl Read, notes: &mut Vec<Note>) -> Result<(String, usize)> {
        let mut text = take(&mut self.text);
        loop {
            let wanted = self.size.max(text.len());
            let mut bytes = reserve(wanted)?;
            input.take(wanted as u64).read_to_end(&mut bytes)?;
            self.is_last = bytes.len() < wanted;
            let room =
                self.decoder.max_utf8_buffer_length(bytes.len()).ok_or(ErrorKind::TooLarge)?;
            text.try_reserve_exact(room).map_err(io::Error::from)?;
            let (_, _, is_invalid) = self.decoder.decode_to_string(&bytes, &mut text, self.is_last);
            notes.extend(is_invalid.then_some(Note::InvalidText));

            let line_end = memchr::memrchr2_iter(b'\n', b'\r', text.as_bytes()).nth(HELD_LINE_ENDS);
            let held = line_end.unwrap_or(0).min(text.len() - text.len() / HELD_PART);
            if self.is_last || held > text.len() / 2 {
                let end = next_line(&text, held);
                text.shrink_to_fit();
                return Ok((text, end));
            }
        }
    }
}
