use linalg_core::checks::check_memory;

use super::log_indicator;
use crate::logs::{counts, descending, largest, log_add};
use crate::{Error, Matroid, Polynomial, SetWeight};

/// The elementary symmetric polynomial eₖ: every set of k items, or the uniform matroid.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Elementary {
    items: usize,
    size: usize,
}

impl Elementary {
    /// The sets of `size` out of `items`. An evaluation costs their product.
    ///
    /// # Errors
    /// [`Error::RankExceeded`], or that product is too large for memory.
    pub fn new(items: usize, size: usize) -> Result<Self, Error> {
        if size > items {
            return Err(Error::RankExceeded { size, rank: items });
        }
        check_memory(items, size.saturating_add(1), "use smaller sets")?;
        Ok(Self { items, size })
    }
}

impl Polynomial for Elementary {
    fn variables(&self) -> usize {
        self.items
    }
    fn degree(&self) -> Option<usize> {
        Some(self.size)
    }
    fn is_multi_affine(&self) -> bool {
        true
    }
    fn is_stable(&self) -> bool {
        true
    }

    fn evaluate(&self, tilt: &[f64], marginals: &mut [f64]) -> f64 {
        elementary(tilt, self.size, marginals)
    }

    fn vertex(&self, direction: &[f64]) -> Vec<f64> {
        counts(descending(direction).into_iter().take(self.size), self.items)
    }
}

impl SetWeight for Elementary {
    fn log_weight(&self, set: &[usize]) -> f64 {
        log_indicator(self, self.size, set)
    }
}

impl Matroid for Elementary {
    fn items(&self) -> usize {
        self.items
    }
    fn is_independent(&self, set: &[usize]) -> bool {
        set.len() <= self.size
    }
}

/// ln eₖ(exp `logs`) and each item's chance of inclusion, with no subtraction.
pub(super) fn elementary(logs: &[f64], size: usize, marginals: &mut [f64]) -> f64 {
    if size == 0 {
        marginals.fill(0.0);
        return 0.0;
    }
    let top = largest(logs);
    // The chance that a set of `count` out of the items so far takes the latest.
    let mut takes = vec![0.0; logs.len() * size];
    let mut sums = vec![f64::NEG_INFINITY; size + 1];
    sums[0] = 0.0;
    for (log, takes) in logs.iter().zip(takes.chunks_exact_mut(size)) {
        for count in (1..=size).rev() {
            let with = log - top + sums[count - 1];
            if with != f64::NEG_INFINITY {
                sums[count] = log_add(sums[count], with);
                takes[count - 1] = (with - sums[count]).exp();
            }
        }
    }
    let mut still_needed = vec![0.0; size + 1];
    still_needed[size] = 1.0;
    for (marginal, takes) in marginals.iter_mut().zip(takes.chunks_exact(size)).rev() {
        *marginal = 0.0;
        for count in 1..=size {
            let moved = still_needed[count] * takes[count - 1];
            still_needed[count] -= moved;
            still_needed[count - 1] += moved;
            *marginal += moved;
        }
    }
    sums[size] + size as f64 * top
}
