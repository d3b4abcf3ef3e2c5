//! Plans 12 runs for a quadratic model, then the 4 that add most to them.
#![expect(clippy::print_stdout, reason = "an example shows its result")]

use opt_design::{Error, Exact, Factor, Model, Terms};

fn main() -> Result<(), Error> {
    let factors =
        vec![Factor::range("temp", 150.0, 200.0, 3), Factor::range("time", 10.0, 30.0, 3)];
    let model = Model::new(factors, Terms::Quadratic)?;
    let first = Exact::new(12).plan(&model)?;
    let second = Exact::new(4).fixed(&first.runs).plan(&model)?;
    for plan in [&first, &second] {
        println!("efficiency of at least {:.3}", plan.quality.efficiency);
        (0..plan.runs.nrows()).for_each(|run| println!("  {:?}", plan.runs.row(run)));
    }
    Ok(())
}
