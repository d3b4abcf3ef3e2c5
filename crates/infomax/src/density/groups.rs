//! Densities that are products and quotients of radial ones, each on a group of the sources.

use linalg_core::simd;

/// Samples that are worked on side by side.
const LANES: usize = 16;
type Lanes = [f64; LANES];

/// How -log q grows with the length r of a group of d sources.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Profile {
    /// √(r² + smoothing), for sparse groups.
    Laplace {
        /// Rounds the peak. It must be positive; 0.01 suits most sources.
        smoothing: f64,
    },
    /// (ν + d)/2 log(1 + r²/ν), for tails that fall as a power.
    Student {
        /// ν, which must be positive.
        degrees: f64,
    },
    /// r⁴/4(d + 2), for groups with lighter tails than a Gaussian's.
    Flat,
}

impl Profile {
    /// From r², the sum of -log q, and the w and c in φ = wu and φ' = w + cu².
    #[inline(always)]
    fn terms(self, squares: &Lanes, size: f64, live: usize) -> (f64, Lanes, Lanes) {
        let (mut energies, mut weights, mut bends) = ([0.0; LANES], [0.0; LANES], [0.0; LANES]);
        match self {
            Self::Laplace { smoothing } => {
                for lane in 0..LANES {
                    energies[lane] = (squares[lane] + smoothing).sqrt();
                    weights[lane] = energies[lane].recip();
                    bends[lane] = -weights[lane] * weights[lane] * weights[lane];
                }
            }
            Self::Student { degrees } => {
                let (mut factors, share) = ([0.0; LANES], degrees.recip());
                for lane in 0..LANES {
                    let inverse = (degrees + squares[lane]).recip();
                    weights[lane] = (degrees + size) * inverse;
                    bends[lane] = -2.0 * weights[lane] * inverse;
                    factors[lane] = 1.0 + squares[lane] * share;
                }
                // One logarithm serves all the lanes, unless their product overflows.
                let product: f64 = factors.iter().product();
                let logs = || factors.iter().map(|factor| factor.ln()).sum();
                let sum = if product.is_finite() { product.ln() } else { logs() };
                energies[0] = (degrees + size) / 2.0 * sum;
            }
            Self::Flat => {
                let share = (size + 2.0).recip();
                for lane in 0..LANES {
                    weights[lane] = squares[lane] * share;
                    bends[lane] = 2.0 * share;
                    energies[lane] = weights[lane] * squares[lane] / 4.0;
                }
            }
        }
        (energies[..live].iter().sum(), weights, bends)
    }
}

/// One radial factor of a density.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Group {
    pub(super) members: Vec<usize>,
    pub(super) profile: Profile,
    /// 1 for a factor, and -1 for a divisor.
    pub(super) power: f64,
}

/// As [`Density::evaluate`](super::Density::evaluate). A source in no group scores 0.
pub(super) fn evaluate(
    groups: &[Group],
    width: usize,
    sources: &[f64],
    scores: &mut [f64],
    slopes: &mut [f64],
) -> f64 {
    scores.fill(0.0);
    slopes.fill(0.0);
    let (mut energy, span) = (0.0, LANES * width);
    let outputs = scores.chunks_mut(span).zip(slopes.chunks_mut(span));
    simd::vectorized(
        #[inline(always)]
        || {
            for (sources, (scores, slopes)) in sources.chunks(span).zip(outputs) {
                let live = sources.len() / width;
                for Group { members, profile, power } in groups {
                    let mut squares = [0.0; LANES];
                    for &member in members {
                        for (lane, square) in squares.iter_mut().enumerate().take(live) {
                            *square += sources[lane * width + member].powi(2);
                        }
                    }
                    let (sum, weights, bends) = profile.terms(&squares, members.len() as f64, live);
                    energy += power * sum;
                    for &member in members {
                        for (lane, (weight, bend)) in
                            weights.iter().zip(bends).enumerate().take(live)
                        {
                            let at = lane * width + member;
                            scores[at] += power * weight * sources[at];
                            slopes[at] += power * (weight + bend * sources[at] * sources[at]);
                        }
                    }
                }
            }
        },
    );
    energy
}
