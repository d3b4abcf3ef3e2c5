//! Gibbs sweeps with a chain in each vector lane.

use fearless_simd::{Level, dispatch, prelude::*, u32x16};
use linalg_core::simd::{Lanes, exp_in_range};
use linalg_core::{RowMatrix, dense};
use rand::{Rng, RngExt};

/// Units whose fields from all the others come from one matrix product. Within a group, only the
/// flips of the units just drawn remain to be added.
const GROUP: usize = 16;
/// The lanes of the widest vector.
const WIDEST: usize = 16;

/// `weights` has the couplings below its diagonal, the biases on it and zeros above. `chains` has a
/// row for each unit.
pub(super) fn sweep(
    mut weights: RowMatrix<f32>,
    chains: &mut RowMatrix<f32>,
    sweeps: usize,
    rng: &mut impl Rng,
) {
    let (units, count) = (chains.nrows(), chains.ncols());
    let biases: Vec<f32> =
        (0..units).map(|unit| std::mem::take(&mut weights[(unit, unit)])).collect();
    let width = count.next_multiple_of(WIDEST);
    let mut states = RowMatrix::zeros(units, width);
    (0..units).for_each(|unit| states.row_mut(unit)[..count].copy_from_slice(chains.row(unit)));
    let [mut fields, mut flips] = [(); 2].map(|()| RowMatrix::zeros(GROUP, width));
    let (mut noise, mut generators) = (vec![0u32; GROUP * width], Generators::new(rng));
    for first in (0..sweeps).flat_map(|_| (0..units).step_by(GROUP)) {
        let group = first..units.min(first + GROUP);
        group.clone().for_each(|unit| fields.row_mut(unit - first).fill(biases[unit]));
        let (lower, all) = (weights.view(), states.view());
        let earlier = (lower.rows(group.clone()).columns(0..group.end), all.rows(0..group.end));
        let later =
            (lower.rows(first..units).columns(group.clone()).transpose(), all.rows(first..units));
        for (links, others) in [earlier, later] {
            dense::multiply_add(fields.as_mut_slice(), width, 1.0, links, others);
        }
        dispatch!(Level::new(), simd => {
            generators.fill(simd, &mut noise[..group.len() * width]);
            for unit in group {
                let place = unit - first;
                let (earlier, own) = flips.as_mut_slice().split_at_mut(place * width);
                let links = &weights.row(unit)[first..unit];
                draw(simd, states.row_mut(unit), own, fields.row(place), links, earlier, &noise[place * width..]);
            }
        });
    }
    (0..units).for_each(|unit| chains.row_mut(unit).copy_from_slice(&states.row(unit)[..count]));
}

/// Xoshiro128+ generators side by side, as many on every processor.
struct Generators([[u32; WIDEST]; 4]);

impl Generators {
    fn new(rng: &mut impl Rng) -> Self {
        let mut words = [[0; WIDEST]; 4];
        rng.fill(words.as_flattened_mut());
        Self(words)
    }

    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, noise: &mut [u32]) {
        let [mut a, mut b, mut c, mut d] = self.0.map(|words| u32x16::from_slice(simd, &words));
        for out in noise.as_chunks_mut::<WIDEST>().0 {
            (a + d).store_slice(out);
            let (even, odd) = (a ^ c, b ^ d);
            (a, b, c, d) = (a ^ odd, b ^ even, even ^ (b << 9), (odd << 11) | (odd >> 21));
        }
        for (words, vector) in self.0.iter_mut().zip([a, b, c, d]) {
            vector.store_slice(words);
        }
    }
}

/// Draws one unit in every chain, and records how it changed.
#[inline(always)]
fn draw<S: Simd>(
    simd: S,
    states: &mut [f32],
    flips: &mut [f32],
    fields: &[f32],
    links: &[f32],
    earlier_flips: &[f32],
    noise: &[u32],
) {
    let (lanes, width) = (Lanes::<f32, S>::LEN, states.len());
    let splat = |value: f32| Lanes::<f32, S>::splat(simd, value);
    for at in (0..width).step_by(lanes) {
        let span = at..at + lanes;
        let mut field = Lanes::<f32, S>::from_slice(simd, &fields[span.clone()]);
        for (&link, flips) in links.iter().zip(earlier_flips.chunks_exact(width)) {
            field = Lanes::<f32, S>::from_slice(simd, &flips[span.clone()]).mul_add(link, field);
        }
        let odds_against =
            exp_in_range::<S, f32>(simd, (-field).max(splat(-80.0)).min(splat(80.0)));
        // 23 random bits under the exponent of 1, moved to the middles of their cells in (0, 1).
        let bits = (S::u32s::from_slice(simd, &noise[span.clone()]) >> 9) | 1f32.to_bits();
        let uniform = S::f32s::from_bits(bits) - (1.0 - f32::EPSILON / 2.0);
        let state =
            uniform.mul_add(odds_against, uniform).simd_lt(1.0).select(splat(1.0), splat(0.0));
        (state - Lanes::<f32, S>::from_slice(simd, &states[span.clone()]))
            .store_slice(&mut flips[span.clone()]);
        state.store_slice(&mut states[span]);
    }
}
