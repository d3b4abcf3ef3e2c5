use latentia_io::{Sample, WavFormat, read_wav};
use linalg_core::nalgebra::{DMatrix, DVector};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::Desk;

const FRAMES: usize = 64_000;

/// Two noises that come and go like voices.
fn voices() -> DMatrix<f64> {
    let mut rng = StdRng::seed_from_u64(2);
    DMatrix::from_fn(FRAMES, 2, |time, voice| {
        let loudness = (time as f64 / [2300.0, 3700.0][voice]).sin().powi(4);
        [0.5, 0.25][voice] * loudness * rng.random_range(-1.0..1.0)
    })
}

/// The first channel is the sum of the voices, the second hears them at other times, and any
/// others are silent.
fn desk_with(channels: usize, sample: Sample) -> Desk {
    let (desk, voices) = (Desk::with(&[]), voices());
    let mixture = DMatrix::from_fn(FRAMES, channels, |time, channel| match channel {
        0 => voices.row(time).sum(),
        1 => 0.6 * voices[(time.saturating_sub(3), 0)] + voices[((time + 2) % FRAMES, 1)],
        _ => 0.0,
    });
    WavFormat { rate: 8000, sample }.write(desk.path("mix.wav"), &mixture).unwrap();
    desk
}

#[test]
fn each_voice_gets_a_file_at_its_own_level() {
    let desk = desk_with(3, Sample::I24);
    let found = desk.json("separate mix.wav -o out --plot out/voices.svg");
    assert_eq!(found["silent_channels"], json!([2]));
    let files = found["files"].as_array().unwrap();
    assert_eq!(files.len(), 2);
    for (file, voice) in files.iter().zip(voices().column_iter()) {
        let audio = read_wav(desk.0.path().join(file.as_str().unwrap())).unwrap();
        assert_eq!(
            (audio.format, audio.channels),
            (WavFormat { rate: 8000, sample: Sample::I24 }, 1)
        );
        let error = (DVector::from_vec(audio.samples).cast() - voice).norm() / voice.norm();
        assert!(error < 0.3, "{error}");
    }
    assert!(desk.read("out/voices.svg").contains("source-1.wav"));
}

#[test]
fn a_voice_that_the_reference_hardly_hears_is_pointed_out() {
    let desk = desk_with(2, Sample::I16);
    let apart = voices() * DMatrix::from_row_slice(2, 2, &[1.0, 0.02, 0.02, 1.0]);
    let format = WavFormat { rate: 8000, sample: Sample::I16 };
    format.write(desk.path("lapels.wav"), &apart).unwrap();
    let notes = |line| String::from_utf8(desk.run(line).stderr).unwrap();
    assert!(notes("separate lapels.wav -o out").contains("faint in channel 0: source-1.wav"));
    assert_eq!(notes("separate mix.wav -o out"), "");
}

#[test]
fn what_cannot_be_separated_is_refused() {
    desk_with(1, Sample::I16).assert_fails("separate mix.wav -o out", 1, "mono");
    let desk = desk_with(2, Sample::F32);
    desk.assert_fails("separate mix.wav -o out --sources 3", 1, "lower --sources");
    desk.assert_fails("separate mix.wav -o mix.wav", 1, "not a folder");
    std::fs::rename(desk.path("mix.wav"), desk.path("source-1.wav")).unwrap();
    desk.assert_fails("separate source-1.wav -o .", 1, "overwrite");
}
