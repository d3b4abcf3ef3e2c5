//! Whether ten bits keep a block of four symbols.

use std::fs;

use anyhow::{Context as _, Result};
use hpm_stack::{BLOCK, Code, Codebook, Pooler, Pooling};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use rand::RngExt;

use crate::data::ALICE;
use crate::inputs::prose::prose;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const GENERATED: Experiment = Experiment {
    name: "prediction-pooler",
    summary: "Pools blocks of four characters of generated text into 10 bits of 512, and decodes \
              3,000 held-out blocks. The default pooler learns 28,000 blocks, and the slower \
              published one a quarter of them.",
    data: &[],
    run: |Context { rng, .. }| {
        run(&prose(BLOCK * (TRAINING + HELD_OUT), rng), TRAINING / 4, rng.random())
    },
};

pub(super) const REAL: Experiment = Experiment {
    name: "prediction-pooler-real",
    summary: "Pools the first 28,000 blocks of four characters of Alice into 10 bits of 512, and \
              decodes the book's last 3,000 blocks.",
    data: &[ALICE],
    run: |Context { rng, files }| run(&fs::read(&files[0])?, TRAINING, rng.random()),
};

const TRAINING: usize = 28_000;
const HELD_OUT: usize = 3_000;
/// The blocks learned between measurements.
const STRIDE: usize = 3_500;

type Block = ([u32; BLOCK], [Code; BLOCK]);

fn run(text: &[u8], published_blocks: usize, seed: u64) -> Result<Outcome> {
    let alphabet = text.iter().copied().sorted().dedup().collect_vec();
    let codebook = Codebook::new(alphabet.len(), seed)?;
    let symbols =
        text.iter().map(|byte| alphabet.partition_point(|other| other < byte) as u32).collect_vec();
    let codes: Option<Vec<Code>> = symbols.iter().map(|&symbol| codebook.code(symbol)).collect();
    let codes = codes.context("a symbol has no code")?;
    let blocks: Vec<Block> = symbols
        .into_iter()
        .zip(codes)
        .chunks(BLOCK)
        .into_iter()
        .filter_map(Itertools::collect_array::<BLOCK>)
        .map(|pairs| (pairs.map(|pair| pair.0), pairs.map(|pair| pair.1)))
        .collect();
    let held_out = &blocks[blocks.len() - HELD_OUT..];

    let learn = |pooling, count: usize| {
        let mut pooler = Pooler::new(pooling, seed)?;
        let mut shares = vec![fidelity(&pooler, held_out, &codebook)?];
        for stride in blocks[..count].chunks(STRIDE) {
            for (_, codes) in stride {
                pooler.learn(codes)?;
            }
            shares.push(fidelity(&pooler, held_out, &codebook)?);
        }
        anyhow::Ok(shares)
    };
    let (default, published) = rayon::join(
        || learn(Pooling::default(), TRAINING),
        || learn(Pooling::Published, published_blocks),
    );
    let (default, published) = (default?, published?);
    let [trained, theirs] = [&default, &published].map(|shares| shares[shares.len() - 1]);

    let keeps = |who: &str, share| {
        Claim::at_least(
            format!("{who} keeps all four symbols: share of held-out blocks"),
            share,
            0.9,
        )
    };
    let mut outcome = Outcome::default();
    outcome.claim(keeps("A pooler trained through its code", trained));
    outcome
        .control(keeps(&format!("After {published_blocks} blocks, the published pooler"), theirs));
    outcome.control(keeps("An untrained pooler", default[0]));
    outcome.record("blocks kept, trained and untrained", 2, [trained, default[0]]);

    let curve = |shares: Vec<f64>| {
        shares.into_iter().enumerate().map(|(at, share)| ((at * STRIDE) as f64, 100.0 * share))
    };
    let panel = Panel::new("Held-out blocks", "blocks learned", "all four symbols kept, %")
        .line("through its code", curve(default))
        .line("published", curve(published));
    outcome.figure(Figure::new("Training through the code keeps the block").panel(panel));
    Ok(outcome)
}

/// The share of blocks that come back whole.
fn fidelity(pooler: &Pooler, blocks: &[Block], codebook: &Codebook) -> Result<f64> {
    let mut whole = 0;
    for (symbols, codes) in blocks {
        whole += usize::from(pooler.decode(&pooler.encode(codes)?, codebook)? == *symbols);
    }
    Ok(whole as f64 / blocks.len() as f64)
}
