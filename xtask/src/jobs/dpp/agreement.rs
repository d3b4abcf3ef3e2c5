//! Whether a few random draws from different programs can come from one law.

use anyhow::{Result, ensure};
use itertools::Itertools;
use statrs::statistics::Statistics;

use crate::inputs::generate;

pub(super) type Samples = Vec<Vec<usize>>;

const MOST_STANDARD_ERRORS: f64 = 4.5;

/// Requires each side's mean size and mean log-determinant to match those of the reference draws,
/// and uniform picks to fail that test. Returns a summary.
pub(super) fn ensure_one_law<const SIDES: usize>(
    reference: &Samples,
    sides: [(&str, &Samples); SIDES],
    items: usize,
    log_det: impl Fn(&[usize]) -> f64,
) -> Result<String> {
    let sizes = |samples: &Samples| samples.iter().map(|set| set.len() as f64).collect_vec();
    let log_dets = |samples: &Samples| samples.iter().map(|set| log_det(set)).collect_vec();
    let (expected_sizes, expected_log_dets) = (sizes(reference), log_dets(reference));

    let mut means = Vec::new();
    for (side, samples) in sides {
        let found = log_dets(samples);
        ensure!(
            means_agree(&sizes(samples), &expected_sizes),
            "the {side}'s draws have the wrong size"
        );
        ensure!(
            means_agree(&found, &expected_log_dets),
            "the {side}'s draws have the wrong volume"
        );
        means.push(format!("{side} {:.1}", found.mean()));
    }

    let rng = &mut generate::rng(0);
    let uniform =
        reference.iter().map(|set| generate::uniform_subset(items, set.len(), rng)).collect();
    let uniform = log_dets(&uniform).mean();
    ensure!(
        !means_agree(&[uniform], &expected_log_dets),
        "this input cannot tell a draw from uniform picks"
    );
    Ok(format!("mean log det: {}; uniform {uniform:.1}", means.join(", ")))
}

fn means_agree(found: &[f64], expected: &[f64]) -> bool {
    let variance = expected.variance() * (1.0 / found.len() as f64 + 1.0 / expected.len() as f64);
    (found.mean() - expected.mean()).abs() <= MOST_STANDARD_ERRORS * variance.sqrt()
}
