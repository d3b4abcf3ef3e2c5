//! One update of every unit in every trial, with the trials in the lanes of the vectors.

mod dense;
mod input;
mod noise;
mod sparse;

use fearless_simd::{Level, dispatch, prelude::*};
use linalg_core::checks::check_length;
use linalg_core::parallel;

pub(crate) use dense::PADDING;
pub use input::Input;

use crate::block::{Block, Fields, TRIALS};
use crate::network::Weights;
use crate::{Error, Network, States};
use input::Drive;

/// The units in one task. They share a stream of noise, so changing this changes results.
const UNITS: usize = 16;
/// The cost of a unit's noise and threshold, in synapses.
const UNIT_COST: usize = 16;

impl Network {
    /// The states one step later.
    ///
    /// # Errors
    /// If the states or the input do not fit the network, or the input is not finite.
    pub fn step(&self, states: &States, input: Input<'_>) -> Result<States, Error> {
        dispatch!(Level::new(), simd => self.step_with(simd, states, input))
    }

    #[inline(always)]
    fn step_with<S: Simd>(
        &self,
        simd: S,
        states: &States,
        input: Input<'_>,
    ) -> Result<States, Error> {
        check_length("units in the states", states.units(), self.units())?;
        let drive = Drive::new(input, states, self.scale)?;
        Ok(match &self.weights {
            Weights::Sparse(rows) => {
                let sample = &rows[..rows.len().min(256)];
                let in_degree = sample.iter().map(Vec::len).sum::<usize>() / sample.len();
                update(simd, states, &drive, in_degree, &sparse::Sparse { rows, states })
            }
            Weights::Dense(weights) => {
                let dense = dense::Dense::new(simd, weights, states)?;
                update(simd, states, &drive, states.units() / 4, &dense)
            }
        })
    }
}

/// A way to sum the recurrent input.
trait Kernel<S: Simd>: Sync {
    /// What the units of one task need in every block of trials.
    type Prepared;

    fn prepare(&self, simd: S, first_unit: usize) -> Self::Prepared;

    /// Sets the recurrent fields of the prepared units in one block of trials.
    fn sum(&self, simd: S, units: &Self::Prepared, block: usize, fields: &mut [Fields; UNITS]);
}

#[repr(align(64))]
struct CacheAligned<T>(T);

fn update<S: Simd>(
    simd: S,
    states: &States,
    drive: &Drive<'_>,
    synapse_cost: usize,
    kernel: &impl Kernel<S>,
) -> States {
    let width = states.width();
    let mut next = vec![Block::default(); states.blocks().len()];
    let work = next.len().saturating_mul((synapse_cost + UNIT_COST) * TRIALS);
    parallel::for_each_chunk(&mut next, UNITS * width, work, |start, next| {
        simd.vectorize(
            #[inline(always)]
            || {
                let (first_unit, units) = (start / width, next.len() / width);
                let prepared = kernel.prepare(simd, first_unit);
                let mut noises = drive.noises(simd, first_unit);
                let CacheAligned(fields) = &mut CacheAligned([[0.0; TRIALS]; UNITS]);
                for block in 0..width {
                    kernel.sum(simd, &prepared, block, fields);
                    for (unit, fields) in fields[..units].iter_mut().enumerate() {
                        drive.apply(&mut noises, first_unit + unit, block, fields);
                        next[unit * width + block] = Block::from_signs(simd, fields);
                    }
                }
            },
        );
    });
    states.with_blocks(next)
}

#[cfg(test)]
mod tests {
    use nalgebra::DMatrix;

    use super::*;

    /// Integer weights sum exactly in any order.
    #[test]
    fn narrower_vectors_give_the_same_states() -> Result<(), Error> {
        let (states, input) = (States::random(200, 53, 1)?, Input::new().noise(3.0, 2));
        for period in [1, 7] {
            let weight =
                |i, j| if (i + j) % period == 0 { ((i * j) % 9) as f64 - 4.0 } else { 0.0 };
            let network = Network::from_matrix(&DMatrix::from_fn(53, 53, weight))?;
            let widest = network.step(&states, input)?;
            let narrowest = dispatch!(Level::baseline(), s => network.step_with(s, &states, input));
            assert_eq!(narrowest?, widest);
            #[cfg(target_arch = "x86_64")]
            if let Some(avx2) = Level::new().as_avx2() {
                assert_eq!(network.step_with(avx2, &states, input)?, widest);
            }
        }
        Ok(())
    }
}
