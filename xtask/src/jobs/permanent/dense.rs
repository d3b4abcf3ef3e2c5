//! Dense permanents, against thewalrus, qc-permanent and exqalibur.

use std::fs;
use std::hint::black_box;

use anyhow::{Result, ensure};
use itertools::Itertools;
use nalgebra::{Complex, DMatrix};
use serde_json::json;
use stable_poly::permanent::{Exact, Matrix};

use crate::bench::{Bench, Goals, Job, Peer, Row, Size, time};
use crate::inputs::generate;

pub(super) const REAL: Job = Job {
    name: "permanent-real",
    size: Size::Large,
    goals: Goals { command: Some(15.0), ..Goals::NONE },
    run: |bench| run(bench, "real", scaled(bench), |x, _| x.into()),
};
pub(super) const COMPLEX: Job = Job {
    name: "permanent-complex",
    size: Size::Large,
    goals: Goals { command: Some(8.0), ..Goals::NONE },
    run: |bench| run(bench, "complex", scaled(bench), Complex::new),
};
/// The peers' integers overflow at these orders, so they work in floats.
pub(super) const INTEGER: Job = Job {
    name: "permanent-integer",
    size: Size::Large,
    goals: Goals::NONE,
    run: |bench| run(bench, "0/1", scaled(bench), |x, _| f64::from(x > -0.5).into()),
};

/// Here the fixed cost of a call counts.
pub(super) const TINY: Job = Job {
    name: "permanent-tiny",
    size: Size::Small,
    goals: Goals::NONE,
    run: |bench| run(bench, "real", 8, |x, _| x.into()),
};

const PEERS: Peer = Peer {
    name: "fastest:",
    script: "dense_permanent.py",
    settings: &[
        "thewalrus bbfg",
        "qc-permanent glynn",
        "qc-permanent opt",
        "exqalibur glynn",
        "exqalibur ryser",
    ],
};

/// The work doubles with each order, so that is what scales.
fn scaled(bench: &Bench) -> usize {
    bench.scale(1 << 14, 1 << 28).ilog2() as usize
}

fn run(
    bench: &Bench,
    kind: &str,
    order: usize,
    entry: fn(f64, f64) -> Complex<f64>,
) -> Result<Row> {
    let rng = &mut generate::rng(0);
    let [x, y] = [(); 2].map(|()| generate::gaussian(order, order, rng));
    let entries: DMatrix<_> = x.zip_map(&y, entry);
    let cell = |z: &Complex<f64>| match z.im {
        0.0 => z.re.to_string(),
        im => format!("{}{im:+}j", z.re),
    };
    let text = entries.row_iter().map(|row| row.iter().map(cell).join(",")).join("\n");
    let path = bench.input("matrix.csv");
    fs::write(&path, &text)?;

    let calls = if order < 20 { 100 } else { 1 };
    let peer = bench.peer::<[f64; 2]>(&PEERS, json!({ "table": path, "calls": calls }))?;
    let (re, im) = (entries.map(|z| z.re), entries.map(|z| z.im));
    let is_real = im.iter().all(|&part| part == 0.0);
    let call =
        || Exact::new().run(&if is_real { Matrix::real(&re) } else { Matrix::complex(&re, &im) }?);
    let mut library = time(|| Ok((1..calls).try_fold(call()?, |_, _| black_box(call()))?))?;
    library.seconds /= f64::from(calls);
    let command = bench.command::<String>(&["permanent", &path], "value")?;

    ensure!(command.answer == library.answer.to_string(), "the command gave {}", command.answer);
    let ours = library.answer.to_complex();
    let theirs = Complex::new(peer.answer[0], peer.answer[1]);
    let gap = (ours - theirs).l1_norm() / ours.l1_norm();
    // Ryser's formula in floats keeps few digits, so a more precise run of ours is the judge.
    let precise = Exact::new().tolerance(1e-15).run(&Matrix::complex(&re, &im)?)?.to_complex();
    let [error, their_error] = [ours, theirs].map(|z| (z - precise).l1_norm() / precise.l1_norm());
    ensure!(gap < 1e-3 && error <= their_error.max(1e-12), "{ours} against {theirs}");
    Ok(Row {
        job: format!("Permanent of a dense {kind} matrix of order {order}"),
        input_bytes: text.len() as u64,
        peer: Some(peer.cost()),
        library: library.cost(),
        command: Some(command.cost()),
        check: format!("relative error {error:.0e}, against the peer's {their_error:.0e}"),
    })
}
