//! The smallest covering ellipse, and the design that is its dual.

use anyhow::{Context as _, Result};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;
use opt_design::{Approximate, Enclose};
use statrs::statistics::Statistics;

use super::{information, with_intercept};
use crate::experiments::series::counted;
use crate::inputs::generate::gaussian;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "design-ellipsoid",
    summary: "Covers 600 points along a curved band with the ellipse of least area. The points \
              that it rests on are the D-optimal design for a plane through them.",
    data: &[],
    run,
};

const POINTS: usize = 600;
/// An intercept and two slopes.
const PARAMETERS: f64 = 3.0;

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let normal = gaussian(POINTS, 2, rng);
    let points = DMatrix::from_fn(POINTS, 2, |row, column| {
        let (along, across) = (normal[(row, 0)], normal[(row, 1)]);
        [2.0 * along, along + 0.3 * along * along + 0.7 * across][column]
    });
    let place = |row: usize| (points[(row, 0)], points[(row, 1)]);
    let found = Enclose::new().run(&points)?;
    let levels: Vec<f64> =
        (0..POINTS).map(place).map(|(x, y)| found.ellipsoid.level(&[x, y])).try_collect()?;

    let model = with_intercept(&points);
    let by_exchange = Approximate::new().tolerance(1e-9).run(&model)?;
    let even = (0..POINTS).map(|row| (row, 1.0 / POINTS as f64)).collect_vec();
    let (optimal, uniform) = (variances(&model, &found.support)?, variances(&model, &even)?);

    let mut outcome = Outcome::default();
    let furthest = Statistics::max(&levels);
    outcome.claim(Claim::at_most("Every point is inside: greatest quadratic form", furthest, 1.0));
    let is_optimal = |who: &str, variances: &[f64]| {
        let sentence = format!("{who} are D-optimal: the greatest variance, over d, less 1");
        Claim::at_most(sentence, variances[0] / PARAMETERS - 1.0, 1e-6)
    };
    outcome.claim(is_optimal("The dual weights", &optimal));
    outcome.control(is_optimal("Equal weights", &uniform));
    // In the plane the least area is 2π times the root of the optimal determinant.
    let dual_log_area = std::f64::consts::TAU.ln() + by_exchange.quality.log_det / 2.0;
    outcome.claim(Claim::at_most(
        "The design that REX finds gives the same area: difference of logarithms",
        (found.ellipsoid.log_volume() - dual_log_area).abs(),
        1e-6,
    ));
    outcome.record("log area", 5, [found.ellipsoid.log_volume()]);
    outcome.record("radii", 3, found.ellipsoid.radii().to_vec());

    let (center, radii, axes) =
        (found.ellipsoid.center(), found.ellipsoid.radii(), found.ellipsoid.axes());
    let outline = (0..=180).map(|step| {
        let (sin, cos) = f64::from(2 * step).to_radians().sin_cos();
        let at =
            |i: usize| center[i] + radii[0] * cos * axes[(0, i)] + radii[1] * sin * axes[(1, i)];
        (at(0), at(1))
    });
    let cover = Panel::new("The ellipse rests on the design", "x", "y")
        .backdrop("", (0..POINTS).map(place))
        .line("least ellipse", outline)
        .points("D-optimal design", found.support.iter().map(|&(row, _)| place(row)));
    let ranked = |variances: Vec<f64>| counted(1, variances);
    let equivalence =
        Panel::new("No variance passes d", "points, by rank", "variance of the prediction")
            .line("D-optimal weights", ranked(optimal))
            .line("equal weights", ranked(uniform))
            .dashed("d = 3", [(1.0, PARAMETERS), (POINTS as f64, PARAMETERS)])
            .log_x()
            .log_y();
    outcome.figure(
        Figure::new("The least ellipse and its dual design").panel(cover).panel(equivalence),
    );
    Ok(outcome)
}

/// The variance of the prediction at each row, greatest first.
fn variances(model: &DMatrix<f64>, design: &[(usize, f64)]) -> Result<Vec<f64>> {
    let inverse = information(model, design).try_inverse().context("the design is singular")?;
    let variances = (model * inverse).component_mul(model).column_sum();
    Ok(variances.iter().copied().sorted_by(|a, b| b.total_cmp(a)).collect())
}
