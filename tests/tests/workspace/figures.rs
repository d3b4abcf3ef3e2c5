//! The experiments on generated data, as snapshot tests.

use std::collections::BTreeSet;
use std::{fs, thread};

use xtask::data::MANIFEST;
use xtask::experiments;
use xtask::repro::{DEFAULT_SEED, Experiment, Runner};

/// These take half of the time, so the tests give them one seed, and leave others to `--seed`.
const SLOW: [&str; 8] = [
    "binary-memory",
    "binary-capacity",
    "prediction-pooler",
    "prediction-loop",
    "dpp-exactness",
    "spike-infomax",
    "parts-scales",
    "power-samples",
];

/// Runs them side by side, since most keep only one core busy.
fn assert_pass(mut experiments: Vec<Experiment>, seed: u64) {
    let run = |share: &[Experiment]| {
        let output = tempfile::tempdir().unwrap();
        let runner = Runner { seed, output: output.path().into(), ..Runner::default() };
        let mut printed = Vec::new();
        let result = runner.run(share, &[], &mut printed);
        assert!(result.is_ok(), "{}{result:?}", String::from_utf8_lossy(&printed));
    };
    experiments.retain(|experiment| experiment.data.is_empty());
    thread::scope(|scope| {
        for share in experiments.chunks(8) {
            scope.spawn(move || run(share));
        }
    });
}

#[test]
fn claims_hold_and_snapshots_are_unchanged() {
    assert_pass(experiments::all(), DEFAULT_SEED);
}

#[test]
fn claims_hold_on_another_seed() {
    let mut quick = experiments::all();
    quick.retain(|experiment| !SLOW.contains(&experiment.name));
    assert_pass(quick, DEFAULT_SEED + 1);
}

#[test]
fn experiments_and_snapshots_pair_up() {
    let stored = fs::read_dir(Runner::default().snapshots).unwrap();
    let mut stored: Vec<_> =
        stored.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    let mut expected: Vec<_> =
        experiments::all().iter().map(|one| format!("{}.snap", one.name)).collect();
    stored.sort();
    expected.sort();
    assert_eq!(stored, expected);
}

#[test]
fn the_manifest_lists_just_the_files_that_experiments_read() {
    let read = experiments::all().into_iter().flat_map(|experiment| experiment.data);
    let read: BTreeSet<_> = read.map(|dataset| dataset.file).collect();
    assert_eq!(read, MANIFEST.iter().map(|dataset| dataset.file).collect());
}

#[test]
fn the_manual_lists_every_experiment() {
    let manual = fs::read_to_string(xtask::workspace_path("docs/figures.md")).unwrap();
    let names = experiments::all().into_iter().map(|experiment| experiment.name);
    let missing: Vec<_> = names.filter(|name| !manual.contains(&format!("`{name}`"))).collect();
    assert!(missing.is_empty(), "{missing:?}");
}
