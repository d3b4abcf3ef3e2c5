//! Linear equations over GF(2) in the signs of edges, solved as they arrive.

use linalg_core::checks::check_memory;

use crate::Error;

pub(super) struct Signs {
    /// For each edge, a bit for every free edge whose sign its own depends on.
    terms: Vec<Vec<u64>>,
    /// Whether each edge is negative when all the free ones are positive.
    negative: Vec<bool>,
    constraints: usize,
}

impl Signs {
    pub(super) fn new(edges: usize) -> Result<Self, Error> {
        let words = edges.div_ceil(64);
        check_memory(edges, words, "learn the full kind")?;
        let mut terms = vec![vec![0; words]; edges];
        terms.iter_mut().enumerate().for_each(|(edge, bits)| bits[edge / 64] = 1 << (edge % 64));
        Ok(Self { terms, negative: vec![false; edges], constraints: 0 })
    }

    /// The independent equations so far.
    pub(super) fn constraints(&self) -> usize {
        self.constraints
    }

    /// Fixes the sign of the product of `edges`, unless earlier equations have decided it.
    pub(super) fn constrain(&mut self, edges: &[usize], is_negative: impl FnOnce() -> bool) {
        let mut sum = vec![0; self.terms.len().div_ceil(64)];
        edges.iter().for_each(|&edge| add(&mut sum, &self.terms[edge]));
        let Some(word) = sum.iter().position(|&bits| bits != 0) else { return };
        let pivot = 1 << sum[word].trailing_zeros();
        let flip = edges.iter().fold(is_negative(), |flip, &edge| flip ^ self.negative[edge]);
        for (terms, negative) in self.terms.iter_mut().zip(&mut self.negative) {
            if terms[word] & pivot != 0 {
                add(terms, &sum);
                *negative ^= flip;
            }
        }
        self.constraints += 1;
    }

    /// Whether each edge is negative, in one solution.
    pub(super) fn solution(self) -> Vec<bool> {
        self.negative
    }
}

fn add(target: &mut [u64], source: &[u64]) {
    target.iter_mut().zip(source).for_each(|(target, source)| *target ^= source);
}
