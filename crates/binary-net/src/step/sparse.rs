//! A synapse costs one masked addition for each vector of trials.

use fearless_simd::prelude::*;

use super::{Kernel, UNITS};
use crate::States;
use crate::block::Fields;
use crate::network::Row;

/// Sums held in registers: a whole block, with the widest vectors.
const VECTORS: usize = 8;

pub(super) struct Sparse<'a> {
    pub(super) rows: &'a [Row],
    pub(super) states: &'a States,
}

impl<'a, S: Simd> Kernel<S> for Sparse<'a> {
    type Prepared = &'a [Row];

    #[inline(always)]
    fn prepare(&self, _: S, first_unit: usize) -> &'a [Row] {
        &self.rows[first_unit..self.rows.len().min(first_unit + UNITS)]
    }

    /// Σ wx is the weight of the sources that are on, less that of the rest.
    #[inline(always)]
    fn sum(&self, simd: S, rows: &&'a [Row], block: usize, fields: &mut [Fields; UNITS]) {
        let (lanes, width) = (S::f32s::LEN, self.states.width());
        let blocks = &self.states.blocks()[block..];
        for (row, fields) in rows.iter().zip(fields) {
            for (pass, fields) in fields.chunks_exact_mut(VECTORS * lanes).enumerate() {
                let (mut sums, mut total) = ([S::f32s::splat(simd, 0.0); VECTORS], 0.0);
                for &(from, weight) in row {
                    let source = &blocks[from as usize * width];
                    for (vector, sum) in sums.iter_mut().enumerate() {
                        let is_on = source.mask(simd, (pass * VECTORS + vector) * lanes);
                        *sum = is_on.select(*sum + weight, *sum);
                    }
                    total += weight;
                }
                for (&sum, fields) in sums.iter().zip(fields.chunks_exact_mut(lanes)) {
                    (sum + sum - total).store_slice(fields);
                }
            }
        }
    }
}
