//! Which channels of a recording hold sound, and the offsets that they ride on.

use linalg_core::AnyView;

/// A channel this far below the loudest in amplitude is the hiss of an unused input.
const FAINT: f64 = 0.01;

/// What the transform sees of a channel: (sample - offset) × gain.
#[derive(Debug, Clone, Copy)]
pub(super) struct Level {
    pub(super) offset: f64,
    pub(super) gain: f64,
}

impl Level {
    pub(super) const UNCHANGED: Self = Self { offset: 0.0, gain: 1.0 };
}

/// Takes off each channel's mean, whose power would hide the voices' pauses, and divides by `peak`.
///
/// Flat channels get no gain. Nor do faint ones, unless the others are fewer than `needed`, or one
/// is the `reference`. Also returns the reference, which by default is the first that is not faint.
pub(super) fn measure(
    waveform: AnyView<'_>,
    peak: f64,
    needed: usize,
    reference: Option<usize>,
) -> (Vec<Level>, Option<usize>) {
    let moments: Vec<_> =
        (0..waveform.ncols()).map(|at| mean_and_deviation(waveform, at)).collect();
    let faint = FAINT * moments.iter().map(|moments| moments.1).fold(0.0, f64::max);
    let has_enough = moments.iter().filter(|moments| moments.1 > faint).count() >= needed;
    let reference = reference.or_else(|| moments.iter().position(|moments| moments.1 > faint));
    let level = |(channel, (offset, deviation))| {
        let least = if has_enough && reference != Some(channel) { faint } else { 0.0 };
        Level { offset, gain: if deviation > least { peak.recip() } else { 0.0 } }
    };
    (moments.into_iter().enumerate().map(level).collect(), reference)
}

fn mean_and_deviation(waveform: AnyView<'_>, channel: usize) -> (f64, f64) {
    // Sums are taken about the first sample, so that a flat channel gives exactly 0.
    let (origin, count): (f64, _) = (waveform.get(0, channel), waveform.nrows() as f64);
    let (mut sum, mut squares) = (0.0, 0.0);
    for row in 0..waveform.nrows() {
        let sample = waveform.get(row, channel);
        sum += sample - origin;
        squares += (sample - origin).powi(2);
    }
    (origin + sum / count, (squares / count - (sum / count).powi(2)).max(0.0).sqrt())
}
