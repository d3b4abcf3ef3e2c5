//! Placing independent components so that those which are active together share groups. Gradient
//! steps cannot exchange two components, so a good start matters.

use linalg_core::{RowMatrix, dense, simd};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::Groups;

/// Proposed exchanges for each pair of units.
const EFFORT: usize = 200;
const MOST_PROPOSALS: usize = 20_000_000;

/// The component for each unit, by simulated annealing on the correlations of the sources' sizes.
pub(super) fn arrange(groups: &Groups, sources: &RowMatrix, seed: u64) -> Vec<usize> {
    let (units, affinity) = (sources.ncols(), size_correlations(sources));
    let shared = dense::multiply(groups.membership.view().transpose(), groups.membership.view());
    let neighbours: Vec<Vec<usize>> = (0..units)
        .map(|unit| {
            (0..units).filter(|&other| other != unit && shared[(unit, other)] > 0.0).collect()
        })
        .collect();
    let mut order: Vec<usize> = (0..units).collect();
    let gain = |order: &[usize], first: usize, second: usize| {
        let side = |unit: usize, partner: usize| -> f64 {
            let change = |other: usize| {
                affinity[(order[partner], order[other])] - affinity[(order[unit], order[other])]
            };
            neighbours[unit]
                .iter()
                .filter(|&&other| other != partner)
                .map(|&other| shared[(unit, other)] * change(other))
                .sum()
        };
        side(first, second) + side(second, first)
    };
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let pair = |rng: &mut ChaCha8Rng| (rng.random_range(0..units), rng.random_range(0..units));
    let typical = (0..200)
        .map(|_| pair(&mut rng))
        .map(|(first, second)| gain(&order, first, second).abs())
        .sum::<f64>()
        / 200.0;
    let proposals = (EFFORT * units * units / 2).clamp(20_000, MOST_PROPOSALS);
    let (mut temperature, cooling) = (2.0 * typical, 0.02f64.powf(1.0 / proposals as f64));
    for _ in 0..proposals {
        let (first, second) = pair(&mut rng);
        if gain(&order, first, second) > temperature * rng.random::<f64>().ln() {
            order.swap(first, second);
        }
        temperature *= cooling;
    }
    order
}

fn size_correlations(sources: &RowMatrix) -> RowMatrix {
    let (count, units) = (sources.nrows(), sources.ncols());
    let sizes = |rows: std::ops::Range<usize>| {
        // The last column is 1, and so gives the means.
        RowMatrix::from_fn(rows.len(), units + 1, |row, unit| {
            sources.row(rows.start + row).get(unit).map_or(1.0, |value| value.abs())
        })
    };
    let mut moments = dense::cross_product(count, units + 1, &sizes);
    simd::scale(moments.as_mut_slice(), 1.0 / count as f64);
    let covariance = |i, j| moments[(i, j)] - moments[(i, units)] * moments[(j, units)];
    RowMatrix::from_fn(units, units, |i, j| {
        covariance(i, j) / (covariance(i, i) * covariance(j, j)).max(1e-24).sqrt()
    })
}
