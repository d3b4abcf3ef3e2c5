//! The published algorithm, against NumPy with one `eigh` a block.

use anyhow::{Result, ensure};
use nalgebra::{DMatrix, DVector};
use serde_json::json;
use spsd_complete::Covariance;

use super::{Files, NOISE, OVERLAP, RANK};
use crate::bench::{Bench, Goals, Job, Peer, Row, Size, time};
use crate::inputs::chain::{Chain, factor_model, published};
use crate::inputs::generate;

pub(super) const MANY: Job = Job {
    name: "completion-stitch-many",
    size: Size::Large,
    goals: Goals { library: Some(5.0), ..Goals::NONE },
    run: |bench| run(bench, Chain { blocks: bench.scale(20, 200), size: 120, overlap: OVERLAP }),
};

pub(super) const WIDE: Job = Job {
    name: "completion-stitch-wide",
    size: Size::Large,
    goals: Goals { library: Some(10.0), ..Goals::NONE },
    run: |bench| run(bench, Chain { blocks: bench.scale(2, 20), size: 520, overlap: OVERLAP }),
};

const NUMPY: Peer =
    Peer { name: "NumPy", script: "numpy_stitch.py", settings: &["batched", "looped"] };

fn run(bench: &Bench, chain: Chain) -> Result<Row> {
    let rng = &mut generate::rng(0);
    let truth = factor_model(chain.variables(), RANK, 0.0, rng)?;
    let observed = chain.noisy(&truth, NOISE, rng);
    let files = Files::write(bench, chain, &observed)?;

    let request = json!({ "blocks": files.stacked, "overlap": chain.overlap, "rank": RANK });
    let peer = bench.peer::<Vec<f64>>(&NUMPY, request)?;
    let library = time(|| Ok(chain.complete(published().rank(RANK), &observed)?))?;
    let command = files.command(bench, "stitch", &library.answer)?;

    let factor = DMatrix::from_row_slice(chain.variables(), RANK, &peer.answer);
    let peer_fit = Covariance::new(factor, DVector::zeros(chain.variables()))?;
    let [ours, theirs] = [&library.answer, &peer_fit].map(|fit| chain.error(fit, &truth));
    ensure!(ours <= 1.01 * theirs, "the error is {ours}, against {theirs}");
    Ok(Row {
        job: format!("Published algorithm at rank {RANK}: {chain}"),
        input_bytes: files.bytes()?,
        peer: Some(peer.cost()),
        library: library.cost(),
        command: Some(command),
        check: format!("error on unseen entries {ours:.5}, peer's {theirs:.5}"),
    })
}
