//! Prints a table as it is read: the values on standard output, and the notes on standard error.
//!
//! `cargo run -p latentia-io --example show -- FILE`

#![expect(clippy::print_stderr, reason = "an example reports to its user")]

use std::process::ExitCode;

use latentia_io::{Error, Missing, Reader, write_matrix};

fn main() -> ExitCode {
    let spec = std::env::args_os().nth(1).unwrap_or_else(|| "-".into());
    match show(spec.as_ref()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn show(spec: &std::path::Path) -> Result<(), Error> {
    let table = Reader::new().missing(Missing::Drop).read(spec)?;
    for note in table.notes() {
        eprintln!("note: {note}");
    }
    write_matrix("-", table.values(), table.column_names(), table.labels())
}
