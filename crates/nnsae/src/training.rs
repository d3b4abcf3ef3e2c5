//! Rounds of learning on rows in memory, and when to stop.

use linalg_core::checks::check_some;
use linalg_core::{Convergence, Progress, Real, RowMatrix, Stop, View};
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use crate::error::Error;
use crate::lateral::repeated_batch;
use crate::model::Network;
use crate::samples::{self, Draw};
use crate::{Autoencoder, Fit, Nnsae};

const MOST_ROUNDS: usize = 200;
/// A fit has converged when this many rounds together lower the error by less than `TOLERANCE`.
const PATIENCE: usize = 3;
const TOLERANCE: f64 = 0.01;
/// A root mean error this small beside the largest value is as good as none.
const NEGLIGIBLE_ERROR: f64 = 2e-3;
/// The rows on which the error is followed.
const WATCHED_ROWS: usize = 1024;

pub(crate) fn train<T: Real>(
    settings: &Nnsae<'_>,
    mut model: Autoencoder<T>,
    data: View<'_, T>,
) -> Result<Fit<T>, Error> {
    check_some("rows", data.nrows())?;
    let (mut rounds, mut history) = (Rounds::new(settings, &model, data), History::default());
    let is_free = settings.epochs.is_none();
    if let Network::Lateral(network) = &mut model.0 {
        network.expect_repeats(is_free.then_some(rounds.pass));
    }
    let negligible = NEGLIGIBLE_ERROR * samples::peak(rounds.watched.as_slice());
    while history.errors.len() < rounds.most && !(is_free && history.has_settled(negligible)) {
        if is_free && history.invites_recruits() {
            model.explore();
        }
        history.record(rounds.run(&mut model)?, &model);
    }
    let stop = if history.has_settled(negligible) { Stop::Converged } else { Stop::IterationLimit };
    let residual = history.gain();
    while is_free && let Some(mut leaner) = model.leaner() {
        let allowed = history.errors.last().map_or(0.0, |error| (1.001 * error).hypot(negligible));
        let mut errors = (0..PATIENCE).map(|_| rounds.run(&mut leaner));
        match errors
            .find(|error| !error.as_ref().is_ok_and(|&error| error > allowed))
            .transpose()?
        {
            Some(error) if leaner.used_units().len() < model.used_units().len() => {
                model = leaner;
                history.record(error, &model);
            }
            _ => break,
        }
    }
    if let Network::Lateral(network) = &mut model.0 {
        network.expect_repeats(None);
    }
    let convergence = Convergence { stop, iterations: history.errors.len(), residual };
    Ok(Fit { model, convergence, rms_errors: history.errors })
}

/// Serves the rows in random order.
struct Rounds<'a, T> {
    data: View<'a, T>,
    /// The rows of one round: one or more passes of `pass` rows.
    order: Vec<usize>,
    pass: usize,
    block: RowMatrix<T>,
    watched: RowMatrix<T>,
    rng: ChaCha8Rng,
    done: usize,
    most: usize,
    progress: Progress<'a>,
}

impl<'a, T: Real> Rounds<'a, T> {
    fn new(settings: &Nnsae<'a>, model: &Autoencoder<T>, data: View<'a, T>) -> Self {
        let (batch, mut round) = model.pace();
        let mut rng = Draw::Order.rng(settings.seed);
        let mut order: Vec<usize> = (0..data.nrows()).collect();
        order.shuffle(&mut rng);
        let mut watched = RowMatrix::zeros(order.len().min(WATCHED_ROWS), data.ncols());
        gather(data, &order[..watched.nrows()], &mut watched);
        if matches!(model.0, Network::Lateral(_)) {
            // It skips blank rows, so they must not count towards a round.
            order.retain(|&row| (0..data.ncols()).any(|column| data[(row, column)] > T::default()));
            round = round / batch * repeated_batch(batch, order.len().max(1));
        }
        let pass = order.len().max(1);
        let order = order.repeat(if settings.epochs.is_some() { 1 } else { round.div_ceil(pass) });
        let block = RowMatrix::zeros(256usize.next_multiple_of(batch), data.ncols());
        let (most, progress) = (settings.epochs.unwrap_or(MOST_ROUNDS), settings.progress);
        Self { data, order, pass, block, watched, rng, done: 0, most, progress }
    }

    /// Returns the root mean squared error at the end.
    fn run(&mut self, model: &mut Autoencoder<T>) -> Result<f64, Error> {
        self.order.chunks_mut(self.pass).for_each(|rows| rows.shuffle(&mut self.rng));
        let total = self.most.saturating_mul(self.order.len());
        for rows in self.order.chunks(self.block.nrows()) {
            self.progress.report("learning", self.done.min(total), total)?;
            model.learn(gather(self.data, rows, &mut self.block));
            self.done += rows.len();
        }
        Ok(model.root_mean_error(self.watched.view()))
    }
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
    fn record<T: Real>(&mut self, error: f64, model: &Autoencoder<T>) {
        self.errors.push(error);
        self.used.push(model.used_units().len());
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

    fn has_settled(&self, negligible: f64) -> bool {
        let Some(recent) = self.used.last_chunk::<PATIENCE>() else {
            return false;
        };
        // Among many units, a few are always on the edge.
        let slack = recent[0] / 30;
        let is_exact = self.errors.last().is_some_and(|&error| error < 0.1 * negligible);
        (is_exact || self.gain() < TOLERANCE)
            && recent.iter().all(|used| used.abs_diff(recent[0]) <= slack)
    }
}
