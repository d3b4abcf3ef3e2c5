//! ICA of tensors, with one unmixing matrix for each mode.

use linalg_core::checks::{check_positive, check_some};
use linalg_core::{AnyView, Convergence, Progress, Real, RowMatrix, Stop, View, simd};

use super::tensors::Tensors;
use crate::error::Error;
use crate::metrics::amari_distance;
use crate::{Ica, Unmixing};

/// The first sweep sees the other modes still mixed, so the second starts afresh as well.
const COLD_SWEEPS: usize = 2;

/// The settings for unmixing tensors X = S ×₁ A₁ ×₂ A₂ …, whose cores S have independent entries.
///
/// With the other modes unmixed, one mode's fibres are ordinary mixtures. So the fit runs [`Ica`] on
/// each mode in turn, and each finds its own rank, order and signs.
#[derive(Debug, Clone, Copy)]
pub struct Multiway<'a> {
    shape: &'a [usize],
    tolerance: f64,
    max_iterations: usize,
    progress: Progress<'a>,
}

/// A model of tensors, and how its fit went.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct MultiwayFit {
    /// The model.
    pub model: ModeUnmixing,
    /// Why the sweeps stopped. The residual is the largest Amari distance that a mode last moved.
    pub convergence: Convergence,
}

impl<'a> Multiway<'a> {
    /// For tensors of this shape.
    pub fn new(shape: &'a [usize]) -> Self {
        Self { shape, tolerance: 1e-5, max_iterations: 100, progress: Progress::default() }
    }

    /// Stops when a sweep moves no mode by this Amari distance. The default is 10⁻⁵.
    #[must_use]
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// The most sweeps over the modes, by default 100. There is always one.
    #[must_use]
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    /// Watches the fit, and may cancel it.
    #[must_use]
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Unmixes `data`. Each row is one tensor, such as a trial, with its last index running fastest.
    ///
    /// # Errors
    /// If the rows do not fit the shape, or as for [`Ica::fit`] on any mode's fibres.
    pub fn fit<'v, T: Real>(&self, data: impl Into<View<'v, T>>) -> Result<MultiwayFit, Error> {
        self.fit_input(AnyView::of(data))
    }

    fn fit_input(&self, data: AnyView<'_>) -> Result<MultiwayFit, Error> {
        check_positive("tolerance", self.tolerance)?;
        check_some("modes", self.shape.len())?;
        let mut centered = Tensors::new(data, self.shape.to_vec())?;
        check_some("values", centered.values.len())?;
        let mut mean = vec![0.0; data.ncols()];
        for tensor in centered.values.chunks_exact(data.ncols()) {
            simd::add_scaled(&mut mean, (data.nrows() as f64).recip(), tensor);
        }
        centered.shift(-1.0, &mean);
        let ica = Ica::new().tolerance(self.tolerance).progress(self.progress);
        let mut modes: Vec<Unmixing> = Vec::new();
        let mut iterations = 0;
        let convergence = loop {
            let mut residual = if iterations < COLD_SWEEPS { 1.0 } else { 0.0f64 };
            for mode in 0..self.shape.len() {
                let others = modes.iter().enumerate().filter(|&(other, _)| other != mode);
                let tensors = others.fold(centered.clone(), |all, (other, model)| {
                    all.times(other, model.unmixing())
                });
                let (values, size) = (tensors.fibres(mode), self.shape[mode]);
                let fibres = View::of_rows(&values, values.len() / size, size, size);
                let last = modes.get(mode).filter(|_| iterations >= COLD_SWEEPS);
                let model = last.map_or(ica, |last| ica.start(last.unmixing())).fit(fibres)?.model;
                if let Some(last) = last {
                    residual = residual.max(amari_distance(model.unmixing(), last.mixing())?);
                }
                if iterations == 0 { modes.push(model) } else { modes[mode] = model }
            }
            iterations += 1;
            if residual < self.tolerance {
                break Convergence { stop: Stop::Converged, iterations, residual };
            } else if iterations >= self.max_iterations {
                break Convergence { stop: Stop::IterationLimit, iterations, residual };
            }
        };
        Ok(MultiwayFit { model: ModeUnmixing { mean, modes }, convergence })
    }
}

/// Tensors as a mean plus a core that is mixed along each mode.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Saved")
)]
pub struct ModeUnmixing {
    mean: Vec<f64>,
    modes: Vec<Unmixing>,
}

impl ModeUnmixing {
    /// The matrices of each mode. Only the product of their scales is determined.
    pub fn modes(&self) -> &[Unmixing] {
        &self.modes
    }

    /// The mean tensor.
    pub fn mean(&self) -> &[f64] {
        &self.mean
    }

    /// The core of each row, laid out as the tensors are. Its shape is the modes' components.
    ///
    /// # Errors
    /// If the number of columns is wrong, or a value is not finite.
    pub fn transform<'a, T: Real>(
        &self,
        data: impl Into<View<'a, T>>,
    ) -> Result<RowMatrix<T>, Error> {
        let shape = self.modes.iter().map(|mode| mode.mean().len()).collect();
        let mut tensors = Tensors::new(AnyView::of(data), shape)?;
        tensors.shift(-1.0, &self.mean);
        let modes = self.modes.iter().enumerate();
        modes.fold(tensors, |all, (mode, model)| all.times(mode, model.unmixing())).into_rows()
    }

    /// The tensor that each row of cores makes.
    ///
    /// # Errors
    /// As for [`transform`](Self::transform).
    pub fn inverse_transform<'a, T: Real>(
        &self,
        cores: impl Into<View<'a, T>>,
    ) -> Result<RowMatrix<T>, Error> {
        let cores = Tensors::new(
            AnyView::of(cores),
            self.modes.iter().map(Unmixing::components).collect(),
        )?;
        let modes = self.modes.iter().enumerate();
        let mut tensors = modes.fold(cores, |all, (mode, model)| all.times(mode, model.mixing()));
        tensors.shift(1.0, &self.mean);
        tensors.into_rows()
    }
}

#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
struct Saved {
    mean: Vec<f64>,
    modes: Vec<Unmixing>,
}

#[cfg(feature = "serde")]
impl TryFrom<Saved> for ModeUnmixing {
    type Error = Error;

    fn try_from(Saved { mean, modes }: Saved) -> Result<Self, Error> {
        check_some("modes", modes.len())?;
        let shape = modes.iter().map(|mode| mode.mean().len()).collect();
        Tensors::new(AnyView::of(View::of_rows(&mean, 1, mean.len(), mean.len())), shape)?;
        Ok(Self { mean, modes })
    }
}
