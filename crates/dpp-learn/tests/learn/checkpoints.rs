use dpp_learn::{Kind, Learn};

use crate::oracle::themed_baskets;

#[test]
fn each_checkpoint_is_the_fit_that_stops_there() {
    let baskets = themed_baskets(3, 300, 0);
    for kind in [Kind::Nonsymmetric, Kind::LowRank, Kind::Picard, Kind::Em, Kind::FixedSize] {
        let learn = Learn::new().kind(kind).tolerance(0.0).max_iterations(11);
        let (plain, kept) =
            (learn.fit(&baskets).unwrap(), learn.checkpoints(true).fit(&baskets).unwrap());
        assert!(plain.checkpoints.is_empty() && plain.model == kept.model);
        let steps: Vec<usize> = kept.checkpoints.iter().map(|at| at.iterations).collect();
        assert_eq!(steps, [1, 2, 4, 8], "{kind:?}");
        for at in &kept.checkpoints {
            assert_eq!(at.model, learn.max_iterations(at.iterations).fit(&baskets).unwrap().model);
        }
    }
}
