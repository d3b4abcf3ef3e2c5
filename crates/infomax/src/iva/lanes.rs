//! Sixteen neighbouring bins side by side, so that all arithmetic on one bin vectorises.

use std::ops::{Add, Mul, Sub};

use fearless_simd::{f32x16, mask32x16, prelude::*, u32x16};

use super::Complex;

pub(crate) const LANES: usize = 16;

/// Repeats `$body` for the common values of `$size`, so that its loops unroll into registers.
macro_rules! unrolled {
    ($size:ident in [$($common:literal),*] => $body:expr) => {
        match $size {
            $($common => { let $size: usize = $common; $body })*
            _ => $body,
        }
    };
}
pub(super) use unrolled;

/// A real number for each bin, in memory.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[repr(align(64))]
pub(crate) struct Reals(pub(crate) [f32; LANES]);

impl Reals {
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub(crate) fn of<S: Simd>(vector: f32x16<S>) -> Self {
        Self(vector.to_array())
    }
}

/// A complex number for each bin, in memory.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Complexes {
    pub(crate) re: Reals,
    pub(crate) im: Reals,
}

impl Complexes {
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S) -> Pack<S> {
        Pack { re: self.re.load(simd), im: self.im.load(simd) }
    }

    #[inline(always)]
    pub(crate) fn get(&self, lane: usize) -> Complex {
        Complex::new(self.re.0[lane], self.im.0[lane])
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, lane: usize, value: Complex) {
        (self.re.0[lane], self.im.0[lane]) = (value.re, value.im);
    }
}

/// A complex number for each bin, in registers.
#[derive(Clone, Copy)]
pub(crate) struct Pack<S: Simd> {
    pub(crate) re: f32x16<S>,
    pub(crate) im: f32x16<S>,
}

impl<S: Simd> Pack<S> {
    #[inline(always)]
    pub(crate) fn splat(simd: S, value: f32) -> Self {
        Self::real(f32x16::splat(simd, value))
    }

    #[inline(always)]
    pub(crate) fn real(re: f32x16<S>) -> Self {
        Self { re, im: f32x16::splat(re.simd, 0.0) }
    }

    #[inline(always)]
    pub(crate) fn store(self) -> Complexes {
        Complexes { re: Reals::of(self.re), im: Reals::of(self.im) }
    }

    #[inline(always)]
    pub(crate) fn conj(self) -> Self {
        Self { re: self.re, im: -self.im }
    }

    #[inline(always)]
    pub(crate) fn power(self) -> f32x16<S> {
        self.re.mul_add(self.re, self.im * self.im)
    }

    /// The larger part's size, which cannot overflow as the power can.
    #[inline(always)]
    pub(crate) fn peak(self) -> f32x16<S> {
        self.re.abs().max(self.im.abs())
    }

    #[inline(always)]
    pub(crate) fn scale(self, factor: f32x16<S>) -> Self {
        Self { re: self.re * factor, im: self.im * factor }
    }

    /// `self + a * b`.
    #[inline(always)]
    pub(crate) fn add_product(self, a: Self, b: Self) -> Self {
        Self {
            re: (-a.im).mul_add(b.im, a.re.mul_add(b.re, self.re)),
            im: a.im.mul_add(b.re, a.re.mul_add(b.im, self.im)),
        }
    }

    /// `self` in the lanes of `mask`, and `other` in the rest.
    #[inline(always)]
    pub(crate) fn or(self, mask: mask32x16<S>, other: Self) -> Self {
        Self { re: mask.select(self.re, other.re), im: mask.select(self.im, other.im) }
    }
}

impl<S: Simd> Add for Pack<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

impl<S: Simd> Sub for Pack<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { re: self.re - other.re, im: self.im - other.im }
    }
}

impl<S: Simd> Mul for Pack<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self {
            re: self.re.mul_sub(other.re, self.im * other.im),
            im: self.re.mul_add(other.im, self.im * other.re),
        }
    }
}

/// The sum of the logarithms of positive, normal numbers, at one logarithm for many of them:
/// exponents are added as integers and mantissas are multiplied.
pub(super) struct LogSum<S: Simd> {
    exponents: u32x16<S>,
    mantissas: f32x16<S>,
    terms: u32,
    total: f64,
}

impl<S: Simd> LogSum<S> {
    /// The most mantissas, each below 2, whose product an `f32` holds.
    const MOST_TERMS: u32 = 127;

    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        let (exponents, mantissas) = (u32x16::splat(simd, 0), f32x16::splat(simd, 1.0));
        Self { exponents, mantissas, terms: 0, total: 0.0 }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, values: f32x16<S>) {
        if self.terms == Self::MOST_TERMS {
            *self = Self { total: self.total(), ..Self::new(values.simd) };
        }
        let bits = values.to_bits();
        self.exponents += bits >> 23;
        self.mantissas *= f32x16::from_bits((bits & 0x007f_ffff) | 0x3f80_0000);
        self.terms += 1;
    }

    #[inline(always)]
    pub(super) fn total(&self) -> f64 {
        let bias = 127.0 * f64::from(self.terms) * LANES as f64;
        let exponent = f64::from(self.exponents.reduce_sum()) - bias;
        let mantissas = self.mantissas.to_array().map(f64::from);
        let (low, high) = mantissas.split_at(LANES / 2);
        let logs = low.iter().product::<f64>().ln() + high.iter().product::<f64>().ln();
        self.total + exponent * std::f64::consts::LN_2 + logs
    }
}
