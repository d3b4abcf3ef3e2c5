//! Mixes three signals, and finds them again.
#![expect(clippy::print_stdout, reason = "an example shows its result")]

use infomax::Ica;
use infomax::nalgebra::DMatrix;

fn main() -> Result<(), infomax::Error> {
    let signal = |time: usize, source| match source {
        0 => (time as f64 / 7.0).sin(),
        1 => (time % 31) as f64 / 31.0,
        _ => f64::from(time.is_multiple_of(97)),
    };
    let mixing = DMatrix::from_row_slice(3, 3, &[1.0, 0.5, 0.2, 0.3, 1.0, 0.4, 0.6, 0.2, 1.0]);
    let fit = Ica::new().fit(&(DMatrix::from_fn(10_000, 3, signal) * mixing.transpose()))?;
    println!("{:?} after {} iterations", fit.convergence.stop, fit.convergence.iterations);
    println!("Each row picks out one signal:{:.2}", fit.model.unmixing() * mixing);
    Ok(())
}
