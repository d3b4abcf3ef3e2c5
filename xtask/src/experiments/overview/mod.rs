//! Four of the methods at a glance. `docs/overview.svg` is a copy of this figure.

mod poster;

use std::f64::consts::TAU;

use anyhow::Result;
use dpp_core::{Kernel, Select};
use infomax::Ica;
use infomax::metrics::amari_distance;
use itertools::Itertools;
use nalgebra::DMatrix;
use nnsae::Nnsae;
use rand::{Rng, RngExt};
use spsd_complete::{Complete, Covariance};

use self::poster::{Column, Tile};
use crate::inputs::chain::Chain;
use crate::inputs::generate::gaussian;
use crate::inputs::images::Lines;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENTS: &[Experiment] = &[Experiment {
    name: "overview",
    summary: "Gives four small problems to four of the crates.",
    data: &[],
    run,
}];

const CLUSTERS: usize = 8;

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    let columns = [
        picks(&mut outcome, rng)?,
        signals(&mut outcome, rng)?,
        parts(&mut outcome, rng)?,
        covariance(&mut outcome, rng)?,
    ];
    outcome.drawing("Four problems, and Latentia's answers", poster::draw(&columns));
    Ok(outcome)
}

fn picks(outcome: &mut Outcome, rng: &mut impl Rng) -> Result<Column> {
    let points = (gaussian(240, 2, rng) * 0.03).map_with_location(|item, axis, noise| {
        let cluster = item % CLUSTERS;
        let (across, down) = ((cluster % 4) as f64, (cluster / 4) as f64);
        noise
            + [0.13 + 0.23 * across + 0.06 * down, 0.24 + 0.4 * down + 0.13 * (across % 2.0)][axis]
    });
    let place = |item: usize| (points[(item, 0)], points[(item, 1)]);
    let nearness = |(x, y): (f64, f64)| -f64::hypot(x - 0.36, y - 0.37);
    let scores = (0..points.nrows()).map(place).map(nearness).collect_vec();
    let kernel = Kernel::rbf(&points, 0.25)?;
    let pick = |diversity| Select::new(CLUSTERS).scores(&scores).diversity(diversity).run(&kernel);
    let (best, diverse) = (pick(0.0)?.indices, pick(0.9)?.indices);
    let covers = |who: &str, picks: &[usize]| {
        let clusters = picks.iter().map(|item| item % CLUSTERS).unique().count();
        Claim::at_least(format!("{who} spread out: clusters of 8"), clusters as f64, 6.0)
    };
    outcome.claim(covers("Diverse picks", &diverse));
    outcome.control(covers("The best scores", &best));
    let tile = |picks: &[usize]| {
        let all = (0..points.nrows()).map(place).collect_vec();
        Tile::scatter(&all, &picks.iter().copied().map(place).collect_vec())
    };
    Ok(Column {
        title: "Pick diverse items",
        before: ("the 8 best scores", tile(&best)),
        after: ("latentia select", tile(&diverse)),
    })
}

fn signals(outcome: &mut Outcome, rng: &mut impl Rng) -> Result<Column> {
    let sources = DMatrix::from_fn(4_000, 3, |time, source| {
        let phase = (time as f64 / [47.3, 71.9, 37.1][source]).fract();
        let beat = (-(18.0 * (phase - 0.5)).powi(2)).exp() * 3.0;
        [(TAU * phase).sin(), (phase - 0.5).signum(), beat][source]
    }) + gaussian(4_000, 3, rng) * 0.02;
    let mixing =
        DMatrix::<f64>::from_row_slice(3, 3, &[1.0, 0.6, 0.5, -0.8, 0.5, 0.7, 0.7, -0.6, 0.6]);
    let mixed = sources * mixing.transpose();
    let model = Ica::new().fit(&mixed)?.model;
    let distance = amari_distance(model.unmixing(), &mixing)?;
    outcome.claim(Claim::at_most("The signals are unmixed: Amari distance", distance, 0.03));
    let tile = |signals: &DMatrix<f64>| Tile::traces(&signals.rows(0, 220).into());
    Ok(Column {
        title: "Unmix signals",
        before: ("three sensors", tile(&mixed)),
        after: ("latentia ica", tile(&model.transform(&mixed)?.to_matrix())),
    })
}

fn parts(outcome: &mut Outcome, rng: &mut impl Rng) -> Result<Column> {
    let images = Lines::Bars.images(10_000, 1.0, rng);
    let model = Nnsae::new(24).seed(rng.random()).fit(&images)?.model;
    let (basis, used) = (model.basis(), model.used_units());
    let found = Lines::Bars.found_in(&basis) as f64;
    outcome.claim(Claim::at_least("Every bar is learned: bars", found, Lines::COUNT as f64));
    outcome.record("parts", 2, [used.len() as f64]);
    Ok(Column {
        title: "Learn parts",
        before: ("a stream of images", Tile::images((0..20).map(|image| images.row(image)))),
        after: ("latentia parts", Tile::images(used.iter().map(|&unit| basis.row(unit)))),
    })
}

fn covariance(outcome: &mut Outcome, rng: &mut impl Rng) -> Result<Column> {
    const CHAIN: Chain = Chain { blocks: 4, size: 9, overlap: 4 };
    let waves = DMatrix::from_fn(CHAIN.variables(), 2, |variable, axis| {
        (0.5 * variable as f64 + TAU / 4.0 * axis as f64).cos()
    });
    let factor = waves + gaussian(CHAIN.variables(), 2, rng) * 0.1;
    let truth = Covariance::new(factor, vec![0.0; CHAIN.variables()].into())?;
    let found = CHAIN.complete(Complete::new(), &CHAIN.exact(&truth))?;
    let error = CHAIN.error(&found, &truth);
    outcome.claim(Claim::at_most("The covariance is completed: relative error", error, 1e-9));
    let mut observed = truth.to_matrix()?;
    CHAIN.unseen().for_each(|(i, j)| observed[(i, j)] = f64::NAN);
    observed.fill_upper_triangle_with_lower_triangle();
    Ok(Column {
        title: "Complete a covariance",
        before: ("overlapping recordings", Tile::matrix(&observed)),
        after: ("latentia complete", Tile::matrix(&found.to_matrix()?)),
    })
}
