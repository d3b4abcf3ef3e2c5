//! The permanent between its bounds.

use std::f64::consts::{LN_2, LN_10};

use anyhow::Result;
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;
use rand::{Rng, RngExt};
use stable_poly::permanent::{Bounding, Bounds, Estimate, Estimator, Exact, Matrix};

use crate::inputs::generate;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "permanent-bounds",
    summary: "Finds the exact permanent of dense log-normal matrices, and of sparse ones that count \
              the domino tilings of a board, and sets its bounds and an estimate from 10,000 \
              samples beside it.",
    data: &[],
    run,
};

struct Case {
    order: f64,
    log: f64,
    bounds: Bounds,
    estimate: Estimate,
}

impl Case {
    fn of(entries: &DMatrix<f64>, rng: &mut impl Rng) -> Result<Self> {
        let matrix = Matrix::real(entries)?;
        Ok(Self {
            order: entries.nrows() as f64,
            log: Exact::new().run(&matrix)?.log_abs(),
            bounds: Bounding::new().run(&matrix)?,
            estimate: Estimator::new().seed(rng.random()).run(&matrix)?,
        })
    }

    fn is_enclosed(&self) -> bool {
        let Bounds { capacity, bethe, log_soules, .. } = self.bounds;
        capacity.contains(self.log) && bethe.contains(self.log) && self.log <= log_soules
    }
}

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let (mut dense, mut boards) = (Vec::new(), Vec::new());
    for order in (4..=24).step_by(4) {
        dense.push(Case::of(&generate::gaussian(order, order, rng).map(f64::exp), rng)?);
    }
    for side in (2..=10).step_by(2) {
        boards.push(Case::of(&board(side), rng)?);
    }
    let all = || dense.iter().chain(&boards);
    let worst = |measure: fn(&Case) -> f64| all().map(measure).fold(0.0, f64::max);
    let close = |name: &str, gap: f64| {
        Claim::at_most(format!("{name} is within 2^(n/2): most bits lost for each row"), gap, 0.501)
    };

    let mut outcome = Outcome::default();
    let outside = all().filter(|case| !case.is_enclosed()).count();
    outcome.claim(Claim::at_most(
        "Permanents outside any of their five bounds",
        outside as f64,
        0.0,
    ));
    let bethe = worst(|case| (case.log - case.bounds.bethe.lower) / case.order / LN_2);
    outcome.claim(close("The Bethe permanent", bethe));
    let miss = worst(|Case { estimate, log, .. }| {
        (estimate.value.log_abs() - log).abs() / estimate.relative_standard_error.max(1e-9)
    });
    outcome.claim(Claim::at_most("The estimate's largest miss, in standard errors", miss, 5.0));
    let capacity = worst(|case| (case.bounds.capacity.upper - case.log) / case.order / LN_2);
    outcome.control(close("The capacity", capacity));
    outcome.record("log tilings", 4, boards.iter().map(|case| case.log));
    outcome.record("log Bethe, boards", 3, boards.iter().map(|case| case.bounds.bethe.lower));

    let figure =
        Figure::new("The bounds widen with the order, while the estimate stays on the permanent");
    outcome.figure(
        figure.panel(panel("Dense log-normal", &dense)).panel(panel("Domino tilings", &boards)),
    );
    Ok(outcome)
}

fn panel(title: &str, cases: &[Case]) -> Panel {
    let curve = |log: fn(&Case) -> f64| {
        cases.iter().map(move |case| (case.order, (log(case) - case.log) / LN_10))
    };
    Panel::new(title, "order", "log10 of the ratio to the permanent")
        .line("capacity", curve(|case| case.bounds.capacity.upper))
        .line("Bethe, upper", curve(|case| case.bounds.bethe.upper))
        .line("Bregman-Soules", curve(|case| case.bounds.log_soules))
        .points("estimate", curve(|case| case.estimate.value.log_abs()))
        .dashed("Gurvits, lower", curve(|case| case.bounds.capacity.lower))
        .dashed("Bethe, lower", curve(|case| case.bounds.bethe.lower))
}

/// Which black squares of a board touch which white ones.
fn board(side: usize) -> DMatrix<f64> {
    let place = |k: usize, colour: usize| {
        let row = k / (side / 2);
        (row, 2 * (k % (side / 2)) + (row + colour) % 2)
    };
    DMatrix::from_fn(side * side / 2, side * side / 2, |i, j| {
        let (black, white) = (place(i, 0), place(j, 1));
        f64::from(black.0.abs_diff(white.0) + black.1.abs_diff(white.1) == 1)
    })
}
