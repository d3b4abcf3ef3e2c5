use itertools::Itertools;
use latentia_io::{Reader, write_complex};
use linalg_core::nalgebra::{Complex, DMatrix};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::Desk;

const SAMPLES: usize = 4000;
const BLINK: [f64; 4] = [90.0, 70.0, 20.0, 2.0];

/// Four channels at 100 Hz without their blinks, and a desk with `eeg.csv`, which has them.
fn recording() -> (DMatrix<f64>, Desk) {
    let mut rng = StdRng::seed_from_u64(1);
    let sources = DMatrix::from_fn(SAMPLES, 3, |time, source| match source {
        0 => (0.63 * time as f64).sin(),
        _ => rng.random_range(-1.0..1.0_f64).powi(5),
    });
    let mixing = DMatrix::from_row_slice(3, 4, &[1., 2., 4., 9., 8., -5., 3., 1., 2., 6., -9., 4.]);
    let clean = (sources * mixing).add_scalar(50.0);
    let mut text = "time,Fp1,Fp2,state,Cz,O1,<dead>\n".to_owned();
    for time in 0..SAMPLES {
        let blink = (-((time % 500) as f64 / 6.0 - 40.0).powi(2)).exp();
        let [a, b, c, d] = [0, 1, 2, 3].map(|j| clean[(time, j)] + BLINK[j] * blink);
        text += &format!("{},{a},{b},rest,{c},{d},7\n", time as f64 / 100.0);
    }
    (clean, Desk::with(&[("eeg.csv", &text)]))
}

fn matrix(desk: &Desk, reader: Reader, name: &str) -> DMatrix<f64> {
    reader.read(desk.0.path().join(name)).unwrap().to_matrix()
}

#[test]
fn the_blink_is_shown_and_removed() {
    let (clean, desk) = recording();
    let line = "ica eeg.csv --highpass 1 --rate 100";
    let found = desk.json(&format!("{line} -o sources.npy --plot ica.svg"));
    assert_eq!((&found["components"], &found["converged"]), (&json!(4), &json!(true)));
    assert_eq!(found["strongest_channels"][0], json!(["Fp1", "Fp2", "Cz"]));
    assert_eq!(found["flat_channels"], json!(["<dead>"]));
    assert!(found["kurtosis"][0].as_f64().unwrap() > 10.0);
    assert_eq!(desk.read("ica.svg").matches("<image").count(), 4);

    assert!(desk.text(&format!("{line} --remove 0 -o clean.csv")).contains("Cz  (removed)"));
    let text = desk.read("clean.csv");
    assert!(text.starts_with("time,Fp1,Fp2,state,Cz,O1,"), "{}", &text[..80]);
    assert!(
        text.lines().nth(2).is_some_and(|row| row.starts_with("0.01,") && row.contains(",rest,"))
    );
    let [before, after] =
        ["eeg.csv", "clean.csv"].map(|name| matrix(&desk, Reader::new().columns("Fp1:O1"), name));
    assert!((before.row_mean() - after.row_mean()).amax() < 1e-9);
    assert!((before - &clean).row_variance().max() > 100.0);
    assert!((after - clean).row_variance().max() < 0.1);
}

#[test]
fn the_mixing_matrix_and_a_saved_model_agree_with_the_sources() {
    let (_, desk) = recording();
    desk.text("ica eeg.csv -o sources.npy --mixing mixing.csv --save-model model");
    let [sources, mixing] =
        ["sources.npy", "mixing.csv"].map(|name| matrix(&desk, Reader::new(), name));
    let channels = matrix(&desk, Reader::new().drop("time"), "eeg.csv");
    assert!((channels - &sources * mixing.transpose()).row_variance().max() < 1e-12);

    assert_eq!(desk.json("apply model eeg.csv -o again.npy")["columns"], 4);
    assert_eq!(matrix(&desk, Reader::new(), "again.npy"), sources);
    desk.text("apply model eeg.csv --remove 0,2 -o applied.csv");
    desk.text("ica eeg.csv --remove 0,2 -o fitted.csv");
    assert!(desk.read("applied.csv") == desk.read("fitted.csv"));
}

#[test]
fn raw_frames_and_sound_go_in_and_out() {
    let (_, desk) = recording();
    desk.text("ica eeg.csv --columns Fp1:O1 -o sources.fdt");
    std::fs::write(desk.path("cap.locs"), "1 0 .5 A\n2 90 .5 B\n3 180 .5 C\n4 0 0 D\n").unwrap();
    let found = desk.json("ica sources.fdt --locations cap.locs --rate 8000 -o sources.wav");
    assert_eq!(found["channels"], json!(["A", "B", "C", "D"]));
    assert!((matrix(&desk, Reader::new(), "sources.wav").amax() - 0.99).abs() < 1e-6);
    assert_eq!(desk.json("ica sources.wav -o again.npy")["rate"], 8000.0);
    desk.assert_fails("ica sources.fdt -o out.npy", 1, "--channels");
}

#[test]
fn a_reduced_rank_and_an_unfinished_fit_are_said() {
    let (_, desk) = recording();
    desk.text("ica eeg.csv --remove 0 -o clean.csv");
    let notes = |line| String::from_utf8(desk.run(line).stderr).unwrap();
    assert!(notes("ica clean.csv -o out.npy").contains("have rank 3"));
    let said = notes("ica eeg.csv -o out.npy --max-iterations 1");
    assert!(
        ["did not converge", "<dead>", "time axis"].iter().all(|words| said.contains(words)),
        "{said}"
    );
}

#[test]
fn every_method_finds_the_blink() {
    let (_, desk) = recording();
    for method in ["orthogonal", "infomax --density extended", "sobi"] {
        let found = desk.json(&format!("ica eeg.csv -o out.npy --method {method}"));
        assert_eq!(found["strongest_channels"][0], json!(["Fp1", "Fp2", "Cz"]), "{method}");
    }
}

#[test]
fn complex_channels_give_complex_sources() {
    let (desk, mut rng) = (Desk::with(&[]), StdRng::seed_from_u64(3));
    let sources = DMatrix::from_fn(SAMPLES, 2, |_, _| {
        let (sine, cosine) = rng.random_range(0.0..std::f32::consts::TAU).sin_cos();
        Complex::new(cosine, sine) * rng.random::<f32>().powi(4)
    });
    let mixing = DMatrix::from_fn(2, 2, |i, j| Complex::new(1.0, (i + 2 * j) as f32 - 1.0));
    write_complex(desk.path("z.npy"), &(&sources * mixing)).unwrap();
    assert_eq!(desk.json("ica z.npy -o out.npy")["components"], 2);
    let out = Reader::new().read_exact(desk.path("out.npy")).unwrap();
    let out =
        out.real.zip_map(&out.imaginary.unwrap(), |re, im| Complex::new(re as f32, im as f32));
    for source in sources.column_iter() {
        let mut matches =
            out.column_iter().map(|found| found.normalize().dotc(&source.normalize()));
        assert!(matches.any(|correlation| correlation.norm_sqr() > 0.98));
    }
    desk.assert_fails("ica z.npy -o out.npy --remove 0", 1, "complex");
}

#[test]
fn faults_name_their_way_out() {
    let (_, desk) = recording();
    desk.assert_fails("ica eeg.csv --transpose -o out.npy", 1, "--transpose");
    desk.assert_fails("ica eeg.csv --highpass 1 -o out.npy", 1, "--rate");
    desk.assert_fails("ica eeg.csv -o out.wav", 1, "--rate");
    desk.assert_fails("ica eeg.csv --remove 0 -o out.edf", 1, "an EDF file");
    desk.assert_fails("ica eeg.csv --remove 4 -o out.npy", 1, "no component 4");
    desk.assert_fails("ica eeg.csv --components 5 -o out.npy", 1, "rank 4");
    desk.assert_fails("ica eeg.csv --remove 0 -o eeg.csv", 1, "overwrite");
    assert!(!desk.path("out.npy").exists());
}

#[test]
fn a_recording_too_short_to_trust_is_said_to_be() {
    let (_, desk) = recording();
    let short = Desk::with(&[("eeg.csv", &desk.read("eeg.csv").lines().take(31).join("\n"))]);
    let [long, short] = [desk, short]
        .map(|desk| String::from_utf8(desk.run("ica eeg.csv -o out.npy").stderr).unwrap());
    assert!(short.contains("30 samples are too few to trust"), "{short}");
    assert!(!long.contains("too few"), "{long}");
}

#[test]
fn captions_hold_only_whole_names() {
    let names = "EEG Fp1-REF,EEG Fp2-REF,state,EEG Cz-REF";
    let text = recording().1.read("eeg.csv").replacen("Fp1,Fp2,state,Cz", names, 1);
    let desk = Desk::with(&[("eeg.csv", &text)]);
    desk.text("ica eeg.csv -o out.npy --plot ica.svg");
    assert!(desk.read("ica.svg").lines().join("").contains("on EEG Fp1-REF, EEG Fp2-REF<"));
}
