//! Selection from rows that no one machine holds. This is the mathematics, and the caller moves
//! the data.
//!
//! A *pass* [reduces](CoreSets::reduce) each chunk to a few candidates, given the picks so far.
//! Candidates are joined and reduced again, in a tree of any shape, and those that reach the root
//! [extend](CoreSets::extend) the picks.
//!
//! ```
//! use dpp_core::distributed::{CoreSets, Part};
//! use dpp_core::{View, row_major};
//!
//! let rows = View::from(row_major(&[1.0f32, 0.0, 1.0, 0.1, 1.0, 0.2, 0.0, 1.0], 4, 2)?);
//! let chunk = Part { items: &[0, 1, 2, 3], rows, relevance: &[0.0; 4] };
//! let (settings, picked) = (CoreSets::new(2, 4).pool(2).passes(1), rows.rows(0..0));
//! assert_eq!(settings.reduce(picked, chunk, 4)?.kept, [0, 3]);
//! # Ok::<(), dpp_core::Error>(())
//! ```

mod part;

use linalg_core::checks::check_at_least_one;
use linalg_core::{Progress, Real, View, median_distance_rows};
pub use part::Part;

pub use crate::select::Moments;
use crate::{Error, Select, Similarity};

/// The most picks that one group makes. A pick costs a pass over the group, so more come cheaper
/// from several small groups.
const DEEPEST: usize = 1024;

/// Settings for picking `count` out of many items by composable core-sets, under the rule of
/// [`Select`] with [`Window::All`](crate::Window::All).
///
/// One pass of core-sets falls behind one machine as the picks near the kernel's rank, because the
/// best next row then depends on just which rows were picked. So the picks are made in stages, and
/// each stage's candidates are chosen given all the picks before it.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct CoreSets<'a> {
    items: usize,
    similarity: Similarity,
    bandwidth: Option<f64>,
    pool: usize,
    passes: Option<usize>,
    select: Select<'a>,
}

/// The result of [`CoreSets::reduce`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Reduction {
    /// The positions in the part of the rows to keep, in ascending order.
    pub kept: Vec<usize>,
    /// The most that any other row of the part could ever gain; minus infinity if there is none.
    pub bound: f64,
}

/// The sizes of one pass; each at least 1.
struct Stage {
    /// How many picks it is to add.
    picks: usize,
    /// How many each group makes.
    depth: usize,
}

impl<'a> CoreSets<'a> {
    /// The size of the pool, unless another is given.
    pub const DEFAULT_POOL: usize = 8192;

    /// Settings to pick `count` out of `items` in all, by their cosines.
    pub fn new(count: usize, items: usize) -> Self {
        Self {
            items,
            similarity: Similarity::Cosine,
            bandwidth: None,
            pool: Self::DEFAULT_POOL,
            passes: None,
            select: Select::new(count),
        }
    }

    /// How rows are compared. A precomputed kernel cannot be split into parts.
    pub fn similarity(self, similarity: Similarity) -> Self {
        Self { similarity, ..self }
    }

    /// The bandwidth, which an rbf kernel needs, as every part must use the same.
    pub fn bandwidth(self, bandwidth: f64) -> Self {
        Self { bandwidth: Some(bandwidth), ..self }
    }

    /// As [`Select::diversity`].
    pub fn diversity(self, diversity: f64) -> Self {
        Self { select: self.select.diversity(diversity), ..self }
    }

    /// As [`Select::include`]. The caller fetches these rows, as the picks before the first pass.
    pub fn include(self, include: &'a [usize]) -> Self {
        Self { select: self.select.include(include), ..self }
    }

    /// About how many candidates reach the root. Each part keeps its share of them, and at least
    /// as many as the pass is to pick.
    pub fn pool(self, pool: usize) -> Self {
        Self { pool, ..self }
    }

    /// The number of stages: by default 8, up to 32 for a large table of few columns, and down to 2
    /// for thousands of picks.
    ///
    /// Fewer passes are made if the scores settle the picks early, and more only if a stage of
    /// thousands runs out of distinct candidates.
    pub fn passes(self, passes: usize) -> Self {
        Self { passes: Some(passes), ..self }
    }

    /// A callback that watches the work, and can cancel it.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { select: self.select.progress(progress), ..self }
    }

    /// Checks the settings, before any data is read. If a bandwidth is still needed, returns the
    /// items whose [`median_distance`](crate::median_distance) is that of the whole table, unless
    /// they are all equal.
    ///
    /// # Errors
    /// If one is invalid, or there are too few items.
    pub fn plan(&self) -> Result<Vec<usize>, Error> {
        check_at_least_one("pool", self.pool)?;
        check_at_least_one("number of passes", self.passes.unwrap_or(1))?;
        self.select.check_settings(self.items)?;
        match (self.similarity, self.bandwidth) {
            (Similarity::Precomputed, _) => Err(Error::NotDivisible("a precomputed kernel")),
            (Similarity::Rbf, None) => Ok(median_distance_rows(self.items)),
            (similarity, bandwidth) => {
                similarity.kernel(View::of_rows(&[1.0], 1, 1, 1), bandwidth).map(|_| Vec::new())
            }
        }
    }

    /// Chooses the candidates of a chunk, or of a union of candidates. `picked` holds the rows
    /// picked so far, in order, and `part` stands for `covered` of the items.
    ///
    /// The rows are dealt into groups, and each group keeps what it would pick by itself. That
    /// costs no more than one selection, and leaves many alternatives to each pick.
    ///
    /// # Errors
    /// As for [`Select::run`]. A value that is not finite is named by its item.
    pub fn reduce<T: Real>(
        &self,
        picked: View<'_, T>,
        part: Part<'_, T>,
        covered: usize,
    ) -> Result<Reduction, Error> {
        self.validate(picked, part)?;
        let (len, Stage { picks, depth }) =
            (part.items.len(), self.stage(picked.nrows(), picked.ncols()));
        let share = self.pool as f64 * covered as f64 / self.items as f64;
        let groups = picks.max(share as usize).div_ceil(depth);
        // Dropping only a few rows is not worth a selection.
        if len <= groups.saturating_mul(depth).saturating_mul(3) / 2 {
            return Ok(Reduction { kept: (0..len).collect(), bound: f64::NEG_INFINITY });
        }
        let (mut kept, mut bound) = (Vec::new(), f64::NEG_INFINITY);
        for group in 0..groups {
            let members: Vec<usize> = (group..len).step_by(groups).collect();
            let outcome = part.select(self, picked, &members, depth)?;
            kept.extend(outcome.picks.iter().map(|&(position, _)| position));
            bound = bound.max(outcome.bound);
        }
        kept.sort_unstable();
        Ok(Reduction { kept, bound })
    }

    /// The next picks, as positions in the `pool` of candidates that reached the root. `bound` is
    /// the largest of the pass's [`Reduction::bound`]s.
    ///
    /// They are one stage, and as many more as no row outside the pool could have beaten.
    ///
    /// # Errors
    /// As for [`Self::reduce`].
    pub fn extend<T: Real>(
        &self,
        picked: View<'_, T>,
        pool: Part<'_, T>,
        bound: f64,
    ) -> Result<Vec<usize>, Error> {
        self.validate(picked, pool)?;
        let members: Vec<usize> = (0..pool.items.len()).collect();
        let (stage, left) = (
            self.stage(picked.nrows(), picked.ncols()),
            self.select.count.saturating_sub(picked.nrows()),
        );
        let certain =
            |picks: &[(usize, f64)]| picks.iter().take_while(|pick| pick.1 >= bound).count();
        let mut picks = pool.select(self, picked, &members, stage.picks.min(left))?.picks;
        if picks.len() < left && certain(&picks) == picks.len() {
            picks = pool.select(self, picked, &members, left)?.picks;
        }
        // Past the groups' depth, the pool may have run out of distinct rows before the table has.
        let novel = picks.iter().take_while(|(_, gain)| gain.is_finite()).count();
        let taken = certain(&picks).max(novel.clamp(stage.depth, stage.picks));
        Ok(picks.iter().take(taken).map(|&(position, _)| position).collect())
    }

    fn validate<T: Real>(&self, picked: View<'_, T>, part: Part<'_, T>) -> Result<(), Error> {
        if !self.plan()?.is_empty() {
            return Err(Error::NotDivisible("an rbf kernel without a bandwidth"));
        }
        part.validate(picked)
    }

    fn stage(&self, picked: usize, columns: usize) -> Stage {
        let Select { count, include, .. } = self.select;
        let left = count.saturating_sub(picked).max(1);
        if self.select.ignores_volume() {
            return Stage { picks: left, depth: left };
        }
        let passes = self.passes.unwrap_or(match count {
            // Many picks serve to cover the data, which a stale pool hardly harms.
            1025.. => (8192 / count).max(2),
            // A thin pool goes stale once a stage has used up a quarter of the dimensions.
            _ if self.items / 32 > self.pool => (4 * count / columns.max(1)).clamp(8, 32),
            _ => 8,
        });
        let picks = (count - include.len()).div_ceil(passes).clamp(1, left);

        Stage { picks, depth: picks.div_ceil(picks.div_ceil(DEEPEST)) }
    }
}
