//! The runner fails when it should.

use std::fs;

use anyhow::{Result, bail};
use latentia_io::plot::Figure;
use tempfile::TempDir;
use xtask::data::{Cache, Dataset};
use xtask::repro::{Claim, Context, Experiment, Outcome, Runner};

const SOUND: Experiment = toy(|_| outcome(0.5, 2.0, 1.0));

const fn toy(run: fn(&mut Context) -> Result<Outcome>) -> Experiment {
    Experiment { name: "toy", summary: "Is x < 1?", data: &[], run }
}

fn outcome(claimed: f64, control: f64, recorded: f64) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    outcome.figure(Figure::new("Toy"));
    outcome.claim(Claim::at_most("It is small", claimed, 1.0));
    outcome.control(Claim::at_most("It is small", control, 1.0));
    outcome.record("value", 3, [recorded]);
    Ok(outcome)
}

/// A runner in a folder of its own, which holds the snapshot of [`SOUND`].
fn blessed_runner() -> (Runner, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let runner = Runner {
        output: folder.path().into(),
        snapshots: folder.path().into(),
        cache: Cache { folder: folder.path().into() },
        ..Runner::default()
    };
    run(&blessing(&runner), &[SOUND]).unwrap();
    (runner, folder)
}

fn blessing(runner: &Runner) -> Runner {
    Runner { bless: true, ..runner.clone() }
}

/// What was printed, as the error if the run failed.
fn run(runner: &Runner, experiments: &[Experiment]) -> Result<String, String> {
    let mut printed = Vec::new();
    let result = runner.run(experiments, &[], &mut printed);
    let printed = String::from_utf8(printed).unwrap();
    if result.is_ok() { Ok(printed) } else { Err(printed) }
}

#[test]
fn a_sound_experiment_passes_and_reaches_the_gallery() {
    let (runner, _folder) = blessed_runner();
    assert!(run(&runner, &[SOUND]).unwrap().contains("It is small: 0.5 (at most 1)"));
    let gallery = fs::read_to_string(runner.output.join("index.html")).unwrap();
    assert!(gallery.contains("toy.svg") && gallery.contains("Is x &lt; 1?"));
    assert!(runner.output.join("toy.svg").exists());
}

#[test]
fn a_broken_claim_fails_and_cannot_be_blessed() {
    let (runner, _folder) = blessed_runner();
    let broken = toy(|_| outcome(1.5, 2.0, 1.0));
    assert!(run(&runner, &[broken]).unwrap_err().contains("FAIL  It is small: 1.5"));

    run(&blessing(&runner), &[toy(|_| outcome(1.5, 2.0, 7.0))]).unwrap_err();
    run(&runner, &[SOUND]).unwrap();
}

#[test]
fn a_control_that_holds_fails() {
    let (runner, _folder) = blessed_runner();
    assert!(
        run(&runner, &[toy(|_| outcome(0.5, 0.5, 1.0))]).unwrap_err().contains("FAIL  Control")
    );
}

#[test]
fn nan_passes_neither_a_claim_nor_a_control() {
    let (runner, _folder) = blessed_runner();
    let printed = run(&runner, &[toy(|_| outcome(f64::NAN, f64::NAN, 1.0))]).unwrap_err();
    assert_eq!(printed.matches("FAIL").count(), 2);
}

#[test]
fn a_changed_snapshot_fails_until_it_is_blessed() {
    let (runner, _folder) = blessed_runner();
    let changed = toy(|_| outcome(0.5, 2.0, 1.01));
    assert!(run(&runner, &[changed]).unwrap_err().contains("+ value: 1.01"));
    run(&blessing(&runner), &[changed]).unwrap();
    run(&runner, &[changed]).unwrap();
}

#[test]
fn a_missing_snapshot_fails() {
    let (runner, _folder) = blessed_runner();
    assert!(run(&runner, &[Experiment { name: "new", ..SOUND }]).unwrap_err().contains("--bless"));
}

#[test]
fn another_seed_checks_claims_only() {
    let (runner, _folder) = blessed_runner();
    let runner = Runner { seed: 7, ..runner };
    run(&runner, &[toy(|_| outcome(0.5, 2.0, 9.0))]).unwrap();
    run(&runner, &[toy(|_| outcome(1.5, 2.0, 1.0))]).unwrap_err();
}

#[test]
fn an_unknown_name_fails_with_the_choices() {
    let (runner, _folder) = blessed_runner();
    let error = runner.run(&[SOUND], &["boy".into()], &mut Vec::new()).unwrap_err();
    assert_eq!(error.to_string(), "unknown name `boy`; the choices are toy");
}

#[test]
fn an_error_or_an_empty_outcome_fails_without_stopping_the_rest() {
    let (runner, _folder) = blessed_runner();
    let experiments = [toy(|_| bail!("no luck")), toy(|_| Ok(Outcome::default())), SOUND];
    let printed = run(&runner, &experiments).unwrap_err();
    assert_eq!(printed.matches("FAIL").count(), 2);
    assert!(printed.contains("no luck") && printed.contains("The snapshot is unchanged"));
}

#[test]
fn public_data_is_sought_only_on_request() {
    let (runner, folder) = blessed_runner();
    fs::write(folder.path().join("table.csv"), "").unwrap();
    let data = &[Dataset { file: "table.csv", address: "", sha256: "another hash", credit: "" }];
    let experiments = [SOUND, Experiment { data, ..SOUND }];
    run(&runner, &experiments).unwrap();
    assert!(run(&Runner { real: true, ..runner }, &experiments).unwrap_err().contains("SHA-256"));
}
