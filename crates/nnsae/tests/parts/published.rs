use nnsae::nalgebra::{DMatrix, RowDVector};
use nnsae::{Autoencoder, Nnsae, Published, Rule};

use crate::{bars, has_exactly, true_bars, uniform};

/// The five steps of the rule, as they are written, with the steps of a batch added up.
fn transcription(
    mut weights: DMatrix<f64>,
    rule: Published,
    data: &DMatrix<f64>,
    batch: usize,
) -> Autoencoder {
    let units = weights.nrows();
    let (mut slopes, mut biases) = (vec![1.0; units], vec![-3.0; units]);
    for first in (0..data.nrows()).step_by(batch) {
        let (old_weights, old_slopes, old_biases) =
            (weights.clone(), slopes.clone(), biases.clone());
        for x in data.rows(first, batch).row_iter() {
            let g = x * old_weights.transpose();
            let h = RowDVector::from_fn(units, |_, j| {
                1.0 / (1.0 + f64::exp(-old_slopes[j] * g[j] - old_biases[j]))
            });
            weights += h.transpose() * (x - &h * &old_weights) * rule.rate
                / (h.norm_squared() + rule.regularizer);
            for j in 0..units {
                let mu = rule.mean_activity;
                let shift = rule.plasticity * (1.0 - (2.0 + 1.0 / mu) * h[j] + h[j] * h[j] / mu);
                slopes[j] += rule.plasticity / slopes[j] + g[j] * shift;
                biases[j] += shift;
            }
        }
        let decay =
            |weight: f64| if weight < 0.0 { rule.negative_decay } else { rule.positive_decay };
        weights.apply(|weight| *weight *= (1.0 - decay(*weight)).powi(batch as i32));
    }
    Autoencoder::from_weights(&weights, &slopes, &biases).unwrap()
}

#[test]
fn the_rule_matches_its_transcription_around_every_lane_and_tile() {
    let clipping = Published::new().rate(0.1);
    let decaying = clipping.negative_decay(0.1).positive_decay(1e-3);
    for (units, inputs) in [(1, 1), (3, 7), (4, 8), (5, 17), (70, 33), (13, 500)] {
        let data = uniform(60, inputs, 0).map(|value| 0.3 * value.powi(8));
        for (rule, batch) in [(clipping, 1), (decaying, 1), (clipping, 6), (decaying, 4)] {
            let settings = Nnsae::new(units).rule(Rule::Published(rule)).batch(batch);
            let mut model = settings.start(inputs).unwrap();
            let expected = transcription(model.basis().to_matrix(), rule, &data, batch);
            model.partial_fit(&data).unwrap();
            let codes = |model: &Autoencoder| model.encode(&data).unwrap().to_matrix();
            assert!((model.basis().to_matrix() - expected.basis().to_matrix()).amax() < 1e-9);
            assert!((codes(&model) - codes(&expected)).amax() < 1e-9);
        }
    }
}

#[test]
fn large_batches_are_split_and_still_find_the_bars() {
    let images = (bars(9, 10_000, 0) * 0.25).cast::<f32>();
    let rule = Rule::Published(Published::new().rate(0.05).plasticity(0.005));
    for batch in [1, 16, 1000] {
        let model = Nnsae::new(36).rule(rule).batch(batch).epochs(5).fit(&images).unwrap().model;
        assert!(has_exactly(&model, &true_bars(9)), "{batch}");
    }
}

#[test]
fn known_weights_give_the_logistic() {
    let weights = DMatrix::<f64>::from_row_slice(2, 2, &[1.0, 0.0, 0.5, 0.5]);
    let model = Autoencoder::from_weights(&weights, &[2.0, 1.0], &[-2.0, 3f64.ln() - 2.0]).unwrap();
    let code = model.encode(&DMatrix::from_row_slice(1, 2, &[1.0, 3.0])).unwrap();
    assert!((code[(0, 0)] - 0.5).abs() < 1e-14 && (code[(0, 1)] - 0.75).abs() < 1e-14);
    assert!((model.decode(&code).unwrap()[(0, 0)] - 0.875).abs() < 1e-14);
    assert!(Autoencoder::from_weights(&weights, &[1.0], &[0.0, 0.0]).is_err());
}
