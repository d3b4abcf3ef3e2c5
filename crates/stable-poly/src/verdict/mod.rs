//! Whether a polynomial is stable or Lorentzian, in exact arithmetic.

mod exact;
mod lorentzian;
mod witness;

use linalg_core::Progress;
use num_bigint::BigInt;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

pub use self::exact::is_real_rooted;
use self::exact::{HIGHEST_DEGREE, Whole, ZERO};
pub use self::witness::Witness;
use crate::family::Known;
use crate::{Error, Explicit, Polynomial};

/// The answer to a test.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    /// The polynomial has the property.
    Proved(Proof),
    /// It does not.
    Refuted(Witness),
    /// Neither was shown. This is no evidence for the property.
    Unknown,
}

/// The ground of a proof.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Proof {
    /// It was made by operations that keep the property, from polynomials that have it or were
    /// assumed to. The proof is of that polynomial, before its coefficients were rounded.
    Construction,
    /// It comes down to one variable, and Sturm's sequence shows only real roots.
    RealRoots,
    /// It is multi-affine in three variables, and no Rayleigh difference is ever negative.
    Rayleigh,
    /// Its support is M-convex, and no quadratic derivative has two positive eigenvalues.
    Hessians,
}

/// Settings of the tests. Each `f64` coefficient is read as the exact fraction that it is, so give
/// whole numbers for a polynomial on the border of a property.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Check<'a> {
    trials: usize,
    seed: u64,
    progress: Progress<'a>,
}

impl Default for Check<'_> {
    fn default() -> Self {
        Self { trials: 1000, seed: 0, progress: Progress::default() }
    }
}

impl<'a> Check<'a> {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// The random lines and points to try for a witness against stability. The default is 1,000.
    pub fn trials(self, trials: usize) -> Self {
        Self { trials, ..self }
    }

    /// The seed. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// A callback that watches the test, and can cancel it.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Decides whether the polynomial is Lorentzian. The answer is unknown only if it is too large,
    /// from about 60,000 / degree terms.
    ///
    /// # Errors
    /// The call was cancelled.
    pub fn lorentzian(&self, polynomial: &Explicit) -> Result<Verdict, Error> {
        if polynomial.degree().is_none() {
            return Ok(Verdict::Refuted(Witness::Inhomogeneous));
        }
        if polynomial.known >= Known::Lorentzian {
            return Ok(Verdict::Proved(Proof::Construction));
        }
        lorentzian::decide(&Whole::new(polynomial), self.progress)
    }

    /// Tests whether the polynomial is stable: nonzero whenever every variable is in the upper half
    /// plane.
    ///
    /// It decides polynomials in one variable, homogeneous ones in two, multi-affine ones in three,
    /// and quadratics. For the rest it can only search for a witness.
    ///
    /// # Errors
    /// The call was cancelled.
    pub fn stable(&self, polynomial: &Explicit) -> Result<Verdict, Error> {
        if polynomial.is_stable() {
            return Ok(Verdict::Proved(Proof::Construction));
        }
        let whole = Whole::new(polynomial);
        let (homogeneous, used) = (whole.homogenized(), whole.used());
        let multi_affine = polynomial.is_multi_affine();
        let refutation =
            |witness: Witness| witness.holds(&whole).then_some(Verdict::Refuted(witness));
        if whole.degree > HIGHEST_DEGREE {
            return Ok(Verdict::Unknown);
        }
        if homogeneous.used().len() <= 2 {
            // With two variables, g(1 + t, t) is g(x, 1) after a change that keeps roots real.
            let origin = (0..whole.variables)
                .map(|variable| i64::from(used.first() == Some(&variable)))
                .collect();
            let line = Witness::Line { origin, direction: vec![1; whole.variables] };
            return Ok(refutation(line).unwrap_or(Verdict::Proved(Proof::RealRoots)));
        }
        if let (true, &[a, b, c]) = (multi_affine, used.as_slice()) {
            let mut suspects = [([a, b], c), ([a, c], b), ([b, c], a)]
                .into_iter()
                .flat_map(|(pair, third)| lowest_points(&whole, pair, third));
            return Ok(suspects.find_map(refutation).unwrap_or(Verdict::Proved(Proof::Rayleigh)));
        }
        if polynomial.known < Known::Lorentzian || whole.degree <= 2 {
            match lorentzian::decide(&homogeneous, self.progress)? {
                Verdict::Proved(_) if whole.degree > 2 => {}
                Verdict::Unknown => {}
                decided => return Ok(decided),
            }
        }

        let rng = &mut ChaCha8Rng::seed_from_u64(self.seed);
        for trial in 0..self.trials {
            self.progress.report("searching", trial, self.trials)?;
            // Small numbers find most witnesses; the large ones reach those of skewed coefficients.
            let reach: i64 = [3, 3, 10, 1000][trial / 2 % 4];
            let mut draw = |least: i64| -> Vec<i64> {
                (0..whole.variables).map(|_| rng.random_range(least..=reach)).collect()
            };
            let origin = draw(-reach);
            let suspect = if multi_affine && trial % 2 == 0 {
                let chosen = rand::seq::index::sample(rng, used.len(), 2);
                let pair = [0, 1].map(|index| used[chosen.index(index)]);
                let point = origin.into_iter().map(BigInt::from).collect();
                Witness::Rayleigh { pair, point, denominator: 1.into() }
            } else {
                Witness::Line { origin, direction: draw(1) }
            };
            if let Some(verdict) = refutation(suspect) {
                return Ok(verdict);
            }
        }
        Ok(Verdict::Unknown)
    }
}

/// The Rayleigh difference of `pair` is a quadratic in `third`. If it is ever negative, it is so at
/// its turning point or beyond its roots.
fn lowest_points(whole: &Whole, pair: [usize; 2], third: usize) -> [Witness; 3] {
    let point = |value: BigInt| {
        let mut point = vec![ZERO; whole.variables];
        point[third] = value;
        point
    };
    let [below, middle, above] =
        [-1, 0, 1].map(|z| whole.rayleigh(pair, &point(z.into()), &1.into()));
    let (twice_square, twice_linear): (BigInt, BigInt) =
        (&above + &below - &middle * 2, above - below);
    let far = BigInt::from(twice_linear.magnitude() + middle.magnitude() + 1_u32);
    [(-twice_linear, twice_square * 2), (-&far, 1.into()), (far, 1.into())]
        .map(|(value, denominator)| Witness::Rayleigh { pair, point: point(value), denominator })
}
