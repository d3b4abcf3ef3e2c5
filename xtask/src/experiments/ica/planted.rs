//! Planted sources, for the experiments on instantaneous mixtures.

use anyhow::Result;
use infomax::Unmixing;
use infomax::metrics::amari_distance;
use nalgebra::DMatrix;
use rand::{Rng, RngExt};

use crate::generate::gaussian;

/// Laplace sources of variance 1.
pub(super) fn peaky(samples: usize, count: usize, rng: &mut impl Rng) -> DMatrix<f64> {
    let uniform = DMatrix::from_fn(samples, count, |_, _| rng.random_range(-1.0..1.0f64));
    uniform.map(|value| value.signum() * value.abs().ln() / 2f64.sqrt())
}

/// Groups of `size` Gaussian sources that share an exponential loudness, so that each is radial.
pub(super) fn radial(
    samples: usize,
    groups: usize,
    size: usize,
    rng: &mut impl Rng,
) -> DMatrix<f64> {
    let loudness = peaky(samples, groups, rng);
    gaussian(samples, groups * size, rng).map_with_location(|i, j, u| u * loudness[(i, j / size)])
}

pub(super) fn distance(model: &Unmixing, mixing: &DMatrix<f64>) -> Result<f64> {
    Ok(amari_distance(model.unmixing(), mixing)?)
}

/// The mean of each of the errors that a trial returns.
pub(super) fn mean_of<const N: usize>(
    trials: usize,
    mut trial: impl FnMut() -> Result<[f64; N]>,
) -> Result<[f64; N]> {
    let mut means = [0.0; N];
    for _ in 0..trials {
        means.iter_mut().zip(trial()?).for_each(|(mean, error)| *mean += error / trials as f64);
    }
    Ok(means)
}

/// One method's errors against the number of samples.
pub(super) fn curve<const N: usize>(
    counts: &[usize],
    errors: &[[f64; N]],
    method: usize,
) -> Vec<(f64, f64)> {
    counts.iter().zip(errors).map(|(&count, errors)| (count as f64, errors[method])).collect()
}
