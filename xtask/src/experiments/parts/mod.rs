//! Learning parts with the non-negative sparse autoencoder.

mod bars;
mod error;
mod logistic;
mod penalty;
mod scales;
mod switch;
mod units;

use latentia_io::plot::Panel;
use nnsae::{Autoencoder, Published, Rule};

use crate::inputs::images::Lines;
use crate::repro::Experiment;

pub(super) const EXPERIMENTS: &[Experiment] = &[
    logistic::EXPERIMENT,
    penalty::EXPERIMENT,
    bars::EXPERIMENT,
    scales::EXPERIMENT,
    switch::GENERATED,
    switch::REAL,
    units::EXPERIMENT,
    error::EXPERIMENT,
];

/// The size of the authors' set of bars.
const BAR_IMAGES: usize = 10_000;

/// The same network, with ordinary weight decay in place of the bar on negative weights.
fn plain() -> Rule {
    Rule::Published(Published::new().negative_decay(1e-6).positive_decay(1e-6))
}

/// The bars that are missing, plus the used units beyond or short of 18. Zero is exact.
fn faults(model: &Autoencoder<f32>) -> usize {
    let missing = Lines::COUNT - Lines::Bars.found_in(&model.basis());
    missing + model.used_units().len().abs_diff(Lines::COUNT)
}

/// Each unit's weights as a square image.
fn basis_panel(title: impl Into<String>, model: &Autoencoder<f32>) -> Panel {
    let basis = model.basis().to_matrix();
    let side = basis.ncols().isqrt();
    Panel::images(title, &basis, (side, side))
}
