//! Read speech in a measured office.

use anyhow::Result;
use infomax::Ica;
use infomax::audio::Separator;
use infomax::iva::{Iva, Model, Update};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use statrs::statistics::Statistics;

use crate::data::OFFICE;
use crate::inputs::acoustics::RATE;
use crate::inputs::acoustics::office::{Geometry, Office};
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "separation-office",
    summary: "Plays 8 s of read speech through measured office responses, to two and three \
              microphones that are far apart or close. The references are those of pyroomacoustics \
              0.11.0, with 50 sweeps of AuxIVA at a window of 2,048.",
    data: &OFFICE,
    run,
};

struct Case {
    name: &'static str,
    geometry: Geometry,
    /// The SDR that the peer gains with the Laplace and Gauss models.
    references: [f64; 2],
}

const CASES: [Case; 4] = [
    Case {
        name: "2, 45 cm",
        geometry: Geometry { talkers: &[0, 1], seats: &[1, 2], microphones: &[8, 23] },
        references: [6.24, 6.88],
    },
    Case {
        name: "3, 35 cm",
        geometry: Geometry { talkers: &[0, 1, 2], seats: &[1, 2, 0], microphones: &[4, 15, 27] },
        references: [5.38, 6.46],
    },
    Case {
        name: "2, 9 cm",
        geometry: Geometry { talkers: &[0, 1], seats: &[1, 2], microphones: &[14, 17] },
        references: [3.91, 3.93],
    },
    Case {
        name: "3, 9 cm",
        geometry: Geometry { talkers: &[0, 1, 2], seats: &[1, 2, 3], microphones: &[12, 15, 18] },
        references: [0.33, 0.99],
    },
];

fn run(Context { files, .. }: &mut Context) -> Result<Outcome> {
    let office = Office::read(files)?;
    let mut outcome = Outcome::default();
    let classic = Iva::new().update(Update::Ip).max_iterations(50).tolerance(0.0);
    let mut gains = [(); 4].map(|()| Vec::new());
    for Case { geometry, .. } in CASES {
        let scene = office.scene(geometry)?;
        let (judge, mixture) = (scene.judge()?, &scene.mixture);
        let estimates = [
            scene.separate(classic.model(Model::Laplace), 2_048)?,
            scene.separate(classic.model(Model::Gauss), 2_048)?,
            Separator::new().run(mixture, RATE)?.sources,
            Ica::new().fit(mixture)?.model.transform(mixture)?.to_matrix(),
        ];
        for (gains, estimates) in gains.iter_mut().zip(&estimates) {
            gains.push(judge.gain(estimates)?.sdr);
        }
    }
    // The two start from different filters, so in one geometry either may find the better optimum.
    for (index, model) in ["Laplace", "Gauss"].into_iter().enumerate() {
        let leads =
            CASES.iter().zip(&gains[index]).map(|(case, gain)| gain - case.references[index]);
        let sentence = format!("{model} IVA matches the peer's: mean dB of SDR more");
        outcome.claim(Claim::at_least(sentence, leads.clone().mean(), 0.0));
        let leads = leads.map(|lead| format!("{lead:+.2}")).join(", ");
        outcome
            .note(format!("In each geometry, {model} IVA differs from the peer's by {leads} dB"));
        outcome.record(&format!("mean SDR gained, {model}"), 2, [gains[index].iter().mean()]);
    }

    let peer = CASES.iter().map(|case| case.references[1]).mean();
    let beats = |who: &str, gains: &[f64]| {
        let sentence = format!("{who} beats the peer's Gauss model: mean dB of SDR more");
        Claim::at_least(sentence, gains.mean() - peer, 0.5)
    };
    outcome.claim(beats("The default", &gains[2]));
    outcome.control(beats("Instantaneous ICA", &gains[3]));

    let mut panel =
        Panel::new("Close microphones are harder", "talkers, spacing", "dB of SDR gained");
    for (method, gains) in ["Laplace", "Gauss", "default", "ICA"].into_iter().zip(gains) {
        panel = panel.bars(method, CASES.iter().map(|case| case.name).zip(gains));
    }
    outcome.figure(Figure::new("Speech in a measured office").panel(panel));
    Ok(outcome)
}
