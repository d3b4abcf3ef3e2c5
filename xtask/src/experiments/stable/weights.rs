//! Learning a strongly Rayleigh measure that is no L-ensemble: weighted spanning trees.

use anyhow::Result;
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use nalgebra::{DMatrix, DVector};
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use stable_poly::{SpanningTrees, WeightFit};

use crate::experiments::series::{Curve, heights, log_slope, sweep};
use crate::inputs::generate::gaussian;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "stable-weights",
    summary: "Draws spanning trees of the complete graph on 5 vertices, in proportion to the product \
              of their edges' weights, and fits the weights. Each point is a median of 9 problems.",
    data: &[],
    run,
};

const VERTICES: usize = 5;
const COUNTS: [f64; 4] = [300.0, 1_000.0, 3_000.0, 30_000.0];

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let edges = (0..VERTICES).flat_map(|a| (0..a).map(move |b| (a, b))).collect_vec();
    let measure = SpanningTrees::new(VERTICES, &edges)?;
    // Edges span the graph if their incidence matrix, less one vertex, is invertible.
    let incidence = DMatrix::from_fn(edges.len(), VERTICES - 1, |edge, vertex| {
        f64::from(edges[edge].0 == vertex) - f64::from(edges[edge].1 == vertex)
    });
    let spans = |set: &Vec<usize>| incidence.select_rows(set).determinant().abs() > 0.5;
    let trees = (0..edges.len()).combinations(VERTICES - 1).filter(spans).collect_vec();

    let [fitted, counted] = sweep(&COUNTS, 9, |count| {
        let logs = gaussian(edges.len(), 1, rng).column(0) * 0.8;
        let weight = |tree: &Vec<usize>| tree.iter().map(|&edge| logs[edge]).sum::<f64>().exp();
        let law = WeightedIndex::new(trees.iter().map(weight))?;
        let draws = (0..count as usize).map(|_| &trees[rng.sample(&law)]).collect_vec();
        let mut seen = DVector::<f64>::zeros(edges.len());
        draws.iter().copied().flatten().for_each(|&edge| seen[edge] += 1.0);
        let found = DVector::from(WeightFit::new().fit(&measure, &draws)?.log_weights);
        // Only ratios of weights matter, so an error common to all is none.
        Ok([found, seen.map(f64::ln)].map(|estimate| (estimate - &logs).variance().sqrt()))
    })?;

    let recovers = |who: &str, curve: &Curve| {
        let sentence = format!("{who} recovers the weights from 30,000 trees: error of the logs");
        Claim::at_most(sentence, heights(curve).last().unwrap_or(f64::NAN), 0.03)
    };
    let mut outcome = Outcome::default();
    outcome.claim(recovers("The fit", &fitted));
    outcome.control(recovers("Counting the edges", &counted));
    outcome.record("error of the fit", 2, heights(&fitted));
    let panel = Panel::new("10 edges, 125 trees", "trees seen", "r.m.s. error of the log weights")
        .line(format!("fit: slope {:.2}", log_slope(&fitted)), fitted)
        .dashed("frequency of each edge", counted);
    outcome.figure(
        Figure::new("The weights of spanning trees are learned").panel(panel.log_x().log_y()),
    );
    Ok(outcome)
}
