//! One block: the cheaper algorithm, at the least precision that meets the tolerance.

use std::f64::consts::LOG2_E;

use itertools::Itertools;
use linalg_core::MEMORY_LIMIT;
use nalgebra::Complex;
use num_bigint::BigInt;

use super::schedule::Schedule;
use super::{Algorithm, Exact, frontier};
use crate::Error;
use crate::dyadic::integers;
use crate::permanent::bounds::soules;
use crate::permanent::glynn::float::Scaled;
use crate::permanent::glynn::modular::Residues;
use crate::permanent::matrix::Values;
use crate::permanent::wide::{Gaussian, Wide, modulus};
use crate::permanent::{Matrix, Permanent, glynn};

/// The cost of complex and of doubled arithmetic, over that of real floats.
const COMPLEX_COST: f64 = 3.0;
const DOUBLED_COST: f64 = 12.0;
const I128_BITS: f64 = 126.0;

pub(super) struct Block<'a> {
    matrix: &'a Matrix,
    settings: &'a Exact<'a>,
    schedule: Option<Schedule>,
    /// The estimated seconds of Glynn's sum in floats.
    glynn: f64,
}

/// A block's entries as integers, after taking two to the `exponent` out of its permanent.
struct Integers {
    values: Vec<Gaussian>,
    exponent: i64,
    /// A bound on the length of their permanent.
    bits: f64,
}

impl<'a> Block<'a> {
    pub(super) fn new(matrix: &'a Matrix, settings: &'a Exact<'a>) -> Self {
        let (pattern, (rows, columns)) = (&matrix.pattern, matrix.shape());
        let mut glynn = glynn::seconds(pattern);
        if matches!(&matrix.values, Values::Floats(values) if values.iter().any(|x| x.im != 0.0)) {
            glynn *= COMPLEX_COST;
        }
        let is_small_and_dense = glynn < 1e-5 && 2 * pattern.len() > rows * columns;
        let needs_schedule = match settings.algorithm {
            Algorithm::Auto => !is_small_and_dense || matrix.is_whole(),
            Algorithm::Glynn => glynn.is_infinite() && rows < 16,
            Algorithm::Frontier => {
                glynn = f64::INFINITY;
                true
            }
        };
        let schedule = needs_schedule.then(|| Schedule::new(pattern)).flatten();
        Self { matrix, settings, schedule, glynn }
    }

    /// The estimated seconds of a first attempt.
    pub(super) fn seconds(&self, is_whole: bool) -> f64 {
        let floats = self.glynn.min(self.frontier_seconds(0.0));
        if !is_whole || floats > self.settings.max_seconds {
            return floats;
        }
        self.exact_seconds(&self.integers()).into_iter().fold(f64::INFINITY, f64::min)
    }

    /// For weights of so many `bits`; infinite if the states would not fit in memory.
    fn frontier_seconds(&self, bits: f64) -> f64 {
        let (seconds, bytes) = if bits <= I128_BITS {
            (6e-9, 40.0)
        } else {
            (8e-8 + 3e-11 * bits, 110.0 + bits / 8.0)
        };
        let fits = |schedule: &&Schedule| 3.0 * bytes * schedule.states < MEMORY_LIMIT as f64 / 2.0;
        self.schedule.as_ref().filter(fits).map_or(f64::INFINITY, |plan| seconds * plan.products)
    }

    /// Those of the frontier and of Glynn's sum.
    fn exact_seconds(&self, integers: &Integers) -> [f64; 2] {
        let residues = || Residues::new(&self.matrix.pattern, &integers.values, integers.bits);
        let glynn = if self.glynn.is_finite() { residues().seconds() } else { f64::INFINITY };
        [self.frontier_seconds(integers.bits), glynn]
    }

    pub(super) fn whole(&self) -> Result<Permanent, Error> {
        let integers = self.integers();
        Ok(Permanent::whole(self.exactly(&integers)?.re << integers.exponent))
    }

    pub(super) fn rounded(&self, values: &[Complex<f64>]) -> Result<Permanent, Error> {
        let Exact { progress, max_seconds, .. } = *self.settings;
        let (rows, columns) = self.matrix.shape();
        let tolerance = self.settings.tolerance_at(rows);
        let scaled = || Scaled::new(self.matrix, values);
        let mut result = match &self.schedule {
            Some(schedule) if self.frontier_seconds(0.0) < self.glynn => {
                let weights: Vec<_> = values.iter().map(|&x| Wide::new(x, 0)).collect();
                let sum = frontier::permanent(schedule, &weights, progress)?;
                // A term passes through a product for each row, and at most a sum for each entry.
                let error = f64::EPSILON * (2 * rows + values.len()) as f64 * sum.size;
                Permanent::rounded(sum, error / (modulus(sum.value) - error).max(0.0))
            }
            _ => scaled().permanent(false, progress)?,
        };
        if result.relative_error() <= tolerance {
            return Ok(result);
        }
        let integers = self.integers();
        let exact_seconds = self.exact_seconds(&integers).into_iter().fold(f64::INFINITY, f64::min);
        if DOUBLED_COST * self.glynn < exact_seconds.min(max_seconds) {
            result = scaled().permanent(true, progress)?;
            if result.relative_error() <= tolerance {
                return Ok(result);
            }
        }
        if exact_seconds.is_infinite() || exact_seconds > max_seconds {
            return Err(Error::Cancellation { rows, columns, error: result.relative_error() });
        }
        let sum = self.exactly(&integers)?;
        let float = Wide::from_integers(&sum.re, &sum.im, integers.exponent);
        Ok(Permanent::rounded(float, f64::EPSILON))
    }

    fn exactly(&self, integers: &Integers) -> Result<Gaussian, Error> {
        let (Integers { values, bits, .. }, progress) = (integers, self.settings.progress);
        let [frontier, glynn] = self.exact_seconds(integers);
        let Some(schedule) = self.schedule.as_ref().filter(|_| frontier < glynn) else {
            return Residues::new(&self.matrix.pattern, values, *bits).permanent(progress);
        };
        let short = |x: &Gaussian| i128::try_from(&x.re).ok().filter(|_| x.im.bits() == 0);
        match values.iter().map(short).collect::<Option<Vec<_>>>() {
            Some(short) if *bits <= I128_BITS => {
                let sum = frontier::permanent(schedule, &short, progress)?;
                Ok(Gaussian::new(sum.into(), BigInt::ZERO))
            }
            _ => frontier::permanent(schedule, values, progress),
        }
    }

    /// Every float is an integer times a power of two, so this loses nothing.
    fn integers(&self) -> Integers {
        let pattern = &self.matrix.pattern;
        let (mut values, mut exponent) = (Vec::with_capacity(pattern.len()), 0);
        match &self.matrix.values {
            Values::Integers(whole) => {
                values.extend(whole.iter().map(|x| Gaussian::new(x.clone(), BigInt::ZERO)));
            }
            Values::Floats(floats) => {
                for row in pattern.spans().map(|span| &floats[span]) {
                    let (parts, least) =
                        integers(&row.iter().flat_map(|x| [x.re, x.im]).collect_vec());
                    values.extend(parts.into_iter().tuples().map(|(re, im)| Gaussian::new(re, im)));
                    exponent += least;
                }
            }
        }
        let log_bound = match pattern.nrows() == pattern.ncols {
            true => soules::by_rows(pattern, &self.matrix.logs()),
            false => soules::row_sums(pattern, &self.matrix.logs()),
        };
        Integers { values, exponent, bits: log_bound * LOG2_E - exponent as f64 + 1.0 }
    }
}
