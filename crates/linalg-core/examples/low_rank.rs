//! Shows how fast greedy pivots exhaust an rbf kernel on a line.
#![expect(clippy::print_stdout, reason = "an example shows its result")]

use linalg_core::{Error, Gram, PivotedCholesky, Precision, Residual, row_major};

fn main() -> Result<(), Error> {
    let points: Vec<f64> = (0..1000).map(|index| f64::from(index) / 1000.0).collect();
    let gram = Gram::rbf(row_major(&points, 1000, 1)?.into(), 0.3)?;
    let mut cholesky = PivotedCholesky::new(&gram, Precision::Double);
    let mut residuals: Vec<Residual> = (0..gram.len()).map(Residual::new).collect();
    while let Some(&largest) = residuals.iter().max_by(|a, b| a.value().total_cmp(&b.value()))
        && let Some(residual) = cholesky.push(largest.item())
    {
        println!("point {:3} had residual {residual:.1e}", largest.item());
        cholesky.refresh(&mut residuals);
    }
    Ok(())
}
