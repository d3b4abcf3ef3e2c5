//! The author's metric, under the author's noise.

use std::fs;
use std::iter::repeat_n;

use anyhow::{Context as _, Result};
use hpm_stack::{Hpm, Tally};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use rand::RngExt;
use statrs::statistics::Statistics;

use super::{BYTES, scores};
use crate::data::{ALICE, AUSTEN_SHORT};
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "prediction-recall",
    summary: "Drops a tenth of each code's bits and adds a stray one, as the author does. Recall is \
              the share of the next noisy code's bits that are predicted, so it cannot pass about \
              0.9, and is not the share of characters. It is taken over the last tenth of 120 \
              passes of his short text, and over the whole of one pass of Alice.",
    data: &[AUSTEN_SHORT, ALICE],
    run,
};

const PASSES: usize = 120;
const SPANS: usize = 20;
/// The source's dense pooler is slow, so its control sees only so many bytes.
const CONTROL_BYTES: usize = 40_000;

fn run(Context { rng, files }: &mut Context) -> Result<Outcome> {
    // The author's reader repeats the last character each time that it wraps.
    let mut short = fs::read(&files[0])?;
    short.extend(short.last().copied());
    let looped = repeat_n(short, PASSES).concat();
    let alice = fs::read(&files[1])?;

    let mut outcome = Outcome::default();
    let mut figure = Figure::new("Recall under the author's noise");
    for (name, text, scored, bound, authors) in
        [("the short text", looped, SPANS / 10, 0.8, 0.65), ("Alice", alice, SPANS, 0.5, 0.32)]
    {
        let (seed, span) = (rng.random(), text.len().div_ceil(SPANS));
        let recalls = |settings: Hpm, text: &[u8]| {
            let spans = scores(settings.noise(true).recall(true).seed(seed), text.chunks(span))?;
            spans.iter().map(Tally::recall).collect::<Option<Vec<f64>>>().context("no recall")
        };
        let (default, bare) = rayon::join(
            || recalls(Hpm::new(BYTES), &text),
            || recalls(Hpm::new(BYTES).memory(false), &text),
        );
        let (default, bare) = (default?, bare?);
        let source = recalls(Hpm::source(BYTES), &text[..CONTROL_BYTES])?;
        let [with, without] = [&default, &bare].map(|curve| curve[SPANS - scored..].mean());

        let recalls_well = |who: &str, recall| {
            Claim::at_least(
                format!("On {name}, {who} predicts the next code: recall"),
                recall,
                bound,
            )
        };
        outcome.claim(recalls_well("the default", with));
        outcome.control(recalls_well(
            "the source's wiring, after 40,000 bytes,",
            source[source.len() - 1],
        ));
        outcome.note(format!("On {name}, recall is {without:.3} with the memory off."));
        outcome.record(name, 2, [with]);

        let curve =
            |recalls: Vec<f64>| (1..).map(|at| (at * span) as f64 / 1e3).zip(recalls).collect_vec();
        figure = figure.panel(
            Panel::new(format!("On {name}"), "thousands of bytes", "recall")
                .line("default", curve(default))
                .line("memory off", curve(bare))
                .line("source's wiring", curve(source))
                .dashed("author's figure", [(0.0, authors), (text.len() as f64 / 1e3, authors)]),
        );
    }
    outcome.note("The author reports 0.65 on the short text after 4.5 million characters, and 0.32 on a large text that is not Alice.");
    outcome.figure(figure);
    Ok(outcome)
}
