use std::ops::ControlFlow;

use dpp_power::{BestSubset, Chain, Error, Inclusion, Kernel, Partition, PowerDpp, Sampling};
use nalgebra::DMatrix;

use crate::oracle::{Law, REJECTED, degenerate, features, process};

fn dense(kernel: &DMatrix<f64>, power: f64) -> PowerDpp<'_> {
    PowerDpp::new(Kernel::dense(kernel).unwrap(), power).unwrap()
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: Result<T, Error>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn any_set_of_a_small_identity_is_a_start() {
    let kernel = DMatrix::from_diagonal_element(20, 20, 0.1);
    let dpp = dense(&kernel, 1.0).with_size(10).unwrap();
    let mut chain = Chain::from_set(&dpp, &(10..20).collect::<Vec<_>>(), 1).unwrap();
    let draw = |_| {
        chain.metropolis(80).unwrap();
        [0, 19].into_iter().filter(|item| chain.members().contains(item)).collect()
    };
    let law = Law::of([(vec![], 9.0), (vec![0], 10.0), (vec![19], 10.0), (vec![0, 19], 9.0)]);
    assert!(law.p_value(&(0..600).map(draw).collect::<Vec<_>>()) > REJECTED);
}

#[test]
fn heavy_twins_take_turns_at_a_free_size() {
    let kernel = DMatrix::from_element(2, 2, 1e6);
    let (dpp, law) =
        (dense(&kernel, 1.0), Law::of([(vec![], 1.0), (vec![0], 1e6), (vec![1], 1e6)]));
    law.assert_sampled_by(&dpp, 500);
    let mut chain = Chain::from_set(&dpp, &[0], 1).unwrap();
    let draws: Vec<_> =
        (0..500).map(|_| chain.metropolis(30).map(|_| chain.members().to_vec()).unwrap()).collect();
    assert!(law.p_value(&draws) > REJECTED);
}

#[test]
fn one_overwhelming_item_leaves_the_rest_their_odds() {
    let kernel = DMatrix::from_diagonal(&vec![1e300, 1e-300, 1.1e-300].into());
    let law = Law::of([(vec![0, 1], 1.0), (vec![0, 2], 1.1f64.powi(8))]);
    law.assert_sampled_by(&dense(&kernel, 8.0).with_size(2).unwrap(), 500);
}

#[test]
fn processes_with_one_set_give_it() {
    let (rows, nothing) = (features(3, 3, 1), DMatrix::<f64>::zeros(3, 2));
    let no_items = PowerDpp::new(Kernel::from_fn(0, |_, _| 1.0).unwrap(), 2.0).unwrap();
    for (dpp, set) in [
        (process(&rows, 2.0, Some(0)), vec![]),
        (process(&rows, 2.0, Some(3)), vec![0, 1, 2]),
        (process(&rows, 0.0, Some(1)).given(&[1], &[]).unwrap(), vec![1]),
        (process(&nothing, 0.0, None), vec![]),
        (no_items, vec![]),
    ] {
        let draws = Sampling::new().draws(3).run(&dpp).unwrap();
        assert!(draws.diagnostic.converged && draws.sets == vec![set.clone(); 3]);
        assert_eq!(Chain::new(&dpp, 1).unwrap().metropolis(20), Ok(0));
        assert!(
            (Partition::new().exact(&dpp).unwrap() - dpp.log_weight(&set).unwrap()).abs() < 1e-9
        );
        assert!(Sampling::new().draws(0).run(&dpp).unwrap().sets.is_empty());
    }
}

#[test]
fn faults_are_named() {
    let rows = degenerate();
    let free = process(&rows, 0.1, None);
    for power in [-1.0, f64::NAN, f64::INFINITY] {
        assert_fails(PowerDpp::new(Kernel::linear(&rows).unwrap(), power), "the power is");
    }
    assert_fails(free.with_size(9), "only 8");
    assert_fails(Sampling::new().run(&free.with_size(4).unwrap()), "rank allows only 3");
    assert_fails(free.given(&[0, 2], &[]), "item 2 has probability zero");
    assert_fails(free.given(&[0], &[0]), "named twice");
    assert_fails(free.log_weight(&[8]), "no item 8");
    assert_fails(Chain::from_set(&free, &[0, 3, 4], 1), "probability zero");
    assert_fails(free.with_quotas(&[0; 7], &[1]), "7 items with a group");
    assert_fails(free.given(&[0, 3], &[]).unwrap().with_quotas(&[0; 8], &[1]), "quota of 1, but 2");
    assert_fails(Sampling::new().thinning(0).run(&free), "thinning is 0");
    assert_fails(Sampling::new().draws(usize::MAX).run(&free), "fewer draws");
    assert_fails(Inclusion::new().run(&free), "fixed size");
    assert_fails(BestSubset::new().run(&free), "fixed size");
    assert_fails(Partition::new().particles(1).estimate(&free), "at least 2");
}

#[test]
fn a_faulty_function_is_found_out() {
    for (similarity, words) in [(-0.9, "not positive semi-definite"), (f64::NAN, "must be finite")]
    {
        let kernel =
            Kernel::from_fn(300, move |i, j| if i == j { 1.0 } else { similarity }).unwrap();
        let dpp = PowerDpp::new(kernel, 0.5).unwrap().with_size(3).unwrap();
        assert_fails(Sampling::new().run(&dpp), words);
    }
}

#[test]
fn every_long_call_can_be_cancelled() {
    let (rows, stop) = (features(8, 4, 1), |_| ControlFlow::Break(()));
    let dpp = process(&rows, 2.0, Some(3));
    assert_fails(Sampling::new().progress(&stop).run(&dpp), "cancelled");
    assert_fails(Inclusion::new().progress(&stop).run(&dpp), "cancelled");
    assert_fails(BestSubset::new().progress(&stop).run(&dpp), "cancelled");
    assert_fails(Partition::new().progress(&stop).bounds(&dpp), "cancelled");
    assert_fails(Partition::new().progress(&stop).estimate(&dpp), "cancelled");
    assert_fails(Partition::new().progress(&stop).exact(&dpp), "cancelled");
}

#[test]
fn threads_do_not_change_the_results() {
    let rows = features(2500, 12, 1);
    let dpp = process(&rows, 0.7, Some(10));
    let with = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let estimate = Partition::new().particles(16).seed(1).estimate(&dpp).unwrap();
            (Sampling::new().draws(9).seed(1).run(&dpp).unwrap(), estimate)
        })
    };
    assert_eq!(with(1), with(3));
}
