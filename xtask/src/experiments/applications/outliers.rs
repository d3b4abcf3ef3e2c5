//! Outlier scores against the exponent, beside the distance to a near neighbour.

use std::f64::consts::TAU;

use anyhow::Result;
use dpp_apps::Outliers;
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use latentia_io::{Missing, Reader};
use nalgebra::DMatrix;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use statrs::statistics::Statistics;

use crate::data::WISCONSIN;
use crate::inputs::generate::gaussian;
use crate::repro::{Claim, Context, Experiment, Outcome};
use crate::truth::oracle::squared_distance;

pub(super) const PLANTED: Experiment = Experiment {
    name: "apps-outliers",
    summary: "Scores 400 points in two clusters, and 20 strewn round them, by their probability of \
              being in a set from a power DPP. The default p has 10 seeds, and the others 2.",
    data: &[],
    run: planted,
};

pub(super) const TUMOURS: Experiment = Experiment {
    name: "apps-outliers-wisconsin",
    summary: "Scores the 683 complete Wisconsin biopsies, with no labels, and asks how well the \
              scores pick out the malignant 35%. The default p has 10 seeds, and the others 2.",
    data: &[WISCONSIN],
    run: tumours,
};

const POWERS: [f64; 5] = [0.25, 0.5, 1.0, 2.0, 4.0];
const SEEDS: usize = 10;
/// For the exponents that carry no claim.
const OTHER_SEEDS: usize = 2;
const NEIGHBOUR: usize = 10;

fn planted(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let mut points = gaussian(420, 2, rng) * 0.5;
    let is_outlier = (0..420).map(|row| row >= 400).collect_vec();
    for (row, mut point) in points.row_iter_mut().enumerate() {
        if is_outlier[row] {
            let (angle, radius) = (rng.random_range(0.0..TAU), rng.random_range(3.0..5.0));
            point.copy_from_slice(&[radius * angle.cos(), radius * angle.sin()]);
        } else {
            point[0] += if row % 2 == 0 { 1.2 } else { -1.2 };
        }
    }
    let (mut outcome, by_power) = against_power(&points, &is_outlier, 0.95, rng)?;
    let place = |row: usize| (points[(row, 0)], points[(row, 1)]);
    let highest = Outliers::new().run(&points)?.ranking().into_iter().take(20);
    let map = Panel::new("At the default, p = 1/2", "x", "y")
        .backdrop("all points", (0..points.nrows()).map(place))
        .points("20 highest scores", highest.map(place))
        .equal_aspect();
    outcome.figure(Figure::new("A diverse set favours outliers").panel(map).panel(by_power));
    Ok(outcome)
}

fn tumours(Context { rng, files }: &mut Context) -> Result<Outcome> {
    let table = Reader::new().columns("1-10").missing(Missing::Drop).read(&files[0])?.to_matrix();
    let is_malignant = table.column(9).iter().map(|&class| class == 4.0).collect_vec();
    let (mut outcome, panel) =
        against_power(&table.columns(0, 9).into(), &is_malignant, 0.975, rng)?;
    outcome.figure(Figure::new("Malignant biopsies as outliers").panel(panel));
    Ok(outcome)
}

fn against_power(
    points: &DMatrix<f64>,
    is_outlier: &[bool],
    least_auc: f64,
    rng: &mut impl Rng,
) -> Result<(Outcome, Panel)> {
    let (mut outcome, mut means) = (Outcome::default(), Vec::new());
    for power in POWERS {
        let score = |_| Outliers::new().power(power).seed(rng.random()).run(points);
        let seeds = if power == Outliers::DEFAULT_POWER { SEEDS } else { OTHER_SEEDS };
        let mut runs: Vec<_> = (0..seeds).map(score).try_collect()?;
        let areas = runs.iter().map(|run| auc(&run.scores, is_outlier)).collect_vec();
        means.push((&areas).mean());
        if power == Outliers::DEFAULT_POWER {
            let finds = |who: &str, area| {
                Claim::at_least(format!("{who} find the outliers: least AUC"), area, least_auc)
            };
            outcome.claim(finds("With every seed, the default scores", Statistics::min(areas)));
            runs[0].scores.shuffle(rng);
            outcome.control(finds("Shuffled scores", auc(&runs[0].scores, is_outlier)));
        }
    }
    let to_neighbour = |row| {
        let mut squares =
            (0..points.nrows()).map(|other| squared_distance(points, row, other)).collect_vec();
        *squares.select_nth_unstable_by(NEIGHBOUR, f64::total_cmp).1
    };
    let neighbour = auc(&(0..points.nrows()).map(to_neighbour).collect_vec(), is_outlier);
    let listed =
        POWERS.iter().zip(&means).map(|(p, mean)| format!("{mean:.3} at p = {p}")).join(", ");
    outcome.note(format!(
        "The mean AUC is {listed}; the distance to the {NEIGHBOUR}th neighbour has {neighbour:.3}. \
         No gain is claimed over that distance, or from a larger p."
    ));
    outcome.record("mean AUC by exponent", 2, means.iter().copied());
    let panel = Panel::new("By exponent", "exponent, p", "area under the ROC curve")
        .line("power DPP", POWERS.into_iter().zip(means))
        .dashed("distance to 10th neighbour", POWERS.map(|power| (power, neighbour)));
    Ok((outcome, panel))
}

/// The chance that an outlier scores above an ordinary point, with ties as halves.
fn auc(scores: &[f64], is_outlier: &[bool]) -> f64 {
    let of = |class: bool| {
        scores.iter().zip(is_outlier).filter(move |pair| *pair.1 == class).map(|pair| pair.0)
    };
    let wins = of(true)
        .cartesian_product(of(false))
        .map(|(a, b)| f64::from(a > b) + 0.5 * f64::from(a == b));
    wins.mean()
}
