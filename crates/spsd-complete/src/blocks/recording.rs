use std::ops::{Range, RangeInclusive};

use linalg_core::checks::check_memory;
use linalg_core::{Real, RowMatrix, View, dense};

use crate::Error;

/// How far values may lie from their mean, for their squares to be held.
const SPREADS: RangeInclusive<f64> = 1e-153..=1e151;

/// The unbiased covariance of a recording's columns, with NaN for pairs that share too few rows.
pub(super) struct Moments {
    pub(super) covariance: RowMatrix,
    pub(super) counts: Counts,
}

/// How many rows lie behind each entry.
pub(super) enum Counts {
    All(usize),
    ByPair(RowMatrix),
}

impl Moments {
    pub(super) fn of<T: Real>(recording: View<'_, T>, variables: &[usize]) -> Result<Self, Error> {
        let (rows, columns) = (recording.nrows(), recording.ncols());
        if rows < 2 {
            return Err(Error::TooFewSamples(rows));
        }
        check_memory(
            columns,
            16 * columns,
            "split the recording into overlapping groups of columns",
        )?;
        let (means, has_gaps) = column_means(recording, variables)?;
        // With gaps, marks of presence stand beside the centred values, so that one product gives
        // every pair's sums and count as well.
        let width = if has_gaps { 2 * columns } else { columns };
        let centred = |range: Range<usize>| {
            let mut block = RowMatrix::<f64>::zeros(range.len(), width);
            for (position, row) in range.enumerate() {
                let (values, marks) = block.row_mut(position).split_at_mut(columns);
                recording.copy_row(row, values);
                marks
                    .iter_mut()
                    .zip(&*values)
                    .for_each(|(mark, value)| *mark = f64::from(!value.is_nan()));
                values.iter_mut().zip(&means).for_each(|(value, mean)| {
                    *value = if value.is_nan() { 0.0 } else { *value - mean }
                });
            }
            block
        };
        let sums = dense::cross_product(rows, width, &centred);
        if !has_gaps {
            let covariance =
                RowMatrix::from_fn(columns, columns, |i, j| sums[(i, j)] / (rows - 1) as f64);
            return Ok(Self { covariance, counts: Counts::All(rows) });
        }
        let counts = RowMatrix::from_fn(columns, columns, |i, j| sums[(columns + i, columns + j)]);
        let covariance = RowMatrix::from_fn(columns, columns, |i, j| match counts[(i, j)] {
            // A few stray rows would turn a gap into an entry that is mostly noise.
            count if count < (counts[(i, i)].min(counts[(j, j)]) / 10.0).clamp(2.0, 200.0) => {
                f64::NAN
            }
            count => {
                (sums[(i, j)] - sums[(i, columns + j)] * sums[(j, columns + i)] / count)
                    / (count - 1.0)
            }
        });
        Ok(Self { covariance, counts: Counts::ByPair(counts) })
    }
}

impl Counts {
    pub(super) fn least_among(&self, members: &[usize]) -> usize {
        match self {
            &Self::All(rows) => rows,
            Self::ByPair(counts) => members
                .iter()
                .flat_map(|&i| members.iter().map(move |&j| counts[(i, j)] as usize))
                .min()
                .unwrap_or(0),
        }
    }
}

/// The means of the values that are present, and whether any are not.
fn column_means<T: Real>(
    recording: View<'_, T>,
    variables: &[usize],
) -> Result<(Vec<f64>, bool), Error> {
    let columns = recording.ncols();
    let (mut means, mut counts, mut values) =
        (vec![0.0; columns], vec![0.0; columns], vec![0f64; columns]);
    let mut spreads = vec![0f64; columns];
    for row in 0..recording.nrows() {
        recording.copy_row(row, &mut values);
        if let Some(column) = values.iter().position(|value| value.is_infinite()) {
            return Err(linalg_core::Error::NotFinite { row, column, value: values[column] }.into());
        }
        // A running mean is exact for a constant column, which so gets no variance from rounding.
        for (((mean, count), spread), value) in means
            .iter_mut()
            .zip(&mut counts)
            .zip(&mut spreads)
            .zip(&values)
            .filter(|(_, value)| !value.is_nan())
        {
            *spread = spread.max((value - *mean).abs() * f64::from(*count > 0.0));
            *count += 1.0;
            *mean += (value - *mean) / *count;
        }
    }
    if let Some(column) =
        spreads.iter().position(|spread| *spread > 0.0 && !SPREADS.contains(spread))
    {
        return Err(Error::VarianceRange(variables[column]));
    }
    Ok((means, counts.iter().any(|&count| count < recording.nrows() as f64)))
}
