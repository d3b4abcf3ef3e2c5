//! The Boltzmann machine with no hidden units: the pairwise model of binary data.

mod annealing;
mod centring;
mod counts;
mod gibbs;
mod prior;
mod runaway;

pub use annealing::{Annealing, LogPartition};
use linalg_core::checks::{check_length, check_memory, check_setting, check_some};
use linalg_core::{Real, RowMatrix, Stop, View, dense, simd};
use nalgebra::DMatrix;
use rand::Rng;

use crate::error::{Error, check_finite};
use crate::model::{check_states, mean_gradient};
use crate::{EnergyModel, Fit, WakeSleep};

/// Units that are 0 or 1, with the energy E = -Σ wᵢⱼ sᵢ sⱼ - Σ bᵢ sᵢ, where each pair counts once.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Vec<f64>", into = "Vec<f64>")
)]
pub struct Boltzmann {
    units: usize,
    /// The lower triangle, row after row. Since s² = s, the biases are its diagonal.
    triangle: Vec<f64>,
}

/// Where a unit's row starts in the triangle.
fn row_start(unit: usize) -> usize {
    unit * (unit + 1) / 2
}

fn diagonal(units: usize, triangle: &[f64]) -> Vec<f64> {
    (0..units).map(|unit| triangle[row_start(unit) + unit]).collect()
}

impl Boltzmann {
    /// A machine with known symmetric couplings, whose diagonal must be zero, and biases.
    ///
    /// # Errors
    /// If the shapes differ, a value is not finite, or the couplings are not as above.
    pub fn new<'a>(couplings: impl Into<View<'a, f64>>, biases: &[f64]) -> Result<Self, Error> {
        let couplings = couplings.into();
        check_length("biases", biases.len(), couplings.order()?)?;
        let tolerance = 1e-12 * couplings.largest_magnitude()?;
        let mut triangle = Vec::new();
        for (row, &bias) in biases.iter().enumerate() {
            let own = couplings[(row, row)];
            check_setting("coupling of a unit to itself", own, "0", own == 0.0)?;
            for column in 0..row {
                let (value, mirrored) = (couplings[(row, column)], couplings[(column, row)]);
                if (value - mirrored).abs() > tolerance {
                    return Err(
                        linalg_core::Error::NotSymmetric { row, column, value, mirrored }.into()
                    );
                }
                triangle.push(value);
            }
            triangle.push(bias);
        }
        Self::try_from(triangle)
    }

    /// The machine with no couplings whose units fire as often as in `data`.
    ///
    /// # Errors
    /// If there are no rows, or a value is not 0 or 1.
    pub fn independent<'a, T: Real>(data: impl Into<View<'a, T>>) -> Result<Self, Error> {
        let data = data.into();
        let (count, units) = (data.nrows() as f64, data.ncols());
        check_memory(units, units.saturating_mul(8), "use fewer units")?;
        let mut machine = Self { units, triangle: vec![0.0; row_start(units)] };
        check_states(&machine, data)?;
        let (mut counts, mut state) = (vec![0.0; units], vec![0.0; units]);
        for row in 0..data.nrows() {
            data.copy_row(row, &mut state);
            simd::add_scaled(&mut counts, 1.0, &state);
        }
        for (unit, on) in counts.into_iter().enumerate() {
            // Half a sample each way keeps a silent unit's bias finite.
            machine.triangle[row_start(unit) + unit] = ((on + 0.5) / (count - on + 0.5)).ln();
        }
        Ok(machine)
    }

    /// Fits a machine to the rows of `data`, from the independent one. Unless the settings give a
    /// penalty, it is that of a Gaussian prior as wide as the couplings appear to be.
    ///
    /// Sparse units that swing together can give the machine a second phase, with nearly all of
    /// them on, which the chains never visit. The couplings are then shrunk until it is gone, and
    /// the fit is [`Stop::Stalled`].
    ///
    /// # Errors
    /// As for [`WakeSleep::fit`].
    pub fn fit<'a, T: Real>(
        data: impl Into<View<'a, T>>,
        settings: WakeSleep<'_>,
    ) -> Result<Fit<Self>, Error> {
        let data = data.into();
        let start = Self::independent(data)?;
        let chosen =
            || prior::penalty(&start.with(mean_gradient(&start, data)).matrix(), data.nrows());
        let penalty = settings.penalty.unwrap_or_else(chosen);
        let mut fit = settings.penalty(penalty).fit(start.clone(), data)?;
        if runaway::rein_in(&mut fit.model, &start, data, settings.seed) {
            fit.convergence.stop = Stop::Stalled;
        }
        Ok(fit)
    }

    /// The symmetric couplings, with a zero diagonal.
    pub fn couplings(&self) -> DMatrix<f64> {
        let mut couplings = self.matrix::<f64>().to_matrix();
        couplings.fill_diagonal(0.0);
        couplings
    }

    /// Each unit's bias.
    pub fn biases(&self) -> Vec<f64> {
        diagonal(self.units, &self.triangle)
    }

    /// The log-probability of each row, given log Z from [`Annealing::log_partition`].
    ///
    /// # Errors
    /// If a row is not a state of this machine, or log Z is not finite.
    pub fn log_probabilities<'a, T: Real>(
        &self,
        data: impl Into<View<'a, T>>,
        log_partition: f64,
    ) -> Result<Vec<f64>, Error> {
        let data = data.into();
        check_states(self, data)?;
        check_finite("log partition function", &[log_partition])?;
        Ok(self.energies(data).into_iter().map(|energy| -energy - log_partition).collect())
    }

    fn with(&self, triangle: Vec<f64>) -> Self {
        Self { units: self.units, triangle }
    }

    /// The triangle, with zeros above it.
    fn lower<T: Real>(&self) -> RowMatrix<T> {
        let mut lower = RowMatrix::zeros(self.units, self.units);
        simd::vectorized(
            #[inline(always)]
            || {
                for unit in 0..self.units {
                    let values = &self.triangle[row_start(unit)..][..=unit];
                    for (entry, &value) in lower.row_mut(unit).iter_mut().zip(values) {
                        *entry = T::nearest(value);
                    }
                }
            },
        );
        lower
    }

    /// The triangle, mirrored.
    fn matrix<T: Real>(&self) -> RowMatrix<T> {
        let (units, mut matrix) = (self.units, RowMatrix::zeros(self.units, self.units));
        let entries = matrix.as_mut_slice();
        for row in 0..units {
            for (column, &value) in self.triangle[row_start(row)..][..=row].iter().enumerate() {
                entries[row * units + column] = T::nearest(value);
                entries[column * units + row] = T::nearest(value);
            }
        }
        matrix
    }
}

impl EnergyModel for Boltzmann {
    fn dimension(&self) -> usize {
        self.units
    }

    fn is_binary(&self) -> bool {
        true
    }

    fn parameters(&self) -> &[f64] {
        &self.triangle
    }

    fn parameters_mut(&mut self) -> &mut [f64] {
        &mut self.triangle
    }

    fn energy(&self, state: &[f64]) -> f64 {
        let term = |unit: usize| {
            state[unit] * simd::dot(&state[..=unit], &self.triangle[row_start(unit)..])
        };
        -(0..self.units).map(term).sum::<f64>()
    }

    fn add_gradient(&self, state: &[f64], weight: f64, gradient: &mut [f64]) {
        for (unit, value) in state.iter().enumerate() {
            simd::add_scaled(&mut gradient[row_start(unit)..][..=unit], -weight * value, state);
        }
    }

    fn energies<T: Real>(&self, states: View<'_, T>) -> Vec<f64> {
        const BLOCK: usize = 256;
        let lower = self.lower::<f64>();
        let mut energies = Vec::with_capacity(states.nrows());
        for first in (0..states.nrows()).step_by(BLOCK) {
            let block =
                RowMatrix::<f64>::from_view(states.rows(first..states.nrows().min(first + BLOCK)));
            let fields = dense::multiply(block.view(), lower.view());
            energies
                .extend((0..block.nrows()).map(|row| -simd::dot(block.row(row), fields.row(row))));
        }
        energies
    }

    fn add_gradients<T: Real>(&self, states: View<'_, T>, weights: &[f64], gradient: &mut [f64]) {
        let is_even = weights.iter().all(|&weight| weight == weights[0]);
        if let (true, Some(&weight)) = (is_even, weights.first()) {
            counts::add_coincidences(states, -weight, gradient);
        } else {
            let states = RowMatrix::<f64>::from_view(states);
            let mut weighted = states.clone();
            weights
                .iter()
                .enumerate()
                .for_each(|(row, &weight)| simd::scale(weighted.row_mut(row), weight));
            let products = dense::multiply(states.view().transpose(), weighted.view());
            for unit in 0..self.units {
                simd::add_scaled(
                    &mut gradient[row_start(unit)..][..=unit],
                    -1.0,
                    products.row(unit),
                );
            }
        }
    }

    fn gibbs(&self, chains: &mut RowMatrix<f32>, sweeps: usize, rng: &mut impl Rng) {
        gibbs::sweep(self.lower(), chains, sweeps, rng);
    }

    fn is_linear(&self) -> bool {
        true
    }

    /// The biases are all but free.
    fn add_penalty(&self, weight: f64, gradient: &mut [f64]) {
        simd::add_scaled(gradient, weight, &self.triangle);
        for at in (0..self.units).map(|unit| row_start(unit) + unit) {
            gradient[at] -= (1.0 - 1e-4) * weight * self.triangle[at];
        }
    }

    fn centre_gradient(&self, wake: &[f64], gradient: &mut [f64]) {
        centring::centre(self.units, wake, gradient);
    }

    fn uncentre_step(&self, wake: &[f64], step: &mut [f64]) {
        centring::uncentre(self.units, wake, step);
    }
}

/// From its [parameters](EnergyModel::parameters): for each unit, its couplings to the earlier
/// units and then its bias.
impl TryFrom<Vec<f64>> for Boltzmann {
    type Error = Error;

    fn try_from(triangle: Vec<f64>) -> Result<Self, Error> {
        let units = ((8 * triangle.len() + 1).isqrt() - 1) / 2;
        check_some("units", units)?;
        check_length("parameters", triangle.len(), row_start(units))?;
        let size = View::of_rows(&triangle, 1, triangle.len(), 0).largest_magnitude()?;
        check_setting("largest parameter", size, "at most 1e30", size <= 1e30)?;
        Ok(Self { units, triangle })
    }
}

impl From<Boltzmann> for Vec<f64> {
    fn from(machine: Boltzmann) -> Self {
        machine.triangle
    }
}
