//! Natural-gradient Infomax on a stream.

use std::f64::consts::SQRT_2;

use crate::{CoreError, Ica, Unmixing};
use linalg_core::checks::{check_length, check_memory, check_setting, check_some};
use linalg_core::{AnyView, Progress, Real, RowMatrix, View, dense};
use nalgebra::{DMatrix, DVector};

use super::turns::Turns;
use crate::error::Error;
use crate::layer::{Precision, Score, Shape, Shapes, Whitening, map_rows, natural_step};

/// Samples in one step.
const BLOCK: usize = 64;
/// A channel has left the known subspace if it misses by this share of its deviation.
const STRAY: f64 = 0.1;
/// Steeper than the batch fit's shape, which plain steps follow too slowly out of a saddle.
const FLAT: Shape = Shape { linear: 1.0, gain: -2.0 };

/// ICA of a stream, which follows a mixing that changes. It finds peaky and flat sources.
///
/// A batch fit of the first samples fixes the rank and scale. Each further block of 64 makes one
/// natural-gradient step. The result does not depend on how the stream is cut into calls.
///
/// ```
/// use infomax::{OnlineIca, nalgebra::DMatrix};
///
/// let mut stream = OnlineIca::new(2);
/// for first in (0..2000).step_by(100) {
///     let waves = DMatrix::from_fn(100, 2, |row, j| ((first + row) as f64 / [7.0, 3.1][j]).sin());
///     stream.partial_fit(&(waves * DMatrix::from_row_slice(2, 2, &[1.0, 0.5, 0.3, 1.0])))?;
/// }
/// assert_eq!(stream.model()?.components(), 2);
/// # Ok::<(), infomax::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Saved")
)]
pub struct OnlineIca {
    channels: usize,
    memory: usize,
    /// Samples that wait for the next step or batch fit.
    pending: Vec<f64>,
    needs_batch: bool,
    tracker: Option<Tracker>,
}

impl OnlineIca {
    /// A stream of this many channels, with no samples yet.
    pub fn new(channels: usize) -> Self {
        let memory = channels.saturating_mul(100).max(2000);
        Self { channels, memory, pending: Vec::new(), needs_batch: true, tracker: None }
    }

    /// The reciprocal of the learning rate per sample: at least 256, and by default 100 a channel or
    /// 2,000 if that is more. A longer memory is more accurate, and slower to follow a change.
    #[must_use]
    pub fn memory(self, samples: usize) -> Self {
        Self { memory: samples, ..self }
    }

    /// The samples that the first model needs: 40 a channel, and at least 512.
    pub fn warm_up(&self) -> usize {
        self.channels.saturating_mul(40).max(512)
    }

    /// Learns from the next samples, one a row. Stretches in which nothing changes are skipped. If
    /// the samples leave the subspace seen so far, a new batch fit finds the rank and order again.
    ///
    /// # Errors
    /// If a setting or the number of columns is wrong, or a value is not finite: then nothing is
    /// learnt. Also if a batch fit fails, as for [`Ica::fit`].
    pub fn partial_fit<'a, T: Real>(
        &mut self,
        samples: impl Into<View<'a, T>>,
    ) -> Result<(), Error> {
        self.take(AnyView::of(samples), Progress::default())
    }

    /// [`partial_fit`](Self::partial_fit), watched by `progress`.
    ///
    /// # Errors
    /// Also if cancelled. The stream then keeps the samples that were reported done.
    pub fn partial_fit_with_progress<'a, 'p, T: Real>(
        &mut self,
        samples: impl Into<View<'a, T>>,
        progress: impl Into<Progress<'p>>,
    ) -> Result<(), Error> {
        self.take(AnyView::of(samples), progress.into())
    }

    fn take(&mut self, samples: AnyView<'_>, progress: Progress<'_>) -> Result<(), Error> {
        let channels = self.channels;
        self.check()?;
        check_length("columns", samples.ncols(), channels)?;
        samples.largest_magnitude()?;
        for row in 0..samples.nrows() {
            if row.is_multiple_of(16 * BLOCK) {
                progress.report("unmixing", row, samples.nrows())?;
            }
            let filled = self.pending.len();
            self.pending.resize(filled + channels, 0.0);
            samples.copy_row(row, &mut self.pending[filled..]);
            if self.pending.len() >= self.awaited() * channels {
                let values = std::mem::take(&mut self.pending);
                self.learn(&values)?;
            }
        }
        Ok(())
    }

    /// The model as it is now. Its sources keep their order from step to step, at variances of about 2 to 4.
    ///
    /// # Errors
    /// Until [`warm_up`](Self::warm_up) samples that change have come.
    pub fn model(&self) -> Result<Unmixing, Error> {
        let (found, expected) = (self.pending.len() / self.channels.max(1), self.warm_up());
        self.tracker
            .as_ref()
            .ok_or(Error::Core(CoreError::Length { what: "samples", found, expected }))?
            .model()
    }

    fn check(&self) -> Result<(), Error> {
        check_some("channels", self.channels)?;
        check_memory(self.warm_up(), self.channels, "use fewer channels")?;
        Ok(check_setting("memory", self.memory as f64, "at least 256", self.memory >= 4 * BLOCK)?)
    }

    fn awaited(&self) -> usize {
        if self.needs_batch { self.warm_up() } else { BLOCK }
    }

    fn learn(&mut self, values: &[f64]) -> Result<(), Error> {
        let channels = self.channels;
        // Silence would only blow the transform up.
        if values[channels..] == values[..values.len() - channels] {
            return Ok(());
        }
        let block = View::of_rows(values, values.len() / channels, channels, channels);
        match &mut self.tracker {
            Some(tracker) if !self.needs_batch => {
                self.needs_batch = !tracker.step(block, BLOCK as f64 / self.memory as f64);
            }
            _ => match Tracker::new(block) {
                Ok(tracker) => (self.tracker, self.needs_batch) = (Some(tracker), false),
                Err(Error::Core(CoreError::Empty(_))) => {}
                Err(error) => return Err(error),
            },
        }
        Ok(())
    }
}

/// What has been learnt since the batch fit, in terms of that fit's sources.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Tracker {
    base: Unmixing,
    mean: Vec<f64>,
    /// Column by column.
    transform: Vec<f64>,
    /// Running means of the statistic that tells peaky sources from flat ones.
    peakiness: Vec<f64>,
    turns: Turns,
}

impl Tracker {
    fn new(samples: View<'_, f64>) -> Result<Self, Error> {
        let base = Ica::new().tolerance(1e-3).max_iterations(100).fit(samples)?.model;
        let width = base.components();
        let white: RowMatrix<f32> =
            map_rows(AnyView::of(samples), base.mean(), base.unmixing(), &[]);
        // Nearer than 1 to the scales at which the shapes settle.
        let transform = DMatrix::identity(width, width) * 1.4;
        let shapes = Shapes::new(width, Shape::COSH, FLAT);
        let moments =
            Score::Tanh(shapes.clone()).moments(white.view(), &transform, Precision::Single, false);
        let peakiness = (0..width).map(|source| shapes.peakiness(&moments, source)).collect();
        Ok(Self {
            base,
            mean: vec![0.0; width],
            transform: transform.as_slice().to_vec(),
            peakiness,
            turns: Turns::new(width),
        })
    }

    fn transform(&self) -> DMatrix<f64> {
        DMatrix::from_column_slice(self.mean.len(), self.mean.len(), &self.transform)
    }

    /// Returns false if the batch fit no longer describes the stream.
    fn step(&mut self, block: View<'_, f64>, rate: f64) -> bool {
        let width = self.mean.len();
        let sources: RowMatrix =
            map_rows(AnyView::of(block), self.base.mean(), self.base.unmixing(), &[]);
        if width < block.ncols() && self.has_strayed(block, &sources) {
            return false;
        }
        let white = RowMatrix::from_fn(block.nrows(), width, |i, j| {
            (sources[(i, j)] - self.mean[j]) as f32
        });
        let mut shapes = Shapes::new(width, Shape::COSH, FLAT);
        shapes.revise(&self.peakiness, false);
        let mut transform = self.transform();
        let moments = natural_step(&Score::Tanh(shapes.clone()), &white, &mut transform, rate);
        if !(moments.squares.iter().sum::<f64>().is_finite() && transform.norm() < 1e12) {
            return false;
        }
        for (source, peakiness) in self.peakiness.iter_mut().enumerate() {
            *peakiness += rate * (shapes.peakiness(&moments, source).clamp(-1.0, 1.0) - *peakiness);
        }
        // Like the step, the mean's move is shortened where an outlier would throw it far.
        let shift = white.to_matrix().map(f64::from).row_mean_tr();
        let share = rate / (&transform * &shift).amax().max(1.0);
        self.mean.iter_mut().zip(&shift).for_each(|(mean, shift)| *mean += share * shift);
        let samples = RowMatrix::<f64>::from_view(white.view());
        let sources = dense::multiply((&transform).into(), samples.view().transpose());
        if let Some((i, j)) = self.turns.watch(sources, rate) {
            let (first, second) = (transform.row(i) / SQRT_2, transform.row(j) / SQRT_2);
            transform.set_row(i, &(&first + &second));
            transform.set_row(j, &(first - second));
            (self.peakiness[i], self.peakiness[j], self.turns) = (0.0, 0.0, Turns::new(width));
        }
        self.transform.copy_from_slice(transform.as_slice());
        true
    }

    /// Whether the sources fail to rebuild most of the samples.
    fn has_strayed(&self, block: View<'_, f64>, sources: &RowMatrix) -> bool {
        let (mixing, mean) = (self.base.mixing(), self.base.mean());
        let rebuilt: RowMatrix = map_rows(AnyView::of(sources), &[], mixing, mean);
        (0..block.ncols()).any(|channel| {
            let slack = STRAY * mixing.row(channel).lp_norm(1) + 1e-14 * mean[channel].abs();
            let misses =
                |&row: &usize| (block[(row, channel)] - rebuilt[(row, channel)]).abs() > slack;
            2 * (0..block.nrows()).filter(misses).count() > block.nrows()
        })
    }

    fn model(&self) -> Result<Unmixing, Error> {
        let (whitener, colorer) = (self.base.unmixing().clone(), self.base.mixing().clone());
        let shift = &colorer * DVector::from_column_slice(&self.mean);
        let mean = self.base.mean().iter().zip(&shift).map(|(mean, shift)| mean + shift).collect();
        let whitening = Whitening { mean, whitener, colorer, flat: Vec::new() };
        Unmixing::from_white(&whitening, self.transform(), false)
    }
}

#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
struct Saved {
    channels: usize,
    memory: usize,
    pending: Vec<f64>,
    needs_batch: bool,
    tracker: Option<Tracker>,
}

#[cfg(feature = "serde")]
impl TryFrom<Saved> for OnlineIca {
    type Error = Error;

    fn try_from(
        Saved { channels, memory, pending, needs_batch, tracker }: Saved,
    ) -> Result<Self, Error> {
        let needs_batch = needs_batch || tracker.is_none();
        let stream = Self { channels, memory, pending, needs_batch, tracker };
        stream.check()?;
        let rows = (stream.pending.len() / channels).min(stream.awaited() - 1);
        check_length("waiting values", stream.pending.len(), rows * channels)?;
        View::of_rows(&stream.pending, rows, channels, channels).largest_magnitude()?;
        if let Some(tracker) = &stream.tracker {
            let width = tracker.base.components();
            check_length("channels", tracker.base.mean().len(), channels)?;
            check_length("means", tracker.mean.len(), width)?;
            check_length("shapes", tracker.peakiness.len(), width)?;
            check_length("entries of the transform", tracker.transform.len(), width * width)?;
            check_length("pairs", tracker.turns.0.len(), width * width)?;
            tracker.model()?;
        }
        Ok(stream)
    }
}
