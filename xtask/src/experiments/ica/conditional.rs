//! Conditional density modelling against least squares, as the tails of the noise grow.

use anyhow::Result;
use infomax::Conditional;
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;
use rand_distr::{Distribution, StudentT};

use super::planted::curve;
use crate::experiments::series::means;
use crate::inputs::generate::gaussian;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "ica-conditional",
    summary: "Regresses 2 outputs on 3 inputs from 1,000 samples, with mixed Student noise. Each point \
              is the mean error of the coefficients over 12 problems.",
    data: &[],
    run,
};

const DEGREES: [usize; 6] = [1, 2, 3, 5, 10, 100];
const SAMPLES: usize = 1000;

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let mut errors = Vec::new();
    for degrees in DEGREES {
        let law = StudentT::new(degrees as f64)?;
        errors.push(means(12, || {
            let (inputs, truth) = (gaussian(SAMPLES, 3, rng), gaussian(3, 2, rng));
            let noise = DMatrix::from_fn(SAMPLES, 2, |_, _| law.sample(rng));
            let outputs =
                &inputs * &truth + noise * DMatrix::from_row_slice(2, 2, &[1.0, 0.6, -0.4, 1.0]);
            let model = Conditional::new().fit(&inputs, &outputs)?.model;
            let (basis, triangle) = inputs.insert_column(3, 1.0).qr().unpack();
            let mut squares = basis.tr_mul(&outputs);
            anyhow::ensure!(triangle.solve_upper_triangular_mut(&mut squares), "collinear inputs");
            Ok([
                (model.coefficients().transpose() - &truth).norm(),
                (squares.rows(0, 3) - truth).norm(),
            ])
        })?);
    }

    let mut outcome = Outcome::default();
    let worst = |method: usize| errors.iter().map(|errors| errors[method]).fold(0.0, f64::max);
    let is_robust = |who: &str, method| {
        Claim::at_most(
            format!("{who} is accurate whatever the tails: largest error"),
            worst(method),
            0.2,
        )
    };
    let ratio = |[ours, theirs]: [f64; 2]| ours / theirs;
    outcome.claim(is_robust("The conditional model", 0));
    outcome.claim(Claim::at_most(
        "At 2 degrees it beats least squares: ratio of errors",
        ratio(errors[1]),
        0.65,
    ));
    outcome.claim(Claim::at_most(
        "On nearly Gaussian noise it loses little: ratio of errors",
        ratio(errors[5]),
        1.05,
    ));
    outcome.control(is_robust("Least squares", 1));
    outcome.record("errors of the conditional model", 2, errors.iter().map(|errors| errors[0]));
    let panel = Panel::new(
        "Mixed Student noise",
        "degrees of freedom (1 is Cauchy)",
        "error of the coefficients",
    )
    .line("conditional model", curve(&DEGREES, &errors, 0))
    .dashed("least squares", curve(&DEGREES, &errors, 1));
    outcome.figure(
        Figure::new("Heavy tails break least squares, and not the conditional model")
            .panel(panel.log_x().log_y()),
    );
    Ok(outcome)
}
