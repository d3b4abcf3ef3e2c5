//! An orthonormal basis for the columns of a model matrix.

use linalg_core::{Progress, RowMatrix, simd};

use crate::{Alias, Error};

/// A column with less than this share of its length outside the span of earlier ones is aliased.
const ALIASED: f64 = 1e-11;

/// Makes the rows orthonormal, in order, so that an aliased term is blamed on earlier ones.
/// Returns the transform, the logarithm of the square of a factor left out of it, and the log
/// determinant of the rows' Gram matrix.
pub(crate) fn orthonormalize(
    columns: &mut RowMatrix,
    progress: Progress<'_>,
) -> Result<(RowMatrix, f64, f64), Error> {
    let (terms, len) = (columns.nrows(), columns.ncols());
    let (mut transform, mut units) = (RowMatrix::zeros(terms, terms), Vec::new());
    let (mut basis, mut kept): (Vec<&[f64]>, Vec<usize>) = (Vec::new(), Vec::new());
    let (mut log_det, mut aliases) = (0.0, Vec::new());
    for (term, column) in columns.as_mut_slice().chunks_exact_mut(len).enumerate() {
        progress.report("whitening", term, terms)?;
        let unit = column.iter().fold(f64::MIN_POSITIVE, |most, value| most.max(value.abs()));
        simd::scale(column, unit.recip());
        units.push(unit);
        let before = simd::dot(column, column);
        let (coordinates, left) = simd::remove_span(column, &basis);
        let mut combination = vec![0.0; terms];
        for (&earlier, coordinate) in kept.iter().zip(coordinates) {
            simd::add_scaled(&mut combination, -coordinate, transform.row(earlier));
        }
        if left <= ALIASED * ALIASED * before {
            let with = (0..term).filter(|&other| combination[other].abs() > ALIASED.sqrt());
            aliases.push(Alias { term, with: with.collect() });
            continue;
        }
        combination[term] = 1.0;
        simd::add_scaled(transform.row_mut(term), left.sqrt().recip(), &combination);
        simd::scale(column, left.sqrt().recip());
        log_det += left.ln() + 2.0 * unit.ln();
        basis.push(column);
        kept.push(term);
    }
    if !aliases.is_empty() {
        return Err(Error::Aliased { aliases, names: Vec::new() });
    }
    let least = units.iter().copied().fold(f64::INFINITY, f64::min);
    let scaled = RowMatrix::from_fn(terms, terms, |a, b| transform[(a, b)] * (least / units[b]));
    Ok((scaled, -2.0 * least.ln(), log_det))
}
