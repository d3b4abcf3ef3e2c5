//! The fast family of score functions, φ(u) = a u + k tanh u, with a and k for each source.

use fearless_simd::{Level, dispatch, prelude::*};
use linalg_core::Real;
use linalg_core::simd::{Lanes, exp_in_range};

use super::Moments;

/// The most factors, each from 1 to 2, whose product an `f32` holds.
const MOST_FACTORS: usize = 120;
/// A source that is nearly Gaussian could otherwise change its shape for ever.
const MOST_CHANGES: usize = 3;

/// -log q(u) = `linear` u²/2 + `gain` log cosh u.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Shape {
    pub(crate) linear: f64,
    pub(crate) gain: f64,
}

impl Shape {
    pub(crate) const COSH: Self = Self { linear: 0.0, gain: 1.0 };
    pub(crate) const FLAT: Self = Self { linear: 1.0, gain: -1.0 };
}

/// Each source's shape, and the two between which it may change.
#[derive(Debug, Clone)]
pub(crate) struct Shapes {
    pub(crate) each: Vec<Shape>,
    peaky: Shape,
    flat: Shape,
    changes: Vec<usize>,
}

impl Shapes {
    pub(crate) fn new(sources: usize, peaky: Shape, flat: Shape) -> Self {
        Self { each: vec![peaky; sources], peaky, flat, changes: vec![0; sources] }
    }

    /// The same shapes, which may all change again.
    pub(crate) fn unsettled(mut self) -> Self {
        self.changes.fill(0);
        self
    }

    /// ⟨sech² u⟩⟨u²⟩ - ⟨u tanh u⟩, which is positive for a peaky source and negative for a flat one.
    pub(crate) fn peakiness(&self, moments: &Moments, source: usize) -> f64 {
        let (Shape { linear, gain }, square) = (self.each[source], moments.squares[source]);
        let slope = moments.slopes[source] - linear;
        (slope * square - (moments.cross[(source, source)] - linear * square)) / gain
    }

    /// Gives each source the shape under which it is stable. Returns whether any changed.
    pub(crate) fn revise(&mut self, peakiness: &[f64], is_final: bool) -> bool {
        let before = self.each.clone();
        for ((shape, changes), &peakiness) in
            self.each.iter_mut().zip(&mut self.changes).zip(peakiness)
        {
            let wanted = if peakiness >= 0.0 { self.peaky } else { self.flat };
            // Plain evidence always counts.
            if wanted != *shape && (*changes < MOST_CHANGES || peakiness.abs() > 0.02) {
                (*shape, *changes) = (wanted, *changes + usize::from(is_final));
            }
        }
        before != self.each
    }
}

/// Works on strips of whole samples that fill whole vectors, so that a lane stays with one source.
pub(super) struct TanhKernel<T> {
    linear: Vec<T>,
    gain: Vec<T>,
    /// Sums of u² and of tanh² u, for each lane of a strip.
    squares: Vec<f64>,
    saturations: Vec<f64>,
}

/// The samples in a strip.
pub(super) fn strip_rows(sources: usize) -> usize {
    16 >> sources.trailing_zeros().min(4)
}

impl<T: Real> TanhKernel<T> {
    pub(super) fn new(shapes: &[Shape]) -> Self {
        let lanes = shapes.repeat(strip_rows(shapes.len()));
        Self {
            linear: lanes.iter().map(|shape| T::nearest(shape.linear)).collect(),
            gain: lanes.iter().map(|shape| T::nearest(shape.gain)).collect(),
            squares: vec![0.0; lanes.len()],
            saturations: vec![0.0; lanes.len()],
        }
    }

    /// Writes the scores and, if there is room, their slopes. Returns the sum of -log q. The
    /// sources are whole strips, padded with zeros, which add nothing.
    pub(super) fn run(&mut self, sources: &[T], scores: &mut [T], slopes: &mut [T]) -> f64 {
        let span = MOST_FACTORS * self.gain.len();
        let mut energy = 0.0;
        dispatch!(Level::new(), simd => {
            for (index, sources) in sources.chunks(span).enumerate() {
                let scores = &mut scores[index * span..];
                energy += if slopes.is_empty() {
                    self.strips::<_, false>(simd, sources, scores, slopes)
                } else {
                    self.strips::<_, true>(simd, sources, scores, &mut slopes[index * span..])
                };
            }
        });
        energy
    }

    /// log cosh u = |u| + log(1 + exp(-2|u|)) - log 2, and one logarithm serves a whole column.
    #[inline(always)]
    fn strips<S: Simd, const SLOPES: bool>(
        &mut self,
        simd: S,
        sources: &[T],
        scores: &mut [T],
        slopes: &mut [T],
    ) -> f64 {
        let (lanes, width) = (Lanes::<T, S>::LEN, self.gain.len());
        let splat = |value: f64| Lanes::<T, S>::splat(simd, T::nearest(value));
        let (zero, one, minus_two, far) = (splat(0.0), splat(1.0), splat(-2.0), splat(20.0));
        let strips = sources.len() / width;
        let mut energy = 0.0;
        for first in (0..width).step_by(lanes) {
            let linear = Lanes::<T, S>::from_slice(simd, &self.linear[first..first + lanes]);
            let gain = Lanes::<T, S>::from_slice(simd, &self.gain[first..first + lanes]);
            let (mut sizes, mut product, mut squares, mut saturations) = (zero, one, zero, zero);
            for strip in 0..strips {
                let at = first + strip * width;
                let source = Lanes::<T, S>::from_slice(simd, &sources[at..at + lanes]);
                let decay = exp_in_range::<S, T>(simd, source.abs().min(far) * minus_two);
                let tanh = ((one - decay) / (one + decay)).copysign(source);
                gain.mul_add(tanh, linear * source).store_slice(&mut scores[at..at + lanes]);
                if SLOPES {
                    gain.mul_add(one - tanh * tanh, linear)
                        .store_slice(&mut slopes[at..at + lanes]);
                }
                sizes += source.abs();
                product *= one + decay;
                squares = source.mul_add(source, squares);
                saturations = tanh.mul_add(tanh, saturations);
            }
            let product = product * splat(0.5f64.powi(strips as i32));
            for lane in 0..lanes {
                let get = |vector: Lanes<T, S>| -> f64 { vector.as_slice()[lane].into() };
                energy +=
                    get(gain) * (get(sizes) + get(product).ln()) + get(linear) * get(squares) / 2.0;
                self.squares[first + lane] += get(squares);
                self.saturations[first + lane] += get(saturations);
            }
        }
        energy
    }

    /// Adds each source's sums of φ' and u² over the `samples` that were run.
    pub(super) fn finish(&self, samples: usize, moments: &mut Moments) {
        let sources = moments.slopes.len();
        for (lane, (square, saturation)) in self.squares.iter().zip(&self.saturations).enumerate() {
            let (linear, gain): (f64, f64) = (self.linear[lane].into(), self.gain[lane].into());
            let at_rest = if lane < sources { (linear + gain) * samples as f64 } else { 0.0 };
            moments.slopes[lane % sources] += at_rest - gain * saturation;
            moments.squares[lane % sources] += square;
        }
    }
}
