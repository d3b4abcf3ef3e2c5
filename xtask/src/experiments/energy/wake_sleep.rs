//! A planted Boltzmann machine, small enough that its divergence from any other is an exact sum.

use anyhow::Result;
use energy_learn::{Annealing, Boltzmann, Sleep, WakeSleep};
use itertools::{Itertools, izip};
use latentia_io::plot::{Figure, Panel};
use linalg_core::RowMatrix;
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;

use crate::inputs::boltzmann::planted;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "wake-sleep",
    summary: "Fits a Boltzmann machine of 14 units to 50,000 exact draws from a planted one, with \
              persistent Gibbs chains and ever more steps. Divergences are sums over all states.",
    data: &[],
    run,
};

const UNITS: usize = 14;
const WORDS: usize = 50_000;
const STEPS: [usize; 6] = [10, 30, 100, 300, 1000, 6000];

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let truth = planted(UNITS, 0.6, rng)?;
    let states = RowMatrix::from_fn(1 << UNITS, UNITS, |code, unit| ((code >> unit) & 1) as f32);
    let logs = |machine: &Boltzmann| {
        machine.log_probabilities(&states, Annealing::new().log_partition(machine)?.log_value)
    };
    let true_logs = logs(&truth)?;
    let divergence = |machine: &Boltzmann| -> Result<f64> {
        Ok(izip!(&true_logs, logs(machine)?).map(|(p, q)| p.exp() * (p - q)).sum())
    };
    let law = WeightedIndex::new(true_logs.iter().map(|log| log.exp()))?;
    let codes = (0..WORDS).map(|_| rng.sample(&law)).collect_vec();
    let words = RowMatrix::from_fn(WORDS, UNITS, |word, unit| states[(codes[word], unit)]);

    let settings = WakeSleep::new().seed(rng.random());
    let fit = |settings| anyhow::Ok(Boltzmann::fit(&words, settings)?.model);
    let machines: Vec<_> = STEPS.iter().map(|&steps| fit(settings.steps(steps))).try_collect()?;
    let curve: Vec<_> = machines.iter().map(divergence).try_collect()?;
    let (learned, last) = (&machines[STEPS.len() - 1], curve[STEPS.len() - 1]);
    let independent = Boltzmann::independent(&words)?;
    let start = divergence(&independent)?;
    let least = divergence(&fit(settings.sleep(Sleep::Enumeration))?)?;

    let mut outcome = Outcome::default();
    let recovers = |who: &str, machine: &Boltzmann| {
        let error = (machine.couplings() - truth.couplings()).norm() / truth.couplings().norm();
        Claim::at_most(format!("{who} recovers the couplings: relative error"), error, 0.07)
    };
    outcome.claim(recovers("Wake-sleep", learned));
    outcome.claim(Claim::at_most("The divergence falls: last over first", last / start, 0.01));
    outcome.note(format!("Chains leave {:.2} times the exact fit's divergence.", last / least));
    outcome.control(recovers("A fit of 10 steps", &machines[0]));
    outcome.record("divergence of independent units, and of the exact fit", 2, [start, least]);

    let steps = STEPS.map(|steps| steps as f64);
    let level = |value| [steps[0], steps[STEPS.len() - 1]].map(|steps| (steps, value));
    let falling = Panel::new("The divergence falls", "steps of the fit", "KL divergence (nats)")
        .log_x()
        .log_y()
        .line("Gibbs chains", izip!(steps, curve))
        .dashed("independent units", level(start))
        .dashed("exact sleep phase", level(least));
    let (planted, found) = (truth.couplings(), learned.couplings());
    let pairs = (0..UNITS).flat_map(|i| (0..i).map(move |j| (i, j)));
    let couplings = Panel::new("Each coupling", "planted", "learned")
        .points("", pairs.map(|pair| (planted[pair], found[pair])))
        .dashed("", [planted.min(), planted.max()].map(|end| (end, end)));
    let figure = Figure::new("Wake and sleep recover a Boltzmann machine");
    outcome.figure(figure.panel(falling).panel(couplings));
    Ok(outcome)
}
