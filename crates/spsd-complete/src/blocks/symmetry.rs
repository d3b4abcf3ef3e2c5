use linalg_core::{Error, View, simd};

/// The gap allowed between mirrored entries, relative to their variances: six digits.
const ASYMMETRY: f64 = 2e-5;

/// Checks that a square matrix is symmetric and has no infinite entry, and says if it has NaN.
pub(super) fn has_gaps(matrix: View<'_, f64>) -> Result<bool, Error> {
    let order = matrix.nrows();
    let roots: Vec<f64> = (0..order).map(|index| matrix[(index, index)].abs().sqrt()).collect();
    if looks_sound(matrix, &roots) {
        return Ok(false);
    }
    let mut has_gaps = false;
    for (row, column) in (0..order).flat_map(|row| (0..order).map(move |column| (row, column))) {
        let (value, mirrored) = (matrix[(row, column)], matrix[(column, row)]);
        if value.is_infinite() {
            return Err(Error::NotFinite { row, column, value });
        }
        if mirrored.is_finite()
            && (value - mirrored).abs() > ASYMMETRY * value.abs().max(roots[row] * roots[column])
        {
            return Err(Error::NotSymmetric { row, column, value, mirrored });
        }
        has_gaps |= value.is_nan();
    }
    Ok(has_gaps)
}

/// Whether the matrix and its transpose act alike on one uneven vector. This reads memory in
/// order, and so is several times faster than comparing entries.
fn looks_sound(matrix: View<'_, f64>, roots: &[f64]) -> bool {
    let uneven = |(index, root): (usize, &f64)| {
        (1.0 + (index as f64 * 0.618_033_988_75) % 1.0) / root.max(1e-150)
    };
    let probe: Vec<f64> = roots.iter().enumerate().map(uneven).collect();
    let (matrix, mut gaps, mut row) =
        (matrix.symmetric_by_rows(), vec![0.0; roots.len()], vec![0.0; roots.len()]);
    for (index, weight) in probe.iter().enumerate() {
        matrix.copy_row(index, &mut row);
        gaps[index] -= simd::dot(&row, &probe);
        simd::add_scaled(&mut gaps, *weight, &row);
    }
    gaps.iter().zip(roots).all(|(gap, root)| root.is_finite() && gap.abs() <= 1e-9 * root)
}
