//! Test error against the size of a pruned layer.

use anyhow::Result;
use dpp_apps::{Neurons, Prune};
use itertools::Itertools;
use latentia_io::Reader;
use latentia_io::plot::{Figure, Panel};
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use statrs::statistics::Statistics;

use super::network::{Examples, Network};
use crate::data::MNIST;
use crate::inputs::generate::gaussian;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const CLUSTERS: Experiment = Experiment {
    name: "apps-pruning",
    summary: "Trains 100 sigmoid neurons to tell 10 classes, each of 4 clusters in 16 dimensions, \
              and prunes them with no retraining. Errors are on the fifth of 3,000 points that \
              neither training nor pruning saw; random rules are means over 5 draws.",
    data: &[],
    run: clusters,
};

pub(super) const DIGITS: Experiment = Experiment {
    name: "apps-pruning-digits",
    summary: "The same pruning of 100 sigmoid neurons, trained on 4,000 MNIST digits and tested on 1,000.",
    data: &[MNIST],
    run: digits,
};

const CLASSES: usize = 10;
const SIZES: [usize; 7] = [10, 15, 20, 30, 50, 75, 100];
const NEURONS: usize = SIZES[SIZES.len() - 1];
/// Claims are on the mean over the sizes up to half the layer.
const SMALL: usize = 5;

fn clusters(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let members = (0..3000).map(|row| row % (4 * CLASSES)).collect_vec();
    let inputs =
        gaussian(4 * CLASSES, 16, rng).select_rows(&members) + gaussian(3000, 16, rng) * 0.6;
    let classes = members.iter().map(|cluster| cluster % CLASSES).collect();
    compare(&Examples { inputs, classes }, 40, rng)
}

fn digits(Context { rng, files }: &mut Context) -> Result<Outcome> {
    let table = Reader::new().read(&files[0])?.to_matrix();
    let classes = table.column(784).iter().map(|&digit| digit as usize).collect();
    compare(&Examples { inputs: table.columns(0, 784) / 255.0, classes }, 10, rng)
}

fn compare(examples: &Examples, epochs: usize, rng: &mut impl Rng) -> Result<Outcome> {
    let mut order = Vec::from_iter(0..examples.classes.len());
    order.shuffle(rng);
    let (held, used) = order.split_at(order.len() / 5);
    let (test, training) = (examples.select(held), examples.select(used));
    let network = Network::train(&training, [NEURONS, CLASSES], epochs, rng);
    let (seen, unseen) = (network.activations(&training.inputs), network.activations(&test.inputs));
    let mut curve = |rule, fuse| -> Result<Vec<f64>> {
        let draws = if matches!(rule, Neurons::Divnet | Neurons::Random) { 5 } else { 1 };
        let mut errors = vec![0.0; SIZES.len()];
        for ((at, size), _) in SIZES.into_iter().enumerate().cartesian_product(0..draws) {
            let settings = Prune::new(size).neurons(rule).fuse(fuse).seed(rng.random());
            let pruned = settings.run(&seen, &network.outgoing())?;
            errors[at] += network.error(&pruned, &unseen, &test.classes) / f64::from(draws);
        }
        Ok(errors)
    };
    let (random, importance) = (curve(Neurons::Random, false)?, curve(Neurons::Importance, false)?);
    let (divnet, default) = (curve(Neurons::Divnet, true)?, curve(Neurons::Reconstruction, true)?);
    let fused = [curve(Neurons::Random, true)?, curve(Neurons::Importance, true)?];
    let unfused = curve(Neurons::Divnet, false)?;

    let mut outcome = Outcome::default();
    let mean = |errors: &[f64]| errors[..SMALL].mean();
    let beats = |who: &str, errors: &[f64]| {
        let sentence =
            format!("{who} errs less than random and importance pruning: ratio to the better");
        Claim::at_most(sentence, mean(errors) / mean(&random).min(mean(&importance)), 0.75)
    };
    outcome.claim(beats("DIVNET", &divnet));
    outcome.claim(beats("The default", &default));
    outcome.control(beats("DIVNET's choice, not fused,", &unfused));
    outcome.note(format!(
        "Most of the gain is from fusing. Up to half the layer, the mean error with fusing is {:.1}% \
         (default), {:.1}% (DIVNET), {:.1}% (random) and {:.1}% (importance). Unpruned, it is {:.1}%.",
        mean(&default), mean(&divnet), mean(&fused[0]), mean(&fused[1]), default[SIZES.len() - 1]
    ));
    outcome.record(
        "mean error of the default, DIVNET and random",
        1,
        [&default, &divnet, &random].map(|errors| mean(errors)),
    );

    let panel = |title: &str, curves: &[(&str, &Vec<f64>)]| {
        curves.iter().fold(
            Panel::new(title, "neurons kept", "test error, %"),
            |panel, (name, errors)| {
                panel.line(*name, SIZES.iter().map(|&size| size as f64).zip(errors.iter().copied()))
            },
        )
    };
    let [fused_random, fused_importance] = &fused;
    outcome.figure(
        Figure::new("Fusing lets a small layer do the work of a large one")
            .panel(panel(
                "Only DIVNET fuses",
                &[("DIVNET", &divnet), ("random", &random), ("importance", &importance)],
            ))
            .panel(panel(
                "Every rule fuses",
                &[
                    ("DIVNET", &divnet),
                    ("random", fused_random),
                    ("importance", fused_importance),
                    ("reconstruction (default)", &default),
                ],
            )),
    );
    Ok(outcome)
}
