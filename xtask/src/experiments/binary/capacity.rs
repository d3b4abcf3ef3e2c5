//! The capacity of a linear readout against the logarithm of the network's size.

use std::convert::identity;

use anyhow::Result;
use binary_net::{RandomNetwork, Readout};
use latentia_io::plot::{Figure, Panel};
use rand::{Rng, RngExt};

use crate::experiments::series::{Curve, Line, counted, heights};
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "binary-capacity",
    summary: "Drives networks with a stream of random signs, and reads each of the last 30 from \
              the state by ridge regression. Capacity is the sum of the squared correlations on \
              new trials. Each point averages 3 to 16 networks.",
    data: &[],
    run,
};

const SIZES: [usize; 6] = [32, 64, 128, 256, 512, 1024];
const DELAYS: usize = 30;

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let (full, full_recall) = sweep(RandomNetwork::new, rng)?;
    let (sparse, sparse_recall) = sweep(|units| RandomNetwork::new(units).in_degree(3.0), rng)?;
    let [full_fit, sparse_fit] = [&full, &sparse].map(|curve| Line::fit(curve, f64::ln));

    let linear = |axis: &str, line: &Line| {
        let sentence = format!("Fully connected, capacity is linear in {axis}: correlation");
        Claim::at_least(sentence, line.correlation, 0.98)
    };
    let gains = heights(&sparse).zip(heights(&full)).map(|(sparse, full)| sparse / full);
    let mut outcome = Outcome::default();
    outcome.claim(linear("log N", &full_fit));
    outcome.claim(Claim::at_least(
        "In-degree 3 remembers more at every size: least ratio",
        gains.fold(f64::INFINITY, f64::min),
        1.2,
    ));
    outcome.control(linear("N", &Line::fit(&full, identity)));
    outcome.record("capacity, in-degree 3", 2, heights(&sparse));
    // Dense sums round differently on other processors, and chaos amplifies that.
    outcome.record("slope, fully connected", 1, [full_fit.slope]);

    let growth = Panel::new("Capacity", "units, N", "past inputs recovered")
        .line(format!("fully connected: {:.1} ln N", full_fit.slope), full)
        .line(format!("in-degree 3: {:.1} ln N", sparse_fit.slope), sparse)
        .log_x();
    let fading = Panel::new("Recall with 1,024 units", "delay in steps", "squared correlation")
        .line("fully connected", counted(0, full_recall))
        .line("in-degree 3", counted(0, sparse_recall));
    let title = "Doubling a fully connected network adds about one input to its memory";
    outcome.figure(Figure::new(title).panel(growth).panel(fading));
    Ok(outcome)
}

/// The mean capacity at each size, and the mean recall by delay at the largest.
fn sweep(
    settings: impl Fn(usize) -> RandomNetwork<'static>,
    rng: &mut impl Rng,
) -> Result<(Curve, [f64; DELAYS])> {
    let (mut capacities, mut recall) = (Curve::new(), [0.0; DELAYS]);
    for units in SIZES {
        let networks = (2048 / units).clamp(3, 16);
        recall.fill(0.0);
        for _ in 0..networks {
            let network = settings(units).seed(rng.random()).run()?;
            let one = Readout::new().delays(DELAYS).seed(rng.random()).run(&network)?;
            for (mean, score) in recall.iter_mut().zip(one.by_delay) {
                *mean += score / networks as f64;
            }
        }
        capacities.push((units as f64, recall.iter().sum()));
    }
    Ok((capacities, recall))
}
