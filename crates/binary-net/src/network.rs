use linalg_core::checks::{check_memory, check_some};
use linalg_core::{Real, RowMatrix, View};
use nalgebra::DMatrix;

use crate::Error;
use crate::step::PADDING;

/// Past this share of nonzero weights, the dense kernel is the faster.
const DENSE_FROM: f64 = 0.35;

/// Units that are +1 or -1, and all update at once: xᵢ ← sign(Σⱼ wᵢⱼ xⱼ + uᵢ), with sign(0) = +1.
///
/// Weights have the precision of `f32` and the range of `f64`.
///
/// ```
/// use binary_net::{Input, Network, States, row_major};
///
/// // Two units that swap their states.
/// let network = Network::from_matrix(row_major(&[0.0, 1.0, 1.0, 0.0], 2, 2)?)?;
/// let states = States::from_matrix(row_major(&[1.0, -1.0], 1, 2)?)?;
/// let next = network.step(&states, Input::new())?;
/// assert_eq!(next.to_matrix()?.as_slice(), [-1.0, 1.0]);
/// # Ok::<(), binary_net::Error>(())
/// ```
#[derive(Debug, Clone)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Saved", into = "Saved")
)]
pub struct Network {
    pub(crate) weights: Weights,
    /// What the stored weights are multiples of: a power of two, or 0 if there are none.
    pub(crate) scale: f64,
}

/// One connection of a [`Network`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Synapse {
    /// The unit that sends.
    pub from: usize,
    /// The unit that receives.
    pub to: usize,
    /// The weight.
    pub weight: f64,
}

#[derive(Debug, Clone)]
pub(crate) enum Weights {
    Dense(RowMatrix<f32>),
    Sparse(Vec<Row>),
}

/// A unit's sources in rising order, each with its weight.
pub(crate) type Row = Vec<(u32, f32)>;

impl Network {
    /// From a square matrix whose entry (i, j) is the weight from unit j to unit i.
    ///
    /// # Errors
    /// If it is empty, not square, not finite or too large.
    pub fn from_matrix<'a, T: Real>(weights: impl Into<View<'a, T>>) -> Result<Self, Error> {
        let weights = weights.into();
        let units = weights.order()?;
        check_units(units)?;
        check_memory(units, units, "give the nonzero weights as synapses")?;
        let scale = power_of_two_below(weights.largest_magnitude()?);
        let row = |to| {
            let entries = (0..units).map(|from| (from, weights[(to, from)].into()));
            scaled_row(entries, scale)
        };
        Ok(Self::from_rows((0..units).map(row).collect(), scale))
    }

    /// From the nonzero weights, in any order.
    ///
    /// # Errors
    /// If there are no units or too many, or a synapse is repeated, is not finite or joins a unit
    /// that does not exist.
    pub fn from_synapses(units: usize, synapses: &[Synapse]) -> Result<Self, Error> {
        check_units(units)?;
        let mut rows = vec![Vec::new(); units];
        let mut largest = 0.0;
        for (synapse, &Synapse { from, to, weight }) in synapses.iter().enumerate() {
            if from.max(to) >= units {
                return Err(Error::NoSuchUnit { synapse, unit: from.max(to), units });
            }
            if !weight.is_finite() {
                let error = linalg_core::Error::NotFinite { row: to, column: from, value: weight };
                return Err(error.into());
            }
            largest = weight.abs().max(largest);
            rows[to].push((from, weight));
        }
        let scale = power_of_two_below(largest);
        let rows = rows.into_iter().enumerate().map(|(to, mut row)| {
            row.sort_unstable_by_key(|&(from, _)| from);
            match row.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                Some(pair) => Err(Error::RepeatedSynapse { from: pair[0].0, to }),
                None => Ok(scaled_row(row, scale)),
            }
        });
        Ok(Self::from_rows(rows.collect::<Result<_, _>>()?, scale))
    }

    pub(crate) fn from_rows(rows: Vec<Row>, scale: f64) -> Self {
        let (units, synapses) = (rows.len(), rows.iter().map(Vec::len).sum::<usize>());
        if (synapses as f64) < DENSE_FROM * (units as f64).powi(2) {
            let scale = if synapses == 0 { 0.0 } else { scale };
            return Self { weights: Weights::Sparse(rows), scale };
        }
        let mut matrix = RowMatrix::zeros(units, units + PADDING);
        for (to, row) in rows.into_iter().enumerate() {
            row.into_iter().for_each(|(from, weight)| matrix[(to, from as usize)] = weight);
        }
        Self { weights: Weights::Dense(matrix), scale }
    }

    /// The number of units.
    pub fn units(&self) -> usize {
        match &self.weights {
            Weights::Dense(matrix) => matrix.nrows(),
            Weights::Sparse(rows) => rows.len(),
        }
    }

    /// The nonzero weights, ordered by the unit that receives and then by the one that sends.
    pub fn synapses(&self) -> impl Iterator<Item = Synapse> {
        (0..self.units()).flat_map(move |to| {
            let row: Row = match &self.weights {
                Weights::Dense(matrix) => (0..).zip(matrix.row(to).iter().copied()).collect(),
                Weights::Sparse(rows) => rows[to].clone(),
            };
            row.into_iter().filter(|&(_, weight)| weight != 0.0).map(move |(from, weight)| {
                Synapse { from: from as usize, to, weight: f64::from(weight) * self.scale }
            })
        })
    }

    /// The weights as [`Network::from_matrix`] takes them.
    ///
    /// # Errors
    /// If they would not fit in memory.
    pub fn to_matrix(&self) -> Result<DMatrix<f64>, Error> {
        check_memory(self.units(), self.units(), "read the synapses")?;
        let mut matrix = DMatrix::zeros(self.units(), self.units());
        self.synapses().for_each(|Synapse { from, to, weight }| matrix[(to, from)] = weight);
        Ok(matrix)
    }
}

pub(crate) fn check_units(units: usize) -> Result<(), Error> {
    check_some("units", units)?;
    // A row's header takes three words. Whatever passes can also be numbered in a `u32`.
    Ok(check_memory(units, 3, "use fewer units")?)
}

/// The largest power of two up to `size`, but a normal number. Dividing by it rounds nothing, so
/// integer weights still tie exactly.
pub(crate) fn power_of_two_below(size: f64) -> f64 {
    let exponent_bits = f64::INFINITY.to_bits();
    f64::from_bits(size.to_bits() & exponent_bits).max(f64::MIN_POSITIVE)
}

/// Rounds weights to `f32` multiples of `scale`, and drops the zeros.
pub(crate) fn scaled_row(entries: impl IntoIterator<Item = (usize, f64)>, scale: f64) -> Row {
    // Rounding up must not carry a weight past the largest `f64`.
    let limit = ((f64::MAX / scale) as f32).next_down();
    let round = |(from, weight)| (from as u32, ((weight / scale) as f32).clamp(-limit, limit));
    let mut row: Row = entries.into_iter().map(round).filter(|entry| entry.1 != 0.0).collect();
    row.shrink_to_fit();
    row
}

#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
struct Saved {
    units: usize,
    synapses: Vec<Synapse>,
}

#[cfg(feature = "serde")]
impl From<Network> for Saved {
    fn from(network: Network) -> Self {
        Self { units: network.units(), synapses: network.synapses().collect() }
    }
}

#[cfg(feature = "serde")]
impl TryFrom<Saved> for Network {
    type Error = Error;

    fn try_from(saved: Saved) -> Result<Self, Error> {
        Self::from_synapses(saved.units, &saved.synapses)
    }
}
