//! Removing a phase that lies beyond all the data, where chains that start at the data cannot
//! unlearn it. Left alone, it can take nearly all the probability.

use linalg_core::{Real, RowMatrix, View, simd};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::Boltzmann;
use crate::EnergyModel;

/// Chains that start all off, and as many that start all on.
const SCOUTS: usize = 16;
const SWEEPS: usize = 30;
/// The share of the couplings that one round takes off.
const SHRINKAGE: f64 = 0.03;
const MOST_ROUNDS: usize = 200;
/// The rows that give the data's mean energy.
const MOST_ROWS: usize = 512;

/// Moves `machine` towards `independent` until it has no such phase. Returns whether it had one.
pub(super) fn rein_in<T: Real>(
    machine: &mut Boltzmann,
    independent: &Boltzmann,
    data: View<'_, T>,
    seed: u64,
) -> bool {
    let (units, mut rng) = (machine.units, Xoshiro256PlusPlus::seed_from_u64(seed));
    let seen = activities(data).into_iter();
    let (fewest, most) = seen.fold((f32::MAX, 0f32), |(low, high), on| (low.min(on), high.max(on)));
    // A sound model also strays a little past the data, as when every word has the same count.
    let margin = (units as f32).sqrt();
    let (fewest, most) = (fewest - margin, most + margin);
    let count = data.nrows().min(MOST_ROWS);
    let words = RowMatrix::<f64>::from_fn(count, units, |row, unit| {
        data[(row * data.nrows() / count, unit)].into()
    });
    for round in 0..MOST_ROUNDS {
        let usual = machine.energies(words.view()).iter().sum::<f64>() / count as f64;
        let mut scouts =
            RowMatrix::from_fn(units, 2 * SCOUTS, |_, scout| f32::from(scout < SCOUTS));
        machine.gibbs(&mut scouts, SWEEPS, &mut rng);
        let scouts = scouts.view().transpose();
        // Unlike any word of the data, and yet more likely than the usual one.
        let is_lost = |&(on, energy): &(f32, f64)| (on < fewest || on > most) && energy < usual;
        let lost = activities(scouts).into_iter().zip(machine.energies(scouts)).filter(is_lost);
        if lost.count() < SCOUTS / 2 {
            return round > 0;
        }
        simd::scale(&mut machine.triangle, 1.0 - SHRINKAGE);
        simd::add_scaled(&mut machine.triangle, SHRINKAGE, &independent.triangle);
    }
    true
}

/// The units that are on in each row.
fn activities<T: Real>(states: View<'_, T>) -> Vec<f32> {
    let (mut state, ones) = (vec![0.0; states.ncols()], vec![1.0; states.ncols()]);
    let activity = |row| {
        states.copy_row(row, &mut state);
        simd::dot(&state, &ones)
    };
    (0..states.nrows()).map(activity).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_machine_with_a_phase_beyond_the_data_is_changed() {
        let words = RowMatrix::from_fn(500, 100, |word, unit| f32::from((word + unit) % 50 == 0));
        let independent = Boltzmann::independent(&words).unwrap();
        for (coupling, runs_away) in [(0.15, true), (0.02, false)] {
            let couplings = RowMatrix::from_fn(100, 100, |i, j| coupling * f64::from(i != j));
            let before = Boltzmann::new(&couplings, &[-4.0; 100]).unwrap();
            let mut machine = before.clone();
            assert_eq!(rein_in(&mut machine, &independent, words.view(), 0), runs_away);
            assert_eq!(machine != before, runs_away);
            assert!(machine.energy(&[1.0; 100]) > 0.0);
        }
    }
}
