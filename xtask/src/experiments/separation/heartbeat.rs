//! The heartbeat of a foetus, from leads on its mother's skin.

use anyhow::{Context as _, Result};
use infomax::Ica;
use itertools::Itertools;
use latentia_io::Reader;
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;
use statrs::statistics::{Data, OrderStatistics, Statistics};

use super::{peaks, trace};
use crate::data::FOETAL_ECG;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "separation-heartbeat",
    summary: "Unmixes 10 s of eight leads on a pregnant woman, and counts the beats of each component \
              that has a regular pulse. The references come from python-picard 0.8.3.",
    data: &[FOETAL_ECG],
    run,
};

const RATE: f64 = 250.0;

/// A signal with a regular beat.
struct Pulse {
    /// Signed so that the beats point up.
    signal: Vec<f64>,
    beats: Vec<usize>,
    /// From the median interval.
    per_minute: f64,
    /// The intervals' standard deviation, over their mean.
    jitter: f64,
}

impl Pulse {
    fn of(signal: &[f64]) -> Option<Self> {
        let sign = (signal.max() + signal.min() - 2.0 * signal.mean()).signum();
        let mean = signal.mean();
        let signal = signal.iter().map(|value| sign * (value - mean)).collect_vec();
        let threshold = 0.6 * Data::new(signal.clone()).percentile(99);
        let beats = peaks(&signal, threshold, (0.2 * RATE) as usize);
        let intervals = beats.windows(2).map(|pair| (pair[1] - pair[0]) as f64).collect_vec();
        let jitter = intervals.iter().std_dev() / intervals.iter().mean();
        let per_minute = 60.0 * RATE / Data::new(intervals).median();
        (jitter < 0.1).then_some(Self { signal, beats, per_minute, jitter })
    }

    /// The slowest and the fastest pulse among the columns.
    fn extremes(signals: &DMatrix<f64>) -> Result<[Self; 2]> {
        let pulses = || signals.as_slice().chunks(signals.nrows()).filter_map(Self::of);
        let steadiest = |beats| {
            let alike = pulses().filter(|pulse| Some(pulse.beats.len()) == beats);
            alike.min_by(|a, b| a.jitter.total_cmp(&b.jitter)).context("no signal has a pulse")
        };
        let counts = || pulses().map(|pulse| pulse.beats.len());
        Ok([steadiest(counts().min())?, steadiest(counts().max())?])
    }

    fn panel(&self, title: &str) -> Panel {
        let beats = self.beats.iter().map(|&beat| (beat as f64 / RATE, self.signal[beat]));
        Panel::new(
            format!("{title}: {:.0} a minute", self.per_minute),
            "seconds",
            "standard deviations",
        )
        .line("component", trace(&self.signal, RATE))
        .points("beat", beats)
    }
}

fn run(Context { files, .. }: &mut Context) -> Result<Outcome> {
    let leads = Reader::new().columns("1-8").read(&files[0])?.to_matrix();
    let sources = Ica::new().fit(&leads)?.model.transform(&leads)?.to_matrix();
    let ([mother, foetus], [_, fastest_lead]) =
        (Pulse::extremes(&sources)?, Pulse::extremes(&leads)?);

    let mut outcome = Outcome::default();
    let has_rate = |who: &str, pulse: &Pulse, expected: f64| {
        let sentence = format!("{who} beats {expected} times a minute: error");
        Claim::at_most(sentence, (pulse.per_minute - expected).abs(), 0.5)
    };
    let miscount = foetus.beats.len().abs_diff(22) as f64;
    outcome.claim(Claim::at_most("The fastest component has 22 beats: error", miscount, 0.0));
    outcome.claim(has_rate("The fastest component", &foetus, 133.9));
    outcome.claim(has_rate("The slowest component", &mother, 80.6));
    outcome.control(has_rate("The fastest lead", &fastest_lead, 133.9));
    outcome.record("beats a minute", 3, [mother.per_minute, foetus.per_minute]);

    let lead = Panel::new("A lead on the abdomen", "seconds", "recorded value")
        .line("lead 1", trace(leads.column(0).as_slice(), RATE));
    let figure = Figure::new("Two hearts in one recording").panel(lead);
    outcome.figure(figure.panel(mother.panel("The mother")).panel(foetus.panel("The foetus")));
    Ok(outcome)
}
