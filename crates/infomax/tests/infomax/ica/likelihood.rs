use infomax::density::{Factorial, Laplace, Student};
use infomax::nalgebra::DMatrix;
use infomax::{Density, Ica, Method, Sources, Stop};

use super::{laplace, peaky_and_flat, recovery, uniform};

/// The loss and the natural gradient's largest entry, after each source gets its best scale.
fn plain_loss(unmixing: &DMatrix<f64>, found: DMatrix<f64>) -> (f64, f64) {
    let (mut found, mut log_det) = (found, unmixing.determinant().abs().ln());
    for mut source in found.column_iter_mut() {
        for _ in 0..100 {
            let factor = source.map(|u| u * u.tanh()).mean().powf(-0.7);
            source *= factor;
            log_det += factor.ln();
        }
    }
    let cross = found.map(f64::tanh).transpose() * &found / found.nrows() as f64;
    let gradient = cross - DMatrix::identity(found.ncols(), found.ncols());
    (found.map(|u| u.cosh().ln()).sum() / found.nrows() as f64 - log_det, gradient.amax())
}

#[test]
fn the_fit_is_stationary_at_widths_around_every_lane() {
    for width in [1, 2, 3, 8, 12, 16, 17] {
        let data = laplace(1000 + width, width, 0) * uniform(width, width, 1);
        let fit = Ica::new().sources(Sources::Cosh).fit(&data).unwrap();
        let found = fit.model.transform(&data).unwrap().to_matrix();
        let (loss, gradient) = plain_loss(fit.model.unmixing(), found);
        assert!(gradient < 2e-7, "{width} {gradient}");
        assert!((loss - fit.losses.last().unwrap()).abs() < 1e-5, "{width}");
    }
}

#[test]
fn peaky_and_flat_sources_are_recovered() {
    for (seed, (samples, width)) in
        (0..).zip([(500, 2), (3000, 5), (5000, 16), (50_000, 24), (300_000, 3)])
    {
        let truth = peaky_and_flat(samples, width, seed);
        let data = &truth * uniform(width, width, seed + 100);
        for settings in [
            Ica::new(),
            Ica::new().sources(Sources::Extended),
            Ica::new().method(Method::Orthogonal),
        ] {
            let fit = settings.fit(&data).unwrap();
            assert_eq!(fit.convergence.stop, Stop::Converged);
            assert!(recovery(&fit.model, &data, &truth) > 0.99, "{settings:?} {width}");
        }
    }
}

#[test]
fn every_method_reaches_the_same_maximum() {
    let data = peaky_and_flat(4000, 4, 0) * uniform(4, 4, 1);
    let best = Ica::new().fit(&data).unwrap();
    let methods = [
        Method::Infomax,
        Method::NaturalGradient { rate: 0.5 },
        Method::PlainGradient { rate: 0.5 },
    ];
    for method in methods {
        let fit = Ica::new().method(method).tolerance(1e-4).fit(&data).unwrap();
        assert_eq!(fit.convergence.stop, Stop::Converged, "{method:?}");
        assert!((fit.model.mixing() - best.model.mixing()).amax() < 5e-3, "{method:?}");
    }
    let warm = Ica::new().start(best.model.unmixing()).fit(&data).unwrap();
    assert!((warm.model.mixing() - best.model.mixing()).amax() < 1e-5);
}

#[test]
fn orthogonal_sources_are_uncorrelated() {
    let data = laplace(2000, 5, 0) * uniform(5, 5, 1);
    let model = Ica::new().method(Method::Orthogonal).fit(&data).unwrap().model;
    let found = model.transform(&data).unwrap().to_matrix();
    assert!((found.transpose() * &found / 2000.0).is_identity(1e-10));
}

#[test]
fn a_given_density_matches_the_built_in_one() {
    let data = laplace(3000, 5, 0) * uniform(5, 5, 1);
    let logistic = Factorial(|u: f64| {
        [2.0 * (u / 2.0).cosh().ln(), (u / 2.0).tanh(), 0.5 / (u / 2.0).cosh().powi(2)]
    });
    let given = Ica::new().density(&logistic).fit(&data).unwrap().model;
    let built_in = Ica::new().sources(Sources::Logistic).fit(&data).unwrap().model;
    assert!((given.mixing() - built_in.mixing()).amax() < 1e-5);
}

#[test]
fn scores_match_finite_differences_and_separate() {
    let densities: [&dyn Density; 2] = [&Laplace::default(), &Student { degrees: 3.0 }];
    let truth = laplace(3000, 4, 0);
    let data = &truth * uniform(4, 4, 1);
    for density in densities {
        let at = |source: f64| {
            let (mut score, mut slope) = ([0.0], [0.0]);
            [density.evaluate(1, &[source], &mut score, &mut slope), score[0], slope[0]]
        };
        for (source, order) in
            [-2.0, 0.05, 0.7].into_iter().flat_map(|source| [(source, 0), (source, 1)])
        {
            let difference = (at(source + 1e-6)[order] - at(source - 1e-6)[order]) / 2e-6;
            assert!((difference - at(source)[order + 1]).abs() < 1e-7);
        }
        assert!(
            recovery(&Ica::new().density(density).fit(&data).unwrap().model, &data, &truth) > 0.995
        );
    }
}
