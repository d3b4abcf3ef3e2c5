//! Every item's row of the factor, for steps that weigh all the items.

use linalg_core::{Gram, Precision, parallel, simd};
use rand::{Rng, RngExt};

use super::span::{Span, is_suspect};

/// Items whose columns lie together, and stay in cache through an update.
const TILE: usize = 512;
/// Removals after which the residuals are summed afresh.
const REFRESH: usize = 64;

#[derive(Debug, Clone)]
pub(crate) struct Table {
    tiles: Vec<Tile>,
    removals: usize,
    weights: Vec<f64>,
}

#[derive(Debug, Clone)]
struct Tile {
    items: Vec<usize>,
    columns: Vec<f64>,
    residuals: Vec<f64>,
}

impl Table {
    /// `room` is the number of members to allocate for.
    pub(crate) fn new(gram: &Gram<'_>, span: &Span<'_>, room: usize) -> Self {
        let tile = |first: usize| {
            let items: Vec<usize> = (first..gram.len().min(first + TILE)).collect();
            Tile {
                columns: Vec::with_capacity(room * items.len()),
                residuals: vec![1.0; items.len()],
                items,
            }
        };
        let tiles = (0..gram.len()).step_by(TILE).map(tile).collect();
        let mut table = Self { tiles, removals: 0, weights: vec![0.0; gram.len()] };
        (0..span.members().len()).for_each(|position| table.append(gram, span, position));
        table
    }

    /// Adds the column of the span's member at `position`.
    pub(crate) fn append(&mut self, gram: &Gram<'_>, span: &Span<'_>, position: usize) {
        let (mut row, reciprocal) = span.row_of(position);
        simd::scale(&mut row, -1.0);
        let member = [span.members()[position]];
        self.for_each_tile(position + gram.entry_cost(), |Tile { items, columns, residuals }| {
            columns.resize((position + 1) * items.len(), 0.0);
            let (earlier, column) = columns.split_at_mut(position * items.len());
            gram.similarities(items, &member, Precision::Double, column);
            simd::add_combination(
                column,
                &row,
                &earlier.chunks_exact(items.len()).collect::<Vec<_>>(),
            );
            simd::scale(column, reciprocal);
            add_squares(residuals, -1.0, column);
        });
    }

    /// Follows the span in removing the member at `position`.
    pub(crate) fn remove(&mut self, position: usize, rotations: &[(f64, f64)]) {
        self.removals += 1;
        let refresh = self.removals.is_multiple_of(REFRESH);
        self.for_each_tile(4 * rotations.len() + 4, |Tile { items, columns, residuals }| {
            let width = items.len();
            simd::vectorized(
                #[inline(always)]
                || {
                    for (at, &(cos, sin)) in (position..).zip(rotations) {
                        let (carry, next) = columns[at * width..].split_at_mut(width);
                        for (x, y) in carry.iter_mut().zip(next) {
                            (*x, *y) = (cos * *y - sin * *x, cos * *x + sin * *y);
                        }
                    }
                },
            );
            let kept = columns.len() - width;
            add_squares(residuals, 1.0, &columns[kept..]);
            columns.truncate(kept);
            if refresh {
                residuals.fill(1.0);
                columns.chunks_exact(width).for_each(|column| add_squares(residuals, -1.0, column));
            }
        });
    }

    /// Gives each item the weight (exp(`prior`) × residual)^`power`, relative to the largest, and
    /// returns the log of their true sum. Members and spent items get none, even at power 0.
    pub(crate) fn weigh(
        &mut self,
        span: &Span<'_>,
        power: f64,
        prior: impl Fn(usize) -> f64 + Sync,
    ) -> f64 {
        let (tiles, least, work) = (&self.tiles, 2.0 * span.noise(), 32 * self.weights.len());
        parallel::for_each_chunk(&mut self.weights, TILE, work, |first, logs| {
            (first..).zip(&mut *logs).for_each(|(item, log)| *log = prior(item));
            simd::vectorized(
                #[inline(always)]
                || {
                    for (log, &residual) in logs.iter_mut().zip(&tiles[first / TILE].residuals) {
                        let gain = *log + ln(residual);
                        *log = if residual > least { gain } else { f64::NEG_INFINITY };
                    }
                },
            );
        });
        span.members().iter().for_each(|&member| self.weights[member] = f64::NEG_INFINITY);
        let top = reduce(&self.weights, f64::NEG_INFINITY, |a, b| if b > a { b } else { a });
        parallel::for_each_chunk(&mut self.weights, TILE, work, |_, logs| {
            for log in &mut *logs {
                *log = if *log > f64::NEG_INFINITY { power * (*log - top) } else { *log };
            }
            simd::exp_in_place(logs);
        });
        if top.is_finite() { power * top + sum(&self.weights).ln() } else { top }
    }

    /// The weights from the last call of [`Self::weigh`].
    pub(crate) fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// Draws an item in proportion to those weights.
    pub(crate) fn pick<R: Rng + ?Sized>(&self, rng: &mut R) -> Option<usize> {
        const RUN: usize = 128;
        let mut left = rng.random::<f64>() * sum(&self.weights);
        let mut reaches = |weight: f64| {
            let found = left < weight;
            left -= if found { 0.0 } else { weight };
            found
        };
        let run = self.weights.chunks(RUN).position(|run| reaches(sum(run)))?;
        (run * RUN..self.weights.len()).find(|&item| reaches(self.weights[item]))
    }

    /// The first item of the largest weight.
    pub(crate) fn heaviest(&self) -> Option<usize> {
        self.weights.iter().position(|&weight| weight >= 1.0)
    }

    /// An item whose residual hints at a fault in the kernel.
    pub(crate) fn suspect(&self) -> Option<usize> {
        self.tiles
            .iter()
            .flat_map(|tile| &tile.residuals)
            .position(|&residual| is_suspect(residual))
    }

    fn for_each_tile(&mut self, cost: usize, task: impl Fn(&mut Tile) + Sync) {
        let work = cost * self.weights.len();
        parallel::for_each_chunk(&mut self.tiles, 4, work, |_, tiles| {
            tiles.iter_mut().for_each(&task)
        });
    }
}

pub(crate) fn sum(values: &[f64]) -> f64 {
    reduce(values, 0.0, |a, b| a + b)
}

/// A fold in independent lanes, which the compiler can vectorise.
fn reduce(values: &[f64], start: f64, join: impl Fn(f64, f64) -> f64) -> f64 {
    let (blocks, tail) = values.as_chunks::<8>();
    let lanes = blocks
        .iter()
        .fold([start; 8], |lanes, block| std::array::from_fn(|at| join(lanes[at], block[at])));
    lanes.iter().chain(tail).fold(start, |total, &value| join(total, value))
}

fn add_squares(totals: &mut [f64], sign: f64, values: &[f64]) {
    simd::vectorized(
        #[inline(always)]
        || totals.iter_mut().zip(values).for_each(|(total, value)| *total += sign * value * value),
    );
}

/// The logarithm of a positive normal number, without the call that would keep a loop scalar.
#[inline(always)]
fn ln(value: f64) -> f64 {
    const FRACTION: u64 = (1 << 52) - 1;
    const SHIFTER: f64 = (1u64 << 52) as f64;
    // Splits the value into a power of two and a mantissa between 1/√2 and √2.
    let low = std::f64::consts::FRAC_1_SQRT_2.to_bits();
    let bits = value.to_bits().wrapping_add(1f64.to_bits() - low);
    let exponent = f64::from_bits(SHIFTER.to_bits() | bits >> 52) - (SHIFTER + 1023.0);
    let mantissa = f64::from_bits((bits & FRACTION) + low);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let odd = [19.0, 17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0];
    let series = odd.iter().fold(0.0, |series, odd| series * (ratio * ratio) + 2.0 / odd);
    exponent * std::f64::consts::LN_2 + ratio * series
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_logarithm_is_accurate() {
        for value in (0..4000).map(|step| 1.5 * 0.99f64.powi(step)) {
            assert!((super::ln(value) - value.ln()).abs() <= 1e-15 * (1.0 + value.ln().abs()));
        }
    }
}
