use super::groups::{Group, evaluate};
use super::{Density, Profile};
use crate::error::Error;
use linalg_core::checks::{check_positive, check_setting, check_some};

/// The most sources in a joint density: far more than any fit can hold.
const MOST_SOURCES: usize = 1 << 20;

/// Independent groups of consecutive sources. Each group's density depends on its length alone.
///
/// ```
/// use infomax::density::{Profile, Radial};
///
/// let pair_and_triple = Radial::new(&[2, 3], Profile::Student { degrees: 3.0 })?;
/// let settings = infomax::Ica::new().density(&pair_and_triple);
/// # Ok::<(), infomax::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Radial {
    groups: Vec<Group>,
    dimension: usize,
}

impl Radial {
    /// Groups of these sizes.
    ///
    /// # Errors
    /// If there is no group, one is empty, or the profile's parameter is not positive.
    pub fn new(sizes: &[usize], profile: Profile) -> Result<Self, Error> {
        Self::after(0, sizes.iter().map(|&size| (size, profile)))
    }

    /// Groups with their own sizes and profiles, after `skipped` sources that it ignores.
    pub(crate) fn after(
        skipped: usize,
        kinds: impl Iterator<Item = (usize, Profile)>,
    ) -> Result<Self, Error> {
        let (mut groups, mut dimension) = (Vec::new(), skipped);
        for (size, profile) in kinds {
            check_some("sources in a group", size)?;
            match profile {
                Profile::Laplace { smoothing } => check_positive("smoothing", smoothing)?,
                Profile::Student { degrees } => check_positive("number of degrees", degrees)?,
                Profile::Flat => {}
            }
            let end = dimension.saturating_add(size);
            let is_allowed = end <= MOST_SOURCES;
            check_setting("number of sources", end as f64, "at most 2^20", is_allowed)?;
            groups.push(Group { members: (dimension..end).collect(), profile, power: 1.0 });
            dimension = end;
        }
        check_some("groups", groups.len())?;
        Ok(Self { groups, dimension })
    }
}

/// Overlapping groups without loops: q = Π q(group) / Π q(overlap), over a junction tree.
///
/// Every factor is a Student density with the same ν. An overlap's density is then the marginal of
/// its groups', so the product needs no normaliser of its own.
///
/// ```
/// // A chain, in which only neighbours share their loudness.
/// let chain = infomax::density::Hypergraph::new(&[vec![0, 1], vec![1, 2], vec![2, 3]], 3.0)?;
/// # Ok::<(), infomax::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Hypergraph {
    groups: Vec<Group>,
    dimension: usize,
}

impl Hypergraph {
    /// Finds the junction tree of `groups`, which come in any order and number the sources from 0.
    ///
    /// # Errors
    /// If the groups form a loop, one is empty, a source is in none, or ν is not positive.
    pub fn new(groups: &[Vec<usize>], degrees: f64) -> Result<Self, Error> {
        check_positive("number of degrees", degrees)?;
        check_some("groups", groups.len())?;
        groups.iter().try_for_each(|group| check_some("sources in a group", group.len()))?;
        let set = |mut members: Vec<usize>| {
            members.sort_unstable();
            members.dedup();
            members
        };
        let all = set(groups.concat());
        if let Some(missing) = (0..all.len()).find(|&source| all[source] != source) {
            return Err(Error::Ungrouped(missing));
        }
        let profile = Profile::Student { degrees };
        // If any spanning tree is a junction tree, the one with the largest overlaps is.
        let mut waiting: Vec<_> =
            groups.iter().map(|group| (set(group.clone()), Vec::new())).collect();
        let (mut factors, mut counted) = (Vec::new(), 0);
        while let Some(next) = (0..waiting.len()).max_by_key(|&index| waiting[index].1.len()) {
            let (members, overlap) = waiting.swap_remove(next);
            for (other, largest) in &mut waiting {
                let shared = other.iter().filter(|source| members.binary_search(source).is_ok());
                if shared.clone().count() > largest.len() {
                    *largest = shared.copied().collect();
                }
            }
            counted += members.len() - overlap.len();
            factors.push(Group { members, profile, power: 1.0 });
            if !overlap.is_empty() {
                factors.push(Group { members: overlap, profile, power: -1.0 });
            }
        }
        // A loop brings some source in a second time.
        if counted > all.len() {
            return Err(Error::Loop);
        }
        Ok(Self { groups: factors, dimension: all.len() })
    }
}

macro_rules! density_of_groups {
    ($name:ty) => {
        impl Density for $name {
            fn dimension(&self) -> Option<usize> {
                Some(self.dimension)
            }

            fn evaluate(
                &self,
                width: usize,
                sources: &[f64],
                scores: &mut [f64],
                slopes: &mut [f64],
            ) -> f64 {
                evaluate(&self.groups, width, sources, scores, slopes)
            }
        }
    };
}
density_of_groups!(Radial);
density_of_groups!(Hypergraph);
