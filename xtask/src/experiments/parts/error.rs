//! Reconstruction of held-out digits and faces.

use anyhow::Result;
use latentia_io::plot::{Figure, Panel};
use nnsae::{FullGradient, Nnsae, Rule};
use rand::RngExt;

use super::basis_panel;
use crate::data::{CBCL, MNIST};
use crate::inputs::images::{DIGIT_SIDE, Split};
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "parts-error",
    summary: "Fits 100 units to four fifths of the digits and of the raw faces, with pixels from 0 \
              to 1, and reconstructs the rest. Only the rule is chosen; all else is default.",
    data: &[MNIST, CBCL],
    run,
};

fn run(Context { rng, files }: &mut Context) -> Result<Outcome> {
    let digits = Split::digits(&files[0], DIGIT_SIDE, rng)?;
    let faces = Split::faces(&files[1], rng)?;
    let rules = [
        ("default", Rule::default()),
        ("full-gradient", Rule::FullGradient(FullGradient::default())),
    ];
    let mut outcome = Outcome::default();
    for (name, images, bounds) in
        [("digits", digits, [0.016, 0.012]), ("faces", faces, [0.003, 0.005])]
    {
        let is_close = |who: &str, error, bound| {
            Claim::at_most(
                format!("The {who} reconstructs new {name}: mean squared error"),
                error,
                bound,
            )
        };
        let mut figure = Figure::new(format!("The parts of {name}, and what they lose"));
        let mut errors = vec![("mean image", images.error_of_mean())];
        outcome.control(is_close("mean image", errors[0].1, bounds[0]));
        for ((label, rule), bound) in rules.into_iter().zip(bounds) {
            let model = Nnsae::new(100).rule(rule).seed(rng.random()).fit(&images.train)?.model;
            let error = model.error(&images.test)?;
            outcome.claim(is_close(&format!("{label} rule"), error, bound));
            outcome.record(&format!("{name}, {label}"), 1, [error]);
            errors.push((label, error));
            figure = figure.panel(basis_panel(format!("The {label} rule"), &model));
        }
        outcome.figure(
            figure.panel(Panel::new("Held-out error", "", "mean squared error").bars("", errors)),
        );
    }
    outcome.note("The benchmark `parts-encode` measures the error of batch NMF on the digits.");
    Ok(outcome)
}
