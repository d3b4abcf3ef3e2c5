//! A stream that changes its kind of image half-way.

use anyhow::Result;
use latentia_io::plot::{Figure, Panel};
use nnsae::{Autoencoder, Nnsae};
use rand::{Rng, RngExt};

use super::basis_panel;
use crate::data::{CBCL, MNIST};
use crate::inputs::images::{FACE_SIDE, Images, Lines, Split};
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const GENERATED: Experiment = Experiment {
    name: "parts-switch",
    summary: "Streams 100,000 images of bars through 36 units, then as many of diagonals, with no \
              sign of the change. Errors are on held-out images of the current kind.",
    data: &[],
    run: |Context { rng, .. }| {
        let [bars, diagonals] = [Lines::Bars, Lines::Diagonals].map(|lines| Split {
            train: lines.images(10_000, 1.0, rng),
            test: lines.images(500, 1.0, rng),
        });
        let (mut outcome, model) = run(36, [("bars", bars), ("diagonals", diagonals)], rng)?;
        let found = Lines::Diagonals.found_in(&model.basis()) as f64;
        outcome.claim(Claim::at_least("It ends with every diagonal: parts found", found, 18.0));
        Ok(outcome)
    },
};

pub(super) const REAL: Experiment = Experiment {
    name: "parts-switch-real",
    summary: "Streams 100,000 digits, cut to their central 19 x 19 pixels, through 100 units, then \
              as many raw faces. Errors are on held-out images of the current kind.",
    data: &[MNIST, CBCL],
    run: |Context { rng, files }| {
        let digits = Split::digits(&files[0], FACE_SIDE, rng)?;
        let faces = Split::faces(&files[1], rng)?;
        Ok(run(100, [("digits", digits), ("faces", faces)], rng)?.0)
    },
};

const CHUNK: usize = 2_000;
const CHUNKS: usize = 50;

fn run(
    units: usize,
    [(old, before), (new, after)]: [(&str, Split); 2],
    rng: &mut impl Rng,
) -> Result<(Outcome, Autoencoder<f32>)> {
    let mut model = Nnsae::new(units).seed(rng.random()).start::<f32>(before.train.ncols())?;
    let mut newcomer = model.clone();
    let first = stream(&mut model, &before, rng)?;
    let old_parts = basis_panel(format!("Parts after the {old}"), &model);
    let second = stream(&mut model, &after, rng)?;
    let fresh = stream(&mut newcomer, &after, rng)?;

    let has_adapted = |who: &str, error: f64| {
        let sentence =
            format!("{who} fits the {new}: error over that of a model that saw only them");
        Claim::at_most(sentence, error / fresh[CHUNKS], 1.5)
    };
    let mut outcome = Outcome::default();
    outcome.claim(has_adapted("After the switch, the model", second[CHUNKS]));
    outcome.claim(Claim::at_most(
        format!("Within 20,000 {new} it has mostly recovered: error over that at the switch"),
        second[20_000 / CHUNK] / second[0],
        0.5,
    ));
    outcome.control(has_adapted("A model frozen at the switch", second[0]));
    outcome.record("error before and at the switch", 1, [first[CHUNKS], second[0]]);

    let from = |start: usize, errors: Vec<f64>| {
        (start..).map(|chunk| (chunk * CHUNK) as f64 / 1e3).zip(errors)
    };
    let errors = Panel::new("Held-out error", "thousands of images", "mean squared error")
        .line(old, from(0, first))
        .line(new, from(CHUNKS, second))
        .dashed(format!("{new}, new model"), from(CHUNKS, fresh))
        .log_y();
    let figure = Figure::new(format!("When {old} give way to {new}, the parts follow"));
    let new_parts = basis_panel(format!("Parts after the {new}"), &model);
    outcome.figure(figure.panel(errors).panel(old_parts).panel(new_parts));
    Ok((outcome, model))
}

/// The test error at the start, and after each chunk of random training images.
fn stream(model: &mut Autoencoder<f32>, images: &Split, rng: &mut impl Rng) -> Result<Vec<f64>> {
    let Split { train, test } = images;
    let mut errors = vec![model.error(test)?];
    let mut chunk = Images::zeros(CHUNK, train.ncols());
    for _ in 0..CHUNKS {
        for row in 0..CHUNK {
            chunk.row_mut(row).copy_from_slice(train.row(rng.random_range(0..train.nrows())));
        }
        model.partial_fit(&chunk)?;
        errors.push(model.error(test)?);
    }
    Ok(errors)
}
