//! Small generated inputs that suit several commands.

use itertools::Itertools;
use latentia_io::{Sample, WavFormat};
use linalg_core::nalgebra::DMatrix;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::Desk;

/// Numbers from 0 to 1.
pub(crate) fn uniform(rows: usize, columns: usize) -> DMatrix<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    DMatrix::from_fn(rows, columns, |_, _| rng.random())
}

/// Mixtures of three skewed sources, with values from 0 to 1.
pub(crate) fn points() -> DMatrix<f64> {
    let mixing = DMatrix::from_row_slice(3, 3, &[0.6, 0.1, 0.2, 0.2, 0.5, 0.1, 0.1, 0.2, 0.4]);
    uniform(60, 3).map(|value| value.powi(4)) * mixing
}

pub(crate) fn features() -> DMatrix<f64> {
    uniform(30, 3).add_scalar(-0.5)
}

#[cfg(target_os = "linux")]
pub(crate) fn flags() -> DMatrix<f64> {
    uniform(60, 4).map_with_location(|row, _, value| f64::from(row == 0 || value < 0.4))
}

pub(crate) fn square() -> DMatrix<f64> {
    uniform(6, 6)
}

/// Of rank two, plus private variances.
#[cfg(target_os = "linux")]
pub(crate) fn covariance() -> DMatrix<f64> {
    let factor = uniform(8, 2).add_scalar(-0.5);
    &factor * factor.transpose() + DMatrix::identity(8, 8) * 0.05
}

/// With the header `c0,c1` and so on.
pub(crate) fn csv(table: &DMatrix<f64>) -> String {
    let header = (0..table.ncols()).map(|column| format!("c{column}")).join(",");
    let rows = table.row_iter().map(|row| row.iter().map(|value| format!("{value:?}")).join(","));
    std::iter::once(header).chain(rows).map(|line| line + "\n").collect()
}

/// The start of a row-major array of `f64`, which may claim any size.
#[cfg(target_os = "linux")]
pub(crate) fn npy_header(rows: u64, columns: usize) -> Vec<u8> {
    let fields =
        format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({rows}, {columns}), }}");
    [&b"\x93NUMPY\x01\x00\x76\x00"[..], format!("{fields:117}\n").as_bytes()].concat()
}

impl Desk {
    /// Two seconds of two noises that come and go, at two microphones.
    pub(crate) fn write_voices(&self, name: &str, level: f64) {
        let voices = uniform(16_000, 2).map_with_location(|time, voice, noise| {
            level * (noise - 0.5) * (time as f64 / [700.0, 1100.0][voice]).sin().powi(4)
        });
        let mixture = voices * DMatrix::from_row_slice(2, 2, &[1.0, 0.5, 0.3, 0.6]);
        WavFormat { rate: 8000, sample: Sample::F32 }.write(self.path(name), &mixture).unwrap();
    }
}
