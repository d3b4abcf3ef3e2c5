//! Swap steps of a k-DPP's Markov chain, against DPPy.

use std::fs;

use anyhow::Result;
use dpp_core::{Dpp, Kernel, Sampling};
use dpp_power::{Chain, PowerDpp};
use serde_json::json;

use super::agreement::{Samples, ensure_one_law};
use crate::bench::{Bench, Goals, Job, Peer, Row, Size, time};
use crate::inputs::generate;
use crate::text::number::grouped;
use crate::truth::oracle;

pub(super) const JOB: Job = Job {
    name: "power-swap",
    size: Size::Large,
    goals: Goals { library: Some(20.0), ..Goals::NONE },
    run,
};

const DPPY: Peer = Peer { name: "DPPy", script: "dppy_swap.py", settings: &["E"] };
const SIZE: usize = 50;
const STEPS: usize = 20_000;
/// Steps between the sets that are kept for the check.
const GAP: usize = 2_000;

fn run(bench: &Bench) -> Result<Row> {
    let items = bench.scale(500 * 500, 2_000 * 2_000).isqrt();
    let matrix = oracle::rbf(&generate::gaussian(items, 5, &mut generate::rng(0)), 2.0);
    let path = bench.write("kernel.npy", &matrix)?;
    let start: Vec<usize> = (0..SIZE).collect();
    let request = json!({ "table": path, "start": start, "steps": STEPS, "gap": GAP });
    let peer = bench.peer::<Samples>(&DPPY, request)?;

    let kernel = Kernel::dense(&matrix)?;
    let dpp = PowerDpp::new(kernel.clone(), 1.0)?.with_size(SIZE)?;
    let library = time(|| {
        let mut chain = Chain::from_set(&dpp, &start, 0)?;
        let next = |_| Ok(chain.metropolis(GAP).map(|_| chain.members().to_vec())?);
        (0..STEPS / GAP).map(next).collect::<Result<Samples>>()
    })?;

    let check = ensure_one_law(
        &Sampling::new().draws(100).seed(0).run(&Dpp::new(kernel)?.with_size(SIZE)?)?,
        [("peer", &peer.answer), ("library", &library.answer)],
        items,
        |set| oracle::log_det(matrix.select_columns(set).select_rows(set)),
    )?;
    Ok(Row {
        job: format!(
            "{} swap steps (k = {SIZE}) on a dense rbf kernel, n = {}, without the kernel's \
             check; the peer idles on half of its steps",
            grouped(STEPS),
            grouped(items)
        ),
        input_bytes: fs::metadata(&path)?.len(),
        peer: Some(peer.cost()),
        library: library.cost(),
        command: None,
        check,
    })
}
