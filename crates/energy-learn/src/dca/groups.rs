use infomax::Density;
use linalg_core::checks::{check_length, check_memory, check_positive, check_setting, check_some};
use linalg_core::dense::multiply_add;
use linalg_core::{RowMatrix, View, simd};

use crate::EnergyModel;
use crate::error::Error;

/// ε, for sources of variance about 1. A smaller one makes score matching noisy.
pub(super) const SMOOTHING: f64 = 0.1;

/// Sources that are active together in groups, which may overlap: E(u) = Σ a √(0.1 + Σ uᵢ²), with
/// a weight a for each group, and the inner sum over its members.
///
/// It is a [`Density`] for `infomax`, and an [`EnergyModel`] whose parameters are log a.
#[derive(Debug, Clone)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Saved", into = "Saved")
)]
pub struct Groups {
    /// 1 where a group, in a row, holds a unit.
    pub(super) membership: RowMatrix,
    members: Vec<Vec<usize>>,
    log_weights: Vec<f64>,
}

impl Groups {
    /// Groups of these members. The weights start equal, at a size that suits sources of variance 1.
    ///
    /// # Errors
    /// If a group is empty, a member is not below `units`, or a unit is in no group.
    pub fn new(units: usize, mut members: Vec<Vec<usize>>) -> Result<Self, Error> {
        check_some("units", units)?;
        check_memory(members.len().max(units), members.len().max(units), "use fewer groups")?;
        let mut membership = RowMatrix::zeros(members.len(), units);
        for (group, members) in members.iter_mut().enumerate() {
            members.sort_unstable();
            members.dedup();
            check_some("members in a group", members.len())?;
            for &unit in &*members {
                check_setting(
                    "member of a group",
                    unit as f64,
                    "below the number of units",
                    unit < units,
                )?;
                membership[(group, unit)] = 1.0;
            }
        }
        let is_alone =
            |&unit: &usize| (0..members.len()).all(|group| membership[(group, unit)] == 0.0);
        if let Some(unit) = (0..units).find(is_alone) {
            return Err(Error::Ungrouped(unit));
        }
        // At the most likely scale, the mean energy is about the number of units.
        let radii: f64 = members.iter().map(|members| (members.len() as f64).sqrt()).sum();
        Ok(Self {
            membership,
            log_weights: vec![(1.2 * units as f64 / radii).ln(); members.len()],
            members,
        })
    }

    /// A group for each run of `span` neighbours on a ring.
    ///
    /// # Errors
    /// If either count is 0.
    pub fn ring(units: usize, span: usize) -> Result<Self, Error> {
        Self::torus(1, units, span)
    }

    /// A group for each square of `span` x `span` neighbours on a grid whose edges join. Units go
    /// row by row.
    ///
    /// # Errors
    /// If any count is 0.
    pub fn torus(rows: usize, columns: usize, span: usize) -> Result<Self, Error> {
        let units = rows.saturating_mul(columns);
        check_memory(units, units, "use fewer units")?;
        let square = |corner: usize| {
            let offsets = (0..span.min(rows))
                .flat_map(|down| (0..span.min(columns)).map(move |across| (down, across)));
            offsets
                .map(|(down, across)| {
                    (corner / columns + down) % rows * columns + (corner + across) % columns
                })
                .collect()
        };
        Self::new(units, (0..units).map(square).collect())
    }

    /// The same groups with these weights.
    ///
    /// # Errors
    /// Unless there is a positive weight for each group.
    pub fn with_weights(self, weights: &[f64]) -> Result<Self, Error> {
        check_length("weights", weights.len(), self.members.len())?;
        weights.iter().try_for_each(|&weight| check_positive("weight of a group", weight))?;
        Ok(Self { log_weights: weights.iter().map(|weight| weight.ln()).collect(), ..self })
    }

    /// Each group's units, in increasing order.
    pub fn members(&self) -> &[Vec<usize>] {
        &self.members
    }

    /// Each group's weight.
    pub fn weights(&self) -> Vec<f64> {
        self.log_weights.iter().map(|log| log.exp()).collect()
    }

    /// Each group's members, weight and radius at one state.
    fn terms(&self, state: &[f64]) -> impl Iterator<Item = (&[usize], f64, f64)> {
        self.members.iter().zip(&self.log_weights).map(|(members, log_weight)| {
            let squares: f64 = members.iter().map(|&unit| state[unit] * state[unit]).sum();
            (members.as_slice(), log_weight.exp(), (SMOOTHING + squares).sqrt())
        })
    }
}

impl EnergyModel for Groups {
    fn dimension(&self) -> usize {
        self.membership.ncols()
    }

    fn is_binary(&self) -> bool {
        false
    }

    fn parameters(&self) -> &[f64] {
        &self.log_weights
    }

    fn parameters_mut(&mut self) -> &mut [f64] {
        &mut self.log_weights
    }

    fn energy(&self, state: &[f64]) -> f64 {
        self.terms(state).map(|(_, weight, radius)| weight * radius).sum()
    }

    fn add_gradient(&self, state: &[f64], share: f64, gradient: &mut [f64]) {
        for (slope, (_, weight, radius)) in gradient.iter_mut().zip(self.terms(state)) {
            *slope += share * weight * radius;
        }
    }

    fn state_gradient(&self, state: &[f64], gradient: &mut [f64]) {
        gradient.fill(0.0);
        for (members, weight, radius) in self.terms(state) {
            members.iter().for_each(|&unit| gradient[unit] += weight / radius * state[unit]);
        }
    }
}

impl Density for Groups {
    fn dimension(&self) -> Option<usize> {
        Some(self.membership.ncols())
    }

    fn evaluate(
        &self,
        width: usize,
        sources: &[f64],
        scores: &mut [f64],
        slopes: &mut [f64],
    ) -> f64 {
        let (count, groups, weights) = (sources.len() / width, self.members.len(), self.weights());
        let squares: Vec<f64> = sources.iter().map(|source| source * source).collect();
        let (mut pulls, mut bends) = (vec![SMOOTHING; count * groups], vec![0.0; count * groups]);
        let membership = self.membership.view();
        multiply_add(
            &mut pulls,
            groups,
            1.0,
            View::of_rows(&squares, count, width, width),
            membership.transpose(),
        );
        let mut radii = vec![0.0; groups];
        simd::vectorized(
            #[inline(always)]
            || {
                for (pulls, bends) in
                    pulls.chunks_exact_mut(groups).zip(bends.chunks_exact_mut(groups))
                {
                    for ((pull, bend), (weight, sum)) in
                        pulls.iter_mut().zip(bends).zip(weights.iter().zip(&mut radii))
                    {
                        let inverse = pull.sqrt().recip();
                        *sum += *pull * inverse;
                        (*pull, *bend) = (weight * inverse, weight * inverse.powi(3));
                    }
                }
            },
        );
        for (target, terms) in [(&mut *scores, &pulls), (&mut *slopes, &bends)] {
            target.fill(0.0);
            multiply_add(
                target,
                width,
                1.0,
                View::of_rows(terms, count, groups, groups),
                membership,
            );
        }
        for ((score, slope), source) in scores.iter_mut().zip(slopes).zip(sources) {
            (*score, *slope) = (*score * source, *score - *slope * source * source);
        }
        simd::dot(&weights, &radii)
    }
}

#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
struct Saved {
    units: usize,
    members: Vec<Vec<usize>>,
    log_weights: Vec<f64>,
}

#[cfg(feature = "serde")]
impl From<Groups> for Saved {
    fn from(groups: Groups) -> Self {
        Self {
            units: groups.membership.ncols(),
            members: groups.members,
            log_weights: groups.log_weights,
        }
    }
}

#[cfg(feature = "serde")]
impl TryFrom<Saved> for Groups {
    type Error = Error;

    fn try_from(Saved { units, members, log_weights }: Saved) -> Result<Self, Error> {
        let weights: Vec<f64> = log_weights.iter().map(|log| log.exp()).collect();
        Ok(Self { log_weights, ..Self::new(units, members)?.with_weights(&weights)? })
    }
}
