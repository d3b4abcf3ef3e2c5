//! Mason's inequality on the numbers of independent sets.

use anyhow::Result;
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use rand::RngExt;
use stable_poly::{Check, Counting, Explicit, Matroid, Oracle, SpanningTrees, Verdict};

use crate::experiments::series::counted;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "stable-mason",
    summary: "Lists the independent sets of three matroids and of 30 random graphs. Mason's \
              inequality says that the share of sets of size j that are independent is log-concave \
              in j. The control is a family closed under subsets that is no matroid.",
    data: &[],
    run,
};

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let fano = Oracle(7, |set: &[usize]| match set {
        [a, b, c] => (a + 1) ^ (b + 1) != c + 1,
        _ => set.len() < 3,
    });
    let pairs = (0..6).flat_map(|a| (0..a).map(move |b| (a, b))).collect_vec();
    let complete = SpanningTrees::new(6, &pairs)?;
    let spokes_and_rim = (0..7).flat_map(|a| [(a, 7), (a, (a + 1) % 7)]).collect_vec();
    let wheel = SpanningTrees::new(8, &spokes_and_rim)?;
    // Any subset of the first five items, or one other item alone.
    let no_matroid = Oracle(12, |set: &[usize]| set.len() < 2 || set.iter().all(|&item| item < 5));

    let mut outcome = Outcome::default();
    let mut panel = Panel::new("Independent sets", "size j", "share of the sets of size j").log_y();
    let (mut least, mut worst_error) = (f64::INFINITY, 0.0_f64);
    let named: [(&str, &dyn Matroid); 3] = [
        ("Fano plane", &fano),
        ("complete graph, 6 vertices", &complete),
        ("wheel, 7 spokes", &wheel),
    ];
    for (name, matroid) in named {
        let shares = shares(matroid);
        least = least.min(least_ratio(&shares));
        let bases = independent(matroid, shares.len() - 1).count() as f64;
        let estimate = Counting::new().seed(rng.random()).run(matroid)?.log_value;
        worst_error = worst_error.max((estimate - bases.ln()).abs());
        outcome.record(name, 4, shares.iter().copied());
        panel = panel.line(name, counted(0, shares));
    }
    for _ in 0..30 {
        let edges = (0..12).map(|_| pairs[rng.random_range(0..pairs.len())]).collect_vec();
        least = least.min(least_ratio(&shares(&SpanningTrees::new(6, &edges)?)));
    }
    let holds = |whom: &str, ratio| {
        Claim::at_least(
            format!("The shares are log-concave {whom}: least s(j)² / s(j-1) s(j+1)"),
            ratio,
            1.0,
        )
    };
    outcome.claim(holds("in every matroid", least));
    outcome.control(holds("without the exchange axiom", least_ratio(&shares(&no_matroid))));
    outcome.claim(is_lorentzian("The Fano plane's", &fano)?);
    outcome.control(is_lorentzian("The other family's", &no_matroid)?);
    outcome.claim(Claim::at_most(
        "The walk counts the bases: largest error in the logarithm",
        worst_error,
        0.15,
    ));
    let panel = panel.dashed("no matroid", counted(0, shares(&no_matroid)));
    outcome.figure(
        Figure::new("In a matroid, the share of independent sets only bends down").panel(panel),
    );
    Ok(outcome)
}

fn independent(matroid: &dyn Matroid, size: usize) -> impl Iterator<Item = Vec<usize>> {
    (0..matroid.items()).combinations(size).filter(|set| matroid.is_independent(set))
}

/// For each size up to the rank, the share of the sets that are independent.
fn shares(matroid: &dyn Matroid) -> Vec<f64> {
    let share = |size| {
        independent(matroid, size).count() as f64
            / (0..matroid.items()).combinations(size).count() as f64
    };
    (0..=matroid.items()).map(share).take_while(|&share| share > 0.0).collect()
}

fn least_ratio(shares: &[f64]) -> f64 {
    shares.windows(3).map(|s| s[1] * s[1] / (s[0] * s[2])).fold(f64::INFINITY, f64::min)
}

/// The inequality follows from this property of the independent sets, filled up to one degree.
fn is_lorentzian(whose: &str, matroid: &dyn Matroid) -> Result<Claim> {
    let items = matroid.items();
    let sets = (0..=items).flat_map(|size| independent(matroid, size));
    let terms = sets.map(|set| ([vec![items; items - set.len()], set].concat(), 1.0));
    let proved =
        matches!(Check::new().lorentzian(&Explicit::new(items + 1, terms)?)?, Verdict::Proved(_));
    Ok(Claim::at_least(
        format!("{whose} polynomial of independent sets is proved Lorentzian"),
        f64::from(proved),
        1.0,
    ))
}
