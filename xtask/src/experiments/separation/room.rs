//! Two talkers in a simulated room.

use anyhow::Result;
use infomax::Ica;
use infomax::audio::Separator;
use infomax::iva::{Iva, Model};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;
use statrs::statistics::Statistics;

use super::trace;
use crate::inputs::acoustics::{RATE, Scene, room};
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "separation-room",
    summary: "Two synthetic voices talk for 8 s in a simulated room of 6 x 5 x 3 m, before two \
              microphones 10 cm apart. Gains over the first microphone are means of three placings.",
    data: &[],
    run,
};

const PLACINGS: usize = 3;
const METHODS: [&str; 4] = ["ICA", "factorial", "radial", "default"];

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    let (mut gains, mut example) = (METHODS.map(|_| Vec::new()), None);
    for _ in 0..PLACINGS {
        let scene = room::conversation(2, 8 * RATE as usize, rng)?;
        let (judge, mixture) = (scene.judge()?, &scene.mixture);
        let estimates = [
            Ica::new().fit(mixture)?.model.transform(mixture)?.to_matrix(),
            scene.separate(Iva::new().model(Model::Factorial), 2_048)?,
            scene.separate(Iva::new().model(Model::Laplace), 2_048)?,
            Separator::new().run(mixture, RATE)?.sources,
        ];
        for (gains, estimates) in gains.iter_mut().zip(&estimates) {
            gains.push(judge.gain(estimates)?);
        }
        example.get_or_insert_with(|| loudness_panel(&scene, &estimates[3]));
    }
    let sdr = gains.each_ref().map(|gains| gains.iter().map(|gain| gain.sdr).mean());
    let sir = gains.each_ref().map(|gains| gains.iter().map(|gain| gain.sir).mean());

    let separates = |who: &str, gain| {
        Claim::at_least(format!("{who} separates the talkers: dB of SDR gained"), gain, 8.0)
    };
    outcome.claim(separates("The default", sdr[3]));
    outcome.control(separates("Instantaneous ICA", sdr[0]));
    outcome.claim(Claim::at_least(
        "The default silences the other: dB of SIR gained",
        sir[3],
        15.0,
    ));
    outcome.note(format!(
        "At a window of 128 ms, the radial score gains {:.1} dB of SDR and the factorial {:.1} dB",
        sdr[2], sdr[1]
    ));
    outcome.record("SDR gained by the radial score", 2, [sdr[2]]);

    let bars = Panel::new("Echoes defeat instantaneous ICA", "method", "dB gained")
        .bars("SDR", METHODS.into_iter().zip(sdr))
        .bars("SIR", METHODS.into_iter().zip(sir));
    let figure = Figure::new("Two talkers in a simulated room").panel(bars);
    outcome.figure(example.into_iter().fold(figure, Figure::panel));
    Ok(outcome)
}

/// Three seconds of the first talker, in the mixture and in the output that is nearest to them.
fn loudness_panel(scene: &Scene, estimates: &DMatrix<f32>) -> Panel {
    const BLOCK: usize = 400;
    let talker = scene.images.column(0);
    let distance = |output| (estimates.column(output) - talker).norm();
    let loudness = |sounds: &DMatrix<f32>, column: usize| {
        let level = |block| f64::from(sounds.column(column).rows(block * BLOCK, BLOCK).norm());
        (0..120).map(level).collect_vec()
    };
    let (nearest, rate) = (usize::from(distance(1) < distance(0)), RATE / BLOCK as f64);
    Panel::new("The output follows one talker", "seconds", "amplitude")
        .line("microphone", trace(&loudness(&scene.mixture, 0), rate))
        .line("output", trace(&loudness(estimates, nearest), rate))
        .dashed("talker alone", trace(&loudness(&scene.images, 0), rate))
}
