//! Finding an order for the blocks, and why too small an overlap defeats every method.

use anyhow::Result;
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;
use rand::seq::SliceRandom;
use spsd_complete::{Blocks, Covariance};

use crate::inputs::chain::{Chain, factor_model, published};
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "completion-order",
    summary: "Hands over 12 blocks of 8, overlap 3, of a matrix of rank 3, in random order. Then \
              builds two matrices of that rank which agree on two blocks that share only 2 variables.",
    data: &[],
    run,
};

const RANK: usize = 3;
const CHAIN: Chain = Chain { blocks: 12, size: 8, overlap: RANK };
const THIN: Chain = Chain { blocks: 2, size: 8, overlap: RANK - 1 };

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let truth = factor_model(CHAIN.variables(), RANK, 0.0, rng)?;
    let mut shuffled = CHAIN.spans().map(Vec::from_iter).zip(CHAIN.exact(&truth)).collect_vec();
    shuffled.shuffle(rng);
    let mut blocks = Blocks::new();
    for (variables, block) in &shuffled {
        blocks.add(variables, block, None)?;
    }
    let found = published().rank(RANK).run(&blocks)?;
    let joins = |which: &str, order: &[usize]| {
        let is_loose = |&at: &usize| {
            let placed = order[..at].iter().flat_map(|&block| &shuffled[block].0).collect_vec();
            shuffled[order[at]].0.iter().filter(|variable| placed.contains(variable)).count() < RANK
        };
        let sentence = format!("In the order {which}, each block overlaps enough: exceptions");
        Claim::at_most(sentence, (1..order.len()).filter(is_loose).count() as f64, 0.0)
    };
    let mut outcome = Outcome::default();
    outcome.claim(joins("found", &found.order.blocks));
    outcome.control(joins("given", &(0..CHAIN.blocks).collect_vec()));
    let error = CHAIN.error(&found.covariance, &truth);
    outcome.claim(Claim::at_most("The matrix is recovered: error", error, 1e-6));

    // Mirroring the second block in the plane of the two shared rows changes nothing observed.
    let one = factor_model(THIN.variables(), RANK, 0.0, rng)?;
    let mut factor = one.factor().clone();
    let normal = factor.row(THIN.size - 2).cross(&factor.row(THIN.size - 1)).normalize();
    for mut row in factor.row_iter_mut().skip(THIN.size) {
        row -= &normal * (2.0 * row.dot(&normal));
    }
    let twin = Covariance::new(factor, one.private_variances().clone())?;
    let gaps = THIN.exact(&one).into_iter().zip(THIN.exact(&twin)).map(|(a, b)| (a - b).amax());
    let (seen, unseen) = (gaps.fold(0.0, f64::max), THIN.error(&twin, &one));
    let sentence = "With an overlap below the rank, two matrices share every block: largest gap";
    outcome.claim(Claim::at_most(sentence, seen, 1e-12));
    outcome.claim(Claim::at_least("Yet they differ elsewhere: relative error", unseen, 0.1));
    outcome.record("error of the twin", 3, [unseen]);

    let (whole, all) = (truth.to_matrix()?, (0..CHAIN.variables()).collect_vec());
    let map =
        |title: &str, matrix: &DMatrix<f64>| Panel::heatmap(title, "variable", "variable", matrix);
    let shared = |title, matrix| map(title, matrix).colour_range(whole.min(), whole.max());
    outcome.figure(
        Figure::new("An overlap of the rank fixes the whole matrix, and a smaller one cannot")
            .panel(shared("Observed", &blocks.observed(&all)))
            .panel(shared("Completed", &found.covariance.to_matrix()?))
            .panel(map(
                "Overlap 2: gap between twins",
                &(one.to_matrix()? - twin.to_matrix()?).abs(),
            )),
    );
    Ok(outcome)
}
