//! The two bounds on Nyström approximation with k-DPP landmarks.

use anyhow::Result;
use dpp_apps::{Landmarks, Nystrom};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use nalgebra::{DMatrix, DVector};
use rand::{Rng, RngExt};
use statrs::statistics::Statistics;

use crate::inputs::generate::gaussian;
use crate::repro::{Claim, Context, Experiment, Outcome};
use crate::truth::oracle::rbf;

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "apps-nystrom-bounds",
    summary: "Approximates the rbf kernel of 200 skewed points from c landmarks, 60 times for each \
              c. The Frobenius error, over that of the best rank 5, and the risk of ridge regression \
              stand beside the tutorial's bounds for k-DPP landmarks.",
    data: &[],
    run,
};

const POINTS: usize = 200;
const BANDWIDTH: f64 = 1.0;
const RANK: usize = 5;
const DRAWS: usize = 60;
const COUNTS: [usize; 6] = [5, 10, 15, 20, 30, 40];
/// The ridge's penalty for each point, and the variance of the targets' noise.
const GAMMA: f64 = 0.01;
const NOISE: f64 = 0.1;

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let problem = Problem::new(rng);
    let mut means =
        |rule| COUNTS.iter().map(|&count| problem.means(rule, count, rng)).try_collect();
    let (dpp, uniform): (Vec<Means>, Vec<Means>) =
        (means(Landmarks::Dpp)?, means(Landmarks::Uniform)?);
    let default: Vec<Means> = means(Landmarks::Trace)?;
    let expected = COUNTS.map(|count| problem.expected_trace_error(count));
    let first =
        COUNTS.map(|c| (c + 1) as f64 / (c + 1 - RANK) as f64 * ((POINTS - RANK) as f64).sqrt());
    let second = expected.map(|error| 1.0 - error / (POINTS as f64 * GAMMA));

    let mut outcome = Outcome::default();
    let has_the_mean = |who: &str, found: &[Means]| {
        let scores =
            found.iter().zip(expected).map(|(m, mean)| (m.trace - mean) / m.standard_error);
        let sentence =
            format!("{who} have a mean trace error of (c+1) e(c+1)/e(c): largest z-score");
        Claim::at_most(sentence, scores.abs_max(), 5.0)
    };
    outcome.claim(has_the_mean("k-DPP landmarks", &dpp));
    outcome.control(has_the_mean("Uniform landmarks", &uniform));
    let shares = dpp.iter().zip(first).map(|(means, bound)| means.frobenius / bound);
    let sentence = "The k-DPP's Frobenius error is under its bound: largest share of it";
    outcome.claim(Claim::at_most(sentence, Statistics::max(shares), 1.0));
    let margins = dpp.iter().zip(second).map(|(means, bound)| means.risk - bound);
    let sentence = "The k-DPP's ratio of risks is over its bound: least margin";
    outcome.claim(Claim::at_least(sentence, Statistics::min(margins), 0.0));
    outcome.note("Both bounds are loose, and the second says nothing where it is negative, where it is not drawn.");
    outcome.record("expected trace error", 4, expected);

    let mut error =
        Panel::new("Kernel error", "landmarks, c", "Frobenius error / best of rank 5").log_y();
    let mut risk =
        Panel::new("Ridge regression", "landmarks, c", "root of exact risk / Nyström's risk");
    let counts = || COUNTS.into_iter().map(|count| count as f64);
    for (name, found) in [("k-DPP", dpp), ("uniform", uniform), ("trace (default)", default)] {
        error = error.line(name, counts().zip(found.iter().map(|means| means.frobenius)));
        risk = risk.line(name, counts().zip(found.iter().map(|means| means.risk)));
    }
    outcome.figure(
        Figure::new("k-DPP landmarks keep within both bounds")
            .panel(error.dashed("upper bound", counts().zip(first)))
            .panel(risk.dashed("lower bound", counts().zip(second).filter(|point| point.1 > 0.0))),
    );
    Ok(outcome)
}

struct Problem {
    points: DMatrix<f64>,
    kernel: DMatrix<f64>,
    /// The kernel's, largest first.
    eigenvalues: Vec<f64>,
    signal: DVector<f64>,
    exact_risk: f64,
}

/// Over the draws.
struct Means {
    trace: f64,
    standard_error: f64,
    frobenius: f64,
    risk: f64,
}

impl Problem {
    fn new(rng: &mut impl Rng) -> Self {
        let points = gaussian(POINTS, 2, rng).map(|value| (0.8 * value).exp());
        let (kernel, signal) = (rbf(&points, BANDWIDTH), points.column(0).map(f64::sin));
        let eigen = kernel.clone().symmetric_eigen();
        let exact_risk = risk(&eigen.eigenvalues, &eigen.eigenvectors, &signal);
        let eigenvalues = eigen.eigenvalues.iter().map(|value| value.max(0.0));
        let eigenvalues = eigenvalues.sorted_by(|a, b| b.total_cmp(a)).collect();
        Self { points, kernel, eigenvalues, signal, exact_risk }
    }

    fn expected_trace_error(&self, count: usize) -> f64 {
        let mut polynomials = vec![0.0; count + 2];
        polynomials[0] = 1.0;
        for value in &self.eigenvalues {
            for degree in (1..count + 2).rev() {
                polynomials[degree] += value * polynomials[degree - 1];
            }
        }
        (count + 1) as f64 * polynomials[count + 1] / polynomials[count]
    }

    fn means(&self, rule: Landmarks, count: usize, rng: &mut impl Rng) -> Result<Means> {
        let best = DVector::from_column_slice(&self.eigenvalues[RANK..]).norm();
        let (mut traces, mut errors, mut risks) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..DRAWS {
            let settings = Nystrom::new(count).bandwidth(BANDWIDTH).landmarks(rule);
            let found = settings.seed(rng.random()).approximate(&self.points)?;
            let factor = found.factor.to_matrix();
            traces.push(found.trace_error);
            errors.push((&self.kernel - &factor * factor.transpose()).norm() / best);
            let (basis, triangle) = factor.qr().unpack();
            let eigen = (&triangle * triangle.transpose()).symmetric_eigen();
            let own = risk(&eigen.eigenvalues, &(basis * eigen.eigenvectors), &self.signal);
            risks.push((self.exact_risk / own).sqrt());
        }
        let standard_error = (&traces).std_dev() / (DRAWS as f64).sqrt();
        Ok(Means {
            trace: traces.mean(),
            standard_error,
            frobenius: errors.mean(),
            risk: risks.mean(),
        })
    }
}

/// The bias and variance of ridge regression at the given points, for a kernel with these
/// eigenvalues and eigenvectors, and zeros elsewhere.
fn risk(values: &DVector<f64>, vectors: &DMatrix<f64>, signal: &DVector<f64>) -> f64 {
    let shrinkage = values.map(|value| value / (value + POINTS as f64 * GAMMA));
    let fitted = vectors * vectors.tr_mul(signal).component_mul(&shrinkage);
    ((signal - fitted).norm_squared() + NOISE * shrinkage.norm_squared()) / POINTS as f64
}
