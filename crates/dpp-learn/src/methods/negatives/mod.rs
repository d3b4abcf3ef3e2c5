//! Learning against negative examples, after Mariet, Gartrell and Sra.
//!
//! Their objective subtracts the negatives' log-probability, and has no maximum: it grows without
//! bound as one determinant falls to zero. A logistic loss on each basket against its own negative
//! pushes the same way, but lets go once the basket has won.

mod mine;

use linalg_core::checks::check_non_negative;
use linalg_core::{logistic, parallel, simd, softplus};

pub use self::mine::Negatives;
use self::mine::{Contrast, Miner};
use super::factored::Factored;
use super::{PARTS, generator};
use crate::likelihood::log_likelihood;
use crate::minors::Minor;
use crate::weights::Weights;
use crate::{Baskets, Error, Fit, Kind, Learn, Model};

const RANK: usize = 16;
/// How often negatives that depend on the model are drawn afresh.
const DYNAMIC_ROUNDS: usize = 3;

impl Learn<'_> {
    /// Fits the low-rank kind by its likelihood, and then by that less `weight` times the mean
    /// logistic loss of telling each basket from a negative of its size. At a `weight` of zero it
    /// stops after the first stage. The limit on iterations holds for each stage.
    ///
    /// # Errors
    /// If `weight` is negative, a setting is out of range, or it is cancelled.
    pub fn fit_contrastive(
        &self,
        baskets: &Baskets,
        negatives: Negatives,
        weight: f64,
    ) -> Result<Fit, Error> {
        self.check(baskets)?;
        check_non_negative("negatives' weight", weight)?;
        let mut factored = Factored::new(self, baskets, RANK, &[])?;
        let mut convergence =
            factored.maximize(self, &|weights, _, _| log_likelihood(weights, baskets))?;
        if weight > 0.0 {
            let (miner, mut rng) = (Miner::new(baskets, negatives), generator(self));
            rng.set_stream(1);
            for _ in 0..if negatives == Negatives::Dynamic { DYNAMIC_ROUNDS } else { 1 } {
                let contrasts = miner.mine(&factored.weights(), &mut rng);
                convergence = factored.maximize(self, &|weights, _, _| {
                    objective(weights, baskets, &contrasts, weight)
                })?;
            }
        }
        let model = Model::from_weights(factored.weights())?;
        Ok(Fit {
            log_likelihood: model.log_likelihood(baskets)?,
            model,
            kind: Kind::LowRank,
            convergence,
            checkpoints: Vec::new(),
        })
    }
}

fn objective(
    weights: &Weights,
    baskets: &Baskets,
    contrasts: &[Contrast<'_>],
    weight: f64,
) -> (f64, Weights) {
    let (mut value, mut gradient) = log_likelihood(weights, baskets);
    let work =
        contrasts.iter().map(|pair| 8 * pair.basket.len().pow(2) * (weights.rank + 16)).sum();
    let parts =
        parallel::map_ranges(contrasts.len(), contrasts.len().div_ceil(PARTS), work, |range| {
            let (mut loss, mut slopes) = (0.0, weights.zeros_like());
            let (mut real, mut fake) = (Minor::new(weights), Minor::new(weights));
            for Contrast { basket, negative, share } in &contrasts[range] {
                let lead = fake.invert(negative) - real.invert(basket);
                let (term, slope) = (softplus(lead), logistic(lead));
                loss += share * term;
                add_minor_gradient(weights, negative, fake.inverse(), share * slope, &mut slopes);
                add_minor_gradient(weights, basket, real.inverse(), -share * slope, &mut slopes);
            }
            (loss, slopes)
        });
    for (loss, slopes) in parts {
        value -= weight * loss;
        gradient.add_scaled(-weight, &slopes);
    }
    (value, gradient)
}

fn add_minor_gradient(
    weights: &Weights,
    set: &[usize],
    inverse: &[f64],
    scale: f64,
    gradient: &mut Weights,
) {
    for (place, (&item, row)) in set.iter().zip(inverse.chunks_exact(set.len())).enumerate() {
        gradient.diagonal[item] += scale * row[place];
        for (&other, entry) in set.iter().zip(row) {
            simd::add_scaled(
                gradient.factor.row_mut(item),
                2.0 * scale * entry,
                weights.factor.row(other),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::methods::checks::{mixed_baskets, rng};

    #[test]
    fn the_gradient_matches_finite_differences() {
        let baskets = mixed_baskets();
        let weights = Factored::new(&Learn::new(), &baskets, 3, &[]).unwrap().weights();
        for negatives in [Negatives::Dynamic, Negatives::Explicit, Negatives::Popular] {
            let contrasts = Miner::new(&baskets, negatives).mine(&weights, &mut rng(0));
            assert!(contrasts.len() > 20);
            Factored::assert_gradient(&baskets, &[], &|weights, _, _| {
                objective(weights, &baskets, &contrasts, 0.7)
            });
        }
    }
}
