use crate::{Gram, Precision, Real, RowMatrix, simd};

/// An orthonormal basis of the pivots' features. An item's row of the Cholesky factor is its
/// coordinates in this basis, so no rows need be stored.
#[derive(Debug, Default)]
pub(super) struct Basis {
    /// One aligned row for each direction.
    directions: Vec<RowMatrix>,
    /// The same directions, where the features are multiplied in `f32`.
    narrow: Vec<RowMatrix<f32>>,
}

impl Basis {
    pub(super) fn push(
        &mut self,
        gram: &Gram<'_>,
        item: usize,
        threshold: f64,
        precision: Precision,
    ) -> Option<f64> {
        let mut direction = RowMatrix::zeros(1, gram.feature_count()?);
        let vector = direction.as_mut_slice();
        gram.copy_features(item, 1.0, vector);
        let residual = self.project_out(vector);
        if residual <= threshold {
            return None;
        }
        simd::scale(vector, residual.sqrt().recip());
        if gram.runs_in_f32(precision) {
            self.narrow.push(RowMatrix::from_view(direction.view()));
        }
        self.directions.push(direction);
        Some(residual)
    }

    /// Returns the squared length of what is left.
    pub(super) fn project_out(&self, vector: &mut [f64]) -> f64 {
        simd::remove_span(vector, &slices(&self.directions)).1
    }

    pub(super) fn columns(
        &self,
        gram: &Gram<'_>,
        items: &[usize],
        from: usize,
        precision: Precision,
    ) -> Vec<f64> {
        if gram.runs_in_f32(precision) {
            gram.project_in(items, &slices(&self.narrow[from..]), precision)
        } else {
            gram.project(items, &slices(&self.directions[from..]))
        }
    }
}

fn slices<T: Real>(rows: &[RowMatrix<T>]) -> Vec<&[T]> {
    rows.iter().map(RowMatrix::as_slice).collect()
}
