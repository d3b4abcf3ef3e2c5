use infomax::OnlineIca;
use infomax::nalgebra::DMatrix;

use super::{distance, gaussian, peaky_and_flat};

/// Feeds new mixtures, and returns the distance from their mixing afterwards.
fn feed(stream: &mut OnlineIca, mixing: &DMatrix<f64>, samples: usize, seed: u64) -> f64 {
    let sources = peaky_and_flat(samples, mixing.ncols(), seed).add_scalar(3.0);
    stream.partial_fit(&(sources * mixing.transpose())).unwrap();
    distance(&stream.model().unwrap(), mixing)
}

#[test]
fn it_follows_sudden_changes_at_any_scale() {
    for (seed, scale) in (0..6).zip([1e-30, 1.0, 1e30].into_iter().cycle()) {
        let mut stream = OnlineIca::new(4);
        for (stage, gain) in (0..).zip([1.0, 1.0, 1e3, 1.0]) {
            let mixing = gaussian(4, 4, 10 * seed + stage) * (scale * gain);
            let error = feed(&mut stream, &mixing, 150_000, 100 + stage);
            assert!(error < 0.06, "{seed} {stage}: {error}");
        }
    }
}

#[test]
fn it_follows_a_slow_turn() {
    let (mut stream, mut mixing) = (OnlineIca::new(2), gaussian(2, 2, 0));
    let (sin, cos) = 0.005f64.sin_cos();
    for step in 0..300 {
        mixing *= DMatrix::from_row_slice(2, 2, &[cos, -sin, sin, cos]);
        let error = feed(&mut stream, &mixing, 1000, step);
        assert!(step < 10 || error < 0.15, "{step}: {error}");
    }
}

#[test]
fn it_survives_silence_an_outlier_and_a_new_source() {
    let (mut stream, mixing) = (OnlineIca::new(4), gaussian(4, 3, 0));
    let silence = DMatrix::<f64>::zeros(100_000, 4);
    stream.partial_fit(&silence).unwrap();
    assert!(stream.model().is_err());
    assert!(feed(&mut stream, &mixing.columns(0, 2).into(), 20_000, 1) < 0.06);
    assert!(feed(&mut stream, &mixing, 20_000, 2) < 0.06);
    stream.partial_fit(&silence).unwrap();
    stream.partial_fit(&(gaussian(1, 4, 3) * 1e9)).unwrap();
    assert!(feed(&mut stream, &mixing, 40_000, 4) < 0.06);
    let before = stream.clone();
    assert!(stream.partial_fit(&DMatrix::from_element(1, 4, f64::NAN)).is_err());
    assert!(stream.partial_fit(&gaussian(5, 3, 0)).is_err());
    assert_eq!(stream, before);
}

#[test]
fn cutting_and_saving_the_stream_change_nothing() {
    let data = peaky_and_flat(3000, 3, 0) * gaussian(3, 3, 1);
    let (mut whole, mut cut) = (OnlineIca::new(3), OnlineIca::new(3));
    whole.partial_fit(&data).unwrap();
    for first in (0..3000).step_by(75) {
        cut.partial_fit(data.rows(first, 75)).unwrap();
        #[cfg(feature = "serde")]
        {
            let mut saved = serde_json::to_value(&cut).unwrap();
            cut = serde_json::from_value(saved.clone()).unwrap();
            saved["channels"] = 0.into();
            assert!(serde_json::from_value::<OnlineIca>(saved).is_err());
        }
    }
    assert_eq!(whole, cut);
}
