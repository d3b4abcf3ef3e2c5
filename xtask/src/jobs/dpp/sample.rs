//! Exact draws, against DPPy.

use std::fs;

use anyhow::{Result, bail, ensure};
use dpp_core::{Dpp, Kernel, Sampling};
use itertools::Itertools;
use latentia_io::{Reader, Table, Values};
use nalgebra::DMatrix;
use rand::RngExt;
use rand_distr::LogNormal;
use serde_json::json;

use super::agreement::{Samples, ensure_one_law};
use crate::bench::{Bench, Goals, Job, Peer, Row, Size, time};
use crate::inputs::generate;
use crate::text::number::grouped;
use crate::truth::oracle;

pub(super) const DENSE: Job = Job {
    name: "dpp-sample-dense",
    size: Size::Large,
    goals: Goals { library: Some(4.0), command: Some(3.0), ..Goals::NONE },
    run: |bench| dense(bench, None),
};

pub(super) const DENSE_K: Job = Job {
    name: "dpp-sample-k-dense",
    size: Size::Large,
    goals: Goals::NONE,
    run: |bench| dense(bench, Some(100)),
};

pub(super) const FEATURES: Job = Job {
    name: "dpp-sample-features",
    size: Size::Large,
    goals: Goals { command: Some(1_000.0), ..Goals::NONE },
    run: features,
};

pub(super) const FUNCTION: Job =
    Job { name: "dpp-sample-function", size: Size::Large, goals: Goals::NONE, run: function };

/// DPPy's other modes for these kernels, `Chol` and `KuTa12`, are several times slower.
const DPPY_SPECTRAL: Peer =
    Peer { name: "DPPy", script: "dppy_sample.py", settings: &["GS", "GS_bis"] };
const DPPY_INTERMEDIATE: Peer = Peer { settings: &["vfx", "alpha"], ..DPPY_SPECTRAL };
const REFERENCE_DRAWS: usize = 100;

struct Case {
    description: String,
    matrix: DMatrix<f64>,
    similarity: Similarity,
    k: Option<usize>,
    draws: usize,
}

#[derive(Clone, Copy)]
enum Similarity {
    Precomputed,
    Linear,
    Rbf { bandwidth: f64 },
}

fn dense(bench: &Bench, k: Option<usize>) -> Result<Row> {
    // What grows tenfold is the number of entries.
    let items = bench.scale(500 * 500, 3_000 * 3_000).isqrt();
    let points = generate::gaussian(items, 5, &mut generate::rng(0));
    let law = k.map_or("DPP".into(), |k| format!("k-DPP (k = {k})"));
    let case = Case {
        description: format!("First {law} draw from a dense rbf kernel, n = {}", grouped(items)),
        matrix: oracle::rbf(&points, 1.0),
        similarity: Similarity::Precomputed,
        k,
        draws: 1,
    };
    compare(bench, &DPPY_SPECTRAL, &case)
}

fn features(bench: &Bench) -> Result<Row> {
    let (items, rng) = (bench.scale(10_000, 100_000), &mut generate::rng(0));
    // With rows of equal length, uniform picks would pass for draws.
    let (mut matrix, quality) = (generate::gaussian(items, 100, rng), LogNormal::new(0.0, 0.5)?);
    for mut row in matrix.row_iter_mut() {
        row *= rng.sample(quality) / (items as f64).sqrt();
    }
    let case = Case {
        description: format!(
            "1,000 k-DPP draws (k = 30) from {} x 100 features, with set-up; \
             the peer's time is extrapolated from its set-up and a few draws",
            grouped(items)
        ),
        matrix,
        similarity: Similarity::Linear,
        k: Some(30),
        draws: 1_000,
    };
    compare(bench, &DPPY_SPECTRAL, &case)
}

fn function(bench: &Bench) -> Result<Row> {
    let items = bench.scale(10_000, 100_000);
    let case = Case {
        description: format!(
            "First k-DPP draw (k = 15) from an rbf function of {} points",
            grouped(items)
        ),
        matrix: generate::gaussian(items, 2, &mut generate::rng(0)),
        // Narrow enough that the mean size exceeds k, without which DPPy's alpha refuses.
        similarity: Similarity::Rbf { bandwidth: 1.0 },
        k: Some(15),
        draws: 1,
    };
    compare(bench, &DPPY_INTERMEDIATE, &case)
}

fn compare(bench: &Bench, peer: &Peer, case: &Case) -> Result<Row> {
    let Case { k, draws, .. } = *case;
    let path = bench.write("table.npy", &case.matrix)?;
    let (similarity, bandwidth) = match case.similarity {
        Similarity::Precomputed => ("precomputed", None),
        Similarity::Linear => ("linear", None),
        Similarity::Rbf { bandwidth } => ("rbf", Some(bandwidth)),
    };
    let request = json!({ "table": path, "similarity": similarity, "bandwidth": bandwidth, "k": k, "draws": draws });
    let mut flags = vec![format!("--similarity={similarity}"), format!("--draws={draws}")];
    flags.extend(bandwidth.map(|bandwidth| format!("--bandwidth={bandwidth}")));
    flags.extend(k.map(|k| format!("-k{k}")));
    let arguments =
        ["sample", &path, "--seed=0"].into_iter().chain(flags.iter().map(String::as_str));

    let peer = bench.peer::<Samples>(peer, request)?;
    let table = Reader::new().read(&path)?;
    // Like the peer's, each run has fresh randomness, since a rejection sampler's time depends on it.
    let rng = &mut generate::rng(1);
    let library = time(|| case.draw(&table, draws, rng.random()))?;
    let command = bench.command::<Samples>(&arguments.collect_vec(), "samples")?;

    ensure!(library.answer.len() == draws && command.answer.len() == draws, "draws are missing");
    let check = ensure_one_law(
        &case.draw(&table, REFERENCE_DRAWS, rng.random())?,
        [("peer", &peer.answer), ("library", &library.answer), ("command", &command.answer)],
        case.matrix.nrows(),
        |set| oracle::log_det(case.minor(set)),
    )?;
    Ok(Row {
        job: case.description.clone(),
        input_bytes: fs::metadata(&path)?.len(),
        peer: Some(peer.cost()),
        library: library.cost(),
        command: Some(command.cost()),
        check,
    })
}

impl Case {
    /// Everything from the loaded table to the samples.
    fn draw(&self, table: &Table, draws: usize, seed: u64) -> Result<Samples> {
        let Values::F64(matrix) = table.values() else { bail!("the table is not f64") };
        let mut dpp = Dpp::new(match self.similarity {
            Similarity::Precomputed => Kernel::dense(matrix)?,
            Similarity::Linear => Kernel::linear(matrix)?,
            Similarity::Rbf { bandwidth } => Kernel::rbf(matrix, bandwidth)?,
        })?;
        if let Some(k) = self.k {
            dpp = dpp.with_size(k)?;
        }
        Ok(Sampling::new().draws(draws).seed(seed).run(&dpp)?)
    }

    /// The kernel's rows and columns for a set.
    fn minor(&self, set: &[usize]) -> DMatrix<f64> {
        let rows = self.matrix.select_rows(set);
        match self.similarity {
            Similarity::Precomputed => rows.select_columns(set),
            Similarity::Linear => &rows * rows.transpose(),
            Similarity::Rbf { bandwidth } => oracle::rbf(&rows, bandwidth),
        }
    }
}
