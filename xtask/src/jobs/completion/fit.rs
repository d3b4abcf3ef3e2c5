//! The default fit, against a batched EM in NumPy that runs until it is as likely.

use std::ops::Range;

use anyhow::{Result, ensure};
use itertools::Itertools;
use nalgebra::DMatrix;
use rand::Rng;
use serde::Deserialize;
use serde_json::json;
use spsd_complete::{Complete, Covariance};

use super::{Files, OVERLAP, RANK};
use crate::bench::{Bench, Goals, Job, Peer, Row, Size, time};
use crate::inputs::chain::{Chain, factor_model};
use crate::inputs::generate::{self, gaussian};
use crate::text::number::{grouped, significant};

pub(super) const JOB: Job = Job {
    name: "completion-fit",
    size: Size::Large,
    goals: Goals { library: Some(5.0), ..Goals::NONE },
    run,
};

const NUMPY: Peer = Peer { name: "NumPy EM", script: "numpy_em.py", settings: &["batched"] };
const SAMPLES: usize = 1_000;
/// Log-likelihoods of all the samples that differ by less count as equal.
const TOLERANCE: f64 = 1.0;
const MOST_ITERATIONS: usize = 5_000;

/// Where EM stopped.
#[derive(Deserialize)]
struct Stop {
    iterations: usize,
    /// Our log-likelihood less its own.
    shortfall: f64,
    /// What EM adds to our log-likelihood when it starts from our fit.
    gain_from_ours: f64,
}

fn run(bench: &Bench) -> Result<Row> {
    let chain = Chain { blocks: bench.scale(5, 50), size: 120, overlap: OVERLAP };
    let rng = &mut generate::rng(0);
    let truth = factor_model(chain.variables(), RANK, 1.0, rng)?;
    let observed = chain.spans().map(|span| sample_covariance(&truth, span, rng)).collect_vec();
    let files = Files::write(bench, chain, &observed)?;

    let library = time(|| Ok(chain.complete(Complete::new().rank(RANK), &observed)?))?;
    let fit = &library.answer;
    let command = files.command(bench, "factor-analysis", fit)?;
    let mut parameters = fit.factor().clone().insert_column(RANK, 0.0);
    parameters.set_column(RANK, fit.private_variances());
    let request = json!({
        "blocks": files.stacked,
        "overlap": chain.overlap,
        "samples": SAMPLES,
        "rival": bench.write("fit.npy", &parameters)?,
        "tolerance": TOLERANCE,
        "most_iterations": MOST_ITERATIONS,
    });
    let peer = bench.peer::<Stop>(&NUMPY, request)?;

    let Stop { iterations, shortfall, gain_from_ours } = peer.answer;
    // A poor fit would be a quick one to make, and an easy one to reach.
    ensure!(gain_from_ours <= TOLERANCE, "EM improves our log-likelihood by {gain_from_ours}");
    let iterations = grouped(iterations);
    let check = if shortfall <= TOLERANCE {
        format!("EM comes within {TOLERANCE} of our log-likelihood in {iterations} iterations")
    } else {
        format!(
            "EM stopped at its cap of {iterations} iterations, {} below our log-likelihood",
            significant(shortfall, 2)
        )
    };
    Ok(Row {
        job: format!("Default fit at rank {RANK}: {chain}, {} samples each", grouped(SAMPLES)),
        input_bytes: files.bytes()?,
        peer: Some(peer.cost()),
        library: library.cost(),
        command: Some(command),
        check,
    })
}

fn sample_covariance(truth: &Covariance, span: Range<usize>, rng: &mut impl Rng) -> DMatrix<f64> {
    let deviations = truth.private_variances().rows_range(span.clone()).map(f64::sqrt);
    let private = DMatrix::from_diagonal(&deviations) * gaussian(span.len(), SAMPLES, rng);
    let draws = truth.factor().rows_range(span) * gaussian(RANK, SAMPLES, rng) + private;
    &draws * draws.transpose() / SAMPLES as f64
}
