//! Conditional density modelling: the layer made block triangular, so that it models y given x.

use linalg_core::checks::{check_length, check_memory, check_positive, check_some};
use linalg_core::{AnyView, Convergence, Progress, Real, Stop, View};
use nalgebra::DMatrix;

use super::design::Data;
use super::{Regression, tails};
use crate::error::Error;
use crate::layer::{Freedom, Picard, Problem, Score, map_rows};

const MOST_ROUNDS: usize = 24;

/// The settings for robust regression: y = Cx + c + Ms, with independent Student sources s of noise.
///
/// ```
/// use infomax::{Conditional, nalgebra::DMatrix};
///
/// let x = DMatrix::from_fn(200, 1, |row, _| row as f64);
/// let y = x.map(|x| if x % 10.0 == 0.0 { 1e6 } else { 2.0 * x + x.sin() });
/// let model = Conditional::new().fit(&x, &y)?.model;
/// assert!((model.coefficients()[(0, 0)] - 2.0).abs() < 0.01);
/// # Ok::<(), infomax::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Conditional<'a> {
    degrees: Option<f64>,
    tolerance: f64,
    max_iterations: usize,
    progress: Progress<'a>,
}

/// A regression, and how its fit went.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ConditionalFit {
    /// The model.
    pub model: Regression,
    /// Why the search stopped. The residual is the natural gradient's largest entry.
    pub convergence: Convergence,
    /// The rank of the centred inputs. Collinear inputs share their coefficient.
    pub input_rank: usize,
}

impl Default for Conditional<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Conditional<'a> {
    /// Settings that learn how heavy each source's tails are.
    pub fn new() -> Self {
        Self { degrees: None, tolerance: 1e-7, max_iterations: 2000, progress: Progress::default() }
    }

    /// Fixes every source's ν, from 0.5 to 10⁶. A large one gives least squares.
    #[must_use]
    pub fn degrees(self, degrees: f64) -> Self {
        Self { degrees: Some(degrees), ..self }
    }

    /// Stops when no entry of the natural gradient is as large as this. The default is 10⁻⁷.
    #[must_use]
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// The most iterations, by default 2,000.
    #[must_use]
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    /// Watches the fit, and may cancel it.
    #[must_use]
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Models `outputs` given `inputs`. Each has a row for each sample. An intercept is included.
    ///
    /// # Errors
    /// If the rows differ in number or are no more than the columns of both, a value is not finite,
    /// a setting is out of range, or the call is cancelled.
    pub fn fit<'v, 'w, T: Real, U: Real>(
        &self,
        inputs: impl Into<View<'v, T>>,
        outputs: impl Into<View<'w, U>>,
    ) -> Result<ConditionalFit, Error> {
        self.fit_input(AnyView::of(inputs), AnyView::of(outputs))
    }

    fn fit_input(
        &self,
        inputs: AnyView<'_>,
        outputs: AnyView<'_>,
    ) -> Result<ConditionalFit, Error> {
        self.check(inputs, outputs)?;
        let (count, width) = (outputs.nrows(), outputs.ncols());
        let data = Data::new(inputs, outputs)?;
        let frozen = data.design.ncols();
        let least = tails::least_degrees(count, frozen - 1 + width);
        let mut model = data.least_squares(self.degrees.unwrap_or(least))?;
        let (mut round, mut iterations) = (0, 0);
        // The layer sees `f32`. Each round gives it the residuals of the round before, so that
        // neither gross outliers nor an exact fit cost any digits.
        loop {
            round += 1;
            let samples = data.samples(&model);
            let density = tails::Noise::new(frozen, &model.degrees)?;
            let mut problem = Problem {
                samples: samples.view(),
                score: Score::Given(&density),
                freedom: Freedom::Rows { frozen },
                unmixing: DMatrix::identity(frozen + width, frozen + width),
                losses: Vec::new(),
            };
            let max_iterations = (self.max_iterations - iterations).min(200);
            let limits =
                Picard { tolerance: self.tolerance, max_iterations, progress: self.progress };
            let convergence = limits.minimize(&mut problem)?;
            iterations += convergence.iterations;
            let rows = problem.unmixing.rows(frozen, width).into_owned();
            model.unmix_further(&rows.columns(frozen, width).into_owned())?;
            let change = -(&model.mixing * rows.columns(0, frozen));
            data.add(&mut model, &change);
            let is_last = round == MOST_ROUNDS || iterations == self.max_iterations;
            // A search that moved before it stalled may get further on fresh residuals.
            let is_over =
                convergence.stop == Stop::Converged || convergence.iterations == 0 && !is_last;
            let mut is_settled = rows.amax() < 100.0 && is_over;
            if self.degrees.is_none() && !is_last && rows.amax() < 100.0 {
                is_settled &=
                    !model.revise_tails(&map_rows(AnyView::of(&samples), &[], &rows, &[]), least);
            }
            if is_settled || is_last {
                let stop = if is_settled { convergence.stop } else { Stop::IterationLimit };
                let convergence = Convergence { stop, iterations, ..convergence };
                return Ok(ConditionalFit {
                    model: model.checked()?,
                    convergence,
                    input_rank: frozen - 1,
                });
            }
        }
    }

    fn check(&self, inputs: AnyView<'_>, outputs: AnyView<'_>) -> Result<(), Error> {
        check_positive("tolerance", self.tolerance)?;
        self.degrees.into_iter().try_for_each(tails::check_degrees)?;
        check_some("inputs", inputs.ncols())?;
        check_some("outputs", outputs.ncols())?;
        check_length("rows of outputs", outputs.nrows(), inputs.nrows())?;
        let (samples, channels) = (inputs.nrows(), inputs.ncols() + outputs.ncols());
        if samples <= channels {
            return Err(Error::TooFewSamples { samples, channels });
        }
        check_memory(samples, channels, "use fewer samples")?;
        outputs.largest_magnitude()?;
        Ok(())
    }
}
