//! The polynomials that can be evaluated, and the operations on them that keep stability.

mod determinantal;
mod elementary;
mod explicit;
mod forms;
mod graded;
mod operations;
mod partition;
mod trees;

pub use self::determinantal::Determinantal;
pub use self::elementary::Elementary;
pub use self::explicit::Explicit;
pub(crate) use self::explicit::Known;
pub use self::forms::LinearForms;
pub use self::operations::{Complement, Merged, Product, Scaled};
pub use self::partition::PartitionMatroid;
pub use self::trees::SpanningTrees;
use crate::Matroid;

/// The logarithm of 1 if `set` is one of the bases, which have `rank` items, and else of 0.
fn log_indicator(matroid: &impl Matroid, rank: usize, set: &[usize]) -> f64 {
    if set.len() == rank && matroid.is_independent(set) { 0.0 } else { f64::NEG_INFINITY }
}
