//! The update rules and source models.

use std::ops::ControlFlow;

use infomax::iva::{Iva, Model, SourceModel, Update};
use infomax::{CoreError, Error, Step, Stop};

use super::mixture::{Mixture, separate};

pub(crate) const TIED: [Model; 4] = [
    Model::Laplace,
    Model::Gauss,
    Model::LowRank { bases: 2 },
    Model::CrossFrequency { reach: 20 },
];

#[test]
fn auxiliary_updates_separate_and_never_raise_the_loss() {
    for (channels, sources) in [(2, 2), (3, 3), (3, 2), (5, 5)] {
        let mixture = Mixture::new(400, 21, channels, sources);
        for update in [Update::Ip, Update::Ip2, Update::Iss] {
            for model in TIED.into_iter().chain([Model::Factorial]) {
                let fit = Iva::new()
                    .sources(sources)
                    .update(update)
                    .model(model)
                    .fit(&mixture.heard)
                    .unwrap();
                let case = format!("{sources} of {channels}, {update:?}, {model:?}");
                let rise = fit.losses.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f64::max);
                assert!(rise < 2e-5, "{case}: the loss rose by {rise}");
                let quality = mixture.quality(&fit.model.apply(&mixture.heard).unwrap(), 0..21);
                assert_eq!(quality > 10.0, model != Model::Factorial, "{case}: {quality} dB");
            }
        }
    }
}

#[test]
fn the_natural_gradient_needs_the_radial_score_to_order_the_bins() {
    let mixture = Mixture::new(400, 21, 2, 2);
    let iva = Iva::new().update(Update::NaturalGradient { rate: 0.5 }).max_iterations(1000);
    assert!(mixture.quality(&separate(iva.model(Model::Laplace), &mixture.heard), 0..21) > 15.0);
    let scrambled = separate(iva.model(Model::Factorial), &mixture.heard);
    assert!(mixture.quality(&scrambled, 0..21) < 8.0);
    assert!((0..21).all(|bin| mixture.quality(&scrambled, bin..=bin) > 10.0));
}

struct Radial;

impl SourceModel for Radial {
    fn weigh(&self, powers: &[f32], weights: &mut [f32]) -> f64 {
        let loudness = (powers.iter().sum::<f32>() / powers.len() as f32 + 1e-6).sqrt();
        weights.fill(loudness.recip());
        2.0 * f64::from(loudness) * powers.len() as f64
    }
}

#[test]
fn a_custom_model_retraces_the_built_in_one() {
    let heard = Mixture::new(100, 150, 3, 3).heard;
    let iva = Iva::new().update(Update::Ip).max_iterations(10);
    let [custom, laplace] =
        [iva.custom(&Radial), iva.model(Model::Laplace)].map(|iva| iva.fit(&heard).unwrap());
    assert!(custom.losses.iter().zip(laplace.losses).all(|(a, b)| (a - b).abs() < 1e-4));
}

#[test]
fn a_fit_converges_resumes_and_can_be_cancelled() {
    let mixture = Mixture::new(200, 21, 2, 2);
    let fit = Iva::new().model(Model::Laplace).fit(&mixture.heard).unwrap();
    assert_eq!(fit.convergence.stop, Stop::Converged);
    let resumed = separate(Iva::new().start(&fit.model).max_iterations(0), &mixture.heard);
    assert!(mixture.quality(&resumed, 0..21) > 15.0);
    let cancel = |_: Step| ControlFlow::Break(());
    let error = Iva::new().progress(&cancel).fit(&mixture.heard).unwrap_err();
    assert_eq!(error, Error::Core(CoreError::Cancelled));
}

#[test]
fn threads_do_not_change_the_filters() {
    let heard = Mixture::new(200, 400, 2, 2).heard;
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            TIED.map(|model| Iva::new().model(model).max_iterations(3).fit(&heard).unwrap().model)
        })
    });
    assert!(one == three);
}
