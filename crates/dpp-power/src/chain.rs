use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use crate::state::{Level, State};
use crate::{Error, PowerDpp};

/// One Markov chain, moved by hand. It neither tempers nor judges its own mixing, as
/// [`Sampling`](crate::Sampling) does.
///
/// ```
/// use dpp_power::{Chain, Kernel, PowerDpp, row_major};
///
/// let kernel = Kernel::rbf(row_major(&[0.0, 0.1, 1.0, 2.0], 4, 1)?, 1.0)?;
/// let dpp = PowerDpp::new(kernel, 2.0)?.with_size(2)?;
/// let mut chain = Chain::from_set(&dpp, &[0, 1], 7)?;
/// chain.metropolis(100)?;
/// assert_eq!(chain.members().len(), 2);
/// # Ok::<(), dpp_power::Error>(())
/// ```
#[derive(Debug)]
pub struct Chain<'a> {
    state: State<'a>,
    level: Level,
    rng: ChaCha8Rng,
}

impl<'a> Chain<'a> {
    /// Starts from a random set, whose items are drawn in turn by the weight that they add.
    ///
    /// # Errors
    /// If no set has the size or the quotas, or the kernel proves invalid.
    pub fn new(dpp: &'a PowerDpp<'a>, seed: u64) -> Result<Self, Error> {
        let (level, mut rng) = (Level::new(dpp, dpp.power), ChaCha8Rng::seed_from_u64(seed));
        Ok(Self { state: State::random(dpp, &level, 1, &mut rng)?, level, rng })
    }

    /// Starts from `start`.
    ///
    /// # Errors
    /// Unless that is a set of positive probability.
    pub fn from_set(dpp: &'a PowerDpp<'a>, start: &[usize], seed: u64) -> Result<Self, Error> {
        if dpp.log_weight(start)? == f64::NEG_INFINITY {
            return Err(Error::ImpossibleStart);
        }
        let (level, rng) = (Level::new(dpp, dpp.power), ChaCha8Rng::seed_from_u64(seed));
        Ok(Self { state: State::holding(dpp, start), level, rng })
    }

    /// Takes Metropolis steps, and returns how many were accepted: swaps, and at a free size adds
    /// and deletes too. Each costs O(k²) and k kernel entries, however many items there are.
    ///
    /// # Errors
    /// If the kernel proves invalid, or the set grows too large.
    pub fn metropolis(&mut self, steps: usize) -> Result<usize, Error> {
        let accepted = self.state.metropolis(steps, &mut self.rng);
        self.state.check().map(|()| accepted)
    }

    /// Takes down-up steps. Each costs a few Metropolis steps while residuals are large, and
    /// O(nk) with an n x k factor once they are not.
    ///
    /// # Errors
    /// If the kernel proves invalid, or the set or the factor grows too large.
    pub fn walk(&mut self, steps: usize) -> Result<(), Error> {
        self.state.walk(&self.level, steps, &mut self.rng);
        self.state.check()
    }

    /// The current set, in no fixed order.
    pub fn members(&self) -> &[usize] {
        self.state.members()
    }

    /// ln det(L_S) for the current set.
    pub fn log_det(&self) -> f64 {
        self.state.log_det()
    }
}
