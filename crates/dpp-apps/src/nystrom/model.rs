//! The landmarks, and the map that they give to any point.

use linalg_core::checks::{check_length, check_memory};
use linalg_core::{Precision, Progress, Real, RowMatrix, View, parallel};

use super::factorization::{Factorization, restore_lengths};
use super::panel::{BLOCK_ROWS, Panel};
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
    panels: Vec<Panel>,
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
    #[cfg_attr(not(feature = "serde"), expect(dead_code, reason = "only loading reads it"))]
    lower: RowMatrix,
}

impl NystromModel {
    pub(super) fn new<T: Real>(
        points: View<'_, T>,
        similarity: Similarity,
        bandwidth: Option<f64>,
        done: &Factorization<'_>,
    ) -> Self {
        let (indices, columns) = (done.pivots.clone(), points.ncols());
        let rank = indices.len();
        let landmarks = if similarity == Similarity::Precomputed {
            RowMatrix::from_fn(rank, 1, |at, _| points[(indices[at], indices[at])].into())
        } else {
            RowMatrix::from_fn(rank, columns, |at, column| points[(indices[at], column)].into())
        };
        let lower = RowMatrix::from_view(done.lower.view().rows(0..rank).columns(0..rank));
        let panels = Panel::cover(&lower, 0..rank);
        Self { parts: Parts { similarity, bandwidth, columns, indices, landmarks, lower }, panels }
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
        let (points, progress, rank) = (points.into(), progress.into(), self.rank());
        check_memory(points.nrows(), rank, "transform fewer rows at a time")?;
        self.check(points)?;
        let mut features = RowMatrix::zeros(points.nrows(), rank);
        for (index, slab) in features.as_mut_slice().chunks_mut(SLAB_ROWS * rank).enumerate() {
            progress.report("features", index * SLAB_ROWS, points.nrows())?;
            let work = slab.len() * (rank + self.columns() + 64);
            let mut blocks: Vec<_> =
                slab.chunks_mut(BLOCK_ROWS * rank).map(|block| (block, Ok(()))).collect();
            parallel::for_each_chunk(&mut blocks, 1, work, |position, slot| {
                let (block, outcome) = &mut slot[0];
                let first = index * SLAB_ROWS + position * BLOCK_ROWS;
                *outcome = self.fill(points.rows(first..first + block.len() / rank), block);
            });
            blocks.into_iter().try_for_each(|(_, outcome)| outcome)?;
        }
        Ok(features)
    }

    pub(super) fn check<T: Real>(&self, points: View<'_, T>) -> Result<(), Error> {
        check_length("columns", points.ncols(), self.columns())?;
        points.largest_magnitude()?;
        Ok(())
    }

    /// Writes a few points' features over the zeros in `block`.
    fn fill<T: Real>(&self, points: View<'_, T>, block: &mut [f64]) -> Result<(), Error> {
        let Parts { similarity, bandwidth, indices, landmarks, .. } = &self.parts;
        let (rank, rows) = (self.rank(), points.nrows());
        let mut entries = Vec::new();
        if *similarity == Similarity::Precomputed {
            for panel in &self.panels {
                entries.clear();
                for row in 0..rows {
                    entries.extend(panel.columns.clone().map(|at| {
                        Into::<f64>::into(points[(row, indices[at])]) / landmarks[(at, 0)].sqrt()
                    }));
                }
                panel.solve(block, rank, &mut entries);
            }
        } else {
            // One table of landmarks and points gives the very entries that the fit saw.
            let mut table = RowMatrix::<f64>::zeros(rank + rows, self.columns());
            table.as_mut_slice()[..rank * self.columns()].copy_from_slice(landmarks.as_slice());
            (0..rows).for_each(|row| points.copy_row(row, table.row_mut(rank + row)));
            let (kernel, _) = similarity.kernel(table.view(), *bandwidth)?;
            let (gram, items) = (kernel.gram(), Vec::from_iter(0..rank + rows));
            for panel in &self.panels {
                let own = &items[panel.columns.clone()];
                entries.resize(rows * own.len(), 0.0);
                gram.similarities(own, &items[rank..], Precision::Double, &mut entries);
                panel.solve(block, rank, &mut entries);
            }
            restore_lengths(block, rank, &gram.log_diagonal()[rank..]);
        }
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
        Ok(Self { panels: Panel::cover(lower, 0..rank), parts })
    }
}
