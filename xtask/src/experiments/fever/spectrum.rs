//! The eigenvalues of the weights.

use anyhow::Result;
use fever_net::Rule;
use latentia_io::plot::{Figure, Panel};
use nalgebra::Complex;

use super::{DIMENSIONS, EXACT, LASSO, connect, random_dictionary};
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "fever-spectrum",
    summary: "Finds every eigenvalue of the weights between 288 neurons with random features in 36 \
              dimensions. A mode persists if its eigenvalue is 1, and decays if it lies left of 1.",
    data: &[],
    run,
};

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let dictionary = random_dictionary(rng)?;
    let exact = connect(Rule::BasisPursuit, &dictionary)?.eigenvalues()?;
    let lasso = connect(LASSO, &dictionary)?.eigenvalues()?;
    // The rightmost come first.
    let (coding, others) = exact.split_at(DIMENSIONS);
    let leaking = &lasso[..DIMENSIONS];

    let are_at_one = |who: &str, values: &[Complex<f64>]| {
        let distances = values.iter().map(|value| (value.re - 1.0).hypot(value.im));
        let sentence = format!("{who} has an eigenvalue at 1 for each dimension: largest distance");
        Claim::at_most(sentence, distances.fold(0.0, f64::max), EXACT)
    };
    let mut outcome = Outcome::default();
    outcome.claim(are_at_one("Basis pursuit", coding));
    outcome.claim(Claim::at_most("Every other mode decays: largest real part", others[0].re, 0.9));
    outcome.control(are_at_one("The Lasso", leaking));
    outcome.note("Stability is measured here; it is not proved for every dictionary.");
    outcome.record("rightmost of the others", 3, [others[0].re]);
    outcome.record("rightmost of the Lasso", 3, [leaking[0].re]);

    let points = |values: &[Complex<f64>]| Vec::from_iter(values.iter().map(|z| (z.re, z.im)));
    let plane = |title| Panel::new(title, "real part", "imaginary part");
    let whole = plane("Basis pursuit")
        .points(format!("{} at 1", coding.len()), points(coding))
        .points(format!("the other {}", others.len()), points(others));
    let near_one = plane("Close to 1")
        .points("basis pursuit", points(coding))
        .points("Lasso", points(leaking));
    let figure = Figure::new("One eigenvalue at 1 for each dimension of the stimulus");
    outcome.figure(figure.panel(whole).panel(near_one));
    Ok(outcome)
}
