//! Models of the sources' density q, each known by its score function φ = -∂ log q / ∂u.

mod factorial;
mod groups;
mod radial;

pub use factorial::{Factorial, Laplace, Student};
pub use groups::Profile;
pub use radial::{Hypergraph, Radial};

/// A density of sources, up to a constant factor. Implement it to fit your own model.
pub trait Density: Sync {
    /// Returns -log q at one sample of the sources. Writes φ to `score`, and each φᵢ's derivative in
    /// its own source to `slope`. The slopes only steer the search, so rough ones will do.
    fn evaluate(&self, sources: &[f64], score: &mut [f64], slope: &mut [f64]) -> f64;

    /// The number of sources that it models jointly. The default, `None`, says that it treats any
    /// number of them alike and independently, so that a fit may rescale and reorder them.
    fn dimension(&self) -> Option<usize> {
        None
    }

    /// [`evaluate`](Self::evaluate), summed over samples that lie one after another. Override it
    /// to vectorise across them.
    fn evaluate_all(
        &self,
        width: usize,
        sources: &[f64],
        scores: &mut [f64],
        slopes: &mut [f64],
    ) -> f64 {
        let outputs = scores.chunks_exact_mut(width).zip(slopes.chunks_exact_mut(width));
        let samples = sources.chunks_exact(width).zip(outputs);
        samples.map(|(sources, (score, slope))| self.evaluate(sources, score, slope)).sum()
    }
}
