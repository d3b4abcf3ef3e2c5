//! Learning 100 parts of handwritten digits in f32, and encoding with them.

mod nmf;
mod online;

use anyhow::Result;

use crate::bench::{Bench, Job};
use crate::data::{Cache, MNIST};
use crate::inputs::generate;
use crate::inputs::images::{DIGIT_SIDE, Images, Split};
use crate::text::number::grouped;

pub(super) const JOBS: &[Job] = &[online::JOB, nmf::FIT, nmf::FIT_CLOSELY, nmf::ENCODE];

const UNITS: usize = 100;

/// The digits, in memory and as files. A huge size repeats them.
struct Digits {
    train: Images,
    test: Images,
    train_path: String,
    test_path: String,
}

impl Digits {
    fn load(bench: &Bench) -> Result<Self> {
        let all =
            Split::digits(&Cache::from_env().fetch(&MNIST)?, DIGIT_SIDE, &mut generate::rng(0))?;
        let [train, test] = [all.train, all.test].map(|set| {
            let rows = bench.scale(set.nrows() / 2, set.nrows());
            Images::from_fn(rows, set.ncols(), |row, pixel| set.row(row % set.nrows())[pixel])
        });
        let train_path = bench.write("train.npy", &train.to_matrix())?;
        let test_path = bench.write("test.npy", &test.to_matrix())?;
        Ok(Self { train, test, train_path, test_path })
    }
}

fn describe(images: &Images) -> String {
    format!("{} x {} f32 digits", grouped(images.nrows()), images.ncols())
}

fn bytes(images: &Images) -> u64 {
    size_of_val(images.as_slice()) as u64
}
