//! Where the rows are, and how many of their cells are not numbers.

/// The cells of a column that are not numbers.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Tally {
    pub(super) blank: usize,
    pub(super) missing: usize,
    pub(super) words: usize,
    /// Where the first row with a word here starts.
    pub(super) first_word: Option<usize>,
    /// Where the first row that ends before this column starts.
    pub(super) first_absent: Option<usize>,
}

impl Tally {
    /// How many of a column's `nrows` cells are numbers.
    pub(super) fn numbers(&self, nrows: usize) -> usize {
        nrows - self.blank - self.missing - self.words
    }

    fn add(&mut self, later: &Self) {
        self.blank += later.blank;
        self.missing += later.missing;
        self.words += later.words;
        self.first_word = self.first_word.or(later.first_word);
        self.first_absent = self.first_absent.or(later.first_absent);
    }
}

/// All that is known of some consecutive rows, beside their values.
#[derive(Default)]
pub(super) struct Census {
    /// Where each row starts. It is filled in once the chunks are joined.
    pub(super) starts: Vec<usize>,
    pub(super) tallies: Vec<Tally>,
    pub(super) has_infinity: bool,
    /// Where each comment or repeated header starts.
    pub(super) remarks: Vec<usize>,
    /// Where each row of empty cells starts, whether or not it was kept.
    pub(super) blank_rows: Vec<usize>,
    /// Where the last record ends.
    pub(super) end: usize,
}

impl Census {
    pub(super) fn new(width: usize, end: usize) -> Self {
        Self { tallies: vec![Tally::default(); width], end, ..Self::default() }
    }

    pub(super) fn append(&mut self, later: Self) {
        self.add_tallies(&later);
        self.remarks.extend(later.remarks);
        self.blank_rows.extend(later.blank_rows);
        self.has_infinity |= later.has_infinity;
        self.end = later.end;
    }

    pub(super) fn add_tallies(&mut self, later: &Self) {
        self.tallies.iter_mut().zip(&later.tallies).for_each(|(tally, later)| tally.add(later));
    }

    /// The number of rows of empty cells above the last row.
    pub(super) fn inner_blank_rows(&self) -> usize {
        self.blank_rows.iter().filter(|&at| Some(at) < self.starts.last()).count()
    }

    /// Forgets blank rows at the end, which are padding, except those that make the matrix square.
    pub(super) fn trim_blank_rows(&mut self) {
        let (nrows, width) = (self.starts.len(), self.tallies.len());
        let from_end = self.starts.iter().rev().zip(self.blank_rows.iter().rev());
        let filled = nrows - from_end.take_while(|(row, blank)| row == blank).count();
        let used =
            self.tallies.iter().rposition(|tally| tally.blank < nrows).map_or(0, |last| last + 1);
        let square = [width, used].into_iter().find(|side| (filled..=nrows).contains(side));
        let kept = square.unwrap_or(filled);
        self.starts.truncate(kept);
        self.tallies.iter_mut().for_each(|tally| tally.blank -= nrows - kept);
    }

    /// Whether every cell of `columns` is a finite number.
    pub(super) fn is_complete(&self, columns: &[usize]) -> bool {
        let mut tallies = columns.iter().map(|&j| &self.tallies[j]);
        !self.has_infinity && tallies.all(|tally| tally.blank + tally.missing + tally.words == 0)
    }
}
