//! The products of every run with every candidate, kept up to date through swaps.
//!
//! The table only proposes swaps, and [`Inverse`] judges them in double precision. So single
//! precision, which is twice as fast, can cost a good swap but never a wrong result.

use fearless_simd::{Level, dispatch};
use linalg_core::dense::{multiply, multiply_add};
use linalg_core::{Real, RowMatrix, simd};

use super::scan::{Change, Columns, Line, PADDING, scan};
use crate::Criterion;
use crate::inverse::Inverse;
use crate::objective::Frame;
use crate::problem::Problem;
use crate::vectors::add_squares;

pub(super) struct Table<'a, T: Real> {
    problem: &'a Problem,
    /// A candidate a column.
    candidates: RowMatrix<T>,
    /// A run a row: its products with the candidates under M⁻¹, and under H if there is one.
    plain: RowMatrix<T>,
    weighted: RowMatrix<T>,
    columns: Columns<T>,
    pub(super) design: Vec<usize>,
    pub(super) inverse: Inverse,
}

impl<'a, T: Real> Table<'a, T> {
    pub(super) fn new(problem: &'a Problem, design: Vec<usize>, frame: &Frame) -> Self {
        let count = problem.rows.nrows();
        let len = count.next_multiple_of(PADDING);
        let entry = |a, row| T::nearest(if row < count { problem.rows[(row, a)] } else { 0.0 });
        let inverse = Inverse::new(&problem.objective, frame);
        let zeros = || Line::zeros(len);
        let change = || Change { alpha: 0.0, plain: zeros(), mixed: zeros() };
        let mut table = Self {
            problem,
            candidates: RowMatrix::from_fn(problem.terms(), len, entry),
            plain: RowMatrix::zeros(design.len(), len),
            weighted: RowMatrix::zeros(
                design.len(),
                if inverse.weighted.is_some() { len } else { 0 },
            ),
            columns: Columns {
                plain: zeros(),
                weighted: zeros(),
                bars: zeros(),
                offers: zeros(),
                pending: [change(), change()],
                coupling: 0.0,
            },
            design,
            inverse,
        };
        (0..len).for_each(|row| table.bar(row, row >= count || problem.caps[row] == 0.0));
        for row in table.design.clone() {
            table.bar(row, problem.caps[row].is_finite());
        }
        table.rebuild(frame);
        table
    }

    pub(super) fn bar(&mut self, candidate: usize, is_barred: bool) {
        self.columns.bars[candidate] = T::nearest(if is_barred { f64::NEG_INFINITY } else { 0.0 });
    }

    /// Computes everything afresh from the frame of the present design.
    pub(super) fn rebuild(&mut self, frame: &Frame) {
        let Self { candidates, design, columns, .. } = self;
        let fill = |table: &mut RowMatrix<T>, squares: &mut [T], root: &RowMatrix| {
            let images = multiply(RowMatrix::<T>::from_view(root.view()).view(), candidates.view());
            squares.fill(T::default());
            add_squares(squares, images.as_slice(), squares.len());
            let runs =
                RowMatrix::from_fn(design.len(), root.nrows(), |run, a| images[(a, design[run])]);
            table.as_mut_slice().fill(T::default());
            multiply_add(table.as_mut_slice(), squares.len(), 1.0, runs.view(), images.view());
        };
        self.inverse = Inverse::new(&self.problem.objective, frame);
        fill(&mut self.plain, &mut columns.plain, &frame.whitener);
        if self.inverse.weighted.is_some() {
            fill(&mut self.weighted, &mut columns.weighted, &frame.gradient_root);
        }
        for change in &mut columns.pending {
            change.plain.fill(T::default());
            change.mixed.fill(T::default());
        }
        if let Criterion::Esp(order) = self.problem.objective.criterion {
            // Exact if pairs of eigenvalues share in the polynomial as the product of their shares.
            columns.coupling = (order - 1) as f64 / (1.0 - simd::dot(&frame.shares, &frame.shares));
        }
    }

    /// The best score of each run. Call it once after each swap or rebuild.
    pub(super) fn scores(&mut self) -> Vec<f64> {
        let Columns { plain, bars, offers, .. } = &mut self.columns;
        offers.copy_from_slice(bars);
        if self.inverse.weighted.is_none() {
            simd::vectorized(
                #[inline(always)]
                || {
                    offers
                        .iter_mut()
                        .zip(&**plain)
                        .for_each(|(offer, &own)| *offer += own + T::nearest(1.0))
                },
            );
        }
        (0..self.design.len()).map(|slot| self.scan::<true>(slot).0).collect()
    }

    /// The best candidate to put in `slot`.
    pub(super) fn best_for(&mut self, slot: usize) -> usize {
        self.scan::<false>(slot).1
    }

    fn scan<const UPDATE: bool>(&mut self, slot: usize) -> (f64, usize) {
        let own = self.design[slot];
        // Swapping a run for itself would always look better than a step downhill.
        let bar = std::mem::replace(&mut self.columns.offers[own], T::nearest(f64::NEG_INFINITY));
        let (columns, plain) = (&self.columns, self.plain.row_mut(slot));
        let best = if self.inverse.weighted.is_some() {
            let weighted = self.weighted.row_mut(slot);
            dispatch!(Level::new(), simd => scan::<_, T, true, UPDATE>(simd, columns, own, plain, weighted))
        } else {
            dispatch!(Level::new(), simd => scan::<_, T, false, UPDATE>(simd, columns, own, plain, &mut []))
        };
        self.columns.offers[own] = bar;
        best
    }

    /// Puts `entering` in `slot`. The other rows catch up in the next call of [`Self::scores`].
    pub(super) fn swap(&mut self, slot: usize, entering: usize) {
        let leaving = std::mem::replace(&mut self.design[slot], entering);
        let Self { problem, candidates, columns, inverse, .. } = self;
        let [added, removed] = &mut columns.pending;
        let has_trace = inverse.weighted.is_some();
        let axes = candidates.first_rows(problem.terms());
        let project = |out: &mut [T], image: &[f64]| {
            let image: Vec<T> = image.iter().map(|&value| T::nearest(value)).collect();
            out.fill(T::default());
            simd::add_combination(out, &image, &axes);
        };

        // The slot's old row gives the leaving run's products, and takes the entering run's.
        let row = problem.rows.row(entering);
        let image = inverse.image(row);
        project(&mut added.plain, &image.plain);
        removed.plain.copy_from_slice(self.plain.row(slot));
        self.plain.row_mut(slot).copy_from_slice(&added.plain);
        if has_trace {
            project(&mut added.mixed, &image.weighted);
            removed.mixed.copy_from_slice(self.weighted.row(slot));
            self.weighted.row_mut(slot).copy_from_slice(&added.mixed);
        }
        let mut complete = |change: &mut Change<T>, (alpha, beta): (f64, f64)| {
            change.alpha = alpha;
            add_products(&mut columns.plain, -alpha, &change.plain, &change.plain);
            if has_trace {
                simd::scale(&mut change.mixed, T::nearest(-alpha));
                simd::add_scaled(&mut change.mixed, T::nearest(beta), &change.plain);
                add_products(&mut columns.weighted, 2.0, &change.plain, &change.mixed);
            }
        };
        complete(added, inverse.add(row, &image, 1.0));

        let overlap = added.plain[leaving];
        simd::add_scaled(&mut removed.plain, overlap * T::nearest(-added.alpha), &added.plain);
        if has_trace {
            simd::add_scaled(&mut removed.mixed, overlap, &added.mixed);
            simd::add_scaled(&mut removed.mixed, added.mixed[leaving], &added.plain);
        }
        let row = problem.rows.row(leaving);
        let image = inverse.image(row);
        complete(removed, inverse.add(row, &image, -1.0));
    }
}

fn add_products<T: Real>(target: &mut [T], scale: f64, left: &[T], right: &[T]) {
    let scale = T::nearest(scale);
    simd::vectorized(
        #[inline(always)]
        || {
            for ((target, &left), &right) in target.iter_mut().zip(left).zip(right) {
                *target += scale * left * right;
            }
        },
    );
}
