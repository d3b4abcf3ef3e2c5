//! Dictionaries learned by sparse coding, as Olshausen and Field learned V1's from photographs.

use linalg_core::checks::{check_at_least_one, check_memory, check_positive, check_setting};
use linalg_core::dense::{self, SymmetricEigen};
use linalg_core::{Progress, Real, RowMatrix, View, simd};
use nalgebra::DMatrix;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::{Dictionary, check_size, gaussian, normalize};
use crate::Error;
use crate::homotopy::{Outcome, Problem, Targets};

/// Settings for learning unit features of which each sample needs only a few.
///
/// Each of a fixed number of rounds codes every sample by the Lasso, and then refits each feature.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct SparseCoding<'a> {
    neurons: usize,
    penalty: f64,
    rounds: usize,
    seed: u64,
    progress: Progress<'a>,
}

impl<'a> SparseCoding<'a> {
    /// Settings to learn a feature for each of `neurons`.
    pub fn new(neurons: usize) -> Self {
        Self { neurons, penalty: 0.2, rounds: 30, seed: 0, progress: Progress::default() }
    }

    /// The Lasso's penalty, relative to the samples' root mean square length; 0.2 by default.
    pub fn penalty(self, penalty: f64) -> Self {
        Self { penalty, ..self }
    }

    /// The number of rounds; 30 by default.
    pub fn rounds(self, rounds: usize) -> Self {
        Self { rounds, ..self }
    }

    /// The seed of the random start; 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// A callback that watches the work, and can cancel it.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Learns from `samples`, one a row.
    ///
    /// # Errors
    /// If the penalty is not positive, the samples are not finite or are all zero, there are no
    /// neurons or too many, or it is cancelled.
    pub fn fit<'s, T: Real>(&self, samples: impl Into<View<'s, T>>) -> Result<Dictionary, Error> {
        self.learn(&Dictionary::new(samples)?)
    }

    fn learn(&self, samples: &Dictionary) -> Result<Dictionary, Error> {
        check_positive("penalty", self.penalty)?;
        check_at_least_one("number of neurons", self.neurons)?;
        let (samples, _) = samples.in_unit_scale();
        check_size(self.neurons, self.neurons.max(samples.ncols()))?;
        // Mixtures of the samples start in their span, and stay there.
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let mut features = RowMatrix::zeros(self.neurons, samples.ncols());
        let mixing = gaussian(self.neurons, 8, self.seed);
        for neuron in 0..self.neurons {
            let rows = [(); 8].map(|()| samples.row(rng.random_range(..samples.nrows())));
            simd::add_combination(features.row_mut(neuron), mixing.row(neuron), &rows);
            normalize(features.row_mut(neuron));
        }
        for round in 0..self.rounds {
            self.progress.report("learning features", round, self.rounds)?;
            let codes = Problem::new(features.clone(), self.penalty, false)
                .solve(Targets::Rows(&samples), Progress::default())?;
            refit(&mut features, &samples, &codes);
        }
        Dictionary::from_rows(features)
    }
}

/// Gives each feature in turn the unit direction that best explains what the others leave.
fn refit(features: &mut RowMatrix, samples: &RowMatrix, codes: &[Outcome]) {
    let neurons = features.nrows();
    let (mut together, mut explained) =
        (RowMatrix::zeros(neurons, neurons), RowMatrix::zeros(neurons, features.ncols()));
    for (sample, code) in codes.iter().enumerate() {
        let Outcome::Solved(code) = code else { continue };
        for &(neuron, activity) in code {
            simd::add_scaled(explained.row_mut(neuron), activity, samples.row(sample));
            code.iter()
                .filter(|&&(other, _)| other != neuron)
                .for_each(|&(other, weight)| together[(neuron, other)] -= activity * weight);
        }
    }
    for neuron in 0..neurons {
        let direction = explained.row_mut(neuron);
        simd::add_combination(direction, together.row(neuron), &features.first_rows(neurons));
        if direction.iter().any(|&value| value != 0.0) {
            normalize(direction);
            features.row_mut(neuron).copy_from_slice(direction);
        }
    }
}

/// `count` random patches of `side` x `side` pixels from some images, one a row, ready for
/// [`SparseCoding`]: each loses its mean brightness, and all are whitened (ZCA).
///
/// # Errors
/// If there is no image, one is smaller than a patch or not finite, or the patches would not fit
/// in memory.
pub fn whitened_patches(
    images: &[DMatrix<f64>],
    side: usize,
    count: usize,
    seed: u64,
) -> Result<DMatrix<f64>, Error> {
    let shortest = images.iter().map(|image| image.nrows().min(image.ncols())).min().unwrap_or(0);
    check_setting(
        "side of a patch",
        side as f64,
        "from 1 to the shortest side of an image",
        (1..=shortest).contains(&side),
    )?;
    let pixels = side * side;
    check_memory(count.max(pixels), 4 * pixels, "use fewer or smaller patches")?;
    let largest = images.iter().try_fold(f64::MIN_POSITIVE, |largest, image| {
        View::from(image).largest_magnitude().map(|own| own.max(largest))
    })?;

    let (mut rng, mut patches) = (ChaCha8Rng::seed_from_u64(seed), RowMatrix::zeros(count, pixels));
    for (index, image) in (0..count).zip(images.iter().cycle()) {
        let corner =
            (rng.random_range(..=image.nrows() - side), rng.random_range(..=image.ncols() - side));
        let patch = image.view(corner, (side, side)).transpose() / largest;
        patches.row_mut(index).copy_from_slice(patch.add_scalar(-patch.mean()).as_slice());
    }
    let SymmetricEigen { values, mut vectors } =
        SymmetricEigen::new(dense::multiply(patches.view().transpose(), patches.view()).view())?;
    for (index, &value) in values.iter().enumerate() {
        simd::scale(
            vectors.row_mut(index),
            if value > 1e-10 * values[0].max(1e-10) {
                (count as f64 / value).powf(0.25)
            } else {
                0.0
            },
        );
    }
    let whitening = dense::multiply(vectors.view().transpose(), vectors.view());
    Ok(dense::multiply(patches.view(), whitening.view()).to_matrix())
}
