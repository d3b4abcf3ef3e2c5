//! A rectangular room, by the method of image sources.

use std::f64::consts::PI;

use anyhow::Result;
use itertools::{Itertools, iproduct};
use nalgebra::{DMatrix, Vector3};
use rand::{Rng, RngExt};

use super::voice::babble;
use super::{RATE, Scene, sinc};

/// In metres, as are all lengths here.
const SIDES: [f64; 3] = [6.0, 5.0, 3.0];
const METRES_A_SAMPLE: f64 = 343.0 / RATE;
/// What a wall leaves of a wave's amplitude. The sign keeps the echoes from adding up at 0 Hz.
const REFLECTION: f64 = -0.7;
const TAPS: usize = 4_000;
/// The taps to each side over which an echo is spread, since it arrives between samples.
const SPREAD: f64 = 8.0;
const SPACING: f64 = 0.1;

/// Talkers at random places, 1 to 1.5 m from a line of as many microphones.
pub(crate) fn conversation(talkers: usize, samples: usize, rng: &mut impl Rng) -> Result<Scene> {
    let centre = Vector3::new(rng.random_range(2.0..4.0), rng.random_range(1.5..2.5), 1.2);
    let microphones =
        (0..talkers).map(|index| centre + Vector3::x() * SPACING * index as f64).collect_vec();
    let (mut voices, mut paths) = (Vec::new(), Vec::new());
    for talker in 0..talkers {
        // Each has a sector of the half circle.
        let angle = PI * (talker as f64 + rng.random_range(0.25..0.75)) / talkers as f64;
        let mouth =
            centre + Vector3::new(angle.cos(), angle.sin(), 0.2) * rng.random_range(1.0..1.5);
        let taps = microphones.iter().flat_map(|&microphone| response(mouth, microphone));
        paths.push(DMatrix::from_iterator(TAPS, talkers, taps));
        voices.push(babble(samples, rng.random_range(100.0..220.0), rng));
    }
    Scene::new(&voices.iter().map(Vec::as_slice).collect_vec(), &paths)
}

fn response(source: Vector3<f64>, microphone: Vector3<f64>) -> Vec<f64> {
    let reach = (TAPS as f64 - SPREAD - 1.0) * METRES_A_SAMPLE;
    // Along an axis, the image that lies n rooms away has met |n| walls.
    let [along, across, up] = [0, 1, 2].map(|axis| {
        let (side, rooms) = (SIDES[axis], (reach / SIDES[axis]) as i32 + 1);
        (-rooms..=rooms).map(move |room| {
            let within = if room % 2 == 0 { source[axis] } else { side - source[axis] };
            (f64::from(room) * side + within - microphone[axis], room.abs())
        })
    });
    let mut taps = vec![0.0; TAPS];
    for (x, y, z) in iproduct!(along, across, up) {
        let distance = Vector3::new(x.0, y.0, z.0).norm();
        if distance < reach {
            let (delay, gain) = (distance / METRES_A_SAMPLE, REFLECTION.powi(x.1 + y.1 + z.1));
            let near = (delay - SPREAD).ceil() as usize..=(delay + SPREAD) as usize;
            for (tap, index) in taps[near.clone()].iter_mut().zip(near) {
                let lag = index as f64 - delay;
                *tap += gain / distance * sinc(lag) * sinc(lag / SPREAD);
            }
        }
    }
    taps
}

#[cfg(test)]
mod tests {
    use super::{METRES_A_SAMPLE, REFLECTION, Vector3, response};

    #[test]
    fn the_direct_sound_and_the_floors_echo_arrive_on_time() {
        // The paths are 60 and 100 samples long, and the ceiling's is over 200.
        let at = |x: f64| Vector3::new(2.0 + x * METRES_A_SAMPLE, 2.5, 40.0 * METRES_A_SAMPLE);
        let taps = response(at(0.0), at(60.0));
        for (index, tap) in taps[..180].iter().enumerate() {
            let gain = [(60, 1.0), (100, REFLECTION)].into_iter().find(|path| path.0 == index);
            let expected = gain.map_or(0.0, |path| path.1 / (index as f64 * METRES_A_SAMPLE));
            assert!((tap - expected).abs() < 1e-9, "tap {index} is {tap}");
        }
    }
}
