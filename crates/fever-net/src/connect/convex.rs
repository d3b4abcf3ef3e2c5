//! min ½‖D - D(E - N)‖² + λ₁ΣE + λ₂‖N‖* over E ≥ 0 with a zero diagonal, and N ≥ 0, by ADMM.
//!
//! Each constraint or penalty has its own copy of E or N, whose update is a clip or a shrinkage.

use linalg_core::checks::{check_positive, check_setting};
use linalg_core::dense::{self, SymmetricEigen};
use linalg_core::{Convergence, Progress, RowMatrix, Stop, View};
use nalgebra::DMatrix;

use crate::network::{Sparse, Weights};
use crate::{Dictionary, Error};

const MOST_NEURONS: usize = 1024;
const MAX_ITERATIONS: usize = 3000;
/// For the copies' disagreement, and their change in a step, relative to their size.
const TOLERANCE: f64 = 1e-4;

pub(super) fn solve(
    dictionary: &Dictionary,
    excitation_cost: f64,
    inhibition_cost: f64,
    progress: Progress<'_>,
) -> Result<(Weights, Convergence), Error> {
    let neurons = dictionary.neurons();
    check_positive("cost of excitation", excitation_cost)?;
    check_positive("cost of inhibition", inhibition_cost)?;
    check_setting(
        "number of neurons",
        neurons as f64,
        "at most 1024 for the convex program",
        neurons <= MOST_NEURONS,
    )?;
    let stiffness = 30.0 * excitation_cost;
    let features = dictionary.in_unit_scale().0.to_matrix();
    // The misfit's own step closes this share of the gap between E - N and the identity.
    let closing = spectral_map(&product(&features, &features.transpose()), |value| {
        value / (value + stiffness * 2.0 / 3.0)
    })?;

    let mut copies = [(); 3].map(|()| DMatrix::<f64>::zeros(neurons, neurons));
    let mut duals = copies.clone();
    let mut convergence =
        Convergence { stop: Stop::IterationLimit, iterations: 0, residual: f64::INFINITY };
    while convergence.iterations < MAX_ITERATIONS && convergence.stop != Stop::Converged {
        progress.report("connecting", convergence.iterations, MAX_ITERATIONS)?;
        let excitation = &copies[0] - &duals[0];
        let inhibition = (&copies[1] - &duals[1] + &copies[2] - &duals[2]) / 2.0;
        let correction = (&closing - product(&closing, &(&excitation - &inhibition))) / 3.0;
        let (excitation, inhibition) = (excitation + 2.0 * &correction, inhibition - correction);

        let proposals = [&duals[0] + excitation, &duals[1] + &inhibition, &duals[2] + inhibition];
        let clip = |i: usize, j: usize, weight: f64| {
            if i == j { 0.0 } else { (weight - excitation_cost / stiffness).max(0.0) }
        };
        let shrink = |square: f64| 1.0 - (inhibition_cost / stiffness / square.sqrt()).min(1.0);
        let shrinking = spectral_map(&product(&proposals[1].transpose(), &proposals[1]), shrink)?;
        let next = [
            proposals[0].map_with_location(clip),
            product(&proposals[1], &shrinking),
            proposals[2].map(|weight| weight.max(0.0)),
        ];

        let mut moved = 0.0;
        for (((copy, dual), proposal), next) in
            copies.iter_mut().zip(&mut duals).zip(proposals).zip(next)
        {
            let next_dual = proposal - &next;
            moved += (&next - &*copy).norm_squared() + (&next_dual - &*dual).norm_squared();
            (*copy, *dual) = (next, next_dual);
        }
        let residual = (moved
            / copies
                .iter()
                .chain(&duals)
                .map(DMatrix::norm_squared)
                .sum::<f64>()
                .max(f64::MIN_POSITIVE))
        .sqrt();
        let stop = if residual < TOLERANCE { Stop::Converged } else { Stop::IterationLimit };
        convergence = Convergence { stop, iterations: convergence.iterations + 1, residual };
    }
    let [excitation, _, inhibition] = &copies;
    let weights = Weights::new(Sparse::from_rows(View::from(excitation).transpose()));
    Ok((weights.with_dense_inhibition(RowMatrix::from_view(View::from(inhibition))), convergence))
}

fn product(left: &DMatrix<f64>, right: &DMatrix<f64>) -> DMatrix<f64> {
    dense::multiply(left.into(), right.into()).to_matrix()
}

/// A function of a positive semi-definite matrix, through its eigenvalues.
fn spectral_map(
    matrix: &DMatrix<f64>,
    function: impl Fn(f64) -> f64,
) -> Result<DMatrix<f64>, Error> {
    let SymmetricEigen { values, vectors } = SymmetricEigen::new(matrix.into())?;
    let mapped: Vec<f64> = values.iter().map(|value| function(value.max(0.0))).collect();
    let weighted = RowMatrix::from_fn(values.len(), values.len(), |row, column| {
        mapped[row] * vectors[(row, column)]
    });
    Ok(dense::multiply(vectors.view().transpose(), weighted.view()).to_matrix())
}
