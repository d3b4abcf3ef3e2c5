use std::fs::{self, File};
use std::process::Command;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use crate::Desk;

const VERSE: &str = "the tide comes in, the tide goes out, and gulls wheel over the quay.\n";

fn number(report: &Value, key: &str) -> f64 {
    report[key].as_f64().unwrap()
}

#[test]
fn a_repeated_line_is_learned_and_continued() {
    let desk = Desk::with(&[("verse.txt", &VERSE.repeat(40))]);
    let line =
        format!("predict verse.txt --generate {} --temperature 0 --plot curve.svg", VERSE.len());
    let report = desk.json(&line);
    assert!(number(&report, "bits_per_symbol") < 0.6 && number(&report, "accuracy") > 0.9);
    assert_eq!(report["generated"], VERSE);
    assert!(desk.read("curve.svg").contains("bits a byte"));
}

#[test]
fn noise_costs_its_entropy_from_a_file_or_from_standard_input() {
    // Long enough to be read in two chunks.
    let mut rng = StdRng::seed_from_u64(0);
    let noise: String = (0..70_000).map(|_| rng.random_range('a'..='d')).collect();
    let desk = Desk::with(&[("noise.txt", &noise)]);
    let report = desk.json("predict noise.txt --layers 1");
    assert_eq!(report["symbols"], noise.len());
    assert!((2.0..2.1).contains(&number(&report, "bits_per_symbol")), "{report}");

    let piped = Command::new(env!("CARGO_BIN_EXE_latentia"))
        .args(["predict", "-", "--layers", "1", "--json"])
        .stdin(File::open(desk.path("noise.txt")).unwrap())
        .output()
        .unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&piped.stdout).unwrap(), report);
}

#[test]
fn resuming_is_the_same_as_reading_on() {
    let text = VERSE.repeat(6);
    let (head, tail) = text.split_at(101);
    let desk = Desk::with(&[("all.txt", &text), ("head.txt", head), ("tail.txt", tail)]);
    let whole = desk.json("predict all.txt --generate 50 -o all.model");
    let first = desk.json("predict head.txt -o head.model");
    let sample = format!("--generate 50 --seed {}", whole["seed"]);
    let second = desk.json(&format!("predict tail.txt --model head.model {sample}"));

    let bits = |report| number(report, "bits_per_symbol") * number(report, "symbols");
    assert!((bits(&first) + bits(&second) - bits(&whole)).abs() < 1e-6);
    assert_eq!((&second["seen"], &second["generated"]), (&whole["seen"], &whole["generated"]));
    let alone = desk.json(&format!("predict --model all.model {sample}"));
    assert_eq!((&alone["generated"], &alone["accuracy"]), (&whole["generated"], &Value::Null));
}

#[test]
fn each_setting_changes_the_model() {
    let desk = Desk::with(&[("verse.txt", &VERSE.repeat(4))]);
    let bits = |flags| number(&desk.json(&format!("predict verse.txt{flags}")), "bits_per_symbol");
    let default = bits("");
    assert!(bits(" --wiring source") > default && bits(" --no-memory") > default);
    assert_ne!(bits(" --layers 1"), default);
}

#[test]
fn generated_bytes_cannot_steer_the_terminal_or_break_the_json() {
    let desk = Desk::with(&[]);
    fs::write(desk.path("raw.bin"), b"\x1b[2J\xc2\x9b\x07\0\xff\"\\\r".repeat(60)).unwrap();
    let line = "predict raw.bin --generate 60 --temperature 0";
    let printed = desk.text(line);
    assert!(printed.contains("[2J") && !printed.replace('\n', "").contains(char::is_control));
    assert!(desk.json(line)["generated"].as_str().unwrap().contains("\x07\0\u{FFFD}\"\\"));
}

#[test]
fn bad_input_is_refused_and_nothing_is_lost() {
    let desk = Desk::with(&[("verse.txt", VERSE), ("empty.txt", ""), ("old.model", "kept")]);
    desk.assert_fails("predict empty.txt -o old.model", 1, "empty.txt: it is empty");
    desk.assert_fails("predict absent.txt -o old.model", 1, "absent.txt");
    desk.assert_fails("predict verse.txt --model old.model", 1, "old.model");
    desk.assert_fails("predict verse.txt -o verse.txt", 1, "verse.txt");
    desk.assert_fails("predict verse.txt --model old.model --layers 2", 2, "--layers");
    desk.assert_fails("predict verse.txt --generate 5 --temperature nan", 2, "from 0 up");
    desk.assert_fails("predict verse.txt -o k.svg --plot ./k.svg", 1, "two outputs");
    desk.assert_fails("predict verse.txt --memory-limit 0", 2, "1..=2048");
    desk.assert_fails("predict verse.txt --memory-limit 2049", 2, "1..=2048");
    desk.text("predict verse.txt --memory-limit 2048");
    assert_eq!([desk.read("old.model"), desk.read("verse.txt")], ["kept", VERSE]);
}
