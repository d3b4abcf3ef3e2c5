//! The mean of each column, over rows that may come a block at a time.

use itertools::izip;

use crate::table::Values;

/// Running means of the finite values. They cannot overflow, and are exact for a constant column.
#[derive(Debug, Default)]
pub(crate) struct Means {
    means: Vec<f64>,
    counts: Vec<f64>,
}

impl Means {
    pub(crate) fn of(values: Values<'_>) -> Vec<f64> {
        let mut means = Self::default();
        means.add(values);
        means.get()
    }

    pub(crate) fn add(&mut self, values: Values<'_>) {
        self.means.resize(values.shape().1, 0.0);
        self.counts.resize(values.shape().1, 0.0);
        values.for_each_row(|_, row| {
            for (x, mean, count) in izip!(row, &mut self.means, &mut self.counts) {
                *count += if x.is_finite() { 1.0 } else { 0.0 };
                let step = (x / 2.0 - *mean / 2.0) * (2.0 / *count);
                *mean += if x.is_finite() { step } else { 0.0 };
            }
        });
    }

    /// NaN for a column that has no values.
    pub(crate) fn get(&self) -> Vec<f64> {
        let mean = |(&mean, &count)| if count > 0.0 { mean } else { f64::NAN };
        self.means.iter().zip(&self.counts).map(mean).collect()
    }
}
