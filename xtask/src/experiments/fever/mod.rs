//! Networks that hold a stimulus while their activity changes. Time is in time constants.

mod dale;
mod fading;
mod hold;
mod motifs;
mod nonlinear;
mod psth;
mod spectrum;
mod toy;
mod v1;

use anyhow::Result;
use fever_net::{Connect, Dictionary, Network, Recording, Rule, Simulate};
use latentia_io::plot::Panel;
use nalgebra::DMatrix;
use rand::{Rng, RngExt};

use crate::repro::{Claim, Experiment};

pub(super) const EXPERIMENTS: &[Experiment] = &[
    toy::EXPERIMENT,
    hold::EXPERIMENT,
    spectrum::EXPERIMENT,
    motifs::EXPERIMENT,
    psth::EXPERIMENT,
    fading::EXPERIMENT,
    nonlinear::EXPERIMENT,
    dale::EXPERIMENT,
    v1::EXPERIMENT,
];

const NEURONS: usize = 288;
const DIMENSIONS: usize = 36;
const DURATION: f64 = 10.0;
const LASSO: Rule = Rule::Lasso { penalty: 0.01 };
/// The largest relative error that counts as rounding.
const EXACT: f64 = 1e-9;
/// The most traces in a panel.
const TRACES: usize = 8;
const TIME_AXIS: &str = "time constants";

fn random_dictionary(rng: &mut impl Rng) -> Result<Dictionary> {
    Ok(Dictionary::random(NEURONS, DIMENSIONS, rng.random())?)
}

fn connect(rule: Rule, dictionary: &Dictionary) -> Result<Network> {
    Ok(Connect::new().rule(rule).run(dictionary)?)
}

/// One run, by default of linear units, with a row of `activity` and of `stimulus` for each time.
struct Trial {
    recording: Recording,
    activity: DMatrix<f64>,
    stimulus: DMatrix<f64>,
}

impl Trial {
    fn run(network: &Network, start: &DMatrix<f64>) -> Result<Self> {
        Self::of(Simulate::new(DURATION), network, start)
    }

    fn of(settings: Simulate<'_>, network: &Network, start: &DMatrix<f64>) -> Result<Self> {
        let recording = settings.run(network, start)?;
        let activity = recording.activity(0);
        Ok(Self { stimulus: network.dictionary().decode(&activity)?, activity, recording })
    }

    /// The stimulus's largest distance from a decay at `rate`, over its first length.
    fn departure(&self, rate: f64) -> f64 {
        let first = self.stimulus.row(0);
        let gaps = (self.recording.times().into_iter().zip(self.stimulus.row_iter()))
            .map(|(time, now)| (now - first * (-rate * time).exp()).norm());
        gaps.fold(0.0, f64::max) / first.norm()
    }

    fn drift(&self) -> f64 {
        self.departure(0.0)
    }

    fn holds(&self, who: &str) -> Claim {
        holds(who, self.drift())
    }

    fn moves(&self) -> Claim {
        let change = self.recording.activity_change();
        Claim::at_least("Meanwhile the activity moves: relative change", change, 1.0 / 3.0)
    }

    /// The length of each row of `values` over that of the first, against time.
    fn lengths(&self, values: &DMatrix<f64>) -> Vec<(f64, f64)> {
        let lengths = values.row_iter().map(|row| row.norm() / values.row(0).norm());
        self.recording.times().into_iter().zip(lengths).collect()
    }

    /// The first neurons' activity, and the first dimensions of the stimulus.
    fn panels(&self, who: &str) -> [Panel; 2] {
        [("activity", &self.activity), ("stimulus", &self.stimulus)].map(|(quantity, values)| {
            let panel = Panel::new(format!("{who}: {quantity}"), TIME_AXIS, quantity);
            values.column_iter().take(TRACES).fold(panel, |panel, trace| {
                panel.line("", self.recording.times().into_iter().zip(trace.iter().copied()))
            })
        })
    }
}

fn holds(who: &str, drift: f64) -> Claim {
    Claim::at_most(format!("{who} holds the stimulus: relative drift"), drift, EXACT)
}

/// The direct synapses, without any inhibition.
fn synapse_matrix(network: &Network) -> DMatrix<f64> {
    let neurons = network.dictionary().neurons();
    let mut matrix = DMatrix::zeros(neurons, neurons);
    network.synapses().for_each(|(receiver, sender, weight)| matrix[(receiver, sender)] = weight);
    matrix
}
