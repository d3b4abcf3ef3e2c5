//! The models that earlier versions saved still load, and give the results recorded then.

use std::fs;
use std::path::Path;

use latentia_io::Reader;
use serde_json::Value;

use crate::{Desk, assert_close, numbers};

/// Processors differ in their last bits, and some models are in single precision.
const TOLERANCE: f64 = 1e-3;

#[test]
fn every_fixture_gives_its_recorded_results() {
    let desk = Desk::with(&[]);
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let results = fs::read_to_string(folder.join("results.json")).unwrap();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        assert!(!name.contains(".safetensors") || results.contains(&name), "{name} is not checked");
        fs::copy(entry.path(), desk.path(&name)).unwrap();
    }
    for check in serde_json::from_str::<Vec<Value>>(&results).unwrap() {
        let line = check["run"].as_str().unwrap();
        let found = desk.json(line);
        for (key, expected) in check["json"].as_object().unwrap() {
            if expected.is_f64() || expected[0].is_f64() {
                assert_close(&numbers(&found[key]), &numbers(expected), TOLERANCE, line);
            } else {
                assert_eq!(&found[key], expected, "{line}");
            }
        }
        if let Some(rows) = check.get("out") {
            let written = Reader::new().read(desk.path("out.csv")).unwrap().to_matrix();
            assert_close(written.transpose().as_slice(), &numbers(rows), TOLERANCE, line);
        }
    }
}
