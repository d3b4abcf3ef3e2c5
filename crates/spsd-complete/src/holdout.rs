//! Tests a rank on entries that were observed, but are hidden from the fit.
//!
//! Hiding scattered entries would test the filling of holes within a block, which is far easier
//! than the real task. So a block is cut into two that overlap as much as the real blocks do, and
//! the entries between the two are predicted.

use linalg_core::{Progress, RowMatrix, parallel, simd};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use crate::covariance::Model;
use crate::scaled::Scaled;
use crate::{Error, Layout};

const CUTS: usize = 16;
/// The most variables that a cut takes from a block, beyond twice the overlap.
const LARGEST_CUT: usize = 96;
/// Ranks tried past the best so far.
const PATIENCE: usize = 3;
/// A smaller rank is preferred unless its error is this much larger.
const WORTHWHILE: f64 = 1.01;
/// Ranks whose error is within this factor of the least are about as good.
const PLAUSIBLE: f64 = 1.2;

/// Errors on hidden entries, each as a root mean square relative to that of the entries.
///
/// They are for one overlap's distance. Errors grow along a chain of blocks, and include the noise
/// in the hidden entries themselves.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Validation {
    /// The method's, at the rank used.
    pub error: f64,
    /// That of filling in the mean of the visible entries. Trust a completion only if it does
    /// clearly better.
    pub constant_error: f64,
}

/// A rank to fit at.
pub(crate) struct Choice {
    pub(crate) rank: usize,
    /// Other ranks that predict about as well, if none stands out.
    pub(crate) rivals: Vec<usize>,
    /// Whether one rank less does far worse.
    pub(crate) is_sharp: bool,
    pub(crate) validation: Option<Validation>,
}

impl Choice {
    pub(crate) fn untested(rank: usize) -> Self {
        Self { rank, rivals: Vec::new(), is_sharp: false, validation: None }
    }
}

/// Completes scaled blocks at a rank.
pub(crate) type Fit<'a> = &'a (dyn Fn(&Scaled<'_>, usize) -> Result<Model, Error> + Sync);

pub(crate) struct Holdout {
    cuts: Vec<Cut>,
    /// The highest rank that every cut can be fitted at.
    pub(crate) largest_rank: usize,
    samples: f64,
}

/// Some variables of a block in random order. The first `hidden` and the last `hidden` are never
/// seen together.
struct Cut {
    entries: RowMatrix,
    ridges: Vec<f64>,
    hidden: usize,
}

impl Holdout {
    /// `None` if the blocks are too small to cut. `overlap` is the one to imitate.
    pub(crate) fn new(blocks: &Scaled<'_>, overlap: usize, seed: u64) -> Option<Self> {
        let size = blocks.layout.largest_block();
        let overlap = overlap.min(size.checked_sub(2 * (size / 8).max(1))?);
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let least = (overlap + 2).max(size / 2).max(4);
        let mut sources: Vec<usize> =
            (0..blocks.len()).filter(|&index| blocks.views[index].nrows() >= least).collect();
        sources.shuffle(&mut rng);
        // The blocks with more samples say more about the rank.
        let heaviest = sources.iter().map(|&index| blocks.weights[index]).fold(0.0, f64::max);
        sources.retain(|&index| blocks.weights[index] >= heaviest / 4.0);

        let cut = |&index: &usize| {
            let block = blocks.block(index);
            let mut rows: Vec<usize> = (0..block.len()).collect();
            rows.shuffle(&mut rng);
            rows.truncate(2 * overlap + LARGEST_CUT);
            let ridges: Vec<f64> = rows.iter().map(|&row| block.ridges[row]).collect();
            let entry = |i: usize, j: usize| {
                block.entry(rows[i], rows[j]) - if i == j { ridges[i] } else { 0.0 }
            };
            Cut {
                entries: RowMatrix::from_fn(rows.len(), rows.len(), entry),
                hidden: (rows.len() - overlap) / 2,
                ridges,
            }
        };
        let cuts: Vec<Cut> = sources.iter().cycle().take(CUTS).map(cut).collect();
        (!cuts.is_empty() && overlap > 0).then_some(Self {
            cuts,
            largest_rank: overlap,
            samples: blocks.samples,
        })
    }

    /// Tries ranks upwards until they stop helping.
    pub(crate) fn choose(&self, fit: Fit<'_>, progress: Progress<'_>) -> Result<Choice, Error> {
        let mut tried: Vec<Validation> = Vec::new();
        loop {
            progress.report("choosing a rank", tried.len(), self.largest_rank)?;
            tried.push(self.validate(tried.len() + 1, fit));
            let least =
                tried.iter().map(|validation| validation.error).fold(f64::INFINITY, f64::min);
            let is_within =
                |rank: usize, factor: f64| tried[rank - 1].error <= factor * least + 1e-3;
            let rank = (1..=tried.len()).find(|&rank| is_within(rank, WORTHWHILE)).unwrap_or(1);
            // A rank near the number of samples would fit their noise, in hidden entries too.
            if tried.len() >= self.largest_rank.min((self.samples / 4.0) as usize)
                || tried.len() >= rank + PATIENCE
            {
                let near = rank.saturating_sub(PATIENCE).max(1)..=tried.len().min(rank + PATIENCE);
                let rivals: Vec<usize> =
                    near.filter(|&other| other != rank && is_within(other, PLAUSIBLE)).collect();
                // Where the error falls off a cliff, the data have that rank, and more adds noise.
                let is_clear = rivals
                    .first()
                    .is_none_or(|&lowest| lowest > rank && (rank > 1 || !is_within(lowest, 1.05)));
                let is_sharp = rank > 1 && tried[rank - 2].error > 1.5 * tried[rank - 1].error;
                return Ok(Choice {
                    rank,
                    is_sharp,
                    rivals: if is_clear { Vec::new() } else { rivals },
                    validation: Some(tried[rank - 1]),
                });
            }
        }
    }

    pub(crate) fn validate(&self, rank: usize, fit: Fit<'_>) -> Validation {
        let parts = parallel::map_ranges(self.cuts.len(), 1, usize::MAX, |range| {
            self.cuts[range.start].squares(rank, fit)
        });
        let [model, constant, total] =
            parts.iter().fold([0.0; 3], |sums, part| [0, 1, 2].map(|at| sums[at] + part[at]));
        // Hidden and visible entries come from the same samples, so the fit predicts their noise,
        // which it could not do for other blocks. That noise is counted here.
        let noise = self.cuts.iter().map(Cut::variance_products).sum::<f64>() / self.samples;
        let relative = |squares: f64| ((squares + noise) / total.max(f64::MIN_POSITIVE)).sqrt();
        Validation { error: relative(model), constant_error: relative(constant) }
    }
}

impl Cut {
    /// The sum, over the hidden entries, of the product of their two variances.
    fn variance_products(&self) -> f64 {
        let sum_from = |first: usize| {
            (first..first + self.hidden).map(|row| self.entries[(row, row)].max(0.0)).sum::<f64>()
        };
        sum_from(0) * sum_from(self.ridges.len() - self.hidden)
    }

    /// Sums of squares over the hidden entries: of the model's errors, of a constant's, and of the
    /// entries. A cut that cannot be completed predicts zeros.
    fn squares(&self, rank: usize, fit: Fit<'_>) -> [f64; 3] {
        let len = self.ridges.len();
        let halves = [0..len - self.hidden, self.hidden..len];
        let model = Layout::new(halves.clone()).and_then(|layout| {
            let views = halves
                .clone()
                .map(|half| self.entries.view().rows(half.clone()).columns(half))
                .into();
            fit(
                &Scaled {
                    layout: &layout,
                    views,
                    weights: vec![1.0; 2],
                    samples: f64::INFINITY,
                    scales: vec![1.0; len],
                    ridges: self.ridges.clone(),
                },
                rank,
            )
        });
        let pairs = (0..len).flat_map(|i| (0..i).map(move |j| (i, j)));
        let (hidden, visible): (Vec<_>, Vec<_>) =
            pairs.partition(|&(i, j)| i >= len - self.hidden && j < self.hidden);
        let constant =
            visible.iter().map(|&pair| self.entries[pair]).sum::<f64>() / visible.len() as f64;
        hidden.iter().fold([0.0; 3], |[of_model, of_constant, total], &(i, j)| {
            let predicted = model
                .as_ref()
                .map_or(0.0, |model| simd::dot(model.loadings.row(i), model.loadings.row(j)));
            let entry = self.entries[(i, j)];
            [
                of_model + (entry - predicted).powi(2),
                of_constant + (entry - constant).powi(2),
                total + entry * entry,
            ]
        })
    }
}
