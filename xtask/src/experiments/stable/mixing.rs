//! How fast the down-up walk forgets its start.

use anyhow::Result;
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use nalgebra::{DMatrix, DVector};
use stable_poly::{Determinantal, Exchange, Explicit, Walk, WeightedSet, mixing_steps};

use crate::experiments::series::counted;
use crate::inputs::generate::gaussian;
use crate::repro::{Claim, Context, Experiment, Outcome};
use crate::truth::chi_square::Fit;

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "stable-mixing",
    summary: "The down-up walk on sets of 3 out of 9 items, weighted by a power p of a determinant. \
              Gaps and distances are exact, from the transition matrix. Distances start from the \
              least likely set, and gaps are the least over 20 kernels.",
    data: &[],
    run,
};

const ITEMS: usize = 9;
const SIZE: usize = 3;
const POWERS: [f64; 7] = [0.0, 0.5, 1.0, 2.0, 4.0, 6.0, 8.0];
/// The first three powers keep the measure log-concave.
const LOG_CONCAVE: usize = 3;
const DISTANCE: f64 = 0.01;

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let mut law = || {
        Explicit::expand(
            &Determinantal::from_features(&gaussian(ITEMS, SIZE, rng))?.with_size(SIZE)?,
        )
    };
    let laws: Vec<Explicit> = (0..20).map(|_| law()).try_collect()?;
    let mut gaps = [f64::INFINITY; POWERS.len()];
    for (law, (index, power)) in laws.iter().cartesian_product(POWERS.into_iter().enumerate()) {
        gaps[index] = gaps[index].min(SIZE as f64 * Chain::of(&law.powered(power)?)?.gap());
    }

    let mut distances = Panel::new("Distance from the measure", "steps", "total variation").log_y();
    let mut farthest = 0.0_f64;
    for power in [0.0, 0.5, 1.0, 4.0] {
        let chain = Chain::of(&laws[0].powered(power)?)?;
        distances = distances.line(format!("p = {power}"), counted(0, chain.distances().take(21)));
        if power <= 1.0 {
            let steps = mixing_steps(SIZE, chain.target.min().ln(), DISTANCE)?;
            farthest = chain.distances().skip(steps).take(1).fold(farthest, f64::max);
        }
    }

    let target = Chain::of(&laws[0])?.target;
    let truth =
        laws[0].terms().map(|(set, _)| set.to_vec()).zip(target.iter().copied()).collect_vec();
    let mut fits = |sentence: &str, law: &Explicit| -> Result<Claim> {
        let mut walk = Walk::new(WeightedSet::new(law, &truth[0].0)?);
        let draws = (0..4000).map(|_| walk.advance(25, rng).iter().copied().sorted().collect_vec());
        Ok(Claim::at_least(sentence, Fit::of(&truth, draws)?.p_value, 1e-6))
    };

    let mut outcome = Outcome::default();
    let least = gaps[..LOG_CONCAVE].iter().copied().fold(f64::INFINITY, f64::min);
    outcome.claim(Claim::at_least(
        "For p ≤ 1 the spectral gap is at least 1/k: k times the least",
        least,
        1.0 - 1e-9,
    ));
    outcome.claim(Claim::at_most(
        "For p ≤ 1 the promised steps suffice: total variation",
        farthest,
        DISTANCE,
    ));
    outcome.claim(fits("The walk's draws fit the measure: chi-square p-value", &laws[0])?);
    outcome.control(fits(
        "A walk at p = 1/2 fits the measure at p = 1: p-value",
        &laws[0].powered(0.5)?,
    )?);
    outcome.note(format!(
        "Nothing is promised for p > 1: at p = 8, k times the gap falls to {:.2}.",
        gaps[POWERS.len() - 1]
    ));
    outcome.record("k times the least gap", 3, gaps);
    let gaps = Panel::new("Spectral gap", "exponent p", "k times the gap")
        .line("least of 20 kernels", POWERS.into_iter().zip(gaps))
        .dashed("promised for p ≤ 1", POWERS.map(|power| (power, 1.0)));
    outcome.figure(
        Figure::new("The down-up walk mixes fast while the measure is log-concave")
            .panel(distances)
            .panel(gaps),
    );
    Ok(outcome)
}

/// The walk's transition matrix, with a column for each set that it leaves.
struct Chain {
    moves: DMatrix<f64>,
    target: DVector<f64>,
}

impl Chain {
    fn of(law: &Explicit) -> Result<Self> {
        let (sets, weights): (Vec<_>, Vec<_>) = law.terms().unzip();
        let mut moves = DMatrix::zeros(sets.len(), sets.len());
        for (from, position) in (0..sets.len()).cartesian_product(0..SIZE) {
            let (mut state, mut ups) = (WeightedSet::new(law, sets[from])?, [0.0; ITEMS]);
            state.remove(position);
            state.up_weights(&mut ups);
            for (item, up) in ups.iter().enumerate() {
                let set = state.members().iter().copied().chain([item]).sorted().collect_vec();
                if let Ok(to) = sets.binary_search(&set.as_slice()) {
                    moves[(to, from)] += up / ups.iter().sum::<f64>() / SIZE as f64;
                }
            }
        }
        let weights = DVector::from_vec(weights);
        Ok(Self { moves, target: &weights / weights.sum() })
    }

    fn gap(&self) -> f64 {
        // A reversible chain has the eigenvalues of this symmetric matrix.
        let symmetric = self.moves.component_mul(&self.moves.transpose()).map(f64::sqrt);
        let values = symmetric
            .symmetric_eigenvalues()
            .iter()
            .copied()
            .sorted_by(f64::total_cmp)
            .collect_vec();
        1.0 - values[values.len() - 2]
    }

    fn distances(&self) -> impl Iterator<Item = f64> {
        let mut start = DVector::zeros(self.target.len());
        start[self.target.imin()] = 1.0;
        let laws = std::iter::successors(Some(start), |law| Some(&self.moves * law));
        laws.map(|law| (law - &self.target).abs().sum() / 2.0)
    }
}
