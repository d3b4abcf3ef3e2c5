use linalg_core::checks::{check_index, check_length, check_some};
use linalg_core::{RowMatrix, View, dense};
use nalgebra::DMatrix;

use crate::error::Error;

/// How far `unmixing` × `mixing` is from a scaled permutation: 0 if it is one, and 1 if all its
/// entries have one size. The first is sources x channels, and the second channels x sources.
///
/// # Errors
/// If the product is not square or has a row or column of zeros, or a value is not finite.
pub fn amari_distance<'a, 'b>(
    unmixing: impl Into<View<'a, f64>>,
    mixing: impl Into<View<'b, f64>>,
) -> Result<f64, Error> {
    distance(&gains(unmixing.into(), mixing.into())?.abs())
}

/// The Amari distance between subspaces: that of the norms of the product's blocks. `found` groups
/// the rows of `unmixing`, and `truth` the columns of `mixing`.
///
/// # Errors
/// As for [`amari_distance`], or if a group names a source that is not there.
pub fn block_amari_distance<'a, 'b>(
    unmixing: impl Into<View<'a, f64>>,
    mixing: impl Into<View<'b, f64>>,
    found: &[Vec<usize>],
    truth: &[Vec<usize>],
) -> Result<f64, Error> {
    let gains = gains(unmixing.into(), mixing.into())?;
    for (groups, count) in [(found, gains.nrows()), (truth, gains.ncols())] {
        groups.iter().flatten().try_for_each(|&source| check_index("component", source, count))?;
    }
    let norm = |i: usize, j: usize| gains.select_rows(&found[i]).select_columns(&truth[j]).norm();
    distance(&DMatrix::from_fn(found.len(), truth.len(), norm))
}

/// The product, up to a factor that keeps it in range.
fn gains(unmixing: View<'_, f64>, mixing: View<'_, f64>) -> Result<DMatrix<f64>, Error> {
    check_length("rows of the mixing matrix", mixing.nrows(), unmixing.ncols())?;
    let scaled = |matrix: View<'_, f64>| {
        let size = matrix.largest_magnitude()?.max(f64::MIN_POSITIVE);
        Ok::<_, Error>(RowMatrix::from_fn(matrix.nrows(), matrix.ncols(), |i, j| {
            matrix[(i, j)] / size
        }))
    };
    Ok(dense::multiply(scaled(unmixing)?.view(), scaled(mixing)?.view()).to_matrix())
}

fn distance(sizes: &DMatrix<f64>) -> Result<f64, Error> {
    let order = sizes.ncols();
    check_some("sources", order)?;
    check_length("sources found", sizes.nrows(), order)?;
    let rows: f64 = sizes.row_iter().map(|row| row.sum() / row.max() - 1.0).sum();
    let columns: f64 = sizes.column_iter().map(|column| column.sum() / column.max() - 1.0).sum();
    let distance = (rows + columns) / (2 * order * (order - 1)).max(1) as f64;
    if distance.is_finite() { Ok(distance) } else { Err(Error::Singular("unmixed mixing")) }
}
