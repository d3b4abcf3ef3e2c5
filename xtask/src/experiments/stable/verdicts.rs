//! Which measures are stable, which are only log-concave, and the dependence that follows.

use anyhow::Result;
use itertools::{Itertools, iproduct};
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;
use rand::RngExt;
use stable_poly::{Check, Explicit, Verdict};

use crate::experiments::series::{Curve, heights};
use crate::repro::{Claim, Context, Experiment, Outcome};
use crate::truth::oracle::minor;

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "stable-verdicts",
    summary: "Tests polynomials in exact arithmetic: powers of a 2-DPP on four vectors, beside the \
              eigenvalue that decides them; the Fano plane; and dual volume sampling of 4 rows \
              from 7 of whole numbers, in which no two rows may attract.",
    data: &[],
    run,
};

const POWERS: [f64; 8] = [0.25, 0.5, 0.75, 1.0, 1.1, 1.25, 1.5, 2.0];
const ROWS: usize = 7;

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let check = Check::new().seed(rng.random());
    let vectors = DMatrix::<f64>::from_row_slice(4, 2, &[1.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0, -1.0]);
    let kernel = &vectors * vectors.transpose();
    let (mut proved, mut refuted) = (Curve::new(), Curve::new());
    for power in POWERS {
        let weight = |set: &[usize]| minor(&kernel, set).round().powf(power);
        let hessian = DMatrix::from_fn(4, 4, |i, j| weight(&[i, j]));
        let values = hessian.symmetric_eigenvalues();
        let point = (power, values.iter().copied().sorted_by(f64::total_cmp).collect_vec()[2]);
        match check.stable(&listed(4, 2, &weight)?)? {
            Verdict::Proved(_) => proved.push(point),
            Verdict::Refuted(_) => refuted.push(point),
            _ => {}
        }
    }
    let right = heights(&proved).filter(|&second| second < 1e-9).count()
        + heights(&refuted).filter(|&second| second > 1e-9).count();

    let fano = listed(7, 3, &|set| f64::from((set[0] + 1) ^ (set[1] + 1) != set[2] + 1))?;
    let rows = DMatrix::from_fn(ROWS, 2, |_, _| f64::from(rng.random_range(-9..=9)));
    let volume = |set: &[usize]| {
        let chosen = rows.select_rows(set);
        chosen.tr_mul(&chosen).determinant().round()
    };
    let dual = listed(ROWS, 4, &volume)?;
    let covariances = covariances(&dual);
    let unrefuted = |whose: &str, polynomial: &Explicit| {
        let is_refuted = matches!(
            check.stable(polynomial)?,
            Verdict::Refuted(witness) if witness.refutes(polynomial)
        );
        let sentence = format!("{whose} may be stable: witnesses against that");
        anyhow::Ok(Claim::at_most(sentence, f64::from(is_refuted), 0.0))
    };

    let mut outcome = Outcome::default();
    outcome.claim(Claim::at_least(
        "Each power is proved or refuted as its eigenvalue says: right verdicts",
        right as f64,
        POWERS.len() as f64,
    ));
    let is_lorentzian = matches!(check.lorentzian(&fano)?, Verdict::Proved(_));
    outcome.claim(Claim::at_least(
        "The Fano plane is proved log-concave",
        is_lorentzian.into(),
        1.0,
    ));
    outcome.control(unrefuted("The Fano plane", &fano)?);
    outcome.claim(unrefuted("Dual volume sampling", &dual)?);
    let largest = covariances.iter().copied().fold(f64::MIN, f64::max);
    outcome.claim(Claim::at_most("In it no two rows attract: largest covariance", largest, 1e-12));
    outcome.record("second eigenvalue, where refuted", 3, heights(&refuted));
    outcome.record("largest covariance", 3, [largest]);

    let powers = Panel::new("Powers of a 2-DPP", "exponent p", "second eigenvalue of the Hessian")
        .points("proved stable", proved)
        .points("refuted", refuted)
        .dashed("", [(0.0, 0.0), (2.0, 0.0)]);
    let pairs = Panel::heatmap("Dual volume sampling: covariances", "row", "row", &covariances);
    let figure = Figure::new("Stability can end just past p = 1; where it holds, items repel");
    outcome.figure(figure.panel(powers).panel(pairs));
    Ok(outcome)
}

/// The polynomial with these weights on the sets of one size.
fn listed(items: usize, size: usize, weight: &dyn Fn(&[usize]) -> f64) -> Result<Explicit> {
    let terms = (0..items).combinations(size).map(|set| (set.clone(), weight(&set)));
    Ok(Explicit::new(items, terms)?)
}

/// Between the events that two different rows are drawn. The diagonal is NaN.
fn covariances(law: &Explicit) -> DMatrix<f64> {
    let total: f64 = law.terms().map(|(_, weight)| weight).sum();
    let mut both = DMatrix::<f64>::zeros(ROWS, ROWS);
    for (set, weight) in law.terms() {
        iproduct!(set, set).for_each(|(&i, &j)| both[(i, j)] += weight / total);
    }
    let mut covariances = &both - both.diagonal() * both.diagonal().transpose();
    covariances.fill_diagonal(f64::NAN);
    covariances
}
