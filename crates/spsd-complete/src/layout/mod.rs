//! Which variables the blocks hold, and whether that is enough to stitch them.

mod report;
mod search;

use linalg_core::checks::check_some;
pub use report::{Order, Overlap, RigidGroup, Unrecoverable};
pub(crate) use search::{Grip, find_order};

use crate::Error;

/// The variables of each block, with no values: an experiment's plan.
///
/// ```
/// use spsd_complete::{Error, Layout};
///
/// let plan = Layout::new([0..30, 20..50, 46..76])?;
/// assert_eq!(plan.check(4)?.weakest.unwrap().shared, 4);
/// let Err(Error::Unrecoverable(fault)) = plan.check(6) else { panic!() };
/// assert_eq!((fault.groups.len(), fault.groups[0].missing), (2, 2));
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Layout {
    variables: usize,
    blocks: Vec<Vec<usize>>,
}

impl Layout {
    /// From each block's variables, which count from 0.
    ///
    /// # Errors
    /// If a block is empty, or names a variable twice.
    pub fn new(
        blocks: impl IntoIterator<Item = impl IntoIterator<Item = usize>>,
    ) -> Result<Self, Error> {
        let mut layout = Self::default();
        for block in blocks {
            let variables = Vec::from_iter(block);
            check_distinct(&variables)?;
            check_some("variables", variables.len())?;
            layout.push(variables);
        }
        Ok(layout)
    }

    /// The number of variables.
    pub fn variables(&self) -> usize {
        self.variables
    }

    /// Each block's variables.
    pub fn blocks(&self) -> &[Vec<usize>] {
        &self.blocks
    }

    /// Finds an order in which each block shares at least `rank` variables with those before it,
    /// if there is one. Almost every matrix of that rank can then be recovered. With noise, an
    /// overlap of twice the rank is much safer.
    ///
    /// # Errors
    /// [`Error::Unrecoverable`], with the rigid groups, if there is no such order; or if a variable
    /// is in no block, or the rank is 0 or above the size of every block.
    pub fn check(&self, rank: usize) -> Result<Order, Error> {
        self.validate(Some(rank))?;
        let grip = |block: usize, shared: &[usize]| {
            let size = self.blocks[block].len();
            Grip {
                missing: rank.min(size).saturating_sub(shared.len()),
                strength: shared.len() as f64,
                margin: None,
            }
        };
        Ok(find_order(self, rank, &grip)?)
    }

    pub(crate) fn largest_block(&self) -> usize {
        self.blocks.iter().map(Vec::len).max().unwrap_or(0)
    }

    pub(crate) fn validate(&self, rank: Option<usize>) -> Result<(), Error> {
        check_some("variables", self.variables)?;
        // No more variables than places can be observed, which bounds the work for a stray huge index.
        let places: usize = self.blocks.iter().map(Vec::len).sum();
        let mut observed = vec![false; self.variables.min(places + 1)];
        self.blocks
            .iter()
            .flatten()
            .for_each(|&variable| _ = observed.get_mut(variable).map(|seen| *seen = true));
        let largest = self.largest_block();
        match (observed.iter().position(|seen| !seen), rank) {
            (Some(variable), _) => Err(Error::Unobserved(variable)),
            (_, Some(rank)) if rank == 0 || rank > largest => Err(Error::Rank { rank, largest }),
            _ => Ok(()),
        }
    }

    pub(crate) fn reserve(&mut self, variables: usize) {
        self.variables = self.variables.max(variables);
    }

    pub(crate) fn push(&mut self, variables: Vec<usize>) {
        self.reserve(variables.iter().max().map_or(0, |last| last.saturating_add(1)));
        self.blocks.push(variables);
    }
}

pub(crate) fn check_distinct(variables: &[usize]) -> Result<(), Error> {
    let mut sorted = variables.to_vec();
    sorted.sort_unstable();
    sorted
        .windows(2)
        .find(|pair| pair[0] == pair[1])
        .map_or(Ok(()), |pair| Err(Error::RepeatedVariable(pair[0])))
}
