use std::ops::ControlFlow;

use spsd_complete::nalgebra::{DMatrix, DVector};
use spsd_complete::{Blocks, Complete, CoreError, Error, Method, Step, Stop};

use crate::{chain, error, gaussian, low_rank};

/// Samples of some variables of the model CCᵀ + I.
fn record(factor: &DMatrix<f64>, variables: &[usize], samples: usize, seed: u64) -> DMatrix<f64> {
    gaussian(samples, factor.ncols(), seed) * factor.select_rows(variables).transpose()
        + gaussian(samples, variables.len(), seed + 1000)
}

#[test]
fn a_large_diagonal_biases_stitching_but_not_the_default() {
    for seed in 0..5 {
        let shared = low_rank(110, 5, seed);
        let private = DVector::from_fn(110, |row, _| 2.0 + (row * 7 % 19) as f64);
        for scale in [1e-24, 1e12] {
            let truth = (&shared + DMatrix::from_diagonal(&private)) * scale;
            let found = Complete::new().run(&chain(&truth, 30, 10)).unwrap();
            assert_eq!(
                (found.covariance.rank(), found.convergence.unwrap().stop),
                (5, Stop::Converged)
            );
            assert!(error(&found, &truth) < 1e-4);
            assert!((found.covariance.private_variances() / scale - &private).amax() < 1e-2);
            let stitched =
                Complete::new().method(Method::Stitch).rank(5).run(&chain(&truth, 30, 10)).unwrap();
            assert!(
                (stitched.covariance.to_matrix().unwrap() / scale - &shared)
                    .lower_triangle()
                    .norm()
                    > 0.1 * shared.norm()
            );
        }
    }
}

#[test]
fn noise_that_makes_blocks_indefinite_costs_no_more_than_it_does_stitching() {
    for noise in [1e-6, 1e-2, 0.3] {
        let (truth, errors) = (low_rank(110, 5, 1), gaussian(110, 110, 2));
        let noisy = &truth + (&errors + errors.transpose()) * noise;
        let found = Complete::new().run(&chain(&noisy, 30, 10)).unwrap();
        let stitched =
            Complete::new().method(Method::Stitch).rank(5).run(&chain(&noisy, 30, 10)).unwrap();
        assert_eq!(found.covariance.rank(), 5);
        assert!(error(&found, &truth) < 1.5 * error(&stitched, &truth) + 1e-5, "noise {noise}");
    }
}

#[test]
fn recordings_give_their_rank_and_a_held_out_error_that_warns_of_no_structure() {
    for (strength, is_useful) in [(1.0, true), (0.0, false)] {
        let (factor, mut blocks) = (gaussian(70, 3, 3) * strength, Blocks::new());
        for start in [0, 20, 40] {
            let variables = Vec::from_iter(start..start + 30);
            blocks
                .add_recording(&variables, &record(&factor, &variables, 2000, start as u64))
                .unwrap();
        }
        let found = Complete::new().run(&blocks).unwrap();
        let held_out = found.validation.unwrap();
        if is_useful {
            assert!(found.covariance.rank() == 3 && held_out.error < 0.1 * held_out.constant_error);
            assert!(
                error(&found, &(&factor * factor.transpose() + DMatrix::identity(70, 70))) < 0.1
            );
        } else {
            assert!(held_out.error > 0.9 * held_out.constant_error);
        }
    }
}

#[test]
fn a_block_counts_by_its_samples() {
    // Two recordings of the same variables have the likelihood of their pooled covariance.
    let (factor, variables) = (gaussian(12, 2, 4), Vec::from_iter(0..12));
    let [few, many] = [30, 900]
        .map(|samples| record(&factor, &variables, samples, samples as u64))
        .map(|rows| rows.tr_mul(&rows) / rows.nrows() as f64);
    let pooled = (&few * 30.0 + &many * 900.0) / 930.0;
    let expected = Complete::new()
        .rank(2)
        .run(&chain(&pooled, 12, 0))
        .unwrap()
        .covariance
        .to_matrix()
        .unwrap();
    let gap = |counts: [Option<usize>; 2]| {
        let mut blocks = Blocks::new();
        blocks.add(&variables, &few, counts[0]).unwrap();
        blocks.add(&variables, &many, counts[1]).unwrap();
        error(&Complete::new().rank(2).run(&blocks).unwrap(), &expected)
    };
    assert!(gap([Some(30), Some(900)]) < 1e-3 && gap([None, None]) > 0.03);
}

#[test]
fn fewer_samples_than_variables_are_not_taken_for_a_noiseless_rank() {
    let (factor, mut blocks) = (gaussian(60, 2, 5) * 3.0, Blocks::new());
    for variables in [Vec::from_iter(0..35), Vec::from_iter(25..60)] {
        blocks
            .add_recording(&variables, &record(&factor, &variables, 20, variables[0] as u64))
            .unwrap();
    }
    let found = Complete::new().run(&blocks).unwrap();
    assert!(
        !found.is_exact && found.covariance.rank() < 6 && found.validation.unwrap().error > 0.2
    );
}

#[test]
fn a_fit_says_why_it_stopped_can_be_cancelled_and_ignores_the_threads() {
    let errors = gaussian(1000, 1000, 6);
    let noisy = low_rank(1000, 4, 7) + (&errors + errors.transpose()) * 0.1;
    let blocks = chain(&noisy, 60, 13);
    assert_eq!(
        Complete::new().rank(4).max_iterations(2).run(&blocks).unwrap().convergence.unwrap().stop,
        Stop::IterationLimit
    );
    let cancel = |step: Step| {
        if step.task == "fitting" { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    assert_eq!(
        Complete::new().rank(4).progress(&cancel).run(&blocks),
        Err(Error::Core(CoreError::Cancelled))
    );
    let run = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| Complete::new().run(&blocks))
    };
    assert!(run(1) == run(8));
}

#[test]
fn private_variance_does_not_hide_an_overlap_below_the_rank() {
    for (order, rank, overlap) in [(86, 5, 2), (82, 5, 4), (78, 12, 6)] {
        let truth = low_rank(order, rank, 8) + DMatrix::identity(order, order);
        let Err(Error::Unrecoverable(fault)) = Complete::new().run(&chain(&truth, 30, overlap))
        else {
            panic!("rank {rank}")
        };
        assert_eq!((fault.rank, fault.groups[0].missing), (rank, rank - overlap));
    }
}

#[test]
fn a_variable_that_shares_nothing_joins_nothing() {
    let (mut factor, mut blocks) = (gaussian(39, 1, 9), Blocks::new());
    factor[19] = 0.0;
    for variables in [Vec::from_iter(0..20), Vec::from_iter(19..39)] {
        blocks
            .add_recording(&variables, &record(&factor, &variables, 500, variables[0] as u64))
            .unwrap();
    }
    assert!(matches!(
        Complete::new().run(&blocks),
        Err(Error::IdleOverlap(_) | Error::Unrecoverable(_))
    ));
}

#[test]
fn a_few_complete_rows_do_not_turn_gaps_into_noise() {
    let (factor, variables, mut blocks) =
        (gaussian(50, 3, 10), Vec::from_iter(0..50), Blocks::new());
    let is_gap =
        |row: usize, column: usize| row >= 3 && if row < 500 { column >= 30 } else { column < 20 };
    let stacked = record(&factor, &variables, 1000, 0)
        .map_with_location(|row, column, value| if is_gap(row, column) { f64::NAN } else { value });
    blocks.add_recording(&variables, &stacked).unwrap();
    assert!(
        error(
            &Complete::new().run(&blocks).unwrap(),
            &(&factor * factor.transpose() + DMatrix::identity(50, 50))
        ) < 0.2
    );
}

#[test]
fn correlations_do_not_mix_with_covariances() {
    let covariance = low_rank(8, 2, 11) + DMatrix::identity(8, 8) * 5.0;
    let correlation = covariance
        .map_with_location(|i, j, entry| entry / (covariance[(i, i)] * covariance[(j, j)]).sqrt());
    let mut blocks = chain(&covariance, 8, 0);
    blocks.add(&Vec::from_iter(0..8), &correlation, None).unwrap();
    assert_eq!(
        Complete::new().run(&blocks),
        Err(Error::MixedScales { correlations: 1, covariances: 0 })
    );
}
