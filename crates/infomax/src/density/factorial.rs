use linalg_core::simd;

use super::Density;

/// Independent sources that share one density, given by a function from u to
/// `[-log q(u), φ(u), φ'(u)]`.
///
/// ```
/// // Flat sources, with q(u) ∝ exp(-u⁴/4).
/// let quartic = infomax::density::Factorial(|u: f64| [u.powi(4) / 4.0, u.powi(3), 3.0 * u * u]);
/// let settings = infomax::Ica::new().density(&quartic);
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Factorial<F>(pub F);

impl<F: Fn(f64) -> [f64; 3] + Sync> Density for Factorial<F> {
    fn evaluate(&self, _: usize, sources: &[f64], scores: &mut [f64], slopes: &mut [f64]) -> f64 {
        const LANES: usize = 16;
        let mut sums = [0.0; LANES];
        let outputs = scores.chunks_mut(LANES).zip(slopes.chunks_mut(LANES));
        simd::vectorized(
            #[inline(always)]
            || {
                for (sources, (scores, slopes)) in sources.chunks(LANES).zip(outputs) {
                    let outputs = scores.iter_mut().zip(slopes).zip(&mut sums);
                    for (&source, ((score, slope), sum)) in sources.iter().zip(outputs) {
                        let energy;
                        [energy, *score, *slope] = self.0(source);
                        *sum += energy;
                    }
                }
            },
        );
        sums.iter().sum()
    }
}

/// Independent sparse sources: -log q = √(u² + smoothing).
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Laplace {
    /// Rounds the peak. It must be positive; the default is 0.01.
    pub smoothing: f64,
}

impl Default for Laplace {
    fn default() -> Self {
        Self { smoothing: 0.01 }
    }
}

impl Density for Laplace {
    fn evaluate(
        &self,
        width: usize,
        sources: &[f64],
        scores: &mut [f64],
        slopes: &mut [f64],
    ) -> f64 {
        let terms = |source: f64| {
            let size = (source * source + self.smoothing).sqrt();
            let inverse = size.recip();
            [size, source * inverse, self.smoothing * inverse.powi(3)]
        };
        Factorial(terms).evaluate(width, sources, scores, slopes)
    }
}

/// Independent sources with tails that fall as a power: -log q = (ν + 1)/2 log(1 + u²/ν).
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Student {
    /// ν, which must be positive.
    pub degrees: f64,
}

impl Density for Student {
    fn evaluate(
        &self,
        width: usize,
        sources: &[f64],
        scores: &mut [f64],
        slopes: &mut [f64],
    ) -> f64 {
        let degrees = self.degrees;
        let terms = |source: f64| {
            let inverse = (degrees + source * source).recip();
            let weight = (degrees + 1.0) * inverse;
            [0.0, weight * source, weight * inverse * (degrees - source * source)]
        };
        Factorial(terms).evaluate(width, sources, scores, slopes);
        // One logarithm serves a product of several terms.
        let term = |source: &f64| 1.0 + source * source / degrees;
        let logs = sources.chunks(8).map(|some| some.iter().map(term).product::<f64>().ln());
        (degrees + 1.0) / 2.0 * logs.sum::<f64>()
    }
}
