//! A ring of overlapping groups with planted weights, seen only through a mixing.

use anyhow::Result;
use energy_learn::{Dca, EnergyModel, Groups, WakeSleep};
use itertools::{Itertools, izip};
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;
use rand::{Rng, RngExt};

use crate::inputs::generate::gaussian;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "dca",
    summary: "Mixes 100,000 samples of seven sources on a ring, where each pair of neighbours is a \
              group with its own weight. Learns the weights from the sources, and then the \
              transform, the order and the weights from the mixtures.",
    data: &[],
    run,
};

const WEIGHTS: [f64; UNITS] = [0.5, 1.5, 0.9, 1.3, 0.4, 0.8, 1.7];
const UNITS: usize = 7;
const SAMPLES: usize = 100_000;

/// Draws by Metropolis moves of one unit, which share nothing with the learners' chains.
fn draw(groups: &Groups, rng: &mut impl Rng) -> DMatrix<f64> {
    let (mut state, mut draws) = ([0.0; UNITS], DMatrix::zeros(SAMPLES, UNITS));
    let mut energy = groups.energy(&state);
    for mut row in draws.row_iter_mut() {
        for unit in (0..6).flat_map(|_| 0..UNITS) {
            let mut moved = state;
            moved[unit] += rng.random_range(-2.5..2.5);
            let proposed = groups.energy(&moved);
            if rng.random::<f64>().ln() < energy - proposed {
                (state, energy) = (moved, proposed);
            }
        }
        row.copy_from_slice(&state);
    }
    draws
}

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let ring = Groups::ring(UNITS, 2)?;
    let sources = draw(&ring.clone().with_weights(&WEIGHTS)?, rng);
    let mixing = gaussian(UNITS, UNITS, rng);
    let data = &sources * mixing.transpose();
    let matched = ring.clone().matched(&sources)?.weights();
    let sleep = WakeSleep::new().steps(3000).seed(rng.random());
    let slept = sleep.fit(ring.clone(), &sources)?.model.weights();

    let fit = Dca::new(ring.clone()).seed(rng.random()).fit(&data)?;
    let gains = (fit.model.unmixing() * &mixing).abs();
    let purity = gains.row_iter().map(|row| row.max() / row.norm()).fold(1.0, f64::min);
    let order = gains.row_iter().map(|row| row.transpose().imax()).collect_vec();
    // The ring may come back turned or mirrored.
    let (mut unmixed, mut pairs) = ([0.0; UNITS], 0);
    // Only the weights' ratios can be known from mixtures.
    let factor = WEIGHTS.iter().sum::<f64>() / fit.groups.weights().iter().sum::<f64>();
    for (units, weight) in izip!(fit.groups.members(), fit.groups.weights()) {
        let units = units.iter().map(|&unit| order[unit]).sorted().collect_vec();
        if let Some(group) = ring.members().iter().position(|members| *members == units) {
            (unmixed[group], pairs) = (factor * weight, pairs + 1);
        }
    }

    let mut outcome = Outcome::default();
    let recovers = |who: &str, found: &[f64]| {
        let errors = izip!(found, WEIGHTS).map(|(found, planted)| (found - planted).abs());
        let sentence = format!("{who} recovers the weights from the sources: largest error");
        Claim::at_most(sentence, errors.fold(0.0, f64::max), 0.15)
    };
    outcome.claim(recovers("Score matching", &matched));
    outcome.claim(recovers("The sleep phase", &slept));
    outcome.claim(Claim::at_least("Each component is one source: least cosine", purity, 0.99));
    outcome.claim(Claim::at_least(
        "The ring comes back in order: pairs",
        pairs as f64,
        UNITS as f64,
    ));
    outcome.control(recovers("Keeping them equal", &ring.weights()));
    let balances = |who: &str, found: &[f64]| {
        let errors = izip!(found, WEIGHTS).map(|(found, planted)| (found - planted).powi(2));
        let sentence =
            format!("{who} recovers the weights from the mixtures: root mean square error");
        Claim::at_most(sentence, (errors.sum::<f64>() / UNITS as f64).sqrt(), 0.25)
    };
    outcome.claim(balances("The fit", &unmixed));
    outcome.control(balances("Keeping them equal", &ring.weights()));
    outcome.record("weights by score matching", 2, matched.clone());

    let bars = Panel::new("Weights", "group", "weight")
        .bars("planted", (1..).zip(WEIGHTS))
        .bars("score matching", (1..).zip(matched))
        .bars("sleep phase", (1..).zip(slept))
        .bars("from the mixtures", (1..).zip(unmixed));
    let gains = Panel::heatmap("Gains, from the mixtures", "true source", "found source", &gains);
    let figure = Figure::new("Dependent component analysis recovers a ring and its weights");
    outcome.figure(figure.panel(gains).panel(bars));
    Ok(outcome)
}
