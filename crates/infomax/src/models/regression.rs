use linalg_core::checks::{check_length, check_some};
use linalg_core::{AnyView, Real, RowMatrix, View};
use nalgebra::DMatrix;
use rand::Rng;
use rand_distr::{Distribution, StudentT};

use super::tails;
use crate::error::Error;
use crate::layer::{apply, log_abs_det, map_rows};

/// Samples that are enough to tell how heavy a source's tails are.
const TAIL_SAMPLES: usize = 1 << 14;

/// A density of outputs given inputs: y = coefficients × x + intercept + mixing × s, where the
/// sources s are independent and follow Student's standard densities.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Saved", into = "Saved")
)]
pub struct Regression {
    /// A typical input and its prediction, so that inputs far from 0 cost no digits.
    center: Vec<f64>,
    pub(super) level: Vec<f64>,
    pub(super) coefficients: DMatrix<f64>,
    pub(super) mixing: DMatrix<f64>,
    pub(super) unmixing: DMatrix<f64>,
    pub(super) degrees: Vec<f64>,
}

impl Regression {
    /// Outputs x inputs.
    pub fn coefficients(&self) -> &DMatrix<f64> {
        &self.coefficients
    }

    /// The prediction where every input is 0.
    pub fn intercept(&self) -> Vec<f64> {
        let origin = RowMatrix::<f64>::zeros(1, self.center.len());
        let predicted: RowMatrix =
            map_rows(AnyView::of(&origin), &self.center, &self.coefficients, &self.level);
        predicted.as_slice().to_vec()
    }

    /// Outputs x sources: a column is the pattern and scale of one source of noise.
    pub fn noise_mixing(&self) -> &DMatrix<f64> {
        &self.mixing
    }

    /// Each source's ν: 1 is Cauchy, and a large one nearly Gaussian.
    pub fn degrees(&self) -> &[f64] {
        &self.degrees
    }

    /// The centre of the outputs' density, for each row of inputs.
    ///
    /// # Errors
    /// If the number of columns is wrong, or a value is not finite.
    pub fn predict<'a, T: Real>(
        &self,
        inputs: impl Into<View<'a, T>>,
    ) -> Result<RowMatrix<T>, Error> {
        apply(AnyView::of(inputs), &self.center, &self.coefficients, &self.level)
    }

    /// One draw of the outputs for each row of inputs.
    ///
    /// # Errors
    /// As for [`predict`](Self::predict).
    pub fn sample<'a, T: Real, R: Rng + ?Sized>(
        &self,
        inputs: impl Into<View<'a, T>>,
        rng: &mut R,
    ) -> Result<RowMatrix<T>, Error> {
        let mut outputs = self.predict(inputs)?;
        let laws: Vec<_> =
            self.degrees.iter().flat_map(|&degrees| StudentT::new(degrees)).collect();
        let sources =
            RowMatrix::<f64>::from_fn(outputs.nrows(), laws.len(), |_, j| laws[j].sample(rng));
        let noise: RowMatrix<T> = map_rows(AnyView::of(&sources), &[], &self.mixing, &[]);
        outputs.as_mut_slice().iter_mut().zip(noise.as_slice()).for_each(|(y, &noise)| *y += noise);
        outputs.view().largest_magnitude().map_err(|_| Error::Overflow("result"))?;
        Ok(outputs)
    }

    /// log q(y | x) for each row, normalised, in nats and the outputs' own units.
    ///
    /// # Errors
    /// If a shape is wrong, or a value is not finite.
    pub fn log_density<'a, 'b, T: Real, U: Real>(
        &self,
        inputs: impl Into<View<'a, T>>,
        outputs: impl Into<View<'b, U>>,
    ) -> Result<Vec<f64>, Error> {
        self.score(AnyView::of(inputs), AnyView::of(outputs))
    }

    fn score(&self, inputs: AnyView<'_>, outputs: AnyView<'_>) -> Result<Vec<f64>, Error> {
        check_length("columns", inputs.ncols(), self.center.len())?;
        check_length("columns of outputs", outputs.ncols(), self.level.len())?;
        check_length("rows of outputs", outputs.nrows(), inputs.nrows())?;
        inputs.largest_magnitude()?;
        outputs.largest_magnitude()?;
        let peaks: f64 = self.degrees.iter().map(|&degrees| tails::log_peak(degrees)).sum();
        let peak = peaks + log_abs_det(&self.unmixing);
        let score = |sources: &[f64]| {
            let energies =
                sources.iter().zip(&self.degrees).map(|(&u, &degrees)| tails::energy(u, degrees));
            Some(peak - energies.sum::<f64>()).filter(|value| value.is_finite())
        };
        let sources = self.sources(inputs, outputs);
        let scores = sources.as_slice().chunks_exact(self.level.len()).map(score);
        scores.collect::<Option<_>>().ok_or(Error::Overflow("result"))
    }

    /// The model that predicts 0, with standard noise.
    pub(super) fn blank(center: Vec<f64>, degrees: Vec<f64>) -> Self {
        let width = degrees.len();
        let (level, coefficients) = (vec![0.0; width], DMatrix::zeros(width, center.len()));
        let mixing = DMatrix::identity(width, width);
        Self { center, level, coefficients, unmixing: mixing.clone(), mixing, degrees }
    }

    pub(super) fn residuals(&self, inputs: AnyView<'_>, outputs: AnyView<'_>) -> RowMatrix {
        let predicted: RowMatrix = map_rows(inputs, &self.center, &self.coefficients, &self.level);
        let residual = |i: usize, j: usize| outputs.get(i, j) - predicted[(i, j)];
        RowMatrix::from_fn(outputs.nrows(), outputs.ncols(), residual)
    }

    pub(super) fn sources(&self, inputs: AnyView<'_>, outputs: AnyView<'_>) -> RowMatrix {
        map_rows(AnyView::of(&self.residuals(inputs, outputs)), &[], &self.unmixing, &[])
    }

    /// Takes `transform` × s as the new sources.
    pub(super) fn unmix_further(&mut self, transform: &DMatrix<f64>) -> Result<(), Error> {
        self.mixing *= transform.clone().lu().try_inverse().ok_or(Error::Singular("noise"))?;
        self.unmixing = transform * &self.unmixing;
        Ok(())
    }

    /// Gives each source its likeliest ν. Returns whether any changed.
    pub(super) fn revise_tails(&mut self, sources: &RowMatrix, least: f64) -> bool {
        let before = self.degrees.clone();
        let rows = (0..sources.nrows()).step_by(sources.nrows().div_ceil(TAIL_SAMPLES) | 1);
        for (source, &current) in before.iter().enumerate() {
            let values: Vec<f64> = rows.clone().map(|row| sources[(row, source)]).collect();
            if let Some((degrees, scale)) = tails::better(&values, current, least) {
                self.degrees[source] = degrees;
                self.mixing.column_mut(source).scale_mut(scale);
                self.unmixing.row_mut(source).unscale_mut(scale);
            }
        }
        before != self.degrees
    }

    pub(super) fn checked(self) -> Result<Self, Error> {
        let width = self.level.len();
        check_some("coefficients", self.coefficients.len())?;
        check_length("inputs", self.coefficients.ncols(), self.center.len())?;
        let squares = [
            self.mixing.shape(),
            self.unmixing.shape(),
            (self.coefficients.nrows(), self.degrees.len()),
        ];
        let mut sides = squares.into_iter().flat_map(<[usize; 2]>::from);
        sides.try_for_each(|side| check_length("outputs", side, width))?;
        self.degrees.iter().copied().try_for_each(tails::check_degrees)?;
        let matrices = [&self.coefficients, &self.mixing, &self.unmixing];
        let mut values = matrices.iter().copied().flatten().chain(&self.center).chain(&self.level);
        let is_finite = values.all(|value| value.is_finite());
        if is_finite { Ok(self) } else { Err(Error::Overflow("regression")) }
    }
}

#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
struct Saved {
    center: Vec<f64>,
    level: Vec<f64>,
    coefficients: RowMatrix,
    mixing: RowMatrix,
    unmixing: RowMatrix,
    degrees: Vec<f64>,
}

#[cfg(feature = "serde")]
impl From<Regression> for Saved {
    fn from(model: Regression) -> Self {
        let [coefficients, mixing, unmixing] =
            [&model.coefficients, &model.mixing, &model.unmixing]
                .map(|matrix| RowMatrix::from_view::<f64>(matrix.into()));
        let Regression { center, level, degrees, .. } = model;
        Self { center, level, coefficients, mixing, unmixing, degrees }
    }
}

#[cfg(feature = "serde")]
impl TryFrom<Saved> for Regression {
    type Error = Error;

    fn try_from(saved: Saved) -> Result<Self, Error> {
        let [coefficients, mixing, unmixing] =
            [&saved.coefficients, &saved.mixing, &saved.unmixing].map(RowMatrix::to_matrix);
        let Saved { center, level, degrees, .. } = saved;
        Self { center, level, coefficients, mixing, unmixing, degrees }.checked()
    }
}
