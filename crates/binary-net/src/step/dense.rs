//! The method of the Four Russians. The 16 sums that 4 sources can send to a unit fit in a vector
//! of 16 lanes, so one shuffle and one addition serve 4 synapses in 16 trials. Narrower vectors
//! take smaller groups.

use fearless_simd::prelude::*;
use linalg_core::RowMatrix;
use linalg_core::checks::check_memory;

use super::{Kernel, UNITS};
use crate::block::{Fields, TRIALS};
use crate::{Error, States};

/// The sums held in registers are those of this many units, by this many vectors of trials.
const TILE: usize = 4;
/// Zeros that follow each row of weights, so that the last group is whole.
pub(crate) const PADDING: usize = 3;
/// The groups summed in one pass, few enough for their tables to stay in the nearest cache.
const DEPTH: usize = 32;

pub(super) struct Dense<'a, S: Simd> {
    weights: &'a RowMatrix<f32>,
    groups: usize,
    /// For each tile of trials and group of sources, the shuffle that picks each trial's sum.
    shuffles: Vec<[S::u32s; TILE]>,
}

impl<'a, S: Simd> Dense<'a, S> {
    /// The sources in a group.
    const GROUP: usize = S::f32s::LEN.ilog2() as usize;
    /// The trials in a tile.
    const SPAN: usize = TILE * S::f32s::LEN;

    #[inline(always)]
    pub(super) fn new(
        simd: S,
        weights: &'a RowMatrix<f32>,
        states: &States,
    ) -> Result<Self, Error> {
        let (units, trials) = (states.units(), states.width() * TRIALS);
        let groups = units.div_ceil(Self::GROUP);
        check_memory(groups, trials / 2, "run fewer trials at a time")?;
        let mut shuffles = Vec::with_capacity(groups * trials / Self::SPAN);
        for first_trial in (0..trials).step_by(Self::SPAN) {
            for first_source in (0..units).step_by(Self::GROUP) {
                // Shuffles move bytes. These are lane 0's, and each lane's lie 4 further on.
                let mut tile = [S::u32s::splat(simd, u32::from_ne_bytes([0, 1, 2, 3])); TILE];
                for bit in 0..Self::GROUP.min(units - first_source) {
                    let source = states.block(first_source + bit, first_trial / TRIALS);
                    for (vector, bytes) in tile.iter_mut().enumerate() {
                        let is_on = source.mask(simd, first_trial % TRIALS + vector * S::f32s::LEN);
                        *bytes = is_on.select(*bytes + (0x0404_0404 << bit), *bytes);
                    }
                }
                shuffles.push(tile);
            }
        }
        Ok(Self { weights, groups, shuffles })
    }
}

impl<S: Simd> Kernel<S> for Dense<'_, S> {
    /// For each tile of units and group of sources, the sums that the group can send.
    type Prepared = Vec<[S::f32s; TILE]>;

    #[inline(always)]
    fn prepare(&self, simd: S, first_unit: usize) -> Self::Prepared {
        let (units, zero) = (self.weights.nrows(), S::f32s::splat(simd, 0.0));
        let mut signs = [zero; 4];
        for (bit, signs) in signs.iter_mut().enumerate() {
            *signs = S::f32s::from_fn(simd, |lane| if lane >> bit & 1 == 1 { 1.0 } else { -1.0 });
        }
        let mut tables = Vec::with_capacity(self.groups * UNITS / TILE);
        for first in (first_unit..units.min(first_unit + UNITS)).step_by(TILE) {
            // The last unit stands in for those that a tile lacks.
            let rows: [_; TILE] =
                std::array::from_fn(|unit| self.weights.row((first + unit).min(units - 1)));
            for first_source in (0..units).step_by(Self::GROUP) {
                let mut tile = [zero; TILE];
                for (table, row) in tile.iter_mut().zip(rows) {
                    for (&weight, signs) in row[first_source..][..Self::GROUP].iter().zip(&signs) {
                        *table = signs.mul_add(weight, *table);
                    }
                }
                tables.push(tile);
            }
        }
        tables
    }

    #[inline(always)]
    fn sum(&self, simd: S, tables: &Self::Prepared, block: usize, fields: &mut [Fields; UNITS]) {
        let per_block = self.groups * (TRIALS / Self::SPAN);
        let shuffles = &self.shuffles[block * per_block..][..per_block];
        *fields = [[0.0; TRIALS]; UNITS];
        for first in (0..self.groups).step_by(DEPTH) {
            let groups = first..self.groups.min(first + DEPTH);
            for (tables, fields) in tables.chunks(self.groups).zip(fields.as_chunks_mut().0) {
                for (span, shuffles) in shuffles.chunks(self.groups).enumerate() {
                    let (tables, shuffles) = (&tables[groups.clone()], &shuffles[groups.clone()]);
                    add_tile(simd, tables, shuffles, span * Self::SPAN, fields);
                }
            }
        }
    }
}

#[inline(always)]
fn add_tile<S: Simd>(
    simd: S,
    tables: &[[S::f32s; TILE]],
    shuffles: &[[S::u32s; TILE]],
    first_trial: usize,
    fields: &mut [Fields; TILE],
) {
    let mut sums = [[S::f32s::splat(simd, 0.0); TILE]; TILE];
    for (tables, shuffles) in tables.iter().zip(shuffles) {
        for (sums, table) in sums.iter_mut().zip(tables) {
            for (sum, shuffle) in sums.iter_mut().zip(shuffles) {
                *sum += table.swizzle_dyn(shuffle.bitcast::<S::u8s>());
            }
        }
    }
    let lanes = S::f32s::LEN;
    for (sums, fields) in sums.iter().zip(fields) {
        let fields = fields[first_trial..][..TILE * lanes].chunks_exact_mut(lanes);
        for (&sum, fields) in sums.iter().zip(fields) {
            (S::f32s::from_slice(simd, fields) + sum).store_slice(fields);
        }
    }
}
