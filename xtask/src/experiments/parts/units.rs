//! Used units against available units, on digits and faces.

use anyhow::Result;
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use nnsae::{Nnsae, Published, Rule};
use rand::RngExt;
use rayon::prelude::*;

use super::plain;
use crate::data::{CBCL, MNIST};
use crate::inputs::images::{DIGIT_SIDE, Images, Split};
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "parts-units",
    summary: "Counts the units that digits and faces put to use, of 100 to 500, after about 100,000 \
              images: those whose weights are at least a tenth as long as the longest. The default \
              gets raw images. The published rule, and the plain autoencoder that it becomes with \
              signed weights, get them dimmed and the faces levelled, as they need.",
    data: &[MNIST, CBCL],
    run,
};

const UNITS: [usize; 4] = [100, 200, 300, 500];
const SAMPLES: usize = 100_000;
const DIMMING: f32 = 0.5;

fn run(Context { rng, files }: &mut Context) -> Result<Outcome> {
    let digits = Split::digits(&files[0], DIGIT_SIDE, rng)?.train;
    let faces = Split::faces(&files[1], rng)?.train;
    let mut outcome = Outcome::default();
    let mut figure = Figure::new("The units in use level off; a plain autoencoder takes them all");
    for (name, raw, mut prepared) in
        [("digits", &digits, digits.clone()), ("faces", &faces, levelled(&faces))]
    {
        prepared.as_mut_slice().iter_mut().for_each(|pixel| *pixel *= DIMMING);
        let seed = rng.random();
        let default = sweep(Rule::default(), raw, seed)?;
        let published = sweep(Rule::Published(Published::default()), &prepared, seed)?;
        let signed = sweep(plain(), &prepared, seed)?;

        let levels_off = |who: &str, used: &[f64]| {
            let sentence = format!("On {name}, {who} leaves units idle: share of 500 in use");
            Claim::at_most(sentence, used[3] / UNITS[3] as f64, 0.6)
        };
        outcome.claim(levels_off("the default", &default));
        outcome.claim(levels_off("the published rule", &published));
        outcome.control(levels_off("a plain autoencoder", &signed));
        let [ours, theirs] = [&default, &published].map(|used| used.iter().join(", "));
        outcome.note(format!(
            "On {name}, the default uses {ours} units, and the published rule {theirs}."
        ));
        outcome.record(&format!("{name}, used of 500"), 1, [default[3], published[3], signed[3]]);

        let curve = |used: Vec<f64>| UNITS.map(|units| units as f64).into_iter().zip(used);
        figure = figure.panel(
            Panel::new(name, "units available", "units used")
                .line("default", curve(default))
                .line("published", curve(published))
                .dashed("plain autoencoder", curve(signed)),
        );
    }
    outcome.figure(figure);
    Ok(outcome)
}

/// The units in use at each of [`UNITS`].
///
/// A plain autoencoder spreads its weights thinner as it grows, so the published test, a weight
/// above 0.1, would call its units idle. Relative length is fair to every rule.
fn sweep(rule: Rule, images: &Images, seed: u64) -> Result<Vec<f64>> {
    let used = |units| {
        let settings = Nnsae::new(units).rule(rule).epochs(SAMPLES / images.nrows()).seed(seed);
        let basis = settings.fit(images)?.model.basis().to_matrix();
        let lengths = basis.row_iter().map(|part| part.norm()).collect_vec();
        let longest = lengths.iter().copied().fold(0.0, f32::max);
        Ok(lengths.iter().filter(|&&length| length >= 0.1 * longest).count() as f64)
    };
    UNITS.into_par_iter().map(used).collect()
}

/// Lee and Seung's preparation: each image gets a mean and a deviation of 0.25, and is clipped.
fn levelled(images: &Images) -> Images {
    let matrix = images.to_matrix();
    let (means, variances) = (matrix.column_mean(), matrix.column_variance());
    Images::from_fn(images.nrows(), images.ncols(), |image, pixel| {
        let score = (matrix[(image, pixel)] - means[image]) / variances[image].sqrt();
        (0.25 + 0.25 * score).clamp(0.0, 1.0)
    })
}
