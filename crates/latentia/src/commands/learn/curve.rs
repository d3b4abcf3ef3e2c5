//! The learning curve.

use anyhow::Result;
use dpp_learn::{Baskets, Fit, Model};
use latentia_io::plot::{Figure, Panel};

use super::inputs::Inputs;
use super::kind_name;

/// Draws the likelihood at each of the fit's checkpoints, and at its end.
pub(super) fn draw(fit: &Fit, inputs: &Inputs) -> Result<Figure> {
    let sets: Vec<(&str, &Baskets)> =
        [("training", Some(&inputs.train)), ("test", inputs.test.as_ref())]
            .into_iter()
            .filter_map(|(name, baskets)| Some((name, baskets?)))
            .collect();
    let last = fit.convergence.iterations.max(1);
    let mut curves = vec![Vec::new(); sets.len()];
    let early = fit.checkpoints.iter().map(|checkpoint| (checkpoint.iterations, &checkpoint.model));
    for (steps, model) in early.filter(|&(steps, _)| steps < last).chain([(last, &fit.model)]) {
        for (curve, (_, baskets)) in curves.iter_mut().zip(&sets) {
            curve.push((steps as f64, model.log_likelihood(baskets)?));
        }
    }

    let independent = Model::independent(&inputs.train);
    let mut panel = Panel::new("", "steps", "log-likelihood (mean nats a basket)").log_x();
    for (curve, (name, baskets)) in curves.into_iter().zip(sets) {
        let level = independent.log_likelihood(baskets)?;
        panel = if last > 1 { panel.line(name, curve) } else { panel.points(name, curve) };
        let ends = [(1.0, level), (last.max(2) as f64, level)];
        panel = panel.dashed(format!("independent items, {name}"), ends);
    }
    Ok(Figure::new(format!("Learning the {} kernel", kind_name(fit.kind))).panel(panel))
}
