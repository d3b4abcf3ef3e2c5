//! Planting and scoring Boltzmann machines.

use anyhow::Result;
use energy_learn::{Annealing, Boltzmann, RowMatrix};
use rand::Rng;
use statrs::statistics::Statistics;

use crate::inputs::generate::gaussian;

/// Normal couplings of this spread, and biases at which units are on about a third of the time.
pub(crate) fn planted(units: usize, spread: f64, rng: &mut impl Rng) -> Result<Boltzmann> {
    let mut couplings = gaussian(units, units, rng) * spread;
    couplings.fill_upper_triangle_with_lower_triangle();
    couplings.fill_diagonal(0.0);
    let biases = couplings.column_sum().map(|sum| -0.7 - sum / 3.0);
    Ok(Boltzmann::new(&couplings, biases.as_slice())?)
}

/// The mean nats a word, and the standard error of the log Z in it.
pub(crate) fn log_likelihood(machine: &Boltzmann, words: &RowMatrix<f32>) -> Result<(f64, f64)> {
    let log_partition = Annealing::new().log_partition(machine)?;
    let mean = machine.log_probabilities(words, log_partition.log_value)?.mean();
    Ok((mean, log_partition.standard_error))
}
