//! Maps values to positions of moderate size, and positions back to tick labels.
//!
//! kuva has absolute thresholds (its logarithmic axes end at 1e-10), so it is only ever given
//! linear axes over such positions.

use std::sync::Arc;

use itertools::Itertools;
use kuva::render::layout::TickFormat;

/// The share of the data's extent left free at each end of an axis.
const MARGIN: f64 = 0.04;
/// Values that differ by less than this share of their size count as constant.
const RESOLUTION: f64 = 1e-9;
const MOST_LOG_TICKS: f64 = 7.0;
const MOST_INDEX_TICKS: f64 = 14.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    scale: Scale,
    /// The positions of the two ends.
    pub(super) range: (f64, f64),
}

#[derive(Clone, Copy, Debug)]
enum Scale {
    Linear {
        unit: f64,
    },
    /// Positions count decades from ten to the power `origin`.
    Log {
        origin: f64,
    },
}

impl Axis {
    /// A linear axis that just holds the finite values.
    pub(super) fn linear(values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = extent(values).unwrap_or((0.0, 1.0));
        let size = low.abs().max(high.abs());
        let unit = if size.is_normal() { 10_f64.powf(size.log10().floor()) } else { 1.0 };
        let (low, high) = (low / unit, high / unit);
        let slack = if high - low < RESOLUTION { 0.5 } else { 0.0 };
        Self { scale: Scale::Linear { unit }, range: (low - slack, high + slack) }
    }

    /// A logarithmic axis that holds the positive values and at least two powers of ten.
    pub(super) fn log(values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = extent(values.into_iter().map(f64::log10)).unwrap_or((0.0, 1.0));
        let origin = low.floor();
        Self { scale: Scale::Log { origin }, range: (0.0, (high - origin).max(1.0)) }
    }

    /// An axis on which position `p` stands for the value `p * unit`.
    pub(super) fn fixed(range: (f64, f64), unit: f64) -> Self {
        Self { scale: Scale::Linear { unit }, range }
    }

    /// Leaves room for markers at both ends.
    pub(super) fn padded(mut self) -> Self {
        let (low, high) = self.range;
        let margin = MARGIN * (high - low);
        self.range = (low - margin, high + margin);
        self
    }

    /// Leaves room beyond the ends of bars, which stand on position zero.
    pub(super) fn padded_for_bars(self) -> Self {
        let mut axis = self.padded();
        if self.range.0 == 0.0 {
            axis.range.0 = 0.0;
        }
        axis
    }

    /// Widens the shorter of two axes, about its middle, until both span the same amount.
    pub(super) fn equalised(x: Self, y: Self) -> (Self, Self) {
        let unit = x.unit().max(y.unit());
        let half_span = |axis: Self| (axis.range.1 - axis.range.0) / 2.0 * (axis.unit() / unit);
        let half = half_span(x).max(half_span(y));
        let widen = |axis: Self| {
            let middle = axis.range.0.midpoint(axis.range.1) * (axis.unit() / unit);
            Self {
                scale: match axis.scale {
                    Scale::Linear { .. } => Scale::Linear { unit },
                    log @ Scale::Log { .. } => log,
                },
                range: (middle - half, middle + half),
            }
        };
        (widen(x), widen(y))
    }

    /// Where a value lies, if the axis can show it.
    pub(super) fn position(self, value: f64) -> Option<f64> {
        let position = match self.scale {
            Scale::Linear { unit } => value / unit,
            Scale::Log { origin } => value.log10() - origin,
        };
        position.is_finite().then_some(position)
    }

    /// The distance between ticks, where kuva's own choice would not do.
    pub(super) fn tick_step(self) -> Option<f64> {
        let decades = self.range.1 - self.range.0;
        matches!(self.scale, Scale::Log { .. }).then(|| (decades / MOST_LOG_TICKS).ceil())
    }

    /// The same for an axis of indices, which must have no ticks between them.
    pub(super) fn index_step(self) -> Option<f64> {
        (self.range.1 - self.range.0 <= MOST_INDEX_TICKS).then_some(1.0)
    }

    pub(super) fn tick_format(self) -> TickFormat {
        TickFormat::Custom(Arc::new(move |position| {
            tick_label(match self.scale {
                Scale::Linear { unit } => position * unit,
                Scale::Log { origin } => 10_f64.powf(origin + position),
            })
        }))
    }

    fn unit(self) -> f64 {
        match self.scale {
            Scale::Linear { unit } => unit,
            Scale::Log { .. } => 1.0,
        }
    }
}

/// The least and greatest finite values.
pub(super) fn extent(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    values.into_iter().filter(|value| value.is_finite()).minmax().into_option()
}

fn tick_label(value: f64) -> String {
    // Twelve digits drop the noise of scaling, and adding zero drops the sign of -0.
    let value = format!("{value:.11e}").parse().unwrap_or(value) + 0.0;
    if !value.is_finite() {
        String::new()
    } else if value == 0.0 || (1e-3..1e6).contains(&value.abs()) {
        value.to_string()
    } else {
        format!("{value:e}")
    }
}
