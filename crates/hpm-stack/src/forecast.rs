//! The predictor of an upper layer under [`Wiring::TopDown`](crate::Wiring::TopDown).

use linalg_core::simd::add_scaled;

use crate::math::{row, row_mut};
use crate::{CODE_BITS, CODE_ON, Code};

const RATE: f32 = 0.05;
/// About the log-odds that a given bit is on.
const PRIOR: f32 = -3.9;

/// A layer's latest input, and the context that it had from above.
pub(crate) type Cue = [Code; 2];

/// Logistic regression from a cue to each bit of the layer's next input.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Forecaster {
    weights: Vec<f32>,
}

impl Forecaster {
    const LEN: usize = 2 * CODE_BITS * CODE_BITS;

    pub(crate) fn new() -> Self {
        Self { weights: vec![0.0; Self::LEN] }
    }

    pub(crate) fn predict(&self, cue: &Cue) -> Code {
        Code::top(&self.logits(cue), CODE_ON)
    }

    pub(crate) fn learn(&mut self, cue: &Cue, next: &Code) {
        let mut errors =
            self.logits(cue).map(|logit| linalg_core::logistic(logit.max(-14.0).into()) as f32);
        next.rows(0).for_each(|bit| errors[bit] -= 1.0);
        for input in rows(cue) {
            add_scaled(row_mut::<_, CODE_BITS>(&mut self.weights, input), -RATE, &errors);
        }
    }

    fn logits(&self, cue: &Cue) -> [f32; CODE_BITS] {
        let mut logits = [PRIOR; CODE_BITS];
        for input in rows(cue) {
            add_scaled(&mut logits, 1.0, row::<_, CODE_BITS>(&self.weights, input));
        }
        logits
    }

    #[cfg(feature = "serde")]
    pub(crate) fn is_valid(&self) -> bool {
        crate::error::fits(&self.weights, Self::LEN, crate::error::WEIGHTS)
    }
}

fn rows(cue: &Cue) -> impl Iterator<Item = usize> {
    cue[0].rows(0).chain(cue[1].rows(1))
}
