//! Arnoldi's process, which shows what L does near one vector from a few sparse products.

use linalg_core::dense::{self, GeneralEigen};
use linalg_core::{Progress, RowMatrix, simd};

use super::Weights;
use crate::Error;
use crate::dictionary::{gaussian, normalize};

/// An orthonormal basis of span(v, Lv, L²v, ...), apart from some `known` directions, and L in it.
pub(crate) struct Krylov<'a> {
    weights: &'a Weights,
    known: &'a [&'a [f64]],
    basis: Vec<Vec<f64>>,
    /// Column j holds the coordinates of L times basis vector j.
    columns: Vec<Vec<f64>>,
}

impl<'a> Krylov<'a> {
    /// `known` is orthonormal.
    pub(crate) fn new(weights: &'a Weights, known: &'a [&'a [f64]], mut start: Vec<f64>) -> Self {
        simd::remove_span(&mut start, known);
        normalize(&mut start);
        Self { weights, known, basis: vec![start], columns: Vec::new() }
    }

    /// Grows to `size` vectors, or until L leads to nothing new.
    pub(crate) fn grow(&mut self, size: usize) {
        while self.len() < size && !self.is_closed() {
            let mut image = vec![0.0; self.weights.len()];
            self.weights.apply::<1>(&self.basis[self.len()], &mut image);
            let least = 1e-24 * simd::dot(&image, &image);
            let span: Vec<&[f64]> =
                self.known.iter().copied().chain(self.basis.iter().map(Vec::as_slice)).collect();
            let (mut column, square) = simd::remove_span(&mut image, &span);
            column.drain(..self.known.len());
            if square > least && span.len() < image.len() {
                column.push(square.sqrt());
                normalize(&mut image);
                self.basis.push(image);
            }
            self.columns.push(column);
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.columns.len()
    }

    fn is_closed(&self) -> bool {
        self.basis.len() == self.len()
    }

    /// L within the basis.
    pub(crate) fn projection(&self) -> RowMatrix {
        RowMatrix::from_fn(self.len(), self.len(), |row, column| {
            self.columns[column].get(row).copied().unwrap_or(0.0)
        })
    }

    /// The length of what L takes out of the basis from its last vector; it takes nothing from others.
    pub(crate) fn leak(&self) -> f64 {
        self.columns.last().and_then(|column| column.get(self.len())).copied().unwrap_or(0.0)
    }

    /// The vectors whose coordinates are the rows of `coordinates`.
    pub(crate) fn combine(&self, coordinates: &RowMatrix) -> RowMatrix {
        let mut basis = RowMatrix::zeros(self.len(), self.weights.len());
        (0..self.len()).for_each(|row| basis.row_mut(row).copy_from_slice(&self.basis[row]));
        dense::multiply(coordinates.view(), basis.view())
    }
}

/// The largest real part among L's eigenvalues apart from the `known` directions, and vectors that
/// span the modes, as far as they have been found, whose real part is above `threshold`.
pub(crate) fn rightmost_modes(
    weights: &Weights,
    known: &[&[f64]],
    threshold: f64,
    progress: Progress<'_>,
) -> Result<(f64, Vec<Vec<f64>>), Error> {
    if known.len() >= weights.len() {
        return Ok((f64::NEG_INFINITY, Vec::new()));
    }
    let mut krylov = Krylov::new(
        weights,
        known,
        gaussian(1, weights.len(), known.len() as u64).as_slice().to_vec(),
    );
    loop {
        progress.report("finding modes", krylov.len(), weights.len())?;
        krylov.grow(48.max(krylov.len() * 3 / 2));
        let GeneralEigen { values, vectors } = GeneralEigen::new(krylov.projection().view(), true)?;
        let (mut rightmost, mut wanted) = ((f64::NEG_INFINITY, false), Vec::new());
        let mut index = 0;
        while index < values.len() {
            let parts = index..values.len().min(index + 1 + usize::from(values[index].im != 0.0));
            let sum = |term: &dyn Fn(&[f64]) -> f64| {
                parts.clone().map(|part| term(vectors.row(part))).sum::<f64>()
            };
            let residual = krylov.leak()
                * (sum(&|part| part[part.len() - 1].powi(2)) / sum(&|part| simd::dot(part, part)))
                    .sqrt();
            // A mode that is to be cancelled must be exact; of any other, a few digits will do.
            let is_found = residual <= if values[index].re > threshold { 1e-13 } else { 1e-5 };
            if values[index].re > rightmost.0 {
                rightmost = (values[index].re, is_found);
            }
            wanted.extend(parts.clone().filter(|_| is_found && values[index].re > threshold));
            index = parts.end;
        }
        if let (value, true) = rightmost {
            let modes =
                krylov.combine(&RowMatrix::from_fn(wanted.len(), values.len(), |row, column| {
                    vectors[(wanted[row], column)]
                }));
            return Ok((value, (0..wanted.len()).map(|row| modes.row(row).to_vec()).collect()));
        } else if krylov.is_closed() {
            return Err(linalg_core::Error::NoConvergence.into());
        }
    }
}
