//! Defines an energy whose normaliser has no closed form, and fits it by wake and sleep.
#![expect(clippy::print_stdout, reason = "an example shows its result")]

use energy_learn::nalgebra::DMatrix;
use energy_learn::{EnergyModel, WakeSleep};

/// Two wells: E = x⁴/4 - depth x²/2 - tilt x.
#[derive(Clone)]
struct Wells([f64; 2]);

impl EnergyModel for Wells {
    fn dimension(&self) -> usize {
        1
    }

    fn is_binary(&self) -> bool {
        false
    }

    fn parameters(&self) -> &[f64] {
        &self.0
    }

    fn parameters_mut(&mut self) -> &mut [f64] {
        &mut self.0
    }

    fn energy(&self, state: &[f64]) -> f64 {
        let (x, [depth, tilt]) = (state[0], self.0);
        x.powi(4) / 4.0 - depth * x * x / 2.0 - tilt * x
    }

    fn add_gradient(&self, state: &[f64], weight: f64, gradient: &mut [f64]) {
        gradient[0] -= weight * state[0] * state[0] / 2.0;
        gradient[1] -= weight * state[0];
    }
}

fn main() -> Result<(), energy_learn::Error> {
    // A swing spends most of its time near its two ends.
    let positions = DMatrix::from_fn(5000, 1, |time, _| 0.2 + 1.8 * (time as f64).sin());
    let fit = WakeSleep::new().fit(Wells([0.0; 2]), &positions)?;
    let [depth, tilt] = fit.model.0;
    println!("depth {depth:.2}, tilt {tilt:.2}: {:?}", fit.convergence.stop);
    Ok(())
}
