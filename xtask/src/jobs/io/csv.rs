//! Reading a numeric CSV file, against pandas.

use std::fs::{self, File};
use std::io::{BufWriter, Write};

use anyhow::{Result, ensure};
use itertools::Itertools;
use latentia_io::Reader;
use serde_json::json;

use crate::bench::{Bench, Goals, Job, Peer, Row, Size, time};
use crate::generate;
use crate::number::grouped;

pub(super) const JOB: Job = Job { name: "io-csv", size: Size::Large, goals: Goals::NONE, run };

const PANDAS: Peer = Peer { name: "pandas", script: "pandas_read.py", settings: &["c", "pyarrow"] };
const COLUMNS: usize = 20;

fn run(bench: &Bench) -> Result<Row> {
    let rows = bench.scale(10_000, 500_000);
    let path = bench.input("table.csv");
    let mut file = BufWriter::new(File::create(&path)?);
    writeln!(file, "{}", (0..COLUMNS).map(|column| format!("x{column}")).join(","))?;
    for row in generate::gaussian(rows, COLUMNS, &mut generate::rng(0)).row_iter() {
        writeln!(file, "{:.6}", row.iter().format(","))?;
    }
    file.flush()?;

    let peer = bench.peer::<Vec<f64>>(&PANDAS, json!({ "table": path }))?;
    let library = time(|| Ok(Reader::new().read(&path)?))?;
    // No command only reads, and picking one row adds the least to that.
    let command = bench.command::<Vec<usize>>(&["select", &path, "-k", "1"], "indices")?;

    let matrix = library.answer.to_matrix();
    ensure!(matrix.shape() == (rows, peer.answer.len()), "read a {:?} table", matrix.shape());
    for (column, theirs) in matrix.column_iter().zip(&peer.answer) {
        let ours = column.norm_squared();
        ensure!(
            (ours / theirs - 1.0).abs() < 1e-10,
            "a sum of squares is {ours}, against {theirs}"
        );
    }
    Ok(Row {
        job: format!("Read a CSV file of {} x {COLUMNS}", grouped(rows)),
        input_bytes: fs::metadata(&path)?.len(),
        peer: Some(peer.cost()),
        library: library.cost(),
        command: Some(command.cost()),
        check: "same sums of squares".into(),
    })
}
