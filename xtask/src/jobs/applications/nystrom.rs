//! Against scikit-learn's `Nystroem`, whose landmarks are uniform, with the same kernel.

use std::fs;

use anyhow::{Context, Result, ensure};
use dpp_apps::{Nystrom, row_major};
use latentia_io::{Missing, Reader, Scale};
use linalg_core::median_distance;
use nalgebra::DMatrix;
use serde_json::json;

use crate::bench::{Bench, Goals, Job, Peer, Row, Size, duration, time};
use crate::data::{ABALONE, Cache, Dataset, HOUSING};
use crate::inputs::generate;
use crate::text::number::grouped;

pub(super) const SHELLS: Job = Job {
    name: "apps-nystrom-abalone",
    size: Size::Small,
    goals: Goals { library: Some(1.0), ..Goals::NONE },
    run: |bench| real(bench, "abalone", &ABALONE, "1-7"),
};

pub(super) const DISTRICTS: Job = Job {
    name: "apps-nystrom-housing",
    run: |bench| real(bench, "census districts", &HOUSING, "0-7"),
    ..SHELLS
};

pub(super) const MILLION: Job = Job {
    name: "apps-nystrom-million",
    size: Size::Large,
    // The factor is ten times the input, so this is 1.2 times the factor.
    goals: Goals { library: Some(2.0), memory: Some(12.0), ..Goals::NONE },
    run: |bench| {
        let points = generate::gaussian(20, bench.scale(10_000, 1_000_000), &mut generate::rng(0));
        measure(bench, "Gaussian points", &points, 200, 1)
    },
};

const SKLEARN: Peer =
    Peer { name: "scikit-learn", script: "sklearn_nystroem.py", settings: &["float64"] };

fn real(bench: &Bench, name: &str, dataset: &Dataset, columns: &str) -> Result<Row> {
    let reader = Reader::new().columns(columns).missing(Missing::Drop).scale(Scale::Standard);
    let points = reader.read(Cache::from_env().fetch(dataset)?)?.to_matrix();
    measure(bench, name, &points.transpose(), 100, 10)
}

/// `columns` has a point a column, so that each lies in one piece, as in a file. Errors are means
/// over `seeds`.
fn measure(
    bench: &Bench,
    name: &str,
    columns: &DMatrix<f64>,
    count: usize,
    seeds: u64,
) -> Result<Row> {
    let points = row_major(columns.as_slice(), columns.ncols(), columns.nrows())?;
    let (path, bandwidth) = (bench.write("points.npy", points)?, median_distance(points)?);
    let request = json!({ "points": path, "count": count, "bandwidth": bandwidth, "seeds": seeds });
    let peer = bench.peer::<f64>(&SKLEARN, request)?;

    let error = |count, seed| -> Result<f64> {
        Ok(Nystrom::new(count).bandwidth(bandwidth).seed(seed).approximate(points)?.trace_error)
    };
    let mean_error =
        |count| (0..seeds).map(|seed| Ok(error(count, seed)? / seeds as f64)).sum::<Result<f64>>();
    let library = time(|| error(count, 0))?;
    let ratio = mean_error(count)? / peer.answer;
    ensure!(ratio <= 1.0, "the trace error is {ratio} times the peer's");
    let fewer = (1..=10).rev().map(|tenths| count * tenths / 10);
    let enough =
        fewer.take_while(|&count| mean_error(count).is_ok_and(|mean| mean <= peer.answer)).last();
    let enough = enough.context("no count reaches the peer's error")?;
    let sooner = time(|| error(enough, 0))?;

    let (k, width, factor) = (count.to_string(), bandwidth.to_string(), bench.input("factor.npy"));
    let arguments = ["nystrom", &path, "-k", &k, "--bandwidth", &width, "-o", &factor];
    let command = bench.command::<Vec<usize>>(&arguments, "indices")?;
    ensure!(command.answer.len() == count, "the command chose {} landmarks", command.answer.len());
    Ok(Row {
        job: format!(
            "Nyström factor of {} {name} in {} dimensions, k = {count}",
            grouped(points.nrows()),
            points.ncols()
        ),
        input_bytes: fs::metadata(&path)?.len(),
        peer: Some(peer.cost()),
        library: library.cost(),
        command: Some(command.cost()),
        check: format!(
            "{ratio:.2} of the peer's trace error, which k = {enough} reaches in {}",
            duration(sooner.seconds)
        ),
    })
}
