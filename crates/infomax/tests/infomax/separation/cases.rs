//! Awkward spectrograms.

use infomax::CoreError;
use infomax::Error;
use infomax::iva::{Complex, Iva, Spectrogram, complex_ica};
use infomax::nalgebra::{DMatrix, DVector};

use super::mixture::{Mixture, separate};
use super::rules::TIED;

const ZERO: Complex = Complex::new(0.0, 0.0);

fn small() -> Mixture {
    Mixture::new(100, 9, 2, 2)
}

fn edited(
    frames: usize,
    channels: usize,
    value: impl FnMut(usize, usize, usize) -> Complex,
) -> Spectrogram {
    Spectrogram::from_fn(frames, 9, channels, value).unwrap()
}

#[test]
fn a_value_that_is_not_finite_is_placed() {
    let value = |t, f, m| if (t, f, m) == (7, 3, 1) { Complex::new(0.0, f32::NAN) } else { ZERO };
    let error = Spectrogram::from_fn(100, 9, 2, value).unwrap_err();
    assert_eq!(error, Error::NotFiniteBin { frame: 7, bin: 3, channel: 1 });
}

#[test]
fn a_deficient_or_empty_bin_passes_through_and_spoils_no_other() {
    let z = small();
    for (gains, model) in
        [[1.0, 0.7], [0.0, 0.0]].into_iter().flat_map(|gains| TIED.map(|model| (gains, model)))
    {
        let heard = edited(100, 2, |t, f, m| {
            if f == 4 { z.heard.get(t, f, 0) * gains[m] } else { z.heard.get(t, f, m) }
        });
        let fit = Iva::new().model(model).fit(&heard).unwrap();
        let found = fit.model.apply(&heard).unwrap();
        assert_eq!(fit.deficient_bins, [4]);
        assert!(
            (0..100)
                .all(|t| found.get(t, 4, 0) == heard.get(t, 4, 0) && found.get(t, 4, 1) == ZERO)
        );
        assert!(z.quality(&found, (0..9).filter(|&f| f != 4)) > 10.0, "{model:?}");
    }
}

#[test]
fn silent_channels_are_named_and_copies_are_left_out() {
    let z = small();
    let channels = [(0, 0.0), (0, 1.0), (0, 0.7), (1, 1.0)];
    let heard = edited(100, 4, |t, f, m| z.heard.get(t, f, channels[m].0) * channels[m].1);
    let fit = Iva::new().fit(&heard).unwrap();
    assert_eq!((fit.silent_channels, fit.model.sources()), (vec![0], 2));
    assert!(z.quality(&fit.model.apply(&heard).unwrap(), 0..9) > 15.0);
    assert_eq!(Iva::new().sources(3).fit(&heard).unwrap_err(), Error::Rank { asked: 3, rank: 2 });
    assert!(matches!(
        Iva::new().reference(0).fit(&heard),
        Err(Error::Core(CoreError::Setting { .. }))
    ));
    assert!(matches!(
        Iva::new().fit(&edited(100, 2, |_, _, _| ZERO)),
        Err(Error::Core(CoreError::Empty(_)))
    ));
}

#[test]
fn leading_silence_does_no_harm() {
    let z = small();
    let heard = edited(400, 2, |t, f, m| if t < 300 { ZERO } else { z.heard.get(t - 300, f, m) });
    for model in TIED {
        assert!(z.quality(&separate(Iva::new().model(model), &heard), 0..9) > 10.0, "{model:?}");
    }
}

#[test]
fn the_output_scales_with_the_input() {
    let (z, iva) = (small(), Iva::new().max_iterations(20).tolerance(0.0));
    let plain = separate(iva, &z.heard);
    for scale in [1e-9, 1e-28, 1e28] {
        let scaled = separate(iva, &edited(100, 2, |t, f, m| z.heard.get(t, f, m) * scale));
        for (t, f) in (0..900).map(|at| (at / 9, at % 9)) {
            assert!((scaled.get(t, f, 0) / scale - plain.get(t, f, 0)).norm() < 2e-3);
        }
    }
}

#[test]
fn the_matrices_give_the_output_which_sums_to_the_reference() {
    let heard = small().heard;
    let model = Iva::new().reference(1).fit(&heard).unwrap().model;
    let found = model.apply(&heard).unwrap();
    for (t, f) in (0..900).map(|at| (at / 9, at % 9)) {
        let sources = model.matrix(f) * DVector::from_fn(2, |m, _| heard.get(t, f, m));
        assert!((0..2).all(|k| (sources[k] - found.get(t, f, k)).norm() < 1e-3));
        assert!((sources.sum() - heard.get(t, f, 1)).norm() < 1e-3);
    }
}

#[test]
fn too_few_frames_are_refused() {
    let z = small();
    let error = Iva::new().fit(&edited(3, 2, |t, f, m| z.heard.get(t, f, m))).unwrap_err();
    assert_eq!(error, Error::TooShort { frames: 3, needed: 4 });
}

#[test]
fn complex_samples_are_separated() {
    let mixture = Mixture::new(2000, 1, 3, 3);
    let samples = DMatrix::from_fn(2000, 3, |t, m| mixture.heard.get(t, 0, m));
    let unmixing = complex_ica(&samples.add_scalar(Complex::new(5.0, -2.0))).unwrap();
    let sources = samples * unmixing.transpose();
    let found = Spectrogram::from_fn(2000, 1, 3, |t, _, k| sources[(t, k)]).unwrap();
    assert!(mixture.quality(&found, 0..1) > 20.0);
}

#[cfg(feature = "serde")]
#[test]
fn saved_filters_load_whole_or_not_at_all() {
    use infomax::iva::Demixing;

    let heard = Mixture::new(100, 21, 3, 2).heard;
    let model = Iva::new().sources(2).fit(&heard).unwrap().model;
    let saved = serde_json::to_value(&model).unwrap();
    let loaded: Demixing = serde_json::from_value(saved.clone()).unwrap();
    assert_eq!(loaded, model);
    for (field, value) in [("bins", 20), ("sources", 0), ("channels", usize::MAX)] {
        let mut damaged = saved.clone();
        damaged[field] = value.into();
        assert!(serde_json::from_value::<Demixing>(damaged).is_err(), "{field}");
    }
}
