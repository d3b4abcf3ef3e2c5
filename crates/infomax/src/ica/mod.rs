//! Independent component analysis.

mod describe;
mod search;
mod unmixing;

pub use describe::kurtosis;
use linalg_core::checks::{check_length, check_positive, check_setting, check_some};
use linalg_core::{AnyView, Convergence, Progress, Real, View};
use nalgebra::DMatrix;
pub use unmixing::Unmixing;

use crate::Density;
use crate::error::Error;
use crate::layer::Whitening;

/// How the likelihood is maximised.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub enum Method {
    /// Preconditioned L-BFGS, which first gets near on a share of the samples.
    #[default]
    Picard,
    /// Picard-O: the same, for sources that are exactly uncorrelated. It finds FastICA's solutions.
    Orthogonal,
    /// The stochastic natural-gradient rule of Infomax, on small blocks at a falling rate. It stops
    /// when a pass no longer moves the unmixing matrix.
    Infomax,
    /// ΔW = η(I - ⟨φuᵀ⟩)W, on all the samples at once.
    NaturalGradient {
        /// η, which is halved whenever a step would lower the likelihood.
        rate: f64,
    },
    /// ΔW = η(W⁻ᵀ - ⟨φxᵀ⟩), for white x.
    PlainGradient {
        /// η, as for the natural gradient.
        rate: f64,
    },
}

/// The built-in densities of independent sources, by their score functions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Sources {
    /// tanh u for each source that proves peaky, and u - tanh u for each that proves flat.
    #[default]
    Adaptive,
    /// Extended Infomax: u + tanh u for peaky sources, and u - tanh u for flat ones. Its Gaussian
    /// tails make it less accurate than the default on heavy-tailed sources.
    Extended,
    /// tanh u, from the density 1/cosh u. Peaky sources only.
    Cosh,
    /// tanh(u/2), from the logistic density of the original Infomax. Peaky sources only.
    Logistic,
}

/// The settings for finding independent sources in linear mixtures.
#[derive(Clone, Copy)]
pub struct Ica<'a> {
    method: Method,
    sources: Sources,
    density: Option<&'a dyn Density>,
    components: Option<usize>,
    highpass: Option<(f64, f64)>,
    start: Option<&'a DMatrix<f64>>,
    tolerance: f64,
    max_iterations: usize,
    seed: u64,
    progress: Progress<'a>,
}

/// A model, and how its fit went.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct IcaFit {
    /// The model.
    pub model: Unmixing,
    /// Why the search stopped. The residual is the natural gradient's largest entry.
    pub convergence: Convergence,
    /// -log|det W| - ⟨log q(u)⟩ in the data's units, without q's normaliser: on all the samples, at
    /// the start and after each iteration.
    pub losses: Vec<f64>,
    /// The channels that never change. They take no part.
    pub flat_channels: Vec<usize>,
}

impl Default for Ica<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Ica<'a> {
    /// Settings that reach the maximum of the likelihood for peaky and flat sources.
    pub fn new() -> Self {
        let (method, sources, progress) = Default::default();
        let (density, components, highpass, start) = Default::default();
        let (tolerance, max_iterations, seed) = (1e-7, 2000, 0);
        Self {
            method,
            sources,
            density,
            components,
            highpass,
            start,
            tolerance,
            max_iterations,
            seed,
            progress,
        }
    }

    /// Chooses the optimiser.
    #[must_use]
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Chooses a built-in density.
    #[must_use]
    pub fn sources(self, sources: Sources) -> Self {
        Self { sources, density: None, ..self }
    }

    /// Uses any density. If it models the sources jointly, they keep its order and scale.
    #[must_use]
    pub fn density(self, density: &'a dyn Density) -> Self {
        Self { density: Some(density), ..self }
    }

    /// Keeps this many principal components of the channels' correlations. By default the fit keeps
    /// all that stand above the noise of rounding.
    #[must_use]
    pub fn components(self, count: usize) -> Self {
        Self { components: Some(count), ..self }
    }

    /// Fits to a copy without the drifts below `cutoff`, in the units of the sampling `rate`. The
    /// model then applies to the unfiltered data.
    #[must_use]
    pub fn highpass(self, cutoff: f64, rate: f64) -> Self {
        Self { highpass: Some((cutoff, rate)), ..self }
    }

    /// Starts from an unmixing matrix, components x channels, such as that of an earlier fit.
    #[must_use]
    pub fn start(self, unmixing: &'a DMatrix<f64>) -> Self {
        Self { start: Some(unmixing), ..self }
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

    /// Any seed but the default 0 starts from a random rotation, and so may find another local
    /// maximum. It also orders the samples of [`Method::Infomax`].
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Watches the fit, and may cancel it.
    #[must_use]
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Finds the sources of `data`, which has a row for each sample and a column for each channel.
    ///
    /// Besides the data it holds one `f32` for each sample and component.
    ///
    /// # Errors
    /// If a value is not finite, there are no more samples than channels, no channel changes, the
    /// rank is below the components asked for, a setting is out of range, or the call is cancelled.
    pub fn fit<'v, T: Real>(&self, data: impl Into<View<'v, T>>) -> Result<IcaFit, Error> {
        self.fit_input(AnyView::of(data))
    }

    fn fit_input(&self, data: AnyView<'_>) -> Result<IcaFit, Error> {
        let components = self.check(data.ncols())?;
        let cutoff = self.highpass.map(|(cutoff, rate)| cutoff / rate);
        let (whitening, white) = Whitening::of(data, components, cutoff)?;
        let start = self.start.map(|unmixing| unmixing * &whitening.colorer);
        let (problem, convergence) = self.search(white.view(), start)?;
        let is_factorial = self.density.is_none_or(|density| density.dimension().is_none());
        let offset = log_volume(&whitening.colorer);
        let losses = problem.losses.iter().map(|loss| loss + offset).collect();
        let model = Unmixing::from_white(&whitening, problem.unmixing, is_factorial)?;
        Ok(IcaFit { model, convergence, losses, flat_channels: whitening.flat })
    }

    /// Returns the number of components, if the settings fix it.
    fn check(&self, channels: usize) -> Result<Option<usize>, Error> {
        check_positive("tolerance", self.tolerance)?;
        if let Method::NaturalGradient { rate } | Method::PlainGradient { rate } = self.method {
            check_positive("rate", rate)?;
        }
        if let Some((cutoff, rate)) = self.highpass {
            check_positive("sampling rate", rate)?;
            let is_allowed = (1e-7..0.49).contains(&(cutoff / rate));
            check_setting(
                "high-pass cutoff",
                cutoff,
                "positive, and under half the rate",
                is_allowed,
            )?;
        }
        if let Some(start) = self.start {
            check_length("columns in the start", start.ncols(), channels)?;
            View::from(start).largest_magnitude()?;
        }
        let implied = [self.start.map(DMatrix::nrows), self.density.and_then(Density::dimension)];
        let mut counts = self.components.into_iter().chain(implied.into_iter().flatten());
        let components = counts.next();
        check_some("components", components.unwrap_or(1))?;
        counts.try_for_each(|count| check_length("components", components.unwrap_or(0), count))?;
        Ok(components)
    }
}

impl std::fmt::Debug for Ica<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Ica");
        fields.field("method", &self.method).field("sources", &self.sources).finish_non_exhaustive()
    }
}

/// The logarithm of the volume that a matrix's columns span.
fn log_volume(matrix: &DMatrix<f64>) -> f64 {
    let size = matrix.amax();
    let sides = (matrix / size).qr().r().diagonal();
    sides.iter().map(|side| side.abs().max(f64::MIN_POSITIVE).ln() + size.ln()).sum()
}
