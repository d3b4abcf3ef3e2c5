use crate::{RowMatrix, simd};

/// Convergence is quadratic, and takes about ten sweeps.
const MAX_SWEEPS: usize = 60;

/// The singular values, largest first, and the right singular vectors as rows, by one-sided
/// Jacobi rotations of the rows.
///
/// Slower than an eigendecomposition of the rows' Gram matrix, but the small singular values
/// stay accurate however much the rows differ in length. Their squares must be in range, and
/// the rows independent.
pub fn orthogonalize_rows(mut matrix: RowMatrix) -> (Vec<f64>, RowMatrix) {
    let (count, len) = (matrix.nrows(), matrix.ncols());
    let tolerance = f64::EPSILON * (len as f64).sqrt();
    let length = |row: &[f64]| simd::dot(row, row).sqrt();
    let mut lengths: Vec<f64> = (0..count).map(|row| length(matrix.row(row))).collect();
    for _ in 0..MAX_SWEEPS {
        let mut converged = true;
        for later in 1..count {
            let (above, rest) = matrix.as_mut_slice().split_at_mut(later * len);
            let second = &mut rest[..len];
            for (earlier, first) in above.chunks_exact_mut(len.max(1)).enumerate() {
                let (overlap, a, b) = (simd::dot(first, second), lengths[earlier], lengths[later]);
                if overlap.abs() <= tolerance * a * b {
                    continue;
                }
                converged = false;
                let cot_double = (a - b) * (a + b) / (2.0 * overlap);
                let tan = cot_double.signum() / (cot_double.abs() + cot_double.hypot(1.0));
                let cos = tan.hypot(1.0).recip();
                simd::rotate(first, second, cos, cos * tan);
                (lengths[earlier], lengths[later]) = (length(first), length(second));
            }
        }
        if converged {
            break;
        }
    }
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|&a, &b| lengths[b].total_cmp(&lengths[a]));
    let unit = |row: usize, column| matrix[(row, column)] / lengths[row].max(f64::MIN_POSITIVE);
    let vectors = RowMatrix::from_fn(count, len, |row, column| unit(order[row], column));
    (order.iter().map(|&row| lengths[row]).collect(), vectors)
}
