//! Designs and ellipsoids for concrete mixtures and abalone shells.

use anyhow::Result;
use itertools::Itertools;
use latentia_io::Reader;
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;
use opt_design::{Approximate, Enclose, Exact};
use rand::{Rng, RngExt};
use statrs::statistics::Statistics;

use super::{information, with_intercept};
use crate::data::{ABALONE, CONCRETE};
use crate::experiments::series::counted;
use crate::inputs::generate::uniform_subset;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "design-real",
    summary: "Finds the D-optimal weights and the least ellipsoid for the 8 inputs of 1,030 concrete \
              mixtures and the 7 measurements of 4,177 abalone, then picks distinct mixtures to test. \
              The references come from a separate implementation.",
    data: &[CONCRETE, ABALONE],
    run,
};

struct Reference {
    name: &'static str,
    columns: &'static str,
    log_det: f64,
    support: usize,
    log_volume: f64,
}

const REFERENCES: [Reference; 2] = [
    Reference {
        name: "concrete",
        columns: "0-7",
        log_det: 65.205_334_76,
        support: 23,
        log_volume: 42.321_299_3,
    },
    Reference {
        name: "abalone",
        columns: "1-7",
        log_det: -24.113_981_2,
        support: 13,
        log_volume: -3.693_487,
    },
];
/// Sizes of design for the concrete, with the best log determinant of 60 restarts of plain exchange.
const EXCHANGE: [(usize, f64); 2] = [(20, 91.990_463), (40, 98.165_501)];

fn run(Context { rng, files }: &mut Context) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    let mut weights = Panel::new("Few rows carry the design", "rows, by rank", "optimal weight");
    let mut models = Vec::new();
    for (reference, file) in REFERENCES.iter().zip(files) {
        let Reference { name, columns, log_det, support, log_volume } = *reference;
        let points = Reader::new().columns(columns).read(file)?.to_matrix();
        let (model, found) = (with_intercept(&points), Enclose::new().run(&points)?);
        let by_exchange = Approximate::new().tolerance(1e-9).run(&model)?.quality.log_det;
        let by_duality = information(&model, &found.support).determinant().ln();
        let levels: Vec<f64> = (points.row_iter())
            .map(|point| found.ellipsoid.level(&point.iter().copied().collect_vec()))
            .try_collect()?;

        let mut matches = |what: &str, found: f64, expected: f64, bound| {
            let sentence = format!("On {name}, {what} is {expected}: error");
            outcome.claim(Claim::at_most(sentence, (found - expected).abs(), bound));
        };
        matches("log det by REX", by_exchange, log_det, 1e-7);
        matches("log det of the ellipsoid's dual", by_duality, log_det, 1e-7);
        matches("the size of its support", found.support.len() as f64, support as f64, 0.0);
        matches("the log volume", found.ellipsoid.log_volume(), log_volume, 2e-7);
        let sentence = format!("On {name}, every point is inside: greatest quadratic form");
        outcome.claim(Claim::at_most(sentence, Statistics::max(levels), 1.0));
        outcome.record(
            &format!("{name}, log det and log volume"),
            6,
            [by_exchange, found.ellipsoid.log_volume()],
        );

        let ranked = found.support.iter().map(|row| row.1).sorted_by(|a, b| b.total_cmp(a));
        weights = weights.points(name, counted(1, ranked));
        models.push(model);
    }
    let exact = exact_designs(&models[0], &mut outcome, rng)?;
    outcome.figure(Figure::new("Optimal designs on real data").panel(weights).panel(exact));
    Ok(outcome)
}

fn exact_designs(model: &DMatrix<f64>, outcome: &mut Outcome, rng: &mut impl Rng) -> Result<Panel> {
    let log_det = |rows: &[usize]| {
        let design = rows.iter().map(|&row| (row, 1.0)).collect_vec();
        information(model, &design).determinant().max(0.0).ln()
    };
    let (mut bounds, mut ours, mut random) = (Vec::new(), Vec::new(), Vec::new());
    for runs in [12, 20, 40] {
        let design = Exact::new(runs).repeats(false).seed(rng.random()).run(model)?;
        let found = log_det(&design.indices);
        let luckiest =
            Statistics::max((0..1_000).map(|_| log_det(&uniform_subset(model.nrows(), runs, rng))));
        if let Some((_, reference)) = EXCHANGE.iter().find(|(size, _)| *size == runs) {
            let matches = |who: &str, log_det: f64| {
                let sentence =
                    format!("{who} of {runs} mixtures matches restarted exchange: gain in log det");
                Claim::at_least(sentence, log_det - reference, -1e-6)
            };
            outcome.claim(matches("The default design", found));
            outcome.control(matches("The best of 1,000 random sets", luckiest));
        }
        bounds.push((runs as f64, -design.quality.bound * model.ncols() as f64));
        ours.push((runs as f64, found));
        random.push((runs as f64, luckiest));
    }
    Ok(Panel::new("Distinct concrete mixtures", "runs", "log det")
        .points("default design", ours)
        .dashed("certified bound", bounds)
        .line("best of 1,000 random", random))
}
