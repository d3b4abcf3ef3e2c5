//! The experiments, their runner, and the downloads of public data.

mod data;
mod figures;
mod runner;
