//! Bishop and Yu's algorithm: factor each block, and turn each factor to agree with those before it.

mod leading;

pub(crate) use leading::Leading;
use linalg_core::dense::{self, SymmetricEigen};
use linalg_core::{Progress, RowMatrix, simd};

use crate::covariance::Model;
use crate::layout::{Grip, find_order};
use crate::scaled::Scaled;
use crate::{Error, Layout, Order};

/// The residual to which eigenvectors are found, relative to the largest eigenvalue.
const ACCURACY: f64 = 1e-12;
/// An eigenvalue below this share of the largest is rounding.
const NEGLIGIBLE: f64 = 1e-13;

/// The published algorithm.
pub(crate) fn published(
    blocks: &Scaled<'_>,
    rank: usize,
    progress: Progress<'_>,
) -> Result<(Model, Order), Error> {
    let pieces = blocks.map_blocks("decomposing", 8, progress, |_, block| {
        Ok(Piece::new(Leading::of(&block, rank, ACCURACY)?, rank))
    })?;
    let pieces = pieces.into_iter().collect::<Result<Vec<_>, Error>>()?;
    let (loadings, order) = join(blocks.layout, &pieces, rank, f64::INFINITY)?;
    Ok((Model::without_private(loadings), order))
}

/// A block's own factor.
pub(crate) struct Piece {
    /// Orthonormal directions, one a row, and the factor's length along each.
    directions: RowMatrix,
    lengths: Vec<f64>,
    /// How many directions hold more than rounding.
    rank: usize,
    /// The margin below which an overlap cannot be told from one that lacks a direction.
    least_margin: f64,
}

impl Piece {
    pub(crate) fn new(Leading { values, vectors, beyond }: Leading, rank: usize) -> Self {
        let largest = values.first().copied().unwrap_or(0.0);
        // What is left out is rounding if it is tiny, and so is all that is hardly larger.
        let noise = if beyond < 1e-6 * largest { 8.0 * beyond } else { 0.0 };
        let kept =
            values.partition_point(|&value| value > noise.max(NEGLIGIBLE * largest)).min(rank);
        let blur = values[..kept].last().map_or(0.0, |weakest| 10.0 * beyond / weakest);
        Self {
            directions: vectors,
            lengths: values[..kept].iter().map(|value| value.sqrt()).collect(),
            rank: kept,
            least_margin: blur.clamp(1e-7, 1e-3),
        }
    }

    fn grip(&self, positions: &[usize]) -> Grip {
        if positions.len() == self.directions.ncols() || self.rank == 0 {
            return Grip { missing: 0, strength: 1.0, margin: Some(1.0) };
        }
        let shared = RowMatrix::from_fn(self.rank, positions.len(), |row, column| {
            self.directions[(row, positions[column])]
        });
        let squares =
            SymmetricEigen::new(dense::multiply(shared.view(), shared.view().transpose()).view())
                .map_or(Vec::new(), |eigen| eigen.values);
        let held = squares.partition_point(|&square| square > self.least_margin.powi(2));
        let margin = squares.last().map_or(0.0, |square| square.clamp(0.0, 1.0).sqrt());
        Grip { missing: self.rank - held, strength: margin, margin: Some(margin) }
    }

    /// The factor, with a row for each variable and `rank` columns.
    fn factor(&self, rank: usize) -> RowMatrix {
        let entry = |row, column: usize| {
            self.lengths.get(column).map_or(0.0, |length| length * self.directions[(column, row)])
        };
        RowMatrix::from_fn(self.directions.ncols(), rank, entry)
    }
}

/// Finds an order, and stitches the pieces in it. A variable's row is the mean over its blocks.
///
/// If the pieces are standardised estimates from so many `samples`, an overlap must stand clear of
/// their noise.
pub(crate) fn join(
    layout: &Layout,
    pieces: &[Piece],
    rank: usize,
    samples: f64,
) -> Result<(RowMatrix, Order), Error> {
    let order = find_order(layout, rank, &|block, positions| pieces[block].grip(positions))?;
    let mut loadings = RowMatrix::zeros(layout.variables(), rank);
    let mut counts = vec![0.0; layout.variables()];
    for &block in &order.blocks {
        let (variables, mut factor) = (&layout.blocks()[block], pieces[block].factor(rank));
        if block != order.blocks[0] {
            // The rows that are not yet placed are zero, and so drop out of the product.
            let placed = RowMatrix::from_fn(variables.len(), rank, |row, column| {
                loadings[(variables[row], column)]
            });
            let shared: Vec<usize> =
                (0..variables.len()).filter(|&row| counts[variables[row]] > 0.0).collect();
            let strength = |side: &RowMatrix| {
                shared.iter().map(|&row| simd::dot(side.row(row), side.row(row))).sum::<f64>()
            };
            // Loadings that are only noise give a chi-square; this bound is about its 99.9% point.
            let freedom = (shared.len() * rank) as f64;
            let noise = (freedom + 4.0 * (2.0 * freedom).sqrt() + 3.0) / samples;
            if shared.len() < variables.len()
                && strength(&factor).min(strength(&placed)) < noise.min(0.25 * shared.len() as f64)
            {
                return Err(Error::IdleOverlap(block));
            }
            let turn = dense::nearest_orthogonal(
                dense::multiply(factor.view().transpose(), placed.view()).view(),
            )?;
            factor = dense::multiply(factor.view(), turn.view());
        }
        for (row, &variable) in variables.iter().enumerate() {
            counts[variable] += 1.0;
            let (mean, share) = (loadings.row_mut(variable), 1.0 / counts[variable]);
            simd::scale(mean, 1.0 - share);
            simd::add_scaled(mean, share, factor.row(row));
        }
    }
    Ok((loadings, order))
}
