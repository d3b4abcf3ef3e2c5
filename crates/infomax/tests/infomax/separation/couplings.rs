//! The conditional density across frequency, against planted couplings and its formula.

use std::f64::consts::PI;

use infomax::Stop;
use infomax::iva::{Complex, ConditionalBins, Iva, Model, SourceModel, Spectrogram, Update};
use infomax::nalgebra::DMatrix;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::mixture::{Mixture, noise, separate};

/// Baselines on the diagonal. Each row sums to 1, so each bin has a mean power of 1.
fn planted() -> DMatrix<f64> {
    DMatrix::<f64>::from_row_slice(
        4,
        4,
        &[1.0, 0.0, 0.0, 0.0, 0.7, 0.3, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.5, 0.3, 0.2],
    )
}

fn draw(frames: usize, scales: [f32; 4]) -> Spectrogram {
    let (weights, random) = (planted(), &mut ChaCha8Rng::seed_from_u64(3));
    let mut powers = [0.0; 4];
    let value = |_, bin: usize, _| {
        let inherited: f64 = (0..bin).map(|below| weights[(bin, below)] * powers[below]).sum();
        let value = noise(random) * (weights[(bin, bin)] + inherited).sqrt() as f32;
        powers[bin] = value.norm_sqr().into();
        value * scales[bin]
    };
    Spectrogram::from_fn(frames, 4, 1, value).unwrap()
}

#[test]
fn planted_couplings_are_recovered_at_any_scale() {
    for scales in [[1.0; 4], [1e-30, 1e30, 1.0, 1e-5]] {
        let fit = ConditionalBins::new().tolerance(1e-8).fit(&draw(20_000, scales)).unwrap();
        assert_eq!(fit.convergence.stop, Stop::Converged);
        assert!((fit.model.to_matrix() - planted()).amax() < 0.04, "{}", fit.model.to_matrix());
    }
}

#[test]
fn the_likelihood_is_the_formula_and_never_falls() {
    let sources = draw(300, [2.0, 0.1, 1.0, 5.0]);
    let mut last = f64::NEG_INFINITY;
    for steps in 0..20 {
        let model =
            ConditionalBins::new().reach(2).max_iterations(steps).fit(&sources).unwrap().model;
        let (weights, means) = (model.to_matrix(), model.mean_powers());
        let mut expected = 0.0;
        for (frame, bin) in (0..300).flat_map(|frame| (0..4).map(move |bin| (frame, bin))) {
            let power = |bin| f64::from(sources.get(frame, bin, 0).norm_sqr());
            let parts = (0..bin).map(|below| weights[(bin, below)] * power(below) / means[below]);
            let variance = means[bin] * (weights[(bin, bin)] + parts.sum::<f64>());
            expected += ((-power(bin) / variance).exp() / (PI * variance)).ln() / 300.0;
        }
        let found = model.log_likelihood(&sources).unwrap();
        assert!((found - expected).abs() < 1e-5 && found >= last && weights[(3, 0)] == 0.0);
        last = found;
    }
}

#[test]
fn the_weights_are_the_slopes_of_the_loss() {
    let model = ConditionalBins::new().fit(&draw(500, [1.0; 4])).unwrap().model;
    let (powers, mut weights) = ([0.25, 2.0, 0.5, 8.0], [f32::NAN; 4]);
    model.weigh(&powers, &mut weights);
    for (bin, weight) in weights.into_iter().enumerate() {
        let at = |change: f32| {
            let mut moved = powers;
            moved[bin] += change;
            model.weigh(&moved, &mut [0.0; 4])
        };
        let slope = (at(1.0 / 1024.0) - at(-1.0 / 1024.0)) * 512.0;
        assert!((slope - f64::from(weight)).abs() < 1e-3, "bin {bin}: {slope} and {weight}");
    }
}

#[test]
fn couplings_learned_from_sources_separate_their_mixture() {
    let mixture = Mixture::new(2_000, 12, 2, 2);
    let sources = separate(Iva::new().model(Model::Laplace), &mixture.heard);
    let model = ConditionalBins::new().fit(&sources).unwrap().model;
    let iva = Iva::new().custom(&model).update(Update::NaturalGradient { rate: 0.1 });
    let quality = mixture.quality(&separate(iva.max_iterations(500), &mixture.heard), 0..12);
    assert!(quality > 10.0, "{quality} dB");
    assert!(iva.fit(&Mixture::new(100, 5, 2, 2).heard).is_err());
}

#[test]
fn silence_and_single_frames_give_finite_models() {
    let silent = Spectrogram::from_fn(5, 3, 2, |_, _, _| Complex::default()).unwrap();
    for sources in [draw(200, [1.0, 0.0, 1.0, 1.0]), draw(1, [1.0; 4]), silent.clone()] {
        let model = ConditionalBins::new().reach(usize::MAX).fit(&sources).unwrap().model;
        assert!(model.log_likelihood(&sources).unwrap().is_finite());
    }
    assert!(ConditionalBins::new().tolerance(f64::NAN).fit(&silent).is_err());
    let model = ConditionalBins::new().fit(&silent).unwrap().model;
    assert!(model.log_likelihood(&draw(1, [1.0; 4])).is_err());
}

#[cfg(feature = "serde")]
#[test]
fn a_saved_model_comes_back_and_a_damaged_one_does_not() {
    let load = |text: &str| serde_json::from_str::<infomax::iva::Couplings>(text);
    let model = ConditionalBins::new().fit(&draw(100, [1.0; 4])).unwrap().model;
    assert_eq!(load(&serde_json::to_string(&model).unwrap()).unwrap(), model);
    assert!(load(r#"[{"mean_power":1,"baseline":1,"couplings":[1]}]"#).is_err());
    assert!(load(r#"[{"mean_power":1,"baseline":0,"couplings":[]}]"#).is_err());
}
