//! Independent subspace analysis.

use linalg_core::checks::check_positive;
use linalg_core::{AnyView, Convergence, Progress, Real, RowMatrix, View};

use super::grouping::group;
use crate::density::{Profile, Radial};
use crate::error::Error;
use crate::layer::{Freedom, Picard, Problem, Score, Whitening, map_rows};
use crate::{Ica, Method, Unmixing};

const PEAKY: Profile = Profile::Laplace { smoothing: 0.01 };

/// The settings for finding independent groups of sources, within which sources may be dependent.
///
/// A random start ends in a local maximum, so the fit runs ICA, groups the components that are loud
/// together, and only then maximises the likelihood under a [`Radial`] density.
#[derive(Debug, Clone, Copy)]
pub struct Isa<'a> {
    sizes: &'a [usize],
    profile: Option<Profile>,
    tolerance: f64,
    max_iterations: usize,
    seed: u64,
    progress: Progress<'a>,
}

/// Subspaces, and how their fit went.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct IsaFit {
    /// The model. A group's sources are uncorrelated and of variance 1, in an arbitrary rotation.
    pub model: Unmixing,
    /// The components of each group: consecutive, and in the order of the sizes.
    pub groups: Vec<Vec<usize>>,
    /// Why the last stage stopped. The residual is the natural gradient's largest entry.
    pub convergence: Convergence,
}

impl<'a> Isa<'a> {
    /// Groups of these sizes. Their sum is the number of principal components that are kept.
    pub fn new(sizes: &'a [usize]) -> Self {
        let progress = Progress::default();
        Self { sizes, profile: None, tolerance: 1e-7, max_iterations: 2000, seed: 0, progress }
    }

    /// Gives all groups one profile. By default each is Laplace or flat, as it proves to be.
    #[must_use]
    pub fn profile(self, profile: Profile) -> Self {
        Self { profile: Some(profile), ..self }
    }

    /// Stops when no entry of the natural gradient is as large as this. The default is 10⁻⁷.
    #[must_use]
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// The most iterations, by default 2,000.
    #[must_use]
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    /// Seeds the first stage, as in [`Ica::seed`].
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Watches the fit, and may cancel it.
    #[must_use]
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Finds the subspaces of `data`, which has a row for each sample.
    ///
    /// # Errors
    /// As for [`Ica::fit`], or if there is no group or one is empty.
    pub fn fit<'v, T: Real>(&self, data: impl Into<View<'v, T>>) -> Result<IsaFit, Error> {
        self.fit_input(AnyView::of(data))
    }

    fn fit_input(&self, data: AnyView<'_>) -> Result<IsaFit, Error> {
        let Self { sizes, tolerance, max_iterations, progress, .. } = *self;
        check_positive("tolerance", tolerance)?;
        Radial::new(sizes, self.profile.unwrap_or(PEAKY))?;
        let (whitening, white) = Whitening::of(data, Some(sizes.iter().sum()), None)?;
        let ica = Ica::new().method(Method::Orthogonal).tolerance(1e-4).max_iterations(200);
        let rotation =
            ica.seed(self.seed).progress(progress).search(white.view(), None)?.0.unmixing;
        let sources: RowMatrix<f32> = map_rows(AnyView::of(&white), &[], &rotation, &[]);
        let order = group(&sources, sizes);
        let mut numbers = 0..;
        let groups: Vec<Vec<usize>> =
            sizes.iter().map(|&size| numbers.by_ref().take(size).collect()).collect();
        let kinds = groups.iter().map(|group| {
            let members = &order[group[0]..][..group.len()];
            (group.len(), self.profile.unwrap_or_else(|| suited_profile(&sources, members)))
        });
        let density = Radial::after(0, kinds)?;
        drop(sources);
        let mut problem = Problem {
            samples: white.view(),
            score: Score::Given(&density),
            freedom: Freedom::Rows { frozen: 0 },
            unmixing: rotation.select_rows(&order),
            losses: Vec::new(),
        };
        let convergence = Picard { tolerance, max_iterations, progress }.minimize(&mut problem)?;
        for group in &groups {
            let mut rows = problem.unmixing.rows_mut(group[0], group.len());
            let basis = rows.transpose().qr().q();
            rows.tr_copy_from(&basis);
        }
        let model = Unmixing::from_white(&whitening, problem.unmixing, false)?;
        Ok(IsaFit { model, groups, convergence })
    }
}

/// The flat profile is stable just where ⟨r⁴⟩ is below a Gaussian's d(d + 2).
fn suited_profile(white: &RowMatrix<f32>, members: &[usize]) -> Profile {
    let square = |row| members.iter().map(|&j| f64::from(white[(row, j)]).powi(2)).sum::<f64>();
    let fourth = (0..white.nrows()).map(|row| square(row).powi(2)).sum::<f64>();
    let gaussian = members.len() * (members.len() + 2) * white.nrows();
    if fourth < gaussian as f64 { Profile::Flat } else { PEAKY }
}
