//! The published rule, a sample at a time.
//!
//! Its cost is that of moving the weights through the cache. So they move once a sample: each few
//! units are updated, and at once encode and decode the next sample.

use std::mem::swap;

use fearless_simd::{Level, SimdFloatElement, dispatch, prelude::*};
use linalg_core::{Real, RowMatrix, View, simd};

use super::published::{Decay, adapt, apply_rate};
use super::{Layer, NEGLIGIBLE};
use crate::Published;

/// Units that share each load of the residual and of the next sample.
const TILE: usize = 4;

/// The weights that stay in the fastest cache between their update and their decoding.
const GROUP_BYTES: usize = 26 << 10;

/// What a sweep does to the weights.
const KEEP: u8 = 0;
const CLIP: u8 = 1;
const DECAY: u8 = 2;

pub(super) fn learn<T: Real>(layer: &mut Layer<T>, rule: &Published, data: View<'_, T>) {
    if data.nrows() == 0 {
        return;
    }
    let (units, inputs) = (layer.slopes.len(), data.ncols());
    let only_clips = rule.negative_decay == 1.0 && rule.positive_decay == 0.0;
    let [residual, next, next_residual] = [(); 3].map(|()| RowMatrix::zeros(1, inputs));
    let [steps, drives, code] = [(); 3].map(|()| vec![T::default(); units]);
    let (decay, scratch) = (Decay::new(rule, 1), vec![0.0; units]);
    let mut sweep = Sweep { residual, steps, decay, next, drives, code, next_residual, scratch };
    dispatch!(Level::new(), simd => {
        data.copy_row(0, sweep.next.as_mut_slice());
        sweep.run::<_, KEEP>(simd, layer);
        for sample in 0..data.nrows() {
            adapt(layer, rule, &sweep.drives, &sweep.code);
            swap(&mut sweep.residual, &mut sweep.next_residual);
            swap(&mut sweep.steps, &mut sweep.code);
            apply_rate(rule, &mut sweep.steps);
            // After the last sample, any will do.
            data.copy_row((sample + 1) % data.nrows(), sweep.next.as_mut_slice());
            if only_clips {
                sweep.run::<_, CLIP>(simd, layer);
            } else {
                sweep.run::<_, DECAY>(simd, layer);
            }
        }
    });
}

struct Sweep<T> {
    /// The update to make: each unit adds its step times the residual, and decays.
    residual: RowMatrix<T>,
    steps: Vec<T>,
    decay: Decay<T>,
    /// The next sample, and what the updated weights make of it.
    next: RowMatrix<T>,
    drives: Vec<T>,
    code: Vec<T>,
    next_residual: RowMatrix<T>,
    scratch: Vec<f64>,
}

impl<T: Real> Sweep<T> {
    #[inline(always)]
    fn run<S: Simd, const ACTION: u8>(&mut self, simd: S, layer: &mut Layer<T>) {
        const LARGEST_GROUP: usize = 64;
        let (units, inputs) = (layer.weights.nrows(), layer.weights.ncols());
        let group_len =
            (GROUP_BYTES / (inputs * size_of::<T>()) / TILE * TILE).clamp(TILE, LARGEST_GROUP);
        self.next_residual.as_mut_slice().copy_from_slice(self.next.as_slice());
        for first in (0..units).step_by(group_len) {
            let group = first..units.min(first + group_len);
            let tiled = first + group.len() / TILE * TILE;
            for unit in (first..tiled).step_by(TILE) {
                let rows = &mut layer.weights.as_mut_slice()[unit * inputs..];
                self.tile::<S, ACTION, TILE>(simd, unit, rows);
            }
            for unit in tiled..group.end {
                self.tile::<S, ACTION, 1>(simd, unit, layer.weights.row_mut(unit));
            }
            let code = &mut self.code[group.clone()];
            code.copy_from_slice(&self.drives[group.clone()]);
            layer.activate(first, code, 1.0, &mut self.scratch);
            let mut amounts = [T::default(); LARGEST_GROUP];
            let mut parts: [&[T]; LARGEST_GROUP] = [&[]; LARGEST_GROUP];
            for (place, unit) in group.enumerate() {
                (amounts[place], parts[place]) = (-code[place], layer.weights.row(unit));
            }
            simd::add_combination(
                self.next_residual.as_mut_slice(),
                &amounts[..code.len()],
                &parts,
            );
        }
    }

    #[inline(always)]
    fn tile<S: Simd, const ACTION: u8, const ROWS: usize>(
        &mut self,
        simd: S,
        first: usize,
        mut weights: &mut [T],
    ) {
        type Lanes<T, S> = <T as SimdFloatElement>::Native<S>;
        let (lanes, next) = (Lanes::<T, S>::LEN, self.next.as_slice());
        let residual = &self.residual.as_slice()[..next.len()];
        let rows: [&mut [T]; ROWS] = std::array::from_fn(|_| {
            let row;
            (row, weights) = std::mem::take(&mut weights).split_at_mut(next.len());
            row
        });
        let steps: [T; ROWS] = std::array::from_fn(|row| self.steps[first + row]);
        let zero = Lanes::<T, S>::splat(simd, T::default());
        let floor = T::nearest(NEGLIGIBLE);
        let mut sums = [zero; ROWS];
        let mut at = 0;
        while at + lanes <= next.len() {
            let error = Lanes::<T, S>::from_slice(simd, &residual[at..at + lanes]);
            let input = Lanes::<T, S>::from_slice(simd, &next[at..at + lanes]);
            for row in 0..ROWS {
                let place = &mut rows[row][at..at + lanes];
                let mut weight = Lanes::<T, S>::from_slice(simd, place);
                if ACTION != KEEP {
                    weight = error.mul_add(steps[row], weight);
                    weight = if ACTION == CLIP {
                        weight.simd_gt(floor).select(weight, zero)
                    } else {
                        let below =
                            weight.simd_lt(-floor).select(weight * self.decay.negative, zero);
                        weight.simd_gt(floor).select(weight * self.decay.positive, below)
                    };
                    weight.store_slice(place);
                }
                sums[row] = weight.mul_add(input, sums[row]);
            }
            at += lanes;
        }
        for row in 0..ROWS {
            let mut drive = sums[row].reduce_sum();
            for column in at..next.len() {
                let weight = &mut rows[row][column];
                if ACTION != KEEP {
                    *weight = self.decay.apply(*weight + steps[row] * residual[column]);
                }
                drive += *weight * next[column];
            }
            self.drives[first + row] = drive;
        }
    }
}
