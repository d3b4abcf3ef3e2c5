//! Small complex matrices, one for each bin of a tile. Nothing pivots, so all lanes keep in step.

use std::ops::{Index, IndexMut};

use fearless_simd::{f32x16, prelude::*};

use super::lanes::Pack;

/// A pivot below this share of its diagonal entry is rounding error.
const LEAST_PIVOT: f32 = 1e-6;

#[derive(Clone)]
pub(super) struct Square<S: Simd> {
    pub(super) simd: S,
    pub(super) order: usize,
    /// Row after row.
    pub(super) entries: Vec<Pack<S>>,
}

impl<S: Simd> Square<S> {
    #[inline(always)]
    pub(super) fn diagonal(simd: S, order: usize, value: f32) -> Self {
        let mut entries = vec![Pack::splat(simd, 0.0); order * order];
        for index in 0..order {
            entries[index * (order + 1)] = Pack::splat(simd, value);
        }
        Self { simd, order, entries }
    }

    #[inline(always)]
    pub(super) fn row(&self, row: usize) -> &[Pack<S>] {
        &self.entries[row * self.order..][..self.order]
    }

    #[inline(always)]
    pub(super) fn row_mut(&mut self, row: usize) -> &mut [Pack<S>] {
        &mut self.entries[row * self.order..][..self.order]
    }

    /// Writes the combination of the rows that has these `factors`.
    #[inline(always)]
    pub(super) fn combine(&self, factors: &[Pack<S>], out: &mut [Pack<S>]) {
        for (column, out) in out.iter_mut().enumerate() {
            let mut sum = Pack::splat(self.simd, 0.0);
            for (row, &factor) in factors.iter().enumerate() {
                sum = sum.add_product(factor, self[(row, column)]);
            }
            *out = sum;
        }
    }

    /// Becomes the lower triangle of `outer` `inner` `outer`ᴴ.
    #[inline(always)]
    pub(super) fn set_congruent(&mut self, outer: &Self, inner: &Self, scratch: &mut [Pack<S>]) {
        for row in 0..self.order {
            inner.combine(outer.row(row), scratch);
            for column in 0..=row {
                self[(row, column)] = dot(scratch, outer.row(column));
            }
        }
    }

    /// Replaces the lower triangle of a positive definite matrix by its Cholesky factor, with the
    /// reciprocals on the diagonal.
    #[inline(always)]
    pub(super) fn factorise(&mut self) {
        for row in 0..self.order {
            for column in 0..=row {
                let mut rest = self[(row, column)];
                if column > 0 {
                    rest = rest - dot(&self.row(row)[..column], &self.row(column)[..column]);
                }
                self[(row, column)] = if column < row {
                    rest.scale(self[(column, column)].re)
                } else {
                    Pack::real(rest.re.max(self[(row, row)].re * LEAST_PIVOT).sqrt().recip())
                };
            }
        }
    }

    /// Solves x A = `vector` in place for the row x, once A has been factorised.
    #[inline(always)]
    pub(super) fn solve(&self, vector: &mut [Pack<S>]) {
        for row in 0..self.order {
            let mut rest = vector[row];
            if row > 0 {
                rest = rest - dot(&vector[..row], self.row(row));
            }
            vector[row] = rest.scale(self[(row, row)].re);
        }
        for column in (0..self.order).rev() {
            let mut rest = vector[column];
            for row in column + 1..self.order {
                rest = rest - vector[row] * self[(row, column)];
            }
            vector[column] = rest.scale(self[(column, column)].re);
        }
    }

    /// log |det|², which is not finite for a matrix that is not.
    #[inline(always)]
    pub(super) fn log_squared_determinant(&self) -> f32x16<S> {
        let mut gram = self.clone();
        for row in 0..self.order {
            for column in 0..=row {
                gram[(row, column)] = dot(self.row(row), self.row(column));
            }
        }
        gram.factorise();
        let mut sum = f32x16::splat(self.simd, 0.0);
        // Four factors cannot overflow, and share a logarithm.
        for first in (0..self.order).step_by(4) {
            let mut product = f32x16::splat(self.simd, 1.0);
            for index in first..self.order.min(first + 4) {
                product *= gram[(index, index)].re;
            }
            sum -= f32x16::load_array(self.simd, product.to_array().map(f32::ln)) * 2.0;
        }
        sum
    }
}

/// Σ a b*, over at least one entry.
#[inline(always)]
pub(super) fn dot<S: Simd>(a: &[Pack<S>], b: &[Pack<S>]) -> Pack<S> {
    let mut sum = a[0] * b[0].conj();
    for (&a, &b) in a.iter().zip(b).skip(1) {
        sum = sum.add_product(a, b.conj());
    }
    sum
}

impl<S: Simd> Index<(usize, usize)> for Square<S> {
    type Output = Pack<S>;

    #[inline(always)]
    fn index(&self, (row, column): (usize, usize)) -> &Pack<S> {
        &self.entries[row * self.order + column]
    }
}

impl<S: Simd> IndexMut<(usize, usize)> for Square<S> {
    #[inline(always)]
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut Pack<S> {
        &mut self.entries[row * self.order + column]
    }
}
