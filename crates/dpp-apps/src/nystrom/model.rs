//! The landmarks, and the map that they give to any point.

use std::ops::Range;

use linalg_core::checks::{check_length, check_memory};
use linalg_core::{AnyView, Precision, Progress, Real, RowMatrix, View, parallel};

use super::block::{BLOCK_ROWS, substitute, write_rows};
use super::factorization::Factorization;
use crate::error::check_overflow;
use crate::{Error, Similarity};

/// Rows between reports of progress.
const SLAB_ROWS: usize = 256 * BLOCK_ROWS;

/// A map from points to features whose inner products approximate the kernel.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "Parts", into = "Parts"))]
pub struct NystromModel {
    parts: Parts,
}

/// What is saved.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Parts {
    similarity: Similarity,
    bandwidth: Option<f64>,
    columns: usize,
    indices: Vec<usize>,
    /// A row for each landmark: the point, or for a precomputed kernel its diagonal entry.
    landmarks: RowMatrix,
    /// The Cholesky factor of the landmarks' similarities.
    lower: RowMatrix,
}

impl NystromModel {
    pub(super) fn new(
        points: AnyView<'_>,
        similarity: Similarity,
        bandwidth: Option<f64>,
        done: &Factorization<'_>,
    ) -> Self {
        let (indices, columns) = (done.pivots.clone(), points.ncols());
        let (rank, is_precomputed) = (indices.len(), similarity == Similarity::Precomputed);
        let mut landmarks = RowMatrix::zeros(rank, if is_precomputed { 1 } else { columns });
        let mut point = vec![0.0; columns];
        for (at, &item) in indices.iter().enumerate() {
            points.copy_row(item, &mut point);
            let kept = if is_precomputed { &point[item..=item] } else { &point };
            landmarks.row_mut(at).copy_from_slice(kept);
        }
        let lower = RowMatrix::from_view(done.lower.view().rows(0..rank).columns(0..rank));

        Self { parts: Parts { similarity, bandwidth, columns, indices, landmarks, lower } }
    }

    /// The fitted rows that are landmarks, in the order of the features.
    pub fn indices(&self) -> &[usize] {
        &self.parts.indices
    }

    /// The number of landmarks, and so of features.
    pub fn rank(&self) -> usize {
        self.parts.indices.len()
    }

    /// The number of columns that a point must have.
    pub fn columns(&self) -> usize {
        self.parts.columns
    }

    /// The kind of kernel.
    pub fn similarity(&self) -> Similarity {
        self.parts.similarity
    }

    /// The bandwidth, if the kernel is rbf.
    pub fn bandwidth(&self) -> Option<f64> {
        self.parts.bandwidth
    }

    /// A row of features for each point. With a precomputed kernel, a point is its entries
    /// against all the fitted rows.
    ///
    /// # Errors
    /// If the points have other columns than the fitted ones, a value is not finite, or the
    /// result would pass the memory limit.
    pub fn transform<'p, T: Real>(
        &self,
        points: impl Into<View<'p, T>>,
    ) -> Result<RowMatrix, Error> {
        self.transform_with_progress(points, Progress::default())
    }

    /// As [`Self::transform`], with a callback that watches the work and can cancel it.
    ///
    /// # Errors
    /// As for [`Self::transform`], or if it is cancelled.
    pub fn transform_with_progress<'p, 'w, T: Real>(
        &self,
        points: impl Into<View<'p, T>>,
        progress: impl Into<Progress<'w>>,
    ) -> Result<RowMatrix, Error> {
        let points = points.into();
        check_memory(points.nrows(), self.rank(), "transform fewer rows at a time")?;
        self.check(AnyView::of(points))?;
        self.features(AnyView::of(points), 0..points.nrows(), progress.into())
    }

    pub(super) fn check(&self, points: AnyView<'_>) -> Result<(), Error> {
        check_length("columns", points.ncols(), self.columns())?;
        points.largest_magnitude()?;
        Ok(())
    }

    /// The features of some `rows` of points that have been checked.
    pub(super) fn features(
        &self,
        points: AnyView<'_>,
        rows: Range<usize>,
        progress: Progress<'_>,
    ) -> Result<RowMatrix, Error> {
        let rank = self.rank();
        let mut features = RowMatrix::zeros(rows.len(), rank);
        let slabs = features.as_mut_slice().chunks_mut(SLAB_ROWS * rank);
        for (first, slab) in rows.step_by(SLAB_ROWS).zip(slabs) {
            progress.report("features", first, points.nrows())?;
            let work = slab.len() * (rank + self.columns() + 64);
            let mut blocks: Vec<_> =
                slab.chunks_mut(BLOCK_ROWS * rank).map(|block| (block, Ok(()))).collect();
            parallel::for_each_chunk(&mut blocks, 1, work, |position, slot| {
                let (block, outcome) = &mut slot[0];
                *outcome = self.fill(points, first + position * BLOCK_ROWS, block);
            });
            blocks.into_iter().try_for_each(|(_, outcome)| outcome)?;
        }
        Ok(features)
    }

    /// Fills `block` with the features of the points from `first` on.
    fn fill(&self, points: AnyView<'_>, first: usize, block: &mut [f64]) -> Result<(), Error> {
        let Parts { similarity, bandwidth, indices, landmarks, lower, .. } = &self.parts;
        let (rank, rows) = (self.rank(), block.len() / self.rank());
        let (mut columns, mut log_diagonal) = (vec![0.0; block.len()], vec![0.0; rows]);
        if *similarity == Similarity::Precomputed {
            let mut point = vec![0.0; self.columns()];
            for row in 0..rows {
                points.copy_row(first + row, &mut point);
                for (at, &item) in indices.iter().enumerate() {
                    columns[at * rows + row] = point[item] / landmarks[(at, 0)].sqrt();
                }
            }
        } else {
            // One table of landmarks and points gives the very entries that the fit saw.
            let mut table = RowMatrix::<f64>::zeros(rank + rows, self.columns());
            table.as_mut_slice()[..rank * self.columns()].copy_from_slice(landmarks.as_slice());
            (0..rows).for_each(|row| points.copy_row(first + row, table.row_mut(rank + row)));
            let (kernel, _) = similarity.kernel(table.view(), *bandwidth)?;
            let (gram, items) = (kernel.gram(), Vec::from_iter(0..rank + rows));
            gram.similarities(&items[rank..], &items[..rank], Precision::Double, &mut columns);
            log_diagonal.copy_from_slice(&gram.log_diagonal()[rank..]);
        }
        substitute(lower, 0..rank, &mut columns, rows);
        write_rows(&columns, &log_diagonal, block);
        check_overflow("the features", block)
    }
}

#[cfg(feature = "serde")]
impl From<NystromModel> for Parts {
    fn from(model: NystromModel) -> Self {
        model.parts
    }
}

#[cfg(feature = "serde")]
impl TryFrom<Parts> for NystromModel {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self, Error> {
        let Parts { similarity, bandwidth, columns, indices, landmarks, lower } = &parts;
        let require = |holds: bool, fault| if holds { Ok(()) } else { Err(Error::Damaged(fault)) };
        let (rank, precomputed) = (indices.len(), *similarity == Similarity::Precomputed);
        let shapes = [landmarks.nrows(), landmarks.ncols(), lower.nrows(), lower.ncols()];
        let expected = [rank, if precomputed { 1 } else { *columns }, rank, rank];
        require(rank > 0 && *columns > 0 && shapes == expected, "its shapes do not agree")?;
        landmarks.view().largest_magnitude()?;
        lower.view().largest_magnitude()?;
        require((0..rank).all(|at| lower[(at, at)] > 0.0), "a pivot is not positive")?;
        let is_rbf = *similarity == Similarity::Rbf;
        require(bandwidth.is_some() == is_rbf, "its bandwidth does not suit its similarity")?;
        if precomputed {
            let is_valid = |at: usize| indices[at] < *columns && landmarks[(at, 0)] > 0.0;
            require((0..rank).all(is_valid), "a landmark is out of range")?;
        } else {
            similarity.kernel(landmarks.view(), *bandwidth)?;
        }
        Ok(Self { parts })
    }
}
