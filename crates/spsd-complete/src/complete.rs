use linalg_core::checks::check_non_negative;
use linalg_core::{Convergence, Lbfgs, Progress};

use crate::covariance::Model;
use crate::holdout::{Choice, Holdout};
use crate::scaled::Scaled;
use crate::{Blocks, Covariance, Error, Order, Validation, exact, fit, stitch};

/// How to fill in the entries that were never observed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Method {
    /// Low rank plus diagonal by maximum likelihood, from a stitched start, with each block
    /// weighted by its samples. Noiseless blocks of low rank are stitched, and so come out exact.
    #[default]
    FactorAnalysis,
    /// Bishop and Yu's algorithm (2014) as published: each block's leading eigenvectors, turned to
    /// agree on the overlaps. It takes private variance for shared, so on real data it is biased.
    Stitch,
}

/// Settings for completing a covariance matrix from its [`Blocks`].
///
/// Time and memory are linear in the number of blocks: one of m variables costs O(m²r) an iteration.
///
/// ```
/// use spsd_complete::{Blocks, Complete, row_major};
///
/// let gap = f64::NAN;
/// let observed = [1.0, 2.0, gap, 2.0, 4.0, 6.0, gap, 6.0, 9.0];
/// let completion = Complete::new().run(&Blocks::from_gaps(row_major(&observed, 3, 3)?)?)?;
/// assert_eq!(completion.covariance.rank(), 1);
/// assert!((completion.covariance.entry(0, 2) - 3.0).abs() < 1e-12);
/// # Ok::<(), spsd_complete::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Complete<'a> {
    method: Method,
    rank: Option<usize>,
    validate: bool,
    search: Lbfgs,
    seed: u64,
    progress: Progress<'a>,
}

/// The result of [`Complete::run`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Completion {
    /// The fitted matrix. On observed entries too it is the model's value, not the observed one.
    pub covariance: Covariance,
    /// The order of stitching, and its weakest overlap.
    pub order: Order,
    /// Whether the blocks were found to be noiseless and of low rank.
    pub is_exact: bool,
    /// The errors on held-out entries: in correlations for [`Method::FactorAnalysis`]. There are
    /// none for exact blocks, for blocks too small to cut, or unless asked for at a given rank. Where
    /// ranks were averaged, they are those of the best single one.
    pub validation: Option<Validation>,
    /// A higher rank that the blocks themselves show, but their weakest overlap cannot carry.
    pub wanted_rank: Option<usize>,
    /// How the fit ended, if there was one.
    pub convergence: Option<Convergence>,
}

impl Completion {
    /// Reasons to doubt the filled entries, apart from a fit that did not converge.
    pub fn cautions(&self) -> Vec<String> {
        let mut cautions = Vec::new();
        if self.validation.is_some_and(|held_out| held_out.error > 0.9 * held_out.constant_error) {
            let poor = "on held-out entries the fit does little better than a constant, so do not \
                        trust the filled entries";
            cautions.push(poor.into());
        }
        cautions.extend(self.wanted_rank.map(|rank| {
            format!(
                "the blocks show a rank of about {rank}, more than the weakest overlap can carry; \
                 widen it, or leave out what hangs on it"
            )
        }));
        if self.validation.is_none() && !self.is_exact {
            cautions
                .push("no entries could be held out at this rank, so the fit is untested".into());
        }
        cautions
    }
}

impl Default for Complete<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Complete<'a> {
    /// Factor analysis, at a rank chosen from the data.
    pub fn new() -> Self {
        Self {
            method: Method::default(),
            rank: None,
            validate: false,
            search: fit::FULL,
            seed: 0,
            progress: Progress::default(),
        }
    }

    /// The method.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// The rank of the shared part. Unless given, it is the blocks' own if they are noiseless, and
    /// otherwise the one that best predicts held-out entries. If its neighbours do about as well,
    /// factor analysis averages the fits at all of them, which cancels much of their error, and
    /// reduces the mean to the highest.
    pub fn rank(self, rank: usize) -> Self {
        Self { rank: Some(rank), ..self }
    }

    /// Measures the held-out error even though the rank is given.
    pub fn validate(self, validate: bool) -> Self {
        Self { validate, ..self }
    }

    /// The joint fit stops when its steps gain less than this share of the loss; 1e-7 by default.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { search: Lbfgs { tolerance, ..self.search }, ..self }
    }

    /// The most iterations of the joint fit; 5,000 by default.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { search: Lbfgs { max_iterations, ..self.search }, ..self }
    }

    /// The seed that decides which entries are held out; 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// A callback that watches the work, and can cancel it.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Completes the matrix.
    ///
    /// # Errors
    /// [`Error::Unrecoverable`] if the blocks overlap too little for the rank: the given one, one
    /// that the blocks plainly have, or else 1. Also if a variable is in no block, the rank is out of range,
    /// a block is far from any covariance, or it is cancelled.
    pub fn run(&self, blocks: &Blocks<'_>) -> Result<Completion, Error> {
        check_non_negative("tolerance", self.search.tolerance)?;
        blocks.layout.validate(self.rank)?;
        blocks.check_scales()?;
        if (self.method != Method::Stitch || self.rank.is_none() || self.validate)
            && let Some(completion) = self.if_exact(blocks)?
        {
            return Ok(completion);
        }
        let scaled = match self.method {
            Method::FactorAnalysis => Scaled::standardized(blocks).lifted(self.progress)?,
            Method::Stitch => Scaled::uniform(blocks),
        };
        let (mut choice, wanted_rank) = match self.rank {
            Some(rank) => (self.given_rank(&scaled, rank)?, None),
            None => self.choose_rank(&scaled)?,
        };
        // Errors overflow only if a covariance dwarfs every variance, which stitching does not check.
        if choice.validation.is_some_and(|held_out| !held_out.error.is_finite()) {
            let size = |block: usize| scaled.views[block].largest_magnitude().unwrap_or(0.0);
            let worst = (0..scaled.len()).max_by(|&a, &b| size(a).total_cmp(&size(b)));
            return Err(Error::NotCovariance(worst.unwrap_or(0)));
        }
        let (mut model, order, convergence) = loop {
            match self.fit(&scaled, choice.rank, self.search, self.progress) {
                // An overlap can have fewer independent variables than it has variables.
                Err(Error::Unrecoverable(_) | Error::IdleOverlap(_))
                    if self.rank.is_none() && choice.rank > 1 =>
                {
                    choice = self.validate(true).given_rank(&scaled, choice.rank - 1)?;
                }
                fitted => break fitted?,
            }
        };
        if self.method == Method::FactorAnalysis && !choice.rivals.is_empty() {
            let mut models = vec![model];
            for &rank in &choice.rivals {
                match self.fit(&scaled, rank, fit::TRIAL, self.progress) {
                    Err(Error::Unrecoverable(_) | Error::IdleOverlap(_)) => {}
                    fitted => models.push(fitted?.0),
                }
            }
            model = fit::average(&models)?;
        }
        let covariance = model.unscaled(&scaled.scales)?;
        Ok(Completion {
            covariance,
            order,
            is_exact: false,
            validation: choice.validation,
            wanted_rank,
            convergence,
        })
    }

    fn if_exact(&self, blocks: &Blocks<'_>) -> Result<Option<Completion>, Error> {
        let scaled = Scaled::standardized(blocks);
        let Some(own) = exact::rank(&scaled, self.progress)?
            .filter(|&own| self.rank.is_none_or(|rank| rank >= own))
        else {
            return Ok(None);
        };
        match stitch::published(&scaled, own.max(1), self.progress) {
            // A few duplicated or derived variables make noisy blocks singular too.
            Err(Error::Unrecoverable(_)) if 5 * own > 4 * blocks.layout.largest_block() => Ok(None),
            stitched => {
                let (model, order) = stitched?;
                let covariance = model.padded(self.rank.unwrap_or(0)).unscaled(&scaled.scales)?;
                Ok(Some(Completion {
                    covariance,
                    order,
                    is_exact: true,
                    validation: None,
                    wanted_rank: None,
                    convergence: None,
                }))
            }
        }
    }

    fn given_rank(&self, blocks: &Scaled<'_>, rank: usize) -> Result<Choice, Error> {
        if !self.validate {
            return Ok(Choice::untested(rank));
        }
        let holdout = Holdout::new(blocks, narrowest_overlap(blocks, rank)?.max(rank), self.seed);
        let holdout = holdout.filter(|holdout| rank <= holdout.largest_rank);
        let validation = holdout.map(|holdout| holdout.validate(rank, &self.trial()));
        Ok(Choice { validation, ..Choice::untested(rank) })
    }

    /// The rank that predicts best, and any higher one that the blocks want.
    fn choose_rank(&self, blocks: &Scaled<'_>) -> Result<(Choice, Option<usize>), Error> {
        let overlap = narrowest_overlap(blocks, 1)?;
        let choice = match Holdout::new(blocks, overlap.max(1), self.seed) {
            Some(holdout) => holdout.choose(&self.trial(), self.progress)?,
            None => Choice::untested(1),
        };
        let wanted = self.wanted_rank(blocks, &choice, overlap)?;
        Ok((choice, wanted))
    }

    /// If the overlap may have held the choice down, asks what rank the blocks have by themselves.
    /// One that they plainly have, and that the layout cannot carry, is an error.
    fn wanted_rank(
        &self,
        blocks: &Scaled<'_>,
        choice: &Choice,
        overlap: usize,
    ) -> Result<Option<usize>, Error> {
        let wide = blocks.layout.largest_block() / 2;
        let is_poor =
            choice.validation.is_none_or(|held_out| held_out.error > 0.7 * held_out.constant_error);
        let in_doubt = overlap < wide && (overlap <= choice.rank + 3 || is_poor);
        let Some(holdout) = Holdout::new(blocks, wide, self.seed).filter(|_| in_doubt) else {
            return Ok(None);
        };
        let own = holdout.choose(&self.trial(), self.progress)?;
        if own.is_sharp {
            blocks.layout.check(own.rank)?;
        }
        Ok(Some(own.rank).filter(|&rank| rank > overlap))
    }

    fn trial(&self) -> impl Fn(&Scaled<'_>, usize) -> Result<Model, Error> + Sync {
        |cut, rank| Ok(self.fit(cut, rank, fit::TRIAL, Progress::default())?.0)
    }

    fn fit(
        &self,
        blocks: &Scaled<'_>,
        rank: usize,
        search: Lbfgs,
        progress: Progress<'_>,
    ) -> Result<(Model, Order, Option<Convergence>), Error> {
        match self.method {
            Method::FactorAnalysis => fit::factor_analysis(blocks, rank, search, progress)
                .map(|(model, order, end)| (model, order, Some(end))),
            Method::Stitch => {
                stitch::published(blocks, rank, progress).map(|(model, order)| (model, order, None))
            }
        }
    }
}

/// Joining the widest overlap first makes the narrowest as wide as the seed allows.
fn narrowest_overlap(blocks: &Scaled<'_>, rank: usize) -> Result<usize, Error> {
    Ok(blocks
        .layout
        .check(rank)?
        .weakest
        .map_or(blocks.layout.largest_block() / 2, |weakest| weakest.shared))
}
