use linalg_core::{RowMatrix, simd};

/// The QR factorisation of the atoms in use, and two least-squares problems solved along with it.
pub(super) struct Factor {
    /// Q's columns, one a row.
    basis: RowMatrix,
    /// R's columns, one a row.
    triangle: RowMatrix,
    /// Qᵀ target, and R⁻ᵀ signs.
    fitted: Vec<f64>,
    signed: Vec<f64>,
    /// What the atoms in use leave of the target.
    pub(super) residual: Vec<f64>,
}

impl Factor {
    pub(super) fn new(target: Vec<f64>, most_atoms: usize) -> Self {
        let (basis, triangle) =
            (RowMatrix::zeros(most_atoms, target.len()), RowMatrix::zeros(most_atoms, most_atoms));
        Self { basis, triangle, fitted: Vec::new(), signed: Vec::new(), residual: target }
    }

    /// Adds an atom, unless the others span it.
    pub(super) fn push(&mut self, atom: &[f64], sign: f64) -> bool {
        let (count, mut direction) = (self.fitted.len(), atom.to_vec());
        let (column, square) = simd::remove_span(&mut direction, &self.basis.first_rows(count));
        if count == self.basis.nrows() || square <= 1e-26 * simd::dot(atom, atom) {
            return false;
        }
        let length = square.sqrt();
        simd::scale(&mut direction, length.recip());
        self.triangle.row_mut(count)[..count].copy_from_slice(&column);
        self.triangle[(count, count)] = length;
        self.signed.push((sign - simd::dot(&column, &self.signed)) / length);
        self.fitted.push(simd::dot(&direction, &self.residual));
        simd::add_scaled(&mut self.residual, -self.fitted[count], &direction);
        self.basis.row_mut(count).copy_from_slice(&direction);
        // An atom that nearly is the target leaves a residual that is much rounding, in any direction.
        if simd::dot(&self.residual, &self.residual) < 1e-4 * self.fitted[count].powi(2) {
            let (missed, _) =
                simd::remove_span(&mut self.residual, &self.basis.first_rows(count + 1));
            simd::add_scaled(&mut self.fitted, 1.0, &missed);
        }
        true
    }

    /// Removes an atom, and rotates the later columns back into a triangle.
    pub(super) fn remove(&mut self, position: usize) {
        let (last, len, stride) =
            (self.fitted.len() - 1, self.residual.len(), self.triangle.ncols());
        let turn = |values: &mut [f64], at: usize, (cos, sin): (f64, f64)| {
            (values[at], values[at + 1]) =
                (cos * values[at] + sin * values[at + 1], cos * values[at + 1] - sin * values[at]);
        };
        let columns = self.triangle.as_mut_slice();
        (position..last).for_each(|at| {
            columns.copy_within((at + 1) * stride..(at + 1) * stride + at + 2, at * stride)
        });
        for at in position..last {
            let (kept, dropped) = (columns[at * stride + at], columns[at * stride + at + 1]);
            let length = (kept * kept + dropped * dropped).sqrt();
            let rotation = (kept / length, dropped / length);
            columns[at * stride..last * stride]
                .chunks_exact_mut(stride)
                .for_each(|column| turn(column, at, rotation));
            turn(&mut self.fitted, at, rotation);
            turn(&mut self.signed, at, rotation);
            let (first, second) = self.basis.as_mut_slice()[at * len..].split_at_mut(len);
            simd::rotate(first, second, rotation.0, rotation.1);
        }
        simd::add_scaled(&mut self.residual, self.fitted[last], self.basis.row(last));
        self.fitted.pop();
        self.signed.pop();
    }

    /// The least-squares weights x, and the shrinkage w: at penalty λ the weights are x - λw.
    pub(super) fn solve(&self) -> (Vec<f64>, Vec<f64>) {
        let (mut weights, mut shrinkage) = (self.fitted.clone(), self.signed.clone());
        simd::vectorized(
            #[inline(always)]
            || {
                for at in (0..weights.len()).rev() {
                    let column = &self.triangle.row(at)[..=at];
                    let (weight, shrink) = (weights[at] / column[at], shrinkage[at] / column[at]);
                    for ((x, w), entry) in weights.iter_mut().zip(&mut shrinkage).zip(column) {
                        *x -= weight * entry;
                        *w -= shrink * entry;
                    }
                    (weights[at], shrinkage[at]) = (weight, shrink);
                }
            },
        );
        (weights, shrinkage)
    }

    /// Moves `dual` within the span until its product with each atom in use is that atom's sign.
    pub(super) fn settle(&self, dual: &mut [f64]) {
        let basis = self.basis.first_rows(self.signed.len());
        simd::remove_span(dual, &basis);
        simd::add_combination(dual, &self.signed, &basis);
    }
}
