//! Digit classes covered by a few picks from MNIST.

use anyhow::Result;
use dpp_core::{Dpp, Kernel, Sampling, Select};
use itertools::Itertools;
use latentia_io::Reader;
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;
use rand::seq::{IteratorRandom, SliceRandom};
use rand::{Rng, RngExt};
use statrs::statistics::Statistics;

use crate::data::MNIST;
use crate::inputs::generate::uniform_subset;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "dpp-digits",
    summary: "Counts the digits among k images picked by the cosines of their pixels, with no \
              labels. A balanced collection has 50 images of each digit; a skewed one has 365 of \
              one digit and 15 of each other. Each curve is a mean over 20 collections.",
    data: &[MNIST],
    run,
};

const DIGITS: usize = 10;
const PIXELS: usize = 784;
const COLLECTIONS: usize = 20;
const DRAWS: usize = 200;
const SIZES: [usize; 6] = [2, 5, 10, 20, 30, 40];
/// Claims are made at k = 10, where perfect picks would just cover the digits.
const TEN: usize = 2;

fn run(Context { rng, files }: &mut Context) -> Result<Outcome> {
    let mnist = Reader::new().read(&files[0])?.to_matrix();
    let balanced = Coverage::measure(&mnist, (50, 50), rng)?;
    let skewed = Coverage::measure(&mnist, (365, 15), rng)?;

    let finds_more = |who: &str, digits: &Curve, bound: f64| {
        let sentence =
            format!("In skewed collections, {who} cover more digits: 10 picks, over uniform's");
        Claim::at_least(sentence, digits[TEN] / skewed.uniform[TEN], bound)
    };
    let mut outcome = Outcome::default();
    outcome.claim(finds_more("greedy picks", &skewed.greedy, 1.3));
    outcome.claim(finds_more("k-DPP draws", &skewed.sampled, 1.1));
    outcome.control(finds_more("other uniform picks", &skewed.control, 1.1));
    outcome.note(format!(
        "No such gain is claimed in balanced collections, where 10 picks cover {:.1} digits \
         (greedy), {:.1} (k-DPP) and {:.1} (uniform): images of one digit can differ as much as \
         images of two.",
        balanced.greedy[TEN], balanced.sampled[TEN], balanced.uniform[TEN]
    ));

    let mut figure =
        Figure::new("Diverse picks find rare digits, but gain little when none is rare");
    for (name, coverage) in [("Skewed", skewed), ("Balanced", balanced)] {
        let mut panel = Panel::new(name, "images picked, k", "digits covered");
        for (method, digits) in [
            ("greedy", coverage.greedy),
            ("k-DPP", coverage.sampled),
            ("uniform", coverage.uniform),
        ] {
            outcome.record(&format!("{name}, {method}"), 2, digits);
            panel = panel.line(method, SIZES.map(|size| size as f64).into_iter().zip(digits));
        }
        figure = figure.panel(panel);
    }
    outcome.figure(figure);
    Ok(outcome)
}

/// The mean number of digits covered at each of [`SIZES`].
type Curve = [f64; SIZES.len()];

#[derive(Default)]
struct Coverage {
    greedy: Curve,
    sampled: Curve,
    uniform: Curve,
    control: Curve,
}

impl Coverage {
    /// Each digit in turn has `common` images, while the others have `rare`.
    fn measure(
        mnist: &DMatrix<f64>,
        (common, rare): (usize, usize),
        rng: &mut impl Rng,
    ) -> Result<Self> {
        let labels = mnist.column(PIXELS).map(|label| label as usize);
        let mut coverage = Self::default();
        for common_digit in (0..DIGITS).cycle().take(COLLECTIONS) {
            let images_of = |digit| {
                let count = if digit == common_digit { common } else { rare };
                labels.iter().positions(|&label| label == digit).sample(rng, count)
            };
            let mut rows = (0..DIGITS).flat_map(images_of).collect_vec();
            rows.shuffle(rng);
            let images = mnist.columns(0, PIXELS).select_rows(&rows);
            let kernel = Kernel::cosine(&images)?;
            let any_size = Dpp::new(kernel.clone())?;

            let share_of_mean = |sets: &[Vec<usize>]| {
                let digits = |set: &Vec<usize>| {
                    set.iter().map(|&item| labels[rows[item]]).unique().count() as f64
                };
                sets.iter().map(digits).mean() / COLLECTIONS as f64
            };
            for (at, k) in SIZES.into_iter().enumerate() {
                let dpp = any_size.with_size(k)?;
                coverage.greedy[at] += share_of_mean(&[Select::new(k).run(&kernel)?.indices]);
                coverage.sampled[at] +=
                    share_of_mean(&Sampling::new().draws(DRAWS).seed(rng.random()).run(&dpp)?);
                for curve in [&mut coverage.uniform, &mut coverage.control] {
                    curve[at] += share_of_mean(
                        &(0..DRAWS).map(|_| uniform_subset(rows.len(), k, rng)).collect_vec(),
                    );
                }
            }
        }
        Ok(coverage)
    }
}
