//! What tells one component from another.

use linalg_core::checks::check_some;
use linalg_core::{AnyView, Real, RowMatrix, View, parallel, simd};

use super::{Ica, Unmixing};
use crate::error::Error;
use crate::layer::{apply, highpass};

impl Ica<'_> {
    /// The sources as a fit with these settings saw them: high-passed, if it was.
    ///
    /// # Errors
    /// If the data is empty, not finite or not the model's width, or a setting is out of range.
    pub fn fitted_sources<'v, T: Real>(
        &self,
        model: &Unmixing,
        data: impl Into<View<'v, T>>,
    ) -> Result<RowMatrix<f32>, Error> {
        self.filtered_sources(model, AnyView::of(data))
    }

    fn filtered_sources(
        &self,
        model: &Unmixing,
        data: AnyView<'_>,
    ) -> Result<RowMatrix<f32>, Error> {
        self.check(data.ncols())?;
        check_some("samples", data.nrows())?;
        let mut sources = apply(data, model.mean(), model.unmixing(), &[])?;
        self.filter(&mut sources)?;
        if !sources.as_slice().iter().fold(true, |all, value: &f32| all & value.is_finite()) {
            return Err(Error::Overflow("result"));
        }
        Ok(sources)
    }

    /// Applies the fit's high-pass filter, if it has one, to each column in place. On the result of
    /// [`Unmixing::transform`] it gives [`fitted_sources`](Self::fitted_sources) without a copy.
    ///
    /// # Errors
    /// If there are no rows, or a setting is out of range.
    pub fn filter(&self, sources: &mut RowMatrix<f32>) -> Result<(), Error> {
        self.check(self.start.map_or(sources.ncols(), |start| start.ncols()))?;
        check_some("samples", sources.nrows())?;
        if let Some((cutoff, rate)) = self.highpass {
            highpass(sources, cutoff / rate);
        }
        Ok(())
    }
}

/// The excess kurtosis of each column: 0 for a Gaussian or a constant, negative for a flat source
/// such as hum, and large for rare peaks such as blinks and heartbeats.
///
/// # Errors
/// If there are no rows, or a value or its fourth power is not finite.
pub fn kurtosis<'a, T: Real>(sources: impl Into<View<'a, T>>) -> Result<Vec<f64>, Error> {
    excess_kurtosis(AnyView::of(sources))
}

fn excess_kurtosis(sources: AnyView<'_>) -> Result<Vec<f64>, Error> {
    let (count, width) = (sources.nrows(), sources.ncols());
    check_some("samples", count)?;
    // Powers are taken about the first row, so that a large mean cancels nothing.
    let mut origin = vec![0.0; width];
    sources.copy_row(0, &mut origin);
    let parts =
        parallel::map_ranges(count, count.div_ceil(16).max(4096), 8 * count * width, |rows| {
            let (mut sums, mut values) = ([(); 4].map(|()| vec![0.0; width]), vec![0.0_f64; width]);
            let [first, second, third, fourth] = sums.each_mut().map(|sums| &mut sums[..width]);
            simd::vectorized(
                #[inline(always)]
                || {
                    for row in rows {
                        sources.copy_row(row, &mut values);
                        let (values, origin) = (&values[..width], &origin[..width]);
                        for column in 0..width {
                            let value = values[column] - origin[column];
                            let square = value * value;
                            first[column] += value;
                            second[column] += square;
                            third[column] += square * value;
                            fourth[column] += square * square;
                        }
                    }
                },
            );
            sums
        });
    let excess = |column: usize| {
        let moment = |power: usize| parts.iter().map(|sums| sums[power][column]).sum::<f64>();
        let [mean, second, third, fourth] = [0, 1, 2, 3].map(|power| moment(power) / count as f64);
        let variance = second - mean * mean;
        let central = fourth - mean * (4.0 * third - mean * (6.0 * second - 3.0 * mean * mean));
        if variance == 0.0 { 0.0 } else { central / variance / variance - 3.0 }
    };
    let excesses: Vec<f64> = (0..width).map(excess).collect();
    if excesses.iter().all(|excess| excess.is_finite()) {
        return Ok(excesses);
    }
    sources.largest_magnitude()?;
    Err(Error::Overflow("kurtosis"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kurtosis_matches_that_of_a_coin() {
        // A coin of bias p has (1 - 6pq) / pq.
        let coins = RowMatrix::from_fn(10_000, 3, |row, column| {
            1e6 + f64::from(row % [2, 10, 1][column] == 0)
        });
        for (found, expected) in kurtosis(&coins).unwrap().into_iter().zip([-2.0, 0.46 / 0.09, 0.0])
        {
            assert!((found - expected).abs() < 1e-9, "{found} for {expected}");
        }
    }
}
