//! The EM of Gillenwater, Kulesza, Fox and Taskar, whose hidden variable is the set of eigenvectors
//! that a draw uses. Eigenvalues have a closed form; eigenvectors turn along a geodesic.

use linalg_core::dense::{self, SymmetricEigen};
use linalg_core::{Convergence, RowMatrix};

use super::matrices::{add_scaled, compose, sandwich, spectrum};
use super::{dense_model, dense_start, iterate};
use crate::checkpoints::Trail;
use crate::minors::dense_minors;
use crate::{Baskets, Checkpoint, Error, Learn, Model};

/// Keeps K's eigenvalues below one, and so L's finite.
const LARGEST_MARGINAL: f64 = 1.0 - 1e-9;
const HALVINGS: usize = 40;

pub(crate) fn fit(
    settings: &Learn<'_>,
    baskets: &Baskets,
) -> Result<(Model, Convergence, Vec<Checkpoint>), Error> {
    let mut state = State::new(spectrum(&dense_start(settings, baskets)?)?, baskets);
    let (mut length, mut trail) = (1.0, Trail::new(settings));
    let kernel = |state: &State| compose(&state.eigen.vectors, state.eigen.values.iter().copied());
    let convergence = iterate(settings, |steps| {
        trail.offer(steps, || kernel(&state));
        let value = state.log_likelihood;
        if !value.is_finite() {
            return Ok(None);
        }
        state = state.with_expected_eigenvalues(baskets);
        state.turn(baskets, &mut length)?;
        Ok(Some(value))
    })?;
    let model = |kernel: &RowMatrix| dense_model(kernel, baskets);
    Ok((model(&kernel(&state))?, convergence, trail.models(model)?))
}

struct State {
    eigen: SymmetricEigen,
    log_likelihood: f64,
    /// The mean of the baskets' inverse minors.
    inverses: RowMatrix,
}

impl State {
    fn new(eigen: SymmetricEigen, baskets: &Baskets) -> Self {
        let kernel = compose(&eigen.vectors, eigen.values.iter().copied());
        let (log_det, inverses) = dense_minors(&kernel, baskets);
        let log_likelihood = log_det - eigen.values.iter().map(|value| value.ln_1p()).sum::<f64>();
        Self { eigen, log_likelihood, inverses }
    }

    /// Each eigenvalue of K becomes the chance that a basket used its eigenvector.
    fn with_expected_eigenvalues(&self, baskets: &Baskets) -> Self {
        let SymmetricEigen { values, vectors } = &self.eigen;
        let projected = sandwich(vectors, &self.inverses);
        let values = (values.iter().enumerate())
            .map(|(j, value)| (value * projected[(j, j)]).clamp(0.0, LARGEST_MARGINAL))
            .map(|marginal| marginal / (1.0 - marginal))
            .collect();
        Self::new(SymmetricEigen { values, vectors: vectors.clone() }, baskets)
    }

    /// The likelihood's gradient among the skew matrices A that turn the eigenvectors to exp(A) V.
    fn generator(&self) -> RowMatrix {
        let SymmetricEigen { values, vectors } = &self.eigen;
        let projected = sandwich(vectors, &self.inverses);
        RowMatrix::from_fn(values.len(), values.len(), |i, j| {
            projected[(i, j)] * (values[i] - values[j])
        })
    }

    /// Turns the eigenvectors, halving `length` until the likelihood rises.
    fn turn(&mut self, baskets: &Baskets, length: &mut f64) -> Result<(), Error> {
        let geodesic = Geodesic::new(self.generator())?;
        for trial in
            std::iter::successors(Some(2.0 * *length), |last| Some(last / 2.0)).take(HALVINGS)
        {
            let vectors = dense::multiply(geodesic.at(trial).view(), self.eigen.vectors.view());
            let next =
                Self::new(SymmetricEigen { values: self.eigen.values.clone(), vectors }, baskets);
            if next.log_likelihood > self.log_likelihood {
                (*self, *length) = (next, trial);
                break;
            }
        }
        Ok(())
    }
}

/// exp(tA) = cos(tΘ) + A sin(tΘ)/Θ for a skew A, where Θ² = AᵀA: one decomposition serves every t.
struct Geodesic {
    generator: RowMatrix,
    square: SymmetricEigen,
}

impl Geodesic {
    fn new(generator: RowMatrix) -> Result<Self, Error> {
        let square = spectrum(&dense::multiply(generator.view().transpose(), generator.view()))?;
        Ok(Self { generator, square })
    }

    fn at(&self, time: f64) -> RowMatrix {
        let speeds = || self.square.values.iter().map(|square| square.sqrt());
        let sinc = |speed: f64| if speed > 0.0 { (time * speed).sin() / speed } else { time };
        let odd = compose(&self.square.vectors, speeds().map(sinc));
        let mut rotation =
            compose(&self.square.vectors, speeds().map(|speed| (time * speed).cos()));
        add_scaled(&mut rotation, 1.0, &dense::multiply(self.generator.view(), odd.view()));
        rotation
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::methods::checks::{mixed_baskets, rng};
    use crate::methods::matrices::{gaussian, wishart};

    #[test]
    fn the_generator_matches_finite_differences_along_a_geodesic() {
        let baskets = mixed_baskets();
        let state = State::new(spectrum(&wishart(6, 3.0, &mut rng(0))).unwrap(), &baskets);
        let noise = gaussian(6, 6, 1.0, &mut rng(1));
        let skew = RowMatrix::from_fn(6, 6, |i, j| noise[(i, j)] - noise[(j, i)]);
        let slope = linalg_core::simd::dot(skew.as_slice(), state.generator().as_slice());
        let geodesic = Geodesic::new(skew).unwrap();
        let value = |time| {
            let vectors = dense::multiply(geodesic.at(time).view(), state.eigen.vectors.view());
            State::new(SymmetricEigen { values: state.eigen.values.clone(), vectors }, &baskets)
                .log_likelihood
        };
        assert!(((value(1e-6) - value(-1e-6)) / 2e-6 / slope - 1.0).abs() < 1e-6);
    }

    #[test]
    fn a_geodesic_is_a_plane_rotation_in_two_dimensions() {
        let rotation =
            Geodesic::new(RowMatrix::from_fn(2, 2, |i, j| i as f64 - j as f64)).unwrap().at(0.7);
        let (sin, cos) = 0.7_f64.sin_cos();
        for (found, expected) in rotation.as_slice().iter().zip([cos, -sin, sin, cos]) {
            assert!((found - expected).abs() < 1e-14);
        }
    }

    #[test]
    fn the_eigenvalue_step_never_falls() {
        let baskets = mixed_baskets();
        let mut state = State::new(spectrum(&wishart(6, 30.0, &mut rng(2))).unwrap(), &baskets);
        for _ in 0..10 {
            let next = state.with_expected_eigenvalues(&baskets);
            assert!(next.log_likelihood > state.log_likelihood);
            state = next;
        }
    }
}
