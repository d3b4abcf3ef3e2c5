//! The identities of volume sampling, by Monte Carlo.

use anyhow::{Context as _, Result};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use nalgebra::{DMatrix, DVector};
use opt_design::{RowSample, Volume};
use rand::distr::Distribution;
use rand::{Rng, RngExt};
use statrs::statistics::Statistics;

use crate::inputs::generate::{gaussian, uniform_subset};
use crate::repro::{Claim, Context, Experiment, Outcome};
use crate::truth::chi_square::Fit;

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "design-volume",
    summary: "Counts dual volume samples against their law, and averages their inverse Gram \
              matrices. Then regresses on samples of a matrix with a few dominant rows, where \
              only leveraged samples near the least loss.",
    data: &[],
    run,
};

const COLUMNS: usize = 3;

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    let figure = Figure::new("Volume sampling keeps its identities")
        .panel(law(&mut outcome, rng)?)
        .panel(mean_inverse(&mut outcome, rng)?)
        .panel(regression(&mut outcome, rng)?);
    outcome.figure(figure);
    Ok(outcome)
}

fn gram(matrix: &DMatrix<f64>, rows: &[usize]) -> DMatrix<f64> {
    matrix.select_rows(rows).tr_mul(&matrix.select_rows(rows))
}

fn law(outcome: &mut Outcome, rng: &mut impl Rng) -> Result<Panel> {
    let (rows, size, draws) = (8, 4, 40_000);
    let matrix = gaussian(rows, COLUMNS, rng);
    let volume = Volume::new(&matrix)?;
    // Each set of 3 rows lies in 5 sets of 4.
    let total = (rows - COLUMNS) as f64 * matrix.tr_mul(&matrix).determinant();
    let with_probability =
        |set: Vec<usize>| (set.clone(), gram(&matrix, &set).determinant() / total);
    let law = (0..rows).combinations(size).map(with_probability).collect_vec();

    let (dual, reverse) = (volume.dual(size)?, volume.reverse_iterative(size)?);
    let by_dpp = Fit::of(&law, (0..draws).map(|_| rng.sample(&dual).rows().to_vec()))?;
    let by_removal = Fit::of(&law, (0..draws).map(|_| rng.sample(reverse).rows().to_vec()))?;
    let uniform =
        (0..draws).map(|_| uniform_subset(rows, size, rng).into_iter().sorted().collect());
    let follows = |who: &str, fit: &Fit| {
        Claim::at_least(format!("{who} follows the law: chi-square p-value"), fit.p_value, 1e-4)
    };
    outcome.claim(follows("A projection DPP with a uniform fill", &by_dpp));
    outcome.claim(follows("Reverse iterative sampling", &by_removal));
    outcome.control(follows("Uniform sampling", &Fit::of(&law, uniform)?));
    outcome.record("inclusion probabilities", 4, dual.inclusion_probabilities());

    let highest = Statistics::max(law.iter().map(|(_, probability)| probability));
    Ok(Panel::new("Sets come at their exact rates", "probability of a set", "share of draws")
        .points("DPP and fill", by_dpp.shares)
        .points("reverse iterative", by_removal.shares)
        .dashed("", [(0.0, 0.0), (highest, highest)]))
}

fn mean_inverse(outcome: &mut Outcome, rng: &mut impl Rng) -> Result<Panel> {
    let (rows, draws) = (60, 4_000);
    let matrix = gaussian(rows, COLUMNS, rng).map(|x| x * x.abs());
    let volume = Volume::new(&matrix)?;
    let trace =
        |set: &[usize]| gram(&matrix, set).try_inverse().map_or(f64::INFINITY, |m| m.trace());
    let whole = trace(&(0..rows).collect_vec());
    let (mut exact, mut sampled, mut uniform) = (Vec::new(), Vec::new(), Vec::new());
    for size in [8, 10, 14, 20, 30, 45, 60] {
        let (sampler, x) = (volume.dual(size)?, size as f64);
        exact.push((x, (rows - COLUMNS + 1) as f64 / (size - COLUMNS + 1) as f64));
        sampled.push((x, (0..draws).map(|_| trace(rng.sample(&sampler).rows())).mean() / whole));
        uniform
            .push((x, (0..draws).map(|_| trace(&uniform_subset(rows, size, rng))).mean() / whole));
    }
    let holds = |who: &str, means: &[(f64, f64)]| {
        let errors = means.iter().zip(&exact).map(|(mean, exact)| mean.1 / exact.1 - 1.0);
        let sentence = format!(
            "Over {who} samples the mean inverse is (m-d+1)/(k-d+1) times the whole: largest error"
        );
        Claim::at_most(sentence, errors.abs_max(), 0.15)
    };
    outcome.claim(holds("volume", &sampled));
    outcome.control(holds("uniform", &uniform));
    Ok(Panel::new("The mean inverse is known", "rows drawn, of 60", "mean trace, over the whole's")
        .points("volume samples", sampled)
        .points("uniform samples", uniform)
        .dashed("(m-d+1)/(k-d+1)", exact)
        .log_y())
}

fn regression(outcome: &mut Outcome, rng: &mut impl Rng) -> Result<Panel> {
    // In each column one row has a response, and four times the leverage of all others together.
    let copies = 1_000;
    let faint = (0.25 / copies as f64).sqrt();
    let matrix = DMatrix::from_fn(COLUMNS * (copies + 1), COLUMNS, |row, column| {
        f64::from(row % COLUMNS == column) * if row < COLUMNS { 1.0 } else { faint }
    });
    let problem = Problem::new(matrix)?;
    let volume = Volume::new(&problem.matrix)?;
    let (mut dual, mut leveraged) = (Vec::new(), Vec::new());
    let mut bias: f64 = 0.0;
    for size in [3, 6, 12, 25, 50, 100] {
        let fits =
            [problem.fit(volume.dual(size)?, rng)?, problem.fit(volume.leveraged(size)?, rng)?];
        bias = bias.max(fits[0].bias).max(fits[1].bias);
        dual.push((size as f64, fits[0].loss));
        leveraged.push((size as f64, fits[1].loss));
    }
    let nears = |who: &str, losses: &[(f64, f64)]| {
        let sentence = format!("100 {who} rows near the least loss: mean ratio to it");
        Claim::at_most(sentence, losses[losses.len() - 1].1, 1.1)
    };
    outcome.claim(Claim::at_most("Both fits are unbiased: largest error of a mean", bias, 0.04));
    outcome.claim(nears("leveraged", &leveraged));
    outcome.control(nears("dual", &dual));
    Ok(Panel::new(
        "Only leveraged samples converge",
        "rows drawn, of 3,003",
        "mean loss, over the least",
    )
    .line("dual", dual)
    .line("leveraged", leveraged)
    .log_x())
}

/// A regression whose response is 1 in the first d rows, and 0 in the others.
struct Problem {
    matrix: DMatrix<f64>,
    gram: DMatrix<f64>,
    best: DVector<f64>,
    least_loss: f64,
}

struct Fits {
    bias: f64,
    /// The mean, over the least.
    loss: f64,
}

impl Problem {
    fn new(matrix: DMatrix<f64>) -> Result<Self> {
        let responses = DVector::from_fn(matrix.nrows(), |row, _| f64::from(row < COLUMNS));
        let gram = matrix.tr_mul(&matrix);
        let best = gram.clone().try_inverse().context("singular")? * matrix.tr_mul(&responses);
        let least_loss = (&matrix * &best - responses).norm_squared();
        Ok(Self { matrix, gram, best, least_loss })
    }

    fn fit(&self, sampler: impl Distribution<RowSample>, rng: &mut impl Rng) -> Result<Fits> {
        let draws = 3_000;
        let (mut total, mut excess) = (DVector::zeros(COLUMNS), 0.0);
        for sample in sampler.sample_iter(rng).take(draws) {
            let responses = sample.rows().iter().map(|&row| f64::from(row < COLUMNS)).collect_vec();
            let error = DVector::from(sample.regress(&self.matrix, &responses)?) - &self.best;
            excess += error.dot(&(&self.gram * &error));
            total += error;
        }
        let draws = draws as f64;
        Ok(Fits { bias: total.amax() / draws, loss: 1.0 + excess / draws / self.least_loss })
    }
}
