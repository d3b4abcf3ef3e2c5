//! Tests of the public interface, on streams whose entropy is known.

mod generation;
mod layers;
mod learning;
mod pooling;
#[cfg(feature = "serde")]
mod saving;

use hpm_stack::{Hpm, Wiring};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

type Outcome = Result<(), Box<dyn std::error::Error>>;

/// Independent symbols, all equally likely.
fn uniform(len: usize, alphabet: u32, seed: u64) -> Vec<u32> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    (0..len).map(|_| rng.random_range(0..alphabet)).collect()
}

/// Words drawn evenly from 32 of five letters, each followed by the symbol 26: 5 bits in 6 symbols.
fn prose(len: usize, seed: u64) -> Vec<u32> {
    let letters = uniform(32 * 5, 26, 99);
    let word = |index: u32| letters[5 * index as usize..][..5].iter().copied().chain([26]);
    uniform(len, 32, seed).into_iter().flat_map(word).take(len).collect()
}

/// One stack of each kind, for [`prose`].
fn designs() -> [Hpm; 5] {
    let default = Hpm::new(27);
    [
        default,
        default.layers(1).memory_limit(1 << 16),
        default.layers(5).memory(false).noise(true).recall(true),
        default.wiring(Wiring::Source),
        default.wiring(Wiring::TopDown).memory(false),
    ]
}
