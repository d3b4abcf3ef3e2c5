use linalg_core::checks::check_index;

use super::elementary::elementary;
use super::{Elementary, log_indicator};
use crate::logs::{counts, descending};
use crate::{CoreError, Error, Matroid, Polynomial, SetWeight};

/// The sets that take a quota of items from each group.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PartitionMatroid {
    groups: Vec<usize>,
    quotas: Vec<usize>,
    members: Vec<Vec<usize>>,
}

impl PartitionMatroid {
    /// Item i lies in group `groups[i]`, and group j gives `quotas[j]` items.
    ///
    /// # Errors
    /// A group has no quota, or fewer items than its quota.
    pub fn new(groups: &[usize], quotas: &[usize]) -> Result<Self, Error> {
        let mut members = vec![Vec::new(); quotas.len()];
        for (item, &group) in groups.iter().enumerate() {
            check_index("group", group, quotas.len())?;
            members[group].push(item);
        }
        for (index, (members, &quota)) in members.iter().zip(quotas).enumerate() {
            if quota > members.len() {
                let requirement = "at most the size of its group";
                return Err(CoreError::Value {
                    what: "quota",
                    index,
                    value: quota as f64,
                    requirement,
                }
                .into());
            }
            Elementary::new(members.len(), quota)?;
        }
        Ok(Self { groups: groups.to_vec(), quotas: quotas.to_vec(), members })
    }

    /// The group of each item.
    pub fn groups(&self) -> &[usize] {
        &self.groups
    }

    /// The quota of each group.
    pub fn quotas(&self) -> &[usize] {
        &self.quotas
    }

    /// The items of each group.
    pub fn members(&self) -> &[Vec<usize>] {
        &self.members
    }

    /// The sum of the quotas.
    pub fn size(&self) -> usize {
        self.quotas.iter().sum()
    }
}

impl Polynomial for PartitionMatroid {
    fn variables(&self) -> usize {
        self.groups.len()
    }
    fn degree(&self) -> Option<usize> {
        Some(self.size())
    }
    fn is_multi_affine(&self) -> bool {
        true
    }
    fn is_stable(&self) -> bool {
        true
    }

    fn evaluate(&self, tilt: &[f64], marginals: &mut [f64]) -> f64 {
        let mut log_value = 0.0;
        for (members, &quota) in self.members.iter().zip(&self.quotas) {
            let logs: Vec<f64> = members.iter().map(|&item| tilt[item]).collect();
            let mut chances = vec![0.0; logs.len()];
            log_value += elementary(&logs, quota, &mut chances);
            members.iter().zip(chances).for_each(|(&item, chance)| marginals[item] = chance);
        }
        log_value
    }

    fn vertex(&self, direction: &[f64]) -> Vec<f64> {
        let mut room = self.quotas.clone();
        let fits = |&item: &usize| {
            let room = &mut room[self.groups[item]];
            room.checked_sub(1).map(|left| *room = left).is_some()
        };
        counts(descending(direction).into_iter().filter(fits), self.groups.len())
    }
}

impl SetWeight for PartitionMatroid {
    fn log_weight(&self, set: &[usize]) -> f64 {
        log_indicator(self, self.size(), set)
    }
}

impl Matroid for PartitionMatroid {
    fn items(&self) -> usize {
        self.groups.len()
    }

    fn is_independent(&self, set: &[usize]) -> bool {
        let taken = counts(set.iter().map(|&item| self.groups[item]), self.quotas.len());
        taken.iter().zip(&self.quotas).all(|(&taken, &quota)| taken <= quota as f64)
    }
}
