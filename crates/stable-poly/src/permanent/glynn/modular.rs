//! Glynn's sum in integers, modulo enough primes to fix the result.

use std::ops::Range;

use linalg_core::Progress;
use num_bigint::BigInt;

use super::primes::{BITS, combine, primes, residue};
use super::ring::{Modular, Paired};
use super::terms::{Grouped, Symmetric};
use super::{dense, walk};
use crate::Error;
use crate::permanent::pattern::Pattern;
use crate::permanent::wide::Gaussian;

pub(in crate::permanent) struct Residues<'a> {
    pattern: &'a Pattern,
    values: &'a [Gaussian],
    primes: usize,
    is_complex: bool,
    /// Runs of columns whose sums multiply exactly in floats, if the block has them.
    groups: Option<Vec<Range<usize>>>,
}

impl<'a> Residues<'a> {
    /// For a block whose permanent has at most so many `bits`.
    pub(in crate::permanent) fn new(
        pattern: &'a Pattern,
        values: &'a [Gaussian],
        bits: f64,
    ) -> Self {
        let is_complex = values.iter().any(|value| value.im.bits() > 0);
        let is_plain = !is_complex && pattern.nrows() == pattern.ncols;
        let primes = ((bits + 2.0) / (f64::from(BITS) - 0.01)).ceil() as usize;
        let groups = is_plain.then(|| groups(pattern, values)).flatten();
        Self { pattern, values, primes, is_complex, groups }
    }

    pub(in crate::permanent) fn seconds(&self) -> f64 {
        let each = match &self.groups {
            Some(groups) => 0.4 + 5.0 * groups.len() as f64 / self.pattern.ncols as f64,
            None if self.is_complex => 30.0,
            None => 5.0,
        };
        let setup = 2e-5 + 2e-9 * (self.values.len() * self.primes) as f64;
        self.primes as f64 * (each * super::seconds(self.pattern) + setup)
    }

    pub(in crate::permanent) fn permanent(
        &self,
        progress: Progress<'_>,
    ) -> Result<Gaussian, Error> {
        let (rows, columns) = (self.pattern.nrows(), self.pattern.ncols);
        let primes: Vec<u64> = primes().take(self.primes.next_multiple_of(2)).collect();
        let (mut re, mut im) = (Vec::new(), Vec::new());
        while re.len() < self.primes {
            let next = &primes[re.len()..];
            let part = |x: &BigInt| residue(x, next[0]) as f64;
            let ring = Modular::new([next[0]]);
            match (&self.groups, next) {
                (Some(groups), &[a, b, c, d, ..]) => {
                    re.extend(self.grouped(groups, [a, b, c, d], progress)?);
                }
                (Some(groups), &[a, b, ..]) => re.extend(self.grouped(groups, [a, b], progress)?),
                _ if self.is_complex => {
                    let both =
                        |at: usize, _, _| [&self.values[at].re, &self.values[at].im].map(part);
                    let terms = Symmetric { ring: Paired(ring), rows };
                    let (sum, _) =
                        walk::sum(&terms, &dense(self.pattern, both), columns, progress)?;
                    re.push(sum[0]);
                    im.push(sum[1]);
                }
                _ => {
                    let entries = dense(self.pattern, |at, _, _| [part(&self.values[at].re)]);
                    re.extend(walk::sum(&Symmetric { ring, rows }, &entries, columns, progress)?.0);
                }
            }
        }
        let whole =
            |sums: Vec<f64>| combine(sums.into_iter().zip(primes.iter().copied()), rows - 1);
        Ok(Gaussian::new(whole(re), whole(im)))
    }

    fn grouped<const P: usize>(
        &self,
        groups: &[Range<usize>],
        primes: [u64; P],
        progress: Progress<'_>,
    ) -> Result<[f64; P], Error> {
        let entries = dense(self.pattern, |at, _, _| [small(&self.values[at])]);
        let terms = Grouped { ring: Modular::new(primes), groups };
        Ok(walk::sum(&terms, &entries, self.pattern.ncols, progress)?.0)
    }
}

fn small(value: &Gaussian) -> f64 {
    i64::try_from(&value.re).map_or(f64::INFINITY, |value| value as f64)
}

fn groups(pattern: &Pattern, values: &[Gaussian]) -> Option<Vec<Range<usize>>> {
    let limit = 2_f64.powi(BITS as i32);
    let sizes: Vec<f64> = values.iter().map(|value| small(value).abs()).collect();
    let (mut groups, mut start, mut product) = (Vec::new(), 0, 1.0);
    for (j, sum) in pattern.column_sums(&sizes).into_iter().enumerate() {
        if sum > limit {
            return None;
        }
        product *= sum;
        if product > limit {
            groups.push(start..j);
            (start, product) = (j, sum);
        }
    }
    groups.push(start..pattern.ncols);
    Some(groups)
}
