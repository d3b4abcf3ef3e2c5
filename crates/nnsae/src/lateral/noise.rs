//! How much of a batch a unit must explain to be worth keeping.

use linalg_core::dense::SymmetricEigen;
use linalg_core::{Real, RowMatrix, View, simd};

use crate::samples;

/// A unit that explains this share of the variance stays, however noisy the data.
const LARGE_SHARE: f64 = 0.015;
/// One that explains less than this share goes, however clean.
const SMALL_SHARE: f64 = 1e-4;
/// With so few inputs the noise on one can be a large share, and the units can absorb all of it.
const NARROW: usize = 24;

/// What the parts leave over, in a batch whose mean squared length is 1.
pub(super) struct Noise {
    /// The variance on each input, times the significance.
    levels: Vec<f64>,
    /// That of the batch, over all inputs.
    variance: f64,
    /// What a unit must explain in a narrow table, whatever the residual shows.
    least: f64,
    /// The inputs that are not blank, less the parts.
    pub(super) dimensions: usize,
}

impl Noise {
    pub(super) fn new<T: Real>(
        batch: View<'_, T>,
        residual: &RowMatrix<T>,
        used: usize,
        significance: f64,
    ) -> Self {
        let mut squared = residual.clone();
        squared.as_mut_slice().iter_mut().for_each(|value| *value *= *value);
        let (means, squares) = (column_means(batch), column_means(squared.view()));
        let active = squares.iter().filter(|&&square| square > 0.0).count().max(1);
        let dimensions = active.saturating_sub(used);
        // The parts have absorbed the noise in their own directions.
        let factor = significance / (dimensions as f64 / active as f64).max(0.25);
        // The noise of counts grows with their mean. A unit that holds one frequent input leaves no
        // residual there, so that input's noise is judged from the others.
        let pairs = squares.iter().zip(&means).filter(|&(_, &mean)| mean > 0.0);
        let mut ratios: Vec<f64> = pairs.map(|(square, mean)| square / mean).collect();
        ratios.sort_by(f64::total_cmp);
        let dispersion = ratios.get(used + dimensions / 4).copied().unwrap_or(0.0);
        // The inputs that vary most count most.
        let typical = simd::dot(&squares, &squares) / squares.iter().sum::<f64>().max(1e-30);
        let levels = means.iter().map(|mean| factor * typical.max(dispersion * mean)).collect();
        let variance = (1.0 - simd::dot(&means, &means)).max(0.0);
        let least = spectrum(batch, &means, significance).map_or(0.0, |(least, _)| least);
        Self { levels, variance, least, dimensions }
    }

    /// The error that a unit with this part must save to stay.
    pub(super) fn to_stay<T: Real>(&self, part: &[T]) -> f64 {
        self.along(part).min(LARGE_SHARE * self.variance).max(self.floor()).max(self.least)
    }

    /// What a recruit must promise. One that splits a unit in two shows only a fraction of its gain
    /// beforehand.
    pub(super) fn to_join<T: Real>(&self, part: &[T]) -> f64 {
        self.along(part)
            .min(LARGE_SHARE / 2.5 * self.variance)
            .max(self.floor())
            .max(self.least / 2.0)
    }

    fn along<T: Real>(&self, part: &[T]) -> f64 {
        part.iter().zip(&self.levels).map(|(&weight, level)| (weight * weight).into() * level).sum()
    }

    fn floor(&self) -> f64 {
        SMALL_SHARE * (self.variance + 0.1)
    }
}

/// For a narrow batch with these `means`: what a direction must hold to stand above the noise, and
/// how many do. The noise is that of the weakest quarter, and so is seen without any parts.
pub(super) fn spectrum<T: Real>(
    batch: View<'_, T>,
    means: &[f64],
    significance: f64,
) -> Option<(f64, usize)> {
    let live: Vec<usize> = (0..means.len()).filter(|&input| means[input] > 0.0).collect();
    if !(2..=NARROW).contains(&live.len()) {
        return None;
    }
    let rows = RowMatrix::<f64>::from_fn(batch.nrows(), live.len(), |row, at| {
        batch[(row, live[at])].into()
    });
    let mut squares =
        SymmetricEigen::new(samples::product(rows.view().transpose(), rows.view()).view())
            .ok()?
            .values;
    simd::scale(&mut squares, (batch.nrows() as f64).recip());
    let count = (live.len() / 4).max(1);
    let weakest = squares[live.len() - count..].iter().sum::<f64>() / count as f64;
    // Independent inputs have a flat spectrum too, and each is a part.
    let most = (1.0 - simd::dot(means, means)) / (2 * live.len()) as f64;
    let least = (significance * weakest).min(most).max(0.0);
    Some((least, squares.partition_point(|&square| square > least + 1e-9)))
}

pub(super) fn column_means<T: Real>(batch: View<'_, T>) -> Vec<f64> {
    let shares = vec![T::nearest(1.0 / batch.nrows() as f64); batch.nrows()];
    let means = samples::product(View::of_rows(&shares, 1, shares.len(), shares.len()), batch);
    means.as_slice().iter().map(|&mean| mean.into()).collect()
}
