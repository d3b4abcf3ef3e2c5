use linalg_core::checks::{check_length, check_memory, check_setting, check_some};
use linalg_core::{Progress, Real, RowMatrix, View, dense, parallel, simd};

use crate::compiled::compiled;
use crate::error::Error;
use crate::lateral::LateralNetwork;
use crate::logistic::LogisticNetwork;
use crate::{Nnsae, Published, Rule, samples};

/// Rows that one thread encodes at a time.
const BLOCK_ROWS: usize = 128;

/// A network that encodes samples as amounts of parts, and can go on learning at any time.
///
/// [`Nnsae`] makes one. With the feature `serde` it saves its whole state, so learning resumes
/// exactly.
#[derive(Debug, Clone)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Network<T>", into = "Network<T>")
)]
pub struct Autoencoder<T: Real = f64>(pub(crate) Network<T>);

#[derive(Debug, Clone)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
pub(crate) enum Network<T: Real> {
    Lateral(Box<LateralNetwork<T>>),
    Logistic(Box<LogisticNetwork<T>>),
}

impl<T: Real> Autoencoder<T> {
    /// A default network with known parts, one a row. Each is rescaled to unit length.
    ///
    /// # Errors
    /// If the basis is empty, negative or not finite.
    pub fn from_basis<'a>(basis: impl Into<View<'a, T>>) -> Result<Self, Error> {
        (compiled().adopt_basis)(basis.into())
    }

    pub(crate) fn adopt_basis(basis: View<'_, T>) -> Result<Self, Error> {
        let mut model = Nnsae::new(basis.nrows()).start(basis.ncols())?;
        model.check(basis, 0)?;
        if let Network::Lateral(network) = &mut model.0 {
            network.adopt(basis);
        }
        Ok(model)
    }

    /// A published network, h = σ(slopes ∘ Wx + biases), with a row of W for each unit.
    ///
    /// # Errors
    /// If the weights are empty, the lengths differ, or a value is not finite.
    pub fn from_weights<'a>(
        weights: impl Into<View<'a, T>>,
        slopes: &[f64],
        biases: &[f64],
    ) -> Result<Self, Error> {
        let weights = weights.into();
        let rule = Rule::Published(Published::default());
        let mut model = Nnsae::new(weights.nrows()).rule(rule).start(weights.ncols())?;
        if let Network::Logistic(network) = &mut model.0 {
            network.adopt(weights, slopes, biases);
        }
        Self::try_from(model.0)
    }

    /// The number of units, used or not.
    pub fn units(&self) -> usize {
        self.weights().0.nrows()
    }

    /// The number of values in a sample.
    pub fn inputs(&self) -> usize {
        self.weights().0.ncols()
    }

    /// The parts, a row for each unit: codes times the basis give the reconstruction.
    ///
    /// Under the default rule a used unit's row has unit length, and the others are zero.
    pub fn basis(&self) -> RowMatrix<T> {
        let (weights, scale) = self.weights();
        let mut basis = weights.clone();
        simd::scale(basis.as_mut_slice(), T::nearest(scale));
        basis
    }

    /// The units that hold a part, in increasing order. Logistic units fire even when they do not,
    /// so they count if a weight is larger than 0.1, at the scale at which they learn.
    pub fn used_units(&self) -> Vec<usize> {
        match &self.0 {
            Network::Lateral(network) => network.used_units(),
            Network::Logistic(network) => network.used_units(),
        }
    }

    /// Learns from each row once, in order. After an error the model is as it was.
    ///
    /// Under the default rule, and the published one with batches of 1, it makes no difference how
    /// a stream is cut into calls. The default rule holds back the rows of an unfinished batch.
    ///
    /// # Errors
    /// If the number of columns is wrong, or a value is negative or not finite.
    pub fn partial_fit<'a>(&mut self, data: impl Into<View<'a, T>>) -> Result<(), Error> {
        self.partial_fit_with_progress(data, Progress::default())
    }

    /// [`partial_fit`](Self::partial_fit), watched by `progress`.
    ///
    /// # Errors
    /// Also if cancelled. The model then keeps the rows that were reported done.
    pub fn partial_fit_with_progress<'a, 'p>(
        &mut self,
        data: impl Into<View<'a, T>>,
        progress: impl Into<Progress<'p>>,
    ) -> Result<(), Error> {
        (compiled().follow)(self, data.into(), progress.into())
    }

    pub(crate) fn follow(
        &mut self,
        data: View<'_, T>,
        progress: Progress<'_>,
    ) -> Result<(), Error> {
        self.check(data, 0)?;
        let (count, stride) = (data.nrows(), 1024usize.next_multiple_of(self.pace().0));
        for first in (0..count).step_by(stride) {
            progress.report("learning", first, count)?;
            self.learn(data.rows(first..count.min(first + stride)));
        }
        Ok(())
    }

    /// The code of each row, from one pass through the network.
    ///
    /// # Errors
    /// As for [`partial_fit`](Self::partial_fit), or if the codes would not fit in memory.
    pub fn encode<'a>(&self, data: impl Into<View<'a, T>>) -> Result<RowMatrix<T>, Error> {
        (compiled().codes)(self, data.into())
    }

    pub(crate) fn codes(&self, data: View<'_, T>) -> Result<RowMatrix<T>, Error> {
        let units = self.units();
        check_memory(data.nrows(), units, "encode the rows in blocks")?;
        self.check(data, 0)?;
        let mut codes = RowMatrix::zeros(data.nrows(), units);
        codes.for_each_block(BLOCK_ROWS, self.work(data), |first, block| {
            self.encode_block(data.rows(first..first + block.len() / units), block);
        });
        Ok(codes)
    }

    /// The sample that each row of `codes` stands for.
    ///
    /// # Errors
    /// If the number of columns is not that of the units, or a value is negative or not finite.
    pub fn decode<'a>(&self, codes: impl Into<View<'a, T>>) -> Result<RowMatrix<T>, Error> {
        (compiled().rebuild)(self, codes.into())
    }

    pub(crate) fn rebuild(&self, codes: View<'_, T>) -> Result<RowMatrix<T>, Error> {
        check_memory(codes.nrows(), self.inputs(), "decode the rows in blocks")?;
        samples::check(codes, self.units(), 1e4 * largest_input::<T>(), 0)?;
        let (weights, scale) = self.weights();
        let mut decoded = RowMatrix::zeros(codes.nrows(), self.inputs());
        samples::add_product(&mut decoded, scale, codes, weights.view());
        Ok(decoded)
    }

    /// A binary code for each row: its `k` most active units, in increasing order, or fewer if
    /// fewer are active. Ties go to the lowest index.
    ///
    /// # Errors
    /// As for [`encode`](Self::encode), or if `k` is more than the units.
    pub fn top_k<'a>(
        &self,
        data: impl Into<View<'a, T>>,
        k: usize,
    ) -> Result<Vec<Vec<usize>>, Error> {
        check_setting("size of a code", k as f64, "at most the units", k <= self.units())?;
        let codes = self.encode(data)?;
        let mut units = Vec::new();
        let strongest = |row| {
            let activity = |unit: usize| -> f64 { codes[(row, unit)].into() };
            units.clear();
            units.extend(0..self.units());
            units.select_nth_unstable_by(k.saturating_sub(1), |&first, &second| {
                activity(second).total_cmp(&activity(first)).then(first.cmp(&second))
            });
            units[..k].sort_unstable();
            units[..k].iter().copied().filter(|&unit| activity(unit) > 0.0).collect()
        };
        Ok((0..codes.nrows()).map(strongest).collect())
    }

    /// The mean squared difference between `data` and its reconstruction.
    ///
    /// # Errors
    /// As for [`partial_fit`](Self::partial_fit), or if there are no rows.
    pub fn error<'a>(&self, data: impl Into<View<'a, T>>) -> Result<f64, Error> {
        Ok(self.rms_error(data)?.powi(2))
    }

    /// The root of [`error`](Self::error). It is in the data's units, and so never out of range.
    ///
    /// # Errors
    /// As for [`error`](Self::error).
    pub fn rms_error<'a>(&self, data: impl Into<View<'a, T>>) -> Result<f64, Error> {
        let data = data.into();
        check_some("rows", data.nrows())?;
        (compiled().check)(self, data, 0)?;
        Ok((compiled().root_mean_error)(self, data))
    }

    /// Checks a network that was loaded, and rebuilds what is not saved.
    pub(crate) fn restore(network: Network<T>) -> Result<Self, Error> {
        let mut model = Self(network);
        check_some("units", model.units())?;
        check_some("inputs", model.inputs())?;
        match &mut model.0 {
            Network::Lateral(network) => network.restore()?,
            Network::Logistic(network) => network.check()?,
        }
        Ok(model)
    }

    pub(crate) fn root_mean_error(&self, data: View<'_, T>) -> f64 {
        let (weights, scale) = self.weights();
        let lengths = parallel::map_ranges(data.nrows(), BLOCK_ROWS, self.work(data), |rows| {
            let mut residual = RowMatrix::<T>::from_view(data.rows(rows));
            let mut codes = RowMatrix::zeros(residual.nrows(), self.units());
            self.encode_block(residual.view(), codes.as_mut_slice());
            let peak = samples::peak(residual.as_slice());
            let residual = residual.as_mut_slice();
            dense::multiply_add(residual, self.inputs(), -scale, codes.view(), weights.view());
            // Squares would leave the range of `T` long before the values do.
            let size = peak.max(scale * samples::peak(codes.as_slice())).max(f64::MIN_POSITIVE);
            samples::divide(residual, size);
            size * simd::dot(residual, residual).into().sqrt()
        });
        lengths.into_iter().fold(0.0, f64::hypot) / ((data.nrows() * self.inputs()) as f64).sqrt()
    }

    pub(crate) fn check(&self, data: View<'_, T>, first_row: usize) -> Result<(), Error> {
        let limit = match &self.0 {
            Network::Logistic(network) if !network.scales_input() => 1e9,
            _ => largest_input::<T>(),
        };
        samples::check(data, self.inputs(), limit, first_row)
    }

    pub(crate) fn learn(&mut self, data: View<'_, T>) {
        match &mut self.0 {
            Network::Lateral(network) => network.learn(data),
            Network::Logistic(network) => network.learn(data),
        }
    }

    pub(crate) fn explore(&mut self) {
        if let Network::Lateral(network) = &mut self.0 {
            network.explore();
        }
    }

    /// A copy with one unit fewer, if one may be spare.
    pub(crate) fn leaner(&self) -> Option<Self> {
        let Network::Lateral(network) = &self.0 else {
            return None;
        };
        let mut network = network.clone();
        network.shed().then_some(Self(Network::Lateral(network)))
    }

    /// The samples in a batch, and those after which it makes sense to look for progress.
    pub(crate) fn pace(&self) -> (usize, usize) {
        match &self.0 {
            Network::Lateral(network) => (network.batch(), 32 * network.batch()),
            Network::Logistic(network) => (network.batch(), 40_000),
        }
    }

    /// The weights, and the factor that takes them to the units of the data.
    fn weights(&self) -> (&RowMatrix<T>, f64) {
        match &self.0 {
            Network::Lateral(network) => (network.parts(), 1.0),
            Network::Logistic(network) => network.weights(),
        }
    }

    /// `codes` starts as zeros.
    fn encode_block(&self, data: View<'_, T>, codes: &mut [T]) {
        match &self.0 {
            Network::Lateral(network) => network.encode(data, codes),
            Network::Logistic(network) => network.encode(data, codes),
        }
    }

    fn work(&self, data: View<'_, T>) -> usize {
        data.nrows() * self.units() * self.inputs()
    }
}

/// Leaves room for sums over all inputs.
fn largest_input<T: Real>() -> f64 {
    if size_of::<T>() == 4 { 1e30 } else { 1e300 }
}

impl<T: Real> TryFrom<Network<T>> for Autoencoder<T> {
    type Error = Error;

    fn try_from(network: Network<T>) -> Result<Self, Error> {
        (compiled().restore)(network)
    }
}

impl<T: Real> From<Autoencoder<T>> for Network<T> {
    fn from(model: Autoencoder<T>) -> Self {
        model.0
    }
}

/// Checks the shape of a part of a saved model, and that its values are finite.
pub(crate) fn check_array<T: Real>(
    what: &'static str,
    values: &[T],
    expected: usize,
) -> Result<(), Error> {
    check_length(what, values.len(), expected)?;
    let size = View::of_rows(values, 1, expected, expected).largest_magnitude()?;
    Ok(check_setting("largest value in the model", size, "at most 1e15", size <= 1e15)?)
}
