use faer::Par;
use faer::linalg::triangular_solve::solve_unit_lower_triangular_in_place;

use super::product::{by_rows, multiply_add};
use crate::{Error, Progress, RowMatrix, View, parallel, simd};

/// Columns eliminated between two updates of the rest.
const PANEL: usize = 96;
/// Rows in the block that one thread updates.
const BLOCK_ROWS: usize = 192;

/// Blocked LDLᵀ without pivoting, on the lower triangle of a symmetric matrix: eliminates the
/// first `count` variables, and leaves the others' Schur complement in the trailing triangle.
///
/// `pivot` sees each variable and its diagonal entry in turn, and returns the value to divide
/// by. So it can sum a determinant, shift the diagonal or toss a coin; infinity drops the variable.
///
/// # Errors
/// [`Error::Cancelled`].
///
/// # Panics
/// If the matrix is not square, or has fewer than `count` rows.
pub fn eliminate(
    matrix: &mut RowMatrix,
    count: usize,
    progress: Progress<'_>,
    pivot: &mut dyn FnMut(usize, f64) -> f64,
) -> Result<(), Error> {
    let order = matrix.nrows();
    assert!(
        order == matrix.ncols() && count <= order,
        "the matrix has no such variables"
    );
    for start in (0..count).step_by(PANEL) {
        progress.report("factorising", start, count)?;
        // The little that lies past a small panel is cheapest to finish along with it.
        let width = PANEL.min(count - start);
        let size = if order - start <= 32 {
            order - start
        } else {
            width
        };
        let (unit_lower, reciprocals) = eliminate_block(matrix, start, size, width, pivot);
        if start + size < order {
            update_below(matrix, start, unit_lower.view().transpose(), &reciprocals);
        }
    }
    Ok(())
}

/// Eliminates `width` variables within the diagonal block of `size` at `start`. Returns Lᵀ and 1/D.
fn eliminate_block(
    matrix: &mut RowMatrix,
    start: usize,
    size: usize,
    width: usize,
    pivot: &mut dyn FnMut(usize, f64) -> f64,
) -> (RowMatrix, Vec<f64>) {
    let mut multipliers = RowMatrix::zeros(width, size);
    let mut reciprocals = vec![0.0; width];
    simd::vectorized(
        #[inline(always)]
        || {
            for column in 0..width {
                reciprocals[column] =
                    pivot(start + column, matrix[(start + column, start + column)]).recip();
                let multipliers = multipliers.row_mut(column);
                for row in column + 1..size {
                    let entries = &mut matrix.row_mut(start + row)[start + column..=start + row];
                    let leading = entries[0];
                    multipliers[row] = leading * reciprocals[column];
                    for (entry, multiplier) in
                        entries[1..].iter_mut().zip(&multipliers[column + 1..])
                    {
                        *entry -= leading * multiplier;
                    }
                }
            }
        },
    );
    (multipliers, reciprocals)
}

/// Carries an eliminated diagonal block's effect to all the rows below it.
fn update_below(
    matrix: &mut RowMatrix,
    start: usize,
    unit_lower: View<'_, f64>,
    reciprocals: &[f64],
) {
    let (order, width) = (matrix.nrows(), reciprocals.len());
    let end = start + width;
    let height = order - end;
    let below = &mut matrix.as_mut_slice()[end * order..];

    parallel::for_each_chunk(
        below,
        BLOCK_ROWS * order,
        height * width * width,
        |_, rows| {
            let count = rows.len() / order;
            let panel = by_rows(&mut rows[start..], count, width, order);
            solve_unit_lower_triangular_in_place(
                unit_lower.to_faer(),
                panel.transpose_mut(),
                Par::Seq,
            );
        },
    );
    let panel = RowMatrix::<f64>::from_view(View::of_rows(&below[start..], height, width, order));
    let scaled = RowMatrix::from_fn(width, height, |column, row| {
        panel[(row, column)] * reciprocals[column]
    });

    parallel::for_each_chunk(
        below,
        BLOCK_ROWS * order,
        height * height * width / 2,
        |offset, rows| {
            let (first, last) = (offset / order, (offset + rows.len()) / order);
            multiply_add(
                &mut rows[end..],
                order,
                -1.0,
                panel.view().rows(first..last),
                scaled.view().columns(0..last),
            );
        },
    );
}
