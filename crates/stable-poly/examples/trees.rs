//! Counts a grid's spanning trees three ways, then learns edge weights back from sampled trees.
#![expect(clippy::print_stdout, reason = "an example shows its results")]

use stable_poly::rand::SeedableRng;
use stable_poly::rand::rngs::ChaCha8Rng;
use stable_poly::{
    Base, Counting, Error, Exchange, Polynomial, Scaled, SpanningTrees, Walk, WeightFit,
    WeightedSet,
};

const SIDE: usize = 4;

fn main() -> Result<(), Error> {
    let across = (0..SIDE * SIDE).filter(|cell| cell % SIDE > 0).map(|cell| (cell - 1, cell));
    let down = (SIDE..SIDE * SIDE).map(|cell| (cell - SIDE, cell));
    let edges: Vec<_> = across.chain(down).collect();
    let grid = SpanningTrees::new(SIDE * SIDE, &edges)?;

    let count = Counting::new().run(&grid)?;
    println!("spanning trees: {:.0}", grid.log_total()?.exp());
    println!("estimate: {:.0} ± {:.0}%", count.log_value.exp(), 100.0 * count.standard_error);
    println!(
        "bounds: {:.0} to {:.0}",
        count.bounds.range.lower.exp(),
        count.bounds.range.upper.exp()
    );

    let half = edges.len() / 2;
    let planted = Scaled::new(&grid, &[vec![3_f64.ln(); half], vec![0.0; half]].concat())?;
    let mut walk = Walk::new(WeightedSet::new(planted, Base::new(&grid).members())?);
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let trees: Vec<_> = (0..1000).map(|_| walk.advance(50, &mut rng).to_vec()).collect();
    let logs = WeightFit::new().fit(&grid, &trees)?.log_weights;
    let lead = (logs[..half].iter().sum::<f64>() - logs[half..].iter().sum::<f64>()) / half as f64;
    println!("edges across weigh 3 times those down; the fit says {:.2}", lead.exp());
    Ok(())
}
