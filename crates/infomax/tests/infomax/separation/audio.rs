//! The STFT and the separator.

use std::f64::consts::PI;

use infomax::CoreError;
use infomax::Error;
use infomax::audio::{Separator, Stft};
use infomax::nalgebra::{Complex, DMatrix};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// Two channels that hear bursts of noise with delays and echoes, and each source at channel 0.
fn room(seconds: f64, rate: f64) -> (DMatrix<f64>, DMatrix<f64>) {
    let (samples, mut random) = ((seconds * rate) as usize, ChaCha8Rng::seed_from_u64(2));
    let loudness = |t, k: usize| (t as f64 / rate * [2.3, 3.7][k]).sin().powi(4) + 0.01;
    let dry = DMatrix::from_fn(samples, 2, |t, k| random.random_range(-1.0..1.0) * loudness(t, k));
    let late = |t: usize, k, delay: f64| {
        t.checked_sub((delay * rate) as usize).map_or(0.0, |t| dry[(t, k)])
    };
    let image = |t, m: usize, k: usize| {
        let (gain, delay) = if m == k { (1.0, 0.0) } else { (0.6, 0.001) };
        gain * late(t, k, delay) + 0.2 * late(t, k, 0.003 * (1 + m + 2 * k) as f64)
    };
    let heard = DMatrix::from_fn(samples, 2, |t, m| image(t, m, 0) + image(t, m, 1));
    (heard, DMatrix::from_fn(samples, 2, |t, k| image(t, 0, k)))
}

#[test]
fn the_transform_matches_its_definition_and_inverts() {
    for (window, hop, samples) in [(2, 1, 5), (64, 16, 1), (64, 32, 9000), (90, 7, 500)] {
        let waveform = DMatrix::from_fn(samples, 2, |t, m| ((t * t + m + 1) as f64).sin());
        let stft = Stft::new(window, hop).unwrap();
        let spectrogram = stft.analyse(&waveform).unwrap();
        for bin in 0..stft.bins() {
            let term = |t: usize| {
                let angle = PI * (t + window - 2 * hop) as f64 / window as f64;
                Complex::from_polar(
                    waveform[(t, 1)] * angle.sin().powi(2),
                    -2.0 * angle * bin as f64,
                )
            };
            let sum: Complex<f64> = (0..samples.min(2 * hop)).map(term).sum();
            let found = spectrogram.get(1, bin, 1);
            assert!((sum - Complex::new(f64::from(found.re), f64::from(found.im))).norm() < 1e-5);
        }
        assert!(
            (stft.synthesise(&spectrogram, samples).unwrap().cast::<f64>() - waveform).amax()
                < 1e-5
        );
    }
}

#[test]
fn voices_come_apart_at_any_rate_and_length_and_sum_to_the_reference() {
    for (seconds, rate) in [(8.0, 8000.0), (8.0, 44100.0), (8.0, 96000.0), (150.0, 4000.0)] {
        let (heard, images) = room(seconds, rate);
        let sources = Separator::new().run(&heard, rate).unwrap().sources.cast::<f64>();
        let error = (&sources - &images).norm() / images.norm();
        assert!(error < 0.25, "{seconds} s at {rate} Hz: relative error {error}");
        assert!((sources.column_sum() - heard.column(0)).amax() < 1e-4);
    }
}

#[test]
fn flat_and_copied_channels_give_fewer_sources() {
    let (heard, _) = room(2.0, 8000.0);
    let waveform = DMatrix::from_fn(16000, 3, |t, m| [0.1, heard[(t, 0)], 0.7 * heard[(t, 0)]][m]);
    let found = Separator::new().run(&waveform, 8000.0).unwrap();
    assert_eq!((found.sources.ncols(), found.reference, found.silent_channels), (1, 1, vec![0]));
    assert!((found.sources.cast::<f64>() - heard.column(0)).amax() < 1e-4);
}

#[test]
fn offsets_do_not_disturb_the_voices() {
    let (heard, _) = room(4.0, 8000.0);
    let shifted = heard.map_with_location(|_, channel, sample| sample + [2.0, -3.0][channel]);
    let [plain, found] =
        [heard, shifted].map(|waveform| Separator::new().run(&waveform, 8000.0).unwrap());
    assert!((found.sources.add_scalar(-1.0) - &plain.sources).norm() < 0.01 * plain.sources.norm());
}

#[test]
fn the_hiss_of_an_unused_input_is_silence_unless_it_is_needed() {
    let ((heard, images), mut random) = (room(8.0, 8000.0), ChaCha8Rng::seed_from_u64(3));
    let mut waveform = heard.insert_column(0, 0.0);
    waveform.column_mut(0).apply(|sample| *sample = random.random_range(-1e-3..1e-3));
    let found = Separator::new().run(&waveform, 8000.0).unwrap();
    assert_eq!((found.reference, found.silent_channels), (1, vec![0]));
    assert!((found.sources.cast::<f64>() - &images).norm() < 0.25 * images.norm());
    for settings in [Separator::new().sources(3), Separator::new().reference(0)] {
        assert_eq!(settings.run(&waveform, 8000.0).unwrap().sources.ncols(), 3);
    }
    let pair = Separator::new().run(waveform.columns(0, 2), 8000.0).unwrap();
    assert_eq!((pair.sources.ncols(), pair.reference), (2, 1));
}

#[test]
fn short_clips_are_kept_whole_or_refused() {
    let (heard, _) = room(1.0, 8000.0);
    for samples in [96, 300, 2000] {
        let clip = heard.rows(3000, samples);
        let sources = Separator::new().run(clip, 8000.0).unwrap().sources.cast::<f64>();
        assert!((sources.column_sum() - clip.column(0)).amax() < 1e-4);
    }
    let error = Separator::new().run(heard.rows(0, 50), 8000.0).unwrap_err();
    assert_eq!(error, Error::TooShort { frames: 50, needed: 96 });
    let error = Separator::new().window(500.0).run(&heard, 8000.0).unwrap_err();
    assert!(error.to_string().contains("seconds is 500"), "{error}");
    assert!(matches!(
        Separator::new().run(&heard, f64::NAN),
        Err(Error::Core(CoreError::Setting { .. }))
    ));
}
