//! Student's density, and the choice of its ν.

use std::f64::consts::PI;

use crate::Density;
use crate::density::{Profile, Radial};
use crate::error::Error;
use linalg_core::checks::check_setting;

const DEGREES: [f64; 12] = [1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0, 32.0, 64.0, 256.0];

/// Student sources of noise, after `frozen` inputs. It gives φ/u as the slope, since the true one
/// is negative in the tails, and a single outlier could then make a curvature negative.
pub(super) struct Noise(Radial);

impl Noise {
    pub(super) fn new(frozen: usize, degrees: &[f64]) -> Result<Self, Error> {
        let kinds = degrees.iter().map(|&degrees| (1, Profile::Student { degrees }));
        Radial::after(frozen, kinds).map(Self)
    }
}

impl Density for Noise {
    fn evaluate(
        &self,
        width: usize,
        sources: &[f64],
        scores: &mut [f64],
        slopes: &mut [f64],
    ) -> f64 {
        let energy = self.0.evaluate(width, sources, scores, slopes);
        for ((slope, &score), &source) in slopes.iter_mut().zip(&*scores).zip(sources) {
            *slope = if source == 0.0 { *slope } else { score / source };
        }
        energy
    }
}

pub(super) fn check_degrees(degrees: f64) -> Result<(), Error> {
    Ok(check_setting(
        "number of degrees",
        degrees,
        "from 0.5 to 1e6",
        (0.5..=1e6).contains(&degrees),
    )?)
}

/// A fit can pass through as many samples as it has parameters, and its scale collapses if they
/// are a share ν/(ν + 1) of all. This ν keeps well clear of that.
pub(super) fn least_degrees(samples: usize, parameters: usize) -> f64 {
    (4.0 * parameters as f64 / (samples - parameters) as f64).clamp(1.0, 1e6)
}

/// -log q, without the normaliser.
pub(super) fn energy(source: f64, degrees: f64) -> f64 {
    let ratio = source.abs() / degrees.sqrt();
    (degrees + 1.0) * if ratio < 1e100 { (ratio * ratio).ln_1p() / 2.0 } else { ratio.ln() }
}

/// log q(0) = log Γ((ν + 1)/2) - log Γ(ν/2) - log(νπ)/2, by recurrence and Stirling's series.
pub(super) fn log_peak(degrees: f64) -> f64 {
    let (mut half, mut factor) = (degrees / 2.0, 1.0);
    while half < 32.0 {
        factor *= half / (half + 0.5);
        half += 1.0;
    }
    let series = -1.0 / (8.0 * half) + 1.0 / (192.0 * half.powi(3)) - 1.0 / (640.0 * half.powi(5));
    series + (factor * (half / (degrees * PI)).sqrt()).ln()
}

/// The likeliest ν of at least `least` and its scale, unless `current` at scale 1 is about as good.
pub(super) fn better(sources: &[f64], current: f64, least: f64) -> Option<(f64, f64)> {
    let count = sources.len() as f64;
    let likelihood = |degrees: f64, scale: f64| {
        let energy: f64 = sources.iter().map(|source| energy(source / scale, degrees)).sum();
        count * (log_peak(degrees) - scale.ln()) - energy
    };
    let (mut best, mut highest, mut variance) = (None, likelihood(current, 1.0) + 0.5, 1.0);
    for degrees in DEGREES.map(|degrees| degrees.max(least)) {
        // Dividing by the weights' sum has the fixed point of EM, and gets there sooner.
        for _ in 0..8 {
            let (squares, weights) =
                sources.iter().fold((0.0, 0.0), |(squares, weights), source| {
                    let weight = (degrees * variance + source * source).recip();
                    (squares + weight * source * source, weights + weight)
                });
            variance = squares / weights;
        }
        let value = likelihood(degrees, variance.sqrt());
        if value > highest {
            (best, highest) = (Some((degrees, variance.sqrt())), value);
        }
    }
    best.filter(|&(degrees, _)| degrees != current)
}
