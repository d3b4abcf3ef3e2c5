//! Exact samplers.

mod elimination;
mod intermediate;
mod plan;
mod planner;
mod projection;
mod proposals;
mod reach;

use std::fmt::Debug;

use linalg_core::checks::check_memory;
use linalg_core::parallel;
use rand::Rng;
use rand::distr::Distribution;

use crate::{Dpp, Error, Progress};

/// Multiply-adds that take several seconds.
const LONG_DRAW: f64 = 1e11;

/// An exact sampling algorithm. All draw from the same law, and differ only in cost: below, for
/// sets of k out of n items, and d features or a numerical rank of d.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Method {
    /// The one expected to finish the planned draws first.
    #[default]
    Auto,
    /// Hough et al. 2006. It forms and decomposes the kernel in O(n³); a draw costs O(nk²).
    Spectral,
    /// Kulesza and Taskar 2010. It decomposes a d x d matrix in O(nd²); a draw costs O(nkd).
    Dual,
    /// Barthelmé, Tremblay and Amblard 2023, with a table for each eigenvector. After either
    /// decomposition a draw costs O(k³ + k²d log k), with no pass over the items.
    AcceptReject,
    /// A blocked LDLᵀ factorisation with coin tosses at its pivots (Poulson 2019). It forms the
    /// kernel and factorises it once; a draw costs O(nk²). A fixed size is met by rejection.
    Ldl,
    /// DPP-VFX (Dereziński, Calandriello and Valko 2019). It never forms the kernel: after a
    /// Nyström sketch, a draw looks at about k²/4 items. A fixed size is met by rejection.
    Intermediate,
}

/// Settings for drawing exact samples from a [`Dpp`].
///
/// ```
/// use dpp_core::{Dpp, Kernel, Sampling, nalgebra::DMatrix};
///
/// let points = DMatrix::from_fn(500, 1, |row, _| row as f64);
/// let dpp = Dpp::new(Kernel::rbf(&points, 20.0)?)?.with_size(10)?;
/// let samples = Sampling::new().draws(3).seed(7).run(&dpp)?;
/// assert!(samples.iter().all(|sample| sample.len() == 10));
/// # Ok::<(), dpp_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Sampling {
    method: Method,
    draws: usize,
    seed: Option<u64>,
}

impl Default for Sampling {
    fn default() -> Self {
        Self::new()
    }
}

impl Sampling {
    /// Settings for one draw, by the best method, with a fresh seed.
    pub fn new() -> Self {
        Self { method: Method::Auto, draws: 1, seed: None }
    }

    /// The algorithm.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// The number of draws to make, or for [`Self::sampler`] to plan for.
    pub fn draws(self, draws: usize) -> Self {
        Self { draws, ..self }
    }

    /// The seed for [`Self::run`]. With the same settings it gives the same draws on one machine,
    /// however many threads there are.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Does the set-up, and returns a sampler that draws with the caller's generator.
    ///
    /// # Errors
    /// If the size is past the kernel's rank, a method asked for by name cannot serve the process,
    /// the work is too large, or it is cancelled.
    pub fn sampler<'a>(&self, dpp: &Dpp<'a>) -> Result<Sampler<'a>, Error> {
        let (method, engine) = plan::choose(dpp, self.method, self.draws)?;
        Ok(Sampler { engine, method, given: dpp.given.clone(), open_size: dpp.open_size() })
    }

    /// Makes the draws, on several threads.
    ///
    /// # Errors
    /// As for [`Self::sampler`].
    pub fn run(&self, dpp: &Dpp<'_>) -> Result<Vec<Vec<usize>>, Error> {
        check_memory(self.draws, dpp.open_size().unwrap_or(0) + 4, "ask for fewer draws at once")?;
        let sampler = self.sampler(dpp)?;
        let seed = self.seed.unwrap_or_else(rand::random);
        let cost = sampler.engine.cost();
        let rng_of = |draw: usize| parallel::stream(seed, draw as u64);
        if cost as f64 > LONG_DRAW {
            // Only the calling thread can ask whether to stop in the middle of a draw.
            return (0..self.draws)
                .map(|draw| sampler.draw(&mut rng_of(draw), dpp.progress))
                .collect();
        }
        let mut samples = vec![Vec::new(); self.draws];
        let batch_len = ((1 << 28) / cost).max(8);
        for (batch, samples) in samples.chunks_mut(batch_len).enumerate() {
            let first = batch * batch_len;
            dpp.progress.report("sampling", first, self.draws)?;
            parallel::for_each_chunk(
                samples,
                (1 << 20) / cost,
                samples.len().saturating_mul(cost),
                |offset, samples| {
                    for (draw, sample) in (first + offset..).zip(samples) {
                        *sample = sampler.sample(&mut rng_of(draw));
                    }
                },
            );
        }
        Ok(samples)
    }
}

/// An exact sampler, set up by [`Sampling::sampler`]. A sample lists its items in ascending order,
/// the given ones included.
///
/// ```
/// use dpp_core::rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
/// use dpp_core::{Dpp, Kernel, Sampling, nalgebra::DMatrix};
///
/// let features = DMatrix::<f32>::identity(3, 3);
/// let dpp = Dpp::new(Kernel::linear(&features)?)?.given(&[0], &[1])?.with_size(2)?;
/// let sampler = Sampling::new().sampler(&dpp)?;
/// assert_eq!(ChaCha8Rng::seed_from_u64(1).sample(&sampler), [0, 2]);
/// # Ok::<(), dpp_core::Error>(())
/// ```
#[derive(Debug)]
pub struct Sampler<'a> {
    engine: Box<dyn Engine + 'a>,
    method: Method,
    given: Vec<usize>,
    open_size: Option<usize>,
}

impl Sampler<'_> {
    /// The algorithm in use; never [`Method::Auto`].
    pub fn method(&self) -> Method {
        self.method
    }

    fn draw(&self, rng: &mut dyn Rng, progress: Progress<'_>) -> Result<Vec<usize>, Error> {
        loop {
            let mut set = self.engine.draw(rng, progress)?;
            // For the engines of free size, the set-up has made sure that the fixed one is likely.
            if self.open_size.is_none_or(|size| size == set.len()) {
                set.extend(&self.given);
                set.sort_unstable();
                return Ok(set);
            }
        }
    }
}

impl Distribution<Vec<usize>> for Sampler<'_> {
    fn sample<R: Rng + ?Sized>(&self, mut rng: &mut R) -> Vec<usize> {
        self.draw(&mut rng, Progress::default()).expect("nothing can cancel it")
    }
}

/// An algorithm after its set-up.
trait Engine: Debug + Send + Sync {
    /// A set of the items that are not given, in any order. It fails only if it is cancelled.
    fn draw(&self, rng: &mut dyn Rng, progress: Progress<'_>) -> Result<Vec<usize>, Error>;

    /// About how many multiply-adds a draw takes; at least 1.
    fn cost(&self) -> usize;
}

/// The position at which the running sum of `weights` first passes `target`.
fn position_of(mut target: f64, weights: impl IntoIterator<Item = f64>) -> Option<usize> {
    weights.into_iter().position(|weight| {
        target -= weight;
        target < 0.0
    })
}
