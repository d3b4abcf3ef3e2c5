//! Memory time against the logarithm of the network's size.

use std::convert::identity;

use anyhow::{Context as _, Result};
use binary_net::{MeanField, Pairs, RandomNetwork};
use latentia_io::plot::{Figure, Panel};
use rand::{Rng, RngExt};

use crate::experiments::series::{Curve, Line, heights};
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "binary-memory",
    summary: "Starts 128 pairs of trials independently in networks of in-degree 100, and gives \
              them identical input. Memory is the time until their mean distance is within one \
              standard deviation of where it settles. Small sizes average up to 16 networks.",
    data: &[],
    run,
};

const SIZES: [usize; 7] = [128, 300, 1000, 3000, 10_000, 30_000, 100_000];
/// Over three times the longest memory, so that the second half has settled.
const STEPS: usize = 24;
const PAIRS: usize = 128;

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let theory = MeanField::new(1.0, 1.0)?;
    let (mut measured, mut predicted) = (Curve::new(), Curve::new());
    for units in SIZES {
        measured.push((units as f64, memory_time(units, rng)?));
        predicted.push((units as f64, theory.memory_time(units)?));
    }
    let fit = Line::fit(&measured, f64::ln);

    let linear = |axis: &str, line: &Line| {
        Claim::at_least(format!("Memory is linear in {axis}: correlation"), line.correlation, 0.98)
    };
    let agrees = |name: &str, theory: MeanField| {
        let error = (fit.slope / theory.memory_per_log_units() - 1.0).abs();
        Claim::at_most(format!("Its slope is that of {name}: relative error"), error, 0.2)
    };
    let mut outcome = Outcome::default();
    outcome.claim(linear("log N", &fit));
    outcome.claim(agrees("the theory", theory));
    outcome.control(linear("N", &Line::fit(&measured, identity)));
    outcome.control(agrees("a theory that leaves out the input", MeanField::new(1.0, 0.0)?));
    // The smallest networks are dense, and dense sums round differently on other processors.
    outcome.record("memory, from 300 units", 2, heights(&measured).skip(1));
    outcome.record("theory", 3, heights(&predicted));

    let panel = Panel::new("In-degree 100", "units, N", "memory in steps")
        .points(format!("simulated: {:.2} ln N", fit.slope), measured)
        .dashed(format!("theory: {:.2} ln N", theory.memory_per_log_units()), predicted)
        .log_x();
    outcome.figure(Figure::new("Memory grows as the logarithm of size").panel(panel));
    Ok(outcome)
}

/// Small networks differ more from each other, and cost less, so more of them are averaged.
fn memory_time(units: usize, rng: &mut impl Rng) -> Result<f64> {
    let networks = (20_000 / units).clamp(1, 16);
    let mut total = 0.0;
    for _ in 0..networks {
        let network = RandomNetwork::new(units).in_degree(100.0).seed(rng.random()).run()?;
        let distances = Pairs::new().count(PAIRS).steps(STEPS).seed(rng.random()).run(&network)?;
        total += distances.memory_time().context("the distance did not settle")?;
    }
    Ok(total / networks as f64)
}
