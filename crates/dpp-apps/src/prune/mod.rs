//! Pruning of a network's layer, by choosing neurons and fusing the rest into the next layer.

mod elimination;
mod statistics;

use dpp_core::{Dpp, Kernel, Sampling};
use linalg_core::checks::{check_length, check_memory, check_some};
use linalg_core::{AnyView, Progress, Real, RowMatrix, View, simd};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::index;

use self::elimination::Elimination;
use self::statistics::Statistics;
use crate::Error;
use crate::error::{check_count, check_overflow};

/// DIVNET's kernel is exp(-SHARPNESS x the mean squared difference), plus JITTER on the diagonal.
const SHARPNESS: f64 = 10.0;
const JITTER: f64 = 0.01;

/// How the neurons that stay are chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Neurons {
    /// Each is the one that most lowers the squared error of the next layer's input, after fusing.
    /// It keeps no neuron that others explain while there is one that they do not.
    #[default]
    Reconstruction,
    /// DIVNET: a k-DPP draw, under a Gaussian kernel on the neurons' activations.
    Divnet,
    /// Those with the largest mean absolute outgoing weight.
    Importance,
    /// A uniform draw.
    Random,
}

/// Settings for pruning one layer.
///
/// With T inputs and n neurons it takes O(Tn²) time, and O(n²) memory.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Prune<'a> {
    keep: usize,
    neurons: Neurons,
    fuse: bool,
    seed: u64,
    progress: Progress<'a>,
}

/// A smaller layer. Keep the incoming weights and biases of the neurons in `kept`, give the next
/// layer the weights `outgoing`, and add `bias_shift` to its biases.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Pruned {
    /// The neurons that stay, in rising order.
    pub kept: Vec<usize>,
    /// A row for each neuron that stays, and a column for each unit of the next layer.
    pub outgoing: RowMatrix,
    /// The constant part of what the dropped neurons gave each unit of the next layer.
    pub bias_shift: Vec<f64>,
}

impl<'a> Prune<'a> {
    /// Settings that leave `keep` neurons.
    pub fn new(keep: usize) -> Self {
        let (neurons, progress) = Default::default();
        Self { keep, neurons, fuse: true, seed: 0, progress }
    }

    /// How the neurons are chosen.
    pub fn neurons(self, neurons: Neurons) -> Self {
        Self { neurons, ..self }
    }

    /// Whether those that stay stand in for the rest, by least squares, as they do by default.
    pub fn fuse(self, fuse: bool) -> Self {
        Self { fuse, ..self }
    }

    /// The seed of the random choices; 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// A callback that watches the work, and can cancel it.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Prunes a layer whose `activations` have a row for each input and a column for each neuron.
    /// `outgoing` has a row for each neuron, so that their product is the next layer's input.
    ///
    /// # Errors
    /// If the shapes disagree, a value is not finite, the number to keep is not from 1 to the
    /// number of neurons, or the call is cancelled.
    pub fn run<'m, T: Real, U: Real>(
        &self,
        activations: impl Into<View<'m, T>>,
        outgoing: impl Into<View<'m, U>>,
    ) -> Result<Pruned, Error> {
        self.prune(AnyView::of(activations), RowMatrix::from_view(outgoing.into()))
    }

    fn prune(&self, activations: AnyView<'_>, outgoing: RowMatrix) -> Result<Pruned, Error> {
        let ((inputs, count), units) = (activations.shape(), outgoing.ncols());
        check_some("activations", inputs.min(count))?;
        check_some("outgoing weights", outgoing.nrows().min(units))?;
        check_length("rows of outgoing weights", outgoing.nrows(), count)?;
        check_count("neurons", self.keep, count)?;
        check_memory(count, 4 * count, "prune the layer in parts")?;
        outgoing.view().largest_magnitude()?;
        let statistics = Statistics::new(activations, self.progress)?;

        let mut kept = self.choose(&statistics, &outgoing)?;
        kept.sort_unstable();
        let mut pruned = Pruned {
            outgoing: RowMatrix::from_fn(self.keep, units, |at, unit| outgoing[(kept[at], unit)]),
            bias_shift: vec![0.0; units],
            kept,
        };
        if self.fuse {
            fuse(&mut pruned, &statistics, outgoing, self.progress)?;
        }
        Ok(pruned)
    }

    fn choose(&self, statistics: &Statistics, outgoing: &RowMatrix) -> Result<Vec<usize>, Error> {
        let count = outgoing.nrows();
        let importance = |neuron: usize| outgoing.row(neuron).iter().map(|w| w.abs()).sum::<f64>();
        let mut ranked: Vec<(usize, f64)> = (0..count).map(|at| (at, importance(at))).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut kept = match self.neurons {
            Neurons::Reconstruction => {
                let mut elimination = Elimination::new(statistics, outgoing)?;
                let all: Vec<usize> = (0..count).collect();
                elimination.run(&all, self.keep, Elimination::gain, self.progress)?;
                elimination.pivots().collect()
            }
            Neurons::Divnet => {
                let kernel = RowMatrix::from_fn(count, count, |i, j| {
                    (-SHARPNESS * statistics.difference(i, j)).exp() + JITTER * f64::from(i == j)
                });
                let dpp = Dpp::with_progress(Kernel::dense(&kernel)?, self.progress)?;
                Sampling::new().seed(self.seed).run(&dpp.with_size(self.keep)?)?.concat()
            }
            Neurons::Importance => Vec::new(),
            Neurons::Random => {
                index::sample(&mut ChaCha8Rng::seed_from_u64(self.seed), count, self.keep)
                    .into_vec()
            }
        };
        // Importance also fills the places that are left once every neuron is explained.
        ranked.retain(|(neuron, _)| !kept.contains(neuron));
        kept.extend(ranked.iter().map(|entry| entry.0).take(self.keep - kept.len()));
        Ok(kept)
    }
}

/// Regresses what the dropped neurons gave the next layer on the kept ones and a constant.
fn fuse(
    pruned: &mut Pruned,
    statistics: &Statistics,
    mut dropped: RowMatrix,
    progress: Progress<'_>,
) -> Result<(), Error> {
    let Pruned { kept, outgoing, bias_shift } = pruned;
    kept.iter().for_each(|&neuron| dropped.row_mut(neuron).fill(0.0));
    let mut elimination = Elimination::new(statistics, &dropped)?;
    elimination.run(kept, kept.len(), Elimination::residual, progress)?;
    simd::add_combination(bias_shift, &statistics.means, &dropped.first_rows(dropped.nrows()));
    for (neuron, extra) in elimination.coefficients() {
        let at = kept.partition_point(|&other| other < neuron);
        simd::add_scaled(outgoing.row_mut(at), 1.0, &extra);
        simd::add_scaled(bias_shift, -statistics.means[neuron], &extra);
    }
    check_overflow("the fused weights", outgoing.as_slice())?;
    check_overflow("the fused biases", bias_shift)
}
