//! Reading and writing a numeric CSV file, against pandas.

use std::fs::{self, File};
use std::io::{BufWriter, Write};

use anyhow::{Result, ensure};
use itertools::Itertools;
use latentia_io::{Reader, Table, write_matrix};
use serde_json::json;

use crate::bench::{Bench, Goals, Job, Peer, Row, Size, time};
use crate::inputs::generate;
use crate::text::number::grouped;

const GOALS: Goals = Goals { library: Some(2.0), ..Goals::NONE };
pub(super) const READ: Job = Job {
    name: "io-read",
    size: Size::Large,
    goals: GOALS,
    run: |bench| read(bench, "six decimals", |x| format!("{x:.6}")),
};
pub(super) const READ_LONG: Job = Job {
    name: "io-read-long",
    run: |bench| read(bench, "every digit", |x| format!("{x:?}")),
    ..READ
};
pub(super) const WRITE: Job = Job { name: "io-write", run: write, ..READ };

const READER: Peer = Peer { name: "pandas", script: "pandas_read.py", settings: &["c", "pyarrow"] };
const WRITER: Peer =
    Peer { name: "pandas", script: "pandas_write.py", settings: &["to_csv", "pyarrow"] };
const COLUMNS: usize = 20;

fn names() -> Vec<String> {
    (0..COLUMNS).map(|column| format!("x{column}")).collect()
}

fn read(bench: &Bench, digits: &str, cell: fn(&f64) -> String) -> Result<Row> {
    let rows = bench.scale(10_000, 500_000);
    let path = bench.input("table.csv");
    let mut file = BufWriter::new(File::create(&path)?);
    writeln!(file, "{}", names().join(","))?;
    for row in generate::gaussian(rows, COLUMNS, &mut generate::rng(0)).row_iter() {
        writeln!(file, "{}", row.iter().map(cell).format(","))?;
    }
    file.flush()?;

    let peer = bench.peer::<Vec<f64>>(&READER, json!({ "table": path }))?;
    let library = time(|| Ok(Reader::new().read(&path)?))?;
    // No command only reads, and picking one row adds the least to that.
    let command = bench.command::<Vec<usize>>(&["select", &path, "-k", "1"], "indices")?;
    check_squares(&library.answer, rows, &peer.answer)?;
    Ok(Row {
        job: format!("Read a CSV file of {} x {COLUMNS}, with {digits}", grouped(rows)),
        input_bytes: fs::metadata(&path)?.len(),
        peer: Some(peer.cost()),
        library: library.cost(),
        command: Some(command.cost()),
        check: "same sums of squares".into(),
    })
}

fn check_squares(table: &Table, rows: usize, sums: &[f64]) -> Result<()> {
    let matrix = table.to_matrix();
    ensure!(matrix.shape() == (rows, sums.len()), "read a {:?} table", matrix.shape());
    for (column, theirs) in matrix.column_iter().zip(sums) {
        let ours = column.norm_squared();
        ensure!(
            (ours / theirs - 1.0).abs() < 1e-10,
            "a sum of squares is {ours}, against {theirs}"
        );
    }
    Ok(())
}

fn write(bench: &Bench) -> Result<Row> {
    let rows = bench.scale(5_000, 100_000);
    let array =
        bench.write("table.npy", &generate::gaussian(rows, COLUMNS, &mut generate::rng(0)))?;
    let (table, names) = (Reader::new().read(&array)?, names());
    let [ours, theirs] = ["ours.csv", "theirs.csv"].map(|file| bench.input(file));

    let peer = bench.peer::<()>(&WRITER, json!({ "array": array, "output": theirs }))?;
    let library = time(|| Ok(write_matrix(&ours, table.values(), Some(&names), None)?))?;
    for path in [&ours, &theirs] {
        ensure!(Reader::new().read(path)?.to_matrix() == table.to_matrix(), "{path} differs");
    }
    Ok(Row {
        job: format!("Write a CSV file of {} x {COLUMNS}, with every digit", grouped(rows)),
        input_bytes: fs::metadata(&array)?.len(),
        peer: Some(peer.cost()),
        library: library.cost(),
        command: None,
        check: "both files read back exactly".into(),
    })
}
