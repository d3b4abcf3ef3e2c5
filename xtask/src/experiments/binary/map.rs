//! The mean-field distance map against simulation.

use anyhow::Result;
use binary_net::{MeanField, Network, Pairs, RandomNetwork};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use rand::{Rng, RngExt};
use statrs::statistics::Statistics;

use crate::experiments::series::{Curve, counted, heights};
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "binary-map",
    summary: "Gives identical input to 256 pairs of trials of a network with 4,096 units and \
              in-degree 400. The distance is the fraction of units that differ. Points are \
              simulated, and dashed lines are mean-field theory.",
    data: &[],
    run,
};

const UNITS: usize = 4096;
const INPUT_SDS: [f64; 3] = [0.5, 1.0, 2.0];
const STARTS: [f64; 8] = [0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5];
const STEPS: usize = 14;

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let connected = RandomNetwork::new(UNITS).in_degree(400.0).seed(rng.random()).run()?;
    let sparse = RandomNetwork::new(UNITS).in_degree(3.0).seed(rng.random()).run()?;
    let mut outcome = Outcome::default();

    let mut map = Panel::new("One step", "distance", "next distance");
    let (mut gaps, mut simulated) = (Vec::new(), Curve::new());
    for input_sd in INPUT_SDS {
        let theory = MeanField::new(1.0, input_sd)?;
        let measured = one_step(&connected, input_sd, rng)?;
        gaps.push(largest_gap(&measured, theory)?);
        outcome.record(&format!("next distance, input s.d. {input_sd}"), 2, heights(&measured));
        let grid = (0..=60).map(|at| 0.5 * (f64::from(at) / 60.0).powi(2));
        let curve: Curve = grid.map(|d| theory.next_distance(d).map(|to| (d, to))).try_collect()?;
        map = map.dashed(format!("theory, input s.d. {input_sd}"), curve);
        simulated.extend(measured);
    }
    let theory = MeanField::new(1.0, 1.0)?;
    let follows = |in_degree: usize, gap| {
        let sentence = format!("At in-degree {in_degree}, a step follows the map: largest gap");
        Claim::at_most(sentence, gap, 0.005)
    };
    outcome.claim(follows(400, Statistics::max(gaps)));
    outcome.control(follows(3, largest_gap(&one_step(&sparse, 1.0, rng)?, theory)?));

    let mut course = Panel::new("Input s.d. 1", "steps", "distance");
    for (name, start) in [("independent starts", 0.5), ("0.2% apart", 0.002)] {
        let pairs = Pairs::new().initial_distance(start).steps(STEPS).seed(rng.random());
        let distances = pairs.run(&connected)?;
        let gap = (distances.means()[STEPS] - theory.fixed_point()).abs();
        let sentence = format!("From {start}, the distance ends at the fixed point: gap");
        outcome.claim(Claim::at_most(sentence, gap, 0.005));
        course = course.points(name, counted(0, distances.means().iter().copied()));
    }
    outcome.record("fixed point and slope", 4, [theory.fixed_point(), theory.slope()]);

    outcome.figure(
        Figure::new("Under identical input, two trials settle a fixed distance apart")
            .panel(map.points("simulated", simulated).line("no change", [(0.0, 0.0), (0.5, 0.5)]))
            .panel(course.dashed("theory", counted(0, theory.distances().take(STEPS + 1)))),
    );
    Ok(outcome)
}

/// The mean distance before and after one step, from each of the starts.
fn one_step(network: &Network, input_sd: f64, rng: &mut impl Rng) -> Result<Curve> {
    let measure = |start| {
        let pairs = Pairs::new().steps(1).initial_distance(start).input_sd(input_sd);
        let distances = pairs.seed(rng.random()).run(network)?;
        Ok((distances.means()[0], distances.means()[1]))
    };
    STARTS.into_iter().map(measure).collect()
}

fn largest_gap(measured: &Curve, theory: MeanField) -> Result<f64> {
    let gaps = measured.iter().map(|&(from, to)| Ok((theory.next_distance(from)? - to).abs()));
    Ok(Statistics::max(gaps.collect::<Result<Vec<_>>>()?))
}
