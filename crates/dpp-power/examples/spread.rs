//! Draws points of a line at three powers, and shows how they spread.

#![expect(clippy::print_stdout, reason = "an example shows its results")]

use dpp_power::{Error, Kernel, PowerDpp, Sampling, row_major};

fn main() -> Result<(), Error> {
    let points: Vec<f64> = (0..72).map(f64::from).collect();
    let kernel = Kernel::rbf(row_major(&points, points.len(), 1)?, 6.0)?;
    for power in [0.0, 1.0, 8.0] {
        let dpp = PowerDpp::new(kernel.clone(), power)?.with_size(8)?;
        for set in Sampling::new().draws(3).seed(1).run(&dpp)?.sets {
            let mark = |item| if set.contains(&item) { 'o' } else { '.' };
            println!("p = {power}  {}", (0..points.len()).map(mark).collect::<String>());
        }
    }
    Ok(())
}
