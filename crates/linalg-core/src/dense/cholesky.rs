use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt;
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::{MatMut, Par};

use super::multiply;
use super::product::by_rows;
use crate::{RowMatrix, View};

/// A positive definite matrix A as L Lᵀ, with L lower triangular. It works on the calling thread.
#[derive(Debug, Clone)]
pub struct Cholesky {
    lower: RowMatrix,
}

impl Cholesky {
    /// Factorises the symmetric matrix whose lower triangle `matrix` holds. Returns `None` unless
    /// it is square, finite and, as far as rounding shows, positive definite.
    pub fn new(matrix: View<'_, f64>) -> Option<Self> {
        let order = matrix.order().ok()?;
        let mut lower = RowMatrix::zeros(order, order);
        for row in 0..order {
            matrix.copy_row(row, &mut lower.row_mut(row)[..=row]);
        }
        let scratch =
            llt::factor::cholesky_in_place_scratch::<f64>(order, Par::Seq, Default::default());
        llt::factor::cholesky_in_place(
            square(&mut lower),
            Default::default(),
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(scratch)),
            Default::default(),
        )
        .ok()?;
        (0..order).for_each(|row| lower.row_mut(row)[row + 1..].fill(0.0));
        Some(Self { lower }).filter(|factor| factor.log_det().is_finite())
    }

    /// L.
    pub fn lower(&self) -> &RowMatrix {
        &self.lower
    }

    /// The logarithm of A's determinant.
    pub fn log_det(&self) -> f64 {
        2.0 * (0..self.lower.nrows()).map(|index| self.lower[(index, index)].ln()).sum::<f64>()
    }

    /// L⁻¹, which whitens vectors whose covariance is A.
    pub fn inverse_lower(&self) -> RowMatrix {
        let mut inverse = RowMatrix::zeros(self.lower.nrows(), self.lower.nrows());
        invert_lower_triangular(square(&mut inverse), self.lower.view().to_faer(), Par::Seq);
        inverse
    }

    /// A⁻¹.
    pub fn inverse(&self) -> RowMatrix {
        let root = self.inverse_lower();
        multiply(root.view().transpose(), root.view())
    }

    /// Replaces each right-hand side b with A⁻¹b. `sides` holds one after another.
    ///
    /// # Panics
    /// If their length is not a multiple of A's order.
    pub fn solve(&self, sides: &mut [f64]) {
        let (order, lower) = (self.lower.nrows(), self.lower.view().to_faer());
        let count = sides.len() / order.max(1);
        let mut sides = MatMut::from_column_major_slice_mut(sides, order, count);
        solve_lower_triangular_in_place(lower, sides.as_mut(), Par::Seq);
        solve_upper_triangular_in_place(lower.transpose(), sides, Par::Seq);
    }
}

fn square(matrix: &mut RowMatrix) -> MatMut<'_, f64> {
    let order = matrix.nrows();
    by_rows(matrix.as_mut_slice(), order, order, order)
}
