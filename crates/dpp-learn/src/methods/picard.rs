//! The Picard iteration of Mariet and Sra: L ← L + L G L, where G is the likelihood's gradient.

use linalg_core::dense::Cholesky;
use linalg_core::{Convergence, RowMatrix};

use super::matrices::{add_scaled, sandwich};
use super::{dense_model, dense_start, iterate};
use crate::checkpoints::Trail;
use crate::minors::dense_minors;
use crate::{Baskets, Checkpoint, Error, Learn, Model};

pub(crate) fn fit(
    settings: &Learn<'_>,
    baskets: &Baskets,
) -> Result<(Model, Convergence, Vec<Checkpoint>), Error> {
    let mut kernel = dense_start(settings, baskets)?;
    let mut trail = Trail::new(settings);
    let convergence = iterate(settings, |steps| {
        trail.offer(steps, || kernel.clone());
        Ok(step(&mut kernel, baskets))
    })?;
    let model = |kernel: &RowMatrix| dense_model(kernel, baskets);
    Ok((model(&kernel)?, convergence, trail.models(model)?))
}

/// Takes a step of length one, which cannot lower the likelihood. Returns the likelihood before it.
fn step(kernel: &mut RowMatrix, baskets: &Baskets) -> Option<f64> {
    let (value, gradient) = log_likelihood(kernel, baskets)?;
    let change = sandwich(kernel, &gradient);
    add_scaled(kernel, 1.0, &change);
    Some(value)
}

/// The mean log-likelihood and its gradient, or `None` where rounding has made a minor singular.
fn log_likelihood(kernel: &RowMatrix, baskets: &Baskets) -> Option<(f64, RowMatrix)> {
    let (log_det, mut gradient) = dense_minors(kernel, baskets);
    let mut shifted = kernel.clone();
    (0..kernel.nrows()).for_each(|item| shifted[(item, item)] += 1.0);
    let normalizer = Cholesky::new(shifted.view()).filter(|_| log_det.is_finite())?;
    add_scaled(&mut gradient, -1.0, &normalizer.inverse());
    Some((log_det - normalizer.log_det(), gradient))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::methods::checks::{assert_matrix_gradient, mixed_baskets, rng};
    use crate::methods::matrices::wishart;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let baskets = mixed_baskets();
        let kernel = wishart(6, 3.0, &mut rng(0));
        assert_matrix_gradient(&kernel, |kernel| log_likelihood(kernel, &baskets).unwrap());
    }

    #[test]
    fn steps_stay_definite_and_never_fall() {
        let baskets = mixed_baskets();
        for (seed, trace) in (0..).zip([1e-3, 1.0, 6.0, 1e3]) {
            let (mut kernel, mut last) = (wishart(6, trace, &mut rng(seed)), f64::NEG_INFINITY);
            for _ in 0..50 {
                let value = step(&mut kernel, &baskets).unwrap();
                assert!(value > last && Cholesky::new(kernel.view()).is_some());
                last = value;
            }
        }
    }

    #[test]
    fn a_diagonal_start_stays_diagonal_so_the_default_is_dense() {
        let baskets = mixed_baskets();
        let links = |mut kernel: RowMatrix| {
            (0..10).for_each(|_| assert!(step(&mut kernel, &baskets).is_some()));
            (0..6).flat_map(|i| (0..i).map(move |j| (i, j))).filter(|&at| kernel[at] != 0.0).count()
        };
        assert_eq!(links(RowMatrix::from_fn(6, 6, |i, j| f64::from(i == j))), 0);
        assert_eq!(links(dense_start(&Learn::new(), &baskets).unwrap()), 15);
    }
}
