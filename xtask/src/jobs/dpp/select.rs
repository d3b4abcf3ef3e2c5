//! Greedy selection from embeddings, against pyversity.

use std::fs;

use anyhow::{Result, ensure};
use dpp_core::Select;
use itertools::Itertools;
use latentia_io::Reader;
use nalgebra::DMatrix;
use serde_json::json;

use super::cosine_kernel;
use crate::bench::{Bench, Goals, Job, Peer, Row, Size, time};
use crate::data::Cache;
use crate::inputs::generate;
use crate::text::number::grouped;
use crate::truth::oracle::unit_rows;

pub(super) const RERANK: Job = Job {
    name: "dpp-rerank",
    size: Size::Small,
    goals: Goals { library: Some(10.0), ..Goals::NONE },
    run: rerank,
};

pub(super) const SCORED: Job = Job {
    name: "dpp-select-scored",
    size: Size::Large,
    goals: Goals { library: Some(30.0), command: Some(8.0), ..Goals::NONE },
    run: |bench| {
        let (rows, scores) = with_query(generated(bench.scale(10_000, 100_000) + 1, WIDTH));
        compare(bench, "clustered embeddings, with scores", &rows, Some(&scores), 100)
    },
};

pub(super) const UNSCORED: Job = Job {
    name: "dpp-select-unscored",
    size: Size::Large,
    goals: Goals { library: Some(5.0), command: Some(3.0), ..Goals::NONE },
    run: |bench| {
        let rows = generated(bench.scale(10_000, 100_000), WIDTH);
        compare(bench, "clustered embeddings, without scores", &rows, None, 100)
    },
};

pub(super) const NARROW: Job = Job {
    name: "dpp-select-narrow",
    size: Size::Large,
    goals: Goals::NONE,
    run: |bench| {
        let rows = generated(bench.scale(10_000, 100_000), 8);
        compare(bench, "rows, without scores", &rows, None, 100)
    },
};

const PYVERSITY: Peer =
    Peer { name: "pyversity", script: "pyversity_select.py", settings: &["dpp"] };
const WIDTH: usize = 384;
/// Sentence embeddings of the Banking77 queries. They have no public address, so are optional.
const REAL_EMBEDDINGS: &str = "banking77_minilm.npy";
/// How far rounding in f32 can put a pick's gain below the best.
const ROUNDING: f64 = 1e-4;

fn rerank(bench: &Bench) -> Result<Row> {
    let count = bench.scale(1_000, 10_000) + 1;
    let path = Cache::from_env().folder.join(REAL_EMBEDDINGS);
    let real = path.exists().then(|| Reader::new().read(&path)).transpose()?;
    let (source, rows) = match real.map(|table| table.to_matrix()) {
        Some(real) if real.nrows() >= count => {
            ("Banking77", real.rows(0, count).into_owned().cast())
        }
        _ => ("generated", generated(count, WIDTH)),
    };
    let (rows, scores) = with_query(rows);
    compare(bench, &format!("{source} embeddings, to rerank for a query"), &rows, Some(&scores), 20)
}

fn generated(rows: usize, columns: usize) -> DMatrix<f32> {
    generate::clustered(rows, columns, 200, &mut generate::rng(0))
}

/// Takes the last row as a query, and scores the others by their cosine to it.
fn with_query(rows: DMatrix<f32>) -> (DMatrix<f32>, DMatrix<f64>) {
    let last = rows.nrows() - 1;
    let query = rows.row(last).normalize().transpose();
    let rows = rows.remove_row(last);
    let lengths = rows.map(|entry| entry * entry).column_sum().map(f32::sqrt);
    let scores = (&rows * query).component_div(&lengths);
    (rows, DMatrix::from_column_slice(last, 1, scores.as_slice()).cast())
}

fn compare(
    bench: &Bench,
    what: &str,
    rows: &DMatrix<f32>,
    scores: Option<&DMatrix<f64>>,
    k: usize,
) -> Result<Row> {
    let table_path = bench.write("rows.npy", rows)?;
    let scores_path = scores.map(|scores| bench.write("scores.npy", scores)).transpose()?;
    let (mut select, k_text) = (Select::new(k), k.to_string());
    let mut arguments = vec!["select", &table_path, "-k", &k_text];
    if let Some((scores, path)) = scores.zip(scores_path.as_deref()) {
        select = select.scores(scores.as_slice());
        arguments.extend(["--scores", path]);
    }

    let request = json!({ "table": table_path, "scores": scores_path, "k": k });
    let peer = bench.peer::<Vec<usize>>(&PYVERSITY, request)?;
    let table = Reader::new().read(&table_path)?;
    let library = time(|| Ok(select.run(&cosine_kernel(&table)?)?.indices))?;
    let command = bench.command::<Vec<usize>>(&arguments, "indices")?;

    let picks = &library.answer;
    ensure!(*picks == command.answer, "the library and the command differ");
    ensure!(picks.iter().unique().count() == k, "the picks are not {k} distinct rows");
    // Past the rank every determinant is zero, and the peer picks on rounding errors.
    let compared = k.min(rows.ncols());
    let [ours, theirs] =
        [picks, &peer.answer].map(|picks| shortfall(rows, scores, &picks[..compared]));
    ensure!(ours <= ROUNDING, "a pick is {ours:e} short of the best gain");

    Ok(Row {
        job: format!("Select {k} of {} x {} f32 {what}", grouped(rows.nrows()), rows.ncols()),
        input_bytes: fs::metadata(&table_path)?.len(),
        peer: Some(peer.cost()),
        library: library.cost(),
        command: Some(command.cost()),
        check: if *picks == peer.answer {
            "same picks".into()
        } else {
            format!(
                "first {compared} picks within {ours:.0e} of the best gain, peer's within {theirs:.0e}"
            )
        },
    })
}

/// The most by which a pick's gain falls short of the best at its step. Two greedy runs part at
/// the first near-tie, so each is held to the rule and not to the other.
fn shortfall(rows: &DMatrix<f32>, scores: Option<&DMatrix<f64>>, picks: &[usize]) -> f64 {
    let rows = unit_rows(rows.clone().cast());
    let coordinates = &rows * rows.select_rows(picks).transpose().qr().q();
    let relevance = scores.map_or_else(
        || DMatrix::zeros(rows.nrows(), 1),
        |scores| scores / scores.variance().sqrt(),
    );
    let (mut residuals, mut worst) = (vec![1.0f64; rows.nrows()], 0.0);
    for (step, &pick) in picks.iter().enumerate() {
        let gain = |item: usize| relevance[item] + residuals[item].ln();
        worst = (0..rows.nrows()).map(|item| gain(item) - gain(pick)).fold(worst, f64::max);
        residuals
            .iter_mut()
            .zip(&coordinates.column(step))
            .for_each(|(residual, coordinate)| *residual -= coordinate * coordinate);
    }
    worst
}
