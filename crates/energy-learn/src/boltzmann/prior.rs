//! Choosing the penalty from the data, by empirical Bayes.

use linalg_core::RowMatrix;
use linalg_core::dense::Cholesky;

/// The penalty of a Gaussian prior whose variance is that of the couplings.
///
/// In the mean-field approximation the couplings are the inverse covariance. Its entries' squares
/// exceed their sampling noise by the prior's variance. `negated_moments` is -⟨sᵢsⱼ⟩.
pub(super) fn penalty(negated_moments: &RowMatrix, samples: usize) -> f64 {
    let (units, count) = (negated_moments.nrows(), samples as f64);
    let mean = |unit: usize| -negated_moments[(unit, unit)];
    // One more sample's worth of variance keeps silent and duplicated units invertible.
    let covariance = RowMatrix::from_fn(units, units, |i, j| {
        -negated_moments[(i, j)] - mean(i) * mean(j) + f64::from(i == j) / count
    });
    let Some(factor) = Cholesky::new(covariance.view()) else {
        return 1.0 / count;
    };
    let precision = factor.inverse();
    let freedom = (count - units as f64).max(count / 4.0);
    let (mut excess, mut information) = (0.0, 0.0);
    for (i, j) in (0..units).flat_map(|i| (0..i).map(move |j| (i, j))) {
        let noise = precision[(i, i)] * precision[(j, j)] / freedom;
        excess += precision[(i, j)].powi(2) / noise - 1.0;
        information += noise.recip();
    }
    // The excess is itself uncertain, and too weak a prior costs less than too strong a one.
    let variance = (excess.max(0.0) + units as f64) / information.max(f64::MIN_POSITIVE);
    (count * variance.min(10.0)).recip()
}
