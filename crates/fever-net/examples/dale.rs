//! Builds a model of V1 that obeys Dale's law, and sets its motifs beside those of cortex.
#![expect(clippy::print_stdout, reason = "an example shows its result")]

use fever_net::{Census, Connect, Dictionary, Error, Rule};

fn main() -> Result<(), Error> {
    let network = Connect::new().rule(Rule::Dale).run(&Dictionary::gabor(288, 6, 0)?)?;
    let interneurons = network.interneurons().map_or(0, |units| units.inputs.nrows());
    println!("{interneurons} interneurons; {:?}", network.stability()?);
    for (ours, cortex) in network.census().triads().zip(Census::cortex().triads()) {
        let [ours_ratio, cortex_ratio] = [ours, cortex].map(|triad| triad.ratio().unwrap_or(0.0));
        println!("{:4} {ours_ratio:5.2} times chance; in cortex {cortex_ratio:5.2}", ours.name);
    }
    Ok(())
}
