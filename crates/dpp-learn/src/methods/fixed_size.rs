//! k-DPPs: the likelihood of each basket given its size, with eₖ(L) in place of det(I + L).

use linalg_core::{Convergence, RowMatrix, simd};

use super::factored::Factored;
use super::matrices::{add_scaled, compose, spectrum};
use super::{check_dense, mean_size};
use crate::minors::dense_minors;
use crate::weights::Weights;
use crate::{Baskets, Checkpoint, Error, Learn, Model};

const RANK: usize = 32;

pub(crate) fn fit(
    settings: &Learn<'_>,
    baskets: &Baskets,
) -> Result<(Model, Convergence, Vec<Checkpoint>), Error> {
    check_dense(baskets.items())?;
    let shares = size_shares(baskets);
    let mut factored = Factored::new(settings, baskets, RANK, &[])?;
    let (convergence, trail) =
        factored.climb(settings, &|weights, _, _| log_likelihood(weights, baskets, &shares))?;

    let checkpoints = trail.models(|point| model(factored.weights_at(point), baskets, &shares))?;
    Ok((model(factored.weights(), baskets, &shares)?, convergence, checkpoints))
}

fn model(mut weights: Weights, baskets: &Baskets, shares: &[f64]) -> Result<Model, Error> {
    // An unseen item gets half of the least weight that one basket has earned any other.
    let counts = baskets.item_counts();
    let items = 0..baskets.items();
    let rates = items.clone().map(|item| weights.entry(item, item) / counts[item]);
    let unseen = rates.fold(f64::INFINITY, f64::min) / 2.0;
    items
        .clone()
        .filter(|&item| counts[item] == 0.0)
        .for_each(|item| weights.diagonal[item] = unseen);

    // The likelihood cannot see the scale, so the trace is set to the mean size.
    let scale = mean_size(baskets) / items.map(|item| weights.entry(item, item)).sum::<f64>();
    simd::scale(weights.factor.as_mut_slice(), scale.sqrt());
    simd::scale(&mut weights.diagonal, scale);
    Model::from_weights(weights)?.with_sizes(shares)
}

fn size_shares(baskets: &Baskets) -> Vec<f64> {
    let mut shares = vec![0.0; baskets.largest() + 1];
    baskets.iter().for_each(|(basket, count)| shares[basket.len()] += count / baskets.len() as f64);
    shares
}

fn log_likelihood(weights: &Weights, baskets: &Baskets, shares: &[f64]) -> (f64, Weights) {
    let kernel = weights.dense();
    let Ok(eigen) = spectrum(&kernel) else { return (f64::NEG_INFINITY, weights.zeros_like()) };
    let (log_det, mut gradient) = dense_minors(&kernel, baskets);
    let (normalizer, slopes) = log_polynomials(&eigen.values, shares);
    add_scaled(&mut gradient, -1.0, &compose(&eigen.vectors, slopes));
    (log_det - normalizer, weights.pull_back(&gradient))
}

/// Σ shareₖ ln eₖ of the `values`, and its gradient, by running the recursion for eₖ backwards.
fn log_polynomials(values: &[f64], shares: &[f64]) -> (f64, Vec<f64>) {
    // Row j holds ln eₖ of the first j values.
    let mut table = RowMatrix::from_fn(values.len() + 1, shares.len(), |_, k| {
        if k == 0 { 0.0 } else { f64::NEG_INFINITY }
    });
    for (j, value) in values.iter().enumerate() {
        for k in 1..shares.len().min(j + 2) {
            let (without, with) =
                (table[(j, k)], value.max(f64::MIN_POSITIVE).ln() + table[(j, k - 1)]);
            table[(j + 1, k)] = with.max(without) + (-(with - without).abs()).exp().ln_1p();
        }
    }
    let (mut mass, mut slopes) = (shares.to_vec(), vec![0.0; values.len()]);
    for (j, value) in values.iter().enumerate().rev() {
        for k in 1..shares.len().min(j + 2) {
            let slope = mass[k] * (table[(j, k - 1)] - table[(j + 1, k)]).exp();
            slopes[j] += slope;
            mass[k - 1] += slope * value;
            mass[k] *= (table[(j, k)] - table[(j + 1, k)]).exp();
        }
    }
    (simd::dot(shares, table.row(values.len())), slopes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::methods::checks::mixed_baskets;

    #[test]
    fn the_gradient_matches_finite_differences() {
        // The last item is in no basket.
        let baskets = Baskets::new(7, mixed_baskets().iter().map(|(basket, _)| basket)).unwrap();
        let shares = size_shares(&baskets);
        Factored::assert_gradient(&baskets, &[], &|weights, _, _| {
            log_likelihood(weights, &baskets, &shares)
        });
    }

    #[test]
    fn polynomials_stay_in_range_at_any_scale() {
        for scale in [1e-200, 1.0, 1e200] {
            let (value, slopes) =
                log_polynomials(&[3.0 * scale, 2.0 * scale, scale], &[0.0, 0.0, 1.0]);
            assert!((value - 11_f64.ln() - 2.0 * f64::ln(scale)).abs() < 1e-10);
            assert!((slopes[0] * scale - 3.0 / 11.0).abs() < 1e-10);
        }
    }
}
