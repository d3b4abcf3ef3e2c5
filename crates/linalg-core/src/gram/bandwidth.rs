use crate::real::unit_scale;
use crate::{AnyView, Error, Real, View, simd};

/// Rows that stand for a larger table.
const SAMPLE_ROWS: usize = 512;

/// The median Euclidean distance between rows that differ: the usual bandwidth of an rbf kernel.
///
/// Past 512 rows it is taken over 512 of them, spread by a fixed rule. If all rows are equal it is 1.
///
/// # Errors
/// [`Error::NotFinite`] for a row that it reads.
pub fn median_distance<'a, T: Real>(points: impl Into<View<'a, T>>) -> Result<f64, Error> {
    of_table(AnyView::of(points))
}

/// The rows of a table of `len` that [`median_distance`] reads, unless they are all equal.
pub fn median_distance_rows(len: usize) -> Vec<usize> {
    let count = len.min(SAMPLE_ROWS);
    // Equal steps could fall in with a period of the data; the golden ratio falls in with none.
    let spread = |stratum: usize| {
        let (start, end) = (stratum * len / count, (stratum + 1) * len / count);
        start + ((stratum as f64 * 0.618_033_988_75).fract() * (end - start) as f64) as usize
    };
    (0..count).map(spread).collect()
}

fn of_table(points: AnyView<'_>) -> Result<f64, Error> {
    let len = points.nrows();
    if let Some(median) = among(points, &median_distance_rows(len))? {
        return Ok(median);
    }
    let differs = |&row: &usize| {
        (0..points.ncols()).any(|column| points.get(row, column) != points.get(0, column))
    };
    let rare: Vec<usize> =
        (0..len.min(1)).chain((0..len).filter(differs)).take(SAMPLE_ROWS).collect();
    Ok(among(points, &rare)?.unwrap_or(1.0))
}

/// `None` if the rows are all equal.
fn among(points: AnyView<'_>, rows: &[usize]) -> Result<Option<f64>, Error> {
    let (count, mut sample) = (rows.len(), points.select_rows(rows));
    let largest = sample.view().largest_magnitude().or_else(|_| points.largest_magnitude())?;
    let scale = unit_scale(largest);
    simd::scale(sample.as_mut_slice(), scale);

    let rows: Vec<&[f64]> = (0..count).map(|row| sample.row(row)).collect();
    let mut all = vec![0.0; count * count];
    simd::squared_distances(&rows, &rows, &mut all);
    let below_diagonal = (0..count).flat_map(|row| &all[row * count..][..row]);
    let mut squares: Vec<f64> = below_diagonal.copied().filter(|&square| square > 0.0).collect();
    let Some(last) = squares.len().checked_sub(1) else {
        return Ok(None);
    };
    let mut nth = |index| squares.select_nth_unstable_by(index, f64::total_cmp).1.sqrt();
    Ok(Some((nth(last / 2) + nth(last.div_ceil(2))) / 2.0 / scale))
}
