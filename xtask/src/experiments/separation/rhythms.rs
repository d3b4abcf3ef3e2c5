//! The EEG's components across frequencies, by IVA.

use anyhow::Result;
use infomax::audio::Stft;
use infomax::iva::{Complex, Iva, Model, Spectrogram, Update};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use nalgebra::{DMatrix, DVector};
use statrs::statistics::Statistics;

use crate::data::EEG;
use crate::inputs::eeg::{self, FOREHEAD, RATE};
use crate::repro::{Claim, Context, Experiment, Outcome};
use crate::truth::oracle::correlations;

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "separation-rhythms",
    summary: "Fits IVA to 16 channels of EEG from 2 to 40 Hz, with a matrix for each frequency. On \
              time that the fit has not seen, it asks whether a component's frequencies wax and wane \
              together.",
    data: &[EEG],
    run,
};

/// Half a second, so bins are 2 Hz apart.
const WINDOW: usize = 64;
const BINS: usize = 20;
/// Every other channel: four minutes are too few for 32 x 32 complex weights in each bin.
const CHANNELS: usize = 16;
/// Stretches of ten seconds are held out, one in four.
const STRETCH: usize = 80;

fn run(Context { files, .. }: &mut Context) -> Result<Outcome> {
    let spectra = Stft::new(WINDOW, WINDOW / 4)?.analyse(&eeg::read(&files[0])?)?;
    let part = |is_held_out: bool| {
        let frames =
            (0..spectra.frames()).filter(|frame| (frame / STRETCH % 4 == 3) == is_held_out);
        let frames = frames.collect_vec();
        Spectrogram::from_fn(frames.len(), BINS, CHANNELS, |frame, bin, channel| {
            spectra.get(frames[frame], bin + 1, 2 * channel)
        })
    };
    let (training, held_out) = (part(false)?, part(true)?);
    let fit = |model| Iva::new().update(Update::Iss).model(model).fit(&training);
    let (radial, factorial) = (fit(Model::Laplace)?.model, fit(Model::Factorial)?.model);
    let (tied, mixed) = (ties(&radial.apply(&held_out)?), ties(&held_out));

    let mut outcome = Outcome::default();
    let belong = |what: &str, ties: &DMatrix<f64>| {
        let sentence = format!("A {what} has its own loudness: correlation within over between");
        Claim::at_least(sentence, contrast(ties), 2.0)
    };
    outcome.claim(belong("component", &tied));
    outcome.control(belong("channel", &mixed));
    outcome.note(format!(
        "The factorial score reaches {:.1}: on the EEG, much of the order needs no tie between bins",
        contrast(&ties(&factorial.apply(&held_out)?))
    ));
    outcome.record("correlation within a component over between", 2, [contrast(&tied)]);

    let sources = radial.apply(&training)?;
    let scalps =
        |source| (0..BINS).map(|bin| scalp_powers(&training, &sources, bin, source)).collect_vec();
    let scalps = (0..CHANNELS).map(scalps).collect_vec();
    let strongest = |power: &dyn Fn(&[DVector<f64>]) -> f64| {
        scalps.iter().max_by(|a, b| power(a).total_cmp(&power(b))).into_iter().flatten()
    };
    let mut powers = Panel::new("Two components' spectra", "Hz", "power over the scalp").log_y();
    for (name, scalps) in [
        ("strongest on the forehead at 2 Hz", strongest(&|bins| bins[0][FOREHEAD / 2])),
        ("strongest at 10 Hz", strongest(&|bins| bins[4].sum())),
    ] {
        let hertz = (1..).map(|bin| f64::from(bin) * RATE / WINDOW as f64);
        powers = powers.line(name, hertz.zip(scalps.map(DVector::sum)));
    }
    let map = |title: &str, what: &str, ties| {
        Panel::heatmap(title, what, what, ties).colour_range(0.0, tied.max().max(mixed.max()))
    };
    outcome.figure(
        Figure::new("The EEG: correlation of loudness between different frequencies")
            .panel(map("Before IVA", "channel", &mixed))
            .panel(map("After IVA", "component", &tied))
            .panel(powers),
    );
    Ok(outcome)
}

/// For two components, the mean correlation of their magnitudes at different frequencies. Bins
/// nearer than three apart are left out, since the window alone ties them.
fn ties(sources: &Spectrogram) -> DMatrix<f64> {
    let magnitudes = DMatrix::from_fn(sources.frames(), CHANNELS * BINS, |frame, column| {
        f64::from(sources.get(frame, column % BINS, column / BINS).norm_sqr()).sqrt()
    });
    let correlations = correlations(magnitudes);
    DMatrix::from_fn(CHANNELS, CHANNELS, |first, second| {
        let pairs = (0..BINS).cartesian_product(0..BINS).filter(|&(a, b)| a.abs_diff(b) >= 3);
        pairs.map(|(a, b)| correlations[(first * BINS + a, second * BINS + b)]).mean()
    })
}

/// The mean of the diagonal over that of the other entries.
fn contrast(ties: &DMatrix<f64>) -> f64 {
    ties.trace() * (CHANNELS - 1) as f64 / (ties.sum() - ties.trace())
}

/// The power of each channel that a source explains in a bin.
fn scalp_powers(
    channels: &Spectrogram,
    sources: &Spectrogram,
    bin: usize,
    source: usize,
) -> DVector<f64> {
    let frames = sources.frames();
    let with_source = |spectra: &Spectrogram, channel| {
        let product =
            |frame| spectra.get(frame, bin, channel) * sources.get(frame, bin, source).conj();
        (0..frames).map(product).sum::<Complex>() / frames as f32
    };
    let power = with_source(sources, source).re;
    DVector::from_fn(CHANNELS, |channel, _| {
        f64::from(with_source(channels, channel).norm_sqr() / power)
    })
}
