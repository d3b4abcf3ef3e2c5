//! The rules that choose landmarks. Each works in rounds: draw a pool, pick in it, extend the factor.

use dpp_core::Kernel;
use dpp_power::{Chain, PowerDpp};
use linalg_core::Progress;
use rand::rngs::ChaCha8Rng;
use rand::seq::{SliceRandom, index};
use rand::{RngExt, SeedableRng};

use super::factorization::Factorization;
use super::pool::{Gains, Pool};
use crate::Error;

/// Candidates in a round of the rules that look only at residuals.
const SMALL_POOL: usize = 96;
/// The least and most candidates in a round of [`Landmarks::Trace`].
const POOL: (usize, usize) = (128, 1024);
/// The most at any effort.
const LARGEST_POOL: usize = 4096;
/// Such a pool stands for the errors as they were. It is stale once they have fallen by this
/// factor, or once it has given one pick for so many candidates, and so fitted its own rows.
const STALE_FALL: f64 = 4.0;
const CANDIDATES_PER_PICK: usize = 8;
/// A set with a smaller residual than this is nearly singular.
const CLEAR_RESIDUAL: f64 = 1e-6;

/// How a Nyström approximation chooses its landmarks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Landmarks {
    /// Each is the candidate that lowers the trace error most, as judged on a pool of rows drawn
    /// in proportion to their errors. It is the most accurate for a given size of factor.
    #[default]
    Trace,
    /// Randomly pivoted Cholesky: each is drawn in proportion to its unexplained variance.
    RandomPivots,
    /// Each is the row with the most unexplained variance. It chases outliers, which suits a
    /// bound on the worst entry.
    Greedy,
    /// A draw from the k-DPP, by a Markov chain that starts from random pivots. It is by far
    /// the slowest: up to O(nk² log k), and not in blocks.
    Dpp,
    /// A uniform draw, less any landmark that the others explain.
    Uniform,
}

impl Landmarks {
    /// Every rule.
    pub const ALL: [Self; 5] =
        [Self::Trace, Self::RandomPivots, Self::Greedy, Self::Dpp, Self::Uniform];

    /// The rule's name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Trace => "trace",
            Self::RandomPivots => "random-pivots",
            Self::Greedy => "greedy",
            Self::Dpp => "dpp",
            Self::Uniform => "uniform",
        }
    }

    pub(super) fn factorize<'a>(
        self,
        kernel: &'a Kernel<'a>,
        count: usize,
        effort: f64,
        seed: u64,
        progress: Progress<'_>,
    ) -> Result<Factorization<'a>, Error> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut state = Factorization::new(kernel.gram(), count)?;
        let round: &dyn Fn(&Factorization<'_>, &mut ChaCha8Rng) -> Option<Pool> = match self {
            Self::Trace => &|state, rng| lower_trace(state, effort, rng),
            Self::RandomPivots | Self::Dpp => &random_pivots,
            Self::Greedy => &|state, _| largest_residuals(state),
            Self::Uniform => {
                let drawn = index::sample(&mut rng, kernel.items(), count).into_vec();
                return take_all(state, drawn, progress);
            }
        };
        while state.room() > 0 {
            let Some(pool) = round(&state, &mut rng) else { break };
            if pool.picked() == 0 {
                // Rounding alone had kept these candidates above the tolerance.
                pool.items.iter().for_each(|&item| state.residuals[item] = 0.0);
            } else {
                state.extend(&pool, progress)?;
            }
        }
        // Past the kernel's rank there is no k-DPP, and the pivots leave no error anyway.
        if self != Self::Dpp || state.room() > 0 {
            return Ok(state);
        }
        let start = std::mem::take(&mut state.pivots);
        drop(state);
        let drawn = draw_dpp(kernel, &start, rng.random(), progress)?;
        take_all(Factorization::new(kernel.gram(), drawn.len())?, drawn, progress)
    }
}

/// One round of [`Landmarks::Trace`], or `None` if every row is explained.
fn lower_trace(state: &Factorization<'_>, effort: f64, rng: &mut ChaCha8Rng) -> Option<Pool> {
    let (rows, count) = (state.residuals.len(), state.lower.nrows());
    // A pick costs size² in the pool, which this keeps in step with its cost in the factor.
    let usual = ((rows * count).isqrt() / 4).clamp(POOL.0, POOL.1);
    let size = ((effort * usual as f64) as usize).clamp(CANDIDATES_PER_PICK, LARGEST_POOL);
    let (items, weights) = representatives(state, size, rng)?;
    let mut pool = state.pool(items, weights.into_iter().map(f64::sqrt).collect());
    let stale = pool.trace() / STALE_FALL;
    let most = state.room().min(size.min(usual) / CANDIDATES_PER_PICK);
    let mut gains = Gains::new(&pool);
    while pool.picked() < most && (pool.picked() == 0 || pool.trace() > stale) {
        gains.follow(&pool);
        // A pivot that has all but vanished would magnify rounding error.
        let floor = |at: usize| state.tolerance.max(1e-3 * state.residuals[pool.items[at]]);
        let Some(best) = pool.best(floor, |at| gains.of(&pool, at)) else { break };
        pool.pick(best);
    }
    Some(pool)
}

/// At most `size` rows, with weights under which sums over them estimate sums over all rows.
fn representatives(
    state: &Factorization<'_>,
    size: usize,
    rng: &mut ChaCha8Rng,
) -> Option<(Vec<usize>, Vec<f64>)> {
    let open = (0..state.residuals.len()).filter(|&item| state.error(item) > 0.0);
    let few: Vec<usize> = open.take(size + 1).collect();
    if (1..=size).contains(&few.len()) {
        return Some(few.into_iter().map(|item| (item, state.variances[item])).unzip());
    }
    let strata = (0..size).map(|stratum| (stratum as f64 + rng.random::<f64>()) / size as f64);
    let drawn = at_quantiles(state, strata)?;
    let weighted = |run: &[usize]| (run[0], run.len() as f64 / state.residuals[run[0]]);
    Some(drawn.chunk_by(|a, b| a == b).map(weighted).unzip())
}

/// The rows at rising quantiles of the errors, or `None` if there is no error left.
fn at_quantiles(
    state: &Factorization<'_>,
    quantiles: impl Iterator<Item = f64>,
) -> Option<Vec<usize>> {
    let errors = (0..state.residuals.len()).map(|item| (item, state.error(item)));
    let total: f64 = errors.clone().map(|(_, error)| error).sum();
    let mut open = errors.filter(|&(_, error)| error > 0.0);
    let (mut item, mut passed) = open.next()?;
    let find = |quantile: f64| {
        while passed <= quantile * total
            && let Some((next, error)) = open.next()
        {
            (item, passed) = (next, passed + error);
        }
        item
    };
    Some(quantiles.map(find).collect())
}

/// One round of [`Landmarks::RandomPivots`]. Rejection corrects proposals from the round's first
/// errors, so the law is exactly that of drawing one pivot at a time.
fn random_pivots(state: &Factorization<'_>, rng: &mut ChaCha8Rng) -> Option<Pool> {
    let mut quantiles: Vec<f64> = (0..SMALL_POOL).map(|_| rng.random()).collect();
    quantiles.sort_by(f64::total_cmp);
    let mut proposals = at_quantiles(state, quantiles.into_iter())?;
    proposals.shuffle(rng);
    let mut pool = state.pool(proposals, vec![1.0; SMALL_POOL]);
    for at in 0..SMALL_POOL {
        // The first proposal needs no correction.
        let bar = if at == 0 { 0.0 } else { rng.random::<f64>() * state.residuals[pool.items[at]] };
        if pool.picked() < state.room() && pool.residual(at) > bar.max(state.tolerance) {
            pool.pick(at);
        }
    }
    Some(pool)
}

/// One round of [`Landmarks::Greedy`]. Errors only fall, so a pick is the true greedy one while
/// it beats what every row outside the pool had before the round.
fn largest_residuals(state: &Factorization<'_>) -> Option<Pool> {
    let mut items: Vec<usize> =
        (0..state.residuals.len()).filter(|&item| state.error(item) > 0.0).collect();
    let mut outside = 0.0;
    if items.len() > SMALL_POOL {
        let order =
            |a: &usize, b: &usize| state.error(*b).total_cmp(&state.error(*a)).then(a.cmp(b));
        outside = state.error(*items.select_nth_unstable_by(SMALL_POOL, order).1);
        items.truncate(SMALL_POOL);
    }
    items.sort_unstable();
    (!items.is_empty()).then(|| pick_largest(state, items, outside))
}

/// Picks among `items` by their errors, until none has an error of `least`.
fn pick_largest(state: &Factorization<'_>, items: Vec<usize>, least: f64) -> Pool {
    let scales = vec![1.0; items.len()];
    let mut pool = state.pool(items, scales);
    while pool.picked() < state.room() {
        let error = |at: usize| pool.residual(at) * state.variances[pool.items[at]];
        match pool.best(|_| state.tolerance, error) {
            Some(best) if pool.picked() == 0 || error(best) >= least => pool.pick(best),
            _ => break,
        }
    }
    pool
}

/// Takes given landmarks, in the order that is most stable.
fn take_all<'a>(
    mut state: Factorization<'a>,
    items: Vec<usize>,
    progress: Progress<'_>,
) -> Result<Factorization<'a>, Error> {
    let pool = pick_largest(&state, items, 0.0);
    state.extend(&pool, progress)?;
    Ok(state)
}

/// The down-up walk mixes in about k log k steps, the time that it takes to redraw every member.
fn draw_dpp(
    kernel: &Kernel<'_>,
    start: &[usize],
    seed: u64,
    progress: Progress<'_>,
) -> Result<Vec<usize>, Error> {
    let dpp = PowerDpp::with_progress(kernel.clone(), 1.0, progress)?.with_size(start.len())?;
    let mut chain = match Chain::from_set(&dpp, start, seed) {
        // Determinants of this size are lost in rounding, and so is the error.
        Err(dpp_power::Error::ImpossibleStart) => return Ok(start.to_vec()),
        chain => chain?,
    };
    let sweeps = start.len().ilog2() as usize + 4;
    for sweep in 0..sweeps {
        progress.report("sampling", sweep, sweeps)?;
        chain.walk(start.len())?;
    }
    Ok(chain.members().to_vec())
}

/// How many rows, up to `most`, the kernel tells apart by a wide margin.
pub(crate) fn clear_rank(
    kernel: &Kernel<'_>,
    most: usize,
    progress: Progress<'_>,
) -> Result<usize, Error> {
    let state = Landmarks::Greedy.factorize(kernel, most, 1.0, 0, progress)?;
    let is_clear = |&at: &usize| state.lower[(at, at)].powi(2) > CLEAR_RESIDUAL;
    match (0..state.pivots.len()).filter(is_clear).count() {
        0 => Err(Error::ZeroKernel),
        rank => Ok(rank),
    }
}
