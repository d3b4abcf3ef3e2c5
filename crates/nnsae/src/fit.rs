use linalg_core::{Convergence, Progress, Real, RowMatrix, Stop, View, check_memory};
use rand::seq::SliceRandom;

use crate::error::{Error, check_setting, check_some};
use crate::lateral::LateralNetwork;
use crate::logistic::LogisticNetwork;
use crate::model::Network;
use crate::samples::Draw;
use crate::{Autoencoder, Rule, Stream};

const MOST_ROUNDS: usize = 200;
/// A fit has converged when this many rounds together lower the error by less than `TOLERANCE`.
const PATIENCE: usize = 3;
const TOLERANCE: f64 = 0.01;
/// The rows on which the error is followed.
const WATCHED_ROWS: usize = 1024;

/// The settings for learning parts.
#[derive(Debug, Clone, Copy)]
pub struct Nnsae<'a> {
    units: usize,
    rule: Rule,
    batch: Option<usize>,
    epochs: Option<usize>,
    pub(crate) seed: u64,
    progress: Progress<'a>,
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
    /// The mean squared error after each round, on up to 1,024 of the rows.
    pub errors: Vec<f64>,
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
        let Self { units, batch, seed, .. } = *self;
        check_some("units", units)?;
        check_some("inputs", inputs)?;
        check_some("epochs", self.epochs.unwrap_or(1))?;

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
        model.check(data, 0)?;
        self.train(model, data)
    }

    /// Begins a fit to rows that arrive in blocks, and need not fit in memory together.
    ///
    /// # Errors
    /// As for [`start`](Self::start).
    pub fn stream<T: Real>(&self, inputs: usize) -> Result<Stream<'a, T>, Error> {
        self.resume(self.start(inputs)?)
    }

    /// As [`stream`](Self::stream), from a model that keeps its own units, rule and batch.
    ///
    /// # Errors
    /// If the number of epochs is 0.
    pub fn resume<T: Real>(&self, model: Autoencoder<T>) -> Result<Stream<'a, T>, Error> {
        check_some("epochs", self.epochs.unwrap_or(1))?;
        Ok(Stream::new(*self, model))
    }

    pub(crate) fn train<T: Real>(
        &self,
        mut model: Autoencoder<T>,
        data: View<'_, T>,
    ) -> Result<Fit<T>, Error> {
        check_some("rows", data.nrows())?;
        let (batch, round) = model.pace();

        let most_rounds = self.epochs.unwrap_or(MOST_ROUNDS);
        let mut rng = Draw::Order.rng(self.seed);
        let mut order: Vec<usize> = (0..data.nrows()).collect();
        order.shuffle(&mut rng);
        let mut watched = RowMatrix::zeros(order.len().min(WATCHED_ROWS), data.ncols());
        gather(data, &order[..watched.nrows()], &mut watched);
        let mut block = RowMatrix::zeros(256usize.next_multiple_of(batch), data.ncols());
        let mut history = History::default();
        if matches!(model.0, Network::Lateral(_)) {
            // It skips blank rows, so they must not count towards a round.
            order.retain(|&row| (0..data.ncols()).any(|column| data[(row, column)] > T::default()));
        }
        let pass = order.len().max(1);
        order = order.repeat(if self.epochs.is_some() { 1 } else { round.div_ceil(pass) });
        for _ in 0..most_rounds {
            if self.epochs.is_none() && history.invites_recruits() {
                model.explore();
            }
            order.chunks_mut(pass).for_each(|rows| rows.shuffle(&mut rng));
            for (index, rows) in order.chunks(block.nrows()).enumerate() {
                let done = history.errors.len() * order.len() + index * block.nrows();
                self.progress.report("learning", done, most_rounds.saturating_mul(order.len()))?;
                model.learn(gather(data, rows, &mut block));
            }
            history.record(model.root_mean_error(watched.view()), model.used_units().len());
            if self.epochs.is_none() && history.has_settled() {
                break;
            }
        }
        let stop = if history.has_settled() { Stop::Converged } else { Stop::IterationLimit };
        let convergence =
            Convergence { stop, iterations: history.errors.len(), residual: history.gain() };
        let errors = history.errors.iter().map(|root| root * root).collect();
        Ok(Fit { model, convergence, errors })
    }
}

pub(crate) fn check_batch(batch: usize, width: usize) -> Result<(), Error> {
    check_setting("batch", batch as f64, batch > 0, "at least 1")?;
    Ok(check_memory(batch, width.saturating_mul(4), "use a smaller batch")?)
}

fn gather<'b, T: Real>(
    data: View<'_, T>,
    rows: &[usize],
    block: &'b mut RowMatrix<T>,
) -> View<'b, T> {
    for (place, &row) in rows.iter().enumerate() {
        data.copy_row(row, block.row_mut(place));
    }
    block.view().rows(0..rows.len())
}

/// The root mean squared error and the number of used units, after each round.
#[derive(Default)]
struct History {
    errors: Vec<f64>,
    used: Vec<usize>,
}

impl History {
    fn record(&mut self, error: f64, used: usize) {
        self.errors.push(error);
        self.used.push(used);
    }

    /// The share of the lowest earlier squared error that the last rounds took off.
    fn gain(&self) -> f64 {
        let (earlier, recent) = self.errors.split_at(self.errors.len().saturating_sub(PATIENCE));
        let lowest = |errors: &[f64]| errors.iter().copied().fold(f64::INFINITY, f64::min);
        (1.0 - (lowest(recent) / lowest(earlier)).powi(2)).max(0.0)
    }

    /// Recruits are tried in the first rounds, and then for as long as they bring a new record.
    fn invites_recruits(&self) -> bool {
        self.used.split_last().is_some_and(|(last, earlier)| {
            earlier.len() < PATIENCE || earlier[1..].iter().all(|used| used < last)
        })
    }

    fn has_settled(&self) -> bool {
        let Some(recent) = self.used.last_chunk::<PATIENCE>() else {
            return false;
        };
        // Among many units, a few are always on the edge.
        let slack = recent[0] / 30;
        self.gain() < TOLERANCE && recent.iter().all(|used| used.abs_diff(recent[0]) <= slack)
    }
}
