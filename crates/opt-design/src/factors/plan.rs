//! From a model to a run sheet.

use linalg_core::checks::check_some;
use linalg_core::{RowMatrix, View};

use super::{Model, coordinate};
use crate::exact::shuffle;
use crate::problem::Known;
use crate::{Error, Exact, Method, Quality};

/// The tabu search lists a grid whose model matrix has at most this many entries.
const LISTED: usize = 1 << 21;

/// A design in natural units.
#[derive(Debug, Clone)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "crate::saved::PlanParts"))]
pub struct Plan {
    /// The settings of each new run, in a random order in which to carry them out.
    pub runs: RowMatrix,
    /// Each run's row among the candidates, unless the grid was too large to list.
    pub indices: Option<Vec<usize>>,
    /// How good the design is, for the model's coded matrix.
    pub quality: Quality,
}

impl Exact<'_> {
    /// Plans runs on the model's [grid](Model::grid).
    ///
    /// Where that is too large to list, the default method is coordinate exchange. Its bound
    /// holds for the whole box of settings and ignores exclusions, so it is looser; and I then
    /// averages over that box.
    ///
    /// # Errors
    /// As [`run`](Self::run), with aliased terms named.
    pub fn plan(&self, model: &Model) -> Result<Plan, Error> {
        self.check()?;
        let size = model.grid_size()?;
        // With no repeats, coordinate exchange needs room to move.
        let is_crowded = !self.repeats && size / 4 < self.runs;
        if size.saturating_mul(model.terms.len()) <= LISTED
            || is_crowded
            || self.method != Method::Tabu
        {
            return self.plan_listed(model, model.grid()?);
        }
        self.in_terms_of(model, |settings| {
            let (mut points, quality) = coordinate::search(settings, model, self.known.fixed)?;
            shuffle(&mut points, self.seed);
            let runs =
                RowMatrix::from_fn(self.runs, model.factors.len(), |run, at| points[run][at]);
            Ok(Plan { runs, indices: None, quality })
        })
    }

    /// Plans runs among those `candidates` that the model does not exclude. Each is a row with a
    /// setting for each factor.
    ///
    /// # Errors
    /// As [`run`](Self::run), with aliased terms named.
    pub fn plan_among<'b>(
        &self,
        model: &Model,
        candidates: impl Into<View<'b, f64>>,
    ) -> Result<Plan, Error> {
        self.plan_listed(model, RowMatrix::from_view(candidates.into()))
    }

    fn plan_listed(&self, model: &Model, candidates: RowMatrix) -> Result<Plan, Error> {
        let mut matrix = model.matrix(&candidates)?;
        let allowed: Vec<usize> =
            (0..candidates.nrows()).filter(|&row| model.allows(candidates.row(row))).collect();
        if !model.exclusions.is_empty() {
            check_some("runs that are not excluded", allowed.len())?;
        }
        if allowed.len() < matrix.nrows() {
            matrix = RowMatrix::from_fn(allowed.len(), matrix.ncols(), |row, a| {
                matrix[(allowed[row], a)]
            });
        }
        let design = self.in_terms_of(model, |settings| settings.choose(matrix.view()))?;
        let indices: Vec<usize> =
            design.shuffled(self.seed).iter().map(|&row| allowed[row]).collect();
        let runs = RowMatrix::from_fn(self.runs, candidates.ncols(), |run, at| {
            candidates[(indices[run], at)]
        });
        Ok(Plan { runs, indices: Some(indices), quality: design.quality })
    }

    /// Calls `work` with the fixed runs as rows of the model matrix, and names aliased terms.
    fn in_terms_of<R>(
        &self,
        model: &Model,
        work: impl FnOnce(&Exact<'_>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let fixed = self.known.fixed.map(|points| model.matrix(points)).transpose()?;
        let known = Known { fixed: fixed.as_ref().map(RowMatrix::view), ..self.known };
        work(&Exact { known, ..*self }).map_err(|error| match error {
            Error::Aliased { aliases, .. } => Error::Aliased { aliases, names: model.term_names() },
            other => other,
        })
    }
}
