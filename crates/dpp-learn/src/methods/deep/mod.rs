//! Deep DPPs, after Gartrell and Dohmatob: a network turns each item's features into its part of
//! the kernel, so an item that no basket holds yet can be placed too.

mod layers;
mod network;

use linalg_core::checks::{check_at_least_one, check_length};
use linalg_core::{Convergence, Real, RowMatrix, View, simd};

use self::layers::Layers;
pub use self::network::Network;
use self::network::{LOG_RANGE, copy};
use super::{PENALTY, check_parameters, generator, maximize, mean_size};
use crate::likelihood::log_likelihood;
use crate::{Baskets, Error, Learn, Model};

const RANK: usize = 16;

/// What [`Learn::fit_deep`] found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct DeepFit {
    /// The process on the training catalogue.
    pub model: Model,
    /// The map that gives the process on any other.
    pub network: Network,
    /// How the fit ended.
    pub convergence: Convergence,
    /// The mean over the training baskets.
    pub log_likelihood: f64,
}

impl Learn<'_> {
    /// Fits a network with tanh layers of the `hidden` widths to `features`, which have a row for
    /// each item and may be in any units. The penalty is a ridge on its weights.
    ///
    /// # Errors
    /// Unless each item has one row of finite features and each layer a unit; if a setting is out
    /// of range, the network is too large, or it is cancelled.
    pub fn fit_deep<'f, T: Real>(
        &self,
        baskets: &Baskets,
        features: impl Into<View<'f, T>>,
        hidden: &[usize],
    ) -> Result<DeepFit, Error> {
        train(self, baskets, &copy(features.into())?, hidden)
    }
}

fn train(
    settings: &Learn<'_>,
    baskets: &Baskets,
    features: &RowMatrix,
    hidden: &[usize],
) -> Result<DeepFit, Error> {
    settings.check(baskets)?;
    let mut network = Network::untrained(settings, baskets, features, hidden)?;
    let inputs = network.standardize(features);
    let ridge = settings.penalty.unwrap_or(PENALTY) / baskets.len() as f64;
    let mut point = network.parameters.clone();
    let (convergence, _) = maximize(settings, &mut point, &[], &|point, gradient| {
        network.objective(point, gradient, &inputs, baskets, ridge)
    })?;
    network.parameters = point;
    let model = network.model_of(features)?;
    Ok(DeepFit { log_likelihood: model.log_likelihood(baskets)?, model, network, convergence })
}

impl Network {
    fn untrained(
        settings: &Learn<'_>,
        baskets: &Baskets,
        features: &RowMatrix,
        hidden: &[usize],
    ) -> Result<Self, Error> {
        let items = baskets.items();
        check_length("rows of features", features.nrows(), items)?;
        let rank = settings.rank.unwrap_or(RANK).min(items);
        let widths = [&[features.ncols()], hidden, &[rank + 1]].concat();
        for &width in &widths {
            check_at_least_one("number of features, or of a layer's units", width)?;
        }
        for pair in widths.windows(2) {
            check_parameters(pair[0].max(items / 5), pair[1])?;
        }
        let layers = Layers::new(&widths);
        let (means, deviations) =
            (0..features.ncols()).map(|column| moments(features, column)).unzip();
        let parameters = layers.random(&mut generator(settings));
        Ok(Self { means, deviations, layers, parameters, unit: mean_size(baskets) / items as f64 })
    }

    fn objective(
        &self,
        point: &[f64],
        gradient: &mut [f64],
        inputs: &RowMatrix,
        baskets: &Baskets,
        ridge: f64,
    ) -> f64 {
        let outputs = self.layers.forward(point, inputs);
        let mut last = outputs[outputs.len() - 1].clone();
        let weights = self.weights(&last);
        let (value, slopes) = log_likelihood(&weights, baskets);
        for (item, diagonal) in weights.diagonal.iter().enumerate() {
            let (row, by_factor) = (last.row_mut(item), slopes.factor.row(item));
            let by_log = diagonal * slopes.diagonal[item]
                + simd::dot(weights.factor.row(item), by_factor) / 2.0;
            row[0] = by_log * (1.0 - (row[0] / LOG_RANGE).tanh().powi(2));
            row[1..]
                .iter_mut()
                .zip(by_factor)
                .for_each(|(out, slope)| *out = diagonal.sqrt() * slope);
        }
        self.layers.backward(point, inputs, &outputs, last, gradient);
        simd::add_scaled(gradient, -ridge, point);
        value - ridge * simd::dot(point, point) / 2.0
    }
}

/// A column's mean and standard deviation, which is zero if only rounding varies.
fn moments(features: &RowMatrix, column: usize) -> (f64, f64) {
    let count = features.nrows() as f64;
    let values = || (0..features.nrows()).map(|item| features[(item, column)]);
    let unit = values().fold(f64::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
    let mean = values().map(|value| value / unit).sum::<f64>() / count;
    let deviation =
        (values().map(|value| (value / unit - mean).powi(2)).sum::<f64>() / count).sqrt();
    (mean * unit, if deviation > 1e-13 { deviation * unit } else { 0.0 })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::methods::checks::{assert_gradient, mixed_baskets, rng};
    use crate::methods::matrices::gaussian;

    #[test]
    fn the_gradient_matches_finite_differences_at_any_depth() {
        let (baskets, features) = (mixed_baskets(), gaussian(6, 3, 1.0, &mut rng(0)));
        for hidden in [&[][..], &[4], &[5, 2]] {
            let network =
                Network::untrained(&Learn::new().rank(2), &baskets, &features, hidden).unwrap();
            let point = gaussian(1, network.parameters.len(), 0.5, &mut rng(1));
            assert_gradient(point.as_slice(), |point, gradient| {
                network.objective(point, gradient, &features, &baskets, 0.1)
            });
        }
    }
}
