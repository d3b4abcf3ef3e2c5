//! The Lasso's path, min ½|target - Σ x_i atom_i|² + λ|x|₁, followed from λ = ∞ down to a penalty
//! or to zero, where it is basis pursuit.
//!
//! A step's only large cost is the product of all the atoms with one vector. So many paths advance
//! together, which makes that a matrix product. It only nominates the next atom, so it runs in
//! `f32`; all else is in `f64`, and a path whose end is not proved optimal is run again in `f64`.

mod factor;
mod path;

use linalg_core::{Progress, Real, RowMatrix, dense, parallel, simd};
use path::Path;

use crate::Error;

/// Paths that advance together. More would speed the product, but push their factors out of cache.
const TOGETHER: usize = 8;
/// How much the atoms' costs differ, so that symmetric dictionaries have no ties to cycle on.
const TIE_BREAK: f64 = 1e-10;

pub(crate) struct Problem {
    /// One a row, each divided by its cost.
    atoms: RowMatrix,
    costs: Vec<f64>,
    lengths: Vec<f64>,
    penalty: f64,
    non_negative: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Targets<'a> {
    /// Each atom, from the others.
    Atoms,
    Rows(&'a RowMatrix),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Outcome {
    /// The atoms used, in ascending order, and their weights.
    Solved(Vec<(usize, f64)>),
    /// There is no penalty, and no mix of the atoms gives the target.
    OutOfReach,
    /// The end of the path could not be proved optimal.
    Unproved,
}

impl Problem {
    /// The atoms should be of about unit size.
    pub(crate) fn new(mut atoms: RowMatrix, penalty: f64, non_negative: bool) -> Self {
        let count = atoms.nrows();
        // Square roots, since equal steps would tie again in sums.
        let costs: Vec<f64> = (0..count)
            .map(|atom| 1.0 + TIE_BREAK * (1e3 * (atom as f64 + 1.5).sqrt()).fract())
            .collect();
        (0..count).for_each(|atom| simd::scale(atoms.row_mut(atom), costs[atom].recip()));
        let lengths =
            (0..count).map(|atom| simd::dot(atoms.row(atom), atoms.row(atom)).sqrt()).collect();
        Self { atoms, costs, lengths, penalty, non_negative }
    }

    pub(crate) fn solve(
        &self,
        targets: Targets<'_>,
        progress: Progress<'_>,
    ) -> Result<Vec<Outcome>, Error> {
        let count = match targets {
            Targets::Atoms => self.atoms.nrows(),
            Targets::Rows(rows) => rows.nrows(),
        };
        let narrow = RowMatrix::<f32>::from_view(self.atoms.view());
        let solve_group = |group: Vec<usize>| {
            let mut outcomes = self.follow(&narrow, targets, &group);
            let failed: Vec<usize> = (0..group.len())
                .filter(|&slot| !matches!(outcomes[slot], Outcome::Solved(_)))
                .collect();
            let retried = self.follow(
                &self.atoms,
                targets,
                &failed.iter().map(|&slot| group[slot]).collect::<Vec<_>>(),
            );
            failed.into_iter().zip(retried).for_each(|(slot, outcome)| outcomes[slot] = outcome);
            outcomes
        };
        // The groups are fixed; the threads decide only how many run between two reports.
        let group_work = TOGETHER * self.atoms.as_slice().len() * self.atoms.ncols();
        let wave = TOGETHER * rayon::current_num_threads() * ((1 << 33) / group_work).max(4);
        let mut outcomes = Vec::with_capacity(count);
        for first in (0..count).step_by(wave) {
            progress.report("connecting", first, count)?;
            let len = wave.min(count - first);
            let groups =
                parallel::map_ranges(len, TOGETHER, len / TOGETHER * group_work, |range| {
                    solve_group(range.map(|offset| first + offset).collect())
                });
            outcomes.extend(groups.into_iter().flatten());
        }
        Ok(outcomes)
    }

    /// Follows some paths to their ends. `screen` holds the atoms, in the type to nominate them in.
    fn follow<T: Real>(
        &self,
        screen: &RowMatrix<T>,

        targets: Targets<'_>,
        group: &[usize],
    ) -> Vec<Outcome> {
        let start = |&index: &usize| match targets {
            Targets::Atoms => Path::new(
                self,
                self.atoms.row(index).iter().map(|value| value * self.costs[index]).collect(),
                Some(index),
            ),
            Targets::Rows(rows) => Path::new(self, rows.row(index).to_vec(), None),
        };
        let mut paths: Vec<Path<'_>> = group.iter().map(start).collect();
        let (atoms, dimensions) = (screen.nrows(), screen.ncols());
        let screen = screen.first_rows(atoms);
        let (mut directions, mut slopes) = (
            RowMatrix::<T>::zeros(paths.len(), dimensions),
            RowMatrix::<T>::zeros(paths.len(), atoms),
        );
        let mut scratch = vec![0; atoms];
        let mut moving: Vec<&mut Path<'_>> = paths.iter_mut().collect();
        // Paths take two or three steps for each dimension; far more means a cycle.
        for _ in 0..100 + 50 * dimensions {
            if moving.is_empty() {
                break;
            }
            for (slot, path) in moving.iter().enumerate() {
                directions
                    .row_mut(slot)
                    .iter_mut()
                    .zip(path.direction())
                    .for_each(|(out, &value)| *out = T::nearest(value));
            }
            let used = &mut slopes.as_mut_slice()[..moving.len() * atoms];
            simd::dots(&screen, &directions.first_rows(moving.len()), used);
            let mut rows = used.chunks_exact_mut(atoms);
            moving.retain_mut(|path| {
                rows.next().is_some_and(|slopes| path.advance(slopes, &mut scratch))
            });
        }
        let duals =
            RowMatrix::from_fn(paths.len(), dimensions, |slot, column| paths[slot].dual()[column]);
        let correlations = dense::multiply(duals.view(), self.atoms.view().transpose());
        paths.iter().enumerate().map(|(slot, path)| path.outcome(correlations.row(slot))).collect()
    }
}
