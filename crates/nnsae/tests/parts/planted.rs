use nnsae::nalgebra::DMatrix;
use nnsae::{Autoencoder, FullGradient, Lateral, Nnsae, Rule, Stop};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::Poisson;

use crate::{bars, has_exactly, true_bars, uniform};

#[test]
fn the_default_finds_exactly_the_bars_at_any_scale_and_size() {
    let sizes = [(9, 36), (9, 18), (9, 100), (6, 24), (12, 48)];
    for (seed, scale) in (0..).zip([1e-200, 0.01, 1.0, 255.0, 1e200]) {
        for (side, units) in sizes {
            let fit = Nnsae::new(units).seed(seed).fit(&(bars(side, 2000, seed) * scale)).unwrap();
            assert!(has_exactly(&fit.model, &true_bars(side)), "{side} {units} {scale}");
            assert_eq!(fit.convergence.stop, Stop::Converged);
        }
    }
}

#[test]
fn noise_blank_rows_and_dead_inputs_add_no_parts() {
    let noisy = bars(9, 3000, 1) + uniform(3000, 81, 2).map(|value| 0.3 * value.powi(3));
    let padded = noisy.resize(9000, 200, 0.0).cast::<f32>();
    let model = Nnsae::new(36).fit(&padded).unwrap().model;
    assert!(has_exactly(&model, &true_bars(9).resize(18, 200, 0.0)));
}

#[test]
fn significance_sets_the_number_of_units() {
    let used = |significance| {
        let settings =
            Nnsae::new(36).rule(Rule::Lateral(Lateral::new().significance(significance)));
        settings.fit(&bars(9, 2000, 0)).unwrap().model.used_units().len()
    };
    assert!(used(0.0) > 30 && used(3.0) == 18);
}

#[test]
fn dense_bright_input_is_learned() {
    // Like raw faces: every value is far from zero, and brightness holds most of the variance.
    let brightness = uniform(1000, 1, 0) * DMatrix::from_element(1, 120, 100.0);
    let faces = (uniform(1000, 8, 1) * uniform(8, 120, 2).map(|value| 60.0 * value.powi(6)))
        .add_scalar(30.0)
        + brightness;
    let variance = faces.row_variance().mean();
    for (rule, share) in
        [(Rule::default(), 0.01), (Rule::FullGradient(FullGradient::default()), 0.1)]
    {
        let model = Nnsae::new(20).rule(rule).epochs(100).fit(&faces).unwrap().model;
        assert!(model.error(&faces).unwrap() < share * variance, "{rule:?}");
    }
}

#[test]
fn a_stream_that_changes_its_parts_and_scale_is_followed() {
    let stripes = DMatrix::from_fn(27, 81, |stripe, pixel| f64::from(pixel % 27 == stripe));
    let striped = uniform(20_000, 27, 0).map(|value| f64::from(value < 0.15)) * &stripes;
    let mut model = Nnsae::new(40).start(81).unwrap();
    for (data, truth) in [
        (bars(9, 20_000, 1) * 255.0, true_bars(9)),
        (striped * 0.01, stripes),
        (bars(9, 20_000, 2), true_bars(9)),
    ] {
        model.partial_fit(&data).unwrap();
        assert!(has_exactly(&model, &truth), "{:?}", model.used_units());
    }
}

#[test]
fn a_sorted_stream_past_the_reservoir_keeps_its_early_parts() {
    let (inputs, rows) = (1000, 4000);
    let parts = DMatrix::from_fn(10, inputs, |part, input| f64::from(input / 100 == part));
    let mut stream = Nnsae::new(16).stream(inputs).unwrap();
    for pair in 0..5 {
        let amounts = uniform(rows, 2, pair as u64).map(|value| value.powi(3));
        stream.push(&(amounts * parts.rows(2 * pair, 2))).unwrap();
    }
    assert!(has_exactly(&stream.finish().unwrap().model, &parts));
}

#[test]
fn a_penalty_makes_codes_sparser() {
    let images = bars(6, 1000, 0);
    let activity = |sparsity| {
        let rule = Rule::FullGradient(FullGradient::new().sparsity(sparsity));
        let model = Nnsae::new(24).rule(rule).epochs(40).fit(&images).unwrap().model;
        model.encode(&images).unwrap().to_matrix().mean()
    };
    assert!(activity(0.3) < 0.8 * activity(0.0));
}

#[test]
fn parts_that_few_rows_hold_are_found() {
    let scramble = |table: DMatrix<f64>| {
        table.select_columns(&Vec::from_iter(
            (0..81).map(|pixel| (pixel * pixel * 3 + pixel * 7) % 81),
        ))
    };
    let stack = |top: DMatrix<f64>, bottom: DMatrix<f64>| {
        let rows = top.nrows();
        let mut both = top.resize_vertically(rows + bottom.nrows(), 0.0);
        both.rows_range_mut(rows..).copy_from(&bottom);
        both
    };
    let truth = stack(true_bars(9), scramble(true_bars(9)).rows(0, 9).into());
    let causes =
        |rows, parts, seed| uniform(rows, parts, seed).map(|value| f64::from(value < 0.17));
    let data =
        stack(causes(5000, 18, 0) * truth.rows(0, 18), causes(600, 9, 1) * truth.rows(18, 9));
    assert!(has_exactly(&Nnsae::new(60).fit(&data).unwrap().model, &truth));
}

#[test]
fn the_noise_of_frequent_counts_is_not_a_part() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let topics = uniform(8, 300, 1).map(|value| value.powi(40));
    let means = uniform(3000, 8, 2).map(|value| 20.0 * value.powi(6)) * &topics;
    let counts = means.map(|mean| rng.sample(Poisson::new(mean + 1e-9).unwrap()));
    assert!(has_exactly(&Nnsae::new(36).fit(&counts).unwrap().model, &topics));
}

#[test]
fn exact_data_gets_as_many_units_as_its_rank() {
    for (rank, seed) in [(1, 0), (1, 1), (5, 2), (5, 3)] {
        let amounts = uniform(2000, rank, seed).map(|value| (value - 0.6).max(0.0));
        let model =
            Nnsae::new(20).seed(seed).fit(&(amounts * uniform(rank, 100, 9))).unwrap().model;
        assert_eq!(model.used_units().len(), rank);
    }
    let same = Nnsae::new(20).fit(&DMatrix::from_element(500, 50, 1.0)).unwrap().model;
    assert_eq!(same.used_units().len(), 1);
}

#[test]
fn a_bar_is_encoded_by_its_own_unit() {
    let model = Autoencoder::from_basis(&true_bars(9)).unwrap();
    let codes = model.encode(&true_bars(9)).unwrap().to_matrix();
    assert!((codes - DMatrix::identity(18, 18) * 3.0).amax() < 0.03);
}

#[test]
fn resuming_on_a_few_rows_keeps_the_parts() {
    let model = Nnsae::new(36).fit(&bars(9, 2000, 0)).unwrap().model;
    let mut stream = Nnsae::new(36).resume(model).unwrap();
    stream.push(&bars(9, 2, 1)).unwrap();
    assert!(has_exactly(&stream.finish().unwrap().model, &true_bars(9)));
}

#[test]
fn the_noise_of_a_narrow_table_gets_no_units() {
    for (columns, parts) in [(4, 2), (6, 3), (8, 3), (12, 4), (5, 5)] {
        let truth =
            DMatrix::from_fn(parts, columns, |part, column| f64::from(column % parts == part));
        let causes = uniform(1000, parts, 1).map(|draw| (-(2.0 * draw).ln()).max(0.0));
        let noise = uniform(1000, columns, 2).add_scalar(-0.5) * 0.8;
        let data = (causes * &truth + noise).map(|value| value.max(0.0));
        let model = Nnsae::new(2 * columns).fit(&data).unwrap().model;
        assert!(has_exactly(&model, &truth), "{columns} columns: {:?}", model.used_units());
    }
}
