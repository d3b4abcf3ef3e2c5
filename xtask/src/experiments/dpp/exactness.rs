//! Sampled against enumerated probabilities, for every exact sampler.

use anyhow::Result;
use dpp_core::{Dpp, Kernel, Method, Sampling};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;
use rand::distr::weighted::WeightedIndex;
use rand::{Rng, RngExt};

use crate::repro::{Claim, Context, Experiment, Outcome};
use crate::truth::chi_square::Fit;
use crate::truth::oracle::minor;

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "dpp-exactness",
    summary: "Counts 50,000 draws from each sampler on seven items, and tests the counts against \
              the determinants of all subsets. Two plausible but wrong samplers take the same test.",
    data: &[],
    run,
};

const ITEMS: usize = 7;
const RANK: usize = 5;
const SIZE: usize = 3;
const DRAWS: usize = 50_000;
/// An exact sampler falls below this on about one seed in a million.
const LEAST_P_VALUE: f64 = 1e-6;

const SAMPLERS: [(&str, Method); 6] = [
    ("auto", Method::Auto),
    ("spectral", Method::Spectral),
    ("LDL", Method::Ldl),
    ("dual", Method::Dual),
    ("accept/reject", Method::AcceptReject),
    ("intermediate", Method::Intermediate),
];

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    // A fixed kernel, with unequal lengths and angles, keeps the controls wrong by a fixed amount.
    let features = DMatrix::from_fn(ITEMS, RANK, |item, feature| {
        (0.5 + 0.15 * item as f64) * (0.4 * (item * feature) as f64).cos()
    });
    let kernel = &features * features.transpose();
    let mut outcome = Outcome::default();
    let mut figure = Figure::new("Exact samplers match enumeration, and wrong ones do not");

    for (law, size) in [("DPP", None), ("k-DPP", Some(SIZE))] {
        let exact = enumerate(&kernel, size);
        let mut dpp = Dpp::new(Kernel::linear(&features)?)?;
        if let Some(size) = size {
            dpp = dpp.with_size(size)?;
        }
        let inclusion = dpp.inclusion_probabilities()?;
        outcome.record(&format!("{law} inclusion probabilities"), 5, inclusion.iter().copied());

        let mut fits = Vec::new();
        for (name, method) in SAMPLERS {
            let sets = Sampling::new().method(method).draws(DRAWS).seed(rng.random()).run(&dpp)?;
            fits.push((name, Fit::of(&exact, sets.into_iter().map(sorted))?));
        }
        let (wrong_name, wrong_sets): (_, Vec<_>) = match size {
            None => {
                ("independent coins", (0..DRAWS).map(|_| toss_coins(&inclusion, rng)).collect())
            }
            Some(size) => (
                "residual pivots",
                (0..DRAWS).map(|_| pivot_by_residual(&kernel, size, rng)).try_collect()?,
            ),
        };
        let wrong = Fit::of(&exact, wrong_sets)?;

        let matches = |name: &str, fit: &Fit| {
            Claim::at_least(
                format!("Draws by {name} follow the {law}: chi-square p-value"),
                fit.p_value,
                LEAST_P_VALUE,
            )
        };
        for (name, fit) in &fits {
            outcome.claim(matches(name, fit));
        }
        outcome.control(matches(wrong_name, &wrong));

        let diagonal = wrong
            .shares
            .iter()
            .map(|&(exact, _)| (exact, exact))
            .sorted_by(|a, b| a.0.total_cmp(&b.0));
        let shares = Panel::new(
            format!("{law}: a point for each subset"),
            "enumerated probability",
            "share of draws",
        )
        .points("exact samplers", fits.iter().flat_map(|(_, fit)| fit.shares.clone()))
        .points(wrong_name, wrong.shares.clone())
        .dashed("equality", diagonal)
        .log_x()
        .log_y();
        fits.push((wrong_name, wrong));
        let misfits = Panel::new(
            format!("{law}: a right sampler scores about 1"),
            "sampler",
            "chi-square per degree of freedom",
        )
        .bars("", fits.iter().map(|(name, fit)| (name, fit.reduced_statistic)))
        .log_y();
        figure = figure.panel(shares).panel(misfits);
    }
    outcome.figure(figure);
    Ok(outcome)
}

/// Every subset of the given size, or of any up to the rank, with its probability.
fn enumerate(kernel: &DMatrix<f64>, size: Option<usize>) -> Vec<(Vec<usize>, f64)> {
    let sizes = size.map_or(0..=RANK, |size| size..=size);
    let sets = sizes.flat_map(|size| (0..ITEMS).combinations(size)).collect_vec();
    let weights = sets.iter().map(|set| minor(kernel, set)).collect_vec();
    let total: f64 = weights.iter().sum();
    sets.into_iter().zip(weights).map(|(set, weight)| (set, weight / total)).collect()
}

fn sorted(mut set: Vec<usize>) -> Vec<usize> {
    set.sort_unstable();
    set
}

/// Gives each item its right probability, but with no repulsion.
fn toss_coins(inclusion: &[f64], rng: &mut impl Rng) -> Vec<usize> {
    inclusion.iter().positions(|&probability| rng.random_bool(probability)).collect()
}

/// Adds items one by one, in proportion to the volume that each would give. This repels, and is
/// often mistaken for a k-DPP.
fn pivot_by_residual(kernel: &DMatrix<f64>, size: usize, rng: &mut impl Rng) -> Result<Vec<usize>> {
    let mut set = Vec::new();
    while set.len() < size {
        let volume = |item| {
            if set.contains(&item) { 0.0 } else { minor(kernel, &[&set[..], &[item]].concat()) }
        };
        set.push(rng.sample(WeightedIndex::new((0..ITEMS).map(volume))?));
    }
    Ok(sorted(set))
}
