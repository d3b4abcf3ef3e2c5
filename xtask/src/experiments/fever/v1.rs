//! A network whose features are learned from photographs.

use anyhow::Result;
use fever_net::{Dictionary, Rule, SparseCoding, whitened_patches};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;
use rand::RngExt;

use super::{LASSO, Trial, connect};
use crate::data::{CAMERA, GRASS, GRAVEL};
use crate::inputs::images::read_grey;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "fever-v1",
    summary: "Learns 256 features from 10,000 whitened patches of 8 x 8 pixels in three \
              photographs, connects them, and has the network hold another patch.",
    data: &[CAMERA, GRASS, GRAVEL],
    run,
};

const NEURONS: usize = 256;
const SIDE: usize = 8;
const TRAINING: usize = 10_000;
const TESTS: usize = 200;
const SHOWN: usize = 64;

fn run(Context { rng, files }: &mut Context) -> Result<Outcome> {
    let photos: Vec<_> = files.iter().map(|path| read_grey(path)).try_collect()?;
    let patches = whitened_patches(&photos, SIDE, TRAINING + TESTS, rng.random())?;
    let training = patches.rows(0, TRAINING).into_owned();
    let learning = SparseCoding::new(NEURONS).seed(rng.random());
    let learned = learning.fit(&training)?;

    let codes = |dictionary: &Dictionary| {
        let rows: Vec<_> = (patches.row_iter().skip(TRAINING))
            .map(|patch| {
                dictionary.encode(patch.transpose().as_slice()).map(|code| code.transpose())
            })
            .try_collect()?;
        anyhow::Ok(DMatrix::from_rows(&rows))
    };
    let learned_codes = codes(&learned)?;
    let random_size = codes(&Dictionary::random(NEURONS, SIDE * SIDE, rng.random())?)?.lp_norm(1);
    let is_sparse = |who: &str, codes: &DMatrix<f64>| {
        let sentence =
            format!("{who} code other patches with less activity: l1 norm over random's");
        Claim::at_most(sentence, codes.lp_norm(1) / random_size, 0.93)
    };

    let network = connect(Rule::default(), &learned)?;
    let start = learned_codes.rows(0, 1).into_owned();
    let trial = Trial::run(&network, &start)?;
    let rightmost = network.stability()?.rightmost;

    let mut outcome = Outcome::default();
    outcome.claim(is_sparse("The learned features", &learned_codes));
    outcome.claim(trial.holds("The network"));
    outcome.claim(trial.moves());
    outcome.claim(Claim::at_most("It is stable: rightmost other eigenvalue", rightmost, 0.99));
    outcome.control(is_sparse("Untrained features", &codes(&learning.rounds(0).fit(&training)?)?));
    outcome.control(Trial::run(&connect(LASSO, &learned)?, &start)?.holds("The Lasso"));
    // Learning can amplify rounding, so only what does not depend on its course is recorded.
    outcome.record("rank and density", 2, [learned.rank() as f64, network.census().density()]);

    let features =
        Panel::images("", &learned.to_matrix().rows(0, SHOWN), (SIDE, SIDE)).scale_each();
    outcome.figure(Figure::new(format!("{SHOWN} of the learned features")).panel(features));
    let figure = Figure::new("A network of learned features holds a patch");
    outcome.figure(trial.panels("V1").into_iter().fold(figure, Figure::panel));
    Ok(outcome)
}
