//! Learns what goes together from a few shopping baskets, and completes another.
#![expect(clippy::print_stdout, reason = "an example prints its result")]

use dpp_learn::{Baskets, Error, Learn};

const NAMES: [&str; 6] = ["bread", "butter", "pasta", "pesto", "milk", "tea"];

fn main() -> Result<(), Error> {
    let habits: [&[usize]; 7] = [&[0, 1], &[0, 1, 4], &[2, 3], &[4, 5], &[4], &[0], &[2, 3, 4]];
    let baskets = Baskets::new(NAMES.len(), habits.iter().cycle().take(700))?;
    let model = Learn::new().fit(&baskets)?.model;
    for (item, probability) in model.recommend(&[2], 3)? {
        println!("after {}: {} ({probability:.2})", NAMES[2], NAMES[item]);
    }
    Ok(())
}
