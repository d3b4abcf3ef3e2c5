use std::ops::Range;

use faer::Par;
use faer::linalg::triangular_solve::solve_unit_lower_triangular_in_place;

use super::product::{by_rows, multiply_add};
use crate::{Error, Progress, RowMatrix, View, parallel, simd};

/// Columns eliminated between two updates of the rest: in a large matrix, and in a small one.
const PANELS: (usize, usize) = (192, 24);
/// Rows in the block that one thread updates.
const BLOCK_ROWS: usize = 192;

/// Blocked LDLᵀ without pivoting, on the lower triangle of a symmetric matrix: eliminates the
/// first `count` variables, and leaves the others' Schur complement in the trailing triangle.
/// Below the diagonal, the eliminated columns hold LD.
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
    assert!(order == matrix.ncols() && count <= order, "the matrix has no such variables");
    let panel = if order > 3 * PANELS.0 { PANELS.0 } else { PANELS.1 };
    for start in (0..count).step_by(panel) {
        progress.report("factorising", start, count)?;
        let width = panel.min(count - start);
        // The little that lies past a small panel is cheapest to finish along with it.
        if order - start <= PANELS.1 {
            eliminate_unblocked(matrix, start..order, width, pivot);
            break;
        }
        let mut reciprocals = Vec::with_capacity(width);
        let mut block = RowMatrix::from_view(
            matrix.view().rows(start..start + width).columns(start..start + width),
        );
        eliminate(&mut block, width, Progress::default(), &mut |index, entry| {
            let value = pivot(start + index, entry);
            reciprocals.push(value.recip());
            value
        })?;
        // The block now holds LD below its diagonal, and so must the matrix.
        for row in 0..width {
            matrix.row_mut(start + row)[start..start + row].copy_from_slice(&block.row(row)[..row]);
            block
                .row_mut(row)
                .iter_mut()
                .zip(&reciprocals)
                .for_each(|(entry, reciprocal)| *entry *= reciprocal);
        }
        if start + width < order {
            update_below(matrix, start, block.view(), &reciprocals);
        }
    }
    Ok(())
}

/// Eliminates the first `count` of a few variables, within their diagonal block.
fn eliminate_unblocked(
    matrix: &mut RowMatrix,
    block: Range<usize>,
    count: usize,
    pivot: &mut dyn FnMut(usize, f64) -> f64,
) {
    let (order, entries) = (matrix.ncols(), matrix.as_mut_slice());
    let mut multipliers = [0.0; PANELS.1];
    for column in block.clone().take(count) {
        let reciprocal = pivot(column, entries[column * order + column]).recip();
        for (below, row) in (column + 1..block.end).enumerate() {
            let leading = entries[row * order + column];
            multipliers[below] = leading * reciprocal;
            for (entry, multiplier) in
                entries[row * order..][column + 1..=row].iter_mut().zip(&multipliers)
            {
                *entry -= leading * multiplier;
            }
        }
    }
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

    parallel::for_each_chunk(below, BLOCK_ROWS * order, height * width * width, |_, rows| {
        let count = rows.len() / order;
        let panel = by_rows(&mut rows[start..], count, width, order);
        solve_unit_lower_triangular_in_place(unit_lower.to_faer(), panel.transpose_mut(), Par::Seq);
    });
    let solved = View::of_rows(&below[start..], height, width, order);
    let panel = RowMatrix::<f64>::from_view(solved);
    let mut scaled = RowMatrix::zeros(width, height);
    scaled.for_each_block(8, 16 * height * width, |first, columns| {
        for row in 0..height {
            let entries = panel.row(row)[first..].iter().zip(&reciprocals[first..]);
            for (column, (entry, reciprocal)) in columns.chunks_exact_mut(height).zip(entries) {
                column[row] = entry * reciprocal;
            }
        }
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

/// The diagonal of the inverse of a matrix that [`eliminate`] has factorised whole, with these
/// `pivots`. It costs as much as the factorisation did.
pub fn inverse_diagonal(mut factor: RowMatrix, pivots: &[f64]) -> Vec<f64> {
    let order = pivots.len();
    factor.for_each_block(BLOCK_ROWS, 8 * order * order, |_, rows| {
        rows.iter_mut().zip(pivots.iter().cycle()).for_each(|(entry, pivot)| *entry /= pivot);
    });
    let blocks = parallel::map_ranges(order, BLOCK_ROWS, order.pow(3) / 6, |columns| {
        // These columns of L⁻¹, each as a row, are zero above the diagonal.
        let (below, len) = (columns.start..order, order - columns.start);
        let mut inverse =
            RowMatrix::from_fn(columns.len(), len, |row, column| f64::from(row == column));
        let lower = factor.view().rows(below.clone()).columns(below.clone());
        let solved = by_rows(inverse.as_mut_slice(), columns.len(), len, len).transpose_mut();
        solve_unit_lower_triangular_in_place(lower.to_faer(), solved, Par::Seq);
        let reciprocals: Vec<f64> = pivots[below].iter().map(|pivot| pivot.recip()).collect();
        inverse.as_mut_slice().iter_mut().for_each(|entry| *entry *= *entry);
        (0..columns.len())
            .map(|row| simd::dot(inverse.row(row), &reciprocals))
            .collect::<Vec<f64>>()
    });
    blocks.concat()
}
