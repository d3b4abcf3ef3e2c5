//! Ridge regression of signs on signs. It has no intercept, because flipping a network's input
//! flips its states, so that both have mean zero.

use linalg_core::{Progress, RowMatrix, dense, simd};

use crate::Error;
use crate::block::{Block, TRIALS};

/// A feature that has less than this share of its variance to itself is a copy of others.
const REDUNDANT: f64 = 1e-9;
/// Rows of the normal equations formed between two reports of progress.
const BATCH: usize = 256;

/// Series of signs, all equally long.
pub(crate) struct Samples {
    pub(crate) features: Vec<Vec<Block>>,
    pub(crate) targets: Vec<Vec<Block>>,
}

/// The weights, with a row for each feature and a column for each target.
pub(crate) fn ridge_weights(
    Samples { features, targets }: &Samples,
    ridge: f64,
    progress: Progress<'_>,
) -> Result<RowMatrix, Error> {
    let order = features.len();
    let mut gram = RowMatrix::zeros(order, order);
    let mut weights = RowMatrix::zeros(order, targets.len());
    for (row, feature) in features.iter().enumerate() {
        if row % BATCH == 0 {
            progress.report("correlating", row, order)?;
        }
        dots(feature, &features[..=row], gram.row_mut(row));
        dots(feature, targets, weights.row_mut(row));
    }

    let (floor, mut pivots) = (REDUNDANT * gram[(0, 0)], vec![0.0; order]);
    dense::eliminate(&mut gram, order, progress, &mut |index, entry| {
        pivots[index] = if entry + ridge > floor { entry + ridge } else { f64::INFINITY };
        pivots[index]
    })?;
    substitute(&gram, &pivots, &mut weights);
    Ok(weights)
}

/// Solves LDLᵀX = B in place, given LD below the diagonal of `factor`, and D.
fn substitute(factor: &RowMatrix, pivots: &[f64], sides: &mut RowMatrix) {
    let width = sides.ncols();
    for (row, pivot) in pivots.iter().enumerate() {
        let (above, rest) = sides.as_mut_slice().split_at_mut(row * width);
        for (above, entry) in above.chunks(width).zip(factor.row(row)) {
            simd::add_scaled(&mut rest[..width], -entry, above);
        }
        rest[..width].iter_mut().for_each(|value| *value /= pivot);
    }
    for row in (0..pivots.len()).rev() {
        let (above, rest) = sides.as_mut_slice().split_at_mut(row * width);
        for ((above, entry), pivot) in above.chunks_mut(width).zip(factor.row(row)).zip(pivots) {
            simd::add_scaled(above, -entry / pivot, rest);
        }
    }
}

/// Inner products of signs, by counting the bits that differ.
fn dots(series: &[Block], others: &[Vec<Block>], out: &mut [f64]) {
    simd::vectorized(
        #[inline(always)]
        || {
            for (other, out) in others.iter().zip(out) {
                let mut differences = 0;
                for (&one, &other) in series.iter().zip(other) {
                    differences += u64::from((one ^ other).count_on());
                }
                *out = (series.len() * TRIALS) as f64 - 2.0 * differences as f64;
            }
        },
    );
}

/// For each target, its squared correlation with its prediction; 0 if either is constant.
pub(crate) fn squared_correlations(
    Samples { features, targets }: &Samples,
    weights: &RowMatrix,
    progress: Progress<'_>,
) -> Result<Vec<f64>, Error> {
    let blocks = features[0].len();
    let mut moments = vec![Moments::default(); targets.len()];
    for block in 0..blocks {
        progress.report("scoring", block, blocks)?;
        let signs =
            RowMatrix::from_fn(features.len(), TRIALS, |row, at| features[row][block].sign(at));
        let predictions = dense::multiply(weights.view().transpose(), signs.view());
        for (index, (moments, target)) in moments.iter_mut().zip(targets).enumerate() {
            for (at, &prediction) in predictions.row(index).iter().enumerate() {
                moments.add(prediction, target[block].sign(at));
            }
        }
    }
    Ok(moments.iter().map(Moments::squared_correlation).collect())
}

/// Welford's running means and centred sums of products.
#[derive(Clone, Default)]
struct Moments {
    count: f64,
    means: (f64, f64),
    xx: f64,
    xy: f64,
    yy: f64,
}

impl Moments {
    fn add(&mut self, x: f64, y: f64) {
        self.count += 1.0;
        let (dx, dy) = (x - self.means.0, y - self.means.1);
        self.means = (self.means.0 + dx / self.count, self.means.1 + dy / self.count);
        self.xx += dx * (x - self.means.0);
        self.xy += dx * (y - self.means.1);
        self.yy += dy * (y - self.means.1);
    }

    fn squared_correlation(&self) -> f64 {
        let bound = self.xx * self.yy;
        if bound > 0.0 { (self.xy * self.xy / bound).min(1.0) } else { 0.0 }
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::DMatrix;

    use super::*;
    use crate::seed::Purpose;

    #[test]
    fn the_weights_solve_the_normal_equations() -> Result<(), Error> {
        let rng = &mut Purpose::Readout.rng(0, 0);
        let mut draw = |count| -> Vec<Vec<_>> {
            (0..count).map(|_| (0..3).map(|_| Block::random(0.3, rng)).collect()).collect()
        };
        let samples = Samples { features: draw(70), targets: draw(5) };
        let [x, y] = [&samples.features, &samples.targets].map(|series| {
            let sign = |at: usize, index: usize| series[index][at / TRIALS].sign(at % TRIALS);
            DMatrix::from_fn(3 * TRIALS, series.len(), sign)
        });
        let weights = ridge_weights(&samples, 7.0, Progress::default())?.to_matrix();
        assert!((x.transpose() * (&x * &weights - y) + 7.0 * weights).norm() < 1e-9);
        Ok(())
    }
}
