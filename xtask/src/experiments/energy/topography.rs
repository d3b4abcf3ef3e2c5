//! Topographic ICA of photographs: filters that are active together become neighbours.

use std::f64::consts::PI;

use anyhow::Result;
use energy_learn::{Dca, Groups, Weighing};
use itertools::{Itertools, iproduct};
use latentia_io::plot::{Figure, Panel};
use nalgebra::{DMatrix, Vector2};
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use statrs::statistics::Statistics;

use crate::data::{CAMERA, GRASS, GRAVEL};
use crate::inputs::images::read_grey;
use crate::repro::{Claim, Context, Experiment, Outcome};
use crate::truth::oracle::correlations;

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "dca-real",
    summary: "Learns 64 components of 20,000 patches of 12 x 12 pixels in three photographs, on a \
              torus where each 3 x 3 square is a group, all of one weight.",
    data: &[CAMERA, GRASS, GRAVEL],
    run,
};

const SIDE: usize = 12;
const GRID: usize = 8;
const UNITS: usize = GRID * GRID;

/// A patch a row, less its mean brightness.
fn patches(photos: &[DMatrix<f64>], count: usize, rng: &mut impl Rng) -> DMatrix<f64> {
    let mut patches = DMatrix::zeros(count, SIDE * SIDE);
    for (mut row, photo) in patches.row_iter_mut().zip(photos.iter().cycle()) {
        let [top, left] =
            [photo.nrows(), photo.ncols()].map(|len| rng.random_range(0..=len - SIDE));
        let patch = photo.view((top, left), (SIDE, SIDE)).transpose();
        row.copy_from_slice(patch.add_scalar(-patch.sum() / patch.len() as f64).as_slice());
    }
    patches
}

/// A unit vector at twice the angle along which a feature changes most.
fn orientation(feature: &[f64]) -> Vector2<f64> {
    let doubled = |(row, column): (usize, usize)| {
        let [a, b, c, d] = [0, 1, SIDE, SIDE + 1].map(|step| feature[row * SIDE + column + step]);
        let (across, down) = (b - a + d - c, c - a + d - b);
        Vector2::new(across * across - down * down, 2.0 * across * down)
    };
    iproduct!(0..SIDE - 1, 0..SIDE - 1).map(doubled).sum::<Vector2<f64>>().normalize()
}

/// The steps between two places on the torus.
fn distance(first: usize, second: usize) -> usize {
    let around = |a: usize, b: usize| a.abs_diff(b).min(GRID - a.abs_diff(b));
    around(first / GRID, second / GRID) + around(first % GRID, second % GRID)
}

/// The mean likeness of the components that `order` puts this far apart.
fn at_distance(likeness: &DMatrix<f64>, order: &[usize], steps: usize) -> f64 {
    let pairs = iproduct!(0..UNITS, 0..UNITS).filter(|&(i, j)| distance(i, j) == steps);
    pairs.map(|(i, j)| likeness[(order[i], order[j])]).mean()
}

fn run(Context { rng, files }: &mut Context) -> Result<Outcome> {
    let photos: Vec<_> = files.iter().map(|path| read_grey(path)).try_collect()?;
    let dca = Dca::new(Groups::torus(GRID, GRID, 3)?).weighing(Weighing::Fixed).seed(rng.random());
    let model = dca.fit(&patches(&photos, 20_000, rng))?.model;

    let sizes = model.transform(&patches(&photos, 10_000, rng))?.to_matrix().abs();
    let together = correlations(sizes);
    let angles = model.mixing().as_slice().chunks(SIDE * SIDE).map(orientation).collect_vec();
    let aligned = DMatrix::from_fn(UNITS, UNITS, |i, j| angles[i].angle(&angles[j]) * 90.0 / PI);
    let learned = (0..UNITS).collect_vec();
    let mut shuffled = learned.clone();
    shuffled.shuffle(rng);

    let mut outcome = Outcome::default();
    let claims = |who: &str, order: &[usize]| {
        let excess = at_distance(&together, order, 1) - at_distance(&together, order, GRID);
        let active = format!("{who}, neighbours' sizes correlate more than the farthest pairs'");
        let turned = format!("{who}, neighbours share an orientation: mean degrees between them");
        [
            Claim::at_least(format!("{active}, on fresh patches: difference"), excess, 0.08),
            Claim::at_most(turned, at_distance(&aligned, order, 1), 30.0),
        ]
    };
    claims("On the map", &learned).into_iter().for_each(|claim| outcome.claim(claim));
    claims("Once shuffled", &shuffled).into_iter().for_each(|claim| outcome.control(claim));
    // Rounding can lead the search to another map, so only what all maps share is recorded.
    outcome.record("mean correlation of sizes", 1, [together.sum() / together.len() as f64]);

    let features = Panel::images("", &model.mixing().transpose(), (SIDE, SIDE)).scale_each();
    outcome.figure(Figure::new("Features on the torus").panel(features));
    let profile = |title, axis, likeness: &DMatrix<f64>| {
        let curve = |order: &[usize]| {
            (1..=GRID)
                .map(|steps| (steps as f64, at_distance(likeness, order, steps)))
                .collect_vec()
        };
        Panel::new(title, "steps apart on the torus", axis)
            .line("learned map", curve(&learned))
            .dashed("shuffled", curve(&shuffled))
    };
    outcome.figure(
        Figure::new("Neighbours on the map are alike")
            .panel(profile("Activity", "correlation of sizes", &together))
            .panel(profile("Orientation", "mean difference (degrees)", &aligned)),
    );
    Ok(outcome)
}
