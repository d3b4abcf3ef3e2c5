//! An experiment's records as an insta snapshot.
//!
//! insta's macros report by panicking and take their orders from the environment, so the runner
//! uses its file format and its parser, and gives the verdict itself.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use insta::Snapshot;
use itertools::Itertools;

const HEADER: &str = "---\nsource: tests/tests/workspace/figures.rs\nexpression: records\n---";

pub(super) fn write(path: &Path, records: &[String]) -> Result<()> {
    fs::write(path, format!("{HEADER}\n{}\n", records.join("\n")))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Fails with the lines that differ.
pub(super) fn compare(path: &Path, records: &[String]) -> Result<()> {
    let snapshot = Snapshot::from_file(path)
        .map_err(|error| anyhow!("cannot read {}: {error}; --bless writes it", path.display()))?;
    let stored = snapshot.as_text().context("the snapshot is not text")?.to_string();

    let mut differences = String::new();
    for pair in stored.lines().zip_longest(records.iter().map(String::as_str)) {
        let (old, new) = pair.or("", "");
        if old.trim_end() != new.trim_end() {
            differences += &format!("\n        - {old}\n        + {new}");
        }
    }
    ensure!(
        differences.is_empty(),
        "The snapshot changed; if that is intended, --bless accepts it{differences}"
    );
    Ok(())
}
