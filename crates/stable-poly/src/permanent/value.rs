//! A permanent, at any size.

use std::f64::consts::LOG10_2;
use std::fmt;

use nalgebra::Complex;
use num_bigint::{BigInt, BigUint};

use super::wide::{Wide, ldexp, modulus, shifted};
use crate::LogRange;
use crate::dyadic::dyadic;

/// The value of a permanent, which may be far outside the range of `f64`.
///
/// It prints as a decimal: an integer in full, and a float to as many significant digits as the
/// format's precision asks for.
#[derive(Debug, Clone, PartialEq)]
pub struct Permanent {
    float: Wide,
    integer: Option<BigInt>,
    relative_error: f64,
}

impl Permanent {
    pub(super) fn whole(integer: BigInt) -> Self {
        let float = Wide::from_integers(&integer, &BigInt::ZERO, 0);
        Self { float, integer: Some(integer), relative_error: 0.0 }
    }

    pub(super) fn rounded(float: Wide, relative_error: f64) -> Self {
        Self { float: Wide::new(float.value, float.exponent), integer: None, relative_error }
    }

    pub(super) fn times(self, other: Self) -> Self {
        if let (Some(a), Some(b)) = (&self.integer, &other.integer) {
            return Self::whole(a * b);
        }
        let float = self.float.times(other.float);
        let (a, b) = (self.relative_error, other.relative_error);
        Self::rounded(
            float,
            if float.size == 0.0 { 0.0 } else { a + b + a * b + 2.0 * f64::EPSILON },
        )
    }

    /// The exact value, if the matrix held only integers.
    pub fn integer(&self) -> Option<&BigInt> {
        self.integer.as_ref()
    }

    /// The real part, which overflows or underflows if it is out of range.
    pub fn to_f64(&self) -> f64 {
        self.to_complex().re
    }

    /// Both parts, which overflow or underflow if they are out of range.
    pub fn to_complex(&self) -> Complex<f64> {
        shifted(self.float.value, self.float.exponent)
    }

    /// The natural logarithm of the modulus: minus infinity for zero.
    pub fn log_abs(&self) -> f64 {
        self.float.log_abs()
    }

    /// The value over its modulus, or zero. For a real matrix this is the sign.
    pub fn phase(&self) -> Complex<f64> {
        self.float.value / modulus(self.float.value).max(f64::MIN_POSITIVE)
    }

    /// A cautious estimate of the rounding error over the modulus; zero for integers.
    /// For the value of an [`Estimate`](super::Estimate), its relative standard error.
    pub fn relative_error(&self) -> f64 {
        self.relative_error
    }

    /// The logarithms between which the error leaves the modulus.
    pub fn log_range(&self) -> LogRange {
        let (log, error) = (self.log_abs(), self.relative_error);
        let range = LogRange::new(log + (-error.min(1.0)).ln_1p(), log + error.ln_1p());
        if log.is_finite() { range.widened(2.0 * f64::EPSILON * log.abs()) } else { range }
    }
}

impl fmt::Display for Permanent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(integer) = &self.integer {
            return write!(formatter, "{integer}");
        }
        let Wide { value, exponent, .. } = self.float;
        let digits = formatter.precision().map(|digits| digits.clamp(1, 17));
        formatter.write_str(&decimal(value.re, exponent, digits))?;
        if value.im != 0.0 {
            let sign = if value.im < 0.0 { '-' } else { '+' };
            write!(formatter, "{sign}{}j", decimal(value.im.abs(), exponent, digits))?;
        }
        Ok(())
    }
}

/// `x` times two to the `exponent`, in decimal.
fn decimal(x: f64, exponent: i64, digits: Option<usize>) -> String {
    let plain = ldexp(x, exponent);
    let (number, tens) =
        if x == 0.0 || plain.is_normal() { (plain, 0) } else { split_tens(x, exponent) };
    let text = match digits {
        Some(digits) => format!("{number:.*e}", digits - 1),
        None => format!("{number:e}"),
    };
    let (mantissa, power) = text.split_once('e').unwrap_or((&text, "0"));
    let power = power.parse().unwrap_or(0) + tens;
    match text.parse::<f64>() {
        Ok(short) if tens == 0 && (-4..6).contains(&power) => (short + 0.0).to_string(),
        _ if mantissa.contains('.') => {
            format!("{}e{power}", mantissa.trim_end_matches('0').trim_end_matches('.'))
        }
        _ => format!("{mantissa}e{power}"),
    }
}

/// A float and a power of ten whose product is `x` times two to the `exponent`.
fn split_tens(x: f64, exponent: i64) -> (f64, i64) {
    let (odd, twos) = dyadic(x);
    let tens = ((x.abs().log2() + exponent as f64) * LOG10_2) as i64;
    // Five to that power, by squaring, kept to 256 bits.
    let (mut fives, mut dropped) = (BigUint::from(1_u8), 0);
    for bit in (0..63).rev() {
        fives = &fives * &fives * if tens.abs() >> bit & 1 == 1 { 5_u8 } else { 1 };
        let excess = fives.bits().saturating_sub(256);
        (fives, dropped) = (fives >> excess, 2 * dropped + excess as i64);
    }
    let (odd, fives) = (BigInt::from(odd), BigInt::from(fives));
    let (scaled, shift) =
        if tens < 0 { (odd * fives, dropped) } else { ((odd << 384) / fives, -384 - dropped) };
    let rest = Wide::from_integers(&scaled, &BigInt::ZERO, twos + exponent - tens + shift);
    (ldexp(rest.value.re, rest.exponent), tens)
}
