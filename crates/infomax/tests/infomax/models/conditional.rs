use infomax::metrics::amari_distance;
use infomax::nalgebra::DMatrix;
use infomax::{Conditional, Regression, Stop};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand_distr::StudentT;

use super::{draw, gaussian};

fn fit(inputs: &DMatrix<f64>, outputs: &DMatrix<f64>) -> Regression {
    let fit = Conditional::new().fit(inputs, outputs).unwrap();
    assert_eq!(fit.convergence.stop, Stop::Converged, "{fit:?}");
    fit.model
}

fn student(rows: usize, columns: usize, degrees: f64, seed: u64) -> DMatrix<f64> {
    draw(rows, columns, StudentT::new(degrees).unwrap(), seed)
}

#[test]
fn it_finds_the_coefficients_the_tails_and_the_mixing_of_the_noise() {
    for seed in 0..4 {
        let (inputs, truth) = (gaussian(5000, 3, seed), gaussian(2, 3, seed + 10));
        let mixing = DMatrix::from_row_slice(2, 2, &[1.0, 0.6, -0.4, 1.0]);
        let noise = student(5000, 2, 2.0, seed + 20) * mixing.transpose();
        let model = fit(&inputs, &(&inputs * truth.transpose() + noise).add_scalar(7.0));
        assert!((model.coefficients() - truth).amax() < 0.08);
        assert!(model.intercept().iter().all(|level| (level - 7.0).abs() < 0.08));
        assert_eq!(model.degrees(), [2.0, 2.0]);
        assert!(
            amari_distance(&mixing.try_inverse().unwrap(), model.noise_mixing()).unwrap() < 0.05
        );
        #[cfg(feature = "serde")]
        {
            let mut saved = serde_json::to_value(&model).unwrap();
            assert_eq!(model, serde_json::from_value(saved.clone()).unwrap());
            saved["degrees"] = vec![2.0].into();
            assert!(serde_json::from_value::<Regression>(saved).is_err());
        }
    }
}

#[test]
fn gaussian_tails_give_least_squares() {
    let (inputs, outputs) = (gaussian(300, 3, 0), gaussian(300, 1, 1));
    let design = inputs.clone().insert_column(3, 1.0);
    let exact = design.tr_mul(&design).lu().solve(&design.tr_mul(&outputs)).unwrap();
    let model = Conditional::new().degrees(1e6).fit(&inputs, &outputs).unwrap().model;
    assert!((model.coefficients().transpose() - exact.rows(0, 3)).amax() < 1e-5);
}

#[test]
fn the_density_is_normalised_and_samples_follow_it() {
    let inputs = gaussian(2000, 1, 0);
    let outputs = &inputs * gaussian(1, 2, 1)
        + student(2000, 2, 5.0, 2) * DMatrix::from_row_slice(2, 2, &[0.5, 0.2, 0.1, 0.7]);
    let model = fit(&inputs, &outputs);
    let grid = DMatrix::from_fn(640_000, 2, |i, j| [i / 800, i % 800][j] as f64 / 20.0 - 19.975);
    let at = DMatrix::from_element(640_000, 1, 0.5);
    let cell =
        |y: &[f64]| y.iter().fold(0, |cell, y| 4 * cell + (y + 2.0).clamp(0.0, 3.0) as usize);
    let mut masses = [0.0; 16];
    for (row, value) in model.log_density(&at, &grid).unwrap().into_iter().enumerate() {
        masses[cell(&[grid[(row, 0)], grid[(row, 1)]])] += value.exp() / 400.0;
    }
    assert!((masses.iter().sum::<f64>() - 1.0).abs() < 1e-4);
    let chi_square = |model: &Regression| {
        let draws = model.sample(at.rows(0, 20_000), &mut ChaCha8Rng::seed_from_u64(3)).unwrap();
        let mut counts = [0.0; 16];
        draws.as_slice().chunks(2).for_each(|draw| counts[cell(draw)] += 1.0);
        counts
            .iter()
            .zip(masses)
            .map(|(count, mass)| (count - 2e4 * mass).powi(2) / (2e4 * mass))
            .sum::<f64>()
    };
    assert!(chi_square(&model) < 45.0);
    assert!(
        chi_square(&Conditional::new().degrees(1e6).fit(&inputs, &outputs).unwrap().model) > 45.0
    );
}

#[test]
fn gross_outliers_and_exact_fits_cost_no_digits() {
    let (inputs, truth) = (gaussian(1000, 3, 0), gaussian(3, 2, 1));
    for noise in [0.0, 1e-9, 0.1] {
        for outlier in [0.0, 1e3, 1e12] {
            let mut outputs = &inputs * &truth + gaussian(1000, 2, 2) * noise;
            outputs.rows_mut(0, 200).add_scalar_mut(outlier);
            outputs.view_mut((200, 0), (50, 1)).add_scalar_mut(-outlier);
            let fit = Conditional::new().fit(&inputs, &outputs).unwrap();
            let model = &fit.model;
            let error = (model.coefficients().transpose() - &truth).amax();
            assert!(error < 0.3 * noise + 1e-11, "{noise} {outlier}: {error} {fit:?}");
            assert!(model.log_density(&inputs, &outputs).is_ok());
        }
    }
}

#[test]
fn collinear_and_constant_columns_are_handled() {
    let x = gaussian(500, 1, 0);
    let y = &x * 3.0 + gaussian(500, 1, 1) * 0.01;
    let inputs = DMatrix::from_fn(500, 3, |i, j| [x[i], 1e6 * x[i] + 5.0, 2.0][j]);
    let outputs = DMatrix::from_fn(500, 4, |i, j| [y[i], 2.0 * y[i], 0.0, 4.0][j]);
    let fit = Conditional::new().fit(&inputs, &outputs).unwrap();
    assert_eq!(fit.input_rank, 1);
    assert!((fit.model.predict(&inputs).unwrap().to_matrix() - &outputs).amax() < 0.1);
    let constant = Conditional::new().fit(inputs.column(2), &y.add_scalar(9.0)).unwrap();
    assert!(constant.input_rank == 0 && (constant.model.intercept()[0] - 9.0).abs() < 0.5);
}

#[test]
fn few_samples_do_not_collapse_the_noise_and_bad_input_is_refused() {
    for seed in 0..10 {
        let model = fit(&gaussian(12, 6, seed), &gaussian(12, 1, seed + 50));
        assert!(model.noise_mixing().amax() > 0.1);
    }
    let (inputs, mut outputs) = (gaussian(20, 2, 0), gaussian(20, 1, 1));
    assert!(Conditional::new().fit(inputs.rows(0, 3), outputs.rows(0, 3)).is_err());
    assert!(Conditional::new().fit(inputs.rows(0, 9), &outputs).is_err());
    assert!(Conditional::new().degrees(0.0).fit(&inputs, &outputs).is_err());
    outputs[7] = f64::NAN;
    assert!(Conditional::new().fit(&inputs, &outputs).unwrap_err().to_string().contains("row 7"));
}
