//! Models of the sources' density q, each known by its score function φ = -∂ log q / ∂u.

mod factorial;
mod groups;
mod radial;

pub use factorial::{Factorial, Laplace, Student};
pub use groups::Profile;
pub use radial::{Hypergraph, Radial};

/// A density of sources, up to a constant factor. Implement it to fit your own model.
pub trait Density: Sync {
    /// Returns the sum of -log q over samples of `width` sources, which lie one after another.
    /// Writes φ to `scores`, and each φᵢ's derivative in its own source to `slopes`. The slopes only
    /// steer the search, so rough ones will do.
    fn evaluate(
        &self,
        width: usize,
        sources: &[f64],
        scores: &mut [f64],
        slopes: &mut [f64],
    ) -> f64;

    /// The number of sources that it models jointly. The default, `None`, says that it treats any
    /// number of them alike and independently, so that a fit may rescale and reorder them.
    fn dimension(&self) -> Option<usize> {
        None
    }
}
