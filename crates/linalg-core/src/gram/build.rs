//! The constructors, which validate their input in one pass.

use std::sync::OnceLock;

use super::symmetry::check_pairs;
use super::table::Table;
use super::{Gram, NEGATIVE_TOLERANCE, Source, widen};
use crate::real::unit_scale;
use crate::{AnyView, Error, Real, RowMatrix, View, simd, with_view};

impl<'a> Gram<'a> {
    /// The inner products of the rows of `features`.
    ///
    /// # Errors
    /// [`Error::NotFinite`].
    pub fn linear<T: Real>(features: View<'a, T>) -> Result<Self, Error> {
        Self::of_features(Table::new(features), true)
    }

    /// The cosines between the rows of `features`. A row of zeros has a zero diagonal.
    ///
    /// # Errors
    /// [`Error::NotFinite`].
    pub fn cosine<T: Real>(features: View<'a, T>) -> Result<Self, Error> {
        Self::of_features(Table::new(features), false)
    }

    /// `exp(-|x - y|² / (2 bandwidth²))` between the rows of `points`.
    ///
    /// # Errors
    /// [`Error::NotFinite`] or [`Error::Bandwidth`].
    pub fn rbf<T: Real>(points: View<'a, T>, bandwidth: f64) -> Result<Self, Error> {
        Self::of_points(Table::new(points), bandwidth)
    }

    /// A symmetric matrix that is given whole. If its entries show that they were rounded, to
    /// `f32` or to a number of digits, the tolerances allow for that.
    ///
    /// # Errors
    /// [`Error::NotSquare`], [`Error::NotFinite`], [`Error::NotSymmetric`], or
    /// [`Error::Indefinite`] if a pair of items shows it. Larger sets are not examined.
    pub fn dense<T: Real>(matrix: View<'a, T>) -> Result<Self, Error> {
        matrix.order()?;
        Self::of_entries(Table::new(matrix))
    }

    /// As [`Self::dense`], taking over the matrix.
    ///
    /// # Errors
    /// As for [`Self::dense`].
    pub fn owned(matrix: RowMatrix) -> Result<Self, Error> {
        matrix.view().order()?;
        Self::of_entries(Table::Owned(matrix))
    }

    /// The matrix whose entries are `entry(i, j)`, which is called only with `i >= j`.
    ///
    /// # Errors
    /// [`Error::NotFinite`] or [`Error::Indefinite`] for a diagonal entry; the others are not
    /// examined.
    pub fn from_fn(
        items: usize,
        entry: impl Fn(usize, usize) -> f64 + Send + Sync + 'a,
    ) -> Result<Self, Error> {
        check_count(items)?;
        let diagonal: Vec<f64> = (0..items).map(|item| entry(item, item)).collect();
        Self::with_diagonal(Source::Function(Box::new(entry)), &diagonal, f64::EPSILON)
    }

    fn of_features(table: Table<'a>, keeps_lengths: bool) -> Result<Self, Error> {
        check_count(table.view().nrows())?;
        let mut table = table.by_rows();
        let epsilon = table.view().epsilon();
        let mut squares = with_view!(table.view(), view => simd::squared_row_norms(view));
        let scales = row_scales(&table, &squares)?;
        if let Some(scales) = &scales {
            table = table.rescaled(|row| scales[row]);
            squares = with_view!(table.view(), view => simd::squared_row_norms(view));
        }
        let log_diagonal = if keeps_lengths {
            let log_scale = |row: usize| scales.as_ref().map_or(0.0, |scales| scales[row].ln());
            squares
                .iter()
                .enumerate()
                .map(|(row, square)| square.ln() - 2.0 * log_scale(row))
                .collect()
        } else {
            squares
                .iter()
                .map(|&square| if square > 0.0 { 0.0 } else { f64::NEG_INFINITY })
                .collect()
        };
        simd::vectorized(
            #[inline(always)]
            || squares.iter_mut().for_each(|square| *square = normalizer(*square)),
        );
        Ok(Self {
            source: Source::Features(table),
            log_diagonal,
            precise_normalizers: OnceLock::new(),
            normalizers: squares,
            epsilon,
        })
    }

    fn of_points(points: Table<'a>, bandwidth: f64) -> Result<Self, Error> {
        check_count(points.view().nrows())?;
        let mut points = points.by_rows();
        check_finite(&points)?;
        if !(bandwidth > 0.0 && bandwidth.is_finite()) {
            return Err(Error::Bandwidth(bandwidth));
        }
        let mut width = bandwidth;
        if !(1e-100..1e100).contains(&bandwidth) {
            let scale = unit_scale(bandwidth);
            points = points.rescaled(|_| scale);
            width *= scale;
            check_finite(&points).map_err(|_| Error::Bandwidth(bandwidth))?;
        }
        Ok(Self {
            log_diagonal: vec![0.0; points.view().nrows()],
            precise_normalizers: OnceLock::new(),
            normalizers: Vec::new(),
            source: Source::Rbf { points, exponent: -0.5 / (width * width) },
            epsilon: f64::EPSILON,
        })
    }

    fn of_entries(table: Table<'a>) -> Result<Self, Error> {
        let diagonal: Vec<f64> = with_view!(table.view(), view => (0..view.nrows()).map(|item| widen(view[(item, item)])).collect());
        check_diagonal(&diagonal)?;
        let epsilon = with_view!(table.view(), view => check_pairs(view, &diagonal))?;
        let table = match table {
            Table::Borrowed(any) => with_view!(any, view => Table::new(view.symmetric_by_rows())),
            owned => owned,
        };
        Self::with_diagonal(Source::Dense(table), &diagonal, epsilon)
    }

    fn with_diagonal(source: Source<'a>, diagonal: &[f64], epsilon: f64) -> Result<Self, Error> {
        check_diagonal(diagonal)?;
        Ok(Self {
            source,
            log_diagonal: diagonal.iter().map(|value| value.max(0.0).ln()).collect(),
            precise_normalizers: OnceLock::new(),
            normalizers: diagonal.iter().map(|&value| normalizer(value)).collect(),
            epsilon,
        })
    }
}

#[inline(always)]
pub(super) fn normalizer(variance: f64) -> f64 {
    if variance > 0.0 { variance.sqrt().recip() } else { 0.0 }
}

fn check_count(items: usize) -> Result<(), Error> {
    u32::try_from(items).map(drop).map_err(|_| Error::TooManyItems(items))
}

fn check_diagonal(diagonal: &[f64]) -> Result<(), Error> {
    if let Some(row) = diagonal.iter().position(|value| !value.is_finite()) {
        return Err(Error::NotFinite { row, column: row, value: diagonal[row] });
    }
    let (lowest, highest) =
        diagonal.iter().fold((0.0, 0.0), |(low, high), value| (value.min(low), value.max(high)));
    if lowest < -NEGATIVE_TOLERANCE * highest {
        return Err(Error::Indefinite { eigenvalue: lowest });
    }
    Ok(())
}

fn check_finite(table: &Table<'_>) -> Result<(), Error> {
    row_scales(table, &with_view!(table.view(), view => simd::squared_row_norms(view))).map(drop)
}

/// The power of two that each row needs, if some row is so large or small that products with it
/// would leave the range of its type. Only rows whose squared length is suspect are read again.
fn row_scales(table: &Table<'_>, squares: &[f64]) -> Result<Option<Vec<f64>>, Error> {
    let safe = if matches!(table.view(), AnyView::Single(_)) { 1e-24..1e24 } else { 1e-150..1e150 };
    let mut scales = None;
    for (row, _) in squares.iter().enumerate().filter(|(_, square)| !safe.contains(*square)) {
        let largest = table.view().rows(row..row + 1).largest_magnitude();
        let largest = largest.map_err(|error| match error {
            Error::NotFinite { column, value, .. } => Error::NotFinite { row, column, value },
            other => other,
        })?;
        if largest > 0.0 {
            scales.get_or_insert_with(|| vec![1.0; squares.len()])[row] = unit_scale(largest);
        }
    }
    Ok(scales)
}
