//! One matrix for each mode of a tensor, against ICA of the flattened tensor.

use anyhow::{Context as _, Result};
use infomax::metrics::amari_distance;
use infomax::{Ica, Multiway};
use latentia_io::plot::{Figure, Panel};

use super::planted::{curve, distance, peaky};
use crate::experiments::series::means;
use crate::inputs::generate::gaussian;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "ica-multiway",
    summary: "Mixes Laplace cores of 4 x 5 x 3 along each mode. Both methods are scored on the whole \
              60 x 60 unmixing matrix; each point is a mean over 3 mixings.",
    data: &[],
    run,
};

const SHAPE: [usize; 3] = [4, 5, 3];
const COUNTS: [usize; 4] = [100, 300, 1000, 3000];

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let mut errors = Vec::new();
    for count in COUNTS {
        errors.push(means(3, || {
            let [first, second, third] = SHAPE.map(|size| gaussian(size, size, rng));
            let mixing = first.kronecker(&second).kronecker(&third);
            let data = peaky(count, 60, rng) * mixing.transpose();
            let model = Multiway::new(&SHAPE).tolerance(1e-4).fit(&data)?.model;
            let [first, second, third] = [0, 1, 2].map(|mode| model.modes()[mode].unmixing());
            // Whitening first spares flat ICA the product of the modes' condition numbers.
            let white =
                data.clone().qr().r().transpose().try_inverse().context("singular mixing")?;
            let flat =
                Ica::new().tolerance(1e-3).max_iterations(200).fit(&(data * white.transpose()))?;
            Ok([
                amari_distance(&first.kronecker(second).kronecker(third), &mixing)?,
                distance(&flat.model, &(white * mixing))?,
            ])
        })?);
    }

    let mut outcome = Outcome::default();
    let recovers = |who: &str, error| {
        Claim::at_most(format!("{who} separates from 100 tensors: Amari distance"), error, 0.01)
    };
    outcome.claim(recovers("The multiway model", errors[0][0]));
    outcome.claim(Claim::at_most(
        "It then beats flat ICA on 30 times as many: ratio of distances",
        errors[0][0] / errors[3][1],
        0.5,
    ));
    outcome.control(recovers("Flat ICA", errors[0][1]));
    outcome.record(
        "Amari distance of the multiway model",
        2,
        errors.iter().map(|errors| errors[0]),
    );
    let panel = Panel::new("Cores of 4 x 5 x 3", "tensors", "Amari distance")
        .line("one matrix a mode", curve(&COUNTS, &errors, 0))
        .dashed("flat ICA", curve(&COUNTS, &errors, 1));
    outcome.figure(
        Figure::new("One matrix a mode needs far fewer samples").panel(panel.log_x().log_y()),
    );
    Ok(outcome)
}
