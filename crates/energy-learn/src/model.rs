use linalg_core::checks::{check_length, check_some};
use linalg_core::{Real, RowMatrix, View, simd};
use rand::{Rng, RngExt};

use crate::error::Error;

/// A density q(x) = exp(-E(x))/Z, known by its energy E. Nothing needs its normaliser Z.
///
/// Six short methods define a model. The others have plain defaults, which a model may override
/// to go faster. They are the learners' to call, and may panic on a slice of the wrong length or a
/// state that is not the model's.
pub trait EnergyModel: Clone + Sync {
    /// The number of values in a state.
    fn dimension(&self) -> usize;

    /// Whether each value is 0 or 1, and not any real number.
    fn is_binary(&self) -> bool;

    /// The parameters w. Any real values must be valid, so learn a positive quantity's logarithm.
    fn parameters(&self) -> &[f64];

    /// The parameters, for a learner to change.
    fn parameters_mut(&mut self) -> &mut [f64];

    /// E at one state.
    fn energy(&self, state: &[f64]) -> f64;

    /// Adds `weight` times ∂E/∂w at one state to `gradient`.
    fn add_gradient(&self, state: &[f64], weight: f64, gradient: &mut [f64]);

    /// Writes ∂E/∂x, for a model of real values. The default takes central differences, which suits
    /// values of about 1.
    fn state_gradient(&self, state: &[f64], gradient: &mut [f64]) {
        let mut moved = state.to_vec();
        for (index, slope) in gradient.iter_mut().enumerate() {
            let step = 1e-5 * state[index].abs().max(1.0);
            let [above, below] = [step, -step].map(|step| {
                moved[index] = state[index] + step;
                self.energy(&moved)
            });
            (moved[index], *slope) = (state[index], (above - below) / (2.0 * step));
        }
    }

    /// E at each row of `states`.
    fn energies<T: Real>(&self, states: View<'_, T>) -> Vec<f64> {
        let mut state = vec![0.0; states.ncols()];
        let energy = |row| {
            states.copy_row(row, &mut state);
            self.energy(&state)
        };
        (0..states.nrows()).map(energy).collect()
    }

    /// [`add_gradient`](Self::add_gradient) for each row of `states`, with its own weight.
    fn add_gradients<T: Real>(&self, states: View<'_, T>, weights: &[f64], gradient: &mut [f64]) {
        let mut state = vec![0.0; states.ncols()];
        for (row, &weight) in weights.iter().enumerate() {
            states.copy_row(row, &mut state);
            self.add_gradient(&state, weight, gradient);
        }
    }

    /// Draws each binary unit in turn given the others, `sweeps` times. `chains` has a row for each
    /// unit and a column for each chain.
    fn gibbs(&self, chains: &mut RowMatrix<f32>, sweeps: usize, rng: &mut impl Rng) {
        let mut state = vec![0.0; chains.nrows()];
        for chain in 0..chains.ncols() {
            chains.view().transpose().copy_row(chain, &mut state);
            let mut energy = self.energy(&state);
            for unit in (0..sweeps).flat_map(|_| 0..chains.nrows()) {
                state[unit] = 1.0 - state[unit];
                let flipped = self.energy(&state);
                if rng.random::<f64>() * (1.0 + (flipped - energy).exp()) < 1.0 {
                    energy = flipped;
                } else {
                    state[unit] = 1.0 - state[unit];
                }
            }
            state
                .iter()
                .enumerate()
                .for_each(|(unit, &value)| chains[(unit, chain)] = value as f32);
        }
    }

    /// Whether E is linear in the parameters, so that the wake phase need be worked out only once.
    fn is_linear(&self) -> bool {
        false
    }

    /// Adds `weight` times the gradient of a learner's penalty, which is a quadratic form in the
    /// parameters. The default is ‖w‖²/2.
    fn add_penalty(&self, weight: f64, gradient: &mut [f64]) {
        simd::add_scaled(gradient, weight, self.parameters());
    }

    /// With chains, each parameter takes a step of its own size, so those that do much the same
    /// overshoot together. A model may learn in better coordinates v, where w = Av. This multiplies
    /// a gradient by Aᵀ, which may depend on `wake`, the data's ⟨∂E/∂w⟩.
    fn centre_gradient(&self, _wake: &[f64], _gradient: &mut [f64]) {}

    /// Multiplies a step by the A of [`centre_gradient`](Self::centre_gradient).
    fn uncentre_step(&self, _wake: &[f64], _step: &mut [f64]) {}
}

/// Checks that each row of `data` is a state of `model`.
pub(crate) fn check_states<T: Real>(
    model: &impl EnergyModel,
    data: View<'_, T>,
) -> Result<(), Error> {
    check_some("rows", data.nrows())?;
    check_some("columns", data.ncols())?;
    check_length("columns", data.ncols(), model.dimension())?;
    if !model.is_binary() {
        return Ok(data.largest_magnitude().map(drop)?);
    }
    let mut state = vec![0.0; data.ncols()];
    for row in 0..data.nrows() {
        data.copy_row(row, &mut state);
        let is_bit = |&value: &f64| (value == 0.0) | (value == 1.0);
        if !state.iter().fold(true, |all, value| all & is_bit(value)) {
            let column = state.iter().take_while(|value| is_bit(value)).count();
            return Err(Error::NotBinary { row, column, value: state[column] });
        }
    }
    Ok(())
}

/// ⟨∂E/∂w⟩ over the rows.
pub(crate) fn mean_gradient<T: Real>(model: &impl EnergyModel, states: View<'_, T>) -> Vec<f64> {
    const BLOCK: usize = 1024;
    let (count, mut gradient) = (states.nrows(), vec![0.0; model.parameters().len()]);
    let weights = vec![1.0 / count as f64; count.min(BLOCK)];
    for first in (0..count).step_by(BLOCK) {
        let block = states.rows(first..count.min(first + BLOCK));
        model.add_gradients(block, &weights[..block.nrows()], &mut gradient);
    }
    gradient
}
