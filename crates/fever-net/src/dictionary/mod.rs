//! The neurons' features.

mod learn;

use std::f64::consts::{PI, TAU};

use crate::{CoreError, Error};
pub use learn::{SparseCoding, whitened_patches};
use linalg_core::checks::{check_length, check_memory};
use linalg_core::{Progress, Real, RowMatrix, View, dense, simd};
use nalgebra::{DMatrix, DVector};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use crate::homotopy::{Outcome, Problem, Targets};

/// A dimension counts if more than this share of its length is new. Ignoring the others lets the
/// stimulus drift by about as much.
const INDEPENDENT: f64 = 1e-11;
/// Rounding to `f32` or to six digits makes dimensions with less than this share.
const FAINT: f64 = 1e-5;

/// A feature for each neuron, one a row. Activity a represents the stimulus `Σ a_i feature_i`.
#[derive(Debug, Clone)]
pub struct Dictionary {
    pub(crate) features: RowMatrix,
    /// An orthonormal basis, one vector a row, of the activity that changes the stimulus.
    pub(crate) coding: RowMatrix,
    largest: f64,
    faint_dimensions: usize,
}

impl Dictionary {
    /// The user's own features, in any units. They need not have unit length or full rank.
    ///
    /// # Errors
    /// If a value is not finite, or all are zero.
    pub fn new<'a, T: Real>(features: impl Into<View<'a, T>>) -> Result<Self, Error> {
        let features = features.into();
        check_size(features.nrows(), features.ncols())?;
        Self::from_rows(RowMatrix::from_view(features))
    }

    /// Independent directions, uniform on the unit sphere.
    ///
    /// # Errors
    /// If a size is zero or too large.
    pub fn random(neurons: usize, dimensions: usize, seed: u64) -> Result<Self, Error> {
        check_size(neurons, dimensions)?;
        Self::from_unit_rows(gaussian(neurons, dimensions, seed))
    }

    /// Gabor patches of `side` x `side` pixels and unit length, with random place, orientation,
    /// phase and wavelength: a model of V1's simple cells.
    ///
    /// # Errors
    /// If a size is zero or too large.
    pub fn gabor(neurons: usize, side: usize, seed: u64) -> Result<Self, Error> {
        check_size(neurons, side.saturating_mul(side))?;
        let (mut rng, mut features) =
            (ChaCha8Rng::seed_from_u64(seed), RowMatrix::zeros(neurons, side * side));
        for neuron in 0..neurons {
            let [across, down, turn, phase, octave] = [(); 5].map(|()| rng.random::<f64>());
            let (sin, cos) = (PI * turn).sin_cos();
            let wavelength = 2.0 * (side as f64 / 2.0).max(1.0).powf(octave);
            for (pixel, value) in features.row_mut(neuron).iter_mut().enumerate() {
                let x = (pixel % side) as f64 + 0.5 - across * side as f64;
                let y = (pixel / side) as f64 + 0.5 - down * side as f64;
                let envelope = (-(x * x + y * y) / (2.0 * (0.4 * wavelength).powi(2))).exp();
                *value = envelope * (TAU * ((x * cos + y * sin) / wavelength + phase)).cos();
            }
        }
        Self::from_unit_rows(features)
    }

    /// The number of neurons.
    pub fn neurons(&self) -> usize {
        self.features.nrows()
    }

    /// The length of a stimulus.
    pub fn dimensions(&self) -> usize {
        self.features.ncols()
    }

    /// The number of independent dimensions that the features span.
    pub fn rank(&self) -> usize {
        self.coding.nrows()
    }

    /// How many of those are so faint that they may be only rounding. The weights keep them like any
    /// other, at the cost of a synapse a neuron for each.
    pub fn faint_dimensions(&self) -> usize {
        self.faint_dimensions
    }

    /// The features, one a row.
    pub fn to_matrix(&self) -> DMatrix<f64> {
        self.features.to_matrix()
    }

    /// The stimulus that each row of `activity` represents.
    ///
    /// # Errors
    /// Unless each row has a finite value for each neuron.
    pub fn decode<'a>(&self, activity: impl Into<View<'a, f64>>) -> Result<DMatrix<f64>, Error> {
        let activity = activity.into();
        check_length("activities in a row", activity.ncols(), self.neurons())?;
        activity.largest_magnitude()?;
        Ok(dense::multiply(activity, self.features.view()).to_matrix())
    }

    /// The activity of least total size that represents `stimulus`; few neurons take part.
    ///
    /// # Errors
    /// If the stimulus has another length, is not finite, or lies outside the features' span.
    pub fn encode(&self, stimulus: &[f64]) -> Result<DVector<f64>, Error> {
        check_length("values in the stimulus", stimulus.len(), self.dimensions())?;
        let size = View::of_rows(stimulus, 1, stimulus.len(), 0)
            .largest_magnitude()?
            .max(f64::MIN_POSITIVE);
        let target = RowMatrix::from_fn(1, stimulus.len(), |_, column| stimulus[column] / size);
        let (atoms, unit) = self.in_unit_scale();
        match Problem::new(atoms, 0.0, false)
            .solve(Targets::Rows(&target), Progress::default())?
            .remove(0)
        {
            Outcome::Solved(weights) => {
                let mut activity = DVector::zeros(self.neurons());
                weights
                    .into_iter()
                    .for_each(|(neuron, weight)| activity[neuron] = weight * (size / unit));
                Ok(activity)
            }
            _ => Err(Error::OutsideSpan),
        }
    }

    /// The features divided by their root mean square length, and that length.
    pub(crate) fn in_unit_scale(&self) -> (RowMatrix, f64) {
        let mut atoms = RowMatrix::from_fn(self.neurons(), self.dimensions(), |row, column| {
            self.features[(row, column)] / self.largest
        });
        let length = (simd::dot(atoms.as_slice(), atoms.as_slice()) / self.neurons() as f64).sqrt();
        simd::scale(atoms.as_mut_slice(), length.recip());
        (atoms, self.largest * length)
    }

    fn from_unit_rows(mut features: RowMatrix) -> Result<Self, Error> {
        (0..features.nrows()).for_each(|row| normalize(features.row_mut(row)));
        Self::from_rows(features)
    }

    fn from_rows(features: RowMatrix) -> Result<Self, Error> {
        let largest = features.view().largest_magnitude()?;
        if largest == 0.0 {
            return Err(CoreError::Empty("features other than zero").into());
        }
        let mut remaining = Vec::new();
        for dimension in 0..features.ncols() {
            let column = features.view().columns(dimension..dimension + 1);
            // Each dimension counts in its own unit, unless it is only the others' rounding.
            let size = column.largest_magnitude()?;
            if size > 1e-15 * largest {
                let mut vector: Vec<f64> =
                    (0..features.nrows()).map(|row| column[(row, 0)] / size).collect();
                normalize(&mut vector);
                remaining.push(vector);
            }
        }
        let (coding, faint_dimensions) = span_of(remaining, features.nrows());
        Ok(Self { features, coding, largest, faint_dimensions })
    }
}

/// An orthonormal basis of some unit vectors, and how many of its rows are faint. Taking the
/// longest remainder first keeps rounding from growing into dimensions, as smooth features let it.
pub(crate) fn span_of(mut remaining: Vec<Vec<f64>>, len: usize) -> (RowMatrix, usize) {
    let (mut basis, mut rank, mut faint) = (RowMatrix::zeros(remaining.len().min(len), len), 0, 0);
    while rank < basis.nrows() {
        let lengths = remaining.iter().map(|vector| simd::dot(vector, vector).sqrt()).enumerate();
        let Some((longest, length)) =
            lengths.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|&(_, length)| length > INDEPENDENT)
        else {
            break;
        };
        let mut direction = remaining.swap_remove(longest);
        simd::remove_span(&mut direction, &basis.first_rows(rank));
        normalize(&mut direction);
        for vector in &mut remaining {
            let overlap = simd::dot(vector, &direction);
            simd::add_scaled(vector, -overlap, &direction);
        }
        basis.row_mut(rank).copy_from_slice(&direction);
        (rank, faint) = (rank + 1, faint + usize::from(length < FAINT));
    }
    (RowMatrix::from_view(basis.view().rows(0..rank)), faint)
}

fn check_size(neurons: usize, dimensions: usize) -> Result<(), Error> {
    Ok(check_memory(neurons, dimensions.saturating_mul(8), "use fewer neurons or dimensions")?)
}

pub(crate) fn gaussian(rows: usize, columns: usize, seed: u64) -> RowMatrix {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    RowMatrix::from_fn(rows, columns, |_, _| rng.sample(StandardNormal))
}

/// A vector of zeros stays as it is.
pub(crate) fn normalize(vector: &mut [f64]) {
    simd::scale(vector, simd::dot(vector, vector).max(f64::MIN_POSITIVE).sqrt().recip());
}
