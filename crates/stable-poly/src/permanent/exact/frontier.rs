//! Dynamic programming over the sets of open rows that earlier columns have taken.

use linalg_core::Progress;

use super::schedule::Schedule;
use crate::Error;
use crate::permanent::wide::{Gaussian, Wide};

pub(super) trait Weight: Clone {
    fn one() -> Self;
    fn product(&self, other: &Self) -> Self;
    fn sum(self, other: Self) -> Self;
}

impl Weight for Wide {
    fn one() -> Self {
        Self::ONE
    }

    fn product(&self, other: &Self) -> Self {
        self.times(*other)
    }

    fn sum(self, other: Self) -> Self {
        self.plus(other)
    }
}

/// Wrapping is harmless when the result fits.
impl Weight for i128 {
    fn one() -> Self {
        1
    }

    fn product(&self, other: &Self) -> Self {
        self.wrapping_mul(*other)
    }

    fn sum(self, other: Self) -> Self {
        self.wrapping_add(other)
    }
}

impl Weight for Gaussian {
    fn one() -> Self {
        Self::new(1.into(), 0.into())
    }

    fn product(&self, other: &Self) -> Self {
        let re = &self.re * &other.re - &self.im * &other.im;
        Self::new(re, &self.re * &other.im + &self.im * &other.re)
    }

    fn sum(self, other: Self) -> Self {
        Self::new(self.re + other.re, self.im + other.im)
    }
}

/// The permanent of a block, which has a term with no zero.
///
/// States stay sorted by their sets, so those that meet are found by merging and not by hashing.
pub(super) fn permanent<W: Weight>(
    schedule: &Schedule,
    values: &[W],
    progress: Progress<'_>,
) -> Result<W, Error> {
    let (mut states, mut next, mut spare) = (vec![(0_u64, W::one())], Vec::new(), Vec::new());
    for (done, step) in schedule.steps.iter().enumerate() {
        let survivor = |set: u64| {
            let open = set & !step.closing;
            (set & step.closing == step.closing && open.count_ones() >= step.least_taken)
                .then_some(open)
        };
        // In a rectangle the column may go unused.
        next.extend(
            states.iter().filter_map(|(set, weight)| Some((survivor(*set)?, weight.clone()))),
        );
        for &(at, bit) in &step.entries {
            progress.report("summing", done, schedule.steps.len())?;
            let mut earlier = next.drain(..).peekable();
            for (set, weight) in states.iter().filter(|(set, _)| set & bit == 0) {
                let Some(set) = survivor(set | bit) else { continue };
                while let Some(state) = earlier.next_if(|state| state.0 < set) {
                    spare.push(state);
                }
                let weight = weight.product(&values[at]);
                spare.push(match earlier.next_if(|state| state.0 == set) {
                    Some((_, same)) => (set, same.sum(weight)),
                    None => (set, weight),
                });
            }
            spare.extend(earlier);
            std::mem::swap(&mut next, &mut spare);
        }
        states.clear();
        std::mem::swap(&mut states, &mut next);
    }
    Ok(states.swap_remove(0).1)
}
