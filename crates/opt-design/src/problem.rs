//! Candidates and earlier knowledge, checked and whitened.

use linalg_core::checks::{
    check_length, check_memory, check_non_negative, check_setting, check_some,
};
use linalg_core::dense::{SymmetricEigen, cross_product, multiply};
use linalg_core::{Progress, RowMatrix, View, simd};

use crate::objective::{Frame, Objective};
use crate::orthonormal::orthonormalize;
use crate::vectors::highest;
use crate::{CoreError, Criterion, Error};

/// The relative error that a prior's symmetry and eigenvalues may have.
const PRIOR_NOISE: f64 = 1e-9;
pub(crate) const MAX_TERMS: usize = 2000;

/// What is known before any new run.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Known<'a> {
    pub(crate) fixed: Option<View<'a, f64>>,
    pub(crate) prior: Option<View<'a, f64>>,
    pub(crate) ridge: f64,
}

/// A design problem in coordinates where a typical design has about the identity for information.
#[derive(Debug, Clone)]
pub(crate) struct Problem {
    pub(crate) rows: RowMatrix,
    /// The most weight that each row may take: 0, 1 or infinity.
    pub(crate) caps: Vec<f64>,
    /// Rows that hold what is known, and the information in them.
    pub(crate) known: RowMatrix,
    pub(crate) base: RowMatrix,
    pub(crate) objective: Objective,
}

impl Known<'_> {
    /// Rows whose outer products sum to the known information.
    pub(crate) fn rows(&self, terms: usize) -> Result<RowMatrix, Error> {
        check_non_negative("prior precision", self.ridge)?;
        let mut rows: Vec<Vec<f64>> = Vec::new();
        if let Some(fixed) = self.fixed.filter(|fixed| fixed.nrows() > 0) {
            check_width("columns in the fixed runs", fixed, terms)?;
            rows.extend((0..fixed.nrows()).map(|i| (0..terms).map(|a| fixed[(i, a)]).collect()));
        }
        if let Some(prior) = self.prior {
            check_width("columns in the prior", prior, terms)?;
            rows.extend(square_root(prior)?);
        }
        if self.ridge > 0.0 {
            let axis = |a| (0..terms).map(|b| f64::from(a == b) * self.ridge.sqrt()).collect();
            rows.extend((0..terms).map(axis));
        }
        Ok(RowMatrix::from_fn(rows.len(), terms, |row, column| rows[row][column]))
    }
}

pub(crate) fn check_width(
    what: &'static str,
    matrix: View<'_, f64>,
    expected: usize,
) -> Result<(), Error> {
    check_length(what, matrix.ncols(), expected)?;
    matrix.largest_magnitude()?;
    Ok(())
}

/// Rows whose outer products sum to a positive semi-definite matrix, in any units.
fn square_root(matrix: View<'_, f64>) -> Result<Vec<Vec<f64>>, Error> {
    let order = matrix.order()?;
    let unit = |a| Some(matrix[(a, a)].abs().sqrt()).filter(|&unit| unit > 0.0).unwrap_or(1.0);
    let scaled = RowMatrix::from_fn(order, order, |a, b| matrix[(a, b)] / unit(a) / unit(b));
    for (row, column) in (0..order).flat_map(|a| (0..a).map(move |b| (a, b))) {
        if (scaled[(row, column)] - scaled[(column, row)]).abs() > PRIOR_NOISE {
            let (value, mirrored) = (matrix[(row, column)], matrix[(column, row)]);
            return Err(linalg_core::Error::NotSymmetric { row, column, value, mirrored }.into());
        }
    }
    let SymmetricEigen { values, vectors } = SymmetricEigen::new(scaled.view())?;
    if let Some(&least) = values.last() {
        let name = "least eigenvalue of the prior, scaled to a unit diagonal,";
        check_setting(name, least, "at least 0", least >= -PRIOR_NOISE * values[0])?;
    }
    let noise = values[0] * order as f64 * f64::EPSILON;
    let row = |k: usize| (0..order).map(|a| values[k].sqrt() * vectors[(k, a)] * unit(a)).collect();
    Ok((0..order).filter(|&k| values[k] > noise).map(row).collect())
}

impl Problem {
    /// The problem of `runs` new runs, with repeats.
    pub(crate) fn new(
        candidates: View<'_, f64>,
        criterion: Criterion,
        known: &Known<'_>,
        runs: usize,
        progress: Progress<'_>,
    ) -> Result<Self, Error> {
        let (count, terms) = (candidates.nrows(), candidates.ncols());
        check_some("candidates", count)?;
        check_some("terms in the model", terms)?;
        check_terms(terms)?;
        check_memory(count, 2 * terms, "use fewer candidates or terms")?;
        candidates.largest_magnitude()?;
        let known = known.rows(terms)?;
        let weight = (runs as f64 / count as f64).sqrt();
        let mut columns = RowMatrix::zeros(terms, count + known.nrows());
        for row in 0..count {
            (0..terms).for_each(|a| columns[(a, row)] = weight * candidates[(row, a)]);
        }
        for row in 0..known.nrows() {
            (0..terms).for_each(|a| columns[(a, count + row)] = known[(row, a)]);
        }
        let (transform, log_scale, log_det_offset) = orthonormalize(&mut columns, progress)?;
        let rows = RowMatrix::from_fn(count, terms, |row, a| columns[(a, row)] / weight);
        let known = RowMatrix::from_fn(known.nrows(), terms, |row, a| columns[(a, count + row)]);
        let objective = if criterion == Criterion::I {
            let used = columns.view().columns(0..count);
            let root = square_root(multiply(used, used.transpose()).view())?;
            let entry = |a: usize, k: usize| root.get(k).map_or(0.0, |row| row[a]);
            let target = RowMatrix::from_fn(terms, terms, entry);
            Objective { log_scale: -(runs as f64).ln(), ..Objective::new(criterion, target)? }
        } else {
            Objective { log_scale, ..Objective::new(criterion, transform)? }
        };
        Ok(Self {
            rows,
            caps: vec![f64::INFINITY; count],
            base: multiply(known.view().transpose(), known.view()),
            known,
            objective: Objective { log_det_offset, ..objective },
        })
    }

    pub(crate) fn terms(&self) -> usize {
        self.rows.ncols()
    }

    pub(crate) fn gather(&self, indices: &[usize]) -> RowMatrix {
        let mut rows = RowMatrix::zeros(indices.len(), self.terms());
        for (row, &index) in indices.iter().enumerate() {
            rows.row_mut(row).copy_from_slice(self.rows.row(index));
        }
        rows
    }

    /// The information in what is known and in the rows `indices`, each with its `weight`.
    pub(crate) fn information(
        &self,
        indices: &[usize],
        weight: impl Fn(usize) -> f64 + Sync,
    ) -> RowMatrix {
        let mut sum = cross_product(indices.len(), self.terms(), &|range| {
            let mut rows = self.gather(&indices[range.clone()]);
            for (row, &index) in indices[range].iter().enumerate() {
                simd::scale(rows.row_mut(row), weight(index).sqrt());
            }
            rows
        });
        simd::add_scaled(sum.as_mut_slice(), 1.0, self.base.as_slice());
        sum
    }

    pub(crate) fn frame(&self, design: &[usize]) -> Option<Frame> {
        self.objective.frame(&self.information(design, |_| 1.0))
    }

    pub(crate) fn loss(&self, design: &[usize]) -> f64 {
        self.frame(design).map_or(f64::INFINITY, |frame| frame.loss)
    }

    /// The most that the `sensitivities` can sum to over `runs` runs.
    pub(crate) fn ceiling(&self, sensitivities: &[f64], runs: usize) -> f64 {
        if self.caps[0].is_infinite() {
            return runs as f64 * sensitivities.iter().copied().fold(0.0, f64::max);
        }
        let open = (0..self.caps.len()).filter(|&index| self.caps[index] > 0.0).collect();
        highest(open, runs, sensitivities).iter().map(|&index| sensitivities[index]).sum()
    }
}

pub(crate) fn check_terms(terms: usize) -> Result<(), CoreError> {
    check_setting("number of the model's terms", terms as f64, "at most 2000", terms <= MAX_TERMS)
}
