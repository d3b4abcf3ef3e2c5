//! A conditional density across frequency: each bin's variance is predicted from the bins below it.

use std::f64::consts::PI;
use std::iter::zip;

use linalg_core::checks::{check_length, check_memory, check_non_negative};
use linalg_core::{Convergence, Progress, RowMatrix, Stop, parallel, simd};
use nalgebra::DMatrix;

use super::{SourceModel, Spectrogram};
use crate::error::Error;

/// The least baseline. Without it, silent frames would make the likelihood unbounded.
const FLOOR: f64 = 1e-6;

/// The settings for learning how the power in each frequency bin follows that in the bins below.
///
/// ```
/// use infomax::iva::{Complex, ConditionalBins, Spectrogram};
///
/// // The second bin is always as loud as the first.
/// let value = |frame: usize, _, _| Complex::new(1.0 + (frame % 5) as f32, 0.0);
/// let fit = ConditionalBins::new().fit(&Spectrogram::from_fn(100, 2, 1, value)?)?;
/// assert!(fit.model.to_matrix()[(1, 0)] > 0.9);
/// # Ok::<(), infomax::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct ConditionalBins<'a> {
    reach: usize,
    tolerance: f64,
    max_iterations: usize,
    progress: Progress<'a>,
}

/// Couplings, and how their fit went.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ConditionalBinsFit {
    /// The couplings.
    pub model: Couplings,
    /// Why the steps stopped. The residual is the last gain, in nats a value.
    pub convergence: Convergence,
}

/// A normalised density of one source's frames. With each bin scaled to a mean power of 1, bin f
/// is complex Gaussian with the variance b(f) + Σ c(f, g) |y(g)|², over bins g below it.
///
/// As a [`SourceModel`] it needs [`Update::NaturalGradient`](super::Update), since its weights can
/// be negative. Its loss is NaN, which fails the fit, on a mixture with another number of bins.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Vec<Bin>", into = "Vec<Bin>")
)]
pub struct Couplings(Vec<Bin>);

#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Bin {
    mean_power: f64,
    baseline: f64,
    /// To the bins just below this one, the lowest first.
    couplings: Vec<f64>,
}

impl Default for ConditionalBins<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> ConditionalBins<'a> {
    /// The default settings.
    pub fn new() -> Self {
        Self { reach: 32, tolerance: 1e-5, max_iterations: 1000, progress: Progress::default() }
    }

    /// How many bins below each one may predict it. The default is 32.
    pub fn reach(self, reach: usize) -> Self {
        Self { reach, ..self }
    }

    /// Stops when a step gains less than this many nats a value. The default is 10⁻⁵.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// The most steps, each of O(frames x bins x reach). The default is 1,000.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    /// Reports each step, and can cancel the fit.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Climbs the likelihood of `sources` by multiplicative steps. Their channels share the model.
    ///
    /// # Errors
    /// If the tolerance is negative, the work is too large, or it is cancelled.
    pub fn fit(&self, sources: &Spectrogram) -> Result<ConditionalBinsFit, Error> {
        check_non_negative("tolerance", self.tolerance)?;
        let reach = self.reach.min(sources.bins() - 1);
        check_memory(sources.bins(), reach, "use a shorter reach")?;
        let mut powers = powers(sources)?;
        let start = |bin: usize| {
            let mean = powers.row(bin).iter().sum::<f64>() / powers.ncols() as f64;
            let share = 1.0 / (bin.min(reach) + 1) as f64;
            let mean_power = if mean > 0.0 { mean } else { 1.0 };
            Bin { mean_power, baseline: share, couplings: vec![share; bin.min(reach)] }
        };
        let mut model = Couplings((0..sources.bins()).map(start).collect());
        model.normalise(&mut powers);

        let (values, mut loss) = (powers.as_slice().len(), f64::INFINITY);
        let mut convergence =
            Convergence { stop: Stop::IterationLimit, iterations: 0, residual: f64::INFINITY };
        while convergence.iterations < self.max_iterations && convergence.stop != Stop::Converged {
            self.progress.report("fitting", convergence.iterations, self.max_iterations)?;
            let step = |bins: std::ops::Range<usize>| model.0[bins.start].step(bins.start, &powers);
            let steps = parallel::map_ranges(model.bins(), 1, 3 * values * (reach + 8), step);
            let (losses, bins): (Vec<f64>, _) = steps.into_iter().unzip();
            let latest = losses.iter().sum::<f64>() / values as f64;
            (convergence.residual, loss, model.0) = (loss - latest, latest, bins);
            convergence.iterations += 1;
            if convergence.residual < self.tolerance {
                convergence.stop = Stop::Converged;
            }
        }
        Ok(ConditionalBinsFit { model, convergence })
    }
}

impl Couplings {
    /// The number of frequency bins.
    pub fn bins(&self) -> usize {
        self.0.len()
    }

    /// The mean power of each bin in the data of the fit, or 1 where that was silent.
    pub fn mean_powers(&self) -> Vec<f64> {
        self.0.iter().map(|bin| bin.mean_power).collect()
    }

    /// The matrix with c(f, g) below its diagonal, and b(f) on it.
    pub fn to_matrix(&self) -> DMatrix<f64> {
        let mut matrix = DMatrix::zeros(self.bins(), self.bins());
        for (index, bin) in self.0.iter().enumerate() {
            matrix[(index, index)] = bin.baseline;
            bin.links(index).for_each(|(below, coupling)| matrix[(index, below)] = coupling);
        }
        matrix
    }

    /// The mean log-density of a frame of one channel, in nats.
    ///
    /// # Errors
    /// If the bins are not those of the fit, or `sources` is too large.
    pub fn log_likelihood(&self, sources: &Spectrogram) -> Result<f64, Error> {
        check_length("bins", sources.bins(), self.bins())?;
        let mut powers = powers(sources)?;
        self.normalise(&mut powers);
        let of_bin = |(index, bin): (usize, &Bin)| {
            let loss = loss(powers.row(index), &bin.variances(index, &powers));
            -loss / powers.ncols() as f64 - (PI * bin.mean_power).ln()
        };
        let total: f64 = self.0.iter().enumerate().map(of_bin).sum();
        if total.is_finite() { Ok(total) } else { Err(Error::Overflow("likelihood")) }
    }

    fn normalise(&self, powers: &mut RowMatrix) {
        for (index, bin) in self.0.iter().enumerate() {
            simd::scale(powers.row_mut(index), bin.mean_power.recip());
        }
    }
}

impl SourceModel for Couplings {
    fn weigh(&self, powers: &[f32], weights: &mut [f32]) -> f64 {
        if powers.len() != self.bins() {
            return f64::NAN;
        }
        let mut total = 0.0;
        for (index, bin) in self.0.iter().enumerate() {
            let parts = bin.links(index).map(|(below, link)| link * f64::from(powers[below]));
            let (variance, power) = (bin.baseline + parts.sum::<f64>(), f64::from(powers[index]));
            total += loss(&[power], &[variance]);
            weights[index] = variance.recip() as f32;
            let slope = (1.0 - power / variance) / variance;
            bin.links(index).for_each(|(below, link)| weights[below] += (link * slope) as f32);
        }
        total
    }
}

impl Bin {
    /// Each bin that predicts this one, which is number `index`, and its coupling.
    fn links(&self, index: usize) -> impl Iterator<Item = (usize, f64)> {
        zip(index - self.couplings.len().., self.couplings.iter().copied())
    }

    fn variances(&self, index: usize, powers: &RowMatrix) -> Vec<f64> {
        let mut variances = vec![self.baseline; powers.ncols()];
        let below: Vec<_> = self.links(index).map(|(below, _)| powers.row(below)).collect();
        simd::add_combination(&mut variances, &self.couplings, &below);
        variances
    }

    /// The loss, and the bin after each weight is multiplied by the ratio of the two parts of its
    /// gradient, as in factorisation under the Itakura-Saito divergence.
    fn step(&self, index: usize, powers: &RowMatrix) -> (f64, Self) {
        let (own, variances) = (powers.row(index), self.variances(index, powers));
        let down: Vec<_> = variances.iter().map(|variance| variance.recip()).collect();
        let up: Vec<_> = zip(own, &down).map(|(power, down)| power * down * down).collect();
        let scaled = |weight, up: f64, down: f64| if down > 0.0 { weight * up / down } else { 0.0 };
        let link = |(below, coupling)| {
            let below = powers.row(below);
            let next = scaled(coupling, simd::dot(below, &up), simd::dot(below, &down));
            // Smaller couplings would end as subnormal numbers, which are slow.
            if next < 1e-100 { 0.0 } else { next }
        };
        let baseline = scaled(self.baseline, up.iter().sum(), down.iter().sum()).max(FLOOR);
        let couplings = self.links(index).map(link).collect();
        (loss(own, &variances), Self { mean_power: self.mean_power, baseline, couplings })
    }
}

/// |y|², with a row for each bin and a column for each frame of each channel.
fn powers(sources: &Spectrogram) -> Result<RowMatrix, Error> {
    let (frames, columns) = (sources.frames(), sources.frames() * sources.channels());
    check_memory(sources.bins(), columns, "use fewer frames")?;
    Ok(RowMatrix::from_fn(sources.bins(), columns, |bin, column| {
        let value = sources.get(column % frames, bin, column / frames);
        f64::from(value.re).powi(2) + f64::from(value.im).powi(2)
    }))
}

fn loss(powers: &[f64], variances: &[f64]) -> f64 {
    zip(powers, variances).map(|(power, variance)| variance.ln() + power / variance).sum()
}

#[cfg(feature = "serde")]
impl From<Couplings> for Vec<Bin> {
    fn from(model: Couplings) -> Self {
        model.0
    }
}

#[cfg(feature = "serde")]
impl TryFrom<Vec<Bin>> for Couplings {
    type Error = Error;

    fn try_from(bins: Vec<Bin>) -> Result<Self, Error> {
        use linalg_core::checks::{check_all_non_negative, check_values};

        for (index, Bin { mean_power, baseline, couplings }) in bins.iter().enumerate() {
            check_length("couplings", couplings.len(), couplings.len().min(index))?;
            check_all_non_negative("coupling", couplings)?;
            let is_scale = |value: f64| value.is_normal() && value > 0.0;
            check_values("scale", &[*mean_power, *baseline], "positive and finite", is_scale)?;
        }
        Ok(Self(bins))
    }
}
