//! Read and write numeric tables as people really save them: CSV, NumPy and MAT.

#[cfg(feature = "plot")]
pub mod plot;
