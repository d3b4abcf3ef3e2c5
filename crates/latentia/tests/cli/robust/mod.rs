//! Every command against hard inputs, absurd flags and a failing system, under caps on memory and time.

mod arguments;
mod inputs;
mod system;

use std::fs;
use std::process::{Command, Output, Stdio};

use itertools::Itertools;
use linalg_core::nalgebra::DMatrix;

use self::Answer::{File, Key, Log};
use crate::Desk;
use crate::samples::{covariance, csv, features, flags, points, square};

/// A command that reads the table `t`. Its outputs' names begin with `o.`.
struct Job {
    line: &'static str,
    table: fn() -> DMatrix<f64>,
    answer: Answer,
    /// The cases of `inputs` that have no answer, besides those that every command refuses.
    refuses: &'static str,
}

/// The result, and how it changes when the table is multiplied by s.
#[derive(Clone, Copy)]
enum Answer {
    /// This JSON key stays as it is.
    Key(&'static str),
    /// This JSON key grows by so many times ln s.
    Log(&'static str, f64),
    /// The numbers in `o.csv` are multiplied by this power of s.
    File(i32),
}

const fn job(
    line: &'static str,
    table: fn() -> DMatrix<f64>,
    answer: Answer,
    refuses: &'static str,
) -> Job {
    Job { line, table, answer, refuses }
}

#[rustfmt::skip]
const JOBS: &[Job] = &[
    job("select t -k 3 -o o.csv --plot o.svg", points, Key("indices"), "row"),
    job("sample t -k 2 --seed 1 --plot o.svg", points, Key("samples"), "row column constant"),
    job("sample t -k 2 --seed 1 --power 2 --similarity rbf --plot o.svg", points, Key("samples"), "row constant"),
    job("nystrom t -k 4 -o o.csv --save-model o.model --plot o.svg", points, File(0), "row"),
    job("nystrom t -k 2 -o o.csv --similarity linear", points, Key("relative_error"), "row huge"),
    job("outliers t -o o.csv --plot o.svg", points, Key("scores"), ""),
    job("complete t -o o.csv --plot o.svg", covariance, File(1), "row"),
    job("complete t -o o.csv", points, File(2), "row tiny huge"),
    job("fever t -o o.csv --plot o.svg", features, File(0), "row"),
    job("parts t --units 2 --epochs 3 -o o.model --codes o.csv --plot o.svg", points, Key("explained"), ""),
    job("ica t -o o.csv --save-model o.model --plot o.svg", points, File(0), "row constant"),
    job("permanent t", square, Log("log_value", 6.0), ""),
    job("permanent t --method bounds", square, Log("log_lower", 6.0), ""),
    job("design t -k 6 --effort 0.02 -o o.csv --plot o.svg", points, Log("log_det", 6.0), "row constant"),
    job("ellipsoid t --plot o.svg", points, Log("log_volume", 3.0), "tiny huge mixed"),
    job("apply parts.model t -o o.csv", points, Key("rows"), "column huge mixed"),
    job("apply ica.model t -o o.csv", points, Key("rows"), "column"),
    job("apply nystrom.model t -o o.csv", points, Key("rows"), "column"),
    job("learn t --layout table -o o.model --plot o.svg", flags, Key("baskets"), "constant tiny mixed"),
];

/// The commands that read no table, on files that `desk` makes.
const OTHERS: &[&str] = &[
    "predict story.txt --layers 1 -o o.model --plot o.svg",
    "separate mix.wav -o . --plot o.svg",
    "recommend learn.model",
    "completions bash",
];

/// A folder with a file of each kind.
fn desk() -> Desk {
    let desk = Desk::with(&[
        ("points.csv", &csv(&points())),
        ("flags.csv", &csv(&flags())),
        ("square.csv", &csv(&square())),
        ("story.txt", "the cat sat on the mat"),
    ]);
    desk.write_voices("mix.wav", 1.0);
    desk.text("parts points.csv --units 3 --epochs 3 -o parts.model");
    desk.text("ica points.csv -o - --save-model ica.model");
    desk.text("nystrom points.csv -k 4 --save-model nystrom.model");
    desk.text("learn flags.csv -o learn.model");
    desk
}

impl Desk {
    /// The command with 4 GB of address space and 30 seconds, after the shell has run `before`.
    fn capped(&self, before: &str, line: &str) -> Command {
        let threads = if line.contains("--threads") { "" } else { "--threads 2" };
        let mut shell = Command::new("sh");
        shell
            .arg("-c")
            .arg(format!("ulimit -v 4000000\n{before}\nexec timeout 30 \"$0\" {line} {threads}"))
            .arg(env!("CARGO_BIN_EXE_latentia"))
            .current_dir(&self.0)
            .stdin(Stdio::null());
        shell
    }

    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).unwrap();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).sorted().collect()
    }
}

/// Checks for a short message with one of `words`, set apart by `|`, and no result.
#[track_caller]
fn assert_refused(output: &Output, status: i32, words: &str, context: &str) {
    let notes = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(status), "{context}: {notes}");
    let error = notes.lines().find(|line| line.starts_with("error: ")).unwrap_or_default();
    assert!(words.split('|').any(|word| error.contains(word)), "{context}: {notes}");
    assert!(error.len() < 600 && output.stdout.is_empty(), "{context}: {notes}");
}
