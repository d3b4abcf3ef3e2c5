//! From a dictionary to the weights that hold its stimulus.

mod convex;
mod inhibition;

use linalg_core::checks::{check_fraction, check_memory, check_positive};
use linalg_core::{Progress, RowMatrix, simd};

use crate::homotopy::{Outcome, Problem, Targets};
use crate::network::{Sparse, Weights};
use crate::{Dictionary, Error, Network};

/// A neuron with more than this leverage alone covers some direction of the stimulus.
const ALONE: f64 = 1.0 - 1e-12;

/// How to choose among the many weights that obey DL = D without self-connections.
///
/// Penalties are for features of unit root mean square length, and a misfit of ½‖D - DL‖².
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub enum Rule {
    /// The least total weight that obeys the rule exactly: as a rule, one synapse for each
    /// dimension of the stimulus. No case tried has had a growing mode, but nothing proves that.
    #[default]
    BasisPursuit,
    /// The paper's Lasso. It is sparser, but the stimulus leaks by a few penalties a time constant.
    Lasso {
        /// The cost of a unit of weight.
        penalty: f64,
    },
    /// Dale's law, exact and stable: non-negative basis pursuit for the excitation, and a few
    /// interneurons that cancel its runaway modes without touching the stimulus. This construction
    /// is not the paper's. It needs about three neurons or more for each dimension.
    Dale,
    /// Dale's law by the paper's convex program: sparse excitation, less inhibition of low rank.
    /// It leaks, and need not be stable. A step costs O(K³), so it takes at most 1,024 neurons.
    DaleConvex {
        /// The cost of a unit of excitation.
        excitation: f64,
        /// The cost of a unit of the inhibition's nuclear norm; about ten times the other works.
        inhibition: f64,
    },
}

/// Settings for connecting the neurons of a [`Dictionary`].
///
/// K neurons in M dimensions cost about 2K²M² multiply-adds, nearly all in matrix products.
///
/// ```
/// use fever_net::{Connect, Dictionary, row_major};
///
/// // Three features 120° apart: each is minus the sum of the other two.
/// let side = 0.75f64.sqrt();
/// let dictionary = Dictionary::new(row_major(&[1.0, 0.0, -0.5, side, -0.5, -side], 3, 2)?)?;
/// let weights = Connect::new().run(&dictionary)?.to_matrix()?;
/// assert!((weights[(1, 0)] + 1.0).abs() < 1e-12 && weights[(0, 0)] == 0.0);
/// # Ok::<(), fever_net::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Connect<'a> {
    rule: Rule,
    fade: f64,
    progress: Progress<'a>,
}

impl Default for Connect<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Connect<'a> {
    /// Exact basis pursuit, with no fading.
    pub fn new() -> Self {
        Self { rule: Rule::default(), fade: 1.0, progress: Progress::default() }
    }

    /// The rule.
    pub fn rule(self, rule: Rule) -> Self {
        Self { rule, ..self }
    }

    /// Makes DL = αD, for α from 0 to 1, so that the stimulus fades as exp(-(1 - α)t).
    pub fn fade(self, alpha: f64) -> Self {
        Self { fade: alpha, ..self }
    }

    /// A callback that watches the work, and can cancel it.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Finds the weights.
    ///
    /// # Errors
    /// [`Error::NotRedundant`] or [`Error::NotPositivelyRedundant`] with the neurons at fault; or
    /// if a setting is out of range, the work is too large, or it is cancelled.
    pub fn run(&self, dictionary: &Dictionary) -> Result<Network, Error> {
        check_fraction("fade", self.fade)?;
        check_memory(dictionary.neurons(), dictionary.neurons(), "use fewer neurons")?;
        // Whitening the features changes no exact solution, and conditions them best.
        let whitened = RowMatrix::from_view(dictionary.coding.view().transpose());
        let neurons: Vec<usize> = (0..whitened.nrows())
            .filter(|&neuron| simd::dot(whitened.row(neuron), whitened.row(neuron)) > ALONE)
            .collect();
        if !neurons.is_empty() {
            return Err(Error::NotRedundant { neurons });
        }
        let (weights, convergence) = match self.rule {
            Rule::BasisPursuit => (self.sparse(Problem::new(whitened, 0.0, false))?, None),
            Rule::Lasso { penalty } => {
                check_positive("penalty", penalty)?;
                (self.sparse(Problem::new(dictionary.in_unit_scale().0, penalty, false))?, None)
            }
            Rule::Dale => (
                inhibition::stabilize(
                    self.sparse(Problem::new(whitened, 0.0, true))?,
                    dictionary,
                    self.progress,
                )?,
                None,
            ),
            Rule::DaleConvex { excitation, inhibition } => {
                let (weights, convergence) =
                    convex::solve(dictionary, excitation, inhibition, self.progress)?;
                (weights, Some(convergence))
            }
        };
        Ok(Network {
            dictionary: dictionary.clone(),
            weights: weights.scaled(self.fade),
            intended_fade: self.fade,
            convergence,
        })
    }

    fn sparse(&self, problem: Problem) -> Result<Weights, Error> {
        let outcomes = problem.solve(Targets::Atoms, self.progress)?;
        let with = |fault: Outcome| {
            Some(Vec::from_iter((0..outcomes.len()).filter(|&neuron| outcomes[neuron] == fault)))
                .filter(|neurons| !neurons.is_empty())
        };
        match (with(Outcome::OutOfReach), with(Outcome::Unproved)) {
            (Some(neurons), _) if self.rule == Rule::Dale => {
                return Err(Error::NotPositivelyRedundant { neurons });
            }
            (Some(neurons), _) => return Err(Error::NotRedundant { neurons }),
            (_, Some(neurons)) => return Err(Error::Degenerate { neurons }),
            _ => {}
        }
        let columns = outcomes.into_iter().map(|outcome| {
            if let Outcome::Solved(weights) = outcome { weights } else { Vec::new() }
        });
        Ok(Weights::new(Sparse::from_lines(columns)))
    }
}
