//! The shifted logistic, and the plasticity that tunes it.

use anyhow::Result;

use latentia_io::plot::{Figure, Panel};
use nnsae::{Autoencoder, Nnsae, Published, Rule};
use rand::RngExt;

use super::BAR_IMAGES;
use crate::experiments::series::counted;
use crate::inputs::images::{Images, Lines};
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "parts-logistic",
    summary: "Draws one unit's response at several slopes and biases. Then the published rule \
              learns bars with 36 units, with and without the plasticity that tunes both.",
    data: &[],
    run,
};

const PASSES: usize = 8;

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let drives = Images::from_fn(61, 1, |step, _| step as f32 / 10.0);
    let mut responses = Panel::new("1 / (1 + exp(-a g - b))", "drive, g", "activity");
    let mut at_rest = Vec::new();
    for (slope, bias) in [(1.0, 0.0), (1.0, -3.0), (3.0, -6.0)] {
        let unit = Autoencoder::<f32>::from_weights(
            &Images::from_fn(1, 1, |_, _| 1.0),
            &[slope],
            &[bias],
        )?;
        let activity = unit.encode(&drives)?;
        at_rest.push(f64::from(activity.as_slice()[0]));
        let points = drives.as_slice().iter().zip(activity.as_slice());
        responses = responses
            .line(format!("a = {slope}, b = {bias}"), points.map(|(&g, &h)| (g.into(), h.into())));
    }

    let (images, seed) = (Lines::Bars.images(BAR_IMAGES, 0.25, rng), rng.random());
    let activities = |rule| {
        let mut model =
            Nnsae::new(36).rule(Rule::Published(rule)).seed(seed).start::<f32>(images.ncols())?;
        let mut means = vec![f64::from(model.encode(&images)?.to_matrix().mean())];
        for _ in 0..PASSES {
            model.partial_fit(&images)?;
            means.push(model.encode(&images)?.to_matrix().mean().into());
        }
        anyhow::Ok(means)
    };
    let published = Published::default();
    let (tuned, fixed) = (activities(published)?, activities(published.plasticity(0.0))?);
    let target = published.mean_activity;

    let is_quiet = |who: &str, activity| {
        Claim::at_most(
            format!("With no input, {who} unit is nearly silent: activity"),
            activity,
            0.05,
        )
    };
    let is_on_target = |how: &str, means: &[f64]| {
        let sentence = format!("{how} plasticity, the mean activity nears {target}: distance");
        Claim::at_most(sentence, (means[PASSES] - target).abs(), 0.04)
    };
    let mut outcome = Outcome::default();
    outcome.claim(is_quiet("a shifted", at_rest[1]));
    outcome.claim(is_on_target("With", &tuned));
    outcome.control(is_quiet("an unshifted", at_rest[0]));
    outcome.control(is_on_target("Without", &fixed));
    outcome.record("activity at rest", 3, at_rest);
    outcome.record("mean activity with plasticity", 2, [tuned[PASSES]]);

    let by_pass = |means: Vec<f64>| counted(0, means);
    let learning = Panel::new("Learning bars", "passes", "mean activity")
        .line("with plasticity", by_pass(tuned))
        .line("without", by_pass(fixed))
        .dashed("target", [(0.0, target), (PASSES as f64, target)]);
    let title = "A shifted logistic rests near zero, and plasticity sets its mean activity";
    outcome.figure(Figure::new(title).panel(responses).panel(learning));
    Ok(outcome)
}
