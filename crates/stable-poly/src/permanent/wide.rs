//! Complex floats whose exponent cannot overflow, with a running bound on their size.

use std::f64::consts::LN_2;

use nalgebra::Complex;
use num_bigint::{BigInt, Sign};

use crate::dyadic::dyadic;

/// A complex number with whole parts.
pub(super) type Gaussian = Complex<BigInt>;

/// `value` times two to the `exponent`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Wide {
    pub(super) value: Complex<f64>,
    /// What the modulus would be had nothing cancelled, on the same scale as `value`.
    pub(super) size: f64,
    pub(super) exponent: i64,
}

impl Wide {
    pub(super) const ONE: Self = Self { value: Complex::new(1.0, 0.0), size: 1.0, exponent: 0 };

    pub(super) fn new(value: Complex<f64>, exponent: i64) -> Self {
        let shift = exponent_of(value.re.abs().max(value.im.abs()));
        let value = shifted(value, -shift);
        Self { value, size: modulus(value), exponent: exponent + shift }
    }

    pub(super) fn from_log(log: f64) -> Self {
        if log == f64::NEG_INFINITY {
            return Self::new(0.0.into(), 0);
        }
        let exponent = (log / LN_2).floor();
        Self::new((log - exponent * LN_2).exp().into(), exponent as i64)
    }

    pub(super) fn from_integers(re: &BigInt, im: &BigInt, exponent: i64) -> Self {
        let shift = re.bits().max(im.bits()).saturating_sub(120);
        let leading = |part: &BigInt| {
            let size = u128::try_from(part.magnitude() >> shift).unwrap_or(u128::MAX) as f64;
            if part.sign() == Sign::Minus { -size } else { size }
        };
        Self::new(Complex::new(leading(re), leading(im)), exponent + shift as i64)
    }

    pub(super) fn log_abs(self) -> f64 {
        modulus(self.value).ln() + self.exponent as f64 * LN_2
    }

    #[inline]
    pub(super) fn times(self, other: Self) -> Self {
        let (value, size) = (self.value * other.value, self.size * other.size);
        let exponent = self.exponent + other.exponent;
        if size < 1e30 {
            return Self { value, size, exponent };
        }
        let shift = exponent_of(size);
        Self {
            value: shifted(value, -shift),
            size: ldexp(size, -shift),
            exponent: exponent + shift,
        }
    }

    #[inline]
    pub(super) fn plus(self, other: Self) -> Self {
        let exponent = self.exponent.max(other.exponent);
        let [a, b] = [self, other].map(|term| power_of_two(term.exponent - exponent));
        let value = self.value * a + other.value * b;
        Self { value, size: self.size * a + other.size * b, exponent }
    }
}

pub(super) fn modulus(value: Complex<f64>) -> f64 {
    if value.im == 0.0 { value.re.abs() } else { value.re.hypot(value.im) }
}

/// Clamped to the normal range.
#[inline]
fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent.clamp(-1022, 1023) + 1023) as u64) << 52)
}

/// `x` times two to the `exponent`, in steps that cannot overflow before the result does.
pub(super) fn ldexp(x: f64, exponent: i64) -> f64 {
    let third = exponent / 3;
    x * power_of_two(third) * power_of_two(third) * power_of_two(exponent - 2 * third)
}

pub(super) fn shifted(value: Complex<f64>, exponent: i64) -> Complex<f64> {
    Complex::new(ldexp(value.re, exponent), ldexp(value.im, exponent))
}

/// The position of the leading bit, or 0 for zero.
fn exponent_of(x: f64) -> i64 {
    let (odd, exponent) = dyadic(x);
    odd.unsigned_abs().checked_ilog2().map_or(0, |bits| exponent + i64::from(bits))
}
