//! Slow, obvious answers, and the inputs that the tests share.

use itertools::Itertools;
use nalgebra::DMatrix;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use stable_poly::{Determinantal, Explicit, SpanningTrees};

/// Sets with the logarithms of their weights.
pub(crate) type Law = Vec<(Vec<usize>, f64)>;

pub(crate) fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

pub(crate) fn uniform(count: usize, reach: f64, rng: &mut ChaCha8Rng) -> Vec<f64> {
    (0..count).map(|_| rng.random_range(-reach..=reach)).collect()
}

pub(crate) fn log_sum(logs: impl IntoIterator<Item = f64>) -> f64 {
    let logs = logs.into_iter().collect_vec();
    let top = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    top + logs.iter().map(|log| (log - top).exp()).sum::<f64>().ln()
}

#[track_caller]
pub(crate) fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!(
        found == expected || (found - expected).abs() <= tolerance,
        "{found} is not {expected}"
    );
}

/// A random DPP whose log qualities reach `spread`, and its law by determinants.
pub(crate) fn dpp(
    items: usize,
    rank: usize,
    size: Option<usize>,
    spread: f64,
    seed: u64,
) -> (Determinantal, Law) {
    let rng = &mut rng(seed);
    let plain = DMatrix::from_vec(items, rank, uniform(items * rank, 1.0, rng));
    let logs = uniform(items, spread, rng);
    let features = DMatrix::from_fn(items, rank, |i, j| plain[(i, j)] * logs[i].exp());
    let sets = (0..items)
        .powerset()
        .filter(|set| set.len() <= rank && size.is_none_or(|k| set.len() == k));
    let weigh = |set: Vec<usize>| {
        let rows = plain.select_rows(&set);
        let log = (&rows * rows.transpose()).determinant().ln()
            + set.iter().map(|&i| 2.0 * logs[i]).sum::<f64>();
        (set, log)
    };
    let measure = if seed.is_multiple_of(2) {
        Determinantal::from_features(&features)
    } else {
        Determinantal::from_kernel(&(&features * features.transpose()))
    };
    let measure = measure.unwrap();
    (
        size.map_or(measure.clone(), |size| measure.with_size(size).unwrap()),
        sets.map(weigh).collect(),
    )
}

/// DPPs on six items: of full and low rank, of fixed and free size, of even and skewed quality.
pub(crate) fn dpps() -> impl Iterator<Item = (Determinantal, Law)> {
    itertools::iproduct!([3, 7], [None, Some(2), Some(3)], [0.0, 2.0, 12.0], 0..2)
        .enumerate()
        .map(|(seed, (rank, size, spread, _))| dpp(6, rank, size, spread, seed as u64))
}

pub(crate) fn complete_graph(vertices: usize) -> SpanningTrees {
    let edges = (0..vertices).flat_map(|a| (a + 1..vertices).map(move |b| (a, b))).collect_vec();
    SpanningTrees::new(vertices, &edges).unwrap()
}

/// Item i of the Fano matroid is the vector over GF(2) with the bits of i + 1.
pub(crate) fn fano_independent(set: &[usize]) -> bool {
    set.len() < 3 || (set.len() == 3 && (set[0] + 1) ^ (set[1] + 1) != set[2] + 1)
}

pub(crate) fn fano() -> Explicit {
    let bases = (0..7).combinations(3).filter(|set| fano_independent(set));
    Explicit::new(7, bases.map(|set| (set, 1.0))).unwrap()
}

pub(crate) fn matrix<const COLUMNS: usize>(rows: &[[f64; COLUMNS]]) -> DMatrix<f64> {
    DMatrix::from_row_slice(rows.len(), COLUMNS, rows.as_flattened())
}
