//! Why IVA works: a shared loudness is all that tells the frequencies of one source apart.

use anyhow::Result;
use infomax::audio::Stft;
use infomax::iva::{Complex, Iva, Model, Spectrogram, Update};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;
use rand::RngExt;
use rand_distr::StandardNormal;
use statrs::statistics::{Data, Median};

use crate::inputs::acoustics::RATE;
use crate::inputs::acoustics::voice::babble;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "separation-scrambling",
    summary: "Mixes two synthetic voices by a different random matrix in each of 257 frequency bins, \
              and unmixes them with the factorial score y/|y| and with the radial score y/r.",
    data: &[],
    run,
};

const WINDOW: usize = 512;
const SAMPLES: usize = 10 * RATE as usize;

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let voices = [120.0, 200.0].map(|pitch| babble(SAMPLES, pitch, rng)).concat();
    let sources = Stft::new(WINDOW, WINDOW / 2)?.analyse(&DMatrix::from_vec(SAMPLES, 2, voices))?;
    let (frames, bins) = (sources.frames(), sources.bins());
    let mut entry = |_, _| Complex::new(rng.sample(StandardNormal), rng.sample(StandardNormal));
    let mixings = (0..bins).map(|_| DMatrix::from_fn(2, 2, &mut entry)).collect_vec();
    let mixture = Spectrogram::from_fn(frames, bins, 2, |frame, bin, channel| {
        (0..2).map(|voice| mixings[bin][(channel, voice)] * sources.get(frame, bin, voice)).sum()
    })?;

    // In each bin, the share of the first output's power that is the first voice's.
    let shares = |settings: Iva| -> Result<Vec<f64>> {
        let demixing = settings.fit(&mixture)?.model;
        let share = |bin| {
            let gains = demixing.matrix(bin) * &mixings[bin];
            let [first, second] = [0, 1].map(|voice| {
                let heard =
                    (0..frames).map(|frame| gains[(0, voice)] * sources.get(frame, bin, voice));
                heard.map(|value| f64::from(value.norm_sqr())).sum::<f64>()
            });
            first / (first + second)
        };
        Ok((0..bins).map(share).collect())
    };
    let laplace = Iva::new().model(Model::Laplace);
    let (factorial, radial) = (shares(Iva::new().model(Model::Factorial))?, shares(laplace)?);
    let natural =
        shares(laplace.update(Update::NaturalGradient { rate: 0.3 }).max_iterations(400))?;

    let mut outcome = Outcome::default();
    let mut figure = Figure::new("Only the radial score keeps a voice together across frequencies");
    for (name, shares) in [("factorial", &factorial), ("radial", &radial)] {
        let purities = shares.iter().map(|share| share.max(1.0 - share)).collect_vec();
        let sentence = format!("The {name} score separates within a bin: median purity");
        outcome.claim(Claim::at_least(sentence, Data::new(purities).median(), 0.98));
        let kilohertz = (0..).map(|bin| f64::from(bin) * RATE / WINDOW as f64 / 1e3);
        let panel = Panel::new(format!("The {name} score"), "kHz", "share of voice 1 in output 1");
        let points = kilohertz.zip(shares.iter().copied());
        let level = |share| [(0.0, share), (8.0, share)];
        let panel = panel.points("a bin", points).dashed("voice 1 alone", level(1.0));
        figure = figure.panel(panel.dashed("voice 2 alone", level(0.0)));
    }
    let keeps_order = |name: &str, shares: &[f64]| {
        let sentence = format!("The {name} score puts the voices in one order: share of bins");
        Claim::at_least(sentence, agreement(shares), 0.95)
    };
    outcome.claim(keeps_order("radial", &radial));
    outcome.claim(keeps_order("natural gradient's radial", &natural));
    outcome.control(keeps_order("factorial", &factorial));
    outcome.record("bins in one order, radial", 2, [agreement(&radial)]);
    outcome.figure(figure);
    Ok(outcome)
}

/// The share of bins that are in the commoner order.
fn agreement(shares: &[f64]) -> f64 {
    let first = shares.iter().filter(|&&share| share > 0.5).count() as f64 / shares.len() as f64;
    first.max(1.0 - first)
}
