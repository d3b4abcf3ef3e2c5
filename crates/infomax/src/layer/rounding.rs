//! How finely a channel was stored. Channels that sum to zero no longer quite do once they are
//! rounded, and that noise must not count as a source.

use linalg_core::AnyView;

const SAMPLES: usize = 2048;
/// A signal with fewer levels than this among its largest values is discrete, not rounded.
const LEAST_LEVELS: usize = 16;
/// Scaled integers that were then stored as `f32` have steps that differ by up to this factor.
const JITTER: f64 = 1.05;

/// The variance that rounding added to each channel, as a share of the channel's own.
pub(super) fn rounding_shares(data: AnyView<'_>, deviations: &[f64]) -> Vec<f64> {
    let (count, channels) = (data.nrows().min(SAMPLES), data.ncols());
    let mut columns = vec![Vec::with_capacity(count); channels];
    for index in 0..count {
        for (channel, column) in columns.iter_mut().enumerate() {
            column.push(data.get(index * data.nrows() / count, channel));
        }
    }
    let share = |(mut values, deviation): (Vec<f64>, &f64)| {
        // Floating-point and decimal grids are coarsest at the largest values. Signs stay,
        // because a grid need not pass through zero.
        values.select_nth_unstable_by(count * 3 / 4, |a, b| a.abs().total_cmp(&b.abs()));
        let largest = &mut values[count * 3 / 4..];
        largest.sort_unstable_by(f64::total_cmp);
        let gaps = largest.windows(2).map(|pair| (pair[1] - pair[0]) / deviation);
        let step = gaps.clone().filter(|&gap| gap > 1e-12).fold(f64::INFINITY, f64::min);
        // On a grid, many gaps are the same one step, or none. Elsewhere the least gap is chance.
        let is_grid = gaps.clone().filter(|&gap| gap < JITTER * step).count() >= 4;
        let levels = gaps.filter(|&gap| gap >= step).count();
        if is_grid && levels >= LEAST_LEVELS && step < 0.1 { step * step / 12.0 } else { 0.0 }
    };
    columns.into_iter().zip(deviations).map(share).collect()
}
