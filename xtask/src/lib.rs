//! The workspace's own tasks: reproduce the figures, run the benchmarks, fetch public data.
//!
//! [`repro`], [`mod@bench`] and [`data`] are the machinery. What they run is listed in
//! [`experiments`] and [`jobs`], a module each, grouped by source. Both of those take their
//! problems from `inputs`, and judge the answers by `truth`.

pub mod bench;
pub mod data;
pub mod experiments;
mod inputs;
pub mod jobs;
pub mod repro;
mod text;
mod truth;

use std::path::{Path, PathBuf};

/// A path under the workspace's root, wherever the task was started.
pub fn workspace_path(relative: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("").join(relative)
}
