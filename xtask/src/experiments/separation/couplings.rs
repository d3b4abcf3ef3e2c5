//! Conditional models across frequency, which the talk only proposes.

use std::f64::consts::PI;

use anyhow::Result;
use infomax::audio::Stft;
use infomax::iva::{Complex, ConditionalBins, Spectrogram};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use nalgebra::{DMatrix, DVector};
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;
use statrs::function::gamma::ln_gamma;

use crate::data::OFFICE;
use crate::inputs::acoustics::read_sound;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const PLANTED: Experiment = Experiment {
    name: "separation-couplings",
    summary: "Draws frames of 16 bins, in which the variance of each follows the power of the bin \
              below it and of the one an octave down. Learns the couplings from 10,000 frames, and \
              scores 2,000 others beside Student densities with fitted tails.",
    data: &[],
    run: planted,
};

pub(super) const SPEECH: Experiment = Experiment {
    name: "separation-couplings-real",
    summary: "Learns the couplings of four sentences by two talkers, and scores a fifth and sixth. \
              It takes every third bin of a 16 ms window, since the window alone ties nearer ones.",
    data: OFFICE.split_at(6).0,
    run: speech,
};

const BINS: usize = 16;

fn planted(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let mut truth = DMatrix::<f64>::identity(BINS, BINS);
    for bin in 1..BINS {
        truth[(bin, bin)] = 0.1;
        truth[(bin, bin - 1)] += 0.4;
        truth[(bin, (bin - 1) / 2)] += 0.5;
    }
    let mut draw = |frames| {
        let mut powers = [0.0; BINS];
        Spectrogram::from_fn(frames, BINS, 1, |_, bin, _| {
            let inherited: f64 = (0..bin).map(|below| truth[(bin, below)] * powers[below]).sum();
            let noise = Complex::new(rng.sample(StandardNormal), rng.sample(StandardNormal));
            let value = noise * ((truth[(bin, bin)] + inherited) / 2.0).sqrt() as f32;
            powers[bin] = value.norm_sqr().into();
            value
        })
    };
    let (train, test) = (draw(10_000)?, draw(2_000)?);
    let (mut outcome, found, scores) = compare(&train, &test, rng)?;
    let sentence = "The planted couplings are recovered: largest error";
    outcome.claim(Claim::at_most(sentence, (&found - &truth).amax(), 0.1));
    outcome.figure(
        Figure::new("Couplings between frequencies are learned")
            .panel(map("Planted", truth))
            .panel(map("Learned", found))
            .panel(scores),
    );
    Ok(outcome)
}

fn speech(Context { rng, files }: &mut Context) -> Result<Outcome> {
    let spectra = |sentences: &[usize]| {
        let sounds: Vec<_> = sentences.iter().map(|&at| read_sound(&files[at])).try_collect()?;
        let joined = DVector::from_vec(sounds.iter().flatten().copied().collect());
        let all = Stft::new(256, 64)?.analyse(&joined)?;
        let every_third = |frame, bin: usize, _| all.get(frame, 3 * bin + 2, 0);
        anyhow::Ok(Spectrogram::from_fn(all.frames(), 40, 1, every_third)?)
    };
    let (mut outcome, found, scores) = compare(&spectra(&[0, 1, 3, 4])?, &spectra(&[2, 5])?, rng)?;
    let figure = Figure::new("In speech, nearby frequencies predict each other's loudness");
    outcome.figure(figure.panel(map("Couplings, with bins 188 Hz apart", found)).panel(scores));
    Ok(outcome)
}

fn map(title: &str, mut weights: DMatrix<f64>) -> Panel {
    weights.fill_upper_triangle(f64::NAN, 0);
    Panel::heatmap(title, "predicting bin", "predicted bin", &weights).colour_range(0.0, 1.0)
}

/// The claims on held-out likelihood, the learned weights, and a panel of the likelihoods.
fn compare(
    train: &Spectrogram,
    test: &Spectrogram,
    rng: &mut impl Rng,
) -> Result<(Outcome, DMatrix<f64>, Panel)> {
    let (frames, bins) = (train.frames(), train.bins());
    let mut orders = vec![(0..frames).collect_vec(); bins];
    orders.iter_mut().for_each(|order| order.shuffle(rng));
    let shuffled = Spectrogram::from_fn(frames, bins, 1, |frame, bin, _| {
        train.get(orders[bin][frame], bin, 0)
    })?;
    let settings = ConditionalBins::new().reach(BINS);
    let (model, unrelated) = (settings.fit(train)?.model, settings.fit(&shuffled)?.model);
    let conditional = model.log_likelihood(test)?;

    let [train_powers, test_powers] = [train, test].map(|spectra| {
        let power = |frame, bin| f64::from(spectra.get(frame, bin, 0).norm_sqr());
        DMatrix::from_fn(spectra.frames(), bins, power)
    });
    let of_bins = |first, count| {
        student(
            &train_powers.columns(first, count).into(),
            &test_powers.columns(first, count).into(),
        )
    };
    let (factorial, radial) = ((0..bins).map(|bin| of_bins(bin, 1)).sum::<f64>(), of_bins(0, bins));

    let mut outcome = Outcome::default();
    let beats = |who: &str, score: f64| {
        let sentence = format!("{who} beats the factorial and radial densities: nats a value");
        Claim::at_least(sentence, (score - factorial.max(radial)) / bins as f64, 0.03)
    };
    outcome.claim(beats("On held-out frames, the conditional model", conditional));
    outcome.control(beats(
        "One fitted to bins from unrelated frames",
        unrelated.log_likelihood(test)?,
    ));
    let gains = [("radial", radial), ("conditional", conditional)]
        .map(|(name, score)| (name, (score - factorial) / bins as f64));
    outcome.record("gain over factorial, radial and conditional", 2, gains.map(|gain| gain.1));
    let panel = Panel::new("Held-out likelihood", "density", "nats a value above the factorial");
    Ok((outcome, model.to_matrix(), panel.bars("", gains)))
}

/// The mean log-density of the `test` rows under a radial complex Student density, whose scales and
/// tails are fitted to `train`. Both hold powers.
fn student(train: &DMatrix<f64>, test: &DMatrix<f64>) -> f64 {
    let size = train.ncols() as f64;
    let fit = |shape: f64| {
        let mut scales = train.row_mean_tr();
        for _ in 0..20 {
            let weights = (train * scales.map(f64::recip)).map(|radius| (shape + radius).recip());
            scales = train.tr_mul(&weights) / weights.sum();
        }
        [train, test].map(|powers| {
            let tails = (powers * scales.map(f64::recip)).map(|radius| (radius / shape).ln_1p());
            let volume = scales.map(|scale| (PI * shape * scale).ln()).sum();
            ln_gamma(shape + size) - ln_gamma(shape) - volume - (shape + size) * tails.mean()
        })
    };
    let fits = [0.1, 0.2, 0.4, 0.8, 1.6, 3.2, 12.0].map(fit);
    fits.into_iter().max_by(|a, b| a[0].total_cmp(&b[0])).map_or(f64::NAN, |fit| fit[1])
}
