//! Picard, EM and moments, and what all kinds share.

use std::ops::ControlFlow;

use dpp_learn::{Baskets, CoreError, Error, Kind, Learn, Model, Step, Stop};

use crate::laws::{Law, kernel};

const KINDS: [Kind; 4] = [Kind::Picard, Kind::Em, Kind::Moments, Kind::FixedSize];

#[test]
fn planted_kernels_are_recovered() {
    for seed in 0..4 {
        let law = Law::of(&kernel(6, seed));
        let baskets = law.draw(200_000, seed);
        let independent = law.misfit(&Model::independent(&baskets));
        for kind in [Kind::Picard, Kind::Em, Kind::Moments] {
            let misfit = law.misfit(&Learn::new().kind(kind).fit(&baskets).unwrap().model);
            assert!(misfit < 0.1 * independent, "{kind:?}, {seed}: {misfit} against {independent}");
        }
    }
}

#[test]
fn more_steps_never_fit_worse() {
    let baskets = Law::of(&kernel(7, 1)).draw(500, 2);
    for kind in [Kind::Picard, Kind::Em] {
        let fits = [0, 1, 2, 4, 8]
            .map(|steps| Learn::new().kind(kind).max_iterations(steps).fit(&baskets).unwrap());
        assert!(fits.is_sorted_by(|a, b| a.log_likelihood < b.log_likelihood));
        assert!(fits.iter().all(|fit| fit.convergence.stop == Stop::IterationLimit));
    }
}

#[test]
fn a_basket_past_the_rank_is_impossible() {
    let factor = crate::laws::uniform(5, 2, 0);
    let model = Model::new(&[0.0; 5], &factor).unwrap();
    assert_eq!(model.log_probability(&[0, 1, 2]), Ok(f64::NEG_INFINITY));
}

#[test]
fn degenerate_baskets_give_finite_fits() {
    let cases: [(usize, &[&[usize]]); 5] = [
        (1, &[&[0]]),
        (3, &[&[0, 1, 2]]),
        (4, &[&[0, 1], &[0, 2], &[0]]),
        (2, &[&[0], &[1]]),
        (4, &[&[], &[], &[3]]),
    ];
    for (items, sets) in cases {
        let baskets = Baskets::new(items, sets.repeat(20)).unwrap();
        for kind in KINDS {
            let fit = Learn::new().kind(kind).fit(&baskets);
            assert!(
                fit.as_ref().is_ok_and(|fit| (-5.0..1e-9).contains(&fit.log_likelihood)),
                "{kind:?} on {sets:?}: {fit:?}"
            );
        }
    }
}

#[test]
fn an_unseen_item_is_independent_and_has_half_a_basket() {
    let seen = Law::of(&kernel(4, 0)).draw(100, 0);
    let baskets = Baskets::new(5, seen.iter().map(|(basket, _)| basket)).unwrap();
    let expected = Model::independent(&baskets).entry(4, 4);
    for kind in KINDS {
        let model = Learn::new().kind(kind).fit(&baskets).unwrap().model;
        assert!(model.entry(0, 4).abs() < 1e-9, "{kind:?}");
        // A k-DPP's kernel has no scale of its own to compare.
        let (ratio, slack) =
            (model.entry(4, 4) / expected, if kind == Kind::FixedSize { 1.0 } else { 1e-9 });
        assert!(ratio.ln().abs() < slack, "{kind:?}: {ratio}");
    }
}

#[test]
fn a_large_catalogue_is_refused_and_a_fit_can_be_cancelled() {
    let (large, small) =
        (Baskets::new(1_000_000, [[0, 1]]).unwrap(), Law::of(&kernel(6, 0)).draw(50_000, 0));
    let cancel = |_: Step| ControlFlow::Break(());
    for kind in KINDS {
        let learn = Learn::new().kind(kind);
        assert!(matches!(learn.fit(&large), Err(Error::TooManyForDense { items: 1_000_000, .. })));
        assert_eq!(learn.progress(&cancel).fit(&small), Err(CoreError::Cancelled.into()));
    }
}
