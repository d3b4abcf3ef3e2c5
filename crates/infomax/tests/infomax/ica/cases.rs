use std::ops::ControlFlow;

use infomax::nalgebra::DMatrix;
use infomax::{CoreError, Error, Ica, Sources, Step, Stop, Unmixing, row_major};

use super::{fit, laplace, peaky_and_flat, recovery, standardized, uniform};

fn sources() -> DMatrix<f64> {
    laplace(2000, 3, 0)
}

fn mixture() -> DMatrix<f64> {
    sources() * DMatrix::from_column_slice(3, 3, &[1., 0.5, 0.2, 0.3, 1., 0.4, 0.6, 0.2, 1.])
}

fn average_referenced(mut data: DMatrix<f64>) -> DMatrix<f64> {
    data.row_iter_mut().for_each(|mut row| row.add_scalar_mut(-row.mean()));
    data
}

#[test]
fn an_average_reference_costs_one_component_however_it_is_stored() {
    let truth = laplace(8000, 12, 1);
    let exact = average_referenced(&truth * uniform(12, 13, 2) * 30.0);
    let storage: [fn(f64) -> f64; 5] = [
        |value| value,
        |value| f64::from(value as f32),
        |value| f64::from((value + 3e5) as f32),
        |value| (value * 10.0).round(),
        |value| format!("{value:.3e}").parse().unwrap(),
    ];
    for (index, store) in storage.into_iter().enumerate() {
        let data = exact.map(store);
        let model = fit(&data);
        assert_eq!(model.components(), 12, "{index}");
        assert!(recovery(&model, &data, &truth) > 0.99, "{index}");
        assert_eq!(Ica::new().highpass(1.0, 100.0).fit(&data).unwrap().model.components(), 12);
    }
    assert_eq!(Ica::new().fit(&exact.clone().cast::<f32>()).unwrap().model.components(), 12);
    let model = fit(&exact);
    let rebuilt = model.inverse_transform(&model.transform(&exact).unwrap()).unwrap();
    assert!((rebuilt.to_matrix() - &exact).amax() < 1e-9);
    assert_eq!(
        Ica::new().components(13).fit(&exact).unwrap_err(),
        Error::Rank { asked: 13, rank: 12 }
    );
}

#[test]
fn an_average_reference_shows_through_a_grid_for_each_channel() {
    // As in an EDF file whose 16 bits span each channel's own range, decoded to f32.
    let mut data = average_referenced(laplace(8000, 12, 1) * uniform(12, 13, 2) * 30.0);
    for mut channel in data.column_iter_mut() {
        let (low, step) = (channel.min(), (channel.max() - channel.min()) / 65535.0);
        channel.apply(|value| *value = low + step * ((*value - low) / step).round());
    }
    assert_eq!(Ica::new().fit(&data.cast::<f32>()).unwrap().model.components(), 12);
}

#[test]
fn a_weak_source_and_a_discrete_one_are_not_rounding() {
    let weak = DMatrix::from_column_slice(3, 3, &[1., 0.5, 1e-3, 0.3, 1., -1e-3, 0.6, 0.2, 2e-3]);
    let binary = uniform(2000, 3, 0).map(f64::signum);
    for truth in [sources(), binary] {
        let data = &truth * &weak;
        assert!(recovery(&fit(&data), &data, &truth) > 0.995);
    }
}

#[test]
fn a_flat_channel_is_named_and_kept() {
    let data = mixture().insert_column(1, 0.1).insert_column(4, 0.0);
    let found = Ica::new().fit(&data).unwrap();
    assert_eq!((found.flat_channels, found.model.components()), (vec![1, 4], 3));
    assert!(recovery(&found.model, &data, &sources()) > 0.995);
    assert_eq!(found.model.remove(&data, &[0]).unwrap().to_matrix().column(1), data.column(1));
}

#[test]
fn a_sine_and_a_square_wave_need_the_flat_density() {
    let wave = |time: usize, source| match source {
        0 => (time as f64 * 0.008).sin(),
        _ => (time as f64 * 0.012).sin().signum(),
    };
    let truth = DMatrix::from_fn(2000, 2, wave);
    let data = &truth * DMatrix::from_row_slice(2, 2, &[1.0, 0.5, 0.7, 1.0]);
    // The two waves happen to correlate at 0.09, which holds the exact maximum to 0.9988.
    assert!(recovery(&fit(&data), &data, &truth) > 0.998);
    let peaky = Ica::new().sources(Sources::Logistic).fit(&data).unwrap().model;
    assert!(recovery(&peaky, &data, &truth) < 0.8);
}

#[test]
fn units_change_nothing() {
    let clean = fit(&mixture()).transform(&mixture()).unwrap().to_matrix();
    for scale in [1e-200, 1e-6, 1e200] {
        let data = mixture() * scale;
        assert!((fit(&data).transform(&data).unwrap().to_matrix() - &clean).amax() < 1e-5);
    }
    let mixed_units = mixture() * DMatrix::from_partial_diagonal(3, 3, &[1e-13, 1.0, 1e6]);
    for data in [mixed_units, (mixture() * 2000.0).map(f64::round), mixture().add_scalar(1e9)] {
        assert!(recovery(&fit(&data), &data, &sources()) > 0.995);
    }
}

#[test]
fn sources_are_standard_ordered_and_signed() {
    let data = mixture().add_scalar(5.0);
    let model = fit(&data);
    let found = model.transform(&data).unwrap().to_matrix();
    assert!(
        (found.row_variance().add_scalar(-1.0)).amax() < 1e-10 && found.row_mean().amax() < 1e-12
    );
    let rebuilt =
        (&found * model.mixing().transpose()).map_with_location(|_, j, x| x + model.mean()[j]);
    assert!((rebuilt - &data).amax() < 1e-12);
    assert!(model.variance_shares().is_sorted_by(|first, second| first >= second));
    assert!(model.mixing().column_iter().all(|pattern| pattern.max() == pattern.amax()));
    let from_elsewhere = Ica::new().seed(7).fit(&data).unwrap().model;
    assert!((from_elsewhere.mixing() - model.mixing()).amax() < 1e-5);
}

#[test]
fn fewer_components_and_single_channels_work() {
    let two = Ica::new().components(2).fit(&mixture()).unwrap().model;
    assert_eq!((two.unmixing().shape(), two.mixing().shape()), ((2, 3), (3, 2)));
    assert!((two.unmixing() * two.mixing()).is_identity(1e-12));
    assert!((two.remove(&mixture(), &[]).unwrap().to_matrix() - mixture()).amax() < 1e-14);
    let one = mixture().columns(0, 1).into_owned();
    assert!(recovery(&fit(&one), &one, &one) > 0.999_999);
}

#[test]
fn removing_a_component_subtracts_its_pattern() {
    let (data, model) = (mixture(), fit(&mixture()));
    let found = model.transform(&data).unwrap().to_matrix();
    let expected = &data - found.column(1) * model.mixing().column(1).transpose();
    assert!((model.remove(&data, &[1, 1]).unwrap().to_matrix() - expected).amax() < 1e-12);
    assert!(matches!(model.remove(&data, &[3]), Err(Error::Core(CoreError::NoSuch { .. }))));
    let known = Unmixing::new(model.unmixing(), model.mean()).unwrap();
    assert!((known.mixing() - model.mixing()).amax() < 1e-12);
    assert!(Unmixing::new(&DMatrix::from_element(2, 3, 1.0), &[0.0; 3]).is_err());
}

#[test]
fn a_high_pass_fit_ignores_drifts() {
    let truth = laplace(6000, 4, 3);
    let clean = &truth * uniform(4, 4, 4);
    let drift =
        |time: usize, channel: usize| 300.0 * (time as f64 * 4e-4 * (channel + 1) as f64).cos();
    let data = &clean + DMatrix::from_fn(6000, 4, drift);
    let filtered = Ica::new().highpass(2.0, 200.0).fit(&data).unwrap().model;
    assert!(recovery(&filtered, &clean, &truth) > 0.995);
    assert!(recovery(&fit(&data), &clean, &truth) < 0.95);
}

#[test]
fn rare_and_gaussian_sources_do_not_stop_the_rest() {
    let mut truth = peaky_and_flat(40_000, 7, 5);
    truth
        .column_mut(0)
        .iter_mut()
        .enumerate()
        .for_each(|(time, value)| *value = f64::from(time % 9997 == 3));
    for column in [5, 6] {
        truth.set_column(column, &uniform(40_000, 12, column as u64 + 9).column_sum());
    }
    let data = standardized(truth.clone()) * uniform(7, 7, 6);
    let found = Ica::new().fit(&data).unwrap();
    assert_eq!(found.convergence.stop, Stop::Converged);
    assert!(recovery(&found.model, &data, &truth.columns(0, 5).into()) > 0.998);
}

#[test]
fn layout_and_threads_change_nothing() {
    let data = peaky_and_flat(30_000, 10, 0) * uniform(10, 10, 1);
    let by_rows = data.transpose();
    let on_threads =
        |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let view = row_major(by_rows.as_slice(), 30_000, 10).unwrap();
    let other = on_threads(3).install(|| Ica::new().fit(view).unwrap().model);
    assert_eq!(on_threads(1).install(|| fit(&data)), other);
}

#[test]
fn bad_input_is_named() {
    let mut data = mixture();
    data[(1234, 2)] = f64::NAN;
    let is_named =
        |error| matches!(error, Error::Core(CoreError::NotFinite { row: 1234, column: 2, .. }));
    assert!(is_named(Ica::new().fit(&data).unwrap_err()));
    assert!(is_named(fit(&mixture()).transform(&data).unwrap_err()));
    assert!(matches!(Ica::new().fit(&mixture().transpose()), Err(Error::TooFewSamples { .. })));
    assert!(matches!(
        Ica::new().fit(&DMatrix::from_element(9, 2, 3.0)),
        Err(Error::Core(CoreError::Empty(_)))
    ));
    for settings in
        [Ica::new().components(0), Ica::new().tolerance(f64::NAN), Ica::new().highpass(70.0, 100.0)]
    {
        assert!(settings.fit(&mixture()).is_err());
    }
    let cancel = |_: Step| ControlFlow::Break(());
    assert_eq!(
        Ica::new().progress(&cancel).fit(&mixture()).unwrap_err(),
        CoreError::Cancelled.into()
    );
    assert_eq!(
        Ica::new().max_iterations(1).fit(&mixture()).unwrap().convergence.stop,
        Stop::IterationLimit
    );
}

#[cfg(feature = "serde")]
#[test]
fn a_model_is_saved_whole_and_checked() {
    let model = Ica::new().components(2).fit(&mixture()).unwrap().model;
    let mut saved = serde_json::json!(model);
    assert_eq!(serde_json::from_value::<Unmixing>(saved.clone()).unwrap(), model);
    saved["mixing"]["shape"] = serde_json::json!([2, 3]);
    assert!(serde_json::from_value::<Unmixing>(saved).is_err());
}
