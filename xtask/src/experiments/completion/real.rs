//! Correlations of neurons and of brain regions, completed from a few blocks.

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use latentia_io::Reader;
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;
use rand::Rng;
use rand::seq::SliceRandom;
use spsd_complete::Complete;
use statrs::statistics::Statistics;

use super::ERROR_AXIS;
use crate::data::{FMRI, V1_V2};
use crate::experiments::series::medians;
use crate::inputs::chain::{Chain, published, relative_error};
use crate::repro::{Claim, Context, Experiment, Outcome};
use crate::truth::oracle::correlations;

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "completion-real",
    summary: "Completes the correlations of 141 neurons in V1 and V2, where each block has its own \
              quarter of the recording, and of 200 brain regions, from exact blocks. Neither method \
              is given a rank. Each error is a median over 41 shuffles of the variables.",
    data: &[V1_V2, FMRI],
    run,
};

const NEURONS: Chain = Chain { blocks: 4, size: 45, overlap: 13 };
const REGIONS: Chain = Chain { blocks: 5, size: 56, overlap: 20 };
const SHUFFLES: usize = 41;
const METHODS: [&str; 3] = ["default", "published", "constant fill"];

fn run(Context { rng, files }: &mut Context) -> Result<Outcome> {
    let spikes = read_spikes(&files[0])?;
    let share = spikes.nrows() / NEURONS.blocks;
    let sessions =
        (0..NEURONS.blocks).map(|block| correlations(spikes.rows(block * share, share).into()));
    let neurons = compare(NEURONS, &sessions.collect_vec(), &correlations(spikes.clone()), rng)?;
    let fmri = Reader::new().read(&files[1])?.to_matrix();
    let regions = compare(REGIONS, &vec![fmri.clone(); REGIONS.blocks], &fmri, rng)?;

    let (mut outcome, mut figure) =
        (Outcome::default(), Figure::new("On real correlations the default does best"));
    for (data, chain, errors, bound) in
        [("V1/V2", NEURONS, neurons, 0.42), ("fMRI", REGIONS, regions, 0.21)]
    {
        let [default, stitched, constant] = errors;
        let is_close = |who: &str, error| {
            Claim::at_most(format!("On {data}, {who} comes close: median error"), error, bound)
        };
        outcome.claim(is_close("the default", default));
        outcome.claim(Claim::at_most(
            format!("On {data}, it beats the published algorithm: ratio of median errors"),
            default / stitched,
            0.9,
        ));
        outcome.control(is_close("a constant fill", constant));
        // Rounding can tip a choice of rank, and with it a median's second digit.
        outcome.record(&format!("{data}, default and published"), 1, [default, stitched]);
        outcome.record(&format!("{data}, constant"), 2, [constant]);
        figure = figure.panel(
            Panel::new(format!("{data}: {chain}"), "", ERROR_AXIS)
                .bars("", METHODS.into_iter().zip(errors)),
        );
    }
    outcome.figure(figure);
    Ok(outcome)
}

/// The median errors of [`METHODS`], when each block is cut from its own matrix in `sources`.
fn compare(
    chain: Chain,
    sources: &[DMatrix<f64>],
    truth: &DMatrix<f64>,
    rng: &mut impl Rng,
) -> Result<[f64; 3]> {
    let mut order = (0..chain.variables()).collect_vec();
    medians(SHUFFLES, || {
        order.shuffle(rng);
        let observed = (chain.spans().zip(sources))
            .map(|(span, source)| {
                source.select_rows(&order[span.clone()]).select_columns(&order[span])
            })
            .collect_vec();
        let default = chain.complete(Complete::new(), &observed)?;
        let stitched = chain.complete(published(), &observed)?;
        let pairs = (chain.size * (chain.size - 1)) as f64;
        let constant = observed.iter().map(|block| (block.sum() - block.trace()) / pairs).mean();
        let error = |fill: &dyn Fn(usize, usize) -> f64| {
            relative_error(chain.unseen().map(|(i, j)| (fill(i, j), truth[(order[i], order[j])])))
        };
        Ok([
            error(&|i, j| default.entry(i, j)),
            error(&|i, j| stitched.entry(i, j)),
            error(&|_, _| constant),
        ])
    })
}

/// The file's three populations side by side.
fn read_spikes(path: &Path) -> Result<DMatrix<f64>> {
    let read =
        |name| anyhow::Ok(Reader::new().read(format!("{}:{name}", path.display()))?.to_matrix());
    let populations = [read("X")?, read("Y_V1")?, read("Y_V2")?];
    Ok(DMatrix::from_columns(&populations.iter().flat_map(DMatrix::column_iter).collect_vec()))
}
