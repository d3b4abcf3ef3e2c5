//! The input: nonzero entries that are floats or integers of any size.

use linalg_core::checks::check_memory;
use linalg_core::{Real, View};
use nalgebra::Complex;
use num_bigint::{BigInt, Sign};

use super::pattern::Pattern;
use super::wide::{Wide, modulus};
use crate::Error;

/// Floats past this are whole by rounding, so they do not count as integers.
const LARGEST_WHOLE: f64 = (1_u64 << 53) as f64;

/// Writes a row's real parts, and its imaginary parts unless they are zero.
type ReadRow<'a> = &'a dyn Fn(usize, &mut [f64], &mut [f64]);

/// A matrix whose permanent is wanted.
///
/// The permanent of a rectangle sums over the one-to-one maps from its shorter side to its longer.
#[derive(Debug, Clone)]
pub struct Matrix {
    pub(super) pattern: Pattern,
    pub(super) values: Values,
}

#[derive(Debug, Clone)]
pub(super) enum Values {
    Floats(Vec<Complex<f64>>),
    Integers(Vec<BigInt>),
}

impl Matrix {
    /// A real matrix. If every entry is whole and at most 2^53 in size, it is a matrix of integers.
    ///
    /// # Errors
    /// If an entry is not finite, or there are too many.
    pub fn real<'a, T: Real>(matrix: impl Into<View<'a, T>>) -> Result<Self, Error> {
        let matrix = matrix.into();
        Self::from_rows(matrix.nrows(), matrix.ncols(), &|row, re, _| matrix.copy_row(row, re))
    }

    /// A complex matrix, from its two parts.
    ///
    /// # Errors
    /// As [`real`](Self::real), or if the parts differ in shape.
    pub fn complex<'a, T: Real>(
        real: impl Into<View<'a, T>>,
        imaginary: impl Into<View<'a, T>>,
    ) -> Result<Self, Error> {
        let parts = [real.into(), imaginary.into()];
        let [real, imaginary] = parts.map(|part| (part.nrows(), part.ncols()));
        if real != imaginary {
            return Err(Error::PartsDiffer { real, imaginary });
        }
        Self::from_rows(real.0, real.1, &|row, re, im| {
            parts[0].copy_row(row, re);
            parts[1].copy_row(row, im);
        })
    }

    /// A matrix of integers of any size, given row after row.
    ///
    /// # Errors
    /// If the entries do not fill the shape.
    pub fn integer(
        rows: usize,
        columns: usize,
        entries: impl IntoIterator<Item: Into<BigInt>>,
    ) -> Result<Self, Error> {
        check_size(rows.max(columns))?;
        Self::from_integers(rows, columns, entries.into_iter().map(Into::into).collect())
    }

    fn from_integers(rows: usize, columns: usize, mut values: Vec<BigInt>) -> Result<Self, Error> {
        if rows.checked_mul(columns) != Some(values.len()) {
            let len = values.len();
            return Err(linalg_core::Error::BufferLength { len, rows, columns }.into());
        }
        let mut pattern = Pattern::new(columns, values.len());
        for i in 0..rows {
            pattern.columns.extend((0..columns).filter(|j| values[i * columns + j].bits() > 0));
            pattern.end_row();
        }
        values.retain(|value| value.bits() > 0);
        Ok(Self { pattern, values: Values::Integers(values) })
    }

    /// A real or complex matrix from (row, column, value), in any order. Other entries are zero.
    ///
    /// # Errors
    /// If an entry is outside the shape, repeated or not finite.
    pub fn sparse(
        rows: usize,
        columns: usize,
        entries: impl IntoIterator<Item = (usize, usize, impl Into<Complex<f64>>)>,
    ) -> Result<Self, Error> {
        check_size(rows.max(columns))?;
        let entries = entries.into_iter().map(|(i, j, x)| ((i, j), x.into()));
        Self::from_entries(rows, columns, entries.collect())
    }

    fn from_entries(
        rows: usize,
        columns: usize,
        mut entries: Vec<((usize, usize), Complex<f64>)>,
    ) -> Result<Self, Error> {
        entries.sort_by_key(|entry| entry.0);
        let repeated = entries.windows(2).find(|pair| pair[0].0 == pair[1].0).map(|pair| &pair[0]);
        let outside = entries.iter().find(|((i, j), _)| *i >= rows || *j >= columns);
        if let Some(&((row, column), _)) = repeated.or(outside) {
            return Err(Error::Entry { row, column });
        }
        let (mut pattern, mut values) = (Pattern::new(columns, entries.len()), Vec::new());
        let mut entries = entries.into_iter().peekable();
        for row in 0..rows {
            while let Some(((_, column), value)) = entries.next_if(|((i, _), _)| *i == row) {
                push(&mut pattern, &mut values, column, value)?;
            }
            pattern.end_row();
        }
        Ok(Self { pattern, values: Values::Floats(values) })
    }

    fn from_rows(rows: usize, columns: usize, read: ReadRow<'_>) -> Result<Self, Error> {
        let room = rows.saturating_mul(columns).min(1 << 12);
        let (mut pattern, mut values) = (Pattern::new(columns, room), Vec::with_capacity(room));
        let mut parts = vec![0.0; 2 * columns];
        let (re, im) = parts.split_at_mut(columns);
        for row in 0..rows {
            check_size(values.len())?;
            read(row, re, im);
            let entries = re.iter().zip(&*im).map(|(&re, &im)| Complex::new(re, im));
            let is_kept = |x: Complex<f64>| {
                let size = x.re.abs() + x.im.abs();
                (size > 0.0) & (size < f64::INFINITY)
            };
            if entries.clone().fold(true, |all, x| all & is_kept(x)) {
                pattern.columns.extend(0..columns);
                values.extend(entries);
            } else {
                for (column, value) in entries.enumerate() {
                    push(&mut pattern, &mut values, column, value)?;
                }
            }
            pattern.end_row();
        }
        Ok(Self { pattern, values: Values::Floats(values) })
    }

    /// The numbers of rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        (self.pattern.nrows(), self.pattern.ncols)
    }

    pub(super) fn is_whole(&self) -> bool {
        let is_whole = |x: &Complex<f64>| {
            x.im == 0.0 && x.re.abs() <= LARGEST_WHOLE && x.re as i64 as f64 == x.re
        };
        match &self.values {
            Values::Floats(values) => values.iter().all(is_whole),
            Values::Integers(_) => true,
        }
    }

    pub(super) fn require_non_negative(&self) -> Result<(), Error> {
        let is_other = |at: usize| match &self.values {
            Values::Floats(values) => values[at].re < 0.0 || values[at].im != 0.0,
            Values::Integers(values) => values[at].sign() == Sign::Minus,
        };
        let fault = self.pattern.entries().find(|entry| is_other(entry.0));
        fault.map_or(Ok(()), |(_, row, column)| Err(Error::Negative { row, column }))
    }

    /// The logarithm of each entry's modulus.
    pub(super) fn logs(&self) -> Vec<f64> {
        let log = |&x: &Complex<f64>| match modulus(x) {
            f64::INFINITY => Wide::new(x, 0).log_abs(),
            size => size.ln(),
        };
        match &self.values {
            Values::Floats(values) => values.iter().map(log).collect(),
            Values::Integers(values) => {
                values.iter().map(|x| Wide::from_integers(x, &BigInt::ZERO, 0).log_abs()).collect()
            }
        }
    }

    /// A matrix with this `pattern`, whose values come from the positions `sources`.
    pub(super) fn gather(&self, pattern: Pattern, sources: &[usize]) -> Self {
        fn pick<T: Clone>(values: &[T], sources: &[usize]) -> Vec<T> {
            sources.iter().map(|&at| values[at].clone()).collect()
        }
        let values = match &self.values {
            Values::Floats(values) => Values::Floats(pick(values, sources)),
            Values::Integers(values) => Values::Integers(pick(values, sources)),
        };
        Self { pattern, values }
    }
}

/// The methods keep about ten words for each entry.
pub(super) fn check_size(entries: usize) -> Result<(), Error> {
    Ok(check_memory(entries, 10, "use a smaller, sparser or more nearly square matrix")?)
}

#[inline]
fn push(
    pattern: &mut Pattern,
    values: &mut Vec<Complex<f64>>,
    column: usize,
    value: Complex<f64>,
) -> Result<(), Error> {
    if let Some(value) = [value.re, value.im].into_iter().find(|part| !part.is_finite()) {
        return Err(linalg_core::Error::NotFinite { row: pattern.nrows(), column, value }.into());
    }
    if value.re != 0.0 || value.im != 0.0 {
        pattern.columns.push(column);
        values.push(value);
    }
    Ok(())
}
