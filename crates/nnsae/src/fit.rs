use linalg_core::checks::{check_at_least_one, check_memory, check_setting, check_some};
use linalg_core::{Convergence, Progress, Real, View};

use crate::compiled::compiled;
use crate::error::Error;
use crate::lateral::LateralNetwork;
use crate::logistic::LogisticNetwork;
use crate::model::Network;
use crate::{Autoencoder, Rule, Stream};

/// The settings for learning parts.
#[derive(Debug, Clone, Copy)]
pub struct Nnsae<'a> {
    units: usize,
    rule: Rule,
    batch: Option<usize>,
    pub(crate) epochs: Option<usize>,
    pub(crate) seed: u64,
    pub(crate) progress: Progress<'a>,
}

/// A model, and how its learning went.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Fit<T: Real = f64> {
    /// The model.
    pub model: Autoencoder<T>,
    /// Why learning stopped. An iteration is a round: one pass over the rows, or several if they
    /// are few and no number of epochs was set. The residual is the share by which the last three
    /// rounds lowered the error.
    pub convergence: Convergence,
    /// The root mean squared error after each round, on up to 1,024 of the rows.
    pub rms_errors: Vec<f64>,
}

impl<'a> Nnsae<'a> {
    /// Settings for a network of at most `units` parts.
    pub fn new(units: usize) -> Self {
        let (rule, progress) = Default::default();
        Self { units, rule, batch: None, epochs: None, seed: 0, progress }
    }

    /// Chooses the network and its learning rule.
    #[must_use]
    pub fn rule(self, rule: Rule) -> Self {
        Self { rule, ..self }
    }

    /// The samples in one step. By default the published rule takes 1, the full gradient 64, and
    /// the lateral rule 256, or more for many units; it never takes under 128.
    ///
    /// The published rule adds up its samples' steps, and splits a batch that would overshoot.
    #[must_use]
    pub fn batch(self, samples: usize) -> Self {
        Self { batch: Some(samples), ..self }
    }

    /// Makes exactly this many passes, in place of going on until the error and the used units
    /// have settled.
    #[must_use]
    pub fn epochs(self, passes: usize) -> Self {
        Self { epochs: Some(passes), ..self }
    }

    /// Seeds the first weights and the order of the rows. The default is 0.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Watches the fit, and may cancel it.
    #[must_use]
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// A network that has seen nothing yet, for [`Autoencoder::partial_fit`].
    ///
    /// # Errors
    /// If a setting is out of range, or the network would not fit in memory.
    pub fn start<T: Real>(&self, inputs: usize) -> Result<Autoencoder<T>, Error> {
        (compiled().build)(self, inputs)
    }

    pub(crate) fn build<T: Real>(&self, inputs: usize) -> Result<Autoencoder<T>, Error> {
        let Self { units, batch, seed, .. } = *self;
        check_some("units", units)?;
        check_some("inputs", inputs)?;
        self.check_epochs()?;

        check_memory(units, inputs.saturating_mul(4), "use fewer units")?;
        check_batch(batch.unwrap_or(1), inputs.max(units))?;
        Ok(Autoencoder(match self.rule {
            Rule::Lateral(rule) => {
                Network::Lateral(LateralNetwork::new(rule, units, inputs, batch, seed)?.into())
            }
            Rule::Published(rule) => Network::Logistic(
                LogisticNetwork::published(rule, units, inputs, batch, seed)?.into(),
            ),
            Rule::FullGradient(rule) => Network::Logistic(
                LogisticNetwork::full_gradient(rule, units, inputs, batch, seed)?.into(),
            ),
        }))
    }

    /// Learns the parts of the rows of `data`, which it visits in random order.
    ///
    /// # Errors
    /// As for [`start`](Self::start); if there are no rows, or a value is negative or not finite;
    /// or if the call is cancelled.
    pub fn fit<'v, T: Real>(&self, data: impl Into<View<'v, T>>) -> Result<Fit<T>, Error> {
        let data = data.into();
        let model = self.start(data.ncols())?;
        (compiled().check)(&model, data, 0)?;
        (compiled().train)(self, model, data)
    }

    /// Begins a fit to rows that arrive in blocks, and need not fit in memory together.
    ///
    /// # Errors
    /// As for [`start`](Self::start).
    pub fn stream<T: Real>(&self, inputs: usize) -> Result<Stream<'a, T>, Error> {
        Ok(Stream::new(*self, self.start(inputs)?))
    }

    /// As [`stream`](Self::stream), from a model that keeps its own units, rule and batch.
    ///
    /// Unless [`epochs`](Self::epochs) is set it learns each new row once, so a few rows change the
    /// model only a little. Thousands of them replace the parts that they lack.
    ///
    /// # Errors
    /// If the number of epochs is 0 or over a million.
    pub fn resume<T: Real>(&self, model: Autoencoder<T>) -> Result<Stream<'a, T>, Error> {
        self.check_epochs()?;
        Ok(Stream::new(self.epochs(self.epochs.unwrap_or(1)), model))
    }

    fn check_epochs(&self) -> Result<(), Error> {
        let epochs = self.epochs.unwrap_or(1);
        check_some("epochs", epochs)?;
        Ok(check_setting("number of epochs", epochs as f64, "at most 1e6", epochs <= 1_000_000)?)
    }
}

pub(crate) fn check_batch(batch: usize, width: usize) -> Result<(), Error> {
    check_at_least_one("batch", batch)?;
    Ok(check_memory(batch, width.saturating_mul(4), "use a smaller batch")?)
}
