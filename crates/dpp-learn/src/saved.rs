//! The models as they are stored. Each is loaded through its public constructor, which checks it.

use linalg_core::{RowMatrix, View};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use crate::{Error, KroneckerDpp, Model, Network};

#[derive(Serialize, Deserialize)]
pub(crate) struct ModelParts {
    diagonal: Vec<f64>,
    v: RowMatrix,
    b: RowMatrix,
    c: RowMatrix,
    sizes: Option<Vec<f64>>,
}

impl From<Model> for ModelParts {
    fn from(model: Model) -> Self {
        let [v, b, c] = model.factors().each_ref().map(by_rows);
        Self { diagonal: model.diagonal().to_vec(), v, b, c, sizes: model.sizes().map(Vec::from) }
    }
}

impl TryFrom<ModelParts> for Model {
    type Error = Error;

    fn try_from(parts: ModelParts) -> Result<Self, Error> {
        let model = Self::new(&parts.diagonal, &parts.v)?.with_skew(&parts.b, &parts.c)?;
        match parts.sizes {
            Some(shares) => model.with_sizes(&shares),
            None => Ok(model),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct KroneckerParts {
    first: RowMatrix,
    second: RowMatrix,
}

impl From<KroneckerDpp> for KroneckerParts {
    fn from(model: KroneckerDpp) -> Self {
        let [first, second] = model.factors().each_ref().map(by_rows);
        Self { first, second }
    }
}

impl TryFrom<KroneckerParts> for KroneckerDpp {
    type Error = Error;

    fn try_from(parts: KroneckerParts) -> Result<Self, Error> {
        Self::new(&parts.first, &parts.second)
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct NetworkParts {
    layers: Vec<RowMatrix>,
    means: Vec<f64>,
    deviations: Vec<f64>,
    unit: f64,
}

impl From<Network> for NetworkParts {
    fn from(network: Network) -> Self {
        Self {
            layers: network.layers().iter().map(by_rows).collect(),
            means: network.means().to_vec(),
            deviations: network.deviations().to_vec(),
            unit: network.unit(),
        }
    }
}

impl TryFrom<NetworkParts> for Network {
    type Error = Error;

    fn try_from(parts: NetworkParts) -> Result<Self, Error> {
        let layers: Vec<_> = parts.layers.iter().map(RowMatrix::to_matrix).collect();
        Self::new(&layers, &parts.means, &parts.deviations, parts.unit)
    }
}

fn by_rows(matrix: &DMatrix<f64>) -> RowMatrix {
    RowMatrix::from_view(View::from(matrix))
}
