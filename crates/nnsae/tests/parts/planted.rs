use nnsae::nalgebra::DMatrix;
use nnsae::{FullGradient, Lateral, Nnsae, Rule, Stop};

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
        let settings = Nnsae::new(36).rule(Rule::Lateral(Lateral { significance }));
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
        let rule = Rule::FullGradient(FullGradient { sparsity, ..FullGradient::default() });
        let model = Nnsae::new(24).rule(rule).epochs(40).fit(&images).unwrap().model;
        model.encode(&images).unwrap().to_dmatrix().mean()
    };
    assert!(activity(0.3) < 0.8 * activity(0.0));
}
