//! Independent vector analysis: ICA in every frequency bin at once, with a model of the sources that
//! ties the bins together. It works in single precision.
//!
//! For a recording, [`audio::Separator`](crate::audio::Separator) makes every choice.

mod couplings;
mod demixing;
pub(crate) mod lanes;
mod low_rank;
mod model;
pub(crate) mod outputs;
mod spectrogram;
mod square;
mod sweep;
mod tile;
mod update;

pub use couplings::{ConditionalBins, ConditionalBinsFit, Couplings};
pub use demixing::Demixing;
use lanes::LANES;
use linalg_core::checks::{check_positive, check_setting};
use linalg_core::{Convergence, Progress, Stop};
pub use model::{Model, SourceModel};
use nalgebra::DMatrix;
use outputs::Outputs;
pub use spectrogram::Spectrogram;
use sweep::{Coupling, Sweeper};
pub use update::Update;

use crate::error::Error;

/// The numbers in a spectrogram.
pub type Complex = nalgebra::Complex<f32>;

/// The settings for separating the sources in a spectrogram.
#[derive(Clone, Copy)]
pub struct Iva<'a> {
    update: Update,
    model: Model,
    custom: Option<&'a dyn SourceModel>,
    sources: Option<usize>,
    reference: Option<usize>,
    start: Option<&'a Demixing>,
    max_iterations: usize,
    tolerance: f64,
    leading_bins: usize,
    progress: Progress<'a>,
}

/// Filters, and how their fit went.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct IvaFit {
    /// The filters.
    pub model: Demixing,
    /// Why the sweeps stopped. The residual is the last change in the loss.
    pub convergence: Convergence,
    /// -log q(y) - log |det W|² for each bin and frame, up to a constant: at the start and after
    /// each sweep.
    pub losses: Vec<f64>,
    /// The channels that are all zero. They take no part.
    pub silent_channels: Vec<usize>,
    /// The bins that are empty or short of full rank. They take no part, and pass the reference
    /// channel to the first source.
    pub deficient_bins: Vec<usize>,
}

impl Default for Iva<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Iva<'a> {
    /// The Gauss model, fitted by IP2.
    pub fn new() -> Self {
        Self {
            update: Update::default(),
            model: Model::default(),
            custom: None,
            sources: None,
            reference: None,
            start: None,
            max_iterations: 100,
            tolerance: 1e-6,
            leading_bins: usize::MAX,
            progress: Progress::default(),
        }
    }

    /// Chooses the update rule.
    #[must_use]
    pub fn update(self, update: Update) -> Self {
        Self { update, ..self }
    }

    /// Chooses a built-in model of the sources.
    #[must_use]
    pub fn model(self, model: Model) -> Self {
        Self { model, custom: None, ..self }
    }

    /// Uses any model of the sources.
    #[must_use]
    pub fn custom(self, model: &'a dyn SourceModel) -> Self {
        Self { custom: Some(model), ..self }
    }

    /// Finds this many sources, and takes the rest for steady background noise. The default is one
    /// for each channel that is neither silent nor a copy of others.
    #[must_use]
    pub fn sources(self, count: usize) -> Self {
        Self { sources: Some(count), ..self }
    }

    /// Gives the sources as this channel hears them. The default is the first that is not silent.
    #[must_use]
    pub fn reference(self, channel: usize) -> Self {
        Self { reference: Some(channel), ..self }
    }

    /// Starts from an earlier fit's filters, not from the whitened channels.
    #[must_use]
    pub fn start(self, filters: &'a Demixing) -> Self {
        Self { start: Some(filters), ..self }
    }

    /// Stops after this many sweeps. The default is 100.
    #[must_use]
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    /// Stops when a sweep changes the loss by less than this. The default is 1e-6, and 0 runs every
    /// sweep.
    #[must_use]
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Reports each sweep, and can cancel the fit.
    #[must_use]
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Makes a radial model take its loudness from the lowest bins alone. The others follow.
    pub(crate) fn leading_bins(self, leading_bins: usize) -> Self {
        Self { leading_bins, ..self }
    }

    /// Finds the filters that separate `mixture`.
    ///
    /// # Errors
    /// If a setting is out of range, there are fewer than two frames with sound for each channel or
    /// fewer independent channels than sources, a custom model is not finite, or it is cancelled.
    pub fn fit(&self, mixture: &Spectrogram) -> Result<IvaFit, Error> {
        self.check()?;
        let sources = self.sources.or(self.start.map(Demixing::sources));
        let mut outputs = Outputs::new(mixture, sources, self.reference)?;
        if let Some(start) = self.start {
            outputs.start_from(start)?;
        }
        let (convergence, losses) = self.descend(&mut outputs, "separating")?;
        let (model, deficient_bins) = (outputs.project_back(), outputs.deficient_bins());
        let silent_channels = outputs.silent_channels;
        Ok(IvaFit { model, convergence, losses, silent_channels, deficient_bins })
    }

    fn check(&self) -> Result<(), Error> {
        if let Update::NaturalGradient { rate } = self.update {
            check_positive("rate", rate)?;
        }
        if let Model::LowRank { bases } = self.model {
            let is_allowed = (1..=low_rank::MOST_BASES).contains(&bases);
            check_setting("number of bases", bases as f64, "from 1 to 32", is_allowed)?;
        }
        Ok(check_setting("tolerance", self.tolerance, "zero or more", self.tolerance >= 0.0)?)
    }

    /// Sweeps until the loss settles, and returns its history.
    pub(crate) fn descend(
        &self,
        outputs: &mut Outputs,
        task: &'static str,
    ) -> Result<(Convergence, Vec<f64>), Error> {
        let bins = outputs.bins();
        let bands;
        let coupling = match (self.custom, self.model) {
            (Some(model), _) => Coupling::Framewise { model, bins },
            (_, Model::Factorial) => Coupling::Framewise { model: &model::Factorial, bins },
            (_, Model::CrossFrequency { reach }) => {
                bands = model::CrossFrequency { reach };
                Coupling::Framewise { model: &bands, bins }
            }
            (_, Model::LowRank { bases }) => Coupling::LowRank { bases },
            (_, model) => Coupling::Radial { model, tiles: self.leading_bins.div_ceil(LANES) },
        };
        let mut sweeper = Sweeper::new(&mut outputs.tiles, outputs.sources, coupling);
        let mut losses: Vec<f64> = Vec::new();
        let (mut stop, mut residual) = (Stop::IterationLimit, f64::INFINITY);
        for sweep in 0..=self.max_iterations {
            let loss = sweeper.sweep((sweep > 0).then_some(self.update)) / bins as f64;
            if !loss.is_finite() {
                return Err(Error::Overflow("source model's loss"));
            }
            self.progress.report(task, sweep, self.max_iterations)?;
            residual = losses.last().map_or(residual, |last| (last - loss).abs());
            losses.push(loss);
            if residual < self.tolerance {
                stop = Stop::Converged;
                break;
            }
        }
        Ok((Convergence { stop, iterations: losses.len() - 1, residual }, losses))
    }
}

/// ICA of an instantaneous mixture of peaky complex sources, which is IVA with one bin.
///
/// Each row of `samples` is a sample. The result is the unmixing matrix, of sources x channels, for
/// the centred samples. For other settings, use [`Iva`] on a [`Spectrogram`] of one bin.
///
/// # Errors
/// As for [`Spectrogram::from_fn`] and [`Iva::fit`].
pub fn complex_ica(samples: &DMatrix<Complex>) -> Result<DMatrix<Complex>, Error> {
    let (frames, channels) = samples.shape();
    // A value that is not finite stays out of the mean, so that the error names its own place.
    let centre = |channel: usize| {
        let values = samples.column(channel).into_iter().filter(|value| value.is_finite());
        let add = |(re, im), value: &Complex| (re + f64::from(value.re), im + f64::from(value.im));
        let (re, im): (f64, f64) = values.fold((0.0, 0.0), add);
        Complex::new((re / frames as f64) as f32, (im / frames as f64) as f32)
    };
    let means: Vec<Complex> = (0..channels).map(centre).collect();
    let centred = |frame: usize, _, channel: usize| samples[(frame, channel)] - means[channel];
    let mixture = Spectrogram::from_fn(frames, 1, channels, centred)?;
    Ok(Iva::new().model(Model::Laplace).max_iterations(500).fit(&mixture)?.model.matrix(0))
}

/// The sources that [`complex_ica`] finds in `samples` of any scale, each with variance 1.
///
/// # Errors
/// As for [`complex_ica`].
pub fn complex_sources(
    samples: &DMatrix<nalgebra::Complex<f64>>,
) -> Result<DMatrix<Complex>, Error> {
    // Single precision holds neither a far scale nor a large mean.
    let mut centred = samples.clone();
    for mut channel in centred.column_iter_mut() {
        let sizes = channel.iter().map(|value| value.re.abs().max(value.im.abs()));
        let peak = sizes.fold(f64::MIN_POSITIVE, f64::max);
        if channel.iter().all(|value| value.is_finite()) {
            channel.unscale_mut(peak);
            channel.add_scalar_mut(-channel.mean());
        }
    }
    let centred = centred.map(|value| Complex::new(value.re as f32, value.im as f32));
    let mut sources = &centred * complex_ica(&centred)?.transpose();
    for mut source in sources.column_iter_mut() {
        let deviation = source.norm() / (source.len() as f32).sqrt();
        source.unscale_mut(deviation.max(f32::MIN_POSITIVE));
    }
    Ok(sources)
}
