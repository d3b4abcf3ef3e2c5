use fearless_simd::Simd;
use linalg_core::View;
use linalg_core::checks::{check_length, check_non_negative};

use super::noise::Noise;
use crate::block::{Fields, TRIALS};
use crate::network::power_of_two_below;
use crate::seed::Purpose;
use crate::{Error, States};

/// What the units receive from outside in one step: noise, given currents, both or neither.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Input<'a> {
    sd: f64,
    seed: u64,
    /// With the noise that the seed alone gives.
    correlation: f64,
    currents: Option<View<'a, f64>>,
}

impl Default for Input<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Input<'a> {
    /// No input.
    pub fn new() -> Self {
        Self { sd: 0.0, seed: 0, correlation: 1.0, currents: None }
    }

    /// Normal noise, independent over units and trials. One seed gives the same noise to any
    /// states of one shape, so give each step its own.
    pub fn noise(self, sd: f64, seed: u64) -> Self {
        Self { sd, seed, ..self }
    }

    /// Currents with a column for each unit, and a row for each trial or one row for all.
    pub fn currents(self, currents: impl Into<View<'a, f64>>) -> Self {
        Self { currents: Some(currents.into()), ..self }
    }

    /// Replaces the noise with one as strong that has this correlation with it.
    pub(crate) fn correlated(self, correlation: f64) -> Self {
        Self { correlation, ..self }
    }
}

/// A checked input. Fields are summed in multiples of `scale`, so that `f32` cannot overflow.
pub(super) struct Drive<'a> {
    input: Input<'a>,
    scale: f64,
    recurrent_gain: f32,
}

impl<'a> Drive<'a> {
    pub(super) fn new(input: Input<'a>, states: &States, weight_scale: f64) -> Result<Self, Error> {
        check_non_negative("input s.d.", input.sd)?;
        let mut largest_current = 0.0;
        if let Some(currents) = input.currents {
            check_length("columns of currents", currents.ncols(), states.units())?;
            if currents.nrows() != 1 {
                check_length("rows of currents", currents.nrows(), states.trials())?;
            }
            largest_current = currents.largest_magnitude()?;
        }
        // Currents set the scale only if nothing else can: a huge one that clamps a unit must not
        // round away the other units' fields.
        let size = weight_scale.max(input.sd);
        let scale = power_of_two_below(if size > 0.0 { size } else { largest_current });
        Ok(Self { input, scale, recurrent_gain: (weight_scale / scale) as f32 })
    }

    /// The sources of noise for the task that starts at this unit.
    #[inline(always)]
    pub(super) fn noises<S: Simd>(&self, simd: S, first_unit: usize) -> [Option<Noise<S>>; 2] {
        let Input { sd, seed, correlation, .. } = self.input;
        let rest = (1.0 - correlation * correlation).sqrt();
        [(Purpose::Noise, correlation), (Purpose::SecondNoise, rest)].map(|(purpose, share)| {
            let sd = (sd / self.scale * share) as f32;
            (sd > 0.0).then(|| Noise::new(simd, sd, &mut purpose.rng(seed, first_unit)))
        })
    }

    /// Turns a unit's recurrent fields in one block of trials into its whole fields.
    #[inline(always)]
    pub(super) fn apply<S: Simd>(
        &self,
        noises: &mut [Option<Noise<S>>],
        unit: usize,
        block: usize,
        fields: &mut Fields,
    ) {
        for field in &mut *fields {
            *field *= self.recurrent_gain;
        }
        for noise in noises.iter_mut().flatten() {
            noise.add_to(fields);
        }
        // A current that overflows to infinity still decides the sign, as it should.
        let gain = self.scale.recip();
        match self.input.currents {
            Some(currents) if currents.nrows() == 1 => {
                let current = (currents[(0, unit)] * gain) as f32;
                fields.iter_mut().for_each(|field| *field += current);
            }
            Some(currents) => {
                for (field, trial) in fields.iter_mut().zip(block * TRIALS..currents.nrows()) {
                    *field += (currents[(trial, unit)] * gain) as f32;
                }
            }
            None => {}
        }
    }
}
