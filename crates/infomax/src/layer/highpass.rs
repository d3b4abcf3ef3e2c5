//! A second-order Butterworth high-pass filter, run forwards and backwards so that it shifts nothing.

use std::f64::consts::{PI, SQRT_2};

use linalg_core::{RowMatrix, simd};

/// Filters each column. `cutoff` is in cycles a sample; there the amplitude is halved.
pub(crate) fn highpass(signals: &mut RowMatrix<f32>, cutoff: f64) {
    let (count, width) = (signals.nrows(), signals.ncols());
    // Mirroring a few time constants at each end keeps the start from ringing.
    let lead = ((2.0 / cutoff) as usize).min(count - 1);
    for is_backwards in [false, true] {
        let place = |time: usize| if is_backwards { count - 1 - time } else { time };
        let mut filter = Biquad::new(cutoff, signals.row(place(lead)));
        let mut mirrored = vec![0.0; width];
        simd::vectorized(
            #[inline(always)]
            || {
                for time in (1..=lead).rev() {
                    mirrored.copy_from_slice(signals.row(place(time)));
                    filter.run(&mut mirrored);
                }
                for time in 0..count {
                    filter.run(signals.row_mut(place(time)));
                }
            },
        );
    }
}

struct Biquad {
    gain: f64,
    feedback: [f64; 2],
    near: Vec<f64>,
    far: Vec<f64>,
}

impl Biquad {
    /// At rest, as if `first` had always been the input.
    fn new(cutoff: f64, first: &[f32]) -> Self {
        let warped = (PI * cutoff).tan();
        let gain = (1.0 + SQRT_2 * warped + warped * warped).recip();
        let feedback = [2.0 * (warped * warped - 1.0), 1.0 - SQRT_2 * warped + warped * warped];
        let state = |sign: f64| first.iter().map(|&value| sign * gain * f64::from(value)).collect();
        Self {
            gain,
            feedback: feedback.map(|term| term * gain),
            near: state(-1.0),
            far: state(1.0),
        }
    }

    #[inline(always)]
    fn run(&mut self, sample: &mut [f32]) {
        for ((value, near), far) in sample.iter_mut().zip(&mut self.near).zip(&mut self.far) {
            let input = self.gain * f64::from(*value);
            let output = input + *near;
            *near = *far - 2.0 * input - self.feedback[0] * output;
            *far = input - self.feedback[1] * output;
            *value = output as f32;
        }
    }
}
