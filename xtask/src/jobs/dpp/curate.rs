//! Selecting far more rows than the rank from a table with duplicates. No peer does this.

use std::fs;

use anyhow::{Result, ensure};
use dpp_core::Select;
use itertools::Itertools;
use latentia_io::Reader;
use rand::seq::SliceRandom;

use super::cosine_kernel;
use crate::bench::{Bench, Goals, Job, Row, Size, time};
use crate::inputs::generate;
use crate::text::number::grouped;

pub(super) const JOB: Job = Job {
    name: "dpp-curate",
    size: Size::Huge,
    goals: Goals { seconds: Some(60.0), memory: Some(1.2), ..Goals::NONE },
    run,
};

const WIDTH: usize = 384;

fn run(bench: &Bench) -> Result<Row> {
    let rows = bench.scale(10_000, 100_000);
    let (distinct, k) = (rows - rows / 10, rows / 100);
    let rng = &mut generate::rng(0);
    let mut original_of = (0..rows).map(|row| row % distinct).collect_vec();
    original_of.shuffle(rng);
    let path = bench.write(
        "rows.npy",
        &generate::clustered(distinct, WIDTH, 1_000, rng).select_rows(&original_of),
    )?;

    let command =
        bench.command::<Vec<usize>>(&["select", &path, "-k", &k.to_string()], "indices")?;
    let table = Reader::new().read(&path)?;
    let library = time(|| Ok(Select::new(k).run(&cosine_kernel(&table)?)?.indices))?;

    ensure!(library.answer == command.answer, "the library and the command differ");
    let originals = library.answer.iter().map(|&pick| original_of[pick]).unique().count();
    ensure!(originals == k, "only {originals} of {k} picks are distinct");
    Ok(Row {
        job: format!(
            "Select {} of {} x {WIDTH} f32, a tenth of them duplicates",
            grouped(k),
            grouped(rows)
        ),
        input_bytes: fs::metadata(&path)?.len(),
        peer: None,
        library: library.cost(),
        command: Some(command.cost()),
        check: "no duplicate".into(),
    })
}
