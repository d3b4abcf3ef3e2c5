//! The natural gradient against the plain one, each at its best rate.

use anyhow::{Context as _, Result};
use infomax::{Ica, Method, Sources};
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;

use super::planted::peaky;
use crate::experiments::series::counted;
use crate::inputs::generate::gaussian;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "ica-gradient",
    summary: "Unmixes six Laplace sources by full-batch steps, under an orthogonal mixing and one \
              of condition number 30. All runs start from the same outputs, and each rule gets \
              the best of four rates.",
    data: &[],
    run,
};

const RATES: [f64; 4] = [0.1, 0.3, 1.0, 3.0];
const STEPS: usize = 300;
/// Smaller gaps in the loss are rounding.
const FLOOR: f64 = 1e-10;

/// The losses of the plain rule on the mixtures as they are: the library would whiten them first.
/// As there, a step that would raise the loss halves the rate.
fn plain(data: &DMatrix<f64>, start: &DMatrix<f64>, mut rate: f64) -> Result<Vec<f64>> {
    let count = data.nrows() as f64;
    let at = |unmixing: DMatrix<f64>| {
        let sources = data * unmixing.transpose();
        let loss = sources.map(|u| u.cosh().ln()).sum() / count - unmixing.determinant().abs().ln();
        (unmixing, sources, loss)
    };
    let mut point = at(start.clone());
    let mut losses = vec![point.2];
    for _ in 0..STEPS {
        let (unmixing, sources, loss) = &point;
        let inverse = unmixing.transpose().try_inverse().context("singular unmixing")?;
        let next = at(unmixing + (inverse - sources.map(f64::tanh).tr_mul(data) / count) * rate);
        if next.2 <= *loss {
            point = next
        } else {
            rate /= 2.0
        }
        losses.push(point.2);
    }
    Ok(losses)
}

/// A run that never comes within 1e-6 counts as one step more than the limit.
fn steps(gaps: &[f64]) -> f64 {
    gaps.iter().position(|&gap| gap < 1e-6).unwrap_or(STEPS + 1) as f64
}

fn at_best_rate(least: f64, rule: &dyn Fn(f64) -> Result<Vec<f64>>) -> Result<Vec<f64>> {
    let mut runs = RATES.into_iter().map(rule).collect::<Result<Vec<_>>>()?;
    runs.iter_mut().flatten().for_each(|loss| *loss = (*loss - least).max(FLOOR));
    let cost = |gaps: &[f64]| steps(gaps) + gaps[gaps.len() - 1];
    runs.sort_by(|first, second| cost(first).total_cmp(&cost(second)));
    Ok(runs.swap_remove(0))
}

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let mut sources = peaky(1000, 6, rng);
    sources.column_iter_mut().for_each(|mut source| source.add_scalar_mut(-source.mean()));
    let [gains, rotation] = [(); 2].map(|()| gaussian(6, 6, rng).qr().q());
    let ica = Ica::new().sources(Sources::Cosh).max_iterations(STEPS);

    let mut outcome = Outcome::default();
    let mut figure = Figure::new("The natural gradient does not depend on the mixing");
    let mut counts = Vec::new();
    for condition in [1.0, 30f64] {
        let mixing =
            rotation.map_with_location(|i, _, entry| entry / condition.powf(i as f64 / 5.0));
        let data = &sources * mixing.transpose();
        let start = &gains * mixing.try_inverse().context("singular mixing")?;
        let least = ica.fit(&data)?.losses.into_iter().fold(f64::INFINITY, f64::min);
        let by = |method| -> Result<Vec<f64>> {
            Ok(ica.start(&start).method(method).fit(&data)?.losses)
        };
        let runs = [
            at_best_rate(least, &|rate| by(Method::NaturalGradient { rate }))?,
            at_best_rate(least, &|rate| plain(&data, &start, rate))?,
            at_best_rate(least, &|rate| by(Method::PlainGradient { rate }))?,
        ];
        let names = ["natural gradient", "plain gradient", "plain, after whitening"];
        let title = format!("Mixing of condition number {condition}");
        let panel = Panel::new(title, "step", "loss above the minimum").log_y();
        figure = figure.panel(
            names
                .into_iter()
                .zip(&runs)
                .fold(panel, |panel, (name, gaps)| panel.line(name, counted(0, gaps.clone()))),
        );
        counts.push(runs.map(|gaps| steps(&gaps)));
    }
    let ([even, ..], [natural, raw, whitened]) = (counts[0], counts[1]);
    let arrives = |who: &str, steps| {
        let sentence =
            format!("At condition number 30, {who} gets within 1e-6 of the minimum: steps");
        Claim::at_most(sentence, steps, 200.0)
    };
    outcome.claim(arrives("the natural gradient", natural));
    let sentence = "It takes as many steps under either mixing: difference";
    outcome.claim(Claim::at_most(sentence, (natural - even).abs(), 1.0));
    outcome.control(arrives("the plain gradient", raw));
    outcome.note(format!("Whitening rescues the plain gradient: it then takes {whitened} steps."));
    outcome.record("steps of the natural gradient", 2, [natural]);
    outcome.figure(figure);
    Ok(outcome)
}
