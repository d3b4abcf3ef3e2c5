use dpp_core::nalgebra::DMatrix;
use dpp_core::{Dpp, Kernel};

use crate::oracle::{self, Law, assert_close, enumerate, gaussian, minor, subsets};

const ITEMS: usize = 7;

/// Runs `check` on every kind of kernel, with the L that it stands for.
pub(crate) fn for_each_kind(seed: u64, check: impl Fn(&str, &Dpp<'_>, &DMatrix<f64>)) {
    let (narrow, wide, points) =
        (gaussian(ITEMS, 4, seed), gaussian(ITEMS, 40, seed) / 5.0, gaussian(ITEMS, 2, seed));
    let (single, dense) = (wide.clone().cast::<f32>(), oracle::rbf(&points, 0.8) * 1.5);
    let quality: Vec<f64> = (0..ITEMS).map(|item| 0.5 + item as f64 / 4.0).collect();
    let weighted =
        oracle::cosine(&narrow).map_with_location(|i, j, cosine| quality[i] * cosine * quality[j]);
    let kinds = [
        ("dense", Kernel::dense(&dense), dense.clone()),
        ("function", Kernel::from_fn(ITEMS, |i, j| dense[(i, j)]), dense.clone()),
        ("narrow features", Kernel::linear(&narrow), oracle::linear(&narrow)),
        ("wide features", Kernel::linear(&wide), oracle::linear(&wide)),
        ("f32 cosine", Kernel::cosine(&single), oracle::cosine(&single.clone().cast())),
        ("quality", Kernel::cosine(&narrow).unwrap().with_quality(&quality), weighted),
        ("rbf", Kernel::rbf(&points, 0.8), oracle::rbf(&points, 0.8)),
    ];
    for (name, kernel, matrix) in kinds {
        check(name, &Dpp::new(kernel.unwrap()).unwrap(), &matrix);
    }
    let marginal = &dense * (&dense + DMatrix::identity(ITEMS, ITEMS)).try_inverse().unwrap();
    check("marginal", &Dpp::from_marginal(&marginal).unwrap(), &dense);
}

/// The process free, at a fixed size, conditioned, and both, each with its enumerated law.
pub(crate) fn variants<'a>(dpp: &Dpp<'a>, matrix: &DMatrix<f64>) -> [(Dpp<'a>, Law); 4] {
    let conditioned = dpp.given(&[4], &[1]).unwrap();
    let condition = |set: &[usize]| set.contains(&4) && !set.contains(&1);
    [
        (dpp.clone(), enumerate(matrix, |_| true)),
        (dpp.with_size(3).unwrap(), enumerate(matrix, |set| set.len() == 3)),
        (
            conditioned.with_size(3).unwrap(),
            enumerate(matrix, |set| set.len() == 3 && condition(set)),
        ),
        (conditioned, enumerate(matrix, condition)),
    ]
}

fn inclusion(law: &Law, item: usize) -> f64 {
    law.iter().filter(|(set, _)| set.contains(&item)).map(|(_, probability)| probability).sum()
}

#[test]
fn probabilities_inclusions_and_sizes_match_enumeration() {
    for seed in 0..8 {
        for_each_kind(seed, |_, dpp, matrix| {
            for (dpp, law) in variants(dpp, matrix) {
                for set in subsets(ITEMS) {
                    assert_close(
                        dpp.log_probability(&set).unwrap().exp(),
                        law.get(&set).copied().unwrap_or(0.0),
                        1e-9,
                    );
                }
                for (item, probability) in
                    dpp.inclusion_probabilities().unwrap().into_iter().enumerate()
                {
                    assert_close(probability, inclusion(&law, item), 1e-9);
                }
                let size =
                    law.iter().map(|(set, probability)| set.len() as f64 * probability).sum();
                assert_close(dpp.expected_size().unwrap(), size, 1e-9);
            }
        });
    }
}

#[test]
fn partition_functions_are_sums_of_minors() {
    for_each_kind(1, |_, dpp, matrix| {
        let sum = |size: Option<usize>| -> f64 {
            subsets(ITEMS)
                .filter(|set| size.is_none_or(|size| set.len() == size))
                .map(|set| minor(matrix, &set))
                .sum()
        };
        assert_close(dpp.log_partition().unwrap(), sum(None).ln(), 1e-9);
        for size in 0..=4 {
            assert_close(
                dpp.with_size(size).unwrap().log_partition().unwrap(),
                sum(Some(size)).ln(),
                1e-9,
            );
        }
    });
}

#[test]
fn next_items_match_enumeration() {
    for_each_kind(2, |_, dpp, matrix| {
        for (dpp, size) in [(dpp.clone(), 3), (dpp.with_size(4).unwrap(), 4)] {
            let law =
                enumerate(matrix, |set| set.len() == size && set.contains(&2) && set.contains(&5));
            for (item, probability) in
                dpp.next_item_probabilities(&[5, 2]).unwrap().into_iter().enumerate()
            {
                let expected = if item == 2 || item == 5 {
                    0.0
                } else {
                    inclusion(&law, item) / (size - 2) as f64
                };
                assert_close(probability, expected, 1e-9);
            }
        }
    });
}

#[test]
fn rescaling_gives_the_expected_size_by_one_factor_on_the_kernel() {
    for_each_kind(3, |_, dpp, matrix| {
        for size in [0.01, 1.0, 3.5] {
            let scaled = dpp.with_expected_size(size).unwrap();
            let odds = (scaled.log_probability(&[0]).unwrap()
                - scaled.log_probability(&[]).unwrap())
            .exp();
            let factor = odds / matrix[(0, 0)];
            let law = enumerate(&(matrix * factor), |set| minor(matrix, set) > 1e-12);
            assert_close((0..ITEMS).map(|item| inclusion(&law, item)).sum(), size, 1e-7);
            assert_close(scaled.expected_size().unwrap(), size, 1e-9);
        }
    });
}

#[test]
fn a_fixed_size_does_not_see_the_scale() {
    let features = gaussian(200, 150, 4);
    let inclusions = |kernel| {
        Dpp::new(kernel).unwrap().with_size(60).unwrap().inclusion_probabilities().unwrap()
    };
    let reference = inclusions(Kernel::linear(&features).unwrap());
    let scaled: Vec<_> = [1e-300, 1e-12, 1e6, 1e300].map(|scale| &features * scale).into();
    let dense: Vec<_> = [1e-24, 1e12].map(|scale| oracle::linear(&features) * scale).into();
    for kernel in scaled.iter().map(Kernel::linear).chain(dense.iter().map(Kernel::dense)) {
        inclusions(kernel.unwrap())
            .iter()
            .zip(&reference)
            .for_each(|(&found, &expected)| assert_close(found, expected, 1e-9));
    }
}

#[test]
fn qualities_over_forty_orders_of_magnitude_keep_the_small_eigenvalues() {
    let similarity = oracle::rbf(&gaussian(ITEMS, 3, 5), 1.0);
    let log_quality = [46.0, 0.0, 23.0, 0.3, -0.2, 0.1, -46.0];
    let dpp = Dpp::new(Kernel::dense(&similarity).unwrap().with_log_quality(&log_quality).unwrap())
        .unwrap();
    let weight = |set: &[usize]| {
        minor(&similarity, set)
            * set.iter().map(|&item| (2.0 * log_quality[item]).exp()).product::<f64>()
    };
    for size in [Some(4), Some(7), None] {
        let sets: Vec<_> =
            subsets(ITEMS).filter(|set| size.is_none_or(|size| set.len() == size)).collect();
        let total: f64 = sets.iter().map(|set| weight(set)).sum();
        let dpp = size.map_or(dpp.clone(), |size| dpp.with_size(size).unwrap());
        assert_close(dpp.log_partition().unwrap(), total.ln(), 1e-8);
        for (item, probability) in dpp.inclusion_probabilities().unwrap().into_iter().enumerate() {
            assert_close(
                probability,
                sets.iter().filter(|set| set.contains(&item)).map(|set| weight(set) / total).sum(),
                1e-8,
            );
        }
    }
}

#[test]
fn a_smooth_kernel_is_factored_and_matches_its_dense_inverse() {
    let points = gaussian(600, 1, 6);
    let matrix = oracle::rbf(&points, 1.0);
    let inverse = (&matrix + DMatrix::identity(600, 600)).cholesky().unwrap().inverse();
    let dpp = Dpp::new(Kernel::rbf(&points, 1.0).unwrap()).unwrap();
    for (item, probability) in dpp.inclusion_probabilities().unwrap().into_iter().enumerate() {
        assert_close(probability, 1.0 - inverse[(item, item)], 1e-9);
    }
}

#[test]
fn a_large_kernel_is_rescaled_from_a_sketch() {
    let points = gaussian(2100, 5, 7);
    let matrix = oracle::rbf(&points, 3.0);
    let scaled =
        Dpp::new(Kernel::dense(&matrix).unwrap()).unwrap().with_expected_size(8.0).unwrap();
    assert_close(scaled.expected_size().unwrap(), 8.0, 0.04);
}
