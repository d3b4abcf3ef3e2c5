//! Partition functions of strongly Rayleigh measures.

mod fourier;
mod power;
mod product;
mod quota;

/// Keeps the logarithm of a vanishing marginal finite.
const LEAST_MARGINAL: f64 = 1e-30;
