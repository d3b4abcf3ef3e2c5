//! Telling a header made of numbers from a first row of data. It is data unless there is a sign.

use itertools::Itertools;

use super::number::Cell;
use super::profile::{Kind, Profile};
use super::record::Record;

/// Names that head a first column far more often than they label a row.
const CORNER_NAMES: [&str; 16] = [
    "id", "name", "label", "index", "item", "sample", "subject", "gene", "country", "region",
    "city", "product", "time", "date", "year", "month",
];

/// Whether `first` names the columns of `rows` rather than being one of them.
pub(super) fn is_header(first: &Record<'_>, rows: &[&Record<'_>], profile: &Profile) -> bool {
    if rows.is_empty() {
        return false;
    }
    let (columns, numbers) =
        first.cells.iter().enumerate().filter_map(|(j, cell)| Some((j, cell.number()?))).unzip();
    let row = Candidate { first, rows, profile, columns, numbers };
    row.is_quoted_alone()
        || !row.numbers.is_empty()
            && (row.heads_an_index()
                || row.is_pandas_default()
                || row.has_corner_name()
                || row.is_years()
                || row.is_spectrum())
}

struct Candidate<'a> {
    first: &'a Record<'a>,
    /// At least one row, each of the table's width.
    rows: &'a [&'a Record<'a>],
    profile: &'a Profile,
    /// Where `first` has numbers, and which.
    columns: Vec<usize>,
    numbers: Vec<f64>,
}

impl Candidate<'_> {
    /// Programs that quote names leave values bare.
    fn is_quoted_alone(&self) -> bool {
        let (names, value) = (&self.first.fields, self.rows[0].fields[self.profile.width() - 1]);
        let is_bare = !value.quoted && !value.text.is_empty();
        let may_guard_commas =
            names.iter().any(|name| name.text.contains(',')) && value.text.parse::<i64>().is_ok();
        is_bare
            && !may_guard_commas
            && names.iter().all(|name| name.quoted || name.text.is_empty())
            && names[names.len() - 1].quoted
    }

    /// An empty corner over row names, as in a data frame or a square matrix.
    fn heads_an_index(&self) -> bool {
        let is_mirrored = || {
            self.rows
                .iter()
                .zip(&self.first.fields[1..])
                .all(|(row, name)| row.fields[0].text == name.text)
        };
        let is_counter = |from: usize| {
            self.rows.len() > 2
                && self.rows.iter().zip(from..).all(|(row, i)| row.fields[0].text == i.to_string())
        };
        let has_names_below =
            self.profile.kinds[0] == Kind::Text && self.numbers.is_sorted_by(|a, b| a < b);
        self.first.cells[0] == Cell::Blank
            && self.columns.iter().copied().eq(1..self.first.filled().count() + 1)
            && (self.counts_from_zero()
                || has_names_below
                || is_counter(0)
                || is_counter(1)
                || is_mirrored())
    }

    /// pandas calls its columns 0, 1, 2, and never writes a float without its point.
    fn is_pandas_default(&self) -> bool {
        let is_float_column = |&j: &usize| {
            let mut cells = self
                .rows
                .iter()
                .filter_map(|row| row.fields.get(j))
                .filter(|field| !field.text.is_empty())
                .peekable();
            cells.peek().is_some()
                && cells.all(|field| {
                    field.text.contains(['.', ',', 'e'])
                        || field.text.starts_with(char::is_alphabetic)
                })
        };
        let second = self.rows[0].cells.iter().filter_map(|cell| cell.number()).collect_vec();
        let is_long_run = self.numbers.len() >= 5 && !is_evenly_spaced(&second);
        let is_symmetric =
            self.numbers.len() > 1 && self.below(0).eq(self.numbers[1..].iter().copied());
        let lacks_corner =
            self.first.len() + 1 == self.profile.width() && self.rows[0].fields[0].text == "0";
        self.first.cells[0].is_number()
            && self.counts_from_zero()
            && (lacks_corner
                || !is_symmetric
                    && (is_long_run
                        || self.columns.iter().any(is_float_column)
                        || self.is_unlikely_row()))
    }

    /// Whether the columns would give these very numbers in under 1% of rows.
    fn is_unlikely_row(&self) -> bool {
        let share = |(&j, &name): (&usize, &f64)| {
            let matches = self.below(j).filter(|&x| x == name).count();
            (matches as f64 + 0.5) / (self.rows.len() + 1) as f64
        };
        let chance: f64 = self.columns.iter().zip(&self.numbers).map(share).product();
        // A time axis or a sorted list of edges starts at 0 by design, but a counter does so once.
        let firsts = self.below(0).collect_vec();
        let restarts = firsts.first() == Some(&0.0) && firsts.is_sorted_by(|a, b| a < b);
        let is_in_order = !firsts.is_empty() && firsts.is_sorted() && !restarts;
        self.numbers.len() > 1 && self.rows.len() >= 4 && chance < 0.01 && !is_in_order
    }

    fn has_corner_name(&self) -> bool {
        let corner = self.first.fields[0].text;
        CORNER_NAMES.iter().any(|name| name.eq_ignore_ascii_case(corner))
            && self.rows.iter().all(|row| row.fields[0].text != corner)
    }

    /// Years in order, over values that are not years.
    fn is_years(&self) -> bool {
        let is_year = |x: &f64| x.fract() == 0.0 && (1800.0..=2200.0).contains(x);
        let is_ordered =
            self.numbers.is_sorted_by(|a, b| a < b) || self.numbers.is_sorted_by(|a, b| a > b);
        is_ordered
            && self.numbers.len() + self.profile.count(self.first).1 >= 2
            && self.numbers.iter().all(is_year)
            && self.columns.iter().all(|&j| self.first.fields[j].text.len() == 4)
            && self
                .columns
                .iter()
                .any(|&j| self.below(j).filter(is_year).count() * 2 < self.rows.len())
    }

    /// Evenly spaced wavelengths or frequencies, far above the values under them.
    fn is_spectrum(&self) -> bool {
        let stands_apart = |(&j, &name): (&usize, &f64)| {
            let range = self.below(j).minmax().into_option();
            range.is_some_and(|(low, high)| name >= 100.0 && name - high > 10.0 * (high - low))
        };
        self.rows.len() >= 3
            && self.numbers.len() >= 3
            && is_evenly_spaced(&self.numbers)
            && self.columns.iter().zip(&self.numbers).all(stands_apart)
    }

    fn counts_from_zero(&self) -> bool {
        self.first.filled().zip(0_usize..).all(|(name, j)| name == j.to_string())
    }

    fn below(&self, j: usize) -> impl Iterator<Item = f64> {
        self.rows.iter().filter_map(move |row| row.cells.get(j)?.number())
    }
}

fn is_evenly_spaced(numbers: &[f64]) -> bool {
    let steps = numbers.windows(2).map(|pair| pair[1] - pair[0]).collect_vec();
    steps.iter().all(|&step| step != 0.0 && (step - steps[0]).abs() <= 1e-6 * step.abs())
}
