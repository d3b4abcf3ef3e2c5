use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

/// What random numbers are for. One seed given to several calls must not correlate them.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Weights,
    Flips,
    Noise,
    SecondNoise,
    Pairs,
    Readout,
}

impl Purpose {
    /// The generator for one piece of the work, whichever thread does it.
    pub(crate) fn rng(self, seed: u64, piece: usize) -> ChaCha8Rng {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        key[8] = self as u8;
        let mut rng = ChaCha8Rng::from_seed(key);
        rng.set_stream(piece as u64);
        rng
    }
}
