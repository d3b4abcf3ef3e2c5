//! Samplers that are a factorisation with coin tosses in it, and need no spectrum.

use std::sync::Arc;

use linalg_core::{Progress, RowMatrix, dense};
use rand::{Rng, RngExt};

use super::Engine;
use crate::Error;
use crate::process::{Marginal, eliminate_shifted, schur_complement, trailing_triangle};

/// From a marginal kernel. Each pivot is the probability of its item, given the decisions before
/// it; leaving the item out takes 1 from the pivot.
#[derive(Debug)]
pub(super) struct MarginalLdl(pub(super) Arc<Marginal>);

impl Engine for MarginalLdl {
    fn draw(&self, rng: &mut dyn Rng) -> Vec<usize> {
        let mut set = Vec::new();
        let mut toss = |item, probability: f64| {
            let included = rng.random::<f64>() < probability;
            set.extend(included.then_some(item));
            probability - f64::from(!included)
        };
        let mut matrix = trailing_triangle(self.0.matrix.view(), 0);
        dense::eliminate(&mut matrix, self.0.len(), Progress::default(), &mut toss)
            .expect("nothing can cancel it");
        set
    }

    fn cost(&self) -> usize {
        self.0.len().pow(3) / 6 + 1000
    }
}

/// From a likelihood kernel, at less than a third of the cost of going through K = L(I + L)⁻¹.
///
/// Eliminating the first half of the items from I + L leaves the likelihood kernel of the second
/// half alone, and so on down to one item. A draw climbs back: given the items drawn from the
/// second half, the first half is a DPP of half the size, with the other items simply deleted.
/// The way down is the same for all draws, and is six sevenths of the work.
#[derive(Debug)]
pub(super) struct LikelihoodLdl {
    items: Vec<usize>,
    ladder: Ladder,
}

impl LikelihoodLdl {
    /// For the kernel over `items` whose lower triangle is `matrix`. `None` if rounding spoils it.
    pub(super) fn new(
        items: Vec<usize>,
        matrix: RowMatrix,
        progress: Progress<'_>,
    ) -> Result<Option<Self>, Error> {
        let ladder = Ladder::new(matrix, progress)?;
        Ok(ladder
            .log_partition
            .is_some()
            .then_some(Self { items, ladder }))
    }

    /// `ln det(I + L)`.
    pub(super) fn log_partition(&self) -> f64 {
        self.ladder.log_partition.unwrap_or(f64::NEG_INFINITY)
    }
}

impl Engine for LikelihoodLdl {
    fn draw(&self, rng: &mut dyn Rng) -> Vec<usize> {
        self.ladder
            .draw(rng)
            .into_iter()
            .map(|position| self.items[position])
            .collect()
    }

    fn cost(&self) -> usize {
        self.items.len().pow(3) / 32 + 4000 * (self.items.len() + 1)
    }
}

#[derive(Debug)]
struct Ladder {
    /// The kernels of all the items, of the last half, of the last quarter, and so on.
    rungs: Vec<RowMatrix>,
    log_partition: Option<f64>,
}

impl Ladder {
    fn new(mut kernel: RowMatrix, progress: Progress<'_>) -> Result<Self, Error> {
        let mut ladder = Self {
            rungs: Vec::new(),
            log_partition: Some(0.0),
        };
        while kernel.nrows() > 0 {
            let half = kernel.nrows().div_ceil(2);
            let mut work = trailing_triangle(kernel.view(), 0);
            let part = eliminate_shifted(&mut work, half, progress)?;
            ladder.log_partition = ladder.log_partition.zip(part).map(|(sum, part)| sum + part);
            ladder.rungs.push(kernel);
            kernel = trailing_triangle(work.view(), half);
        }
        Ok(ladder)
    }

    /// Positions in the top rung, in ascending order.
    fn draw(&self, rng: &mut dyn Rng) -> Vec<usize> {
        let mut drawn: Vec<usize> = Vec::new();
        for kernel in self.rungs.iter().rev() {
            let half = kernel.nrows().div_ceil(2);
            drawn.iter_mut().for_each(|position| *position += half);
            let first_half = given_later(kernel, half, &drawn);
            let earlier = if half == 1 {
                let weight = first_half[(0, 0)].max(0.0);
                Vec::from_iter((rng.random::<f64>() * (1.0 + weight) < weight).then_some(0))
            } else {
                Self::new(first_half, Progress::default())
                    .expect("nothing can cancel it")
                    .draw(rng)
            };
            drawn.splice(..0, earlier);
        }
        drawn
    }
}

/// The kernel of the first `half` items, given that of the later ones exactly `drawn` are in the set.
fn given_later(kernel: &RowMatrix, half: usize, drawn: &[usize]) -> RowMatrix {
    let given = drawn.len();
    let mut joint = RowMatrix::zeros(given + half, given + half);
    for (row, &item) in drawn.iter().enumerate() {
        joint
            .row_mut(row)
            .iter_mut()
            .zip(&drawn[..=row])
            .for_each(|(entry, &other)| *entry = kernel[(item, other)]);
    }
    for item in 0..half {
        let (across, within) = joint.row_mut(given + item).split_at_mut(given);
        across
            .iter_mut()
            .zip(drawn)
            .for_each(|(entry, &other)| *entry = kernel[(other, item)]);
        within[..=item].copy_from_slice(&kernel.row(item)[..=item]);
    }
    schur_complement(joint, given)
}
