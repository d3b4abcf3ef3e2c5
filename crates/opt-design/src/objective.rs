//! A criterion's value and gradient at one information matrix.

use linalg_core::checks::check_setting;
use linalg_core::dense::{Cholesky, SymmetricEigen, multiply, multiply_add, orthogonalize_rows};
use linalg_core::{RowMatrix, View, parallel, simd};

use crate::vectors::add_squares;
use crate::{Criterion, Error, Quality};

/// Eigenvalues spread more widely than this are found by Jacobi rotations, which keep the small ones.
const EIGEN_SPREAD: f64 = 1e-6;
/// A squared Cholesky pivot below this share of its diagonal entry is rounding noise.
const SINGULAR: f64 = 1e-13;
const BLOCK_ROWS: usize = 1024;

/// A criterion in working coordinates, where the covariance that it judges is Tᵀ M⁻¹ T.
#[derive(Debug, Clone)]
pub(crate) struct Objective {
    pub(crate) criterion: Criterion,
    /// T, divided by exp(`log_scale` / 2).
    pub(crate) target: RowMatrix,
    pub(crate) log_scale: f64,
    /// What log det M gains in the user's coordinates.
    pub(crate) log_det_offset: f64,
    /// E is not smooth, so searches follow the norm of this order of the variances.
    pub(crate) sharpness: f64,
}

/// An [`Objective`] near one matrix M.
pub(crate) struct Frame {
    /// R, with R M Rᵀ = 1. For E and ESP its rows follow the covariance's eigenvectors.
    pub(crate) whitener: RowMatrix,
    /// K: weight on a row z lowers the smooth loss at the rate |Kz|², its sensitivity.
    pub(crate) gradient_root: RowMatrix,
    /// For E and ESP, the covariance's eigenvalues over the largest.
    pub(crate) variances: Vec<f64>,
    /// For E and ESP, each eigenvalue's share of the gradient.
    pub(crate) shares: Vec<f64>,
    pub(crate) log_det: f64,
    pub(crate) loss: f64,
    /// The loss that searches follow, which differs only for E.
    pub(crate) smooth: f64,
    /// By concavity, every matrix N has a loss of at least `dual` - log tr(K N Kᵀ).
    pub(crate) dual: f64,
}

impl Objective {
    /// The objective for a target T in the user's own coordinates.
    pub(crate) fn new(criterion: Criterion, target: RowMatrix) -> Result<Self, Error> {
        if let Criterion::Esp(order) = criterion {
            let (requirement, allowed) =
                ("from 1 to the number of the model's terms", 1..=target.nrows());
            check_setting("ESP order", order as f64, requirement, allowed.contains(&order))?;
        }
        let criterion = match criterion {
            Criterion::Esp(order) if order == target.nrows() => Criterion::D,
            Criterion::Esp(1) => Criterion::A,
            other => other,
        };
        Ok(Self { criterion, target, log_scale: 0.0, log_det_offset: 0.0, sharpness: 4.0 })
    }

    /// Whether the loss needs eigenvalues, so that no update formula tracks it.
    pub(crate) fn is_spectral(&self) -> bool {
        matches!(self.criterion, Criterion::E | Criterion::Esp(_))
    }

    /// The criterion with update formulas that is most like this one.
    pub(crate) fn stand_in(&self) -> Self {
        let criterion = match self.criterion {
            Criterion::Esp(order) if 2 * order > self.target.nrows() => Criterion::D,
            Criterion::Esp(_) | Criterion::E => Criterion::A,
            other => other,
        };
        Self { criterion, ..self.clone() }
    }

    /// `None` if `information` is singular.
    pub(crate) fn frame(&self, information: &RowMatrix) -> Option<Frame> {
        let terms = information.nrows();
        let factor = Cholesky::new(information.view())?;
        if (0..terms).any(|a| factor.lower()[(a, a)].powi(2) < SINGULAR * information[(a, a)]) {
            return None;
        }
        let log_det = factor.log_det() + self.log_det_offset;
        let whitener = factor.inverse_lower();
        let root = || multiply(self.target.view().transpose(), whitener.view().transpose());
        let (mut gradient_root, total, loss) = match self.criterion {
            Criterion::D => (whitener.clone(), terms as f64, -log_det / terms as f64),
            Criterion::A | Criterion::I => {
                let root = root();
                let trace = simd::dot(root.as_slice(), root.as_slice());
                (multiply(root.view(), whitener.view()), trace, self.log_scale + trace.ln())
            }
            Criterion::E | Criterion::Esp(_) => return self.spectral(root(), &whitener, log_det),
        };
        simd::scale(gradient_root.as_mut_slice(), total.sqrt().recip());
        let (variances, shares, smooth, dual) = (Vec::new(), Vec::new(), loss, loss);
        let frame =
            Frame { whitener, gradient_root, variances, shares, log_det, loss, smooth, dual };
        loss.is_finite().then_some(frame)
    }

    fn spectral(&self, root: RowMatrix, whitener: &RowMatrix, log_det: f64) -> Option<Frame> {
        let (largest, variances, vectors) = spectrum(root, self.criterion)?;
        let top = self.log_scale + largest.ln();
        let (loss, smooth, dual, shares) = if let Criterion::Esp(order) = self.criterion {
            let (excess, shares) = elementary(&variances, order);
            (top + excess, top + excess, top + excess, shares)
        } else {
            let (below, above, shares) = soft_maximum(&variances, self.sharpness);
            (top, top + above, top + below, shares)
        };
        let whitener = multiply(vectors.view(), whitener.view());
        let mut gradient_root = whitener.clone();
        for (row, share) in shares.iter().enumerate() {
            simd::scale(gradient_root.row_mut(row), share.sqrt());
        }
        let frame =
            Frame { whitener, gradient_root, variances, shares, log_det, loss, smooth, dual };
        loss.is_finite().then_some(frame)
    }
}

impl Frame {
    pub(crate) fn sensitivities(&self, rows: View<'_, f64>) -> Vec<f64> {
        squared_images(&self.gradient_root, rows)
    }

    /// A loss that no design beats, if the sensitivities of its new runs sum to at most `ceiling`.
    pub(crate) fn bound(&self, base: &RowMatrix, ceiling: f64) -> f64 {
        let image = multiply(self.gradient_root.view(), base.view());
        self.dual - (simd::dot(image.as_slice(), self.gradient_root.as_slice()) + ceiling).ln()
    }

    pub(crate) fn quality(&self, bound: f64) -> Quality {
        Quality::new(self.log_det, self.loss, bound)
    }
}

/// |Kz|² for each row z.
pub(crate) fn squared_images(map: &RowMatrix, rows: View<'_, f64>) -> Vec<f64> {
    let mut squares = vec![0.0; rows.nrows()];
    let work = rows.nrows() * map.as_slice().len() / 8;
    parallel::for_each_chunk(&mut squares, BLOCK_ROWS, work, |first, squares| {
        let mut images = RowMatrix::zeros(map.nrows(), squares.len());
        let block = rows.rows(first..first + squares.len()).transpose();
        multiply_add(images.as_mut_slice(), squares.len(), 1.0, map.view(), block);
        add_squares(squares, images.as_slice(), squares.len());
    });
    squares
}

/// The largest eigenvalue of GᵀG, every eigenvalue over it, and the eigenvectors as rows.
fn spectrum(root: RowMatrix, criterion: Criterion) -> Option<(f64, Vec<f64>, RowMatrix)> {
    let SymmetricEigen { mut values, mut vectors } =
        SymmetricEigen::new(multiply(root.view().transpose(), root.view()).view()).ok()?;
    if criterion != Criterion::E && *values.last()? < EIGEN_SPREAD * values[0] {
        (values, vectors) = orthogonalize_rows(root);
        values.iter_mut().for_each(|value| *value *= *value);
    }
    let relative = values.iter().map(|value| (value / values[0]).max(f64::MIN_POSITIVE));
    Some((values[0], relative.collect(), vectors))
}

/// For values whose largest is 1: the logarithms of a mean just below 1 and of the norm just
/// above it, and each value's share of that norm.
fn soft_maximum(values: &[f64], order: f64) -> (f64, f64, Vec<f64>) {
    let mut shares: Vec<f64> = values.iter().map(|value| value.powf(order)).collect();
    let total: f64 = shares.iter().sum();
    simd::scale(&mut shares, total.recip());
    (simd::dot(&shares, values).ln(), total.ln() / order, shares)
}

/// log e(values) / `order`, and each value's share of it. Prefix and suffix tables leave each
/// value out with no subtraction, and logarithms keep them in range.
fn elementary(values: &[f64], order: usize) -> (f64, Vec<f64>) {
    let table = |values: &mut dyn Iterator<Item = &f64>| {
        let mut row = vec![f64::NEG_INFINITY; order + 1];
        row[0] = 0.0;
        let mut rows = vec![row.clone()];
        for log in values.map(|value| value.ln()) {
            for degree in (1..=order).rev() {
                let (kept, taken) = (row[degree], row[degree - 1] + log);
                if taken.is_finite() {
                    row[degree] = kept.max(taken) + (-(kept - taken).abs()).exp().ln_1p();
                }
            }
            rows.push(row.clone());
        }
        rows
    };
    let (before, after) = (table(&mut values.iter()), table(&mut values.iter().rev()));
    let total = before[values.len()][order];
    let share = |(index, value): (usize, &f64)| {
        let (before, after, log) = (&before[index], &after[values.len() - 1 - index], value.ln());
        let part = |degree: usize| (before[degree] + after[order - 1 - degree] + log - total).exp();
        (0..order).map(part).sum::<f64>() / order as f64
    };
    (total / order as f64, values.iter().enumerate().map(share).collect())
}
