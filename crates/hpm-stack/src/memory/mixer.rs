//! Logistic regression on the predictors' opinions. Its weights are a sum of rows that the
//! situation selects, so a rare situation starts from what the common ones have taught.

use crate::math::{add_scaled, dot, logistic, logit, row, row_mut};

pub(super) const OPINIONS: usize = 16;
/// Each opinion enters as log-odds, and as a bounded vote.
const INPUTS: usize = 2 * OPINIONS;
/// The rows that each selector chooses among. The first is shared by all situations.
const CHOICES: [usize; 6] = [1, 64, 256, 64, 256, 513];
const SELECTORS: usize = CHOICES.len();
const ROWS: usize = {
    let [a, b, c, d, e, f] = CHOICES;
    a + b + c + d + e + f
};
const RATE: f32 = 0.016;
/// Caps the slowing of a row, so that it can follow a stream that changes.
const MAX_ENERGY: f32 = 1e4;

/// One weighing of opinions.
#[derive(Clone, Copy, Default)]
pub(super) struct Blend {
    inputs: [f32; INPUTS],
    rows: [u16; SELECTORS],
    pub(super) probability: f32,
}

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Mixer {
    weights: Vec<f32>,
    /// The sum of squared errors of each row, which slows it down.
    energies: Vec<f32>,
}

impl Mixer {
    pub(super) fn new() -> Self {
        let mut weights = vec![0.0; ROWS * INPUTS];
        weights[..OPINIONS].fill(0.15);
        Self { weights, energies: vec![0.0; ROWS] }
    }

    #[inline(always)]
    pub(super) fn blend(&self, opinions: &[f32; OPINIONS], choices: [usize; SELECTORS]) -> Blend {
        let mut blend = Blend::default();
        for (index, opinion) in opinions.iter().enumerate() {
            blend.inputs[index] = logit(opinion.clamp(1e-4, 1.0 - 1e-4));
            blend.inputs[OPINIONS + index] = 2.0 * (opinion - 0.5);
        }
        let (mut weights, mut first) = ([0.0; INPUTS], 0);
        for selector in 0..SELECTORS {
            let index = first + choices[selector] % CHOICES[selector];
            add_scaled(&mut weights, 1.0, row(&self.weights, index));
            blend.rows[selector] = index as u16;
            first += CHOICES[selector];
        }
        blend.probability = logistic(dot(&weights, &blend.inputs));
        blend
    }

    #[inline(always)]
    pub(super) fn learn(&mut self, blend: &Blend, is_right: bool) {
        let error = f32::from(is_right) - blend.probability;
        for index in blend.rows.map(usize::from) {
            let energy = &mut self.energies[index];
            *energy = (*energy + error * error).min(MAX_ENERGY);
            let rate = RATE / (*energy + 10.0).sqrt();
            add_scaled(row_mut(&mut self.weights, index), rate * error, &blend.inputs);
        }
    }

    #[cfg(feature = "serde")]
    pub(super) fn is_valid(&self) -> bool {
        use crate::error::{WEIGHTS, fits};
        fits(&self.weights, ROWS * INPUTS, WEIGHTS) && fits(&self.energies, ROWS, 0.0..=1e6)
    }
}
