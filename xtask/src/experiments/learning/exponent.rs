//! A power DPP's exponent, recovered with its kernel known and unknown.

use anyhow::Result;
use dpp_learn::{Learn, Model};
use latentia_io::plot::{Figure, Panel};
use rand::RngExt;

use super::{Law, planted};
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "learning-exponent",
    summary: "Draws 500,000 baskets of 7 items from det(L_S)^p at four exponents, and learns p by \
              pseudo-likelihood: given the kernel, together with it, and given an unrelated one.",
    data: &[],
    run,
};

const ITEMS: usize = 7;
const EXPONENTS: [f64; 4] = [0.5, 1.0, 1.5, 2.0];

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let kernel = planted(ITEMS, 2, rng) * 2.0;
    let (right, wrong) =
        (Model::from_kernel(&kernel)?, Model::from_kernel(&planted(ITEMS, 2, rng))?);
    let learn = Learn::new().seed(rng.random());
    let [mut given, mut joint, mut misled] = [(); 3].map(|()| Vec::new());
    for exponent in EXPONENTS {
        let baskets = Law::new(&kernel, exponent).draw(500_000, rng)?;
        given.push((exponent, learn.fit_power_of(&baskets, &right)?.power));
        joint.push((exponent, learn.fit_power(&baskets)?.power));
        misled.push((exponent, learn.fit_power_of(&baskets, &wrong)?.power));
    }

    let recovers = |how: &str, found: &[(f64, f64)], bound| {
        let errors = found.iter().map(|(planted, found)| (found / planted - 1.0).abs());
        Claim::at_most(
            format!("{how}, p is recovered: largest relative error"),
            errors.fold(0.0, f64::max),
            bound,
        )
    };
    let mut outcome = Outcome::default();
    outcome.claim(recovers("Given the kernel", &given, 0.02));
    outcome.claim(recovers("With the kernel unknown", &joint, 0.15));
    outcome.control(recovers("Given an unrelated kernel", &misled, 0.15));
    outcome.record("given the kernel", 3, given.iter().map(|point| point.1));

    let panel = Panel::new("Pseudo-likelihood", "planted exponent", "learned exponent")
        .dashed("equal", [(0.0, 0.0), (2.2, 2.2)])
        .points("kernel given", given)
        .points("kernel learned too", joint)
        .points("unrelated kernel given", misled);
    outcome.figure(Figure::new("A planted exponent is recovered").panel(panel));
    Ok(outcome)
}
