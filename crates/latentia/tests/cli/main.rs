//! Runs the built command on files that the tests write.

mod apply;
mod complete;
mod design;
mod ellipsoid;
mod fever;
mod help;
mod ica;
mod learn;
mod nystrom;
mod outliers;
mod parts;
mod permanent;
mod predict;
#[cfg(target_os = "linux")]
mod robust;
mod sample;
mod samples;
mod saved;
mod select;
mod separate;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// A folder to run commands in.
struct Desk(TempDir);

impl Desk {
    fn with(files: &[(&str, &str)]) -> Self {
        let desk = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| desk.write(name, text));
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Spaces part the words of `line`, except within double quotes.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_latentia"));
        for (part, is_quoted) in line.split('"').zip([false, true].into_iter().cycle()) {
            if is_quoted {
                command.arg(part)
            } else {
                command.args(part.split_whitespace())
            };
        }
        command.current_dir(&self.0);
        command
    }

    fn run(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    #[track_caller]
    fn text(&self, line: &str) -> String {
        let output = self.run(line);
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{line} --json"))).unwrap()
    }

    #[track_caller]
    fn assert_fails(&self, line: &str, status: i32, words: &str) {
        let output = self.run(line);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "{message}");
        assert!(message.contains(words) && output.stdout.is_empty(), "{message}");
    }
}

/// Every number in a value, in order.
fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(values) => values.iter().flat_map(numbers).collect(),
        number => vec![number.as_f64().unwrap()],
    }
}

/// The `tolerance` is a share of the largest value expected.
#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64, context: &str) {
    assert_eq!(found.len(), expected.len(), "{context}");
    let allowed = tolerance * expected.iter().fold(0.0, |most, value| value.abs().max(most));
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).abs() <= allowed, "{context}: {found} for {expected}");
    }
}
