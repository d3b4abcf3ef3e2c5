//! The families that spare the cubic cost of a full kernel, and the one in which items can attract.

use anyhow::Result;
use dpp_learn::{Baskets, Kind, Learn, Model};
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;
use rand::RngExt;

use super::{Law, best_fit, planted};
use crate::experiments::series::{Curve, heights};
use crate::inputs::generate::gaussian;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "learning-families",
    summary: "Draws baskets of 9 items from a planted member of each family, and scores the fit of \
              that family, and of a wrong one, over all sets. Divergences are shares of that of \
              independent items.",
    data: &[],
    run,
};

const SIDE: usize = 3;
const ITEMS: usize = SIDE * SIDE;
const BASKETS: [usize; 3] = [1_000, 10_000, 100_000];

/// A name, and the way to fit.
type Learner<'a> = (&'a str, &'a dyn Fn(&Baskets) -> Result<Model>);

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let (learn, seed) = (Learn::new(), rng.random());
    let of_kind =
        |kind, rank| move |baskets: &Baskets| best_fit(learn.kind(kind).rank(rank), seed, baskets);
    let on_grid = |baskets: &Baskets| {
        Ok(learn.seed(seed).fit_kronecker(baskets, SIDE, SIDE)?.model.to_model()?)
    };
    let (low_rank, turn) = (planted(ITEMS, 2, rng) * 2.0, gaussian(ITEMS, 2, rng) * 0.5);
    let skew = turn.column(0) * turn.column(1).transpose();
    let attracting = DMatrix::identity(ITEMS, ITEMS) * 0.1 + &skew - skew.transpose();
    let product = planted(SIDE, 2, rng).kronecker(&planted(SIDE, 1, rng));
    let three = Law::new(&planted(ITEMS, 3, rng), 1.0).of_size(3);

    let cases: [(Law, Learner, Learner); 4] = [
        (
            Law::new(&low_rank, 1.0),
            ("rank 2", &of_kind(Kind::LowRank, 2)),
            ("rank 1", &of_kind(Kind::LowRank, 1)),
        ),
        (three, ("k-DPP", &of_kind(Kind::FixedSize, 4)), ("free size", &of_kind(Kind::LowRank, 4))),
        (Law::new(&product, 1.0), ("Kronecker", &on_grid), ("rank 1", &of_kind(Kind::LowRank, 1))),
        (
            Law::new(&attracting, 1.0),
            ("nonsymmetric", &of_kind(Kind::Nonsymmetric, 2)),
            ("symmetric", &of_kind(Kind::LowRank, 4)),
        ),
    ];
    let mut outcome = Outcome::default();
    let mut figure = Figure::new("Each family recovers its own kind of law");
    for (law, right, wrong) in cases {
        let samples: Vec<_> =
            BASKETS.iter().map(|&count| law.draw(count, rng)).collect::<Result<_>>()?;
        let independent = law.divergence_of(&Model::independent(&samples[BASKETS.len() - 1]))?;
        let curve = |(_, fit): Learner| -> Result<Curve> {
            let share = |baskets: &Baskets| {
                Ok((baskets.len() as f64, law.divergence_of(&fit(baskets)?)? / independent))
            };
            samples.iter().map(share).collect()
        };
        let (found, missed, family) = (curve(right)?, curve(wrong)?, right.0);
        let recovers = |who: &str, curve: &Curve| {
            let sentence =
                format!("The {who} fit recovers a {family} law: share of the divergence");
            Claim::at_most(sentence, heights(curve).last().unwrap_or(f64::NAN), 0.05)
        };
        outcome.claim(recovers(family, &found));
        outcome.control(recovers(wrong.0, &missed));
        outcome.record(&format!("{family}, independent items"), 3, [independent]);
        let panel = Panel::new(format!("A {family} law"), "baskets", "share of the divergence");
        figure = figure.panel(panel.line(family, found).dashed(wrong.0, missed).log_x().log_y());
    }
    outcome.figure(figure);
    Ok(outcome)
}
