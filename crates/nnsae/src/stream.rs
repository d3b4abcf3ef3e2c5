use linalg_core::{Real, View};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use crate::compiled::compiled;
use crate::samples::Draw;
use crate::training::train;
use crate::{Autoencoder, Error, Fit, Nnsae};

/// The most memory that the kept rows take.
const RESERVOIR_BYTES: usize = 64 << 20;

/// A fit to more rows than memory holds, in one pass over them.
///
/// It keeps a uniform sample of 64 MiB, and learns from every other row as it passes. At the end it
/// fits the sample, so the result reflects the whole stream, however that was sorted. To follow a
/// stream's latest rows instead, call [`Autoencoder::partial_fit`].
#[derive(Debug)]
pub struct Stream<'a, T: Real = f64> {
    settings: Nnsae<'a>,
    model: Autoencoder<T>,
    reservoir: Vec<T>,
    capacity: usize,
    /// Rows on their way to the model, so that batches do not depend on the caller's blocks.
    passing: Vec<T>,
    seen: usize,
    rng: ChaCha8Rng,
}

impl<'a, T: Real> Stream<'a, T> {
    pub(crate) fn new(settings: Nnsae<'a>, model: Autoencoder<T>) -> Self {
        let capacity = (RESERVOIR_BYTES / size_of::<T>() / model.inputs()).max(model.pace().0);
        let rng = Draw::Reservoir.rng(settings.seed);
        // Pages that no row reaches are never touched, so a short stream does not pay for them.
        let reservoir = Vec::with_capacity(capacity * model.inputs());
        Self { settings, model, reservoir, capacity, passing: Vec::new(), seen: 0, rng }
    }

    /// Takes the next rows. If they are refused, the stream is as it was.
    ///
    /// # Errors
    /// As for [`Autoencoder::partial_fit`], with rows counted from the start of the stream. Also
    /// if the settings' progress cancels it: the stream then keeps the rows that were reported done.
    pub fn push<'v>(&mut self, block: impl Into<View<'v, T>>) -> Result<(), Error> {
        (compiled().take)(self, block.into())
    }

    pub(crate) fn take(&mut self, block: View<'_, T>) -> Result<(), Error> {
        let (inputs, total) = (self.model.inputs(), self.seen + block.nrows());
        self.model.check(block, self.seen)?;
        let batch = 64usize.next_multiple_of(self.model.pace().0);
        let mut values = vec![T::default(); inputs];
        for row in 0..block.nrows() {
            block.copy_row(row, &mut values);
            self.seen += 1;
            if self.seen <= self.capacity {
                self.reservoir.extend_from_slice(&values);
                continue;
            }
            let place = self.rng.random_range(0..self.seen);
            if place < self.capacity {
                values.swap_with_slice(&mut self.reservoir[place * inputs..][..inputs]);
            }
            self.passing.extend_from_slice(&values);
            if self.passing.len() == batch * inputs {
                self.learn_passing();
                self.settings.progress.report("learning", self.seen, total)?;
            }
        }
        Ok(())
    }

    /// Ends the stream. If all its rows were kept, the result is that of [`Nnsae::fit`].
    ///
    /// # Errors
    /// If there were no rows, or the call is cancelled.
    pub fn finish(self) -> Result<Fit<T>, Error> {
        (compiled().conclude)(self)
    }

    pub(crate) fn conclude(mut self) -> Result<Fit<T>, Error> {
        self.learn_passing();
        let (rows, inputs) = (self.seen.min(self.capacity), self.model.inputs());
        train(&self.settings, self.model, View::of_rows(&self.reservoir, rows, inputs, inputs))
    }

    fn learn_passing(&mut self) {
        let inputs = self.model.inputs();
        self.model.learn(View::of_rows(&self.passing, self.passing.len() / inputs, inputs, inputs));
        self.passing.clear();
    }
}
