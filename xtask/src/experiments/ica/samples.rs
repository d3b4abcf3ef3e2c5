//! How well peaky and flat sources are recovered, against the number of samples.

use anyhow::Result;
use infomax::{Ica, OnlineIca, Sources};
use latentia_io::plot::{Figure, Panel};
use rand::RngExt;

use super::planted::{curve, distance, peaky};
use crate::experiments::series::means;
use crate::inputs::generate::gaussian;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "ica-samples",
    summary: "Unmixes four Laplace and four uniform sources from more and more samples. The Amari \
              distance is 0 for perfect separation; each point is a mean over 8 mixings.",
    data: &[],
    run,
};

const COUNTS: [usize; 6] = [512, 1024, 2048, 4096, 8192, 16_384];

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let mut errors = Vec::new();
    for count in COUNTS {
        errors.push(means(8, || {
            let (mut sources, mixing) = (peaky(count, 8, rng), gaussian(8, 8, rng));
            sources
                .columns_mut(4, 4)
                .apply(|value| *value = 3f64.sqrt() * rng.random_range(-1.0..1.0));
            let (data, ica) = (sources * mixing.transpose(), Ica::new().tolerance(1e-5));
            let mut stream = OnlineIca::new(8);
            stream.partial_fit(&data)?;
            Ok([
                distance(&ica.fit(&data)?.model, &mixing)?,
                distance(&stream.model()?, &mixing)?,
                distance(&ica.sources(Sources::Logistic).fit(&data)?.model, &mixing)?,
            ])
        })?);
    }
    let ([first, ..], [batch, online, logistic]) = (errors[1], errors[5]);
    let slope = (batch / first).ln() / 16f64.ln();

    let mut outcome = Outcome::default();
    let recovers = |who: &str, error| {
        Claim::at_most(format!("{who} recovers all the sources: Amari distance"), error, 0.03)
    };
    outcome.claim(recovers("The default", batch));
    outcome.claim(recovers("One online pass", online));
    outcome.claim(Claim::at_most(
        "The error falls as the root of the samples: slope's distance from -1/2",
        (slope + 0.5).abs(),
        0.12,
    ));
    outcome.control(recovers("The logistic density", logistic));
    outcome.record("Amari distance of the default", 2, errors.iter().map(|errors| errors[0]));
    let panel = Panel::new("Peaky and flat sources", "samples", "Amari distance")
        .line("default", curve(&COUNTS, &errors, 0))
        .line("online, one pass", curve(&COUNTS, &errors, 1))
        .dashed("logistic density", curve(&COUNTS, &errors, 2));
    outcome.figure(
        Figure::new("The error falls as the root of the samples").panel(panel.log_x().log_y()),
    );
    Ok(outcome)
}
