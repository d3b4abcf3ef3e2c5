//! The samples of a regression, and the least-squares fit from which it starts.

use crate::{CoreError, Error};
use linalg_core::{AnyView, RowMatrix, dense};
use nalgebra::DMatrix;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::Regression;
use crate::layer::Whitening;

/// Noise added to each output, as a share of its typical size. It bounds the likelihood of an exact
/// fit, and is too small to change any other.
const DITHER: f64 = 1e-13;
/// A sample further out than this pulls no harder, so it is drawn in to fit an `f32`.
const FARTHEST: f64 = 1e12;

pub(super) struct Data<'a> {
    inputs: AnyView<'a>,
    /// With the dither.
    outputs: RowMatrix,
    center: Vec<f64>,
    whitener: DMatrix<f64>,
    /// The white inputs and a constant, whose columns are orthogonal.
    pub(super) design: RowMatrix<f32>,
}

impl<'a> Data<'a> {
    pub(super) fn new(inputs: AnyView<'a>, outputs: AnyView<'_>) -> Result<Self, Error> {
        let (count, columns) = (inputs.nrows(), inputs.ncols());
        let (center, whitener, white) = match Whitening::of(inputs, None, None) {
            Ok((whitening, white)) => (whitening.mean, whitening.whitener, white),
            // No input changes, which leaves the intercept.
            Err(Error::Core(CoreError::Empty(_))) => {
                (vec![0.0; columns], DMatrix::zeros(0, columns), RowMatrix::zeros(count, 0))
            }
            Err(error) => return Err(error),
        };
        let rank = white.ncols();
        let design =
            RowMatrix::from_fn(count, rank + 1, |i, j| if j < rank { white[(i, j)] } else { 1.0 });
        let (mut outputs, mut rng) = (outputs.to_rows(), ChaCha8Rng::seed_from_u64(0));
        for column in 0..outputs.ncols() {
            let sizes = (0..count).map(|row| outputs[(row, column)].abs());
            let mut sizes: Vec<f64> = sizes.filter(|&size| size > 0.0).collect();
            let middle = sizes.len() / 2;
            let typical = if sizes.is_empty() {
                1.0
            } else {
                *sizes.select_nth_unstable_by(middle, f64::total_cmp).1
            };
            for row in 0..count {
                outputs[(row, column)] += DITHER * typical * rng.random_range(-1.0..1.0);
            }
        }
        Ok(Self { inputs, outputs, center, whitener, design })
    }

    /// The start: least squares, with white residuals.
    pub(super) fn least_squares(&self, degrees: f64) -> Result<Regression, Error> {
        let (count, width) = (self.outputs.nrows(), self.outputs.ncols());
        let mut model = Regression::blank(self.center.clone(), vec![degrees; width]);
        let design = RowMatrix::<f64>::from_view(self.design.view());
        // The design is orthogonal to the digits of an `f32`, and each pass gains as many.
        for _ in 0..3 {
            let residuals = model.residuals(self.inputs, AnyView::of(&self.outputs));
            let sums = dense::multiply(residuals.view().transpose(), design.view());
            self.add(&mut model, &(sums.to_matrix() / count as f64));
        }
        let mut residuals = model.residuals(self.inputs, AnyView::of(&self.outputs)).to_matrix();
        let sizes = residuals.compress_rows_tr(|column| column.amax());
        residuals.column_iter_mut().zip(&sizes).for_each(|(mut column, &size)| column /= size);
        let mut root = residuals.qr().r().transpose() / (count as f64).sqrt();
        // An outlier in several outputs at once can drown all else in rounding.
        root.set_diagonal(&root.diagonal().map(|side| side.abs().max(1e-16).copysign(side)));
        let inverse = root.solve_lower_triangular(&DMatrix::from_diagonal(&sizes.map(f64::recip)));
        model.unmixing = inverse.ok_or(Error::Singular("noise"))?;
        model.mixing = DMatrix::from_diagonal(&sizes) * root;
        model.checked()
    }

    /// Adds to the model a linear function of the design.
    pub(super) fn add(&self, model: &mut Regression, weights: &DMatrix<f64>) {
        let rank = self.whitener.nrows();
        model.coefficients += weights.columns(0, rank) * &self.whitener;
        model.level.iter_mut().zip(&weights.column(rank)).for_each(|(level, more)| *level += more);
    }

    /// The design, and beside it the model's sources of noise.
    pub(super) fn samples(&self, model: &Regression) -> RowMatrix<f32> {
        let (sources, frozen) =
            (model.sources(self.inputs, AnyView::of(&self.outputs)), self.design.ncols());
        let mut samples = RowMatrix::zeros(sources.nrows(), frozen + sources.ncols());
        for row in 0..sources.nrows() {
            let (design, noise) = samples.row_mut(row).split_at_mut(frozen);
            design.copy_from_slice(self.design.row(row));
            let shrink =
                sources.row(row).iter().fold(1.0, |most, u| (u.abs() / FARTHEST).max(most));
            noise.iter_mut().zip(sources.row(row)).for_each(|(out, u)| *out = (u / shrink) as f32);
        }
        samples
    }
}
