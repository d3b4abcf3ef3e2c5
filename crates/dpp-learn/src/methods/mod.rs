//! The published learners, and those for other families than `diagonal + low rank`.

#[cfg(test)]
mod checks;
mod deep;
pub(crate) mod em;
mod factored;
pub(crate) mod fixed_size;
mod kronecker;
mod matrices;
pub(crate) mod moments;
mod negatives;
pub(crate) mod picard;
mod power;

use linalg_core::checks::check_memory;
use linalg_core::{Convergence, Lbfgs, Objective, RowMatrix, Stop};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

pub use self::deep::{DeepFit, Network};
pub use self::kronecker::{KroneckerDpp, KroneckerFit};
pub use self::negatives::Negatives;
pub use self::power::PowerFit;
use crate::checkpoints::{Trail, minimize};
use crate::{Baskets, Error, Learn, Model};

const ITERATIONS: usize = 1000;
/// The gain of a step, as a share of the likelihood, below which a fit has converged.
const TOLERANCE: f64 = 1e-7;
/// The default weight of a ridge, against the log-likelihood of all the baskets together.
const PENALTY: f64 = 1.0;
/// The most items for a method that decomposes the whole kernel at every step.
const MAX_DENSE_ITEMS: usize = 2000;
/// Sums over baskets are split in this many parts at most, as each part holds a whole gradient.
const PARTS: usize = 8;

/// Repeats a `step` that never lowers the likelihood. Given the steps before it, it returns the
/// likelihood from which it set out, or `None` if it cannot be taken.
fn iterate(
    settings: &Learn<'_>,
    mut step: impl FnMut(usize) -> Result<Option<f64>, Error>,
) -> Result<Convergence, Error> {
    let limit = settings.max_iterations.unwrap_or(ITERATIONS);
    let (mut last, mut residual) = (f64::NEG_INFINITY, f64::INFINITY);
    for iterations in 0..limit {
        settings.progress.report("fitting", iterations, limit)?;
        let Some(value) = step(iterations)? else {
            return Ok(Convergence { stop: Stop::Stalled, iterations, residual });
        };
        (residual, last) = (value - last, value);
        if residual <= settings.tolerance.unwrap_or(TOLERANCE) * value.abs() {
            return Ok(Convergence { stop: Stop::Converged, iterations: iterations + 1, residual });
        }
    }
    Ok(Convergence { stop: Stop::IterationLimit, iterations: limit, residual })
}

/// Climbs by L-BFGS on a `function` that writes its gradient. `steps` is a guess at the inverse
/// curvature of each coordinate; those past its end have one.
fn maximize(
    settings: &Learn<'_>,
    point: &mut Vec<f64>,
    steps: &[f64],
    function: &dyn Fn(&[f64], &mut [f64]) -> f64,
) -> Result<(Convergence, Trail<Vec<f64>>), Error> {
    struct Negated<'a>(&'a dyn Fn(&[f64], &mut [f64]) -> f64, &'a [f64]);

    impl Objective for Negated<'_> {
        fn evaluate(&self, point: &[f64], gradient: &mut [f64]) -> f64 {
            let value = self.0(point, gradient);
            linalg_core::simd::scale(gradient, -1.0);
            if value.is_finite() { -value } else { f64::INFINITY }
        }

        fn precondition(&self, _: &[f64], direction: &mut [f64]) {
            direction.iter_mut().zip(self.1).for_each(|(entry, step)| *entry *= step);
        }
    }

    let search = Lbfgs {
        tolerance: settings.tolerance.unwrap_or(TOLERANCE),
        resolution: 1e-13,
        max_iterations: settings.max_iterations.unwrap_or(ITERATIONS),
    };
    minimize(search, &Negated(function, steps), point, settings)
}

fn check_dense(items: usize) -> Result<(), Error> {
    if items > MAX_DENSE_ITEMS {
        return Err(Error::TooManyForDense { items, limit: MAX_DENSE_ITEMS });
    }
    Ok(())
}

/// The model of a learned kernel, in which an unseen item is independent and has half a basket.
fn dense_model(kernel: &RowMatrix, baskets: &Baskets) -> Result<Model, Error> {
    let (counts, odds) = (baskets.item_counts(), baskets.odds());
    let entry = |i: usize, j: usize| {
        if counts[i].min(counts[j]) > 0.0 { kernel[(i, j)] } else { f64::from(i == j) * odds[i] }
    };
    Model::from_kernel(&RowMatrix::from_fn(kernel.nrows(), kernel.nrows(), entry))
}

/// Refuses more parameters than L-BFGS has room for.
fn check_parameters(rows: usize, columns: usize) -> Result<(), Error> {
    Ok(check_memory(rows, columns.saturating_mul(20), "choose a lower rank or narrower layers")?)
}

fn generator(settings: &Learn<'_>) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(settings.seed)
}

fn mean_size(baskets: &Baskets) -> f64 {
    baskets.item_counts().iter().sum::<f64>() / baskets.len() as f64
}

/// A Wishart kernel whose baskets are about as large as the data's.
fn dense_start(settings: &Learn<'_>, baskets: &Baskets) -> Result<RowMatrix, Error> {
    check_dense(baskets.items())?;
    Ok(matrices::wishart(baskets.items(), mean_size(baskets), &mut generator(settings)))
}
