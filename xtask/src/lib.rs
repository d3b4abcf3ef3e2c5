//! The workspace's own tasks: reproduce the figures, run the benchmarks, fetch public data.
//!
//! [`repro`] and [`mod@bench`] are the machinery. What they run is listed in [`experiments`] and
//! [`jobs`], a module each, grouped by source.

mod acoustics;
pub mod bench;
mod boltzmann;
mod chain;
mod chi_square;
pub mod data;
mod eeg;
pub mod experiments;
mod generate;
mod images;
pub mod jobs;
mod kneser_ney;
mod names;
mod number;
mod oracle;
mod prose;
pub mod repro;

use std::path::{Path, PathBuf};

/// A path under the workspace's root, wherever the task was started.
pub fn workspace_path(relative: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("").join(relative)
}
