use std::sync::{Arc, OnceLock};

use linalg_core::checks::check_memory;
use linalg_core::{Gram, PivotedCholesky, Precision, Progress, Residual, RowMatrix, View, dense};

use super::Factorized;
use crate::spectrum::{Need, Route, Spectrum};
use crate::{Error, Kernel};

/// How far, in logs, a diagonal entry may lie from the unit, so that sums of them stay in range.
const LOG_RANGE: f64 = 670.0;

/// The kernel L of the items that remain once some are given, in a unit that keeps it in range.
///
/// It is the Schur complement of the given items in `exp(log_unit) D C D`, where C holds the
/// similarities and D the `scales`.
#[derive(Debug)]
pub(crate) struct Likelihood<'a> {
    pub(crate) kernel: Kernel<'a>,
    pub(crate) given: Vec<usize>,
    /// The items that can still be drawn, and the share of their variance that is left.
    pub(crate) open: Vec<Residual>,
    /// Zero for the items that are not open.
    pub(crate) scales: Vec<f64>,
    pub(crate) log_unit: f64,
    quick_spectrum: OnceLock<Arc<Spectrum<'a>>>,
    graded_spectrum: OnceLock<Arc<Spectrum<'a>>>,
}

impl<'a> Likelihood<'a> {
    pub(super) fn new(kernel: Kernel<'a>, given: Vec<usize>) -> Result<Self, Error> {
        let log_diagonal = kernel.log_diagonal();
        let has_weight = |item: usize| log_diagonal[item] > f64::NEG_INFINITY;
        let mut open: Vec<Residual> =
            (0..kernel.items()).filter(|&item| has_weight(item)).map(Residual::new).collect();
        if !given.is_empty() {
            let mut cholesky = PivotedCholesky::new(&kernel.gram, Precision::Double);
            if let Some(&item) =
                given.iter().find(|&&item| !has_weight(item) || cholesky.push(item).is_none())
            {
                return Err(Error::ImpossibleCondition(item));
            }
            cholesky.refresh(&mut open);
            kernel.audit(&given, &open)?;
            open.retain(|residual| residual.value() > cholesky.tolerance());
        }

        let logs = open.iter().map(|residual| log_diagonal[residual.item()]);
        let (lowest, highest) =
            logs.fold((f64::MAX, f64::MIN), |(low, high), log| (log.min(low), log.max(high)));
        let log_unit =
            if open.is_empty() { 0.0 } else { lowest.midpoint(highest).max(highest - LOG_RANGE) };
        open.retain(|residual| log_diagonal[residual.item()] - log_unit >= -LOG_RANGE);
        let mut scales = vec![0.0; kernel.items()];
        for item in open.iter().map(|residual| residual.item()) {
            scales[item] = ((log_diagonal[item] - log_unit) / 2.0).exp();
        }
        Ok(Self {
            kernel,
            given,
            open,
            scales,
            log_unit,
            quick_spectrum: OnceLock::new(),
            graded_spectrum: OnceLock::new(),
        })
    }

    pub(crate) fn gram(&self) -> &Gram<'a> {
        &self.kernel.gram
    }

    /// A factorisation whose pivots are the given items.
    pub(crate) fn conditioned(&self) -> PivotedCholesky<'_> {
        let mut cholesky = PivotedCholesky::new(self.gram(), Precision::Double);
        self.given.iter().for_each(|&item| _ = cholesky.push(item));
        cholesky
    }

    /// The diagonal of L, in the unit.
    pub(super) fn variances(&self) -> Vec<f64> {
        let mut variances = vec![0.0; self.scales.len()];
        self.open.iter().for_each(|residual| variances[residual.item()] = self.variance(*residual));
        variances
    }

    pub(crate) fn variance(&self, residual: Residual) -> f64 {
        self.scales[residual.item()].powi(2) * residual.value()
    }

    /// `ln det L_S`.
    pub(super) fn log_determinant(&self, set: &[usize]) -> f64 {
        let mut cholesky = self.conditioned();
        set.iter()
            .map(|&item| self.kernel.log_diagonal()[item] + cholesky.push(item).unwrap_or(0.0).ln())
            .sum()
    }

    /// The lower triangle of the conditioned similarities among `items`, with row and column i
    /// multiplied by `scales[i]`.
    pub(crate) fn submatrix(&self, items: &[usize], scales: &[f64]) -> RowMatrix {
        let given = self.given.len();
        let mut matrix = self
            .gram()
            .lower_triangle(&[&self.given, items].concat(), &[&vec![1.0; given], scales].concat());
        if given == 0 {
            return matrix;
        }
        dense::eliminate(&mut matrix, given, Progress::default(), &mut |_, pivot| {
            given_pivot(pivot)
        })
        .expect("nothing can cancel it");
        trailing_triangle(matrix.view(), given)
    }

    /// The open items, and the lower triangle of their L, in the unit and times `factor`.
    pub(crate) fn matrix(
        &self,
        factor: f64,
        progress: Progress<'_>,
    ) -> Result<(Vec<usize>, RowMatrix), Error> {
        let items: Vec<usize> = self.open.iter().map(|residual| residual.item()).collect();
        check_memory(
            items.len(),
            items.len(),
            "use fewer items, a smoother kernel or explicit features",
        )?;
        self.kernel.check_among(&items, progress)?;
        let scales: Vec<f64> =
            items.iter().map(|&item| self.scales[item] * factor.sqrt()).collect();
        let matrix = self.submatrix(&items, &scales);
        Ok((items, matrix))
    }

    /// Whether the identity in `I + factor * L` stands clear of the rounding in L.
    pub(crate) fn keeps_identity(&self, factor: f64) -> bool {
        let trace = factor * self.scales.iter().map(|scale| scale * scale).sum::<f64>();
        trace * f64::EPSILON < 1e-7 && trace * self.gram().rounding(Precision::Double) < 1e-2
    }

    /// I + L factorised, if the kernel is dense and that is safe: a fortieth of the cost of a spectrum.
    pub(super) fn factorized(
        &self,
        log_scale: f64,
        progress: Progress<'_>,
    ) -> Result<Option<Factorized>, Error> {
        let factor = (self.log_unit + log_scale).exp();
        if !(self.gram().is_dense() && self.keeps_identity(factor)) {
            return Ok(None);
        }
        let (items, matrix) = self.matrix(factor, progress)?;
        Factorized::new(items, matrix, progress)
    }

    /// The spectrum by the quick route if that resolves the eigenvalues needed, and otherwise by
    /// the one that keeps small eigenvalues accurate.
    pub(super) fn spectrum(
        &self,
        need: Need,
        route: Route,
        progress: Progress<'_>,
    ) -> Result<Arc<Spectrum<'a>>, Error> {
        let quick = match route {
            Route::Best => cached(&self.quick_spectrum, || Spectrum::quick(self, route, progress))?,
            _ => Arc::new(Spectrum::quick(self, route, progress)?),
        };
        if quick.resolves(need) {
            Ok(quick)
        } else {
            cached(&self.graded_spectrum, || Spectrum::graded(self, progress))
        }
    }
}

pub(super) fn cached<T>(
    cell: &OnceLock<Arc<T>>,
    make: impl FnOnce() -> Result<T, Error>,
) -> Result<Arc<T>, Error> {
    if let Some(value) = cell.get() {
        return Ok(Arc::clone(value));
    }
    let value = Arc::new(make()?);
    Ok(Arc::clone(cell.get_or_init(|| value)))
}

/// The pivot that conditions on an item being in the set. One that rounding has wiped out
/// conditions on nothing.
pub(crate) fn given_pivot(pivot: f64) -> f64 {
    if pivot >= f64::MIN_POSITIVE { pivot } else { f64::INFINITY }
}

/// A copy of the lower triangle from row and column `start` on.
pub(crate) fn trailing_triangle(matrix: View<'_, f64>, start: usize) -> RowMatrix {
    let order = matrix.nrows() - start;
    let corner = matrix.rows(start..start + order).columns(start..start + order);
    let mut triangle = RowMatrix::zeros(order, order);
    triangle.for_each_block(64, 16 * order * order, |first, block| {
        for (row, out) in (first..).zip(block.chunks_exact_mut(order)) {
            corner.copy_row(row, &mut out[..=row]);
        }
    });
    triangle
}
