//! What to build.

use crate::{Error, Pooling, Stack};
use linalg_core::checks::check_setting;

/// The most symbols that an alphabet may have.
pub const MAX_ALPHABET: usize = 1 << 16;
/// The most layers. The top one of so many spans a billion symbols.
pub const MAX_LAYERS: usize = 16;
/// The highest limit on the memory, in bytes.
pub const MAX_MEMORY_LIMIT: usize = 1 << 31;

/// What the lowest predictor sees, and when the poolers speak.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Wiring {
    /// The last four symbols, and a code from every layer above. Blocks slide, so that a phrase
    /// gets the same codes wherever it starts.
    #[default]
    Window,
    /// As in the source's code: the last symbol, and the code of the last finished block.
    /// Blocks do not overlap.
    Source,
    /// As in the source's diagram: like `Source`, but each layer hands down its prediction of
    /// the block in progress.
    TopDown,
}

/// The settings of a [`Stack`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[must_use]
pub struct Hpm {
    pub(crate) alphabet: usize,
    pub(crate) layers: usize,
    pub(crate) memory: bool,
    pub(crate) memory_limit: usize,
    pub(crate) wiring: Wiring,
    pub(crate) pooling: Pooling,
    pub(crate) noise: bool,
    pub(crate) recall: bool,
    pub(crate) seed: u64,
}

impl Hpm {
    /// The default stack for the symbols `0..alphabet`: three layers, a window and a memory.
    pub fn new(alphabet: usize) -> Self {
        Self {
            alphabet,
            layers: 3,
            memory: true,
            memory_limit: 64 << 20,
            wiring: Wiring::default(),
            pooling: Pooling::default(),
            noise: false,
            recall: false,
            seed: 0,
        }
    }

    /// The source's wiring and pooler, without a memory.
    pub fn source(alphabet: usize) -> Self {
        Self::new(alphabet).wiring(Wiring::Source).pooling(Pooling::Published).memory(false)
    }

    /// The number of layers; 1 is no hierarchy. The default is 3.
    pub fn layers(self, layers: usize) -> Self {
        Self { layers, ..self }
    }

    /// Whether to keep counts by context, and to look up what followed a similar past.
    pub fn memory(self, memory: bool) -> Self {
        Self { memory, ..self }
    }

    /// The most bytes that the memory grows to, from 64 KiB to 2 GiB. The default is 64 MiB.
    pub fn memory_limit(self, bytes: usize) -> Self {
        Self { memory_limit: bytes, ..self }
    }

    /// How the layers are joined.
    pub fn wiring(self, wiring: Wiring) -> Self {
        Self { wiring, ..self }
    }

    /// How the poolers learn.
    pub fn pooling(self, pooling: Pooling) -> Self {
        Self { pooling, ..self }
    }

    /// Whether each symbol's code loses a tenth of its bits and gains a random one, as in the
    /// source. The memory and the training labels use symbols, which the noise leaves alone.
    pub fn noise(self, noise: bool) -> Self {
        Self { noise, ..self }
    }

    /// Whether to measure [`Score::recall`](crate::Score::recall), which takes time.
    pub fn recall(self, recall: bool) -> Self {
        Self { recall, ..self }
    }

    /// Seeds the codes, the first weights and the noise.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// A stack that has seen nothing.
    ///
    /// # Errors
    /// If the alphabet, the number of layers or the memory limit is out of range.
    pub fn start(&self) -> Result<Stack, Error> {
        let Self { layers, memory_limit: bytes, .. } = *self;
        check_alphabet(self.alphabet)?;
        let is_valid = (1..=MAX_LAYERS).contains(&layers);
        check_setting("number of layers", layers as f64, "from 1 to 16", is_valid)?;
        let is_valid = (1 << 16..=MAX_MEMORY_LIMIT).contains(&bytes);
        check_setting("memory limit in bytes", bytes as f64, "from 64 KiB to 2 GiB", is_valid)?;
        Stack::new(*self)
    }
}

pub(crate) fn check_alphabet(alphabet: usize) -> Result<(), Error> {
    let is_valid = (1..=MAX_ALPHABET).contains(&alphabet);
    Ok(check_setting("size of the alphabet", alphabet as f64, "from 1 to 65536", is_valid)?)
}
