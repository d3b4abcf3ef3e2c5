//! A connected network, and what can be said of it without running it.

mod krylov;
#[cfg(feature = "serde")]
mod saved;
mod sparse;
mod weights;

pub(crate) use krylov::{Krylov, rightmost_modes};
use linalg_core::checks::{check_length, check_memory};
use linalg_core::dense::{self, GeneralEigen};
use linalg_core::{Convergence, Progress, Real, RowMatrix, View, simd};
use nalgebra::{Complex, DMatrix};
pub(crate) use sparse::Sparse;
pub(crate) use weights::Weights;

use crate::dictionary::gaussian;
use crate::{Census, Dictionary, Error};

/// Neurons with features, and the weights L between them. Entry (i, j) goes from neuron j to
/// neuron i, and activity follows a′ = (L - I)a, with time in units of the time constant.
#[derive(Debug, Clone)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(into = "saved::Saved", try_from = "saved::Saved")
)]
pub struct Network {
    pub(crate) dictionary: Dictionary,
    pub(crate) weights: Weights,
    /// The α that was asked for, from which drift is measured.
    pub(crate) intended_fade: f64,
    pub(crate) convergence: Option<Convergence>,
}

/// Fast inhibitory units. The inhibition is `outputs * inputs`, and neither has a negative entry.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Interneurons {
    /// A row for each interneuron: how much each neuron drives it.
    pub inputs: DMatrix<f64>,
    /// A column for each interneuron: how much it inhibits each neuron.
    pub outputs: DMatrix<f64>,
}

/// Whether activity stays bounded.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Stability {
    /// The largest real part of an eigenvalue of L, to about five digits. If the network holds its
    /// stimulus exactly, or lets it fade exactly, the eigenvalues that do so are left out.
    pub rightmost: f64,
    /// Whether no mode grows: that is at most 1. At 1, which twin or opposite features cause, some
    /// activity that carries no stimulus never dies away.
    pub is_stable: bool,
}

impl Network {
    /// A network with known weights, which need not obey any rule.
    ///
    /// # Errors
    /// Unless the weights are finite, with a row and a column for each neuron.
    pub fn new<'a, T: Real>(
        dictionary: Dictionary,
        weights: impl Into<View<'a, T>>,
    ) -> Result<Self, Error> {
        let weights = weights.into();
        check_length("rows of weights", weights.order()?, dictionary.neurons())?;
        weights.largest_magnitude()?;
        Ok(Self {
            dictionary,
            weights: Weights::new(Sparse::from_rows(weights.transpose())),
            intended_fade: 1.0,
            convergence: None,
        })
    }

    /// The neurons' features.
    pub fn dictionary(&self) -> &Dictionary {
        &self.dictionary
    }

    /// The direct synapses, as (receiver, sender, weight). Under Dale's law they are the excitation.
    pub fn synapses(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let outgoing = &self.weights.outgoing;
        (0..outgoing.len()).flat_map(|sender| {
            outgoing.line(sender).map(move |(receiver, weight)| (receiver, sender, weight))
        })
    }

    /// The inhibition of [`Rule::Dale`](crate::Rule::Dale), as a few units.
    pub fn interneurons(&self) -> Option<Interneurons> {
        let Weights { inputs, outputs, has_interneurons, .. } = &self.weights;
        has_interneurons.then(|| Interneurons {
            inputs: inputs.to_matrix(),
            outputs: outputs.to_matrix().transpose(),
        })
    }

    /// How the convex program ended, if the weights come from it.
    pub fn convergence(&self) -> Option<Convergence> {
        self.convergence
    }

    /// L: the direct synapses, less any inhibition.
    ///
    /// # Errors
    /// If it would not fit in memory.
    pub fn to_matrix(&self) -> Result<DMatrix<f64>, Error> {
        let Weights { inputs, outputs, .. } = &self.weights;
        let neurons = self.weights.len();
        check_memory(neurons, neurons, "use the synapses")?;
        let mut matrix = DMatrix::zeros(neurons, neurons);
        self.synapses().for_each(|(receiver, sender, weight)| matrix[(receiver, sender)] = weight);
        dense::multiply_add(
            matrix.as_mut_slice(),
            neurons,
            -1.0,
            inputs.view().transpose(),
            outputs.view(),
        );
        Ok(matrix)
    }

    /// All of L's eigenvalues, the rightmost first, in O(K³).
    ///
    /// # Errors
    /// If the work would not fit in memory, or does not converge.
    pub fn eigenvalues(&self) -> Result<Vec<Complex<f64>>, Error> {
        check_memory(self.weights.len(), 4 * self.weights.len(), "ask only for the stability")?;
        let mut values = GeneralEigen::new((&self.to_matrix()?).into(), false)?.values;
        values.sort_by(|a, b| b.re.total_cmp(&a.re).then(b.im.total_cmp(&a.im)));
        Ok(values)
    }

    /// Finds the rightmost eigenvalue from sparse products, far sooner than [`Self::eigenvalues`].
    ///
    /// # Errors
    /// If the search does not converge.
    pub fn stability(&self) -> Result<Stability, Error> {
        self.stability_with_progress(Progress::default())
    }

    /// [`stability`](Self::stability), watched by `progress`.
    ///
    /// # Errors
    /// Also if cancelled.
    pub fn stability_with_progress<'p>(
        &self,
        progress: impl Into<Progress<'p>>,
    ) -> Result<Stability, Error> {
        let is_exact = self.fade().is_some_and(|alpha| alpha <= 1.0 + 1e-9);
        let known =
            self.dictionary.coding.first_rows(if is_exact { self.dictionary.rank() } else { 0 });
        let (rightmost, _) =
            rightmost_modes(&self.weights, &known, f64::INFINITY, progress.into())?;
        Ok(Stability { rightmost, is_stable: rightmost <= 1.0 + 1e-6 })
    }

    /// The α for which DL = αD, if there is one: 1 for a network that holds its stimulus.
    pub fn fade(&self) -> Option<f64> {
        let (probe, mut image) =
            (gaussian(2, self.weights.len(), 1), RowMatrix::zeros(2, self.weights.len()));
        (0..2).for_each(|row| self.weights.apply::<1>(probe.row(row), image.row_mut(row)));
        let [before, mut after] = [&probe, &image]
            .map(|rows| dense::multiply(rows.view(), self.dictionary.coding.view().transpose()));
        let square = simd::dot(before.as_slice(), before.as_slice());
        let alpha = simd::dot(before.as_slice(), after.as_slice()) / square;
        simd::add_scaled(after.as_mut_slice(), -alpha, before.as_slice());
        let size = square.max(simd::dot(image.as_slice(), image.as_slice()));
        (simd::dot(after.as_slice(), after.as_slice()) <= 1e-20 * size).then_some(alpha)
    }

    /// The motifs of the direct synapses.
    pub fn census(&self) -> Census {
        Census::count(&self.weights.outgoing)
    }
}
