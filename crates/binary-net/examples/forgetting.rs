//! Each fourfold growth of a random network buys about one more step of memory.
#![expect(clippy::print_stdout, reason = "an example prints its result")]

use binary_net::{Error, MeanField, Pairs, RandomNetwork};

fn main() -> Result<(), Error> {
    let theory = MeanField::new(1.0, 1.0)?;
    println!(" units  memory  theory");
    for units in [128, 512, 2048, 8192, 32_768] {
        let network = RandomNetwork::new(units).in_degree(100.0).run()?;
        match Pairs::new().run(&network)?.memory_time() {
            Some(steps) => println!("{units:6} {steps:7.2} {:7.2}", theory.memory_time(units)?),
            None => println!("{units:6} has not settled"),
        }
    }
    Ok(())
}
