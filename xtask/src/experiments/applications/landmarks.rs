//! Nyström error against landmarks and against time, for each way to choose them.

use std::time::Instant;

use anyhow::Result;
use dpp_apps::{Landmarks, Nystrom};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use latentia_io::{Missing, Reader, Scale};
use nalgebra::DMatrix;
use rand::{Rng, RngExt};
use statrs::statistics::Statistics;

use crate::data::{ABALONE, HOUSING};
use crate::inputs::generate::gaussian;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const SKEWED: Experiment = Experiment {
    name: "apps-nystrom-landmarks",
    summary: "Approximates the rbf kernel of 3,000 log-normal points in 5 dimensions with each rule \
              for landmarks. Errors are means over 5 seeds, or 1 for the k-DPP. Work is the least \
              time that a run took, so that panel differs between machines.",
    data: &[],
    run: skewed,
};

pub(super) const REAL: Experiment = Experiment {
    name: "apps-nystrom-real",
    summary: "The same comparison on the 7 measurements of 4,177 abalone and the 8 inputs of 20,433 \
              census districts, standardised, with the median distance as the bandwidth.",
    data: &[ABALONE, HOUSING],
    run: real,
};

const COUNTS: [usize; 4] = [20, 50, 100, 200];
/// Claims are made from this place in `COUNTS` on, and the slow k-DPP is run up to it.
const HUNDRED: usize = 2;
const SEEDS: usize = 5;

fn skewed(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    compare(&[("log-normal points", gaussian(3000, 5, rng).map(|value| (0.8 * value).exp()))], rng)
}

fn real(Context { rng, files }: &mut Context) -> Result<Outcome> {
    let reader = || Reader::new().missing(Missing::Drop).scale(Scale::Standard);
    let abalone = reader().columns("1-7").read(&files[0])?.to_matrix();
    let housing = reader().columns("0-7").read(&files[1])?.to_matrix();
    compare(&[("abalone", abalone), ("housing", housing)], rng)
}

/// The error and the milliseconds at each count.
fn curve(
    points: &DMatrix<f64>,
    rule: Landmarks,
    rng: &mut impl Rng,
) -> Result<(Vec<f64>, Vec<f64>)> {
    let (counts, seeds) = match rule {
        Landmarks::Dpp => (&COUNTS[..=HUNDRED], 1),
        Landmarks::Greedy => (&COUNTS[..], 1),
        _ => (&COUNTS[..], SEEDS),
    };
    let measure = |&count: &usize| {
        let (mut error, mut seconds) = (0.0, f64::INFINITY);
        for _ in 0..seeds {
            let start = Instant::now();
            let found =
                Nystrom::new(count).landmarks(rule).seed(rng.random()).approximate(points)?;
            seconds = seconds.min(start.elapsed().as_secs_f64());
            error += found.relative_error() / seeds as f64;
        }
        Ok((error, 1e3 * seconds))
    };
    counts.iter().map(measure).collect()
}

fn compare(tables: &[(&str, DMatrix<f64>)], rng: &mut impl Rng) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    let mut figure = Figure::new("Landmarks that follow the error beat uniform ones");
    for (name, points) in tables {
        let panel = |against: &str, axis: &str| {
            Panel::new(format!("By {against}: {name}"), axis, "trace error / trace").log_x().log_y()
        };
        let (mut by_count, mut by_work) =
            (panel("count", "landmarks"), panel("work", "milliseconds"));
        let mut errors = Vec::new();
        for rule in Landmarks::ALL {
            let (error, time) = curve(points, rule, rng)?;
            let counts = COUNTS.iter().map(|&count| count as f64);
            by_count = by_count.line(rule.name(), counts.zip(error.iter().copied()));
            by_work = by_work.line(rule.name(), time.into_iter().zip(error.iter().copied()));
            errors.push(error);
        }
        figure = figure.panel(by_count).panel(by_work);

        let [default, pivots, _, _, uniform] = &errors[..] else { unreachable!("five rules") };
        let over =
            |own: &[f64], other: &[f64]| own.iter().zip(other).map(|(a, b)| a / b).collect_vec();
        let halves = |who: &str, own: &[f64]| {
            let sentence =
                format!("On {name}, {who} halve uniform's error from 100 on: largest ratio");
            Claim::at_most(sentence, Statistics::max(&over(own, uniform)[HUNDRED..]), 0.5)
        };
        outcome.claim(halves("default landmarks", default));
        outcome
            .control(halves("other uniform landmarks", &curve(points, Landmarks::Uniform, rng)?.0));
        let sentence = format!("On {name}, they beat random pivots at every count: largest ratio");
        outcome.claim(Claim::at_most(sentence, Statistics::max(over(default, pivots)), 1.0));
        let ratios = over(default, uniform).iter().map(|ratio| format!("{ratio:.2}")).join(", ");
        outcome.note(format!(
            "On {name}, with {COUNTS:?} landmarks, the default has {ratios} of uniform's error."
        ));
        outcome.record(&format!("{name}, default error"), 1, default.iter().copied());
    }
    outcome.figure(figure);
    Ok(outcome)
}
