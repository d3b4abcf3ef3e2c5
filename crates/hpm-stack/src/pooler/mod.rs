//! Poolers, which turn four codes into one.

mod through_code;

use linalg_core::View;
use nnsae::{Autoencoder, Nnsae, Published, Rule};

use crate::math::row;
use crate::{CODE_BITS, CODE_ON, Code, Codebook, Error};
use through_code::ThroughCode;

/// The codes that a pooler joins.
pub const BLOCK: usize = 4;

const INPUTS: usize = BLOCK * CODE_BITS;

/// How a pooler learns.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Pooling {
    /// It rebuilds its input from the ten winning units alone, so that their code keeps the input.
    #[default]
    ThroughCode,
    /// The source's NNSAE, which rebuilds its input from all units. It is far slower, and the top
    /// ten lose most blocks.
    Published,
}

/// A non-negative autoencoder with tied weights, from a block of codes to one code.
#[derive(Debug, Clone)]
pub struct Pooler(pub(crate) Weights);

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Weights {
    ThroughCode(ThroughCode),
    Published(Box<Autoencoder<f32>>),
}

impl Pooler {
    /// A pooler with random weights.
    ///
    /// # Errors
    /// If the published autoencoder cannot be made.
    pub fn new(pooling: Pooling, seed: u64) -> Result<Self, Error> {
        Ok(Self(match pooling {
            Pooling::ThroughCode => Weights::ThroughCode(ThroughCode::new(seed)),
            Pooling::Published => {
                let rule = Rule::Published(Published::new().mean_activity(0.02));
                let settings = Nnsae::new(CODE_BITS).rule(rule).seed(seed);
                Weights::Published(Box::new(settings.start(INPUTS)?))
            }
        }))
    }

    /// Encodes `block`, and then learns from it.
    ///
    /// # Errors
    /// If the published rule diverges.
    pub fn learn(&mut self, block: &[Code; BLOCK]) -> Result<Code, Error> {
        let code = self.encode(block)?;
        self.0.learn(block, &code)?;
        Ok(code)
    }

    /// The ten units that answer most strongly to `block`.
    ///
    /// # Errors
    /// If the published rule has diverged.
    pub fn encode(&self, block: &[Code; BLOCK]) -> Result<Code, Error> {
        self.0.encode(block)
    }

    /// The symbols whose codes best overlap what `code` rebuilds.
    ///
    /// # Errors
    /// If the published rule has diverged.
    pub fn decode(&self, code: &Code, codebook: &Codebook) -> Result<[u32; BLOCK], Error> {
        let rebuilt = self.levels(code)?;
        Ok(std::array::from_fn(|slot| codebook.nearest(row(&rebuilt, slot))))
    }

    /// The block that `code` stands for: the ten strongest bits in each of its places.
    ///
    /// # Errors
    /// If the published rule has diverged.
    pub fn rebuild(&self, code: &Code) -> Result<[Code; BLOCK], Error> {
        let rebuilt = self.levels(code)?;
        Ok(std::array::from_fn(|slot| Code::top(row(&rebuilt, slot), CODE_ON)))
    }

    /// How strongly `code` stands for each bit of a block.
    fn levels(&self, code: &Code) -> Result<Vec<f32>, Error> {
        Ok(match &self.0 {
            Weights::ThroughCode(pooler) => pooler.rebuild(code).to_vec(),
            Weights::Published(pooler) => {
                pooler.decode(one_row(&dense(&[*code])))?.as_slice().to_vec()
            }
        })
    }
}

impl Weights {
    pub(crate) fn encode(&self, block: &[Code; BLOCK]) -> Result<Code, Error> {
        Ok(match self {
            Self::ThroughCode(pooler) => pooler.encode(block),
            Self::Published(pooler) => {
                let winners = pooler.top_k(one_row(&dense(block)), CODE_ON)?;
                Code::of(&winners.iter().flatten().map(|&unit| unit as u16).collect::<Vec<_>>())
            }
        })
    }

    /// Learns from a `block` that has just been encoded as `code`.
    pub(crate) fn learn(&mut self, block: &[Code; BLOCK], code: &Code) -> Result<(), Error> {
        match self {
            Self::ThroughCode(pooler) => pooler.learn(block, code),
            Self::Published(pooler) => pooler.partial_fit(one_row(&dense(block)))?,
        }
        Ok(())
    }

    #[cfg(feature = "serde")]
    pub(crate) fn is_valid(&self, pooling: Pooling) -> bool {
        match self {
            Self::ThroughCode(pooler) => pooling == Pooling::ThroughCode && pooler.is_valid(),
            Self::Published(pooler) => {
                let codes = pooler.encode(one_row(&[0.0; INPUTS]));
                pooling == Pooling::Published && codes.is_ok_and(|codes| codes.ncols() == CODE_BITS)
            }
        }
    }
}

fn dense(codes: &[Code]) -> Vec<f32> {
    let mut values = vec![0.0; codes.len() * CODE_BITS];
    for (slot, code) in codes.iter().enumerate() {
        code.rows(slot).for_each(|bit| values[bit] = 1.0);
    }
    values
}

fn one_row(values: &[f32]) -> View<'_, f32> {
    View::of_rows(values, 1, values.len(), values.len())
}
