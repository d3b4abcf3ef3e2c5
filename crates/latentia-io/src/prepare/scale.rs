//! Standardising columns that are in different units.

use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use super::first_fault;
use crate::Note;
use crate::error::Result;
use crate::table::{Table, Values};

/// From this many columns on, a table is more likely pixels or coordinates than measurements.
const WIDE: usize = 48;

/// Whether to give every column mean 0 and standard deviation 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scale {
    /// Only for a text table whose columns are plainly in different units.
    Auto,
    /// Always.
    Standard,
    /// Never.
    #[default]
    None,
}

impl Scale {
    /// How to standardise values that are in memory, if at all. `Auto` takes them as a text table.
    pub fn scaling_of(self, values: Values<'_>) -> Option<Scaling> {
        self.plan(values).map(|(scaling, _)| scaling)
    }

    /// The scaling, and under `Auto` the column that calls for it.
    fn plan(self, values: Values<'_>) -> Option<(Scaling, Option<usize>)> {
        match self {
            Self::None => None,
            Self::Standard => Some((Scaling::of(values), None)),
            Self::Auto if has_one_unit(values) => None,
            Self::Auto => {
                let scaling = Scaling::of(values);
                scaling.outsized_column(values).map(|j| (scaling, Some(j)))
            }
        }
    }
}

/// The statistics by which columns were standardised, for treating other rows alike.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scaling {
    /// The mean of each column.
    pub means: Vec<f64>,
    /// The standard deviation of each column, with divisor n.
    pub deviations: Vec<f64>,
}

impl Scaling {
    /// The standardised `value` of a column. A constant column is only centred.
    ///
    /// # Panics
    ///
    /// If there is no such column.
    pub fn apply(&self, column: usize, value: f64) -> f64 {
        let (mean, deviation) = (self.means[column], self.deviations[column]);
        // Halves cannot overflow when subtracted.
        if deviation > 0.0 { (value / 2.0 - mean / 2.0) / deviation * 2.0 } else { value - mean }
    }

    /// The statistics of the finite values.
    pub(super) fn of(values: Values<'_>) -> Self {
        let ncols = values.shape().1;
        // In units of its largest value, no column overflows and a constant one sums exactly.
        let (mut units, mut counts) = (vec![f64::MIN_POSITIVE; ncols], vec![0.0; ncols]);
        values.for_each_row(|_, row| {
            for (x, unit, count) in
                izip!(row, &mut units, &mut counts).filter(|cell| cell.0.is_finite())
            {
                *unit = unit.max(x.abs());
                *count += 1.0;
            }
        });
        let average = |term: &dyn Fn(&[f64], &mut [f64])| {
            let mut sums = vec![0.0; ncols];
            values.for_each_row(|_, row| term(row, &mut sums));
            izip!(sums, &counts).map(|(sum, count)| sum / count).collect_vec()
        };
        let finite = |x: f64| if x.is_finite() { x } else { 0.0 };
        let means = average(&|row, sums| {
            izip!(sums, row, &units).for_each(|(sum, x, unit)| *sum += finite(x / unit));
        });
        let variances = average(&|row, sums| {
            izip!(sums, row, &units, &means)
                .for_each(|(sum, x, unit, mean)| *sum += finite(x / unit - mean).powi(2));
        });
        Self {
            means: izip!(means, &units).map(|(mean, unit)| mean * unit).collect(),
            deviations: izip!(variances, &units)
                .map(|(variance, unit)| variance.sqrt() * unit)
                .collect(),
        }
    }

    /// The column with the widest spread, if that is out of all proportion to the others.
    fn outsized_column(&self, values: Values<'_>) -> Option<usize> {
        let spreads =
            self.deviations.iter().copied().enumerate().filter(|&(_, spread)| spread > 0.0);
        let (columns, spreads): (Vec<_>, Vec<_>) =
            spreads.sorted_by(|a, b| b.1.total_cmp(&a.1)).unzip();
        let (&widest, count) = (spreads.first()?, spreads.len());
        let variance = |spreads: &[f64]| spreads.iter().map(|s| (s / widest).powi(2)).sum::<f64>();
        // Wide tables of one unit have some quiet columns, and embeddings a few loud ones.
        let is_outsized = match count {
            WIDE.. if variance(&spreads[..3]) > 0.75 * variance(&spreads) => true,
            _ if is_image(values) => false,
            ..WIDE => widest > 10.0 * spreads[count - 1] || count > 2 && widest > 5.0 * spreads[1],
            WIDE..256 => widest > 10.0 * spreads[count / 2],
            _ => widest > 100.0 * spreads[count / 2],
        };
        is_outsized.then_some(columns[0])
    }
}

pub(super) fn apply(table: &mut Table, scale: Scale, is_text: bool) -> Result<()> {
    let plan = match scale {
        Scale::None => return Ok(()),
        Scale::Auto if !is_text => None,
        _ => scale.plan(table.values()),
    };
    let Some((scaling, outsized)) = plan else {
        table.notes.push(Note::Unscaled);
        return Ok(());
    };
    let note = outsized.map_or(Note::Standardised, |j| Note::MixedUnits(table.frame.column(j)));
    table.frame.matrix = table.frame.matrix.map(|j, x| scaling.apply(j, x))?;
    table.scaling = Some(scaling);
    table.notes.push(note);
    Ok(())
}

/// Recognises indicators, unit embeddings and symmetric matrices, whatever their spreads.
fn has_one_unit(values: Values<'_>) -> bool {
    let (nrows, ncols) = values.shape();
    let is_binary = || all(values, |x| x == 0.0 || x == 1.0);
    let is_embedding = || ncols >= WIDE && all(values, |x| x.abs() <= 1.0);
    let is_symmetric = || {
        nrows == ncols && (0..nrows).all(|i| (0..i).all(|j| values.get(i, j) == values.get(j, i)))
    };
    is_binary() || is_embedding() || is_symmetric()
}

/// Bytes or fractions, perhaps with a class label beside them.
fn is_image(values: Values<'_>) -> bool {
    values.shape().1 >= WIDE && all(values, |x| x.abs() <= 1.0 || f64::from(x as u8) == x)
}

fn all(values: Values<'_>, holds: impl Fn(f64) -> bool) -> bool {
    first_fault(values, |x| !x.is_nan() && !holds(x)).is_none()
}
