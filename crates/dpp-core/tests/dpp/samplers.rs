use std::sync::atomic::{AtomicUsize, Ordering};

use dpp_core::nalgebra::DMatrix;
use dpp_core::rand::distr::weighted::WeightedIndex;
use dpp_core::rand::rngs::ChaCha8Rng;
use dpp_core::rand::{RngExt, SeedableRng};
use dpp_core::{Dpp, Error, Kernel, Method, Sampler, Sampling};

use crate::oracle::{self, LEVEL, Law, enumerate, gaussian, p_value};
use crate::probabilities::{for_each_kind, variants};

pub(crate) const METHODS: [Method; 6] = [
    Method::Auto,
    Method::Spectral,
    Method::Dual,
    Method::AcceptReject,
    Method::Ldl,
    Method::Intermediate,
];

pub(crate) fn draw(dpp: &Dpp<'_>, method: Method, draws: usize) -> Vec<Vec<usize>> {
    Sampling::new().method(method).draws(draws).seed(1).run(dpp).unwrap()
}

#[test]
fn every_sampler_follows_the_enumerated_law() {
    for_each_kind(0, |kind, dpp, matrix| {
        for (variant, (dpp, law)) in variants(dpp, matrix).iter().enumerate() {
            for method in METHODS {
                let is_fixed = (1..=2).contains(&variant);
                let needs_likelihood = matches!(method, Method::Dual | Method::Intermediate)
                    || (method == Method::Ldl && is_fixed);
                if kind == "marginal" && needs_likelihood {
                    assert!(matches!(
                        Sampling::new().method(method).run(dpp),
                        Err(Error::Unsuited { .. })
                    ));
                    continue;
                }
                let p = p_value(&draw(dpp, method, 5000), law);
                assert!(p > LEVEL, "{method:?} on {kind}, variant {variant}: p = {p}");
            }
        }
    });
}

#[test]
fn the_same_test_rejects_picking_by_residual() {
    let matrix = oracle::linear(&gaussian(7, 4, 0));
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut by_residual = || {
        let mut set = Vec::new();
        while set.len() < 3 {
            let weights = (0..7).map(|item| {
                if set.contains(&item) { 0.0 } else { oracle::residual(&matrix, &set, item) }
            });
            set.push(rng.sample(WeightedIndex::new(weights).unwrap()));
        }
        set.sort_unstable();
        set
    };
    let samples: Vec<_> = (0..5000).map(|_| by_residual()).collect();
    assert!(p_value(&samples, &enumerate(&matrix, |set| set.len() == 3)) < LEVEL);
}

/// Too many items to enumerate, so that blocks, tables and an incomplete sketch all take part. The
/// items fall into five groups; the law of the groups in a pair still follows from the minors.
#[test]
fn pairs_from_many_items_follow_their_law() {
    let items = 300;
    let points = gaussian(items, 6, 2)
        .map_with_location(|row, _, value| value * 0.1 * (1 + row / 60) as f64);
    let matrix = oracle::rbf(&points, 0.7);
    let mut law = Law::new();
    for (i, j) in (0..items).flat_map(|j| (0..j).map(move |i| (i, j))) {
        *law.entry(vec![i / 60, j / 60]).or_default() += 1.0 - matrix[(i, j)].powi(2);
    }
    let total: f64 = law.values().sum();
    law.values_mut().for_each(|weight| *weight /= total);

    let dpp = Dpp::new(Kernel::rbf(&points, 0.7).unwrap()).unwrap().with_size(2).unwrap();
    let groups = |samples: Vec<Vec<usize>>| -> Vec<Vec<usize>> {
        samples.iter().map(|pair| vec![pair[0] / 60, pair[1] / 60]).collect()
    };
    for method in METHODS {
        let draws = if method == Method::Ldl { 1500 } else { 6000 };
        let p = p_value(&groups(draw(&dpp, method, draws)), &law);
        assert!(p > LEVEL, "{method:?}: p = {p}");
    }
    let identity = DMatrix::<f64>::identity(items, items);
    let uniform = Dpp::new(Kernel::dense(&identity).unwrap()).unwrap().with_size(2).unwrap();
    assert!(p_value(&groups(draw(&uniform, Method::Auto, 1500)), &law) < LEVEL);
}

#[test]
fn single_items_from_many_features_follow_their_lengths() {
    let features =
        gaussian(700, 3, 3).map_with_location(|row, _, value| value * (1 + row % 5) as f64);
    let law: Law = (0..700)
        .map(|item| (vec![item], features.row(item).norm_squared() / features.norm_squared()))
        .collect();
    let dpp = Dpp::new(Kernel::linear(&features).unwrap()).unwrap().with_size(1).unwrap();
    assert!(p_value(&draw(&dpp, Method::AcceptReject, 60_000), &law) > LEVEL);
}

#[test]
fn a_function_kernel_is_never_formed() {
    let (items, calls) = (20_000, AtomicUsize::new(0));
    let points = gaussian(20, items, 4);
    let entry = |i: usize, j: usize| {
        calls.fetch_add(1, Ordering::Relaxed);
        (-points.column(i).metric_distance(&points.column(j)).powi(2) / 40.0).exp()
    };
    let dpp = Dpp::new(Kernel::from_fn(items, entry).unwrap()).unwrap().with_size(8).unwrap();
    let sampler = Sampling::new().sampler(&dpp).unwrap();
    assert_eq!(sampler.method(), Method::Intermediate);
    assert_eq!(ChaCha8Rng::seed_from_u64(0).sample(&sampler).len(), 8);
    assert!(calls.load(Ordering::Relaxed) < items * items / 50);
}

#[test]
fn draws_do_not_depend_on_the_threads() {
    let (features, points) = (gaussian(3000, 40, 5), gaussian(700, 8, 5));
    let run = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let low_rank =
                Dpp::new(Kernel::cosine(&features).unwrap()).unwrap().with_size(12).unwrap();
            let smooth =
                Dpp::new(Kernel::rbf(&points, 3.0).unwrap()).unwrap().with_size(12).unwrap();
            (draw(&low_rank, Method::Auto, 100), METHODS.map(|method| draw(&smooth, method, 3)))
        })
    };
    let alone = run(1);
    assert!(alone == run(2) && alone == run(8));
}

#[test]
fn samplers_can_be_shared_between_threads() {
    let features = gaussian(50, 5, 6);
    let sampler: Sampler<'_> =
        Sampling::new().sampler(&Dpp::new(Kernel::linear(&features).unwrap()).unwrap()).unwrap();
    let draw = || ChaCha8Rng::seed_from_u64(0).sample(&sampler);
    assert_eq!(std::thread::scope(|scope| scope.spawn(draw).join().unwrap()), draw());
}
