//! The leading eigenpairs of a block, by subspace iteration with Chebyshev acceleration.
//!
//! Where the spectrum has a gap, a few thin products are enough. Where it proves too flat for that
//! to pay, the block is decomposed in full.

use linalg_core::dense::{self, SymmetricEigen};
use linalg_core::{RowMatrix, simd};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::Error;
use crate::scaled::Block;

/// How much a filter may favour the largest eigenvalue over the smallest one wanted, before
/// rounding in the one would swamp the other.
const SPREAD: f64 = 1e6;

pub(crate) struct Leading {
    /// Largest first.
    pub(crate) values: Vec<f64>,
    /// One unit eigenvector a row.
    pub(crate) vectors: RowMatrix,
    /// About the largest magnitude among the other eigenvalues.
    pub(crate) beyond: f64,
}

impl Leading {
    /// The `count` largest eigenpairs, to a residual of `accuracy` times the largest eigenvalue.
    pub(crate) fn of(block: &Block<'_>, count: usize, accuracy: f64) -> Result<Self, Error> {
        let width = (count + 2).next_multiple_of(4);
        if 3 * width <= block.len()
            && let Some(leading) = Self::by_iteration(block, count, width, accuracy)?
        {
            return Ok(leading);
        }
        Ok(Self::from_full(SymmetricEigen::new(block.to_matrix().view())?, count))
    }

    /// Those of FᵀF, for a factor F with a row for each direction.
    pub(crate) fn of_factor(factor: RowMatrix) -> Self {
        let (roots, vectors) = dense::orthogonalize_rows(factor);
        Self { values: roots.iter().map(|root| root * root).collect(), vectors, beyond: 0.0 }
    }

    fn from_full(SymmetricEigen { mut values, vectors }: SymmetricEigen, count: usize) -> Self {
        let beyond = values
            .drain(count.min(values.len())..)
            .fold(0.0, |largest, value| value.abs().max(largest));
        Self { vectors: RowMatrix::from_view(vectors.view().rows(0..values.len())), values, beyond }
    }

    fn by_iteration(
        block: &Block<'_>,
        count: usize,
        mut width: usize,
        accuracy: f64,
    ) -> Result<Option<Self>, Error> {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let len = block.len();
        let mut basis = block
            .apply(&RowMatrix::from_fn(width, len, |_, _| f64::from(rng.random::<i32>()) / 2e9));
        // In products with one vector; a full decomposition costs about this many.
        let mut budget = 16 * len;
        loop {
            orthonormalize(&mut basis, &mut rng);
            let image = block.apply(&basis);
            let ritz = SymmetricEigen::new(
                dense::multiply(basis.view(), image.view().transpose()).view(),
            )?;
            let [vectors, image] =
                [basis, image].map(|rows| dense::multiply(ritz.vectors.view(), rows.view()));
            let values = ritz.values;

            let residual = |row: usize| {
                let mut gap = image.row(row).to_vec();
                simd::add_scaled(&mut gap, -values[row], vectors.row(row));
                simd::dot(&gap, &gap).sqrt()
            };
            let (largest, weakest) = (values[0].max(-values[width - 1]), values[count - 1]);
            let excess = (0..count).map(residual).fold(0.0, f64::max) / (accuracy * largest);
            // The last vector's image shows the size of what lies outside, even where noise of
            // both signs cancels in its Ritz value.
            let edge = (0..width)
                .map(|row| simd::dot(image.row(row), image.row(row)).sqrt())
                .fold(f64::INFINITY, f64::min);
            if largest == 0.0 || (excess <= 1.0 && weakest >= edge - accuracy * largest) {
                return Ok(Some(Self::from_full(SymmetricEigen { values, vectors }, count)));
            }

            let gain = |value: f64| (value / edge.max(1e-16 * largest)).max(1.0).acosh();
            let needed = (2.0 * excess).max(2.0).acosh() / gain(weakest);
            let degree = needed
                .min(SPREAD.ln() / (gain(largest) - gain(weakest)))
                .min(SPREAD.ln() * 8.0 / gain(largest))
                .clamp(1.0, 12.0)
                .ceil() as usize;
            let Some(left) = budget.checked_sub((degree + 4) * width) else { return Ok(None) };
            budget = left;
            basis = filter(block, vectors, image, edge.max(1e-16 * largest), degree);
            // Without a gap at the edge, more vectors move the edge down.
            if needed > 24.0 && 3 * (width + 8) <= len {
                let fresh = |row, column| {
                    if row < width { basis[(row, column)] } else { rng.random::<f64>() - 0.5 }
                };
                basis = RowMatrix::from_fn(width + 8, len, fresh);
                width += 8;
            }
        }
    }
}

/// The Chebyshev polynomial of the block that stays within ±1 between -`edge` and `edge`, applied
/// to `vectors`, whose `image` under the block is known.
fn filter(
    block: &Block<'_>,
    vectors: RowMatrix,
    mut image: RowMatrix,
    edge: f64,
    degree: usize,
) -> RowMatrix {
    image.as_mut_slice().iter_mut().for_each(|value| *value /= edge);
    let (mut previous, mut current) = (vectors, image);
    for _ in 1..degree {
        let (mut next, slope) = (block.apply(&current), 2.0 / edge);
        next.as_mut_slice()
            .iter_mut()
            .zip(previous.as_slice())
            .for_each(|(value, old)| *value = slope * *value - old);
        (previous, current) = (current, next);
    }
    current
}

/// A row that depends on the others is redrawn.
fn orthonormalize(rows: &mut RowMatrix, rng: &mut ChaCha8Rng) {
    for index in 0..rows.nrows() {
        let mut row = rows.row(index).to_vec();
        let least = 1e-40 * simd::dot(&row, &row);
        let mut square = simd::remove_span(&mut row, &rows.first_rows(index)).1;
        if square <= least.max(1e-200) {
            row.fill_with(|| rng.random::<f64>() - 0.5);
            square = simd::remove_span(&mut row, &rows.first_rows(index)).1;
        }
        simd::scale(&mut row, square.sqrt().recip());
        rows.row_mut(index).copy_from_slice(&row);
    }
}
