use linalg_core::checks::{check_index, check_length, check_some};
use linalg_core::{AnyView, Real, RowMatrix, View};
use nalgebra::DMatrix;

use crate::error::Error;
use crate::layer::{Whitening, apply};

/// Channels as linear mixtures of sources: x = mixing × sources + mean, in the channels' own units.
///
/// A fit's sources have variance 1 on the data that it fitted. They come in order of the variance
/// that they add to the channels, and each has a positive weight on its strongest channel.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Saved", into = "Saved")
)]
pub struct Unmixing {
    mean: Vec<f64>,
    unmixing: DMatrix<f64>,
    mixing: DMatrix<f64>,
}

impl Unmixing {
    /// A model from a known unmixing matrix, components x channels. Its pseudo-inverse mixes.
    ///
    /// # Errors
    /// If the shapes differ, a value is not finite, or the rows are not independent.
    pub fn new<'a>(unmixing: impl Into<View<'a, f64>>, mean: &[f64]) -> Result<Self, Error> {
        Self::inverting(unmixing.into(), mean)
    }

    fn inverting(unmixing: View<'_, f64>, mean: &[f64]) -> Result<Self, Error> {
        let size = unmixing.largest_magnitude()?;
        let unmixing = RowMatrix::<f64>::from_view(unmixing).to_matrix();
        check_some("components", unmixing.len())?;
        let (basis, triangle) = (unmixing.transpose() / size).qr().unpack();
        let is_regular = triangle.is_square() && triangle.diagonal().abs().min() > 1e-14;
        let solved =
            is_regular.then(|| triangle.solve_upper_triangular(&basis.transpose())).flatten();
        let mixing = solved.ok_or(Error::Singular("unmixing matrix"))?.transpose() / size;
        Self::checked(mean.to_vec(), unmixing, mixing)
    }

    /// From a transform of white samples. If `is_free`, the sources are scaled, ordered and signed.
    pub(crate) fn from_white(
        whitening: &Whitening,
        mut transform: DMatrix<f64>,
        is_free: bool,
    ) -> Result<Self, Error> {
        if is_free {
            transform.row_iter_mut().for_each(|mut row| _ = row.normalize_mut());
        }
        let inverse = transform.clone().try_inverse().ok_or(Error::Singular("unmixing matrix"))?;
        let mut model = Self::checked(
            whitening.mean.clone(),
            transform * &whitening.whitener,
            &whitening.colorer * inverse,
        )?;
        if is_free {
            let shares = model.variance_shares();
            let mut order: Vec<usize> = (0..shares.len()).collect();
            order.sort_by(|&first, &second| shares[second].total_cmp(&shares[first]));
            model = model.reordered(&order);
            model.fix_signs();
        }
        Ok(model)
    }

    fn checked(
        mean: Vec<f64>,
        unmixing: DMatrix<f64>,
        mixing: DMatrix<f64>,
    ) -> Result<Self, Error> {
        check_some("components", unmixing.len())?;
        check_length("means", mean.len(), unmixing.ncols())?;
        check_length("rows of the mixing matrix", mixing.nrows(), unmixing.ncols())?;
        check_length("columns of the mixing matrix", mixing.ncols(), unmixing.nrows())?;
        for values in [View::of_rows(&mean, 1, mean.len(), 0), (&unmixing).into(), (&mixing).into()]
        {
            values.largest_magnitude()?;
        }
        Ok(Self { mean, unmixing, mixing })
    }

    pub(crate) fn reordered(self, order: &[usize]) -> Self {
        Self {
            unmixing: self.unmixing.select_rows(order),
            mixing: self.mixing.select_columns(order),
            ..self
        }
    }

    fn fix_signs(&mut self) {
        for (mut pattern, mut filter) in
            self.mixing.column_iter_mut().zip(self.unmixing.row_iter_mut())
        {
            // A near tie goes to the first channel, so that rounding does not decide it.
            let least = 0.999 * pattern.amax();
            if pattern
                .iter()
                .find(|weight| weight.abs() >= least)
                .is_some_and(|&weight| weight < 0.0)
            {
                pattern.neg_mut();
                filter.neg_mut();
            }
        }
    }

    /// Components x channels: sources = unmixing × (x - mean).
    pub fn unmixing(&self) -> &DMatrix<f64> {
        &self.unmixing
    }

    /// Channels x components: a column is the pattern that its source leaves on the channels.
    pub fn mixing(&self) -> &DMatrix<f64> {
        &self.mixing
    }

    /// Each channel's mean.
    pub fn mean(&self) -> &[f64] {
        &self.mean
    }

    /// The number of sources.
    pub fn components(&self) -> usize {
        self.unmixing.nrows()
    }

    /// The variance that each source of variance 1 adds to the channels, as a share of all theirs.
    pub fn variance_shares(&self) -> Vec<f64> {
        let patterns = (&self.mixing / self.mixing.amax()).normalize();
        patterns.column_iter().map(|pattern| pattern.norm_squared()).collect()
    }

    /// The sources of each row.
    ///
    /// # Errors
    /// If the number of columns is wrong, or a value is not finite.
    pub fn transform<'a, T: Real>(
        &self,
        data: impl Into<View<'a, T>>,
    ) -> Result<RowMatrix<T>, Error> {
        apply(AnyView::of(data), &self.mean, &self.unmixing, &[])
    }

    /// The channels that each row of sources makes.
    ///
    /// # Errors
    /// As for [`transform`](Self::transform).
    pub fn inverse_transform<'a, T: Real>(
        &self,
        sources: impl Into<View<'a, T>>,
    ) -> Result<RowMatrix<T>, Error> {
        apply(AnyView::of(sources), &[], &self.mixing, &self.mean)
    }

    /// The channels without these components. All else stays, even what no component describes.
    ///
    /// # Errors
    /// As for [`transform`](Self::transform), or if there is no such component.
    pub fn remove<'a, T: Real>(
        &self,
        data: impl Into<View<'a, T>>,
        components: &[usize],
    ) -> Result<RowMatrix<T>, Error> {
        apply(AnyView::of(data), &self.mean, &self.without(components)?, &self.mean)
    }

    /// The map of centred channels that takes out these components.
    fn without(&self, components: &[usize]) -> Result<DMatrix<f64>, Error> {
        let (count, channels) = (self.components(), self.mean.len());
        components.iter().try_for_each(|&component| check_index("component", component, count))?;
        let removed: Vec<usize> = (0..count).filter(|index| components.contains(index)).collect();
        let projection = self.mixing.select_columns(&removed) * self.unmixing.select_rows(&removed);
        Ok(DMatrix::identity(channels, channels) - projection)
    }
}

#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
struct Saved {
    mean: Vec<f64>,
    unmixing: RowMatrix,
    mixing: RowMatrix,
}

#[cfg(feature = "serde")]
impl From<Unmixing> for Saved {
    fn from(model: Unmixing) -> Self {
        let [unmixing, mixing] = [&model.unmixing, &model.mixing]
            .map(|matrix| RowMatrix::from_view::<f64>(matrix.into()));
        Self { mean: model.mean, unmixing, mixing }
    }
}

#[cfg(feature = "serde")]
impl TryFrom<Saved> for Unmixing {
    type Error = Error;

    fn try_from(saved: Saved) -> Result<Self, Error> {
        Self::checked(saved.mean, saved.unmixing.to_matrix(), saved.mixing.to_matrix())
    }
}
