//! Runs the built command on files that the tests write.

mod apply;
mod complete;
mod design;
mod ellipsoid;
mod fever;
mod ica;
mod learn;
mod nystrom;
mod outliers;
mod parts;
mod permanent;
mod predict;
mod sample;
mod select;
mod separate;

use std::fs;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// A folder to run commands in.
struct Desk(TempDir);

impl Desk {
    fn with(files: &[(&str, &str)]) -> Self {
        let desk = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| fs::write(desk.0.path().join(name), text).unwrap());
        desk
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn run(&self, line: &str) -> Output {
        Command::new(env!("CARGO_BIN_EXE_latentia"))
            .args(line.split_whitespace())
            .current_dir(&self.0)
            .output()
            .unwrap()
    }

    #[track_caller]
    fn text(&self, line: &str) -> String {
        let output = self.run(line);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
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

#[test]
fn every_help_ends_with_an_example() {
    let desk = Desk::with(&[]);
    let overview = desk.text("--help");
    let commands = overview
        .lines()
        .skip_while(|&line| line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    let commands: Vec<&str> = commands.filter(|&command| command != "help").collect();
    assert!(commands.contains(&"select"));
    for command in commands {
        let help = desk.text(&format!("{command} --help"));
        assert!(
            help.lines().last().unwrap().trim().starts_with(&format!("latentia {command} ")),
            "{help}"
        );
    }
}
