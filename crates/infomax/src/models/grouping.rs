//! Which components belong together: those that are loud at the same times.

use std::ops::Range;

use linalg_core::{RowMatrix, dense};
use nalgebra::DMatrix;

/// An order of the sources in which consecutive runs of `sizes` depend on each other most.
pub(super) fn group(sources: &RowMatrix<f32>, sizes: &[usize]) -> Vec<usize> {
    let affinity = affinities(sources);
    let mut groups = vec![Vec::new(); sizes.len()];
    let mut free = Vec::from_iter(0..sources.ncols());
    // The clearest group goes first, whatever its size, so that no weak one can break it up.
    loop {
        let open = || (0..sizes.len()).filter(|&slot| groups[slot].is_empty() && sizes[slot] > 1);
        let Some(largest) = open().map(|slot| sizes[slot]).max() else { break };
        let mut best = (f64::NEG_INFINITY, 0, Vec::new());
        for &seed in &free {
            let (members, links) = grow(&affinity, &free, seed, largest + 1);
            for slot in open() {
                let gap = links[sizes[slot] - 1] - links.get(sizes[slot]).unwrap_or(&0.0);
                if gap > best.0 {
                    best = (gap, slot, members[..sizes[slot]].to_vec());
                }
            }
        }
        free.retain(|source| !best.2.contains(source));
        groups[best.1] = best.2;
    }
    for (single, source) in groups.iter_mut().filter(|group| group.is_empty()).zip(free) {
        single.push(source);
    }
    groups.concat()
}

/// The sizes of the correlations of |u|, which are negative within a flat group.
fn affinities(sources: &RowMatrix<f32>) -> DMatrix<f64> {
    let (count, width) = (sources.nrows(), sources.ncols());
    let block = |rows: Range<usize>| {
        let size = |i: usize, j: usize| f64::from(sources[(rows.start + i, j)].abs());
        RowMatrix::from_fn(rows.len(), width + 1, |i, j| if j < width { size(i, j) } else { 1.0 })
    };
    let means = dense::cross_product(count, width + 1, &block).to_matrix() / count as f64;
    let covariance = |i: usize, j: usize| means[(i, j)] - means[(i, width)] * means[(j, width)];
    let deviation = |i: usize| covariance(i, i).max(1e-12).sqrt();
    DMatrix::from_fn(width, width, |i, j| covariance(i, j).abs() / (deviation(i) * deviation(j)))
}

/// Adds to `seed` the nearest free source, up to `most` in all. Returns them, and the mean affinity
/// of each with those before it.
fn grow(
    affinity: &DMatrix<f64>,
    free: &[usize],
    seed: usize,
    most: usize,
) -> (Vec<usize>, Vec<f64>) {
    let mut others: Vec<_> =
        free.iter().filter(|&&other| other != seed).map(|&i| (i, 0.0)).collect();
    let (mut members, mut links) = (vec![seed], vec![0.0]);
    while members.len() < most.min(free.len()) {
        let newest = members[members.len() - 1];
        others.iter_mut().for_each(|(other, sum)| *sum += affinity[(*other, newest)]);
        let nearest =
            (0..others.len()).fold(0, |i, j| if others[j].1 > others[i].1 { j } else { i });
        let (member, sum) = others.swap_remove(nearest);
        links.push(sum / members.len() as f64);
        members.push(member);
    }
    (members, links)
}
