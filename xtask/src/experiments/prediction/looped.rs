//! A looped text, where the hierarchy tells apart what a window of four cannot.

use std::fs;
use std::iter::repeat_n;

use anyhow::Result;
use hpm_stack::{Hpm, Tally};
use latentia_io::plot::{Figure, Panel};
use rand::RngExt;
use rayon::prelude::*;
use statrs::statistics::Statistics;

use super::{BYTES, scores};
use crate::data::AUSTEN_SHORT;
use crate::experiments::series::counted;
use crate::inputs::prose::prose;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const GENERATED: Experiment = Experiment {
    name: "prediction-loop",
    summary: "Repeats a generated text 30 times, with the memory off, and scores the last three \
              passes. At 1,904 bytes the blocks of every layer fall alike on each pass; at 1,911 \
              they shift. One layer is the window alone.",
    data: &[],
    run: |Context { rng, .. }| run(&prose(UNALIGNED, rng), rng.random()),
};

pub(super) const REAL: Experiment = Experiment {
    name: "prediction-loop-real",
    summary: "Repeats the author's short text 30 times, cut to 1,904 bytes (aligned with the \
              blocks) and to 1,911, with the memory off, and scores the last three passes.",
    data: &[AUSTEN_SHORT],
    run: |Context { rng, files }| run(&fs::read(&files[0])?, rng.random()),
};

const ALIGNED: usize = 1_904;
const UNALIGNED: usize = 1_911;
const PASSES: usize = 30;
const NAMES: [&str; 3] = ["window alone", "two layers", "three layers"];

fn run(text: &[u8], seed: u64) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    let mut figure = Figure::new("Upper layers learn a loop that the window alone cannot");
    for (case, length, bound) in [("Aligned", ALIGNED, 99.0), ("Unaligned", UNALIGNED, 90.0)] {
        let percent_right = |layers| {
            let settings = Hpm::new(BYTES).layers(layers).memory(false).seed(seed);
            let passes = scores(settings, repeat_n(&text[..length], PASSES))?;
            Ok(passes.iter().map(Tally::accuracy).map(|share| 100.0 * share).collect())
        };
        let curves: Vec<Vec<f64>> =
            (1..=NAMES.len()).into_par_iter().map(percent_right).collect::<Result<_>>()?;
        let [window, two, three] = [0, 1, 2].map(|at| curves[at][PASSES - 3..].mean());

        let learns = |who: &str, percent| {
            Claim::at_least(format!("{case}, {who} the loop: % right"), percent, bound)
        };
        outcome.claim(learns("three layers learn", three));
        if length == ALIGNED {
            outcome.claim(Claim::at_least(
                "Aligned, three layers beat the window alone: points",
                three - window,
                10.0,
            ));
            outcome.control(learns("the window alone learns", window));
        }
        outcome.note(format!(
            "{case}, one, two and three layers get {window:.1}, {two:.1} and {three:.1}% right."
        ));
        outcome.record(&format!("{case}, % right with one layer and three"), 2, [window, three]);

        let panel =
            Panel::new(format!("{case}: {length} bytes"), "pass", "bytes predicted right, %");
        figure = figure.panel(
            NAMES
                .into_iter()
                .zip(curves)
                .fold(panel, |panel, (name, curve)| panel.line(name, counted(1, curve))),
        );
    }
    outcome.figure(figure);
    Ok(outcome)
}
