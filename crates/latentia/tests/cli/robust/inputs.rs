//! Degenerate, extreme and damaged inputs give the right answer or a clear error.

use std::fs;

use latentia_io::Reader;
use linalg_core::nalgebra::DMatrix;
use serde_json::Value;

use super::{Answer, JOBS, Job, assert_refused, desk};
use crate::Desk;
use crate::samples::{covariance, csv, npy_header, points};

/// Keys that the manual allows to be null for some tables and not for others.
const OPTIONAL: [&str; 4] = ["gains", "held_out_error", "constant_fill_error", "triads"];

type Change = fn(&DMatrix<f64>) -> DMatrix<f64>;

const DEGENERATE: [(&str, Change); 5] = [
    ("row", |table| table.rows(0, 1).into()),
    ("column", |table| table.columns(0, 1).into()),
    ("constant", |table| table.map(|_| 2.5)),
    ("duplicated", |table| {
        table.select_rows(&Vec::from_iter((0..2 * table.nrows()).map(|row| row / 2)))
    }),
    ("mixed", |table| {
        let unit = |at: usize| [1e-150, 1e150].get(at).copied().unwrap_or(1.0);
        let of_row = |row| if table.is_square() { unit(row) } else { 1.0 };
        table.map_with_location(|row, column, value| value * unit(column) * of_row(row))
    }),
];

/// Runs the job on a table. Returns its JSON, unless the job must refuse this case.
fn attempt(desk: &Desk, job: &Job, case: &str, table: &DMatrix<f64>) -> Option<Value> {
    desk.write("t", csv(table));
    let context = format!("{} on {case}", job.line);
    let output = desk.capped("", &format!("{} --json", job.line)).output().unwrap();
    if job.refuses.split(' ').any(|refused| refused == case) {
        assert_refused(&output, 1, "error", &context);
        return None;
    }
    assert!(output.status.success(), "{context}: {}", String::from_utf8_lossy(&output.stderr));
    for name in ["o.csv", "o.svg"].into_iter().filter(|name| job.line.contains(name)) {
        let text = desk.read(name);
        let mut words = text.split(|letter: char| !letter.is_alphanumeric());
        assert!(!words.any(|word| word == "NaN" || word == "inf"), "{context}: {name}");
    }
    Some(serde_json::from_slice(&output.stdout).unwrap())
}

/// JSON writes a number that is not finite as null.
fn assert_no_new_null(found: &Value, plain: &Value, context: &str) {
    let has_null = |value: &Value| value.to_string().contains("null");
    for (key, value) in found.as_object().unwrap() {
        let may_be_null = has_null(&plain[key]) || OPTIONAL.contains(&key.as_str());
        assert!(may_be_null || !has_null(value), "{context}: {key} is {value}");
    }
}

/// The job's answer, taken back to the table's own scale.
fn answer(desk: &Desk, job: &Job, json: &Value, scale: f64) -> Vec<f64> {
    match job.answer {
        Answer::Key(key) => crate::numbers(&json[key]),
        Answer::Log(key, times) => vec![json[key].as_f64().unwrap() - times * scale.ln()],
        Answer::File(power) => {
            let table = Reader::new().read(desk.path("o.csv")).unwrap().to_matrix();
            table.iter().map(|value| value / scale.powi(power)).collect()
        }
    }
}

#[test]
fn degenerate_and_extreme_tables_give_the_right_answer_or_an_error() {
    let desk = desk();
    for job in JOBS {
        let table = (job.table)();
        let plain = attempt(&desk, job, "plain", &table).unwrap();
        let expected = answer(&desk, job, &plain, 1.0);
        for (case, scale) in [("tiny", 1e-300), ("huge", 1e300)] {
            let Some(json) = attempt(&desk, job, case, &(&table * scale)) else { continue };
            let context = format!("{} on {case}", job.line);
            assert_no_new_null(&json, &plain, &context);
            crate::assert_close(&answer(&desk, job, &json, scale), &expected, 1e-4, &context);
        }
        for (case, change) in DEGENERATE {
            if let Some(json) = attempt(&desk, job, case, &change(&table)) {
                assert_no_new_null(&json, &plain, &format!("{} on {case}", job.line));
            }
        }
    }
}

#[test]
fn one_wild_covariance_is_refused_by_either_method() {
    let mut table = covariance();
    (table[(1, 2)], table[(2, 1)]) = (1e300, 1e300);
    let desk = Desk::with(&[("t", &csv(&table))]);
    for flags in ["", "--method stitch --rank 2"] {
        desk.assert_fails(&format!("complete t -o o.csv {flags}"), 1, "no covariance");
    }
}

#[test]
fn damaged_tables_are_refused() {
    let desk = desk();
    for job in JOBS {
        let table = (job.table)();
        let (text, (rows, columns)) = (csv(&table), table.shape());
        let array = |first: f64, rows: u64| {
            let values =
                std::iter::once(first).chain(table.transpose().data.as_vec()[1..].to_vec());
            [npy_header(rows, columns), values.flat_map(f64::to_le_bytes).collect()].concat()
        };
        let mut cases = vec![
            ("empty", Vec::new(), "no rows|no basket"),
            ("header", text.lines().next().unwrap().into(), "no rows|no basket"),
            ("cut text", text[..text.rfind(',').unwrap()].into(), "line"),
            ("cut array", array(1.0, rows as u64 + 1), "damaged"),
            ("terabyte", array(1.0, 1 << 36), "damaged"),
            ("infinite", array(f64::INFINITY, rows as u64), "row 0, column 0"),
        ];
        // To `complete` it is a gap.
        if !job.line.starts_with("complete") {
            cases.push(("NaN", array(f64::NAN, rows as u64), "row 0, column 0"));
        }
        for (case, bytes, words) in cases {
            desk.write("t", bytes);
            let output = desk.capped("", job.line).output().unwrap();
            assert_refused(&output, 1, words, &format!("{} on {case}", job.line));
        }
    }
    assert!(!desk.names().iter().any(|name| name.starts_with("o.")));
}

#[test]
fn damaged_models_and_recordings_are_refused() {
    let desk = desk();
    desk.text("predict story.txt --layers 1 -o predict.model");
    for (name, line) in [
        ("parts.model", "apply t points.csv -o o.csv"),
        ("parts.model", "parts points.csv --resume t -o o.model"),
        ("ica.model", "apply t points.csv -o o.csv"),
        ("nystrom.model", "apply t points.csv -o o.csv"),
        ("learn.model", "recommend t"),
        ("predict.model", "predict --model t --generate 5"),
    ] {
        let whole = fs::read(desk.path(name)).unwrap();
        let terabyte = [&(1_u64 << 40).to_le_bytes(), &whole[8..]].concat();
        for bytes in [&[][..], &whole[..whole.len() - 1], &terabyte] {
            desk.write("t", bytes);
            assert_refused(
                &desk.capped("", line).output().unwrap(),
                1,
                "not a Latentia model|damaged",
                line,
            );
        }
    }
    let line = "separate t -o o.folder";
    let whole = fs::read(desk.path("mix.wav")).unwrap();
    for bytes in [&[][..], &whole[..30]] {
        desk.write("t", bytes);
        assert_refused(&desk.capped("", line).output().unwrap(), 1, "t: ", line);
    }
    desk.write_voices("t", 0.0);
    assert_refused(&desk.capped("", line).output().unwrap(), 1, "sound", line);
    assert!(!desk.path("o.folder").exists());
}

#[test]
fn separation_follows_the_level_of_the_recording() {
    let desk = Desk::with(&[]);
    let shape = |level: f64| {
        desk.write_voices("mix.wav", level);
        desk.text("separate mix.wav -o .");
        let source = Reader::new().read(desk.path("source-0.wav")).unwrap().to_matrix();
        (&source / source.amax()).data.as_vec().clone()
    };
    let expected = shape(1.0);
    for level in [1e-30, 1e30] {
        crate::assert_close(&shape(level), &expected, 1e-2, &format!("at {level:e}"));
    }
}

#[test]
fn work_past_a_limit_is_refused() {
    let desk = desk();
    for (name, rows, columns) in
        [("tall.npy", 100_000, 2), ("wide.npy", 2, 20_000), ("dense.npy", 60, 60)]
    {
        let table = DMatrix::from_fn(rows, columns, |i, j| {
            2.0 + ((i * i + 7 * j * j + i * j) as f64).sin()
        });
        latentia_io::write_matrix(desk.path(name), &table, None, None).unwrap();
    }
    desk.write("huge.csv", csv(&(points() * 1e300)));
    desk.write(
        "chain.txt",
        (0..2100).map(|item| format!("i{item},i{}\n", item + 1)).collect::<String>(),
    );
    for (line, status, words) in [
        ("select tall.npy -k 100000 --similarity rbf", 1, "past the limit"),
        ("sample tall.npy --similarity rbf --method ldl", 1, "past the limit"),
        ("nystrom tall.npy -k 100000", 1, "past the limit"),
        ("outliers tall.npy --size 50000", 1, "at most"),
        ("fever tall.npy -o o.npy", 1, "past the limit"),
        ("complete wide.npy -o o.npy", 1, "past the limit"),
        ("ellipsoid wide.npy", 1, "past the limit"),
        ("ica wide.npy -o o.npy", 1, "--transpose"),
        ("design wide.npy -k 3", 1, "at most"),
        ("permanent dense.npy", 1, "--method bounds"),
        ("learn chain.txt --kind full", 1, "2000"),
        ("select points.csv -k N", 1, "60"),
        ("select points.csv -k 0", 2, "at least 1"),
        ("select points.csv -k -1", 2, "at least 1"),
        ("select points.csv -k 1 --threads N", 2, "1024"),
        ("sample points.csv -k 2 --draws N", 1, "fewer draws"),
        ("sample points.csv -k 2 --draws 100000000", 1, "fewer draws"),
        ("sample points.csv -k 2 --power 2 --burn-in N", 1, "at most"),
        ("sample points.csv -k 2 --power 2 --thinning N", 1, "at most"),
        ("sample points.csv -k 2 --power nan", 2, "from 0 up"),
        ("nystrom points.csv -k 2 --bandwidth inf", 2, "positive"),
        ("complete points.csv -o o.csv --rank N", 1, "rank"),
        ("parts points.csv -o o.model --units N", 1, "fewer units"),
        ("parts points.csv -o o.model --units 2 --batch N", 1, "smaller batch"),
        ("parts points.csv -o o.model --units 2 --epochs N", 1, "at most"),
        ("ica points.csv -o o.csv --components N", 1, "rank 3"),
        ("separate mix.wav -o . --sources N", 1, "lower --sources"),
        ("predict story.txt --generate N", 2, "--generate"),
        ("permanent square.csv --method estimate --samples N", 1, "samples"),
        ("design huge.csv -k 9 --terms quadratic", 1, "rescale"),
        ("design points.csv -k N", 1, "runs"),
        ("design --factor x=0:1 -k 3 --levels N", 1, "levels"),
    ] {
        let line = line.replace('N', &u64::MAX.to_string());
        assert_refused(&desk.capped("", &line).output().unwrap(), status, words, &line);
    }
}
