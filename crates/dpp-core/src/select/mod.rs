//! Best subsets, by greedy maximisation of relevance and volume.

mod greedy;
mod novelty;
mod picks;
mod queue;
mod refine;
mod sliding;

use linalg_core::Progress;
use linalg_core::checks::{check_items, check_length, check_memory, check_setting, check_values};
use picks::Picks;

use crate::{Error, Kernel};

/// Settings for picking the best `count` items of a kernel.
///
/// Each step picks the item with the largest
///
/// `(1 - diversity) * z + diversity * ln(residual)`,
///
/// where z is its z-scored relevance and the residual is its variance given the picks so far.
/// Ties go to the lowest index. Past the kernel's rank every residual is zero, so a new window
/// opens, in which each residual is multiplied by 1 - (the item's largest squared similarity to a
/// pick of an earlier window). Among more than 16,384 items, each such window searches a
/// shortlist. An exact copy of a pick is taken only when nothing else remains.
///
/// It costs at most O(ndk) for d features, and O(nk²) otherwise. Gains only fall, so most items
/// are never looked at again, and the rest in blocks.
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
    count: usize,
    scores: Option<&'a [f64]>,
    diversity: f64,
    include: &'a [usize],
    window: Window,
    until: Stop,
    refine: bool,
    progress: Progress<'a>,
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

/// A reason to stop picking.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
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
    pub stop: Stop,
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
            diversity: Self::DEFAULT_DIVERSITY,
            include: &[],
            window: Window::All,
            until: Stop::Count,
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

    /// Stops early for this reason, which makes the count an upper limit. [`Stop::NoGain`] gives
    /// the greedy mode of a DPP of free size, and stops at the rank too.
    pub fn until(self, until: Stop) -> Self {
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
        self.validate(kernel)?;
        let mut picks = Picks::new(self, kernel);
        if picks.ignores_volume() {
            self.include.iter().try_for_each(|&item| picks.push(item, 0.0))?;
        } else if let Window::Sliding(width) = self.window {
            sliding::run(&mut picks, width)?;
        } else {
            greedy::run(&mut picks)?;
        }
        picks.fill()?;
        if !self.refine || picks.ignores_volume() {
            return Ok(picks.finish());
        }
        let refined = refine::run(&picks)?;
        let replay = Select { count: refined.len(), include: &refined, refine: false, ..*self }
            .run(kernel)?;
        Ok(Selection { stop: picks.finish().stop, ..replay })
    }

    fn validate(&self, kernel: &Kernel<'_>) -> Result<(), Error> {
        let (size, items) = (self.count, kernel.len());
        check_setting(
            "diversity",
            self.diversity,
            "between 0 and 1",
            (0.0..=1.0).contains(&self.diversity),
        )?;
        if let Some(scores) = self.scores {
            check_length("scores", scores.len(), items)?;
            check_values("score", scores, "finite", f64::is_finite)?;
        }
        check_items(self.include.iter().copied(), items)?;
        if size > items && self.until == Stop::Count {
            return Err(Error::TooFewItems { size, items });
        }
        if size < self.include.len() {
            return Err(Error::TooManyIncluded { size, certain: self.include.len() });
        }
        let mut repelling = size.min(items);
        if let Window::Sliding(width) | Window::Disjoint(width) = self.window {
            check_setting("window", width as f64, "at least 1", width > 0)?;
            check_setting("window", width as f64, "left out for refinement", !self.refine)?;
            repelling = repelling.min(width);
        }
        let stored_columns = match (kernel.gram.feature_count(), self.window) {
            (Some(features), Window::Sliding(_)) => repelling.min(features),
            (Some(_), _) => 0,
            (None, _) => repelling,
        };
        Ok(check_memory(
            items,
            stored_columns,
            "pick fewer items, or use a window or cosine similarity",
        )?)
    }
}
