use std::f64::consts::{FRAC_2_PI, PI};
use std::iter;

use crate::Error;
use crate::pairs::time_to_fall;
use linalg_core::checks::{check_fraction, check_non_negative, check_setting, check_some};

/// The map contracts by 2/π or more a step, so this many reach the fixed point in `f64`.
const STEPS: usize = 200;

/// How the distance between two trials evolves in a random network of high in-degree, under
/// normal input. The distance d is the fraction of units that differ.
///
/// With g = σw²/(σw² + σu²) and a correlation c between the trials' inputs,
/// d′ = (2/π) arcsin √(gd + (1 - g)(1 - c)/2).
///
/// ```
/// let theory = binary_net::MeanField::new(1.0, 1.0)?;
/// assert!((theory.next_distance(0.5)? - 1.0 / 3.0).abs() < 1e-12);
/// assert!((theory.fixed_point() - 0.2102).abs() < 1e-4);
/// # Ok::<(), binary_net::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MeanField {
    /// g.
    recurrent_share: f64,
    input_correlation: f64,
}

impl MeanField {
    /// For identical input, from σw and σu: the s.d. of a unit's recurrent and external input.
    ///
    /// # Errors
    /// If either is negative or not finite, or both are 0.
    pub fn new(recurrent_sd: f64, input_sd: f64) -> Result<Self, Error> {
        check_non_negative("recurrent s.d.", recurrent_sd)?;
        check_non_negative("input s.d.", input_sd)?;
        let ratio = input_sd / recurrent_sd;
        check_setting("input s.d.", input_sd, "above 0 without recurrence", !ratio.is_nan())?;
        Ok(Self { recurrent_share: (1.0 + ratio * ratio).recip(), input_correlation: 1.0 })
    }

    /// The same network, with this correlation between the two trials' inputs.
    ///
    /// # Errors
    /// Unless it is from 0 to 1.
    pub fn with_input_correlation(self, input_correlation: f64) -> Result<Self, Error> {
        check_fraction("input correlation", input_correlation)?;
        Ok(Self { input_correlation, ..self })
    }

    /// The distance one step later.
    ///
    /// # Errors
    /// Unless the distance is from 0 to 1.
    pub fn next_distance(&self, distance: f64) -> Result<f64, Error> {
        check_fraction("distance", distance)?;
        Ok(self.map(distance))
    }

    /// The distances of two trials that start independently: ½, and then one a step without end.
    pub fn distances(self) -> impl Iterator<Item = f64> {
        iter::successors(Some(0.5), move |&distance| Some(self.map(distance)))
    }

    /// d*, at which the distance settles. It is above 0 however strong the input: the map is
    /// infinitely steep at 0, so the network is chaotic.
    pub fn fixed_point(&self) -> f64 {
        (0..STEPS).fold(0.5, |distance, _| self.map(distance))
    }

    /// Λ, the map's slope at d*: the share of a past difference that survives each step.
    pub fn slope(&self) -> f64 {
        let sine = (PI * self.fixed_point()).sin();
        if sine > 0.0 { FRAC_2_PI * self.recurrent_share / sine } else { 0.0 }
    }

    /// The s.d. of the settled distance in N units: √(d*(1 - d*) / (N(1 - Λ²))).
    ///
    /// # Errors
    /// If there are no units.
    pub fn spread(&self, units: usize) -> Result<f64, Error> {
        check_some("units", units)?;
        let settled = self.fixed_point();
        Ok((settled * (1.0 - settled) / (units as f64 * (1.0 - self.slope().powi(2)))).sqrt())
    }

    /// The steps until independent starts are only one [`spread`](Self::spread) further apart than
    /// d*. It predicts [`Distances::memory_time`](crate::Distances::memory_time).
    ///
    /// # Errors
    /// If there are no units.
    pub fn memory_time(&self, units: usize) -> Result<f64, Error> {
        let (settled, spread) = (self.fixed_point(), self.spread(units)?);
        let excess = self.distances().take(STEPS).map(|distance| distance - settled);
        Ok(time_to_fall(excess, spread).unwrap_or(STEPS as f64))
    }

    /// The steps of memory gained for each unit of ln N, as N grows: 1/(2 ln(1/Λ)).
    pub fn memory_per_log_units(&self) -> f64 {
        -0.5 / self.slope().ln()
    }

    fn map(&self, distance: f64) -> f64 {
        let share = self.recurrent_share;
        let apart = share * distance + (1.0 - share) * (1.0 - self.input_correlation) / 2.0;
        FRAC_2_PI * apart.sqrt().min(1.0).asin()
    }
}
