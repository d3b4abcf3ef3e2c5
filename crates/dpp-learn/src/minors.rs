//! The determinants and inverses of the baskets' own small kernels.

use linalg_core::{RowMatrix, parallel, simd};

use crate::Baskets;
use crate::weights::Weights;

/// A pivot below this share of its diagonal entry is rounding: the minor is singular.
const NOISE: f64 = 1e-13;

/// Inverts a row-major matrix in place, and returns the logarithm of its determinant. If that is
/// minus infinity, the matrix is left spoilt.
///
/// The symmetric part must be positive semi-definite, as in every minor of a kernel.
pub(crate) fn invert(matrix: &mut [f64], order: usize) -> f64 {
    if order > 8 {
        return simd::vectorized(
            #[inline(always)]
            || invert_large(matrix, order),
        );
    }
    // Most baskets are small, and a known order unrolls every loop.
    match order {
        0 => 0.0,
        1 => invert_small::<1>(matrix),
        2 => invert_small::<2>(matrix),
        3 => invert_small::<3>(matrix),
        4 => invert_small::<4>(matrix),
        5 => invert_small::<5>(matrix),
        6 => invert_small::<6>(matrix),
        7 => invert_small::<7>(matrix),
        _ => invert_small::<8>(matrix),
    }
}

fn invert_small<const ORDER: usize>(matrix: &mut [f64]) -> f64 {
    gauss_jordan(matrix, ORDER, ORDER, &mut [0.0; ORDER], &mut [0.0; ORDER])
}

/// Pads the rows to whole vectors.
#[inline(always)]
fn invert_large(matrix: &mut [f64], order: usize) -> f64 {
    let stride = order.next_multiple_of(8);
    let mut space = vec![0.0; (order + 2) * stride];
    let (padded, scratch) = space.split_at_mut(order * stride);
    let (lead, diagonal) = scratch.split_at_mut(stride);
    for (wide, row) in padded.chunks_exact_mut(stride).zip(matrix.chunks_exact(order)) {
        wide[..order].copy_from_slice(row);
    }
    let log_det = gauss_jordan(padded, order, stride, lead, diagonal);
    for (wide, row) in padded.chunks_exact(stride).zip(matrix.chunks_exact_mut(order)) {
        row.copy_from_slice(&wide[..order]);
    }
    log_det
}

/// Eliminates in the given order, whose pivots are ratios of principal minors.
#[inline(always)]
fn gauss_jordan(
    matrix: &mut [f64],
    order: usize,
    stride: usize,
    lead: &mut [f64],
    diagonal: &mut [f64],
) -> f64 {
    let (matrix, lead) = (&mut matrix[..order * stride], &mut lead[..stride]);
    (0..order).for_each(|at| diagonal[at] = matrix[at * stride + at]);
    let (mut log_det, mut product) = (0.0, 1.0_f64);
    for at in 0..order {
        let pivot = matrix[at * stride + at];
        if !(pivot > NOISE * diagonal[at] && pivot.is_normal()) {
            return f64::NEG_INFINITY;
        }
        // One logarithm serves as many pivots as stay in range.
        if (1e-250..1e250).contains(&(product * pivot)) {
            product *= pivot;
        } else {
            (log_det, product) = (log_det + product.ln(), pivot);
        }
        let reciprocal = 1.0 / pivot;
        for (lead, entry) in lead.iter_mut().zip(&matrix[at * stride..]) {
            *lead = entry * reciprocal;
        }
        for row in matrix.chunks_exact_mut(stride) {
            let multiple = row[at];
            let ((blocks, rest), (lead_blocks, lead_rest)) =
                (row.as_chunks_mut::<8>(), lead.as_chunks::<8>());
            for (block, lead) in blocks.iter_mut().zip(lead_blocks) {
                *block = std::array::from_fn(|lane| block[lane] - multiple * lead[lane]);
            }
            rest.iter_mut().zip(lead_rest).for_each(|(entry, lead)| *entry -= multiple * lead);
            row[at] = -multiple * reciprocal;
        }
        matrix[at * stride..][..stride].copy_from_slice(lead);
        matrix[at * stride + at] = reciprocal;
    }
    log_det + product.ln()
}

/// Deals the baskets out to tasks that each fill `sums` numbers of their own. The data alone fix
/// the deal, so the total does not depend on the number of threads.
fn deal<R: Send>(
    baskets: &Baskets,
    cost_per_pair: usize,
    sums: usize,
    task: impl Fn(&mut dyn Iterator<Item = (&[usize], f64)>) -> R + Sync,
) -> Vec<R> {
    let work = baskets.pairs() * cost_per_pair;
    let hands = 1 << (work / (200 * sums).max(1 << 20)).clamp(1, 8).ilog2();
    parallel::map_ranges(hands, 1, work, |hand| {
        let indices = (hand.start..baskets.distinct()).step_by(hands);
        task(&mut indices.map(|index| baskets.get(index)))
    })
}

/// The mean of log det `L_Y` over the baskets, and H, the mean of the inverses of `L_Y` scattered
/// to their items' rows and columns. H means nothing if the first is minus infinity.
pub(crate) fn dense_minors(kernel: &RowMatrix, baskets: &Baskets) -> (f64, RowMatrix) {
    let items = kernel.nrows();
    let mut parts = deal(baskets, 64, items * items, |hand| {
        let (mut mean, mut scattered) = (0.0, RowMatrix::zeros(items, items));
        let mut minor = Vec::new();
        for (basket, count) in hand {
            let (size, share) = (basket.len(), count / baskets.len() as f64);
            minor.clear();
            for &item in basket {
                let row = kernel.row(item);
                minor.extend(basket.iter().map(|&other| row[other]));
            }
            mean += share * invert(&mut minor, size);
            for (&item, inverse) in basket.iter().zip(minor.chunks_exact(size.max(1))) {
                let row = scattered.row_mut(item);
                basket.iter().zip(inverse).for_each(|(&other, entry)| row[other] += share * entry);
            }
        }
        (mean, scattered)
    });
    let (mut mean, mut scattered) = parts.swap_remove(0);
    for part in &parts {
        mean += part.0;
        simd::add_scaled(scattered.as_mut_slice(), 1.0, part.1.as_slice());
    }
    (mean, scattered)
}

/// The mean of log det `L_Y` and its gradient, without forming L.
pub(crate) fn factored_minors(weights: &Weights, baskets: &Baskets) -> (f64, Weights) {
    let cost_per_pair = 2 * weights.width() + 32;
    let mut parts = deal(baskets, cost_per_pair, weights.items() * weights.width(), |hand| {
        let (mut mean, mut gradient, mut minor) = (0.0, weights.zeros_like(), Minor::new(weights));
        for (basket, count) in hand {
            let share = count / baskets.len() as f64;
            mean += share * minor.invert(basket);
            minor.scatter(basket, share, &mut gradient);
        }
        (mean, gradient)
    });
    let (mut mean, mut gradient) = parts.swap_remove(0);
    for part in &parts {
        mean += part.0;
        gradient.add_scaled(1.0, &part.1);
    }
    gradient.turn();
    (mean, gradient)
}

/// Work space for one basket after another under a factored kernel.
pub(crate) struct Minor<'a> {
    weights: &'a Weights,
    /// The basket's rows of V, B, C, and of B and C together.
    rows: [Vec<&'a [f64]>; 4],
    entries: Vec<f64>,
    scratch: Vec<f64>,
}

impl<'a> Minor<'a> {
    pub(crate) fn new(weights: &'a Weights) -> Self {
        Self { weights, rows: Default::default(), entries: Vec::new(), scratch: Vec::new() }
    }

    /// Inverts the basket's minor, and returns the logarithm of its determinant.
    pub(crate) fn invert(&mut self, basket: &[usize]) -> f64 {
        let (weights, size) = (self.weights, basket.len());
        let [v, b, c] = weights.parts();
        let skew = b.start..c.end;
        for (rows, columns) in self.rows.iter_mut().zip([v, b, c, skew]) {
            rows.clear();
            rows.extend(basket.iter().map(|&item| &weights.factor.row(item)[columns.clone()]));
        }
        let [v, b, c, _] = &self.rows;
        self.entries.resize(size * size, 0.0);
        self.scratch.resize(size * size, 0.0);
        simd::dots(v, v, &mut self.entries);
        simd::dots(c, b, &mut self.scratch);
        for (i, &item) in basket.iter().enumerate() {
            self.entries[i * size + i] += weights.diagonal[item];
            for j in 0..i {
                let skew = self.scratch[i * size + j] - self.scratch[j * size + i];
                self.entries[i * size + j] += skew;
                self.entries[j * size + i] -= skew;
            }
        }
        invert(&mut self.entries, size)
    }

    /// The last basket's inverse, by rows.
    pub(crate) fn inverse(&self) -> &[f64] {
        &self.entries
    }

    /// Adds the last basket's share of the gradient, short of the final turn.
    fn scatter(&mut self, basket: &[usize], share: f64, gradient: &mut Weights) {
        let size = basket.len();
        self.scratch.resize(2 * size, 0.0);
        let (sums, differences) = self.scratch.split_at_mut(size);
        for (i, &item) in basket.iter().enumerate() {
            for j in 0..size {
                let (entry, mirrored) = (self.entries[i * size + j], self.entries[j * size + i]);
                (sums[j], differences[j]) =
                    (share * (entry + mirrored), share * (entry - mirrored));
            }
            gradient.diagonal[item] += sums[i] / 2.0;
            let (symmetric, skew) = gradient.factor.row_mut(item).split_at_mut(self.weights.rank);
            simd::add_combination(symmetric, sums, &self.rows[0]);
            simd::add_combination(skew, differences, &self.rows[3]);
        }
    }
}
