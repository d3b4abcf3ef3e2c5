//! The minimum-volume ellipsoid: against cvxpy on few points, and alone on many.

use std::fs;

use anyhow::{Result, ensure};
use nalgebra::{DMatrix, DVector};
use opt_design::{Enclose, row_major};
use rand::RngExt;
use rand_distr::StandardNormal;
use serde_json::json;

use crate::bench::{Bench, Goals, Job, Peer, Row, Size, time};
use crate::inputs::generate;
use crate::text::number::grouped;

pub(super) const CONVEX_5: Job =
    convex("design-ellipsoid-cvxpy-5", |bench| against_cvxpy(bench, 5));
pub(super) const CONVEX_20: Job =
    convex("design-ellipsoid-cvxpy-20", |bench| against_cvxpy(bench, 20));
pub(super) const GAUSSIAN: Job =
    large("design-ellipsoid-gaussian", |bench| alone(bench, Cloud::Gaussian));
pub(super) const UNIFORM: Job =
    large("design-ellipsoid-uniform", |bench| alone(bench, Cloud::Uniform));
pub(super) const HEAVY: Job = large("design-ellipsoid-cauchy", |bench| alone(bench, Cloud::Cauchy));
pub(super) const SPHERE: Job =
    large("design-ellipsoid-sphere", |bench| alone(bench, Cloud::Sphere));
pub(super) const SHELL: Job = large("design-ellipsoid-shell", |bench| alone(bench, Cloud::Shell));

const CVXPY: Peer =
    Peer { name: "cvxpy", script: "cvxpy_ellipsoid.py", settings: &["CLARABEL", "SCS"] };

const fn convex(name: &'static str, run: fn(&Bench) -> Result<Row>) -> Job {
    Job { name, size: Size::Small, goals: Goals { library: Some(100.0), ..Goals::NONE }, run }
}

const fn large(name: &'static str, run: fn(&Bench) -> Result<Row>) -> Job {
    Job { name, size: Size::Large, goals: Goals { seconds: Some(5.0), ..Goals::NONE }, run }
}

#[derive(Clone, Copy)]
enum Cloud {
    Gaussian,
    Uniform,
    Cauchy,
    Sphere,
    /// The hardest: every point is nearly on the surface, and few are on it.
    Shell,
}

impl Cloud {
    fn name(self) -> &'static str {
        match self {
            Self::Gaussian => "Gaussian points",
            Self::Uniform => "points of a cube",
            Self::Cauchy => "Cauchy points",
            Self::Sphere => "points on a sphere",
            Self::Shell => "points within 0.1% of a sphere",
        }
    }

    /// A point a column, so that each lies in one piece, as in a file.
    fn draw(self, count: usize, dimension: usize) -> DMatrix<f64> {
        let rng = &mut generate::rng(0);
        let mut points = generate::gaussian(dimension, count, rng);
        for mut point in points.column_iter_mut() {
            match self {
                Self::Gaussian => {}
                Self::Uniform => point.apply(|x| *x = rng.random()),
                Self::Cauchy => point /= rng.sample::<f64, _>(StandardNormal),
                Self::Sphere => point /= point.norm(),
                Self::Shell => point *= rng.random_range(1.0..1.001) / point.norm(),
            }
        }
        points
    }
}

fn against_cvxpy(bench: &Bench, dimension: usize) -> Result<Row> {
    let (mut row, path, log_det) =
        measure(bench, Cloud::Gaussian, bench.scale(1_000, 10_000), dimension)?;
    let peer = bench.peer::<f64>(&CVXPY, json!({ "points": path }))?;
    let excess = (log_det - peer.answer) / 2.0;
    ensure!(excess >= -Enclose::DEFAULT_TOLERANCE, "the peer's log volume is lower by {}", -excess);
    row.check += &format!("; the peer's log volume less ours is {excess:.0e}");
    Ok(Row { peer: Some(peer.cost()), ..row })
}

fn alone(bench: &Bench, cloud: Cloud) -> Result<Row> {
    Ok(measure(bench, cloud, bench.scale(10_000, 1_000_000), 20)?.0)
}

/// Our side of the row, the input's path, and the log determinant of the printed shape.
fn measure(
    bench: &Bench,
    cloud: Cloud,
    count: usize,
    dimension: usize,
) -> Result<(Row, String, f64)> {
    let columns = cloud.draw(count, dimension);
    let points = row_major(columns.as_slice(), count, dimension)?;
    let path = bench.write("points.npy", points)?;
    let library = time(|| Ok(Enclose::new().run(points)?))?;
    let command = bench.command::<Vec<Vec<f64>>>(&["ellipsoid", &path], "shape")?;

    let shape = DMatrix::from_fn(dimension, dimension, |i, j| command.answer[i][j]);
    let center = DVector::from_column_slice(library.answer.ellipsoid.center());
    let outside =
        columns.column_iter().map(|point| point - &center).filter(|x| x.dot(&(&shape * x)) > 1.0);
    let (outside, gap) = (outside.count(), library.answer.gap);
    ensure!(outside == 0 && gap <= 1e-6, "{outside} points are outside, and the gap is {gap:e}");
    let row = Row {
        job: format!("Cover {} {} in {dimension} dimensions", grouped(count), cloud.name()),
        input_bytes: fs::metadata(&path)?.len(),
        peer: None,
        library: library.cost(),
        command: Some(command.cost()),
        check: format!("all inside; gap {gap:.0e}"),
    };
    Ok((row, path, shape.determinant().ln()))
}
