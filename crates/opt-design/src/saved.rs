//! Models, designs and ellipsoids as they are stored, and their checks on loading.

use linalg_core::checks::{check_length, check_setting, check_some, check_values};
use linalg_core::{RowMatrix, View};
use serde::{Deserialize, Serialize};

use crate::ellipsoid::shape::check_form;
use crate::factors::Recipe;
use crate::{Design, Ellipsoid, Error, Factor, Model, Plan, Quality};

#[derive(Serialize, Deserialize)]
pub(crate) struct ModelParts {
    factors: Vec<FactorParts>,
    recipe: Recipe,
}

/// A category has labels, a number has settings, and a measured factor has neither.
#[derive(Serialize, Deserialize)]
struct FactorParts {
    name: String,
    settings: Vec<f64>,
    labels: Option<Vec<String>>,
}

impl From<Model> for ModelParts {
    fn from(model: Model) -> Self {
        let parts = |factor: &Factor| FactorParts {
            name: factor.name().to_owned(),
            settings: factor.labels().map_or(factor.settings().to_vec(), |_| Vec::new()),
            labels: factor.labels().map(Vec::from),
        };
        Self { factors: model.factors().iter().map(parts).collect(), recipe: model.recipe }
    }
}

impl TryFrom<ModelParts> for Model {
    type Error = Error;

    fn try_from(ModelParts { factors, recipe }: ModelParts) -> Result<Self, Error> {
        let factor = |FactorParts { name, settings, labels }| match labels {
            Some(labels) => Factor::categorical(name, labels),
            None if settings.is_empty() => Factor::measured(name),
            None => Factor::numeric(name, settings),
        };
        let mut model = Self::new(factors.into_iter().map(factor).collect(), recipe.terms)?;
        for name in &recipe.main_effect_only {
            model = model.main_effect_only(name)?;
        }
        recipe.exclude.iter().try_fold(model, |model, rule| model.exclude(rule))
    }
}

#[derive(Deserialize)]
pub(crate) struct QualityParts {
    log_det: f64,
    loss: f64,
    bound: f64,
    efficiency: f64,
}

impl TryFrom<QualityParts> for Quality {
    type Error = Error;

    fn try_from(parts: QualityParts) -> Result<Self, Error> {
        let QualityParts { log_det, loss, bound, efficiency } = parts;
        check_setting("log determinant", log_det, "finite", log_det.is_finite())?;
        check_setting("loss", loss, "finite", loss.is_finite())?;
        check_setting("bound", bound, "at most the loss", bound <= loss)?;
        let follows = (efficiency - (bound - loss).exp()).abs() <= 1e-9;
        check_setting("efficiency", efficiency, "exp(bound - loss)", follows)?;
        Ok(Self { log_det, loss, bound, efficiency })
    }
}

#[derive(Deserialize)]
pub(crate) struct DesignParts {
    indices: Vec<usize>,
    quality: Quality,
}

impl TryFrom<DesignParts> for Design {
    type Error = Error;

    fn try_from(DesignParts { mut indices, quality }: DesignParts) -> Result<Self, Error> {
        check_some("runs", indices.len())?;
        indices.sort_unstable();
        Ok(Self { indices, quality })
    }
}

#[derive(Deserialize)]
pub(crate) struct PlanParts {
    runs: RowMatrix,
    indices: Option<Vec<usize>>,
    quality: Quality,
}

impl TryFrom<PlanParts> for Plan {
    type Error = Error;

    fn try_from(PlanParts { runs, indices, quality }: PlanParts) -> Result<Self, Error> {
        check_some("runs", runs.as_slice().len())?;
        runs.view().largest_magnitude()?;
        check_length("indices", indices.as_ref().map_or(runs.nrows(), Vec::len), runs.nrows())?;
        Ok(Self { runs, indices, quality })
    }
}

/// The axes are kept beside the shape, which cannot give those of a flat ellipsoid.
#[derive(Serialize, Deserialize)]
pub(crate) struct EllipsoidParts {
    center: Vec<f64>,
    shape: RowMatrix,
    axes: RowMatrix,
    radii: Vec<f64>,
    log_volume: f64,
}

impl From<Ellipsoid> for EllipsoidParts {
    fn from(Ellipsoid { center, shape, axes, radii, log_volume }: Ellipsoid) -> Self {
        let [shape, axes] = [&shape, &axes].map(|matrix| RowMatrix::from_view(View::from(matrix)));
        Self { center, shape, axes, radii, log_volume }
    }
}

impl TryFrom<EllipsoidParts> for Ellipsoid {
    type Error = Error;

    fn try_from(parts: EllipsoidParts) -> Result<Self, Error> {
        let EllipsoidParts { center, shape, axes, radii, log_volume } = parts;
        check_form(&center, shape.view())?;
        check_length("axes", axes.nrows(), radii.len())?;
        check_length("coordinates of an axis", axes.ncols(), center.len())?;
        axes.view().largest_magnitude()?;
        let (dimension, fits) = (radii.len() as f64, radii.len() <= center.len());
        check_setting("dimension", dimension, "at most the number of coordinates", fits)?;
        let is_length = |radius: f64| radius > 0.0 && radius.is_finite();
        check_values("radius", &radii, "positive and finite", is_length)?;
        check_setting("log volume", log_volume, "finite", log_volume.is_finite())?;
        Ok(Self { center, shape: shape.to_matrix(), axes: axes.to_matrix(), radii, log_volume })
    }
}
