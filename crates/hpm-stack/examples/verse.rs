//! Learns a text file, prints its learning curve, and continues it.
//!
//! `cargo run --release -p hpm-stack --example verse -- FILE`
#![expect(clippy::print_stdout, reason = "an example")]

use hpm_stack::Hpm;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let text = match std::env::args_os().nth(1) {
        Some(path) => std::fs::read(path)?,
        None => include_bytes!("../README.md").to_vec(),
    };
    let mut stack = Hpm::new(256).start()?;
    for span in stack.learn(&text)?.curve(10) {
        println!("up to byte {:>9}: {:.3} bits a byte", span.end, span.bits_per_symbol());
    }
    let drawn: Vec<u8> = stack.generate(b"The ", 300, 0.7, 0)?.iter().map(|&s| s as u8).collect();
    println!("\nThe {}", String::from_utf8_lossy(&drawn));
    Ok(())
}
