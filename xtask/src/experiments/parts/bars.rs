//! Bars, with too few units, just enough and too many.

use anyhow::Result;
use latentia_io::plot::Figure;
use nnsae::Nnsae;
use rand::RngExt;

use super::{BAR_IMAGES, basis_panel, faults, plain};
use crate::inputs::images::Lines;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "parts-bars",
    summary: "Learns 10,000 images of 9 x 9 pixels, each made of up to four of 18 bars, under \
              default settings with 15, 18, 20 and 50 units. A bar is found if a unit's weights \
              match it at a cosine above 0.9.",
    data: &[],
    run,
};

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let images = Lines::Bars.images(BAR_IMAGES, 0.25, rng);
    let is_exact = |who: String, faults: usize| {
        let sentence = format!("{who} find the 18 bars and no more: bars missed and units astray");
        Claim::at_most(sentence, faults as f64, 0.0)
    };
    let mut outcome = Outcome::default();
    let mut figure = Figure::new("Given enough units, 18 learn a bar each and the rest fade");
    for units in [15, 18, 20, 50] {
        let model = Nnsae::new(units).seed(rng.random()).fit(&images)?.model;
        let (used, found) = (model.used_units().len(), Lines::Bars.found_in(&model.basis()));
        let claim = is_exact(format!("{units} units"), faults(&model));
        if units < Lines::COUNT {
            outcome.control(claim);
        } else {
            outcome.claim(claim);
        }
        outcome.record(&format!("used of {units}"), 2, [used as f64]);
        figure =
            figure.panel(basis_panel(format!("{units} units: {used} used, {found} bars"), &model));
    }
    let signed = Nnsae::new(50).rule(plain()).seed(rng.random()).fit(&images)?.model;
    outcome.control(is_exact("50 units of a plain autoencoder".into(), faults(&signed)));
    outcome.figure(figure);
    Ok(outcome)
}
