//! Babble with the structure of speech: syllables and pauses, a gliding pitch, and formants.

use std::f64::consts::{PI, TAU};
use std::ops::Range;

use itertools::Itertools;
use rand::{Rng, RngExt};

use super::RATE;

/// The range of each formant's frequency, and its bandwidth, in hertz.
const FORMANTS: [(Range<f64>, f64); 4] = [
    (300.0..850.0, 90.0),
    (900.0..2300.0, 130.0),
    (2400.0..3300.0, 200.0),
    (3500.0..6500.0, 900.0),
];

/// A talker whose pitch lies about `pitch` hertz.
pub(crate) fn babble(samples: usize, pitch: f64, rng: &mut impl Rng) -> Vec<f64> {
    let mut sound = Vec::new();
    while sound.len() < samples {
        let pause = if rng.random_bool(0.25) { rng.random_range(0.1..0.4) } else { 0.01 };
        sound.resize(sound.len() + (pause * RATE) as usize, 0.0);
        sound.extend(syllable(pitch, rng));
    }
    sound.truncate(samples);
    sound
}

fn syllable(pitch: f64, rng: &mut impl Rng) -> Vec<f64> {
    let length = (rng.random_range(0.1..0.3) * RATE) as usize;
    let [first, last] = [(); 2].map(|()| pitch * rng.random_range(0.8..1.25));
    let (is_voiced, loudness) = (rng.random_bool(0.8), rng.random_range(0.3..1.0));
    let mut phase = 0.0;
    let excitation = (0..length)
        .map(|sample| {
            let progress = sample as f64 / length as f64;
            phase = phase % 1.0 + (first + (last - first) * progress) / RATE;
            let breath = rng.random_range(-0.05..0.05);
            let drive = if is_voiced { phase.floor() + breath } else { 2.0 * breath };
            loudness * (PI * progress).sin() * drive
        })
        .collect_vec();

    let mut sound = vec![0.0; length];
    for (range, bandwidth) in FORMANTS {
        let (radius, angle) =
            ((-PI * bandwidth / RATE).exp(), TAU * rng.random_range(range) / RATE);
        let (feedback, mut past) = ([2.0 * radius * angle.cos(), -radius * radius], [0.0; 2]);
        for (sum, drive) in sound.iter_mut().zip(&excitation) {
            past = [drive + feedback[0] * past[0] + feedback[1] * past[1], past[0]];
            *sum += past[0];
        }
    }
    sound
}
