//! The arithmetics in which Glynn's sum is taken. A number is `K` vectors, with a pattern a lane.
//!
//! These loop over indices, because closures that fail to inline lose the vector instructions.

use fearless_simd::{SimdFloatElement, prelude::*};

pub(super) type Lanes<S> = <f64 as SimdFloatElement>::Native<S>;
pub(super) type Number<S, const K: usize> = [Lanes<S>; K];

pub(super) trait Ring<const K: usize>: Copy + Sync {
    fn add<S: Simd>(self, a: Number<S, K>, b: Number<S, K>) -> Number<S, K>;

    fn mul<S: Simd>(self, a: Number<S, K>, b: Number<S, K>) -> Number<S, K>;

    #[inline(always)]
    fn sub<S: Simd>(self, a: Number<S, K>, b: Number<S, K>) -> Number<S, K> {
        self.add::<S>(a, negated::<S, K>(b))
    }

    /// A sum of two sums, which need only be fit to multiply by.
    #[inline(always)]
    fn factor<S: Simd>(self, a: Number<S, K>, b: Number<S, K>) -> Number<S, K> {
        self.add::<S>(a, b)
    }

    #[inline(always)]
    fn mul_add<S: Simd>(self, a: Number<S, K>, b: Number<S, K>, c: Number<S, K>) -> Number<S, K> {
        self.add::<S>(self.mul::<S>(a, b), c)
    }
}

#[inline(always)]
pub(super) fn splat<S: Simd, const K: usize>(simd: S, parts: [f64; K]) -> Number<S, K> {
    let mut number = [Lanes::<S>::splat(simd, 0.0); K];
    for k in 0..K {
        number[k] = Lanes::<S>::splat(simd, parts[k]);
    }
    number
}

#[inline(always)]
fn negated<S: Simd, const K: usize>(mut number: Number<S, K>) -> Number<S, K> {
    for part in &mut number {
        *part = -*part;
    }
    number
}

#[derive(Clone, Copy)]
pub(super) struct Float;

impl Ring<1> for Float {
    #[inline(always)]
    fn add<S: Simd>(self, [a]: Number<S, 1>, [b]: Number<S, 1>) -> Number<S, 1> {
        [a + b]
    }

    #[inline(always)]
    fn mul<S: Simd>(self, [a]: Number<S, 1>, [b]: Number<S, 1>) -> Number<S, 1> {
        [a * b]
    }

    #[inline(always)]
    fn mul_add<S: Simd>(self, a: Number<S, 1>, b: Number<S, 1>, c: Number<S, 1>) -> Number<S, 1> {
        [a[0].mul_add(b[0], c[0])]
    }
}

/// A float and its rounding error: about 32 digits.
#[derive(Clone, Copy)]
pub(super) struct Doubled;

impl Doubled {
    #[inline(always)]
    fn tidy<S: Simd>(high: Lanes<S>, low: Lanes<S>) -> Number<S, 2> {
        let sum = high + low;
        [sum, low - (sum - high)]
    }
}

impl Ring<2> for Doubled {
    #[inline(always)]
    fn add<S: Simd>(self, a: Number<S, 2>, b: Number<S, 2>) -> Number<S, 2> {
        let sum = a[0] + b[0];
        let taken = sum - a[0];
        Self::tidy::<S>(sum, (a[0] - (sum - taken)) + (b[0] - taken) + (a[1] + b[1]))
    }

    #[inline(always)]
    fn mul<S: Simd>(self, a: Number<S, 2>, b: Number<S, 2>) -> Number<S, 2> {
        let product = a[0] * b[0];
        let lost = a[0].mul_sub_precise(b[0], product);
        Self::tidy::<S>(product, a[0].mul_add(b[1], a[1].mul_add(b[0], lost)))
    }
}

/// Integers of size up to 2^50, modulo a prime just below that in each part.
#[derive(Clone, Copy)]
pub(super) struct Modular<const K: usize> {
    primes: [f64; K],
    inverses: [f64; K],
}

impl<const K: usize> Modular<K> {
    pub(super) fn new(primes: [u64; K]) -> Self {
        let primes = primes.map(|prime| prime as f64);
        Self { primes, inverses: primes.map(f64::recip) }
    }

    /// `x` less the nearest multiple of the prime, which a fused operation finds exactly.
    #[inline(always)]
    fn reduce<S: Simd>(self, x: Lanes<S>, part: usize) -> Lanes<S> {
        (x * self.inverses[part]).round_ties_even().mul_add_precise(-self.primes[part], x)
    }
}

impl<const K: usize> Ring<K> for Modular<K> {
    #[inline(always)]
    fn add<S: Simd>(self, mut a: Number<S, K>, b: Number<S, K>) -> Number<S, K> {
        for part in 0..K {
            a[part] = self.reduce::<S>(a[part] + b[part], part);
        }
        a
    }

    #[inline(always)]
    fn factor<S: Simd>(self, mut a: Number<S, K>, b: Number<S, K>) -> Number<S, K> {
        for part in 0..K {
            a[part] += b[part];
        }
        a
    }

    #[inline(always)]
    fn mul<S: Simd>(self, mut a: Number<S, K>, b: Number<S, K>) -> Number<S, K> {
        for part in 0..K {
            let product = a[part] * b[part];
            a[part] = self.reduce::<S>(product, part) + a[part].mul_sub_precise(b[part], product);
        }
        a
    }
}

/// Complex numbers over a ring: the real part, then the imaginary.
#[derive(Clone, Copy)]
pub(super) struct Paired<R>(pub(super) R);

macro_rules! paired {
    ($half:literal, $whole:literal, [$($re:literal),+], [$($im:literal),+]) => {
        impl<R: Ring<$half>> Ring<$whole> for Paired<R> {
            #[inline(always)]
            fn add<S: Simd>(self, a: Number<S, $whole>, b: Number<S, $whole>) -> Number<S, $whole> {
                let re = self.0.add::<S>([$(a[$re]),+], [$(b[$re]),+]);
                let im = self.0.add::<S>([$(a[$im]),+], [$(b[$im]),+]);
                [$(re[$re]),+, $(im[$re]),+]
            }

            #[inline(always)]
            fn mul<S: Simd>(self, a: Number<S, $whole>, b: Number<S, $whole>) -> Number<S, $whole> {
                let (a_re, a_im) = ([$(a[$re]),+], [$(a[$im]),+]);
                let (b_re, b_im) = ([$(b[$re]),+], [$(b[$im]),+]);
                let crossed = negated::<S, $half>(self.0.mul::<S>(a_im, b_im));
                let re = self.0.mul_add::<S>(a_re, b_re, crossed);
                let im = self.0.mul_add::<S>(a_re, b_im, self.0.mul::<S>(a_im, b_re));
                [$(re[$re]),+, $(im[$re]),+]
            }
        }
    };
}

paired!(1, 2, [0], [1]);
paired!(2, 4, [0, 1], [2, 3]);
