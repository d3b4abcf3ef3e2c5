//! Best subsets, by greedy maximisation of relevance and volume.

mod greedy;
mod lazy;
mod moments;
mod novelty;
mod picks;
mod queue;
mod refine;
mod sliding;
mod sweep;

use linalg_core::Progress;
use linalg_core::checks::{
    check_at_least_one, check_fraction, check_items, check_length, check_memory, check_setting,
};
pub use moments::Moments;
use picks::Picks;

use crate::{Error, Kernel};

/// Below this, volume is lost in the rounding of relevance.
const NEGLIGIBLE_DIVERSITY: f64 = 1e-12;

/// Settings for picking the best `count` items of a kernel.
///
/// Each step picks the item with the largest
///
/// `(1 - diversity) * z + diversity * ln(residual)`,
///
/// where z is its z-scored relevance and the residual is its variance given the picks so far.
/// Ties go to the lowest index. Past the kernel's rank every residual is zero, so a new window
/// opens, in which each residual is multiplied by 1 - (the item's largest squared similarity to a
/// pick of an earlier window). Among more than 16,384 items, such a window may search a
/// shortlist. An exact copy of a pick is taken only when nothing else remains.
///
/// It costs at most O(ndk) for d features, and O(nk²) otherwise. Gains only fall, so most items
/// are never looked at again, and the rest in blocks. A table of few columns is swept whole.
///
/// ```
/// use dpp_core::{Kernel, Select, row_major};
///
/// let embeddings = [1.0f32, 0.0, 1.0, 0.0, 0.0, 1.0];
/// let kernel = Kernel::cosine(row_major(&embeddings, 3, 2)?)?;
/// let picks = Select::new(2).scores(&[1.0, 0.9, 0.5]).run(&kernel)?;
/// assert_eq!(picks.indices, [0, 2]);
/// # Ok::<(), dpp_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Select<'a> {
    pub(crate) count: usize,
    pub(crate) scores: Option<&'a [f64]>,
    /// Whether the scores are z-scores already, by the moments of a larger table.
    pub(crate) is_standardized: bool,
    pub(crate) diversity: f64,
    pub(crate) include: &'a [usize],
    /// How many of the last of `include` were greedy picks, and so keep their windows.
    pub(crate) replayed: usize,
    pub(crate) window: Window,
    pub(crate) until: Until,
    pub(crate) refine: bool,
    pub(crate) progress: Progress<'a>,
}

/// Which earlier picks repel the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Window {
    /// All of them.
    #[default]
    All,
    /// The last `w - 1`, so that every `w` picks in a row are diverse, as on a scrolling screen.
    Sliding(usize),
    /// Those on the same page of `w` picks, as in YouTube's ranking.
    Disjoint(usize),
}

/// How long to go on picking, and so also why the picking ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Until {
    /// There are as many picks as were asked for.
    Count,
    /// Every other item lies in the span of the picks that repel it.
    Rank,
    /// The best gain is negative. Without scores, no item would make the set more probable.
    NoGain,
}

/// The result of [`Select::run`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Selection {
    /// The items, in the order picked.
    pub indices: Vec<usize>,
    /// What each pick added to the objective; minus infinity if it added no volume.
    pub gains: Vec<f64>,
    /// Why the picking ended.
    pub stop: Until,
    /// How many picks there were when the kernel's rank first ran out, if it did.
    pub rank_reached: Option<usize>,
}

impl<'a> Select<'a> {
    /// The diversity that is used unless another is given.
    pub const DEFAULT_DIVERSITY: f64 = 0.5;

    /// Settings to pick `count` items.
    pub fn new(count: usize) -> Self {
        Self {
            count,
            scores: None,
            is_standardized: false,
            diversity: Self::DEFAULT_DIVERSITY,
            include: &[],
            replayed: 0,
            window: Window::All,
            until: Until::Count,
            refine: false,
            progress: Progress::default(),
        }
    }

    /// Each item's relevance, in any unit; higher is better.
    pub fn scores(self, scores: &'a [f64]) -> Self {
        Self { scores: Some(scores), ..self }
    }

    /// From 0, which ranks by relevance alone, to 1, which ignores it.
    pub fn diversity(self, diversity: f64) -> Self {
        Self { diversity, ..self }
    }

    /// Items to pin as the first picks. They count towards the total.
    pub fn include(self, include: &'a [usize]) -> Self {
        Self { include, ..self }
    }

    /// Which earlier picks repel the next.
    pub fn window(self, window: Window) -> Self {
        Self { window, ..self }
    }

    /// Stops early for this reason, which makes the count an upper limit. [`Until::NoGain`] gives
    /// the greedy mode of a DPP of free size, and stops at the rank too.
    pub fn until(self, until: Until) -> Self {
        Self { until, ..self }
    }

    /// Afterwards swaps picks for other items until no single swap raises the objective, at
    /// O(nk(k + d)) a pass. It needs [`Window::All`], and a count within the kernel's rank.
    pub fn refine(self, refine: bool) -> Self {
        Self { refine, ..self }
    }

    /// A callback that watches the work, and can cancel it.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Picks from the items of `kernel`.
    ///
    /// # Errors
    /// If a setting or score is invalid, there are too few items, the kernel proves indefinite,
    /// the work would not fit in memory, or it is cancelled.
    pub fn run(&self, kernel: &Kernel<'_>) -> Result<Selection, Error> {
        self.check_settings(kernel.items())?;
        self.check_room(kernel)?;
        let mut picks = Picks::new(self, kernel)?;
        if self.ignores_volume() {
            self.include.iter().try_for_each(|&item| picks.push(item, 0.0))?;
        } else if let Window::Sliding(width) = self.window {
            sliding::run(&mut picks, width)?;
        } else {
            greedy::run(&mut picks)?;
        }
        picks.fill()?;
        if !self.refine || self.ignores_volume() {
            return Ok(picks.finish());
        }
        let refined = refine::run(&picks)?;
        let replay = Select { count: refined.len(), include: &refined, refine: false, ..*self }
            .run(kernel)?;
        Ok(Selection { stop: picks.finish().stop, ..replay })
    }

    pub(crate) fn ignores_volume(&self) -> bool {
        self.diversity < NEGLIGIBLE_DIVERSITY && self.until == Until::Count
    }

    /// The part of an item's key that other picks do not change.
    pub(crate) fn prior(&self, relevance: f64, log_variance: f64) -> f64 {
        if self.ignores_volume() {
            return relevance;
        }
        (1.0 - self.diversity) / self.diversity.max(NEGLIGIBLE_DIVERSITY) * relevance + log_variance
    }

    /// What an item with this key adds to the objective.
    pub(crate) fn gain(&self, key: f64) -> f64 {
        if self.ignores_volume() { key } else { self.diversity.max(NEGLIGIBLE_DIVERSITY) * key }
    }

    pub(crate) fn check_settings(&self, items: usize) -> Result<(), Error> {
        let size = self.count;
        check_fraction("diversity", self.diversity)?;
        if let Some(scores) = self.scores {
            check_length("scores", scores.len(), items)?;
        }
        check_items(self.include.iter().copied(), items)?;
        if size > items && self.until == Until::Count {
            return Err(Error::TooFewItems { size, items });
        }
        if size < self.include.len() {
            return Err(Error::TooManyIncluded { size, certain: self.include.len() });
        }

        if let Window::Sliding(width) | Window::Disjoint(width) = self.window {
            check_at_least_one("window", width)?;
            check_setting("window", width as f64, "left out for refinement", !self.refine)?;
        }
        Ok(())
    }

    fn check_room(&self, kernel: &Kernel<'_>) -> Result<(), Error> {
        let items = kernel.items();
        let repelling = match self.window {
            Window::All => self.count.min(items),
            Window::Sliding(width) | Window::Disjoint(width) => self.count.min(items).min(width),
        };
        let stored_columns = match (kernel.gram.feature_count(), self.window) {
            (Some(features), Window::Sliding(_)) => repelling.min(features),
            (Some(_), _) => 0,
            (None, _) => repelling,
        };
        let remedy = "pick fewer items, or use a window or cosine similarity";
        Ok(check_memory(items, stored_columns, remedy)?)
    }
}
