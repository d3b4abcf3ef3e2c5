//! The learning curve.

use anyhow::Result;
use dpp_learn::{Baskets, Fit, Learn, Model};
use latentia_io::plot::{Figure, Panel};

use super::inputs::Inputs;
use super::kind_name;

/// Draws the likelihood after all of the fit's steps, half of them, a quarter and so on. A fit
/// that is cut short follows the first start's path, and together they cost one more fit.
pub(super) fn draw(settings: Learn<'_>, fit: &Fit, inputs: &Inputs) -> Result<Figure> {
    let sets: Vec<(&str, &Baskets)> =
        [("training", Some(&inputs.train)), ("test", inputs.test.as_ref())]
            .into_iter()
            .filter_map(|(name, baskets)| Some((name, baskets?)))
            .collect();
    let last = fit.convergence.iterations.max(1);
    let mut curves = vec![Vec::new(); sets.len()];
    for steps in (0..=last.ilog2()).rev().map(|halvings| last >> halvings) {
        let early = (steps < last).then(|| settings.max_iterations(steps).run(&inputs.train));
        let early = early.transpose()?;
        let model = &early.as_ref().unwrap_or(fit).model;
        for (curve, (_, baskets)) in curves.iter_mut().zip(&sets) {
            curve.push((steps as f64, model.log_likelihood(baskets)?));
        }
    }

    let independent = Model::independent(&inputs.train)?;
    let mut panel = Panel::new("", "steps", "log-likelihood (mean nats a basket)").log_x();
    for (curve, (name, baskets)) in curves.into_iter().zip(sets) {
        let level = independent.log_likelihood(baskets)?;
        panel = if last > 1 { panel.line(name, curve) } else { panel.points(name, curve) };
        let ends = [(1.0, level), (last.max(2) as f64, level)];
        panel = panel.dashed(format!("independent items, {name}"), ends);
    }
    Ok(Figure::new(format!("Learning the {} kernel", kind_name(fit.kind))).panel(panel))
}
