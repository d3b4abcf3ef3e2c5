//! Finds the bars that a stream of small images is made of, and draws them.
#![expect(clippy::print_stdout, reason = "an example shows its result")]

use nnsae::Nnsae;
use nnsae::nalgebra::DMatrix;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

const SIDE: usize = 6;

fn main() -> Result<(), nnsae::Error> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut model = Nnsae::new(30).start(SIDE * SIDE)?;
    for _ in 0..20_000 {
        let bars: [bool; 2 * SIDE] = std::array::from_fn(|_| rng.random_bool(0.2));
        let pixel = |_, index: usize| f32::from(bars[index / SIDE] || bars[SIDE + index % SIDE]);
        model.partial_fit(&DMatrix::from_fn(1, SIDE * SIDE, pixel))?;
    }
    let (basis, used) = (model.basis(), model.used_units());
    println!("{} of {} units are used", used.len(), model.units());
    for line in 0..SIDE {
        let draw = |&unit: &usize| -> String {
            let weights = &basis.row(unit)[line * SIDE..][..SIDE];
            weights.iter().map(|&weight| if weight > 0.2 { '#' } else { '.' }).collect()
        };
        println!("{}", used.iter().map(draw).collect::<Vec<_>>().join(" "));
    }
    Ok(())
}
