//! Functions of log odds, which do not overflow.

/// The probability 1 / (1 + e⁻ˣ).
#[inline]
pub fn logistic(log_odds: f64) -> f64 {
    (1.0 + (-log_odds).exp()).recip()
}

/// log(1 + eˣ), whose slope is [`logistic`].
#[inline]
pub fn softplus(log_odds: f64) -> f64 {
    log_odds.max(0.0) + (-log_odds.abs()).exp().ln_1p()
}
