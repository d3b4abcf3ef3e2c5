//! Planted sources, for the experiments on instantaneous mixtures.

use anyhow::Result;
use infomax::Unmixing;
use infomax::metrics::amari_distance;
use nalgebra::DMatrix;
use rand::{Rng, RngExt};

use crate::experiments::series::{Curve, at_sizes};
use crate::inputs::generate::gaussian;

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

/// One method's errors against the number of samples.
pub(super) fn curve<const N: usize>(counts: &[usize], errors: &[[f64; N]], method: usize) -> Curve {
    at_sizes(counts, errors.iter().map(|errors| errors[method]))
}
