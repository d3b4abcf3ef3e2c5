//! Tables are read and written with the right values, on files that these tests write.

mod arrays;
mod baskets;
mod columns;
mod gaps;
mod layouts;
mod models;
mod numbers;
mod scaling;
mod schemas;
mod signals;
mod streams;
mod writing;

use std::path::PathBuf;

use latentia_io::{Error, Reader, Table};
use tempfile::TempDir;

/// A folder that is removed with its files.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }
}

fn try_read(reader: &Reader, contents: impl AsRef<[u8]>) -> Result<Table, Error> {
    reader.read(Folder::new().file("table", contents))
}

#[track_caller]
fn read_with(reader: &Reader, text: &str) -> Table {
    try_read(reader, text).unwrap_or_else(|error| panic!("{error} in {text:?}"))
}

#[track_caller]
fn read(text: &str) -> Table {
    read_with(&Reader::new(), text)
}

#[track_caller]
fn assert_refused(reader: &Reader, contents: impl AsRef<[u8]>, cause: &str) {
    let shown = String::from_utf8_lossy(contents.as_ref()).into_owned();
    match try_read(reader, contents) {
        Ok(table) => panic!("{shown:?} was read as {:?}", rows(&table)),
        Err(error) => assert!(error.to_string().contains(cause), "{shown:?}: {error}"),
    }
}

fn rows(table: &Table) -> Vec<Vec<f64>> {
    table.to_matrix().row_iter().map(|row| row.iter().copied().collect()).collect()
}
