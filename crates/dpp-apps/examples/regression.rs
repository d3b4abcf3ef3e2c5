//! Kernel ridge regression on 100,000 points, with 60 landmarks chosen by each rule.
#![expect(clippy::print_stdout, reason = "an example shows its results")]

use dpp_apps::nalgebra::{DMatrix, DVector};
use dpp_apps::{Error, Landmarks, Nystrom};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

fn main() -> Result<(), Error> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    // Exponential coordinates: a crowd, and a long tail.
    let mut draw = |rows| DMatrix::from_fn(rows, 2, |_, _| -(1.0 - rng.random::<f64>()).ln());
    let truth = |points: &DMatrix<f64>| (points.column(0) - points.column(1)).map(f64::sin);
    let (known, fresh) = (draw(100_000), draw(10_000));

    for rule in [Landmarks::Trace, Landmarks::RandomPivots, Landmarks::Uniform] {
        let found = Nystrom::new(60).landmarks(rule).approximate(&known)?;
        let ridge = found.model.ridge(&known, truth(&known).as_slice(), 1e-3)?;
        let misses = DVector::from_vec(ridge.predict(&fresh)?) - truth(&fresh);
        let (kernel, test) = (found.relative_error(), misses.norm() / truth(&fresh).norm());
        println!("{:>13}: kernel error {kernel:.1e}, test error {test:.1e}", rule.name());
    }
    Ok(())
}
