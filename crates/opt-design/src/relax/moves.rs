//! The best amount of weight to move between two rows.

use linalg_core::{RowMatrix, simd};

use crate::inverse::{Inverse, LEAST_RATIO, Transfer, apply};
use crate::objective::Frame;
use crate::vectors::padded;

/// Curvature given to the directions that E ignores, so that a step leaves them some weight.
const DAMPING: f64 = 0.1;

pub(super) trait Mover {
    /// Moves weight `from` one row `to` another, at least `low` and at most `high`, and returns it.
    fn step(&mut self, from: &[f64], to: &[f64], low: f64, high: f64) -> f64;
}

/// Exact steps for D, A and I. ESP is concave in M⁻¹, so lowering its tangent lowers it too.
impl Mover for Inverse {
    fn step(&mut self, from: &[f64], to: &[f64], low: f64, high: f64) -> f64 {
        let transfer @ Transfer { a, b, c, d } = self.transfer(from, to);
        let (slope, curvature) = match self.weighted {
            None => (c, 2.0 * d),
            Some(_) => (a, (b * b - a * (a * d + b * c)).max(0.0).sqrt() - b),
        };
        // Parallel rows have no curvature, and the step runs to an end.
        let weight = (slope / curvature.max(f64::MIN_POSITIVE)).clamp(low, high);
        if weight == 0.0 || weight.is_nan() || transfer.ratio(weight) < LEAST_RATIO {
            return 0.0;
        }
        let (from, to) = if weight > 0.0 { (from, to) } else { (to, from) };
        self.shift(from, to, weight.abs());
        weight
    }
}

/// The second-order model of the smoothed E criterion, whose Hessian is diagonal in the entries
/// of the whitened information matrix.
pub(super) struct Quadratic {
    whitener_transposed: RowMatrix,
    gradient: RowMatrix,
    curvature: RowMatrix,
    change: RowMatrix,
    response: RowMatrix,
}

impl Quadratic {
    pub(super) fn new(frame: &Frame, sharpness: f64) -> Self {
        let Frame { variances, shares, .. } = frame;
        let terms = shares.len();
        let divided_difference = |a: usize, b: usize| {
            let gap = variances[a] - variances[b];
            if gap.abs() * sharpness <= 1e-4 * variances[a] {
                (sharpness + 1.0) * shares[a]
            } else {
                (shares[a] * variances[a] - shares[b] * variances[b]) / gap
            }
        };
        let floor = DAMPING / terms as f64;
        let square = |entry: &dyn Fn(usize, usize) -> f64| {
            padded(RowMatrix::from_fn(terms, terms, entry).view())
        };
        let curvature = square(&|a, b| divided_difference(a, b) + floor);
        Self {
            whitener_transposed: padded(frame.whitener.view().transpose()),
            gradient: square(&|a, b| -f64::from(a == b) * shares[a]),
            change: RowMatrix::zeros(terms, curvature.ncols()),
            response: RowMatrix::zeros(terms, curvature.ncols()),
            curvature,
        }
    }
}

impl Mover for Quadratic {
    fn step(&mut self, from: &[f64], to: &[f64], low: f64, high: f64) -> f64 {
        let Self { whitener_transposed, gradient, curvature, change, response } = self;
        let (change, response) = (change.as_mut_slice(), response.as_mut_slice());
        let (from, to) = (apply(whitener_transposed, from), apply(whitener_transposed, to));
        simd::vectorized(
            #[inline(always)]
            || {
                for (a, row) in change.chunks_exact_mut(to.len()).enumerate() {
                    let (gained, lost) = (to[a], from[a]);
                    for ((entry, to), from) in row.iter_mut().zip(&to).zip(&from) {
                        *entry = gained * to - lost * from;
                    }
                }
                for ((out, entry), by) in
                    response.iter_mut().zip(&*change).zip(curvature.as_slice())
                {
                    *out = entry * by;
                }
            },
        );
        let slope = -simd::dot(gradient.as_slice(), change);
        let weight = (slope / simd::dot(response, change).max(f64::MIN_POSITIVE)).clamp(low, high);
        simd::add_scaled(gradient.as_mut_slice(), weight, response);
        weight
    }
}
