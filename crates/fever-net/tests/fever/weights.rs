use std::ops::ControlFlow;

use fever_net::nalgebra::DMatrix;
use fever_net::{Connect, CoreError, Dictionary, Error, Network, Rule, Step, Stop};
use itertools::Itertools;

use crate::{connect, misfit, random};

/// The linear program's optimum, from all its vertices.
fn least_l1(features: &DMatrix<f64>, neuron: usize, non_negative: bool) -> f64 {
    let target = features.row(neuron).transpose();
    let supports =
        (0..features.nrows()).filter(|&other| other != neuron).combinations(features.ncols());
    let bases = supports
        .map(|support| features.select_rows(&support).transpose())
        .filter(|basis| basis.determinant().abs() > 1e-9);
    let vertices = bases.filter_map(|basis| basis.lu().solve(&target));
    vertices
        .filter(|weights| !non_negative || weights.min() > -1e-12)
        .map(|weights| weights.abs().sum())
        .fold(f64::INFINITY, f64::min)
}

/// Every nonzero vector of -1, 0 and 1: ties everywhere.
fn lattice(dimensions: u32) -> DMatrix<f64> {
    let points = DMatrix::from_fn(3usize.pow(dimensions), dimensions as usize, |row, column| {
        (row / 3usize.pow(column as u32) % 3) as f64 - 1.0
    });
    points.remove_row(3usize.pow(dimensions) / 2)
}

#[test]
fn the_toy_has_its_known_weights_and_eigenvalues() {
    let features = DMatrix::from_fn(3, 2, |row, column| {
        (std::f64::consts::TAU * (row as f64 / 3.0 - column as f64 / 4.0)).cos()
    });
    let network = connect(&Dictionary::new(&features).unwrap(), Rule::BasisPursuit);
    assert!(
        (network.to_matrix().unwrap() - DMatrix::identity(3, 3).add_scalar(-1.0)).amax() < 1e-12
    );
    assert!(
        network
            .eigenvalues()
            .unwrap()
            .iter()
            .zip([1.0, 1.0, -2.0])
            .all(|(found, expected)| (found - expected).norm_sqr() < 1e-24)
    );
    assert!((network.stability().unwrap().rightmost + 2.0).abs() < 1e-12);
}

#[test]
fn l1_norms_equal_the_linear_programs() {
    let uneven = (0..12).map(|seed| {
        random(15, 3 + seed as usize % 2, seed)
            .map_with_location(|row, _, value| value * (1 + row % 3) as f64)
    });
    let mut dale_cases = 0;
    for features in uneven.chain([lattice(2), lattice(3)]) {
        let dictionary = Dictionary::new(&features).unwrap();
        for rule in [Rule::BasisPursuit, Rule::Dale] {
            let optima: Vec<f64> = (0..features.nrows())
                .map(|neuron| least_l1(&features, neuron, rule == Rule::Dale))
                .collect();
            match Connect::new().rule(rule).run(&dictionary) {
                Ok(network) => {
                    let mut norms = vec![0.0; optima.len()];
                    network
                        .synapses()
                        .for_each(|(_, sender, weight)| norms[sender] += weight.abs());
                    assert!(
                        norms
                            .iter()
                            .zip(&optima)
                            .all(|(norm, optimum)| (norm / optimum - 1.0).abs() < 1e-8)
                            && misfit(&network, 1.0) < 1e-12
                    );
                    dale_cases += usize::from(rule == Rule::Dale);
                }
                Err(error) => assert_eq!(
                    error,
                    Error::NotPositivelyRedundant {
                        neurons: optima.iter().positions(|optimum| optimum.is_infinite()).collect()
                    }
                ),
            }
        }
    }
    assert!((4..14).contains(&dale_cases));
}

#[test]
fn awkward_dictionaries_are_exact_and_hollow() {
    let base = random(80, 10, 0);
    let hadamard =
        |i: usize, j: usize| if (i & j).count_ones().is_multiple_of(2) { 0.25 } else { -0.25 };
    let cases = [
        &base * 1e-300,
        &base * 1e300,
        base.map_with_location(|_, column, value| value * 10f64.powi(column as i32 - 5)),
        &base * random(10, 25, 1),
        (&base * random(10, 25, 1)).map(|value| f64::from(value as f32)),
        DMatrix::from_fn(
            120,
            10,
            |row, column| if row == 7 { 0.0 } else { base[(row % 40, column)] },
        ),
        DMatrix::from_fn(80, 10, |row, column| {
            base[(row % 40, column)] + 1e-7 * base[(row, 9 - column)]
        }),
        base.abs(),
        DMatrix::from_fn(32, 16, |row, column| {
            if row < 16 { f64::from(row == column) } else { hadamard(row - 16, column) }
        }),
        DMatrix::from_fn(60, 20, |row, column| {
            (3.0 * (std::f64::consts::TAU * (row as f64 / 60.0 - column as f64 / 20.0)).cos()).exp()
        }),
        lattice(5),
        Dictionary::gabor(100, 7, 2).unwrap().to_matrix(),
    ];
    for (case, features) in cases.iter().enumerate() {
        let network = Connect::new()
            .run(&Dictionary::new(features).unwrap())
            .unwrap_or_else(|error| panic!("case {case}: {error}"));
        assert!(misfit(&network, 1.0) < 1e-11, "case {case}");
        assert!(network.synapses().all(|(receiver, sender, _)| receiver != sender));
    }
}

#[test]
fn smooth_tuning_curves_keep_their_numerical_rank() {
    let curve = |row: usize, column: usize| {
        (8.0 * ((std::f64::consts::TAU * (row as f64 / 100.0 - column as f64 / 180.0)).cos() - 1.0))
            .exp()
    };
    let features = DMatrix::from_fn(100, 180, curve);
    let (dictionary, values) = (Dictionary::new(&features).unwrap(), features.singular_values());
    let rank_at = |share: f64| values.iter().filter(|&&value| value > share * values.max()).count();
    assert!(
        (rank_at(1e-10)..=rank_at(1e-13)).contains(&dictionary.rank())
            && dictionary.faint_dimensions() > 0
    );
    assert!(misfit(&connect(&dictionary, Rule::BasisPursuit), 1.0) < 1e-10);
}

#[test]
fn the_lasso_meets_its_optimality_conditions_and_leaks() {
    let features = random(60, 12, 3);
    for penalty in [0.001, 0.1, 2.0] {
        let network =
            connect(&Dictionary::new(&(&features * 1e6)).unwrap(), Rule::Lasso { penalty });
        let weights = network.to_matrix().unwrap();
        let pulls = &features * (features.transpose() - features.transpose() * &weights) / penalty;
        for (i, j) in (0..60).cartesian_product(0..60).filter(|(i, j)| i != j) {
            let (pull, weight) = (pulls[(i, j)], weights[(i, j)]);
            assert!(if weight == 0.0 {
                pull.abs() < 1.0 + 1e-7
            } else {
                (pull - weight.signum()).abs() < 1e-7
            });
        }
        assert!(misfit(&network, 1.0) > penalty.min(1.0) / 2.0 && network.fade() != Some(1.0));
    }
}

#[test]
fn dales_law_is_exact_and_stable_through_interneurons() {
    let two_parts = DMatrix::from_fn(100, 8, |row, column| {
        if row / 50 == column / 4 { random(100, 8, 4)[(row, column)] } else { 0.0 }
    });
    let base = random(240, 10, 5);
    let near_copies = DMatrix::from_fn(240, 10, |row, column| {
        base[(row % 80, column)] + 1e-4 * base[(row, 9 - column)]
    });
    let others =
        [Dictionary::new(&two_parts), Dictionary::new(&near_copies), Dictionary::new(&lattice(4))];
    for dictionary in (0..4)
        .flat_map(|seed| [Dictionary::random(96, 12, seed), Dictionary::gabor(200, 5, seed)])
        .chain(others)
    {
        let dictionary = dictionary.unwrap();
        let (network, size) = (connect(&dictionary, Rule::Dale), dictionary.neurons());
        let mut excitation = DMatrix::zeros(size, size);
        network
            .synapses()
            .for_each(|(receiver, sender, weight)| excitation[(receiver, sender)] = weight);
        let units = network.interneurons().unwrap();
        assert!(
            excitation.min() >= 0.0
                && excitation.diagonal().max() == 0.0
                && units.inputs.min() >= 0.0
                && units.outputs.min() >= 0.0
        );
        assert!(
            (&excitation - &units.outputs * &units.inputs - network.to_matrix().unwrap()).amax()
                < 1e-12
                && misfit(&network, 1.0) < 1e-10
        );
        let values = network.eigenvalues().unwrap();
        assert!(network.stability().unwrap().is_stable);
        assert_eq!(values.iter().filter(|value| value.re > 0.901).count(), dictionary.rank());
        assert!(!Network::new(dictionary, &excitation).unwrap().stability().unwrap().is_stable);
    }
}

#[test]
fn dales_law_holds_on_features_that_nearly_repeat() {
    for (seed, gap) in [(0, 1e-9), (1, 1e-9), (0, 1e-10), (2, 1e-10), (4, 1e-11)] {
        let [mut features, jitter] =
            [seed, seed + 99].map(|seed| Dictionary::random(48, 6, seed).unwrap().to_matrix());
        for row in 0..48 {
            features.set_row(row, &(features.row(row % 18) + jitter.row(row) * gap));
        }
        let network = connect(&Dictionary::new(&features).unwrap(), Rule::Dale);
        assert!(misfit(&network, 1.0) < 1e-9 && network.stability().unwrap().is_stable, "{gap}");
    }
}

#[test]
fn the_convex_program_ends_where_nearby_points_are_no_better() {
    let features = random(30, 5, 5);
    let network = connect(
        &Dictionary::new(&features).unwrap(),
        Rule::DaleConvex { excitation: 0.02, inhibition: 0.1 },
    );
    assert_eq!(network.convergence().unwrap().stop, Stop::Converged);
    let mut excitation = DMatrix::zeros(30, 30);
    network
        .synapses()
        .for_each(|(receiver, sender, weight)| excitation[(receiver, sender)] = weight);
    let inhibition = &excitation - network.to_matrix().unwrap();
    assert!(
        excitation.min() >= 0.0
            && excitation.max() > 0.0
            && inhibition.min() > -1e-15
            && inhibition.max() > 0.0
    );
    let objective = |e: &DMatrix<f64>, n: &DMatrix<f64>| {
        (features.transpose() - features.transpose() * (e - n)).norm_squared() / 2.0
            + 0.02 * e.sum()
            + 0.1 * n.singular_values().sum()
    };
    let best = objective(&excitation, &inhibition);
    for (seed, (e, n)) in
        [(0.97, 1.0), (1.03, 1.0), (1.0, 0.97), (1.0, 1.03), (0.97, 0.97), (1.03, 1.03)]
            .into_iter()
            .enumerate()
    {
        assert!(objective(&(&excitation * e), &(&inhibition * n)) > best);
        assert!(
            objective(&excitation, &(&inhibition + random(30, 30, seed as u64) * 0.01).abs())
                > best
        );
    }
}

#[test]
fn stability_finds_the_rightmost_of_all_eigenvalues() {
    let dictionary = Dictionary::gabor(150, 5, 6).unwrap();
    for (rule, alpha, skipped) in [
        (Rule::BasisPursuit, 1.0, 25),
        (Rule::BasisPursuit, 0.8, 25),
        (Rule::Dale, 1.0, 25),
        (Rule::Lasso { penalty: 0.01 }, 1.0, 0),
    ] {
        let network = Connect::new().rule(rule).fade(alpha).run(&dictionary).unwrap();
        let (values, weights) = (network.eigenvalues().unwrap(), network.to_matrix().unwrap());
        assert!((network.stability().unwrap().rightmost - values[skipped].re).abs() < 1e-4);
        for power in [2, 4] {
            assert!(
                (values.iter().map(|value| value.powu(power).re).sum::<f64>()
                    / weights.pow(power).trace()
                    - 1.0)
                    .abs()
                    < 1e-8
            );
        }
    }
}

#[test]
fn neurons_that_cannot_be_rebuilt_are_named() {
    let mut features = random(40, 6, 7);
    (0..40).for_each(|row| {
        (features[(row, 4)], features[(row, 5)]) = (f64::from(row == 3), f64::from(row == 31))
    });
    let error = Connect::new().run(&Dictionary::new(&features).unwrap()).unwrap_err();
    assert!(error.to_string().ends_with("neurons 3, 31"), "{error}");
    assert_eq!(
        Connect::new().run(&Dictionary::random(4, 4, 0).unwrap()).unwrap_err(),
        Error::NotRedundant { neurons: vec![0, 1, 2, 3] }
    );
}

#[test]
fn weights_ignore_the_threads_and_can_be_cancelled() {
    let dictionary = Dictionary::random(300, 30, 8).unwrap();
    let run = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| connect(&dictionary, Rule::Dale).to_matrix())
    };
    assert!(run(1) == run(8));
    let cancel = |_: Step| ControlFlow::Break(());
    assert_eq!(
        Connect::new().progress(&cancel).run(&dictionary).unwrap_err(),
        CoreError::Cancelled.into()
    );
}

#[cfg(feature = "serde")]
#[test]
fn a_saved_network_is_checked_when_it_is_read() {
    let network = connect(&Dictionary::random(40, 4, 9).unwrap(), Rule::Dale);
    let mut saved = serde_json::to_value(&network).unwrap();
    let read: Network = serde_json::from_value(saved.clone()).unwrap();
    assert!(
        read.to_matrix() == network.to_matrix() && read.interneurons() == network.interneurons()
    );
    saved["outgoing"][0][0][0] = 40.into();
    assert!(serde_json::from_value::<Network>(saved).is_err());
}
