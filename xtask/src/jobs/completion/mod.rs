//! Completing a covariance from a chain of blocks. No library does this, so the peers are NumPy.

mod fit;
pub(super) mod scaling;
mod stitch;

use std::fs;

use anyhow::{Result, ensure};
use itertools::Itertools;
use latentia_io::{Reader, write_matrix};
use nalgebra::DMatrix;
use spsd_complete::Covariance;

use crate::bench::{Bench, Job, Measured};
use crate::inputs::chain::Chain;

pub(super) const JOBS: &[Job] =
    &[stitch::MANY, stitch::WIDE, fit::JOB, scaling::PUBLISHED, scaling::DEFAULT];

const RANK: usize = 10;
const OVERLAP: usize = 2 * RANK;
/// The standard deviation of the noise on an entry.
const NOISE: f64 = 0.01;

/// The blocks on disk.
struct Files {
    /// For the peer: one array, with the blocks below each other.
    stacked: String,
    /// For the command, which matches variables by name: a CSV file a block.
    tables: Vec<String>,
}

impl Files {
    fn write(bench: &Bench, chain: Chain, observed: &[DMatrix<f64>]) -> Result<Self> {
        let rows = observed.iter().flat_map(DMatrix::row_iter).collect_vec();
        let stacked = bench.write("blocks.npy", &DMatrix::from_rows(&rows))?;
        let mut tables = Vec::new();
        for (span, block) in chain.spans().zip(observed) {
            let path = bench.input(&format!("from-{}.csv", span.start));
            let names = span.map(|variable| format!("x{variable}")).collect_vec();
            write_matrix(&path, block, Some(&names), None)?;
            tables.push(path);
        }
        Ok(Self { stacked, tables })
    }

    fn bytes(&self) -> Result<u64> {
        self.tables.iter().map(|path| Ok(fs::metadata(path)?.len())).sum()
    }

    /// Times the command, and fails unless it finds the `library`'s factor.
    fn command(&self, bench: &Bench, method: &str, library: &Covariance) -> Result<Measured> {
        let (rank, output) = (RANK.to_string(), bench.input("factor.csv"));
        let mut arguments =
            vec!["complete", "--method", method, "--rank", &rank, "--factor", &output];
        arguments.extend(self.tables.iter().map(String::as_str));
        let command = bench.command::<usize>(&arguments, "rank")?;

        // Rotating a factor changes nothing, so compare what it says of the first variable.
        let covariances = |factor: &DMatrix<f64>| factor * factor.row(0).transpose();
        let expected = covariances(library.factor());
        let found = covariances(&Reader::new().read(&output)?.to_matrix());
        ensure!(
            (found - &expected).norm() < 1e-3 * expected.norm(),
            "the library and the command differ"
        );
        Ok(command.cost())
    }
}
