//! Removing eye blinks from the EEG.

use anyhow::Result;
use infomax::Ica;
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;
use statrs::statistics::Statistics;

use super::{peaks, trace};
use crate::data::EEG;
use crate::inputs::eeg::{self, FOREHEAD, OCCIPUT, RATE};
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "separation-blinks",
    summary: "Fits ICA to four minutes of 32-channel EEG above 1 Hz, and removes the component that is \
              strongest on the forehead. Blinks are found in the raw forehead channel, without ICA.",
    data: &[EEG],
    run,
};

/// Half a second: a blink is over by then.
const REACH: usize = RATE as usize / 2;
/// Microvolts above the signal on either side.
const THRESHOLD: f64 = 120.0;

fn run(Context { files, .. }: &mut Context) -> Result<Outcome> {
    let raw = eeg::read(&files[0])?;
    let model = Ica::new().highpass(1.0, RATE).fit(&raw)?.model;
    let on_forehead = |&component: &usize| model.mixing()[(FOREHEAD, component)].abs();
    let ranked = (0..model.components())
        .sorted_by(|a, b| on_forehead(b).total_cmp(&on_forehead(a)))
        .collect_vec();
    let without = |rank: usize| model.remove(&raw, &[ranked[rank]]).map(|rows| rows.to_matrix());
    let (cleaned, miscleaned) = (without(0)?, without(1)?);

    let blinks = peaks(&heights(&raw), THRESHOLD, REACH);
    let mean_height = |channels: &DMatrix<f64>| {
        let heights = heights(channels);
        blinks.iter().map(|&blink| heights[blink]).mean()
    };
    let removes = |what: &str, channels: &DMatrix<f64>| {
        let sentence = format!("Removing {what} removes the blinks: share of their height left");
        Claim::at_most(sentence, (mean_height(channels) / mean_height(&raw)).abs(), 0.1)
    };
    let mut outcome = Outcome::default();
    outcome.claim(removes("that component", &cleaned));
    outcome.control(removes("the next strongest", &miscleaned));
    let change = (&cleaned - &raw).column(OCCIPUT).variance() / raw.column(OCCIPUT).variance();
    outcome.claim(Claim::at_most(
        "The back of the head is spared: share of variance changed",
        change,
        0.01,
    ));
    outcome.note(format!(
        "{} blinks fall from a mean of {:.0} µV to {:.0} µV",
        blinks.len(),
        mean_height(&raw),
        mean_height(&cleaned)
    ));
    outcome.record("blinks, and their height", 3, [blinks.len() as f64, mean_height(&raw)]);

    let forehead = |channels: &DMatrix<f64>| {
        channels.column(FOREHEAD).as_slice()[..50 * RATE as usize].to_vec()
    };
    let average = |channels: &DMatrix<f64>| {
        let at = |lag| blinks.iter().map(|blink| channels[(blink + lag - REACH, FOREHEAD)]).mean();
        (0..=2 * REACH).map(|lag| (lag as f64 / RATE - 0.5, at(lag))).collect_vec()
    };
    let start = Panel::new("The forehead, at the start", "seconds", "µV")
        .line("raw", trace(&forehead(&raw), RATE))
        .line("cleaned", trace(&forehead(&cleaned), RATE));
    let mean = Panel::new("The mean blink", "seconds from the peak", "µV")
        .line("raw", average(&raw))
        .line("cleaned", average(&cleaned));
    outcome.figure(Figure::new("One component holds the blinks").panel(start).panel(mean));
    Ok(outcome)
}

/// How far each sample of the forehead lies above those [`REACH`] before and after it.
fn heights(channels: &DMatrix<f64>) -> Vec<f64> {
    let forehead = channels.column(FOREHEAD);
    let inner = (forehead.as_slice().windows(2 * REACH + 1))
        .map(|near| near[REACH] - near[0].midpoint(near[2 * REACH]));
    [0.0; REACH].into_iter().chain(inner).collect()
}
