//! Dependent component analysis: a square transform to sources in overlapping groups.
//!
//! The normaliser depends on the groups' weights but not on the transform. So the transform is
//! learned exactly, by `infomax`, and only the weights need score matching or a sleep phase.

mod arrange;
mod groups;
mod matching;
mod scales;

pub use groups::Groups;
use infomax::{Ica, IcaFit, Sources, Unmixing};
use linalg_core::{Convergence, Progress, Real, RowMatrix, Stop, View};

use self::scales::Balance;
use crate::{Error, WakeSleep};

/// The most turns between transform and weights.
const MOST_TURNS: usize = 20;
/// The rows on which components are arranged and groups weighed.
const MOST_ROWS: usize = 100_000;

/// How the groups' weights are learned.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Weighing {
    /// By score matching, together with the sources' scales.
    #[default]
    ScoreMatching,
    /// By maximum likelihood, with Hamiltonian chains for the sleep phase, at the scales that score
    /// matching finds.
    Sleep,
    /// They stay as given. With equal weights on a grid, this is topographic ICA.
    Fixed,
}

/// The settings for dependent component analysis.
#[derive(Debug, Clone)]
pub struct Dca<'a> {
    groups: Groups,
    weighing: Weighing,
    seed: u64,
    progress: Progress<'a>,
}

/// A transform, the density of its sources, and how their fit went.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct DcaFit {
    /// The transform, with a component for each unit of the groups.
    pub model: Unmixing,
    /// The groups, with their weights.
    pub groups: Groups,
    /// Why the fit stopped. With learned weights an iteration is one turn of each, and the residual
    /// is the largest change of a weight, over their mean.
    pub convergence: Convergence,
}

impl<'a> Dca<'a> {
    /// Settings for sources in these groups.
    pub fn new(groups: Groups) -> Self {
        Self { groups, weighing: Weighing::default(), seed: 0, progress: Progress::default() }
    }

    /// Chooses how the weights are learned.
    #[must_use]
    pub fn weighing(self, weighing: Weighing) -> Self {
        Self { weighing, ..self }
    }

    /// Seeds the arrangement of the components, and any chains. The default is 0.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Watches the fit, and may cancel it.
    #[must_use]
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Fits the rows of `data`: first by ICA, whose components are then placed in the groups, and
    /// then by turns of transform and weights. With more channels than units it keeps the leading
    /// principal components.
    ///
    /// Learned weights are for sources whose mean variance is 1, which fixes the scale that they
    /// share with the transform.
    ///
    /// # Errors
    /// As for [`Ica::fit`].
    pub fn fit<'v, T: Real>(&self, data: impl Into<View<'v, T>>) -> Result<DcaFit, Error> {
        let data = data.into();
        let stride = data.nrows().div_ceil(MOST_ROWS).max(1);
        let rows = RowMatrix::from_fn(data.nrows() / stride, data.ncols(), |row, column| {
            data[(row * stride, column)].into()
        });
        self.fit_by(&|ica| ica.fit(data), rows)
    }

    /// `unmix` fits all the data, of which `rows` are a share.
    fn fit_by(
        &self,
        unmix: &dyn Fn(Ica<'_>) -> Result<IcaFit, infomax::Error>,
        rows: RowMatrix,
    ) -> Result<DcaFit, Error> {
        let mut groups = self.groups.clone();
        let ica = Ica::new().components(groups.membership.ncols()).progress(self.progress);
        let mut model = unmix(ica.sources(Sources::Cosh).tolerance(1e-2))?.model;
        let order = arrange::arrange(&groups, &model.transform(&rows)?, self.seed);
        let mut start = model.unmixing().select_rows(&order);
        let (mut turn, tolerance) = (0, if self.weighing == Weighing::Sleep { 0.1 } else { 0.02 });
        let mut balance = Balance::new(&groups);
        loop {
            let fit = unmix(ica.density(&groups).start(&start).tolerance(1e-4))?;
            (model, turn) = (fit.model, turn + 1);
            if self.weighing == Weighing::Fixed {
                return Ok(DcaFit { model, groups, convergence: fit.convergence });
            }
            let (mut sources, before) = (model.transform(&rows)?, groups.weights());
            let spreads = spreads(&sources);
            scale_columns(
                &mut sources,
                &Vec::from_iter(spreads.iter().map(|spread| spread.recip())),
            );
            let balanced = balance.fit(&mut groups, &sources, self.progress)?;
            let scales: Vec<f64> =
                balance.variances().iter().map(|variance| variance.sqrt()).collect();
            scale_columns(&mut sources, &scales);
            start = model
                .unmixing()
                .map_with_location(|unit, _, weight| weight * scales[unit] / spreads[unit]);
            if self.weighing == Weighing::Sleep {
                let sleep = WakeSleep::new().steps(600).seed(self.seed).progress(self.progress);
                groups = sleep.fit(groups, &sources)?.model;
            }
            let changes = before.iter().zip(groups.weights()).map(|(old, new)| (new - old).abs());
            let residual =
                changes.fold(0.0, f64::max) * before.len() as f64 / before.iter().sum::<f64>();
            if residual < tolerance || turn == MOST_TURNS {
                let stop = match (residual < tolerance, balanced.stop) {
                    (true, Stop::Converged) => fit.convergence.stop,
                    (true, stop) => stop,
                    (false, _) => Stop::IterationLimit,
                };
                let convergence = Convergence { stop, iterations: turn, residual };
                return Ok(DcaFit {
                    model: Unmixing::new(&start, model.mean())?,
                    groups,
                    convergence,
                });
            }
        }
    }
}

/// The root mean square of each column.
fn spreads(sources: &RowMatrix) -> Vec<f64> {
    let mut squares = vec![0.0; sources.ncols()];
    for row in sources.as_slice().chunks_exact(sources.ncols()) {
        squares.iter_mut().zip(row).for_each(|(square, value)| *square += value * value);
    }
    squares.iter().map(|square| (square / sources.nrows() as f64).max(1e-24).sqrt()).collect()
}

fn scale_columns(sources: &mut RowMatrix, factors: &[f64]) {
    for row in sources.as_mut_slice().chunks_exact_mut(factors.len()) {
        row.iter_mut().zip(factors).for_each(|(value, factor)| *value *= factor);
    }
}
