//! Overlapping groups without loops, whose sleep term is the identity.

use anyhow::Result;
use infomax::Ica;
use infomax::density::{Density, Hypergraph};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;
use rand::RngExt;
use rand_distr::StudentT;

use super::planted::distance;
use crate::inputs::generate::gaussian;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "ica-hypergraph",
    summary: "Draws 40,000 samples of a chain of six sources, in which neighbours share their \
              loudness. Learning stops where the mean of score times source is the identity, so that \
              must hold of the true sources. The fit starts near the true order.",
    data: &[],
    run,
};

const SOURCES: usize = 6;
const SAMPLES: usize = 40_000;
const DEGREES: f64 = 5.0;

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    // A sample a column. Given its neighbour, one of a Student pair has one more degree.
    let (first, next) = (StudentT::new(DEGREES)?, StudentT::new(DEGREES + 1.0)?);
    let mut last = 0.0_f64;
    let sources = DMatrix::from_fn(SOURCES, SAMPLES, |source, _| {
        let spread = ((DEGREES + last * last) / (DEGREES + 1.0)).sqrt();
        last = if source == 0 { rng.sample(first) } else { spread * rng.sample(next) };
        last
    });
    let pairs = (1..SOURCES).map(|source| vec![source - 1, source]).collect_vec();
    let chain = Hypergraph::new(&pairs, DEGREES)?;
    let [mut scores, mut slopes, mut undivided] = [(); 3].map(|()| &sources * 0.0);
    chain.evaluate(SOURCES, sources.as_slice(), scores.as_mut_slice(), slopes.as_mut_slice());
    for (mut score, sample) in undivided.column_iter_mut().zip(sources.column_iter()) {
        for start in 0..SOURCES - 1 {
            let pair = sample.rows(start, 2);
            let weight = (DEGREES + 2.0) / (DEGREES + pair.norm_squared());
            score.rows_mut(start, 2).axpy(weight, &pair, 1.0);
        }
    }
    let samples = sources.transpose();
    let [right, wrong] = [scores, undivided].map(|scores| scores * &samples / SAMPLES as f64);

    let (identity, mixing) = (DMatrix::identity(SOURCES, SOURCES), gaussian(SOURCES, SOURCES, rng));
    let inverse = mixing.clone().pseudo_inverse(0.0).map_err(anyhow::Error::msg)?;
    let start = (&identity + gaussian(SOURCES, SOURCES, rng) * 0.1) * inverse;
    let settings = Ica::new().density(&chain).start(&start).tolerance(1e-4);
    let error = distance(&settings.fit(&(samples * mixing.transpose()))?.model, &mixing)?;

    let rests = |how: &str, term: &DMatrix<f64>| {
        let sentence = format!("{how}, the true sources are at rest: largest gap to the identity");
        Claim::at_most(sentence, (term - &identity).amax(), 0.05)
    };
    let mut outcome = Outcome::default();
    outcome.claim(rests("With the overlaps divided out", &right));
    outcome.control(rests("Under the plain product of the pairs", &wrong));
    outcome.claim(Claim::at_most("The fit unmixes the chain: Amari distance", error, 0.04));
    outcome.record("diagonal under the plain product", 3, wrong.diagonal().iter().copied());
    let map =
        |title: &str, term| Panel::heatmap(title, "source", "score", term).colour_range(0.0, 2.0);
    outcome.figure(
        Figure::new("Without loops, the mean of score times source is the identity")
            .panel(map("Overlaps divided out", &right))
            .panel(map("Plain product of the pairs", &wrong)),
    );
    Ok(outcome)
}
