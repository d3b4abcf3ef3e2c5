//! The source's design, layer by layer: each predictor, each pooler, and what context is worth.

use anyhow::{Context as _, Result};
use hpm_stack::{BLOCK, CODE_ON, Code, Codebook, Hpm, Pooler, Pooling, Wiring};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use rand::RngExt;
use statrs::statistics::Statistics;

use super::{BYTES, scores};
use crate::experiments::series::{Curve, counted};
use crate::inputs::prose::prose;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "prediction-layers",
    summary: "Loops 640 bytes of generated text 40 times through three layers that tick every 1, 4 \
              and 16 bytes and hand their predictions down, as in the source's diagram, with no \
              memory. Recall is the share of a code's bits that are predicted, or rebuilt by a \
              pooler. The poolers are the default ones.",
    data: &[],
    run,
};

const LENGTH: usize = 640;
const PASSES: usize = 40;
const LAYERS: usize = 3;

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let (text, seed) = (prose(LENGTH, rng), rng.random());
    let settings = Hpm::new(BYTES).wiring(Wiring::TopDown).memory(false).recall(true).seed(seed);
    let (predictors, poolers) = (predictors(settings, &text)?, poolers(&text, seed)?);
    let alone = scores(settings.layers(1), vec![&text[..]; PASSES])?;
    let alone = alone[PASSES - 1].recall().context("no recall")?;

    let mut outcome = Outcome::default();
    let mut figure = Figure::new("Every layer and every pooler learns a looped text");
    for (what, curves) in [("predictor", &predictors), ("pooler", &poolers)] {
        let recalls = |when: &str, pass: usize| {
            let least = Statistics::min(curves.iter().map(|curve| curve[pass].1));
            Claim::at_least(
                format!("On the {when} pass, every {what} does well: least recall"),
                least,
                0.6,
            )
        };
        outcome.claim(recalls("last", PASSES - 1));
        outcome.control(recalls("first", 0));
        let panel = Panel::new(format!("Each {what}"), "pass", "recall");
        figure = figure.panel((1..).zip(curves).fold(panel, |panel, (layer, curve)| {
            panel.line(format!("layer {layer}"), curve.clone())
        }));
    }
    let sentence = "Context from above helps the lowest layer: recall gained";
    outcome.claim(Claim::at_least(sentence, predictors[0][PASSES - 1].1 - alone, 0.2));
    outcome.record("recall of one layer alone", 1, [alone]);
    outcome.figure(figure);
    Ok(outcome)
}

fn recall(guess: &Code, code: &Code) -> f64 {
    guess.overlap(code) as f64 / CODE_ON as f64
}

/// Each layer's recall of its next input, by pass.
fn predictors(settings: Hpm, text: &[u8]) -> Result<[Curve; LAYERS]> {
    let (mut stack, mut recalls) = (settings.start()?, [(); LAYERS].map(|()| Vec::new()));
    for (ticks, &byte) in (1usize..).zip(&text.repeat(PASSES)) {
        let before = stack.layers();
        recalls[0].extend(stack.step(byte.into())?.recall);
        for (layer, after) in stack.layers().iter().enumerate().skip(1) {
            if ticks.is_multiple_of(BLOCK.pow(layer as u32)) {
                recalls[layer].push(recall(&before[layer].forecast, &after.input));
            }
        }
    }
    Ok(recalls.map(|recalls| by_pass(&recalls)))
}

/// Each pooler's recall of a block, before it learns from it. Each feeds the next.
fn poolers(text: &[u8], seed: u64) -> Result<[Curve; LAYERS]> {
    let codebook = Codebook::new(BYTES, seed)?;
    let codes = text.repeat(PASSES).into_iter().filter_map(|byte| codebook.code(byte.into()));
    let (mut codes, mut curves) = (codes.collect_vec(), [(); LAYERS].map(|()| Curve::new()));
    for curve in &mut curves {
        let (mut pooler, mut recalls) = (Pooler::new(Pooling::default(), seed)?, Vec::new());
        let pool = |block: &[Code; BLOCK]| {
            let rebuilt = pooler.rebuild(&pooler.encode(block)?)?;
            recalls.push(rebuilt.iter().zip(block).map(|(guess, code)| recall(guess, code)).mean());
            pooler.learn(block)
        };
        codes = codes.as_chunks().0.iter().map(pool).try_collect()?;
        *curve = by_pass(&recalls);
    }
    Ok(curves)
}

fn by_pass(recalls: &[f64]) -> Curve {
    counted(1, recalls.chunks(recalls.len() / PASSES).map(Statistics::mean))
}
