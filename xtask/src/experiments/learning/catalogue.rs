//! A catalogue too large to enumerate, whose kernel follows from its items' features.

use std::f64::consts::PI;

use anyhow::Result;
use dpp_core::{Dpp, Kernel, Sampling};
use dpp_learn::Baskets;
use nalgebra::DMatrix;
use rand::{Rng, RngExt};

use crate::truth::oracle::{log_det, minor};

pub(super) const ITEMS: usize = 40;

pub(super) struct Catalogue {
    /// Each item's style, of which similar ones exclude each other, and its appeal.
    pub(super) features: DMatrix<f64>,
    pub(super) kernel: DMatrix<f64>,
}

impl Catalogue {
    pub(super) fn new(rng: &mut impl Rng) -> Self {
        let features = DMatrix::from_fn(ITEMS, 2, |_, _| rng.random_range(-1.0..1.0f64));
        let kernel = DMatrix::from_fn(ITEMS, ITEMS, |i, j| {
            let likeness = (PI / 2.0 * (features[(i, 0)] - features[(j, 0)])).cos().powi(3);
            let appeal = 0.5 * (features[(i, 1)] + features[(j, 1)]);
            0.3 * appeal.exp() * (likeness + 0.03 * f64::from(i == j))
        });
        Self { features, kernel }
    }

    pub(super) fn draw(&self, count: usize, rng: &mut impl Rng) -> Result<Baskets> {
        let dpp = Dpp::new(Kernel::dense(&self.kernel)?)?;
        Ok(Baskets::new(ITEMS, Sampling::new().draws(count).seed(rng.random()).run(&dpp)?)?)
    }
}

/// The mean log-probability of the baskets under a kernel.
pub(super) fn log_likelihood(kernel: &DMatrix<f64>, baskets: &Baskets) -> f64 {
    let total: f64 = baskets.iter().map(|(set, count)| count * minor(kernel, set).ln()).sum();
    total / baskets.len() as f64 - log_det(kernel + DMatrix::identity(ITEMS, ITEMS))
}
