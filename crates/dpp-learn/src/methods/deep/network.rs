//! The map from an item's features to its part of the kernel.

use linalg_core::checks::{
    check_all_non_negative, check_length, check_memory, check_positive, check_some, check_values,
};
use linalg_core::{Real, RowMatrix, View, simd};
use nalgebra::DMatrix;

use super::layers::Layers;
use crate::weights::Weights;
use crate::{Error, Model};

/// Outputs for ln d are squeezed into this range, so that no features can overflow the kernel.
pub(super) const LOG_RANGE: f64 = 30.0;

/// A map from an item's features to its entry of D and its row of V, in L = D + VVᵀ.
///
/// The features are standardised, and pass through layers with tanh on all but the last. The first
/// output o gives the entry d = `unit` exp(30 tanh(o / 30)), and the others, times √d, the row.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "serde",
    serde(try_from = "crate::saved::NetworkParts", into = "crate::saved::NetworkParts")
)]
pub struct Network {
    pub(super) means: Vec<f64>,
    pub(super) deviations: Vec<f64>,
    pub(super) layers: Layers,
    pub(super) parameters: Vec<f64>,
    pub(super) unit: f64,
}

impl Network {
    /// The network with known weights. A layer has a column for each of its units: the bias in the
    /// first row, and then a row for each input. A feature with a deviation of zero is ignored.
    ///
    /// # Errors
    /// Unless the sizes fit together and none is zero, every value is finite, no deviation is
    /// negative, and the unit is positive.
    pub fn new(
        layers: &[DMatrix<f64>],
        means: &[f64],
        deviations: &[f64],
        unit: f64,
    ) -> Result<Self, Error> {
        check_some("layers", layers.len())?;
        check_some("features", means.len())?;
        check_length("deviations", deviations.len(), means.len())?;
        check_values("mean", means, "finite", f64::is_finite)?;
        check_all_non_negative("deviation", deviations)?;
        check_positive("unit", unit)?;
        let (mut widths, mut parameters) = (vec![means.len()], Vec::new());
        for (depth, layer) in layers.iter().enumerate() {
            check_length("rows in a layer", layer.nrows(), widths[depth] + 1)?;
            check_some("units in a layer", layer.ncols())?;
            parameters.extend(copy(View::from(layer))?.as_slice());
            widths.push(layer.ncols());
        }
        let (means, deviations) = (means.to_vec(), deviations.to_vec());
        Ok(Self { means, deviations, layers: Layers::new(&widths), parameters, unit })
    }

    /// Each layer's weights, as [`Self::new`] takes them.
    pub fn layers(&self) -> Vec<DMatrix<f64>> {
        self.layers.matrices(&self.parameters)
    }

    /// What is taken from each feature.
    pub fn means(&self) -> &[f64] {
        &self.means
    }

    /// What each feature is then divided by.
    pub fn deviations(&self) -> &[f64] {
        &self.deviations
    }

    /// The diagonal entry for which an output of zero stands.
    pub fn unit(&self) -> f64 {
        self.unit
    }

    /// The process on the catalogue with these `features`, a row for each item.
    ///
    /// # Errors
    /// Unless the features are finite, and as many as in training.
    pub fn model<'f, T: Real>(&self, features: impl Into<View<'f, T>>) -> Result<Model, Error> {
        self.model_of(&copy(features.into())?)
    }

    pub(super) fn model_of(&self, features: &RowMatrix) -> Result<Model, Error> {
        check_length("features", features.ncols(), self.means.len())?;
        check_memory(features.nrows(), self.layers.units(), "take fewer items at a time")?;
        let outputs = self.layers.forward(&self.parameters, &self.standardize(features));
        Model::from_weights(self.weights(&outputs[outputs.len() - 1]))
    }

    pub(super) fn standardize(&self, features: &RowMatrix) -> RowMatrix {
        RowMatrix::from_fn(features.nrows(), features.ncols(), |item, column| {
            let (mean, deviation) = (self.means[column], self.deviations[column]);
            if deviation > 0.0 {
                features[(item, column)] / deviation - mean / deviation
            } else {
                0.0
            }
        })
    }

    /// The first output sets the item's quality, and the others its direction.
    pub(super) fn weights(&self, outputs: &RowMatrix) -> Weights {
        let (items, rank) = (outputs.nrows(), outputs.ncols() - 1);
        let diagonal: Vec<f64> = (0..items)
            .map(|item| self.unit * (LOG_RANGE * (outputs[(item, 0)] / LOG_RANGE).tanh()).exp())
            .collect();
        let mut factor = RowMatrix::zeros(items, rank);
        for (item, entry) in diagonal.iter().enumerate() {
            simd::add_scaled(factor.row_mut(item), entry.sqrt(), &outputs.row(item)[1..]);
        }
        Weights { diagonal, factor, rank }
    }
}

pub(super) fn copy<T: Real>(features: View<'_, T>) -> Result<RowMatrix, Error> {
    check_memory(features.nrows(), features.ncols(), "use fewer features")?;
    features.largest_magnitude()?;
    Ok(RowMatrix::from_view(features))
}
