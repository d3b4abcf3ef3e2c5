//! New text in one pass, beside Kneser-Ney, and with each part of the stack taken away.

use std::fs;

use anyhow::Result;
use hpm_stack::{Hpm, Tally};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use rand::RngExt;
use rayon::prelude::*;
use statrs::statistics::Statistics;

use super::{BYTES, scores};
use crate::data::{ALICE, AUSTEN_LONG, AUSTEN_SHORT, SHAKESPEARE};
use crate::inputs::prose::prose;
use crate::repro::{Claim, Context, Experiment, Outcome};
use crate::truth::kneser_ney;

pub(super) const GENERATED: Experiment = Experiment {
    name: "prediction-bits",
    summary: "Reads 60,000 bytes of generated text once, beside order-5 Kneser-Ney, which is told \
              the alphabet. The stack runs with and without its hierarchy and its memory.",
    data: &[],
    run: |Context { rng, .. }| {
        let mut outcome = Outcome::default();
        compare("generated text", &prose(60_000, rng), rng.random(), &mut outcome)?
            .judge(&mut outcome);
        Ok(outcome)
    },
};

pub(super) const REAL: Experiment = Experiment {
    name: "prediction-bits-real",
    summary: "Reads Alice, Shakespeare and two brief passages of Austen once each, beside order-5 \
              Kneser-Ney, which is told the alphabet. The stack runs with and without its \
              hierarchy and its memory.",
    data: &[ALICE, SHAKESPEARE, AUSTEN_SHORT, AUSTEN_LONG],
    run: real,
};

const SPANS: usize = 20;
/// Each variant's name, and whether it has the hierarchy and the memory.
const VARIANTS: [(&str, bool, bool); 4] = [
    ("default", true, true),
    ("no hierarchy", false, true),
    ("no memory", true, false),
    ("neither", false, false),
];

fn real(Context { rng, files }: &mut Context) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    let [alice, shakespeare, short, long] = [0, 1, 2, 3].map(|at| fs::read(&files[at]));
    for (name, text, reference) in [("Alice", alice?, 2.074), ("Shakespeare", shakespeare?, 2.116)]
    {
        let bits = compare(name, &text, rng.random(), &mut outcome)?;
        let sentence =
            format!("On {name}, the baseline has its reference value of {reference}: gap");
        outcome.claim(Claim::at_most(sentence, (bits.baseline - reference).abs(), 5e-4));
        bits.judge(&mut outcome);
    }
    // These show the cost of starting from nothing, and carry no claim.
    for (name, text) in [("2 kB of Austen", short?), ("7 kB of Austen", long?)] {
        compare(name, &text, rng.random(), &mut outcome)?;
    }
    Ok(outcome)
}

/// Bits a byte over a whole text.
struct Bits<'a> {
    text: &'a str,
    baseline: f64,
    /// In the order of [`VARIANTS`].
    variants: Vec<f64>,
}

impl Bits<'_> {
    fn judge(&self, outcome: &mut Outcome) {
        let saves = |who: &str, bits: f64| {
            let sentence =
                format!("On {}, {who} needs fewer bits than Kneser-Ney: % saved", self.text);
            Claim::at_least(sentence, 100.0 * (1.0 - bits / self.baseline), 2.0)
        };
        outcome.claim(saves("the default", self.variants[0]));
        outcome.control(saves("the window alone", self.variants[3]));
    }
}

/// Runs every model, and adds their figure, note and records.
fn compare<'a>(name: &'a str, text: &[u8], seed: u64, outcome: &mut Outcome) -> Result<Bits<'a>> {
    let span = text.len().div_ceil(SPANS);
    let run = |(_, has_hierarchy, has_memory)| {
        let settings = Hpm::new(BYTES).memory(has_memory).seed(seed);
        scores(if has_hierarchy { settings } else { settings.layers(1) }, text.chunks(span))
    };
    let runs: Vec<Vec<Tally>> = VARIANTS.into_par_iter().map(run).collect::<Result<_>>()?;
    let costs = kneser_ney::bits(text);
    let baseline = costs.iter().mean();
    let variants = runs
        .iter()
        .map(|spans| spans.iter().map(Tally::bits).sum::<f64>() / text.len() as f64)
        .collect_vec();

    let named = VARIANTS.iter().map(|variant| variant.0).zip(variants.iter().copied());
    let listed = named.clone().map(|(name, bits)| format!("{name} {bits:.3}")).join(", ");
    let gain = |with: usize, without: usize| 100.0 * (1.0 - variants[with] / variants[without]);
    outcome.note(format!(
        "Bits a byte on {name}: Kneser-Ney {baseline:.3}, {listed}. The hierarchy saves {:.1}% with the memory, and {:.1}% without.",
        gain(0, 1),
        gain(2, 3)
    ));
    outcome.record(&format!("{name}, Kneser-Ney"), 4, [baseline]);
    outcome.record(&format!("{name}, default and no hierarchy"), 2, [variants[0], variants[1]]);

    let ends = || (1..).map(|at| text.len().min(at * span) as f64 / 1e3);
    let curves = Panel::new("Learning", "thousands of bytes read", "bits a byte")
        .line("default", ends().zip(runs[0].iter().map(Tally::bits_per_symbol)))
        .dashed("Kneser-Ney", ends().zip(costs.chunks(span).map(Statistics::mean)));
    let savings = named.map(|(name, bits)| (name, 100.0 * (1.0 - bits / baseline)));
    let ablation = Panel::new("Ablation", "", "bits saved over Kneser-Ney, %").bars("", savings);
    outcome.figure(Figure::new(format!("One pass over {name}")).panel(curves).panel(ablation));
    Ok(Bits { text: name, baseline, variants })
}
