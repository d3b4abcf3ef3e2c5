//! The lowest layer's predictor: codes in, one layer of rectifiers, and a logit for each child of a
//! node. Each row of weights has its own Adagrad step.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use linalg_core::RowMatrix;
use rand::RngExt;

use crate::lanes::{LANES, Row, load, one_hot, splat, sums};
use crate::math::{Purpose, random, row, row_mut};
use crate::{BLOCK, CODE_BITS, Code, Hpm, Wiring, tree};

/// The share of its past that a row keeps at each step. Forgetting keeps old rows able to learn.
const RETENTION: f32 = 0.9999;
/// Keeps the first steps short.
const FIRST_ENERGY: f32 = 0.01;

/// The size of a network, and its rates.
#[derive(Clone, Copy)]
struct Design {
    /// The hidden units, in banks of sixteen. They are summed two banks at a time.
    banks: usize,
    /// The sets of weights for each code, of which the latest symbol selects one.
    gates: usize,
    /// One in so many of a code's bits is read.
    stride: usize,
    input_rate: f32,
    /// Codes from above seldom recur in new text, and at the full rate add more noise than signal.
    context_rate: f32,
    output_rate: f32,
}

impl Design {
    #[inline(always)]
    fn of(settings: &Hpm) -> Self {
        if settings.memory {
            // It learns only what the memory misses, and a wider one gains little.
            Self {
                banks: 2,
                gates: 1,
                stride: 3,
                input_rate: 0.07,
                context_rate: 0.02,
                output_rate: 0.05,
            }
        } else {
            let gates = if settings.wiring == Wiring::Window { 8 } else { 1 };
            Self {
                banks: 16,
                gates,
                stride: 1,
                input_rate: 0.08,
                context_rate: 0.05,
                output_rate: 0.07,
            }
        }
    }
}

/// The network at one moment.
#[derive(Default)]
pub(crate) struct Activity {
    /// The rows of weights that are on, and the rate of each.
    inputs: Vec<(usize, f32)>,
    hidden: Vec<Row>,
    /// The gradient in the hidden units.
    blame: Vec<Row>,
}

/// Weights, and the sums of their squared gradients.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Layer {
    weights: RowMatrix<f32>,
    energies: Vec<f32>,
}

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Network {
    /// A row, with one energy, for each bit of each code.
    inputs: Layer,
    /// A row for each node: for each bank, a vector for each child. Each child has an energy.
    outputs: Layer,
}

impl Network {
    pub(crate) fn new(settings: &Hpm, codes: usize) -> Self {
        let Design { banks, gates, stride, .. } = Design::of(settings);
        let (rows, nodes) = (codes * gates * CODE_BITS, tree::nodes(settings.alphabet, false));
        let mut rng = random(settings.seed, Purpose::Network, 0);
        let spread = 0.05 * (stride as f32).sqrt();
        let weights = RowMatrix::from_fn(rows, banks * LANES, |row, _| {
            // Beside a memory, context is silent until it has something to say.
            if settings.memory && row >= BLOCK * CODE_BITS {
                0.0
            } else {
                rng.random_range(-spread..spread)
            }
        });
        let inputs = Layer { weights, energies: vec![0.0; rows] };
        let weights = RowMatrix::zeros(nodes, banks * LANES * LANES);
        Self { inputs, outputs: Layer { weights, energies: vec![0.0; nodes * LANES] } }
    }

    /// Sets `activity` from the `codes` that are seen after the symbol `latest`.
    pub(crate) fn see(
        &self,
        settings: &Hpm,
        codes: &[Code],
        latest: usize,
        activity: &mut Activity,
    ) {
        let (design, Activity { inputs, hidden, blame }) = (Design::of(settings), activity);
        inputs.clear();
        for (index, code) in codes.iter().enumerate() {
            let rate = if index < BLOCK { design.input_rate } else { design.context_rate };
            let first = (index * design.gates + latest % design.gates) * CODE_BITS;
            // The middle bits of a sorted code vary most.
            let (bits, mut at) = (code.bits(), design.stride / 2);
            while let Some(&bit) = bits.get(at) {
                inputs.push((first + usize::from(bit), rate));
                at += design.stride;
            }
        }
        hidden.resize(design.banks, [0.0; LANES]);
        blame.resize(design.banks, [0.0; LANES]);
        let weights = self.inputs.weights.as_slice().as_chunks().0;
        dispatch!(Level::new(), simd => {
            let zero = splat(simd, 0.0);
            for bank in (0..design.banks).step_by(2) {
                let mut units = [zero; 2];
                for &(input, _) in &*inputs {
                    let pair = &weights[input * design.banks + bank..][..2];
                    units = [units[0] + load(simd, &pair[0]), units[1] + load(simd, &pair[1])];
                }
                for (bank, units) in (bank..).zip(units) {
                    // A constant unit gives each child a bias.
                    let is_constant = one_hot(simd, bank * LANES).simd_gt(zero);
                    is_constant.select(splat(simd, 1.0), units.max(zero)).store_slice(&mut hidden[bank]);
                    zero.store_slice(&mut blame[bank]);
                }
            }
        });
    }

    /// The logits of the children of `node`.
    #[inline(always)]
    pub(crate) fn logits<S: Simd>(&self, simd: S, activity: &Activity, node: usize) -> f32x16<S> {
        let mut products = [splat(simd, 0.0); LANES];
        let banks = self.outputs.weights.row(node).as_chunks::<{ LANES * LANES }>().0;
        for (weights, hidden) in banks.iter().zip(&activity.hidden) {
            let hidden = load(simd, hidden);
            for (child, product) in products.iter_mut().enumerate() {
                *product += hidden * load(simd, row(weights, child));
            }
        }
        sums(&products)
    }

    /// Learns from the `errors`, outcome minus probability, of the children of `node`.
    #[inline(always)]
    pub(crate) fn learn_node<S: Simd>(
        &mut self,
        simd: S,
        settings: &Hpm,
        activity: &mut Activity,
        node: usize,
        errors: f32x16<S>,
    ) {
        let energies = row_mut(&mut self.outputs.energies, node);
        let energy = errors * errors * mean_square(simd, &activity.hidden);
        // The constant keeps slow subnormal numbers out.
        let energy = load(simd, energies) * RETENTION + energy + 1e-12;
        energy.store_slice(energies);
        let steps = errors * Design::of(settings).output_rate / (energy + FIRST_ENERGY).sqrt();
        // From memory, a lane is broadcast by its load.
        let (errors, steps) = std::hint::black_box((errors.to_array(), steps.to_array()));
        let banks = self.outputs.weights.row_mut(node).as_chunks_mut::<{ LANES * LANES }>().0;
        let units = activity.hidden.iter().zip(&mut activity.blame);
        for (weights, (hidden, blame)) in banks.iter_mut().zip(units) {
            let (hidden, mut total) = (load(simd, hidden), load(simd, blame));
            for child in 0..LANES {
                let place = row_mut(weights, child);
                let weights = load(simd, place);
                total += weights * errors[child];
                (weights + hidden * steps[child]).store_slice(place);
            }
            total.store_slice(blame);
        }
    }

    /// Passes the blame of all the nodes that have learned on to the inputs.
    #[inline(always)]
    pub(crate) fn learn_inputs<S: Simd>(&mut self, simd: S, activity: &mut Activity) {
        let (Activity { inputs, hidden, blame }, zero) = (activity, splat(simd, 0.0));
        for (bank, (blame, hidden)) in blame.iter_mut().zip(&*hidden).enumerate() {
            let is_free = load(simd, hidden).simd_gt(one_hot(simd, bank * LANES));
            is_free.select(load(simd, blame), zero).store_slice(blame);
        }
        let (energy, banks) = (mean_square(simd, blame) + 1e-12, blame.len());
        let weights = self.inputs.weights.as_mut_slice().as_chunks_mut().0;
        for &(input, rate) in &*inputs {
            let total = &mut self.inputs.energies[input];
            *total = *total * RETENTION + energy;
            let step = rate / (*total + FIRST_ENERGY).sqrt();
            for (weights, blame) in weights[input * banks..][..banks].iter_mut().zip(&*blame) {
                (load(simd, weights) + load(simd, blame) * step).store_slice(weights);
            }
        }
    }

    #[cfg(feature = "serde")]
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        use crate::error::{WEIGHTS, fits};
        [(&self.inputs, &other.inputs), (&self.outputs, &other.outputs)].iter().all(
            |(own, other)| {
                own.weights.ncols() == other.weights.ncols()
                    && fits(own.weights.as_slice(), other.weights.as_slice().len(), WEIGHTS)
                    && fits(&own.energies, other.energies.len(), 0.0..=f32::MAX)
            },
        )
    }
}

#[inline(always)]
fn mean_square<S: Simd>(simd: S, banks: &[Row]) -> f32 {
    let mut squares = splat(simd, 0.0);
    for bank in banks {
        squares += load(simd, bank) * load(simd, bank);
    }
    squares.reduce_sum() / (banks.len() * LANES) as f32
}
