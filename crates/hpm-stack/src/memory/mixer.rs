//! Softmax regression on the evidence. A sign's weight is a sum of rows that the situation and its
//! source's state select, so a rare case starts from what the common ones have taught.

use fearless_simd::{f32x4, f32x16, prelude::*};
use linalg_core::RowMatrix;

use super::cues::CONTEXTS;
use super::evidence::{Evidence, SIGNS, SITUATIONS, SOURCES, STATES, WITNESSES};
use crate::lanes::{LANES, load, splat, sums};
use crate::math::{row, row_mut};

/// The vectors that hold a weight for every sign.
const PARTS: usize = SOURCES * SIGNS / LANES;
const SHARED_WIDTH: usize = (PARTS + 1) * LANES;
const OWN_WIDTH: usize = 2 * SIGNS;
const FIRST_WEIGHTS: [f32; SIGNS] = [0.18, 0.17, 0.1, 0.08];
const SHARED_RATE: f32 = 0.008;
const OWN_RATE: f32 = 0.014;
/// A row slows to this share of its first step, so that it can still follow a stream that changes.
const SLOWEST: f32 = 0.03;

/// Each row holds its weights, and then its Adagrad step as a share of the first.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Mixer {
    /// For each situation, the weights of all signs.
    shared: RowMatrix<f32>,
    /// For each state of each witness, the weights of its source's signs.
    own: RowMatrix<f32>,
}

impl Mixer {
    pub(super) fn new() -> Self {
        let shared = RowMatrix::from_fn(SITUATIONS.iter().sum(), SHARED_WIDTH, |row, sign| {
            match sign / SIGNS {
                SOURCES.. => 1.0,
                _ if row > 0 => 0.0,
                CONTEXTS => 0.2,
                _ => FIRST_WEIGHTS[sign % SIGNS],
            }
        });
        let own = RowMatrix::from_fn(WITNESSES * STATES, OWN_WIDTH, |_, at| f32::from(at >= SIGNS));
        Self { shared, own }
    }

    #[inline(always)]
    pub(super) fn logits<S: Simd>(&self, simd: S, evidence: &Evidence) -> f32x16<S> {
        let (shared, own) = (self.shared.as_slice(), self.own.as_slice());
        let mut parts = [splat(simd, 0.0); PARTS];
        for index in shared_rows(evidence) {
            let weights = row::<_, SHARED_WIDTH>(shared, index);
            for (part, sum) in parts.iter_mut().enumerate() {
                *sum += load(simd, row(weights, part));
            }
        }
        let mut weights = [0.0; PARTS * LANES];
        for (part, sum) in parts.iter().enumerate() {
            sum.store_slice(row_mut::<_, LANES>(&mut weights, part));
        }
        for (source, index) in own_rows(evidence) {
            let weights = row_mut::<_, SIGNS>(&mut weights, source);
            let own = f32x4::from_slice(simd, row::<_, SIGNS>(own, 2 * index));
            (f32x4::from_slice(simd, weights) + own).store_slice(weights);
        }
        let mut logits = [splat(simd, 0.0); SIGNS];
        // From memory, a weight is broadcast by its load.
        let weights = std::hint::black_box(&weights);
        for source in 0..SOURCES {
            for (sign, logit) in (source * SIGNS..).zip(&mut logits) {
                *logit += load(simd, &evidence.signs[sign]) * weights[sign];
            }
        }
        (logits[0] + logits[1]) + (logits[2] + logits[3])
    }

    /// `errors` are outcome minus probability, and `miss` is that of the child that came.
    #[inline(always)]
    pub(super) fn learn<S: Simd>(
        &mut self,
        simd: S,
        evidence: &Evidence,
        errors: f32x16<S>,
        miss: f32,
    ) {
        let mut gradient = [0.0; PARTS * LANES];
        for part in 0..PARTS {
            let mut products = [errors; LANES];
            for (product, sign) in products.iter_mut().zip(&evidence.signs[part * LANES..]) {
                *product *= load(simd, sign);
            }
            sums(&products).store_slice(row_mut::<_, LANES>(&mut gradient, part));
        }
        // To first order s - s³e/2 is 1 / sqrt(1/s² + e), which spares Adagrad its roots.
        let slowing = miss * miss * 0.06;
        let shared = self.shared.as_mut_slice();
        for index in shared_rows(evidence) {
            let weights = row_mut::<_, SHARED_WIDTH>(shared, index);
            let step = load(simd, row(weights, PARTS));
            (step - step * step * step * slowing)
                .max(SLOWEST)
                .store_slice(row_mut::<_, LANES>(weights, PARTS));
            let step = step * SHARED_RATE;
            for part in 0..PARTS {
                let weights = row_mut(weights, part);
                (load(simd, weights) + load(simd, row(&gradient, part)) * step)
                    .store_slice(weights);
            }
        }
        let slowing = miss * miss * 0.16;
        let own = self.own.as_mut_slice();
        for (source, index) in own_rows(evidence) {
            let (weights, steps) = row_mut::<_, OWN_WIDTH>(own, index).split_at_mut(SIGNS);
            let step = f32x4::from_slice(simd, steps);
            (step - step * step * step * slowing).max(SLOWEST).store_slice(steps);
            let slope = f32x4::from_slice(simd, row::<_, SIGNS>(&gradient, source));
            (f32x4::from_slice(simd, weights) + slope * (step * OWN_RATE)).store_slice(weights);
        }
    }

    #[cfg(feature = "serde")]
    pub(super) fn is_valid(&self) -> bool {
        use crate::error::{WEIGHTS, fits};
        let is_sound = |matrix: &RowMatrix<f32>, rows: usize, width: usize, weights: usize| {
            let has_steps = |row: &[f32]| fits(&row[weights..], width - weights, 0.0..=1.0);
            fits(matrix.as_slice(), rows * width, WEIGHTS)
                && matrix.as_slice().chunks(width).all(has_steps)
        };
        is_sound(&self.shared, SITUATIONS.iter().sum(), SHARED_WIDTH, PARTS * LANES)
            && is_sound(&self.own, WITNESSES * STATES, OWN_WIDTH, SIGNS)
    }
}

#[inline(always)]
fn shared_rows(evidence: &Evidence) -> [usize; SITUATIONS.len()] {
    let (mut rows, mut first) = (evidence.situations, 0);
    for (row, situations) in rows.iter_mut().zip(SITUATIONS) {
        *row += first;
        first += situations;
    }
    rows
}

/// The source and the row of each witness.
#[inline(always)]
fn own_rows(evidence: &Evidence) -> impl Iterator<Item = (usize, usize)> {
    (0..WITNESSES).map(|witness| {
        (witness.min(CONTEXTS), witness * STATES + evidence.states[witness] % STATES)
    })
}
